"""Which tables go into archives and sync, and how their rows are read and restored.

An exchanged row has its table's columns, with JSON decoded, and `updated` and `writer`. A run's row
also has `steps`, a list of rows.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from hardwon.store.database import Database, Row
from hardwon.store.filters import Projects, in_projects
from hardwon.store.queries import projects as known
from hardwon.store.queries import sent
from hardwon.store.queries.choices import CHOICES
from hardwon.store.queries.claims import CLAIMS
from hardwon.store.queries.curation import REJECTIONS
from hardwon.store.queries.injections import INJECTIONS
from hardwon.store.queries.records import NOBODY, RECORDS, TOMBSTONES
from hardwon.store.queries.rewards import REWARDS
from hardwon.store.queries.sessions import ARMS
from hardwon.store.queries.sources import REMOVALS
from hardwon.store.queries.steps import STEPS
from hardwon.store.table import Table

INJECTED = Table(
    "injected",
    ("injection", "position", "record"),
    key=("injection", "position"),
    ids=("injection", "position", "record"),
)

SHARED = (TOMBSTONES, RECORDS, REMOVALS, CHOICES, REWARDS, CLAIMS, REJECTIONS)
"""In archives and in sync, in this order. Steps go with their run."""
ARCHIVED = (INJECTIONS, INJECTED, sent.SENT, ARMS)
"""One store's own history: part of its backup, but of no use to its peers."""

PAGE = 256

Stamp = tuple[int, str]

AUTHORED = f"kind <> 'fix' AND writer <> '{NOBODY}'"
"""The SQL condition for records that somebody wrote, as opposed to derived ones."""

# A reward goes by the project that its record is in now.
_REWARD_PROJECT = (
    "CASE WHEN EXISTS (SELECT 1 FROM records WHERE records.id = rewards.record)"
    " THEN (SELECT project FROM records WHERE records.id = rewards.record) ELSE project END"
)


class Head(NamedTuple):
    """Enough of a row to tell whether another store needs it."""

    seq: int
    table: Table
    id: str
    project: str | None
    stamp: Stamp


def changes(db: Database, after: int) -> list[Head]:
    """The next page of rows that changed after the `seq` `after`, in order of change."""
    heads = [head for table in SHARED for head in _heads(db, table, after)]
    return sorted(heads, key=lambda head: head.seq)[:PAGE]


def knows(db: Database, projects: Sequence[str]) -> bool:
    """Whether the store has, or has forgotten, anything in these projects."""
    return any(
        db.value(f"SELECT 1 FROM {table.name} WHERE project IN :names LIMIT 1", names=projects)
        for table in (RECORDS, TOMBSTONES, CLAIMS)
    )


def stamp_of(row: Row) -> Stamp:
    """A row's time of change and its writer. Of two versions, the greater stamp wins."""
    return row["updated"], row["writer"]


def stamps(db: Database, table: Table, ids: Collection[str]) -> dict[str, Stamp]:
    """The stamps of this store's versions of the rows. A derived record's loses to any edit."""
    if not ids:
        return {}
    rows = db.tuples(f"SELECT id, updated, writer FROM {table.name} WHERE id IN :ids", ids=ids)
    return {id: (0 if writer == NOBODY else updated, writer) for id, updated, writer in rows}


def projects_of(db: Database, ids: Collection[str]) -> dict[str, str | None]:
    """The project of each of these records that the store has."""
    return dict(db.tuples("SELECT id, project FROM records WHERE id IN :ids", ids=ids))


def rewards_of(db: Database, records: Collection[str]) -> list[str]:
    """The ids of these records' rewards."""
    return db.column("SELECT id FROM rewards WHERE record IN :records", records=records)


def read(db: Database, table: Table, ids: Collection[str]) -> list[Row]:
    """These rows of a shared table, in the form that is exchanged, oldest first."""
    if not ids:
        return []
    found = db.rows(
        f"SELECT {', '.join(table.columns)}, updated, writer FROM {table.name} WHERE id IN :ids"
        f" ORDER BY {'created, arrival' if table is RECORDS else 'seq'}",
        ids=ids,
    )
    runs = {row["id"]: row for row in found if table is RECORDS and row["kind"] == "run"}
    for run in runs.values():
        run["steps"] = []
        if run["status"] == "graduated":  # each store works that out for itself
            run["status"] = "finished"
    if runs:
        for step in STEPS.where(db, "run IN :ids ORDER BY position", ids=runs):
            runs[step["run"]]["steps"].append(step)
    return [table.decode(row) for row in found]


def everything(db: Database, projects: Projects) -> Iterator[tuple[Table, Row]]:
    """Every row for an archive, a page at a time. Call it inside a snapshot."""
    yield from ((known.NAMES, row) for row in names(db, projects))
    for table in SHARED:
        for ids in _record_pages(db, projects) if table is RECORDS else _pages(db, table, projects):
            yield from ((table, row) for row in read(db, table, ids))
    condition, parameters = in_projects(projects)
    last = ""
    while page := db.rows(
        f"SELECT {', '.join(INJECTIONS.columns)} FROM injections"
        f" WHERE id > :last AND {condition} ORDER BY id LIMIT {PAGE}",
        last=last,
        **parameters,
    ):
        yield from ((INJECTIONS, row) for row in page)
        held = "SELECT * FROM injected WHERE injection IN :ids ORDER BY injection, position"
        yield from ((INJECTED, row) for row in db.rows(held, ids=[row["id"] for row in page]))
        texts = sent.get_many(db, [row["id"] for row in page])
        yield from ((sent.SENT, texts[id]) for id in sorted(texts))
        last = page[-1]["id"]
    arms = db.rows(
        "SELECT * FROM holdout_arms WHERE session IN (SELECT coalesce(session, id) FROM records"
        f" WHERE kind = 'run' AND {condition}) ORDER BY session",
        **parameters,
    )
    yield from ((ARMS, row) for row in arms)


def names(db: Database, projects: Projects) -> list[Row]:
    """The folders and former names of these projects."""
    condition, parameters = in_projects(projects)
    return db.rows(f"SELECT * FROM project_names WHERE {condition} ORDER BY name", **parameters)


def adopt_names(db: Database, rows: Sequence[Row]) -> None:
    """Learn another store's names for projects. Where the two disagree, this one keeps its own.

    If each has merged the other's project into its own, both choose the same name of the two.
    """
    merged, cloned = known.merged(db), set(known.cloned_folders(db))
    for row in rows:
        name, theirs = str(row["name"]), str(row["project"])
        seen = known.projects_of(db, [name, theirs])
        ours, project = seen.get(name, name), seen.get(theirs, theirs)
        if name == theirs:
            if name not in seen:
                known.save(db, {name: name})
        elif name == project:
            if row["merged"] and min(name, theirs, key=_preferred) == theirs:
                known.merge(db, name, theirs)
        elif row["merged"]:
            if ours == name or (ours == project and name not in merged):
                known.merge(db, name, project)
        elif ours == name and name not in cloned:  # /app holds another repository on each machine
            known.merge(db, name, project, with_records=False)


def _preferred(name: str) -> tuple[bool, str]:
    """A sort key that puts a project's name before a folder's path."""
    return name.startswith("/"), name


def adopt_settings(db: Database, theirs: dict[str, Any]) -> None:
    """Take another store's settings, if this one has no records yet. Its own choices stay."""
    with db.transaction():
        if db.value("SELECT 1 FROM records LIMIT 1") is None:
            db.state.settings = json.dumps(theirs | db.settings.given())


def restore(db: Database, table: Table, rows: Sequence[Row]) -> None:
    """Add the rows of an `ARCHIVED` table whose key this store does not have yet."""
    (key,) = table.key
    keys = [row[key] for row in rows]
    held = set(db.column(f"SELECT {key} FROM {table.name} WHERE {key} IN :keys", keys=keys))
    table.put(db, [row for row in rows if row[key] not in held])


def restore_injected(db: Database, rows: Sequence[Row]) -> None:
    """Add the rows of `INJECTED` whose injection and record are both in this store."""
    injections = {row["injection"] for row in rows}
    held = set(db.column("SELECT id FROM injections WHERE id IN :ids", ids=injections))
    present = projects_of(db, {row["record"] for row in rows})
    INJECTED.put(db, [row for row in rows if row["injection"] in held and row["record"] in present])


def erase(db: Database, ids: Collection[str]) -> None:
    """Delete the rewards, claims, choices and sent texts that belong to these forgotten ids."""
    REWARDS.delete(db, "record", ids)
    CLAIMS.delete(db, "id", ids)
    CHOICES.delete(db, "id", ids)
    sent.erase(db, ids)


def _heads(db: Database, table: Table, after: int) -> list[Head]:
    """The id, project and stamp of a page of a table's rows that changed after `after`."""
    rows = db.tuples(
        f"SELECT seq, id, {_REWARD_PROJECT if table is REWARDS else 'project'}, updated, writer"
        f" FROM {table.name} WHERE seq > :after{f' AND {AUTHORED}' if table is RECORDS else ''}"
        f" ORDER BY seq LIMIT {PAGE}",
        after=after,
    )
    return [Head(seq, table, id, project, (at, writer)) for seq, id, project, at, writer in rows]


def _pages(db: Database, table: Table, projects: Projects) -> Iterator[list[str]]:
    """The ids of a shared table's rows in these projects, a page at a time."""
    after = 0
    while heads := _heads(db, table, after):
        yield [head.id for head in heads if projects is None or head.project in projects]
        after = heads[-1].seq


def _record_pages(db: Database, projects: Projects) -> Iterator[list[str]]:
    """Pages of record ids in order of time, so that the importing store keeps the order."""
    condition, parameters = in_projects(projects)
    created, arrival = -(2**62), 0
    while page := db.tuples(
        "SELECT id, created, arrival FROM records WHERE (created, arrival) > (:created, :arrival)"
        f" AND {condition} AND {AUTHORED} ORDER BY created, arrival LIMIT {PAGE}",
        created=created,
        arrival=arrival,
        **parameters,
    ):
        yield [id for id, _, _ in page]
        _, created, arrival = page[-1]
