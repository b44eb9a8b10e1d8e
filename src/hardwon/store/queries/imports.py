"""Hashes of what each imported file contained when it was last read."""

from collections.abc import Collection, Mapping

from hardwon.store.database import Database
from hardwon.store.filters import Filter
from hardwon.store.queries import records
from hardwon.store.table import Table

_COLUMNS = ("source", "record", "export", "seen")
IMPORTS = Table("imports", _COLUMNS, key=("source", "record"), json=("seen",), ids=_COLUMNS)

Seen = dict[str, str]


def read(db: Database, source: str, export: str) -> dict[str, Seen]:
    """The hashes of each record's fields, unless the file has been exported anew since."""
    rows = IMPORTS.where(db, "source = :source ORDER BY record", source=source)
    return {row["record"]: row["seen"] for row in rows if export in ("", row["export"])}


def of_records(db: Database, ids: Collection[str]) -> dict[str, Seen]:
    """The hashes that any file left for these records."""
    rows = IMPORTS.where(db, "record IN :ids ORDER BY source", ids=ids)
    return {row["record"]: row["seen"] for row in rows}


def replace(db: Database, source: str, export: str, seen: Mapping[str, Seen]) -> None:
    """Replace all that is noted of a source, whichever export it came from, with `seen`."""
    with db.transaction():
        db.execute("DELETE FROM imports WHERE source = :source", source=source)
        shared = {"source": source, "export": export}
        IMPORTS.put(db, [shared | {"record": id, "seen": own} for id, own in seen.items()])


def with_text(db: Database, only: Filter, texts: Collection[str]) -> list[str]:
    """The ids of the records that have one of these texts."""
    return records.find_ids(db, only, "AND text IN :texts", texts=texts)
