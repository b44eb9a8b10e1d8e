"""How far each transcript has been read, which runs it holds, and which have vanished from it."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from hardwon.store.database import Database
from hardwon.store.table import Table

_SOURCES = Table(
    "sources", ("id", "signature", "bookmark"), json=("bookmark",), ids=("id", "signature")
)
_HELD = Table(
    "source_runs",
    ("source", "run", "stale", "extent"),
    key=("source", "run"),
    json=("extent",),
    ids=("source", "run", "stale", "extent"),
)
REMOVALS = Table("removals", ("id", "project", "ended"), ids=("id", "ended"), shared=True)
"""Runs that vanished from a rewritten transcript, recorded so that other stores drop them too."""


def signatures(db: Database, ids: Collection[str]) -> dict[str, str]:
    """For each known transcript, the mark of its file from when it was last read."""
    return dict(db.tuples("SELECT id, signature FROM sources WHERE id IN :ids", ids=ids))


def bookmark(db: Database, id: str) -> dict[str, Any]:
    """Where and how to resume reading a transcript; empty if it was never read."""
    return dict(json.loads(db.value("SELECT bookmark FROM sources WHERE id = :id", id=id) or "{}"))


def state(db: Database, id: str) -> str:
    """A text that changes whenever the source's signature or bookmark is saved anew."""
    sql = "SELECT signature || bookmark FROM sources WHERE id = :id"
    return str(db.value(sql, id=id) or "")


def save(db: Database, id: str, signature: str, bookmark: dict[str, Any]) -> None:
    """Record a transcript's file signature, and the bookmark at which to resume reading it."""
    _SOURCES.put(db, [{"id": id, "signature": signature, "bookmark": bookmark}])


def holders(db: Database, runs: Collection[str]) -> dict[str, dict[str, list[int] | None]]:
    """For each run, the sources that contain it and its extent in each (None from format 1)."""
    found: dict[str, dict[str, list[int] | None]] = {run: {} for run in runs}
    for row in _HELD.where(db, "run IN :ids", ids=runs):
        found[row["run"]][row["source"]] = row["extent"]
    return found


def hold(db: Database, source: str, extents: Mapping[str, Sequence[int]]) -> None:
    """Record that a source contains these runs, and how far each goes in it."""
    rows = ({"run": run, "extent": list(extent)} for run, extent in extents.items())
    _HELD.put(db, [row | {"source": source, "stale": 0} for row in rows])


def mark_stale(db: Database, source: str, run: str | None) -> None:
    """Mark one of a source's runs, or all, as stale until `hold` records it again."""
    only = "" if run is None else " AND run = :run"
    db.execute(f"UPDATE source_runs SET stale = 1 WHERE source = :id{only}", id=source, run=run)


def release_stale(db: Database, source: str, met: Collection[str]) -> dict[str, list[int] | None]:
    """Unlink a source from its stale runs, except the runs in `met`.

    Return the unlinked runs that no other source contains, each with the extent that it had.
    """
    stale = db.column("SELECT run FROM source_runs WHERE source = :id AND stale = 1", id=source)
    if not stale:
        return {}
    held = holders(db, [run for run in stale if run not in met])
    db.execute("DELETE FROM source_runs WHERE source = :id AND run IN :runs", id=source, runs=held)
    db.execute("UPDATE source_runs SET stale = 0 WHERE source = :id AND stale = 1", id=source)
    return {run: own[source] for run, own in held.items() if len(own) == 1}


def removal_ends(db: Database, runs: Collection[str]) -> dict[str, int]:
    """For each given run that was removed, the end time of the removed version, in milliseconds."""
    return dict(db.tuples("SELECT id, ended FROM removals WHERE id IN :ids", ids=runs))
