"""A project's runs and errors, grouped into sessions; and the figures of a trial's sessions."""

from datetime import datetime
from itertools import chain
from typing import NamedTuple

from hardwon.core import clock
from hardwon.records import Value
from hardwon.records.run import SUBAGENT
from hardwon.scope.context import Context
from hardwon.scope.lookup import runs_in_batches
from hardwon.store.queries import effect as tables


class PastRun(NamedTuple):
    id: str
    session: str
    project: str | None
    created: int


class ErrorMet(NamedTuple):
    """One error in one run."""

    run: PastRun
    signature: str
    failures: int
    steps: int
    """From its first failure to its pass, or to the last attempt."""


class History:
    """The runs that the context sees. Read it inside a snapshot.

    Open runs are among them. A program's run stays open if it crashes, and leaving those out would
    flatter the arm that crashes more.
    """

    def __init__(self, context: Context, since: datetime | None) -> None:
        db, only = context.db, context.only()
        self._is_one_project = context.visible is not None
        self.since = clock.to_ms(since) if since else 0
        self.runs = {row[0]: PastRun(*row) for row in tables.runs(db, only)}
        by_session: dict[str, list[PastRun]] = {}
        for run in self.runs.values():
            by_session.setdefault(run.session, []).append(run)
        self.sessions = {id: own for id, own in by_session.items() if own[0].created >= self.since}
        """The runs of each session that began at `since` or later, oldest first."""
        self.errors = [
            ErrorMet(self.runs[run], signature, failures, steps)
            for run, signature, failures, steps in tables.errors(db, only)
            if run in self.runs
        ]

    def session_of(self, session: str | None, run: str | None) -> str | None:
        """The session that an injection went into. It may name a session, a run or both."""
        return self.runs[run].session if run in self.runs else session or run

    def is_in(self, run: PastRun, project: str | None) -> bool:
        """Whether a run belongs to a project. When one project is read, all its names count."""
        return self._is_one_project or run.project == project

    def repeated_errors(self) -> list[ErrorMet]:
        """The errors that an earlier run of the same project had met, in either arm or in none."""
        first: dict[tuple[str | None, str], int] = {}
        repeated = []
        for error in sorted(self.errors, key=lambda error: error.run.created):
            key = None if self._is_one_project else error.run.project, error.signature
            if first.setdefault(key, error.run.created) < error.run.created:
                repeated.append(error)
        return repeated


class Session(Value):
    """What one session did while it was in a trial.

    A sub-agent's steps, tokens and failures are its session's, but it is no run of its own here.
    Otherwise, handing work to sub-agents would look like a saving.
    """

    id: str
    held_out: bool
    share: float
    """Its chance of being held out."""
    outcomes: list[str] = []
    """One for each run."""
    steps: int = 0
    tokens: int | None = None
    """The model's, if the transcript gives them."""
    repeats: int = 0
    """Failures with an error that an earlier run had met."""
    repeated_errors: int = 0
    """How many different errors those were, counted in each run."""
    recovery_steps: int = 0
    """The steps that those errors took."""
    tokens_sent: int = 0
    tokens_withheld: int = 0

    @property
    def runs(self) -> int:
        return len(self.outcomes)


def in_trial(context: Context, history: History) -> list[Session]:
    """The sessions that were given an arm and have a run."""
    arms = {a["session"]: a for a in tables.arms(context.db) if a["session"] in history.sessions}
    ends = {id: arm["ended"] or float("inf") for id, arm in arms.items()}
    found = {
        id: Session(id=id, held_out=bool(arm["withheld"]), share=arm["share"])
        for id, arm in arms.items()
    }
    counted = {
        run.id: found[id] for id in found for run in history.sessions[id] if run.created <= ends[id]
    }
    for run in chain.from_iterable(runs_in_batches(context.db, list(counted), with_steps=False)):
        session = counted[run.id]
        if not (run.agent or "").endswith(SUBAGENT):
            session.outcomes.append(run.outcome)
        session.steps += run.step_count
        if run.tokens:
            session.tokens = (session.tokens or 0) + run.tokens
    for error in history.repeated_errors():
        if error.run.id in counted:
            session = counted[error.run.id]
            session.repeats += error.failures
            session.repeated_errors += 1
            session.recovery_steps += error.steps
    injections = tables.injected_tokens(context.db, context.visible) if found else []
    for named_session, named_run, created, withheld, tokens in injections:
        id = history.session_of(named_session, named_run)
        if id in found and created <= ends[id]:
            if withheld:
                found[id].tokens_withheld += tokens
            else:
                found[id].tokens_sent += tokens
    return [session for session in found.values() if session.runs]
