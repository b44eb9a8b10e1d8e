"""The text of each injection, kept until a record that it draws on is forgotten."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from hardwon.store.database import Database, Row
from hardwon.store.queries.records import forgotten
from hardwon.store.table import Table

SENT = Table(
    "sent",
    ("id", "text", "framed", "erased", "records", "titles", "sources"),
    json=("records", "titles", "sources"),
    ids=("id", "framed", "erased", "records", "sources"),
)


def put(db: Database, rows: Sequence[Row]) -> None:
    """Store rows, without any text that quotes a record which has been forgotten meanwhile."""
    gone = forgotten(db, {id for row in rows for id in _sources(row)})
    rows = SENT.put(db, [_without(row, gone) for row in rows])
    db.execute_many(
        "INSERT INTO sent_sources VALUES (:injection, :source)",
        [{"injection": row["id"], "source": id} for row in rows for id in _sources(row)],
    )


def get_many(db: Database, injections: Collection[str]) -> dict[str, Row]:
    return {row["id"]: row for row in SENT.where(db, "id IN :ids", ids=injections)}


def latest_title(db: Database, record: str) -> str | None:
    """The title that a record had when it was last sent."""
    rows = db.rows(
        "SELECT * FROM sent WHERE id = (SELECT id FROM injected CROSS JOIN injections"
        " WHERE record = :record AND id = injection AND withheld = 0"
        " ORDER BY created DESC, id LIMIT 1)",
        record=record,
    )
    pairs = (zip(row["records"], row["titles"], strict=False) for row in map(SENT.decode, rows))
    return next((title for own in pairs for one, title in own if one[0] == record), None)


def erase(db: Database, sources: Collection[str]) -> None:
    """Erase the texts and titles that draw on these records or claims."""
    quoting = db.column("SELECT injection FROM sent_sources WHERE source IN :ids", ids=sources)
    if quoting:
        rows = get_many(db, set(quoting))
        db.execute("DELETE FROM sent_sources WHERE injection IN :ids", ids=list(rows))
        gone = set(sources)
        put(db, [_without(row, gone) for row in rows.values()])


def restore(db: Database, rows: Sequence[Row]) -> None:
    """Add an archive's rows, if they are new and their injections are in this store."""
    lacking = db.column(
        "SELECT id FROM injections WHERE id IN :ids"
        " AND NOT EXISTS (SELECT 1 FROM sent WHERE sent.id = injections.id)",
        ids=[row["id"] for row in rows],
    )
    by_id = {row["id"]: row for row in rows}
    put(db, [by_id[id] for id in lacking])


def _sources(row: Row) -> set[str]:
    """The ids of all the records and claims that a row quotes."""
    return {*row["sources"], *(one for id, _, own in row["records"] for one in (id, *own))}


def _without(row: Row, gone: set[str]) -> Row:
    """The row, without its text and the affected titles if it quotes any id in `gone`."""
    if gone.isdisjoint(_sources(row)):
        return row
    pairs = zip(row["records"], row["titles"], strict=False)
    kept = [(one, title) for one, title in pairs if gone.isdisjoint([one[0], *one[2]])]
    records, titles = [one for one, _ in kept], [title for _, title in kept]
    return row | {"text": None, "erased": 1, "records": records, "titles": titles, "sources": []}
