"""The steps of runs. They travel with their run, so save the run whenever they change."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from hardwon.records import Step
from hardwon.store.database import Database, Row
from hardwon.store.table import Table

STEPS = Table(
    "steps",
    ("run", "position", *Step.FIELDS),
    key=("run", "position"),
    json=("files",),
    ids=("run", "position", "failed", "unknown"),
)


def write(db: Database, run: str, steps: Sequence[Step], start: int = 0) -> list[Step]:
    """Replace a saved run's steps from position `start` on, and return them as stored."""
    rows = (
        vars(step)
        | {"run": run, "position": at, "files": step.files or None}
        | {"failed": int(step.failed), "unknown": int(step.unknown)}
        for at, step in enumerate(steps, start)
    )
    with db.transaction():
        db.execute("DELETE FROM steps WHERE run = :run AND position >= :at", run=run, at=start)
        return [from_row(row) for row in STEPS.put(db, rows)]


def read(db: Database, runs: Collection[str]) -> dict[str, list[Step]]:
    found: dict[str, list[Step]] = {run: [] for run in runs}
    if runs:
        for row in db.rows(
            "SELECT * FROM steps WHERE run IN :runs ORDER BY run, position", runs=runs
        ):
            found[row["run"]].append(from_row(STEPS.decode(row)))
    return found


def changes(db: Database, runs: Collection[str]) -> dict[str, str]:
    """The gists of these runs' edits, by file. An edit of several files goes with the first."""
    gists: dict[str, list[str]] = {}
    for files, change in db.tuples(
        "SELECT files, change FROM steps WHERE run IN :runs AND files IS NOT NULL", runs=runs
    ):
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
