"""The steps of runs. They are synced with their run, so save the run whenever they change."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from hardwon.core import clock
from hardwon.records import Run, Step, new_id
from hardwon.store.database import Database, Row
from hardwon.store.table import Table

STEPS = Table(
    "steps",
    ("run", "position", *Step.FIELDS, "step_id"),
    key=("run", "position"),
    json=("files",),
    ids=("run", "position", "failed", "unknown", "step_id"),
)
_WITHOUT_ID = Table("steps", STEPS.columns[:-1], key=STEPS.key, json=STEPS.json, ids=STEPS.ids)


def write(db: Database, run: str, steps: Sequence[Step]) -> list[Step]:
    """Replace a saved run's steps, and return them as stored. Each position keeps its id."""
    with db.transaction():
        _delete_steps_from(db, run, len(steps))
        rows = _WITHOUT_ID.put(db, (_to_row(step, run, at) for at, step in enumerate(steps)))
        return list(map(from_row, rows))


def append(db: Database, run: Run, steps: Sequence[Step]) -> None:
    """Add steps to a stored run, with ids that sort after those of its existing steps."""
    assert run.updated
    now = max(clock.to_ms(clock.now()), clock.to_ms(run.updated) + 1)
    rows = (
        _to_row(step, run.id, at) | {"step_id": f"{now:012x}-{at:06x}-{new_id()[:6]}"}
        for at, step in enumerate(steps, run.step_count)
    )
    STEPS.put(db, rows)


def write_rows(db: Database, run: str, rows: Sequence[Row]) -> None:
    """Replace a saved run's steps with rows that bring their own ids."""
    with db.transaction():
        _delete_steps_from(db, run, len(rows))
        STEPS.put(db, (row | {"run": run, "position": at} for at, row in enumerate(rows)))


def remove_tool(db: Database, run: str, tool: str) -> None:
    """Take out the steps of one tool, and move the others up."""
    rows = STEPS.where(db, "run = :run ORDER BY position", run=run)
    write_rows(db, run, [row for row in rows if row["tool"] != tool])


def read(db: Database, runs: Collection[str]) -> dict[str, list[Step]]:
    found: dict[str, list[Step]] = {run: [] for run in runs}
    for row in STEPS.where(db, "run IN :runs ORDER BY run, position", runs=runs) if runs else ():
        found[row["run"]].append(from_row(row))
    return found


def changes(db: Database, runs: Collection[str]) -> dict[str, str]:
    """The summaries of these runs' edits, by file. An edit of several files goes with the first."""
    gists: dict[str, list[str]] = {}
    sql = "SELECT files, change FROM steps WHERE run IN :runs AND files IS NOT NULL"
    for files, change in db.tuples(sql, runs=runs):
        gists.setdefault(files, []).append(change)
    found: dict[str, list[str]] = {}
    for files, own in gists.items():
        found.setdefault(STEPS.decode({"files": files})["files"][0], []).extend(own)
    return {file: "\n".join(own) for file, own in found.items()}


def from_row(row: Row) -> Step:
    return Step(
        row["action"],
        row["output"],
        bool(row["failed"]),
        tool=row["tool"],
        role=row["role"],
        files=row["files"] or (),
        change=row["change"],
        unknown=bool(row["unknown"]),
        refused=row["refused"],
    )


def _to_row(step: Step, run: str, position: int) -> Row:
    row = vars(step) | {"run": run, "position": position, "files": step.files or None}
    return row | {"failed": int(step.failed), "unknown": int(step.unknown)}


def _delete_steps_from(db: Database, run: str, position: int) -> None:
    db.execute("DELETE FROM steps WHERE run = :run AND position >= :at", run=run, at=position)
