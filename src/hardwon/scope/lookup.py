"""Find a record by what a user calls it, and turn a user's filters into the store's."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from hardwon.core import clock, limits
from hardwon.errors import Conflict, InvalidInput, NotFound
from hardwon.records import KINDS, Record, Run
from hardwon.records.note import NOTE_TYPES
from hardwon.scope.context import Context
from hardwon.store.database import Database
from hardwon.store.filters import Filter
from hardwon.store.queries import records, steps
from hardwon.store.table import as_stored

Moment = str | datetime | timedelta

_BATCH = 50


def find(context: Context, id_or_key: str) -> Record | None:
    """The record with that id, in any project; else the newest visible one with that key.

    The project's own key comes before a global one.
    """
    limits.check_is_text("an id or key", id_or_key)
    db = context.db
    with db.snapshot():
        name = as_stored(db, id_or_key[: limits.NAME_CHARS + 1])
        if record := records.get(db, name):
            return record
        own_first = [] if context.visible is None else [[context.project]]
        for projects in (*own_first, context.visible):
            for record in records.find(db, Filter(key=name, projects=projects), limit=1):
                return record
    return None


def require(context: Context, id_or_key: str) -> Record:
    """Like `find`, but raises `NotFound` if there is no such record."""
    record = find(context, id_or_key)
    if record is None:
        raise NotFound(f"no record has the id or key {id_or_key!r:.80}")
    return record


def require_run(context: Context, id_or_key: str) -> Run:
    record = require(context, id_or_key)
    if not isinstance(record, Run):
        raise InvalidInput(f"{record.id} is not a run; its kind is {record.kind}")
    return record


def check_unchanged(record: Record, since: Moment | None) -> None:
    """Raise `Conflict` if the record changed after `since`. Call it in the write's transaction."""
    if since is None:
        return
    moment = clock.parse_moment(since)
    name = f"the {record.kind} {record.key or record.id:.80}"
    if record.status == "superseded":
        raise Conflict(f"{name} has been replaced by a newer version; read that one")
    if record.updated and record.updated > moment:
        raise Conflict(f"{name} has been changed since you read it; read it again")


def stored_runs(db: Database, ids: Collection[str]) -> list[Run]:
    """The runs that have these ids, in no set order and without their steps."""
    return [run for run in records.get_many(db, ids).values() if isinstance(run, Run)]


def runs_in_batches(db: Database, ids: Sequence[str], *, with_steps: bool) -> Iterator[list[Run]]:
    """The runs that have these ids, in that order, a few at a time."""
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        found = records.get_many(db, batch)
        if with_steps:
            load_steps(db, found.values())
        yield [run for id in batch if isinstance(run := found.get(id), Run)]


def load_steps(db: Database, found: Iterable[Record]) -> None:
    """Fill in the steps of the runs among `found`. The store gives runs without them."""
    runs = {record.id: record for record in found if isinstance(record, Run) and record.step_count}
    for id, own in steps.read(db, runs).items():
        runs[id].steps = own


def filter_for(
    context: Context,
    kind: str | None = None,
    type: str | None = None,
    agent: str | None = None,
    project: str | None = None,
    since: Moment | None = None,
) -> Filter:
    """The store's filter for a user's arguments, which are validated here."""
    if project is not None:
        context = context.in_project(project)
    agent = limits.check_name("agent", agent)
    return context.only(
        kinds=None if kind is None else [limits.check_choice("kind", kind, KINDS)],
        type=None if type is None else limits.check_choice("note type", type, NOTE_TYPES),
        agent=agent and as_stored(context.db, agent),
        since=start_of(since),
    )


def start_of(since: Moment | None) -> datetime | None:
    """The time that a `since` argument names, if one was given."""
    return None if since is None else clock.parse_moment(since)
