"""How far each transcript has been read, and which runs it holds."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any

from hardwon.store.database import Database
from hardwon.store.table import Table

_SOURCES = Table(
    "sources", ("id", "signature", "bookmark"), json=("bookmark",), ids=("id", "signature")
)
_HELD = Table(
    "source_runs", ("source", "run", "stale"), key=("source", "run"), ids=("source", "run", "stale")
)


def signatures(db: Database, ids: Collection[str]) -> dict[str, str]:
    return dict(db.tuples("SELECT id, signature FROM sources WHERE id IN :ids", ids=ids))


def bookmark(db: Database, id: str) -> dict[str, Any]:
    return dict(json.loads(db.value("SELECT bookmark FROM sources WHERE id = :id", id=id) or "{}"))


def state(db: Database, id: str) -> str:
    """A text that changes whenever another reading of the source is saved."""
    sql = "SELECT signature || bookmark FROM sources WHERE id = :id"
    return str(db.value(sql, id=id) or "")


def save(db: Database, id: str, signature: str, bookmark: dict[str, Any]) -> None:
    _SOURCES.put(db, [{"id": id, "signature": signature, "bookmark": bookmark}])


def holders(db: Database, runs: Collection[str]) -> dict[str, set[str]]:
    """The sources that hold each of the runs."""
    found: dict[str, set[str]] = {run: set() for run in runs}
    for run, source in db.tuples("SELECT run, source FROM source_runs WHERE run IN :ids", ids=runs):
        found[run].add(source)
    return found


def hold(db: Database, source: str, runs: Collection[str]) -> None:
    _HELD.put(db, [{"source": source, "run": run, "stale": 0} for run in runs])


def doubt(db: Database, source: str, run: str | None) -> None:
    """Mark one of a source's runs, or all, as stale until it is held again."""
    only = "" if run is None else " AND run = :run"
    db.execute(f"UPDATE source_runs SET stale = 1 WHERE source = :id{only}", id=source, run=run)


def release_stale(db: Database, source: str) -> list[str]:
    """Let go of the source's stale runs, and return those that no other source holds."""
    stale = "FROM source_runs WHERE source = :source AND stale = 1"
    runs = db.column(f"SELECT run {stale}", source=source)
    if not runs:
        return []
    db.execute(f"DELETE {stale}", source=source)
    return [run for run, others in holders(db, runs).items() if not others]
