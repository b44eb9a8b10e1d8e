"""Rewards, and the utility `q` and the "wrong" marks that follow from them.

Each reward is a row of its own and `q` is replayed from them in time order, so feedback from two
machines both counts and every store arrives at the same figure.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import datetime
from functools import partial
from itertools import accumulate

from hardwon.core import clock
from hardwon.records import Record, Value, derived_id, new_id
from hardwon.records.record import NEUTRAL_Q, STRIKING_MARKS
from hardwon.store.database import Database, Row
from hardwon.store.table import Table

REWARDS = Table(
    "rewards",
    ("id", "record", "run", "reward", "project", "created"),
    ids=("id", "record", "run"),
    shared=True,
)
MARKING_REWARD = 0.5
"""Feedback this far below zero says "wrong", and this far above it, "helpful"."""

_Curve = list[tuple[int, float, float, str | None]]
"""For each reward not withdrawn: its time, its size, `q` after it, and the run that gave it."""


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
    """Take back a run's rewards for these records."""
    _withdraw_where(db, "run = :run AND record IN :records", run=run, records=records)


def withdraw_feedback(db: Database, record: str, *, every: bool) -> int:
    """Take back a record's latest feedback, or all of it, and return how many rewards that was."""
    given = "record = :record AND run IS NULL AND reward IS NOT NULL ORDER BY created DESC, id DESC"
    return _withdraw_where(db, given if every else f"{given} LIMIT 1", record=record)


def copy(db: Database, source: str, replacement: Record) -> None:
    """Give a record the rewards of the one that it replaces.

    The copies keep their stamps, and every store gives them the same ids, so each counts once.
    """
    sql = "SELECT id, run, reward, created, updated, writer FROM rewards WHERE record = :id"
    rows = db.rows(sql, id=source)
    copies = {derived_id("reward", replacement.id, row["run"] or row["id"]): row for row in rows}
    held = set(db.column("SELECT id FROM rewards WHERE id IN :ids", ids=copies))
    own = {"record": replacement.id, "project": replacement.project}
    with db.transaction():
        REWARDS.put(db, [row | own | {"id": id} for id, row in copies.items() if id not in held])
        refresh(db, [replacement.id])


def given_by(db: Database, runs: Collection[str]) -> dict[str, dict[str, float]]:
    """For each of the runs that has rewarded records, the reward that each got."""
    found: dict[str, dict[str, float]] = {}
    sql = "SELECT run, record, reward FROM rewards WHERE run IN :runs AND reward IS NOT NULL"
    for run, record, reward in db.tuples(sql, runs=runs):
        found.setdefault(run, {})[record] = reward
    return found


def curves(db: Database, records: Collection[str]) -> dict[str, list[Point]]:
    """For each given record that has had rewards, its `q` after each one not withdrawn."""
    return {
        id: [Point(at=clock.from_ms(at), reward=r, q=q, run=run) for at, r, q, run in curve]
        for id, curve in _replay(db, records).items()
    }


def q_history(db: Database, record: str, start: float) -> list[float]:
    """The `q` after each reward of a record, starting from `start`. The record need not exist."""
    sql = "SELECT reward FROM rewards WHERE record = :r AND reward IS NOT NULL ORDER BY created, id"
    step = partial(_next_q, db.settings.learning_rate)
    return list(accumulate(db.column(sql, r=record), step, initial=start))[1:]


def refresh(db: Database, records: Collection[str] | None = None) -> dict[str, Row]:
    """Recompute `q` and `wrong` for these records or for all, and retire discredited fixes.

    Return the columns that this sets, for each record that has had rewards.
    """
    if records is None:
        records = db.column("SELECT DISTINCT record FROM rewards")
    rated: dict[str, Row] = {
        id: {
            "id": id,
            "q": curve[-1][2] if curve else None,
            "wrong": wrong_marks(reward for _, reward, _, run in curve if run is None),
        }
        for id, curve in _replay(db, records).items()
    }
    if not rated:
        return {}
    db.execute_many("UPDATE records SET q = :q, wrong = :wrong WHERE id = :id", rated.values())
    if discredited := db.column(
        "SELECT id FROM records WHERE id IN :ids AND kind = 'fix' AND status = 'verified'"
        f" AND (wrong >= {STRIKING_MARKS} OR q <= 0)",
        ids=rated,
    ):
        db.execute("UPDATE records SET status = 'retired' WHERE id IN :ids", ids=discredited)
    return rated | {id: rated[id] | {"status": "retired"} for id in discredited}


def wrong_marks(feedback: Iterable[float]) -> int:
    """How many "wrong" marks stand after this feedback. A "helpful" cancels one earlier mark.

    >>> wrong_marks([1, -1, -1, -0.2, 1])
    1
    """
    standing = 0
    for reward in feedback:
        if reward <= -MARKING_REWARD:
            standing += 1
        elif reward >= MARKING_REWARD and standing:
            standing -= 1
    return standing


def _withdraw_where(db: Database, condition: str, **parameters: object) -> int:
    """Set some rewards to NULL, and count them. The rows stay, as a deletion is not synced."""
    sql = f"SELECT id, record, run, project, created FROM rewards WHERE {condition}"
    rows = db.rows(sql, **parameters)
    with db.transaction():
        REWARDS.put(db, [row | {"reward": None} for row in rows])
        refresh(db, {row["record"] for row in rows})
    return len(rows)


def _next_q(rate: float, q: float, reward: float) -> float:
    """Move the utility `q` towards a reward, by the share `rate` of the distance."""
    return q + rate * (reward - q)


def _replay(db: Database, records: Collection[str]) -> dict[str, _Curve]:
    """Compute each record's curve by applying its rewards in order of time."""
    rows = db.tuples(
        "SELECT records.id, records.reward, rewards.reward, rewards.created, rewards.run"
        " FROM rewards JOIN records ON records.id = rewards.record"
        " WHERE rewards.record IN :records ORDER BY rewards.created, rewards.id",
        records=records,
    )
    rate = db.settings.learning_rate if rows else 0.0
    found: dict[str, _Curve] = {}
    for id, start, reward, created, run in rows:
        curve = found.setdefault(id, [])
        if reward is not None:
            q = curve[-1][2] if curve else NEUTRAL_Q if start is None else start
            curve.append((created, reward, _next_q(rate, q, reward), run))
    return found
