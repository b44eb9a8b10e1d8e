"""`OpenRun` and `AsyncRun`: the objects that `Memory.run` returns to an agent's loop."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self, TypeVar

from hardwon.capture import notes
from hardwon.core import limits
from hardwon.errors import Conflict, HardwonError, NotFound
from hardwon.learn import episodes
from hardwon.recall.briefing import Briefing, Recipient
from hardwon.records import Run, Step, Value
from hardwon.scope.context import Context
from hardwon.store.database import Database
from hardwon.store.exceptions import retried
from hardwon.store.queries import records
from hardwon.work import conversation, runs
from hardwon.work.brief import brief, pinned_part, tell

T = TypeVar("T")


class Started(Value):
    """An open run, as its agent finds it on starting or resuming."""

    run: Run
    resumed: bool
    briefing: Briefing


@retried
def begin(
    context: Context,
    task: str,
    key: str | None,
    metadata: Mapping[str, Any] | None = None,
    *,
    recipient: Recipient | None = None,
    id: str | None = None,
    hold: bool = False,
) -> Started:
    """Start or resume a run, brief it, and record what it was shown, for credit when it ends.

    `recipient` is for a run that is one turn of a session, and `id` for a new run that needs one.
    With `hold`, the run counts as running for as long as this process lives.
    """
    db, session = context.db, recipient.session if recipient else None
    found = brief(context, task, recipient=recipient)  # before the lock: it may load a model
    with db.transaction():
        run, resumed = runs.start(context, task, key, metadata, id=id, session=session)
        if hold:
            runs.hold(db, run.id)
        spared = partial(pinned_part, context, task, found, recipient=recipient)
        is_new = not resumed and not session
        found = tell(
            context, found, "run", session=session, run=run.id, spared=spared, is_new=is_new
        )
        return Started(run=runs.with_steps(db, run), resumed=resumed, briefing=found)


class _Progress:
    """The properties that `OpenRun` and `AsyncRun` share. They describe the run as last saved."""

    def _state(self) -> Started:
        raise NotImplementedError

    @property
    def record(self) -> Run:
        """The run as last saved."""
        return self._state().run

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def key(self) -> str | None:
        return self.record.key

    @property
    def task(self) -> str:
        return self.record.task

    @property
    def briefing(self) -> Briefing:
        """The past runs and notes that bear on the task; `str()` gives the text for a prompt."""
        return self._state().briefing

    @property
    def resumed(self) -> bool:
        """Whether the run was open already."""
        return self._state().resumed

    @property
    def completed(self) -> list[str]:
        """What the checkpoints have called done, in order, each once."""
        return self.record.completed

    @property
    def next_step(self) -> str | None:
        return self.record.next_step

    @property
    def context(self) -> Any:
        return self.record.context


class OpenRun(_Progress):
    """A run in hand. Every change is on disk when its method returns.

    Leaving the `with` block finishes the run. An exception is recorded and raised again, and
    the run stays open, as it does after `pause`.
    """

    def __init__(
        self,
        context: Context,
        task: str,
        key: str | None,
        metadata: Mapping[str, Any] | None,
        *,
        recipient: Recipient | None = None,
        id: str | None = None,
    ) -> None:
        notes.check_task(task)
        self._context = context
        key, metadata = limits.check_name("key", key), notes.check_metadata(metadata)
        self._begin = partial(
            begin, context, task, key, metadata, recipient=recipient, id=id, hold=True
        )
        self._started: Started | None = None
        self._paused = False
        self._completed: set[str] = set()
        self._conversation: list[conversation.Call] = []
        self._unanswered: list[Step] = []
        if not _in_event_loop():  # in an event loop, `async with` starts it on another thread
            self._state()

    def step(
        self, action: str | Step, output: str = "", failed: bool = False, **details: Any
    ) -> None:
        """Record an action and its output. `details` are the other arguments of `Step`."""
        self._add_steps(
            [action if isinstance(action, Step) else Step(action, output, failed, **details)]
        )

    def messages(self, messages: Sequence[Any]) -> None:
        """Record the tool calls in OpenAI's, Anthropic's, LangChain's or pydantic-ai's messages.

        Pass the list as often as you like, also after its start was trimmed: what was recorded
        before is not added again.
        """
        from hardwon.capture.message_lists import events_of
        from hardwon.capture.reported import steps_of_events

        found = steps_of_events(events_of(messages), self._secret_patterns())
        self._state()
        self._add_steps(conversation.unrecorded(found, self._conversation), judged=True)
        self._conversation = conversation.answered(found)
        # Their results may come with the next list.
        self._unanswered = [step for step in found if not conversation.is_answered(step)]

    def checkpoint(
        self,
        done: str | None = None,
        next_step: str | None = None,
        context: Any = None,
        *,
        status: str | None = None,
    ) -> None:
        """Save progress. Call it before the next action. What is not given stays as it was.

        Args:
            done: The name of a step that is now complete.
            next_step: What to do next.
            context: Any JSON that the next step needs.
            status: A word on where the run stands, such as ``blocked``.
        """
        self._change(lambda db, run: runs.checkpoint(db, run, done, next_step, context, status))

    def pause(self) -> None:
        """Leave the run open at the end of the `with` block, for a later session."""
        runs.release(self._context.db, self.id)
        self._paused = True

    def finish(
        self,
        outcome: str | None = None,
        reward: float | None = None,
        *,
        messages: Sequence[Any] | None = None,
        **episode: Any,
    ) -> Run:
        """Close the run and learn from it. The arguments are those of `Memory.finish`.

        To finish it again in the same way changes nothing.
        """
        stated = episodes.checked_fields(outcome=outcome, reward=reward, **episode)
        run = self.record
        if run.status != "open" and all(getattr(run, name) == stated[name] for name in stated):
            return run
        if messages is not None:
            self.messages(messages)
        self._add_unanswered()
        self._change(lambda db, run: runs.finish(db, run, stated))
        return self.record

    def __enter__(self) -> Self:
        self._state()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self.record.status != "open":
            return
        if error is not None:
            try:
                self._add_unanswered()
                self._interrupt(error)
                runs.release(self._context.db, self.id)
            except HardwonError as trouble:
                error.add_note(f"hardwon could not record this in run {self.id}: {trouble}")
        elif self._paused:
            self._add_unanswered()
        else:
            with suppress(Conflict, NotFound):  # someone else finished it, or forgot it
                self.finish()

    async def __aenter__(self) -> AsyncRun:
        self._async = AsyncRun(self)
        try:
            await self._async._in_thread(self.__enter__)
        except BaseException:
            self._async._stop_thread()
            raise
        return self._async

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        leaving = self._async._in_thread(self.__exit__, kind, error, traceback)
        self._async._stop_thread()
        await leaving

    def _state(self) -> Started:
        """The run's state. The first call starts or resumes the run."""
        if self._started is None:
            self._started = self._begin()
            run = self._started.run
            self._completed = set(run.completed)
            self._conversation = conversation.answered(run.steps)
        return self._started

    @retried
    def _change(self, change: Callable[[Database, Run], Run]) -> None:
        """Apply a change to the stored run, which another process may have added to."""
        started, db = self._state(), self._context.db
        with db.transaction():
            run = records.get(db, self.id)
            if not isinstance(run, Run):
                raise NotFound(f"the run {self.id} was forgotten")
            if run.status != "open":
                raise Conflict(f"the run {self.id} is already finished")
            run = change(db, run)
            if run.status != "open":
                runs.release(db, run.id)
        if run.status == "open":  # the stored record lists only the latest completed steps
            fresh = [name for name in run.completed if name not in self._completed]
            self._completed.update(fresh)
            started.run.completed += fresh
            run.completed = started.run.completed
        started.run = run

    def _add_steps(self, steps: Sequence[Step], judged: bool = False) -> None:
        """Check steps and append them to the stored run. `judged` ones keep their verdicts."""
        from hardwon.capture.reported import check_steps

        if checked := check_steps(steps, self._secret_patterns(), judged):
            self._change(lambda db, run: runs.add_steps(db, run, checked))

    def _add_unanswered(self) -> None:
        """Record the tool calls that are still without a result."""
        self._add_steps(self._unanswered)
        self._unanswered = []

    def _interrupt(self, error: BaseException) -> None:
        """Record an exception as a failed step, and mark the run as interrupted."""
        import traceback

        from hardwon.capture.reported import check_steps
        from hardwon.work.once import describe

        trace = "".join(traceback.format_exception(error))[-limits.TEXT_CHARS :]
        doing = self.next_step or self.record.task
        stopped = Step(doing, trace, True, tool=conversation.STOPPED, role="other")
        [step] = check_steps([stopped], self._secret_patterns())
        cause = describe(self._context.db, error)
        self._change(lambda db, run: runs.interrupt(db, run, step, cause))

    def _secret_patterns(self) -> list[str]:
        return self._context.db.settings.secret_patterns


class AsyncRun(_Progress):
    """What ``async with memory.run(...)`` gives: the methods of `OpenRun`, to be awaited.

    They run in order on one thread of their own, and a cancelled task does not cut a write short.
    """

    def __init__(self, run: OpenRun) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._run = run
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="hardwon-run")

    def step(
        self, action: str | Step, output: str = "", failed: bool = False, **details: Any
    ) -> Awaitable[None]:
        return self._in_thread(self._run.step, action, output, failed, **details)

    def messages(self, messages: Sequence[Any]) -> Awaitable[None]:
        return self._in_thread(self._run.messages, messages)

    def checkpoint(
        self,
        done: str | None = None,
        next_step: str | None = None,
        context: Any = None,
        *,
        status: str | None = None,
    ) -> Awaitable[None]:
        return self._in_thread(self._run.checkpoint, done, next_step, context, status=status)

    def pause(self) -> Awaitable[None]:
        return self._in_thread(self._run.pause)

    def finish(
        self,
        outcome: str | None = None,
        reward: float | None = None,
        *,
        messages: Sequence[Any] | None = None,
        **episode: Any,
    ) -> Awaitable[Run]:
        return self._in_thread(self._run.finish, outcome, reward, messages=messages, **episode)

    def _state(self) -> Started:
        return self._run._state()

    def _stop_thread(self) -> None:
        self._thread.submit(self._run._context.db.close)
        self._thread.shutdown(wait=False)

    def _in_thread(
        self, call: Callable[..., T], /, *arguments: Any, **options: Any
    ) -> Awaitable[T]:
        """Queue a call on the run's thread. Cancelling the result does not cancel the call."""
        import asyncio

        return asyncio.shield(asyncio.wrap_future(self._thread.submit(call, *arguments, **options)))


def _in_event_loop() -> bool:
    asyncio = sys.modules.get("asyncio")
    try:
        return asyncio is not None and asyncio.get_running_loop() is not None
    except RuntimeError:
        return False
