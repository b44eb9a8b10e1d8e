"""Who is working on which run, and when runs and agents last wrote."""

from __future__ import annotations

from collections.abc import Collection

from hardwon.records import Run
from hardwon.store.database import Database
from hardwon.store.filters import Filter, in_projects
from hardwon.store.queries import records
from hardwon.store.table import Table

HOLDERS = Table("run_holders", ("run", "holder"), key=("run", "holder"), ids=("run", "holder"))


def holders(db: Database, runs: Collection[str]) -> dict[str, list[str]]:
    """For each run, the processes that are working on it."""
    found: dict[str, list[str]] = {run: [] for run in runs}
    for run, holder in db.tuples("SELECT run, holder FROM run_holders WHERE run IN :r", r=runs):
        found[run].append(holder)
    return found


def add_holder(db: Database, run: str, process: str) -> None:
    HOLDERS.put(db, [{"run": run, "holder": process}])


def remove_holders(db: Database, run: str, processes: Collection[str]) -> None:
    if processes:
        sql = "DELETE FROM run_holders WHERE run = :run AND holder IN :processes"
        db.execute(sql, run=run, processes=processes)


def latest_changed(db: Database, only: Filter, limit: int | None = None) -> list[Run]:
    """The matching runs without their steps, the most recently changed first."""
    page = "" if limit is None else f" LIMIT {limit:d}"
    with db.snapshot():
        ids = records.find_ids(db, only, f"ORDER BY updated DESC, seq DESC{page}")
        found = records.get_many(db, ids)
    return [run for id in ids if isinstance(run := found[id], Run)]


def last_write(db: Database, only: Filter) -> int | None:
    """The latest time at which a record was made, an open run changed or an action was claimed."""
    condition, parameters = only.sql()
    # `updated` also moves when someone else edits or imports a record, so it counts for open runs
    # alone.
    recorded = db.value(
        "SELECT max(CASE WHEN kind = 'run' AND status = 'open' THEN updated ELSE created END)"
        f" FROM records WHERE {condition}",
        **parameters,
    )
    conditions = ["claimed < :before", in_projects(only.projects)[0]]
    if only.agent is not None:
        conditions.append("agent = :agent")
    claimed = db.value(
        "SELECT max(CASE WHEN status = 'running' THEN updated ELSE claimed END)"
        f" FROM claims WHERE {' AND '.join(conditions)}",
        **parameters,
    )
    return max(filter(None, (recorded, claimed)), default=None)
