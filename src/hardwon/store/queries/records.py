"""Read, write and erase records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from hardwon.core import clock
from hardwon.core.light_typing import Any, TypeVar
from hardwon.records import KINDS, Experiment, Record
from hardwon.records.record import NEUTRAL_Q
from hardwon.store import index
from hardwon.store.database import Database, Row
from hardwon.store.exceptions import GARBLED, Damaged
from hardwon.store.filters import Filter
from hardwon.store.queries import field_edits, numbers, rewards
from hardwon.store.table import Table

R = TypeVar("R", bound=Record)

_COLUMNS = ("id", "kind", "key", "type", "status", "project", "agent", "session", "reward", "text")
_NOT_DATA = {*_COLUMNS, "pinned", "origin", "created", "updated", "q", "wrong", "steps"}
_FILTERED = (
    "id, kind, key, type, status, project, agent, session, pinned, superseded, created, arrival"
)
# In the order of `records_by_kind`, so that SQLite counts from that index and sorts nothing.
_BY_KIND = "kind, status, project, type, agent"
_NEWEST_FIRST = "ORDER BY created DESC, arrival DESC"
_NEWEST_VERSION_FIRST = "ORDER BY created DESC, id DESC"
_LATEST_PAGES = 20

RECORDS = Table(
    "records",
    (*_COLUMNS, "pinned", "origin", "created", "lineage", "data", "edits"),
    json=("data", "edits"),
    ids=("id", "kind", "origin", "lineage", "edits"),
    shared=True,
)
TOMBSTONES = Table("tombstones", ("id", "project"), shared=True)
NOBODY = ""
"""The `writer` of a derived record. Such a record is not synced, but `choices` about it are."""
_UNRATED: Row = {"q": None, "wrong": 0, "superseded": 0}
"""The initial values of the columns that each store computes, and that exchanged rows lack."""


def save(db: Database, records: Iterable[R], *, as_edit: bool = True) -> list[R]:
    """Insert or replace records, and return them as stored. Forgotten ones are left out.

    A run's steps are not touched: see `steps`. Without `as_edit`, no field counts as changed.
    """
    records = list(records)
    with db.transaction():
        origin, now = db.state.origin, clock.to_ms(clock.now())
        rows = {record.id: to_row(record, origin) for record in records}
        synced = {record.id: record for record in records if record.kind != "fix"}
        for held in RECORDS.where(db, "id IN :ids", ids=synced) if synced else ():
            id, noted = held["id"], held["edits"]
            if as_edit:
                at = max(now, held["updated"] + 1)
                noted = field_edits.with_changes(noted, from_row(held), synced[id], at)
            rows[id] = with_lineage_of(held, rows[id]) | {"edits": noted}
        return save_rows(db, list(rows.values()))  # type: ignore[return-value]


def save_derived(db: Database, derived: Sequence[R]) -> list[R]:
    """Save derived records like `save`, but keep the stored time and writer of each.

    A fresh stamp would undo an edit made on another machine, and two stores with different
    settings would overrule each other for ever.
    """
    with db.transaction():
        stamps = db.rows(
            "SELECT id, updated, writer, seq FROM records WHERE id IN :ids",
            ids=[record.id for record in derived],
        )
        before = {stamp["id"]: stamp for stamp in stamps}
        saved = save(db, derived, as_edit=False)
        restored = "updated = :updated, writer = :writer, seq = :seq"
        db.execute_many(f"UPDATE records SET {restored} WHERE id = :id", stamps)
        if new := [record.id for record in saved if record.id not in before]:
            db.execute("UPDATE records SET writer = :by WHERE id IN :ids", by=NOBODY, ids=new)
    for record in saved:
        if record.id in before:
            record.updated = clock.from_ms(before[record.id]["updated"])
    return saved


def save_rows(db: Database, rows: Sequence[Row]) -> list[Record]:
    """Insert or replace rows of `RECORDS`, which may carry another store's stamp, like `save`."""
    with db.transaction():
        ids = [row["id"] for row in rows]
        gone = forgotten(db, ids)
        lineages = set(lineages_of(db, ids))
        stored = RECORDS.put(db, {r["id"]: r for r in rows if r["id"] not in gone}.values())
        ids = [row["id"] for row in stored]
        db.execute("UPDATE records SET arrival = seq WHERE id IN :ids AND arrival = 0", ids=ids)
        if lineages and (loose := [row["id"] for row in stored if not row["lineage"]]):
            # An older version that has lost its key is no longer superseded.
            _set_superseded(db, loose, False)
        rated = rewards.refresh(db, ids)
        saved = [from_row(row | _UNRATED | rated.get(row["id"], {})) for row in stored]
        index.put(db, saved)
        keyed = {row["id"]: row["lineage"] for row in stored if row["lineage"]}
        superseded = _update_superseded(db, lineages | set(keyed.values()), keyed)
        return [r.replace(status="superseded") if r.id in superseded else r for r in saved]


def get(db: Database, id: str) -> Record | None:
    return get_many(db, [id]).get(id)


def get_many(db: Database, ids: Collection[str]) -> dict[str, Record]:
    return {record.id: record for record in where(db, "id IN :ids", ids=ids)}


def where(db: Database, condition: str, /, **parameters: Any) -> list[Record]:
    """The records that meet an SQL condition. An order and a limit may follow it."""
    return [from_row(row) for row in RECORDS.where(db, condition, **parameters)]


def find(db: Database, only: Filter, limit: int | None = None, offset: int = 0) -> list[Record]:
    """The records that pass the filter, newest first."""
    condition, parameters = only.sql()
    page = "" if limit is None else f" LIMIT {limit:d} OFFSET {offset:d}"
    # Sort ids, not whole rows: a page deep in a large store would otherwise sort all their text.
    wanted = f"WHERE {condition} {_NEWEST_FIRST}{page}"
    with db.snapshot():
        ids = []
        # A wide filter fills its page from the latest records, with no need to sort all the rest.
        if limit and (depth := limit + offset) * _LATEST_PAGES < db.state.documents:
            latest = min(depth * _LATEST_PAGES, db.state.documents // 5)
            recent = f"SELECT {_FILTERED} FROM records {_NEWEST_FIRST} LIMIT {latest:d}"
            ids = db.column(f"SELECT id FROM ({recent}) AS records {wanted}", **parameters)
        if len(ids) != limit:
            ids = db.column(f"SELECT id FROM records {wanted}", **parameters)
        found = get_many(db, ids)
        if only.kinds and any(record.kind not in only.kinds for record in found.values()):
            raise Damaged.named(db.name)  # an index contradicts its table
        return [found[id] for id in ids]


def select(db: Database, only: Filter, columns: str, rest: str = "", **more: Any) -> list[Any]:
    """Some columns of the records that pass the filter, as tuples.

    `rest` is SQL that follows the filter's condition, and `more` holds its parameters.
    """
    condition, parameters = only.sql()
    sql = f"SELECT {columns} FROM records WHERE {condition} {rest}"
    return db.tuples(sql, **parameters, **more)


def find_ids(db: Database, only: Filter, rest: str = "", **more: Any) -> list[str]:
    """The ids of the records that pass the filter. `rest` and `more` are as for `select`."""
    return [id for (id,) in select(db, only, "id", rest, **more)]


def latest_runs(db: Database, project: str | None, most: int | None = None) -> list[str]:
    """The ids of one project's newest runs, newest first."""
    test = "project IS NULL" if project is None else "project = :project"
    page = "" if most is None else f" LIMIT {most:d}"
    sql = f"SELECT id FROM records WHERE kind = 'run' AND {test} {_NEWEST_FIRST}{page}"
    return db.column(sql, project=project)


def history(db: Database, record: Record) -> list[Record]:
    """Every version under the record's key, newest first."""
    versions = "id = :id OR lineage = (SELECT lineage FROM records WHERE id = :id)"
    return where(db, f"{versions} {_NEWEST_VERSION_FIRST}", id=record.id)


def versions(db: Database, ids: Collection[str]) -> list[tuple[str, str]]:
    """The lineage and id of every version under these records' keys, oldest first."""
    same_key = "lineage IN (SELECT lineage FROM records WHERE id IN :ids)"
    sql = f"SELECT lineage, id FROM records WHERE {same_key} ORDER BY created, id"
    return db.tuples(sql, ids=ids)


def newest_versions(db: Database, lineage: str, most: int) -> list[str]:
    """The ids of the newest records in a lineage, which is all the versions of one key."""
    sql = f"SELECT id FROM records WHERE lineage = :lineage {_NEWEST_VERSION_FIRST} LIMIT {most:d}"
    return db.column(sql, lineage=lineage)


def replaced_by(db: Database, written: Sequence[Record]) -> set[str]:
    """The ids of the superseded versions that may have been current before `written` was saved.

    Any of the written records that is itself superseded is included.
    """
    lineages = Counter(lineages_of(db, [record.id for record in written if record.key]))
    recent = {id for line, n in lineages.items() for id in newest_versions(db, line, n + 1)}
    ids = recent.union(record.id for record in written)
    sql = "SELECT id FROM records WHERE id IN :ids AND superseded = 1"
    return set(db.column(sql, ids=ids)) if lineages else set()


def of_session(db: Database, session: str, since: int, earlier: int) -> list[tuple[str, int]]:
    """The id and time of a session's records from `since` on, and of `earlier` ones before it."""
    own = "SELECT id, created FROM records WHERE session = :session"
    return db.tuples(
        f"SELECT * FROM ({own} AND created < :since ORDER BY created DESC LIMIT {earlier:d})"
        f" AS earlier UNION ALL {own} AND created >= :since",
        session=session,
        since=since,
    )


def latest_times(db: Database, lineages: Collection[str]) -> dict[str, int]:
    """For each lineage (the versions of one key), when its current record was written, in ms."""
    sql = "SELECT lineage, created FROM records WHERE lineage IN :lineages AND superseded = 0"
    return dict(db.tuples(sql, lineages=lineages))


def current_versions(db: Database, lineages: Collection[str]) -> list[Record]:
    """The current record of each lineage, which is all the versions of one key."""
    return where(db, "lineage IN :all AND superseded = 0", all=lineages) if lineages else []


def count(db: Database, only: Filter) -> int:
    return int(select(db, only, "count(*)")[0][0])


def census(db: Database, only: Filter) -> list[Row]:
    """The number of `records` for each mix of kind, status, project, type and agent."""
    condition, parameters = only.sql()
    counted = f"SELECT {_BY_KIND}, count(*) AS records FROM records WHERE {condition}"
    return db.rows(f"{counted} GROUP BY {_BY_KIND}", **parameters)


def forgotten(db: Database, ids: Collection[str]) -> set[str]:
    """The given ids that have a tombstone."""
    return set(db.column("SELECT id FROM tombstones WHERE id IN :ids", ids=ids))


def erase(db: Database, records: Collection[Record]) -> None:
    """Delete records and leave tombstones, so no transcript, archive or sync brings them back."""
    with db.transaction():
        TOMBSTONES.put(db, [{"id": record.id, "project": record.project} for record in records])
        TOMBSTONES.put(db, numbers.to_retire(records))
        ids = [record.id for record in records]
        db.execute("DELETE FROM choices WHERE id IN :ids", ids=ids)
        rewards.REWARDS.delete(db, "record", ids)
        delete(db, ids)


def delete(db: Database, ids: Collection[str]) -> None:
    """Delete records from this store only, with no tombstone, so derived ones can come back."""
    with db.transaction():
        lineages = set(lineages_of(db, ids))
        index.remove(db, ids)
        RECORDS.delete(db, "id", ids)
        _update_superseded(db, lineages)


def from_row(row: Row) -> Record:
    """Build a record from its decoded row, or raise `Damaged`."""
    row = _UNRATED | row
    try:
        kind = KINDS[row["kind"]]
        fields = {name: row[name] for name in _COLUMNS}
        fields |= row["data"]
        for name in kind.TIMES:
            if name in fields:
                fields[name] = clock.from_ms(fields[name])
        if row["superseded"]:
            fields["status"] = "superseded"
        utility = row["reward"] if row["q"] is None else row["q"]
        return kind(
            **fields,
            pinned=bool(row["pinned"]),
            q=NEUTRAL_Q if utility is None else utility,
            wrong=row["wrong"],
            origin=row["origin"],
            created=clock.from_ms(row["created"]),
            updated=clock.from_ms(row["updated"]),
        )
    except GARBLED as error:
        raise Damaged.named(f"the record {row['id']!s:.40}") from error


def merge_versions(earlier: Row, later: Row) -> Row | None:
    """Merge two versions of a row: the later one, plus the fields that the earlier changed last.

    The result is not stamped yet, and is None if there is no such field. Runs need more than this:
    see `exchange.versions`.
    """
    old, new = earlier["edits"] or {}, later["edits"] or {}
    if (every := field_edits.merged(old, new)) == new:
        return None
    first, last = from_row(earlier), from_row(later)
    sources = field_edits.winners((first, old), (last, new))
    record = last.replace(**{n: getattr(sources[n], n) for n in last.authored() if n in sources})
    record = record.described() if isinstance(record, Experiment) else record
    row = with_lineage_of(later, to_row(record, later["origin"]))
    return row | {"edits": every, "updated": later["updated"]}


def to_row(record: Record, origin: str) -> Row:
    """A record as a row of `RECORDS`. `origin` names this store, for a record that has none."""
    data = {name: value for name, value in record.given().items() if name not in _NOT_DATA}
    for name in record.TIMES:
        if name in data:
            data[name] = clock.to_ms(data[name])
    row = {name: getattr(record, name) for name in _COLUMNS}
    if record.status == "superseded":  # each store works that out for itself
        row["status"] = record.DEFAULTS["status"]
    return row | {
        "pinned": int(record.pinned),
        "origin": record.origin or origin,
        "created": clock.to_ms(record.created),
        "lineage": record.lineage(),
        "data": data,
        "edits": None,
    }


def with_lineage_of(held: Row, row: Row) -> Row:
    """`row`, a new version of `held`, in the same lineage unless its key or project changed."""
    is_same = (row["key"], row["project"]) == (held["key"], held["project"])
    is_kept = is_same and held["lineage"] and row["lineage"]
    return row | {"lineage": held["lineage"]} if is_kept else row


def lineages_of(db: Database, ids: Collection[str]) -> list[str]:
    """The lineage of each of these records that has one. It is all the versions of one key.

    `Record.lineage` will not do for a stored record, whose key may have had a secret removed.
    """
    sql = "SELECT lineage FROM records WHERE id IN :ids AND lineage IS NOT NULL"
    return db.column(sql, ids=ids) if ids else []


def _update_superseded(
    db: Database, lineages: Collection[str], written: Collection[str] = ()
) -> set[str]:
    """Make each lineage's newest record current, and return the ids that are now superseded.

    Only `written` and the versions that were current are read, so a long history costs nothing.
    """
    if not lineages:
        return set()
    previous = db.tuples(
        "SELECT lineage, id, (SELECT id FROM records AS others"
        f" WHERE others.lineage = records.lineage {_NEWEST_VERSION_FIRST} LIMIT 1)"
        " FROM records WHERE lineage IN :lineages AND superseded = 0",
        lineages=lineages,
    )
    newest = {id for _, _, id in previous}
    for lineage in set(lineages).difference(lineage for lineage, _, _ in previous):
        newest.update(newest_versions(db, lineage, 1))
    before = {id for _, id, _ in previous}
    _set_superseded(db, before - newest, True)
    if now_current := newest - before:
        _set_superseded(db, now_current, False)
        index.put(db, list(get_many(db, now_current).values()))
    if older := (before | set(written)) - newest:
        index.remove(db, older)
    return older


def _set_superseded(db: Database, ids: Collection[str], is_superseded: bool) -> None:
    """Mark records as superseded or current, both in their own rows and in `attempts`."""
    if ids:
        db.execute(f"UPDATE records SET superseded = {is_superseded:d} WHERE id IN :ids", ids=ids)
        db.execute(f"UPDATE attempts SET superseded = {is_superseded:d} WHERE run IN :ids", ids=ids)
