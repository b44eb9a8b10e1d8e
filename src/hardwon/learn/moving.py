"""Move the runs of a merged project into the project that it joined, and learn from them there.

Fixes, playbook lines and skills take their ids from their project, so each comes back under a new
id. Its ratings follow it, and one that was forgotten stays forgotten.
"""

import time
from collections.abc import Iterator, Mapping, Sequence

from hardwon.core import clock
from hardwon.learn import intents, pipeline
from hardwon.learn.fixes import updating as fixes
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.learn.playbook import updating as playbook
from hardwon.records import Note, Run, derived_id
from hardwon.scope.lookup import runs_in_batches
from hardwon.store.database import Database
from hardwon.store.queries import moves, projects, records, rewards


def move_runs(db: Database, deadline: float | None = None) -> None:
    """Move runs in batches. Those left at the `deadline` (monotonic clock) wait for the next call.

    Until then a run is read under its old name, which its project still answers to.
    """
    for old, new in sorted(projects.merged(db).items()):
        if ids := records.latest_runs(db, old):
            _carry_over(db, playbook.ids_under(db, old, new), new)
        for batch in runs_in_batches(db, ids, with_steps=True):
            if deadline is not None and time.monotonic() > deadline:
                return
            _move_and_relearn(db, batch, old, new)


def _move_and_relearn(db: Database, batch: Sequence[Run], old: str, new: str) -> None:
    new_ids = dict(pair for run in batch for pair in _lesson_ids(run, new))
    with db.transaction():
        _carry_over(db, new_ids, new)
        moved = moves.move_records(db, [run.id for run in batch], old, new)
        # Read again under the lock: a hook may have added steps since.
        for runs in runs_in_batches(db, [run.id for run in reversed(moved)], with_steps=True):
            pipeline.learn_from(db, runs)


def _lesson_ids(run: Run, project: str) -> Iterator[tuple[str, str]]:
    """For each fix and skill that a run can teach, its id now and its id in `project`."""
    moved, traces = run.replace(project=project), trace_errors(run.steps)
    before, after = (fixes.remedy_results(one, traces) for one in (run, moved))
    for here, there in zip(before, after, strict=True):
        yield here["fix"], there["fix"]
    if intent := intents.digest(run):
        for kind in ("skill", "anti-pattern"):
            yield derived_id(kind, intent), derived_id(kind, intents.digest(moved))


def _carry_over(db: Database, new_ids: Mapping[str, str], project: str) -> None:
    """Copy the ratings of the old ids to the new ones, and forget those whose old id was."""
    with db.transaction():
        forgotten = {new_ids[id] for id in records.forgotten(db, new_ids)}
        if due := forgotten - records.forgotten(db, forgotten):
            pipeline.remove_records(db, list(records.get_many(db, due).values()))
            records.TOMBSTONES.put(db, [{"id": id, "project": project} for id in due])
        rated = moves.rewarded(db, new_ids)
        gone = records.forgotten(db, [new_ids[id] for id in rated])
        for id in (id for id in rated if new_ids[id] not in gone):
            target = Note(id=new_ids[id], text="", created=clock.now(), project=project)
            rewards.copy(db, id, target)
        if rated:
            pipeline.reconsider(db, [new_ids[id] for id in rated])
