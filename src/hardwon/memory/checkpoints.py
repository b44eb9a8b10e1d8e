"""Open runs: start, save, resume and finish them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from hardwon.capture.notes import check_task
from hardwon.core import limits
from hardwon.learn import episodes
from hardwon.memory.base import Base
from hardwon.memory.literals import Outcome
from hardwon.records import Run, Step
from hardwon.scope import lookup
from hardwon.scope.lookup import Moment
from hardwon.store.exceptions import retried
from hardwon.work import open_run, runs
from hardwon.work.open_run import OpenRun, Started


class Checkpoints(Base):
    def run(
        self, task: str, key: str | None = None, *, metadata: Mapping[str, Any] | None = None
    ) -> OpenRun:
        """Start a run, or resume this agent's open run with that key or id.

        Use it with ``with``, or with ``async with`` and then await its methods. Leaving the block
        finishes the run. After an exception or a crash it stays open.
        """
        return OpenRun(self._for_writing(), task, key, metadata)

    def resume(self, key: str | None = None, *, task: str | None = None) -> Started | None:
        """An open run and its briefing, for a caller that keeps no object between calls.

        Args:
            key: The run's key or id. Default: this agent's latest open run.
            task: Start a run for this task if none is open under `key`. Without it, nothing is
                started, and the answer is None if there is no such run.
        """
        if task is not None:
            context = self._for_writing()
            return open_run.begin(context, check_task(task), limits.check_name("key", key))
        context = self._context.refreshed()
        run = runs.find(context, key)
        return None if run is None else open_run.begin(context, run.task, run.id)

    @retried
    def open_runs(self, limit: int = 50) -> list[Run]:
        """Every agent's open runs, the most recently changed first."""
        return runs.open_runs(self._context, limits.check_count("limit", limit))

    @retried
    def run_states(self) -> dict[str, str]:
        """The state of each open run, by its id.

        A state is running (its process is alive), crashed (that died, or raised an exception),
        unknown (it cannot be seen from this machine), or idle: paused, or only ever checkpointed.
        """
        return runs.states(self._context)

    def checkpoint(
        self,
        key: str | None = None,
        done: str | None = None,
        next_step: str | None = None,
        context: Any = None,
        *,
        task: str | None = None,
        status: str | None = None,
        steps: Sequence[Step] = (),
        if_unchanged_since: Moment | None = None,
    ) -> Run:
        """Save an open run's progress, starting the run if need be. What is not given stays.

        The answer holds no steps, and at most the last hundred completed ones; `resume` gives all.

        Args:
            key: The run's key or id. Default: this agent's only open run.
            done: The name of a step that is now complete.
            next_step: What to do next.
            context: Any JSON that the next step needs.
            task: What a new run is for. Default: its key.
            status: A word on where the run stands, such as ``blocked``.
            steps: Actions to record, with their output.
            if_unchanged_since: Raise `Conflict` if it changed after this time: its `updated`.
        """
        from hardwon.capture.reported import check_steps

        db = self._for_writing().db
        added = check_steps(steps, db.settings.secret_patterns)

        @retried  # not the whole method: `steps` may be an iterator
        def save() -> Run:
            """Add the steps and the checkpoint to the run, in one transaction."""
            with db.transaction():
                run = runs.to_checkpoint(self._context, key, task)
                lookup.check_unchanged(run, if_unchanged_since)
                runs.clear_crash(db, run.id)
                run = runs.add_steps(db, run, added) if added else run
                return runs.checkpoint(db, run, done, next_step, context, status)

        return save()

    @retried
    def finish(
        self,
        key: str | None = None,
        outcome: Outcome | Literal["unknown"] | None = None,
        reward: float | None = None,
        *,
        if_unchanged_since: Moment | None = None,
        **episode: Any,
    ) -> Run:
        """Close an open run and learn from it.

        Args:
            key: The run's key or id. Default: this agent's only open run.
            outcome: success, partial or failure. Default: what its steps show, else unknown.
            reward: From -1 to 1. Default: it follows from the outcome.
            if_unchanged_since: Raise `Conflict` if it changed after this time: its `updated`.
            episode: `record`'s conclusion, evidence, intent, domain, feel and two patterns.
        """
        stated = episodes.checked_fields(outcome=outcome, reward=reward, **episode)
        db = self._context.db
        with db.transaction():
            run = runs.require(self._context, key)
            lookup.check_unchanged(run, if_unchanged_since)
            return runs.finish(db, run, stated)
