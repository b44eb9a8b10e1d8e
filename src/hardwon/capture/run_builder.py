"""Build runs from events: one for each task in a session.

Every decision rests on earlier events alone. So reading can resume where the last run began, and a
transcript gives the same runs however often it was read while it grew.
"""

import posixpath
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import structs

from hardwon.capture import events, prompts, replies, run_ids, tool_steps
from hardwon.capture.calls import CallTracker
from hardwon.capture.events import Call, Event, Prompt, Reply, Result, Session, Usage, Verdict
from hardwon.core import limits
from hardwon.learn import outcomes
from hardwon.records import Run, Step, derived_id
from hardwon.records.run import OUTCOMES, SUBAGENT
from hardwon.text import markers
from hardwon.toolchains import commands

MOST_STEPS = 500
"""A longer task continues in a further run, which bounds memory and the cost of resuming."""
TASK_CHARS = 20_000
FOLLOWUP_CHARS = 500
MOST_FOLLOWUPS = 40
CONCLUSION_CHARS = 2_000
PAUSE = timedelta(hours=3)

_FULL_REPLY_CHARS = 200
_VERDICT_TERMS = 4


class RunDraft:
    """A run that is still being read."""

    def __init__(
        self, id: str, task: str, session: Session, at: datetime | None, patterns: Sequence[str]
    ) -> None:
        self.id, self.task, self.session = id, task, session
        self.follows: str | None = None
        """The first run of this task, if it grew too long for one."""
        self.began = self.ended = at
        self.branch = session.branch
        self.steps: list[Step] = []
        self.calls = CallTracker(patterns)
        self.origin: str | None = None
        """Where the task's words are from, if nobody typed them."""
        self.queued: list[str] = []
        self.followups: list[str] = []
        self.tokens: dict[object, int] = {}
        self.verdict: Verdict | None = None
        self.reaction = ""
        self.changed = self.replied = False
        self.reply = ""
        """What the agent has said since its last step."""
        self.replaces_conclusion = True
        """Whether this turn's reply should replace the conclusion, rather than add to it."""
        self.conclusion = self.closing = ""

    def has_paused(self, at: datetime | None) -> bool:
        """Whether more than `PAUSE` lies between the run's last event and `at`."""
        return bool(at and self.ended and at - self.ended > PAUSE)

    def add_reply(self, reply: Reply) -> None:
        """Keep the agent's latest reply. A short one is appended to a long one before it."""
        if text := markers.strip(reply.text).strip():
            adds = len(text) < _FULL_REPLY_CHARS < len(self.reply) < CONCLUSION_CHARS
            self.reply = f"{self.reply}\n\n{text}" if adds else text
            self.replied, self.ended = True, events.moment(reply.at) or self.ended

    def end_turn(self) -> None:
        """Fold the turn's reply into the run's conclusion, or keep it as a closing remark."""
        if self.reply and (self.replaces_conclusion or len(self.conclusion) < _FULL_REPLY_CHARS):
            earlier = "" if self.replaces_conclusion else self.conclusion
            self.conclusion, self.closing = f"{earlier}\n\n{self.reply}".strip(), ""
        elif self.reply:
            self.closing = self.reply
        # If the turn's work ended without a reply, the next turn's reply will describe that work.
        untold = self.replaces_conclusion and not self.reply
        self.reply, self.replaces_conclusion = "", untold or not self.conclusion


class RunBuilder:
    """Takes events one by one, and leaves each completed run in `done`."""

    def __init__(
        self, source: str, when: datetime, patterns: Sequence[str], skipped: Counter[str]
    ) -> None:
        """`when` dates the runs of a format that has no times."""
        self._source, self._when, self._patterns, self._skipped = source, when, patterns, skipped
        self.session = Session("")
        self.draft: RunDraft | None = None
        self.done: list[tuple[Run, Session]] = []
        self.prompts = 0
        """How many prompts the session has had, which tells apart those without an id or a time."""
        self._interrupted = self._cleared = False

    def add(self, event: Event) -> None:
        # The commonest first, and by `type`: `isinstance` is slow on a Struct of another class.
        draft = self.draft
        if type(event) is Usage and draft is not None:
            call = event.id or len(draft.tokens)
            draft.tokens[call] = max(draft.tokens.get(call, 0), event.tokens)
        elif type(event) is Call:
            self._add_call(event)
        elif type(event) is Result and draft is not None:
            self._add_result(draft, event)
        elif type(event) is Reply and draft is not None:
            draft.add_reply(event)
        elif isinstance(event, Prompt):
            self._add_prompt(event)
        elif isinstance(event, events.Poll):
            if draft is None or not draft.calls.poll(event):
                self._add_call(event.call)
        elif isinstance(event, events.Queue) and draft is not None:
            self._update_queue(draft, event)
        elif isinstance(event, Session):
            self._enter_session(event)
        elif isinstance(event, events.Interrupted):
            self._interrupted = True
        elif isinstance(event, events.Cleared):
            self._cleared = True
        elif isinstance(event, Verdict) and draft is not None:
            draft.verdict = event

    def resume(self, id: str, follows: str, task: str, call: Call) -> None:
        """Begin the run `id`, which continues the long task whose first run is `follows`."""
        self._interrupted = self._cleared = False
        self.draft = RunDraft(id, task, self.session, events.moment(call.at), self._patterns)
        self.draft.follows = follows

    def close(self) -> None:
        """Complete the run that is being read."""
        draft, self.draft = self.draft, None
        if draft is None:
            return
        draft.end_turn()
        draft.calls.abandon()
        worked = any(step.role in ("edit", "command") for step in draft.steps)
        if draft.task == prompts.NO_PROMPT and not worked:
            if draft.steps:
                self._skipped["look around that no prompt asked for"] += 1
        elif not (draft.steps or draft.replied or draft.verdict):
            self._skipped["prompt without an answer"] += 1
        elif draft.session.parent and not worked:
            self._skipped["sub-agent that only looked around"] += 1
        else:
            self.done.append((self._to_run(draft), draft.session))

    def _enter_session(self, session: Session) -> None:
        """Switch to another session, or update the details of the current one."""
        known = self.session
        if session.id != known.id:
            self.close()
            self.session, self.prompts = session, 0
            return
        # Keep the session's first folder, since file paths are stored relative to it.
        latest = session.folder or known.moved_to
        self.session = structs.replace(
            known,
            folder=known.folder or session.folder,
            branch=session.branch or known.branch,
            remote=known.remote or session.remote,
            recorded=session.recorded,
            moved_to=latest if known.folder and latest != known.folder else None,
        )

    def _add_prompt(self, prompt: Prompt) -> None:
        """Add a prompt to the current run as a follow-up, or begin a new run with it."""
        text, counted = prompts.own_words(prompt.text), run_ids.of_prompt(prompt.text)
        draft, at = self.draft, events.moment(prompt.at)
        if draft is not None and text:
            if not prompt.midturn:
                self._note_reaction(draft, text)
            if self._continues_run(draft, prompt, text, at):
                self._add_followup(draft, text, prompt.midturn)
            else:
                self.close()
        elif draft is not None and self._ends_without_words(draft, prompt, at):
            self.close()
        if self.draft is None:
            place = (prompt.id,) if prompt.id else (self.session.id, str(at or self.prompts))
            self._begin_run(
                derived_id("run", *place, counted), text or prompts.stand_in(prompt.text), at
            )
        if counted:
            self.prompts += 1
        if text:  # a notice does not answer an interruption
            self._interrupted = self._cleared = False

    def _begin_run(self, id: str, text: str, at: datetime | None) -> RunDraft:
        task = tool_steps.head(prompts.request(text), TASK_CHARS, self._patterns)
        self.draft = RunDraft(id, task, self.session, at, self._patterns)
        self.draft.origin = prompts.origin(text)
        self._interrupted = self._cleared = False
        return self.draft

    def _ends_without_words(self, draft: RunDraft, prompt: Prompt, at: datetime | None) -> bool:
        """Whether a prompt with no typed words ends the run. An attachment after a pause does."""
        if self._cleared or (draft.task == prompts.NO_PROMPT and not draft.steps):
            return True
        return draft.has_paused(at) and prompts.stand_in(prompt.text) != prompts.NO_PROMPT

    def _update_queue(self, draft: RunDraft, event: events.Queue) -> None:
        """Track the queued messages, and add those delivered in mid-turn as follow-ups."""
        text = prompts.own_words(event.text)
        if event.change == "add":
            draft.queued += filter(None, [text])
        elif event.change == "deliver":
            delivered = [text] if event.text else draft.queued
            draft.queued = [one for one in draft.queued if one not in delivered]
            for one in filter(None, delivered):
                self._add_followup(draft, one, midturn=True)
        else:
            draft.queued = draft.queued[1:] if event.change == "send" else []

    def _note_reaction(self, draft: RunDraft, text: str) -> None:
        """Keep a prompt's first line as the run's reaction, if it praises or faults the work."""
        worked = any(step.role != "look" for step in draft.steps)
        if worked and not self.session.parent and outcomes.opinion(text):
            draft.reaction = tool_steps.head(text, 200, self._patterns).partition("\n")[0]

    def _continues_run(
        self, draft: RunDraft, prompt: Prompt, text: str, at: datetime | None
    ) -> bool:
        """Whether a prompt continues the current run."""
        # A typed prompt replaces a placeholder task, unless it only steers work in mid-turn.
        is_wordless = prompts.is_stand_in(draft.task) and not (prompt.midturn and draft.steps)
        if self._cleared or is_wordless:
            return False
        if self.session.single or self.session.parent or prompt.midturn:
            return True
        if not (draft.steps or draft.replied):
            # A prompt interrupted before any work is replaced by the next, unless that is short.
            return not self._interrupted or len(prompts.subject(text)) < 3
        if outcomes.opinion(text) and len(prompts.subject(text)) <= _VERDICT_TERMS:
            return True
        paused = draft.has_paused(at)
        corrects = self._interrupted and not paused and len(text) < 200

        def topic() -> set[str]:
            texts = (draft.task, draft.reply, text if corrects else "")
            return set().union(*map(prompts.subject, texts))

        return not prompts.starts_task(text, topic, changed=draft.changed, paused=paused)

    def _add_followup(self, draft: RunDraft, text: str, midturn: bool) -> None:
        asked = prompts.request(text)
        typed = asked.partition("\n")[0] if prompts.origin(text) else asked
        words = tool_steps.head(typed, FOLLOWUP_CHARS, self._patterns)
        # A host may record a message of mid-turn twice: in its queue, and as it is delivered.
        if asked != draft.task and words not in draft.followups[-5 if midturn else -1 :]:
            draft.followups = [*draft.followups[: MOST_FOLLOWUPS - 1], words]
        if not midturn:
            draft.end_turn()
            draft.replaces_conclusion |= self.session.single or outcomes.opinion(text) == "failure"

    def _add_call(self, call: Call) -> None:
        """Add a call's step to the current run. Begin a run if there is none, or if it is full."""
        draft = self.draft
        if draft is None or self._cleared:
            self.close()
            at = events.moment(call.at)
            # A fork keeps a call's id and time, but not the session's id.
            place = (call.id, str(at)) if call.id and at else (self.session.id, str(self.prompts))
            draft = self._begin_run(derived_id("unprompted run", *place), prompts.NO_PROMPT, at)
        step = tool_steps.step_for(call, self._patterns)
        most = MOST_STEPS + 50 if draft.calls.waiting else MOST_STEPS  # let open calls finish
        if step is not None and len(draft.steps) >= most:
            self.close()
            self.resume(derived_id("run", draft.id), draft.follows or draft.id, draft.task, call)
            draft = self.draft or draft
        draft.calls.begin(call.id, step)
        if step is None:
            return
        if folder := draft.session.folder:
            make_relative(step, folder)
        if self.session.moved_to not in (None, draft.session.moved_to):
            draft.session = structs.replace(draft.session, moved_to=self.session.moved_to)
        draft.steps.append(step)
        draft.reply, draft.branch = "", self.session.branch
        draft.ended = events.moment(call.at) or draft.ended
        if early := draft.calls.take_early(call.id):
            self._add_result(draft, early)

    def _add_result(self, draft: RunDraft, result: Result) -> None:
        step = draft.calls.answer(result)
        if step is None:
            return
        if step.files:
            draft.changed = draft.replaces_conclusion = True
        # An edit voids the user's reaction. A check voids a complaint, but not praise.
        checked = step.role == "command" and commands.check_kind(step.action)
        if step.files or (checked and outcomes.opinion(draft.reaction) == "failure"):
            draft.reaction = ""

    def _to_run(self, draft: RunDraft) -> Run:
        session = draft.session
        agent = session.agent or self._source
        said = [
            tool_steps.head(replies.substance(text[:TASK_CHARS]), most, self._patterns)
            for text, most in ((draft.conclusion, CONCLUSION_CHARS), (draft.closing, 500))
            if text
        ]
        about = {"continues": draft.follows, "task_from": draft.origin}
        run = Run(
            id=draft.id,
            text="",
            created=draft.began or self._when,
            ended=draft.ended if draft.began else None,
            task=draft.task,
            followups=draft.followups,
            conclusion="\n\n".join(said),
            reaction=draft.reaction,
            steps=draft.steps,
            key=session.key and _indexable(session.key),
            source=self._source,
            agent=f"{agent}{SUBAGENT}" if session.parent else agent,
            session=_indexable(session.parent or session.id),
            folder=session.folder,
            branch=draft.branch if draft.branch != "HEAD" else None,
            tokens=sum(draft.tokens.values()) or None,
            metadata={name: value for name, value in about.items() if value},
        )
        return _with_verdict(run, draft.verdict) if draft.verdict else run


def _indexable(name: str) -> str:
    """The name, or its hash if it is too long to index. Cutting could make two names equal."""
    return name if len(name) <= limits.NAME_CHARS else derived_id("name", name)


def _with_verdict(run: Run, verdict: Verdict) -> Run:
    """`run` with the outcome and reward that the transcript itself states."""
    stated: dict[str, object] = {}
    reward = verdict.reward
    if isinstance(reward, int | float) and reward == reward:  # NaN is unequal to itself
        stated["reward"] = float(max(-1, min(1, reward)))
    if verdict.outcome in OUTCOMES:
        stated["outcome"] = verdict.outcome
    if stated and verdict.evidence:
        stated["evidence"] = verdict.evidence
    return run.replace(stated=list(stated), **stated)


def make_relative(step: Step, folder: str) -> None:
    """Rewrite a step's paths relative to `folder`, so that clones and worktrees agree."""
    if step.files:
        step.files = [relative(file, folder) for file in step.files]
    if step.role in ("edit", "look") and not tool_steps.is_shell(step) and len(folder) > 1:
        top = folder.rstrip("/\\")
        step.action = step.action.replace(f" {top}/", " ").replace(f" {top}\\", " ")


def relative(file: str, folder: str) -> str:
    r"""A file's path from `folder`, if it lies there.

    >>> relative(r"c:\shop\src\cart.py", r"C:\shop"), relative("/etc/hosts", "/shop")
    ('src/cart.py', '/etc/hosts')
    """
    file, folder = file.replace("\\", "/"), folder.replace("\\", "/").rstrip("/")
    if folder[1:2] == ":" and file.lower().startswith(f"{folder}/".lower()):
        folder = file[: len(folder)]  # Windows ignores case, and editors spell drives both ways
    return posixpath.normpath(file.removeprefix(folder + "/") if folder else file)
