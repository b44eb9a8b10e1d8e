"""Rewards, and the utility `q` that follows from them.

Each reward is a row of its own and `q` is replayed from them in time order, so feedback from two
machines both counts and every store arrives at the same figure.
"""

from __future__ import annotations

from collections.abc import Collection
from datetime import datetime
from functools import partial
from itertools import accumulate

from hardwon import clock
from hardwon.records import Record, Value, derived_id, new_id
from hardwon.records.base import NEUTRAL_Q
from hardwon.store.database import Database
from hardwon.store.table import Table

REWARDS = Table(
    "rewards",
    ("id", "record", "run", "reward", "project", "created"),
    ids=("id", "record", "run"),
    shared=True,
)


class Point(Value):
    """A reward, and the record's `q` after it."""

    at: datetime
    reward: float
    q: float
    run: str | None = None
    """The run whose outcome gave it. None: it was feedback."""


def add(
    db: Database, record: Record, reward: float, run: str | None = None, at: datetime | None = None
) -> None:
    """Reward a record. A reward from a `run` replaces that run's earlier one for the record."""
    id = derived_id("reward", record.id, run) if run else new_id()
    with db.transaction():
        if run and db.value("SELECT reward FROM rewards WHERE id = :id", id=id) == reward:
            return
        created = clock.to_ms(at or clock.now())
        if at is None:  # two rewards in one millisecond must keep their order
            last = db.value("SELECT max(created) FROM rewards WHERE record = :id", id=record.id)
            created = max(created, (last or 0) + 1)
        row = {"id": id, "record": record.id, "run": run, "reward": reward, "created": created}
        REWARDS.put(db, [row | {"project": record.project}])
        refresh(db, [record.id])


def withdraw(db: Database, run: str, records: Collection[str]) -> None:
    """Take back a run's rewards for these records. The rows stay, empty, so that this travels."""
    rows = db.rows(
        "SELECT id, record, run, project, created FROM rewards"
        " WHERE run = :run AND record IN :records",
        run=run,
        records=records,
    )
    with db.transaction():
        REWARDS.put(db, [row | {"reward": None} for row in rows])
        refresh(db, records)


def given_by(db: Database, runs: Collection[str]) -> dict[str, dict[str, float]]:
    """For each of the runs that has rewarded records, the reward that each got."""
    found: dict[str, dict[str, float]] = {}
    for run, record, reward in db.tuples(
        "SELECT run, record, reward FROM rewards WHERE run IN :runs AND reward IS NOT NULL",
        runs=runs,
    ):
        found.setdefault(run, {})[record] = reward
    return found


def remove(db: Database, records: Collection[str]) -> None:
    db.execute("DELETE FROM rewards WHERE record IN :records", records=records)


def curves(db: Database, records: Collection[str]) -> dict[str, list[Point]]:
    """For each of the records that has had rewards, its `q` after each one that stands."""
    return {
        id: [Point(at=clock.from_ms(at), reward=r, q=q, run=run) for at, r, q, run in curve]
        for id, curve in _replay(db, records).items()
    }


def outlook(db: Database, record: str, start: float) -> list[float]:
    """The `q` after each reward of a record that begins at `start`, and need not be stored."""
    given = db.column(
        "SELECT reward FROM rewards WHERE record = :record AND reward IS NOT NULL"
        " ORDER BY created, id",
        record=record,
    )
    rate = db.settings.learning_rate
    return list(accumulate(given, partial(_moved, rate), initial=start))[1:]


def refresh(db: Database, records: Collection[str] | None = None) -> dict[str, float]:
    """Work out `q` again, for these records or for all, and return it where there are rewards."""
    if records is None:
        records = db.column("SELECT DISTINCT record FROM rewards")
    utility = {id: curve[-1][2] if curve else None for id, curve in _replay(db, records).items()}
    if utility:
        db.execute_many(
            "UPDATE records SET q = :q WHERE id = :id",
            [{"id": id, "q": q} for id, q in utility.items()],
        )
    return {id: q for id, q in utility.items() if q is not None}


def _moved(rate: float, q: float, reward: float) -> float:
    return q + rate * (reward - q)


def _replay(
    db: Database, records: Collection[str]
) -> dict[str, list[tuple[int, float, float, str | None]]]:
    rows = db.tuples(
        "SELECT records.id, records.reward, rewards.reward, rewards.created, rewards.run"
        " FROM rewards JOIN records ON records.id = rewards.record"
        " WHERE rewards.record IN :records ORDER BY rewards.created, rewards.id",
        records=records,
    )
    rate = db.settings.learning_rate if rows else 0.0
    found: dict[str, list[tuple[int, float, float, str | None]]] = {}
    for id, start, reward, created, run in rows:
        curve = found.setdefault(id, [])
        if reward is not None:
            q = curve[-1][2] if curve else NEUTRAL_Q if start is None else start
            curve.append((created, reward, _moved(rate, q, reward), run))
    return found
