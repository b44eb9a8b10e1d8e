"""Open runs: start, find, add to and finish one, and tell whether its job is still alive."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from hardwon.capture.notes import check_task
from hardwon.core import clock, limits
from hardwon.errors import Conflict, NotFound
from hardwon.records import Run, Step, new_id
from hardwon.records.run import CHECKPOINTED
from hardwon.scope.context import Context
from hardwon.store.database import Database
from hardwon.store.filters import Filter
from hardwon.store.queries import activity, records, steps
from hardwon.store.table import as_stored, text_as_stored
from hardwon.work import liveness

STATUS = "status"
"""The metadata key for the status that an agent gave its open run, such as ``blocked``."""
INTERRUPTED = "interrupted"

COMPLETED_KEPT = 100
"""Saving a run rewrites its record, so only this many completed steps stay in it while it is open.
Older ones move to the steps table, where adding one costs the same however many there are."""
_COMPLETED_TOOL = "hardwon:completed"


def open_filter(context: Context, **fields: Any) -> Filter:
    """The store's filter for the open runs that the caller can see."""
    return context.only(kinds=["run"], statuses=["open"], **fields)


def open_runs(context: Context, limit: int | None = None) -> list[Run]:
    """Every agent's open runs with their steps, the most recently changed first."""
    with context.db.snapshot():
        found = activity.latest_changed(context.db, open_filter(context), limit)
        return [with_steps(context.db, run) for run in found]


def with_steps(db: Database, run: Run) -> Run:
    """The run with its steps loaded, and with the full list of what it has completed."""
    run = run.replace(steps=steps.read(db, [run.id])[run.id])
    own = [step for step in run.steps if not is_checkpoint(step.tool)]
    return run.replace(steps=own, step_count=len(own), completed=completed(run))


def completed(run: Run) -> list[str]:
    """The names of all that a run has completed. The run must carry its stored steps."""
    moved = [step.action for step in run.steps if is_checkpoint(step.tool)]
    return list(dict.fromkeys([*moved, *run.completed]))


def is_checkpoint(tool: str | None) -> bool:
    """Whether a stored step with this tool only holds a name moved out of `Run.completed`."""
    return tool == _COMPLETED_TOOL


def find(context: Context, id_or_key: str | None) -> Run | None:
    """The open run with that id; else this agent's with that key; without either, its latest."""
    db = context.db
    key = None if id_or_key is None else _stored_name(db, id_or_key)
    if key and isinstance(run := records.get(db, key), Run) and run.status == "open":
        return run
    return next(iter(_agents_open_runs(context, key)), None)


def require(context: Context, id_or_key: str | None) -> Run:
    """The open run with that id or key. Without either, the agent must have exactly one."""
    db = context.db
    if id_or_key is None:
        own = _agents_open_runs(context, None)
        if len(own) > 1:
            names = ", ".join(f"{run.key or run.id:.80}" for run in own[:5])
            raise Conflict(f"{len(own)} runs are open; name one: {names}")
        if not own:
            raise NotFound("no run is open for this agent; name one to start it")
        return own[0]
    if run := find(context, id_or_key):
        return run
    if isinstance(records.get(db, _stored_name(db, id_or_key)), Run):
        raise Conflict(f"the run {id_or_key} is already finished")
    raise NotFound(f"this agent has no open run with the id or key {id_or_key!r:.80}")


def start(
    context: Context,
    task: str,
    key: str | None,
    metadata: Mapping[str, Any] | None = None,
    *,
    id: str | None = None,
    session: str | None = None,
) -> tuple[Run, bool]:
    """The agent's open run with that key, or else a new one; and whether it was open already."""
    task = check_task(task)
    with context.db.transaction():
        # Another project's run, or a global one, is other work that happens to share the key.
        here = tuple(name for name in context.visible or () if name and context.project)
        if key is not None and (run := find(context.replace(visible=here or (None,)), key)):
            return run, True
        run = Run(
            id=id or new_id(),
            status="open",
            source=CHECKPOINTED,
            text=task,
            task=task,
            key=key,
            metadata=dict(metadata or {}),
            project=context.project,
            agent=context.agent,
            session=session,
            created=clock.now(),
        )
        return records.save(context.db, [run])[0], False


def to_checkpoint(context: Context, id_or_key: str | None, task: str | None) -> Run:
    """The run that a checkpoint is for. It is started if no open run has that id or key."""
    if task is not None:
        return start(context, task, id_or_key)[0]
    try:
        return require(context, id_or_key)
    except NotFound:
        if id_or_key is None:
            raise
        return start(context, id_or_key, id_or_key)[0]


def add_steps(db: Database, run: Run, added: Sequence[Step]) -> Run:
    """Append checked steps, and save the run. Call it in the transaction that read the run."""
    steps.append(db, run, added)
    return records.save(db, [run.replace(step_count=run.step_count + len(added))])[0]


def checkpoint(
    db: Database,
    run: Run,
    done: str | None,
    next_step: str | None,
    context: Any,
    status: str | None,
) -> Run:
    """Save progress. Arguments that are None change nothing; a finished next step is cleared."""
    for name, value in (("done", done), ("next_step", next_step), ("status", status)):
        if value is not None:
            limits.check_text(name, value, limits.STEP_ACTION_CHARS)
    limits.check_json("context", context)
    done = done and text_as_stored(db, done)
    names = list(dict.fromkeys([*run.completed, done] if done else run.completed))
    run = run.replace(
        completed=names[-COMPLETED_KEPT:],
        next_step=next_step or (None if done == run.next_step else run.next_step),
        context=run.context if context is None else context,
    )
    if status or run.metadata.get(STATUS) == INTERRUPTED:
        run = _with_status(run, status)
    older = names[:-COMPLETED_KEPT]
    return add_steps(db, run, [Step(name, tool=_COMPLETED_TOOL, role="other") for name in older])


def interrupt(db: Database, run: Run, step: Step, cause: str) -> Run:
    """Record what stopped the run, and leave it open."""
    return add_steps(db, _with_status(run, INTERRUPTED).replace(errors=[cause]), [step])


def finish(db: Database, run: Run, stated: Mapping[str, Any]) -> Run:
    """Close the run and learn from it. `stated` holds the checked fields that the caller gave."""
    from hardwon.learn.pipeline import store_and_learn

    stored, run = run.step_count, with_steps(db, run)
    if run.step_count != stored:
        steps.remove_tool(db, run.id, _COMPLETED_TOOL)
    run = run.replace(
        **stated, stated=sorted({*run.stated, *stated}), ended=max(clock.now(), run.created)
    )
    return store_and_learn(db, [closed(run)])[0]


def closed(run: Run) -> Run:
    """A copy of the run marked as finished, without its next step, errors and agent's status."""
    return _with_status(run, None).replace(status="finished", next_step=None)


def _with_status(run: Run, status: str | None) -> Run:
    """The run with its agent's status set or removed, and its errors cleared."""
    metadata = {name: value for name, value in run.metadata.items() if name != STATUS}
    return run.replace(metadata=metadata | ({STATUS: status} if status else {}), errors=[])


def _agents_open_runs(context: Context, key: str | None) -> list[Run]:
    """This agent's open runs: the project's before global ones, and then the latest first."""
    db = context.db
    agent = context.agent and as_stored(db, context.agent)
    found = activity.latest_changed(db, open_filter(context, key=key, agent=agent))
    own = [run for run in found if run.agent == agent]
    return sorted(own, key=lambda run: run.project != context.project)


def _stored_name(db: Database, id_or_key: str) -> str:
    """A run's id or key, checked, and with secrets removed as in the store."""
    return as_stored(db, limits.check_text("a run's id or key", id_or_key, limits.NAME_CHARS))


def states(context: Context) -> dict[str, str]:
    """The state of each open run, by id. `Memory.run_states` lists the states."""
    with context.db.snapshot():
        runs = activity.latest_changed(context.db, open_filter(context))
        held = activity.holders(context.db, [run.id for run in runs])
    return {run.id: _state(run, held[run.id]) for run in runs}


def hold(db: Database, run: str) -> None:
    """Record that this process works on the run, and drop the holders not known to be alive."""
    with db.transaction():
        before = activity.holders(db, [run])[run]
        activity.remove_holders(db, run, [one for one in before if not liveness.is_alive(one)])
        activity.add_holder(db, run, liveness.this_process())


def release(db: Database, run: str) -> None:
    """Record that this process no longer works on the run."""
    with db.transaction():
        activity.remove_holders(db, run, [liveness.this_process()])


def clear_crash(db: Database, run: str) -> None:
    """Drop the run's dead holders, so that it no longer shows as crashed."""
    before = activity.holders(db, [run])[run]
    activity.remove_holders(db, run, [one for one in before if liveness.is_alive(one) is False])


def _state(run: Run, processes: Sequence[str]) -> str:
    """Running, unknown, crashed or idle, by whether the run's processes are alive."""
    alive = {liveness.is_alive(process) for process in processes}
    if True in alive:
        return "running"
    if None in alive:
        return "unknown"
    return "crashed" if processes or run.metadata.get(STATUS) == INTERRUPTED else "idle"
