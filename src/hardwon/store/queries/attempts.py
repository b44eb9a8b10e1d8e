"""The `attempts` table: the intent, outcome and route of each finished run."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from hardwon.core.light_typing import Any
from hardwon.store.database import Database
from hardwon.store.filters import Filter
from hardwon.store.queries import records

_STANDING = "FROM attempts WHERE superseded = 0"
_NEWEST_FIRST = "ORDER BY created DESC, run DESC"


def put(db: Database, rows: Iterable[Mapping[str, Any]]) -> None:
    """Insert or replace runs' rows. Each run starts out counting towards its own intent's skill."""
    db.execute_many(
        "INSERT INTO attempts"
        " (run, intent, outcome, good, created, route, skill_intent, superseded)"
        " VALUES (:run, :intent, :outcome, :good, :created, :route, :intent,"
        "  (SELECT superseded FROM records WHERE id = :run))"
        " ON CONFLICT (run) DO UPDATE SET intent = excluded.intent, outcome = excluded.outcome,"
        " good = excluded.good, created = excluded.created, route = excluded.route,"
        " skill_intent = excluded.skill_intent, superseded = excluded.superseded",
        rows,
    )


def remove(db: Database, runs: Collection[str]) -> None:
    db.execute("DELETE FROM attempts WHERE run IN :runs", runs=runs)


def intents(db: Database, runs: Collection[str]) -> set[str]:
    """The intents whose skill or anti-pattern these runs can affect."""
    rows = db.tuples(
        "SELECT intent, skill_intent FROM attempts"
        " WHERE run IN :runs AND intent IS NOT NULL AND outcome <> 'unknown'",
        runs=runs,
    )
    return {intent for row in rows for intent in row}


def good(db: Database, intent: str, limit: int | None = None) -> list[str]:
    """The successes that count towards an intent's skill, and are good enough, newest first."""
    return _of_skill(db, intent, "good = 1", limit)


def latest_successes(db: Database, intent: str, limit: int) -> list[str]:
    """The newest successes that count towards an intent's skill, regardless of their `q`."""
    return _of_skill(db, intent, "outcome = 'success'", limit)


def _of_skill(db: Database, intent: str, condition: str, limit: int | None) -> list[str]:
    """The ids of the runs that count towards an intent's skill and meet an SQL condition."""
    page = "" if limit is None else f" LIMIT {limit:d}"
    sql = f"SELECT run {_STANDING} AND skill_intent = :intent AND {condition} {_NEWEST_FIRST}{page}"
    return db.column(sql, intent=intent)


def good_among(db: Database, intent: str, runs: Collection[str]) -> list[str]:
    """The given runs that are good enough successes towards an intent's skill, newest first."""
    sql = f"SELECT run, skill_intent, good {_STANDING} AND run IN :runs {_NEWEST_FIRST}"
    return [run for run, own, is_good in db.tuples(sql, runs=runs) if own == intent and is_good]


def graduated(db: Database, runs: Collection[str]) -> list[str]:
    """The ids of the given runs that have become part of a skill."""
    return records.find_ids(db, Filter(), "AND id IN :runs AND status = 'graduated'", runs=runs)


def latest(db: Database, intent: str, limit: int) -> dict[str, str]:
    """The id and outcome of the newest runs with this intent whose outcome is known."""
    known = f"SELECT run, outcome {_STANDING} AND intent = :intent AND outcome <> 'unknown'"
    return dict(db.tuples(f"{known} {_NEWEST_FIRST} LIMIT {limit:d}", intent=intent))


def outcomes(db: Database, only: Filter) -> dict[str, str]:
    """The outcome of every finished run that passes the filter."""
    runs, parameters = only.runs()
    sql = f"SELECT run, outcome FROM {runs} CROSS JOIN attempts WHERE run = id"
    return dict(db.tuples(sql, **parameters))


def outcomes_over_time(db: Database, only: Filter, span: int) -> list[tuple[int, str, int]]:
    """How many runs had each outcome, by the `span` of milliseconds in which they began."""
    runs, parameters = only.runs()
    return db.tuples(
        f"SELECT runs.created / {span:d} * {span:d}, outcome, count(*)"
        f" FROM {runs} CROSS JOIN attempts WHERE run = id GROUP BY 1, 2 ORDER BY 1",
        **parameters,
    )


def with_step(
    db: Database, only: Filter, pieces: Sequence[str], least: int, limit: int
) -> list[str]:
    """The runs that have a step whose action or edit contains at least `least` of the pieces.

    Those with the most pieces come first, and then the newest.
    """
    condition, parameters = only.sql()
    tests = []
    for number, piece in enumerate(pieces):
        parameters[f"piece{number}"] = f"%{piece}%"
        tests.append(
            f"CASE WHEN lower(action || ' ' || change) LIKE :piece{number} THEN 1 ELSE 0 END"
        )
    return db.column(
        f"SELECT id FROM (SELECT id, created, max({' + '.join(tests)}) AS held"
        f" FROM records JOIN steps ON run = id WHERE {condition} GROUP BY id, created) AS runs"
        f" WHERE held >= {least:d} ORDER BY held DESC, created DESC, id LIMIT {limit:d}",
        **parameters,
    )


def successful_intents(db: Database) -> list[tuple[str, str]]:
    """The distinct pairs of a successful run's own intent and the intent of its skill."""
    return db.tuples(
        "SELECT DISTINCT intent, skill_intent FROM attempts"
        " WHERE skill_intent IS NOT NULL AND outcome = 'success'"
    )


def routes(db: Database, runs: Collection[str]) -> set[str]:
    """The routes of these runs. A route is the set of steps that a successful run took."""
    return set(db.column("SELECT route FROM attempts WHERE run IN :runs", runs=runs)) - {None}


def first_on_route(db: Database, route: str, limit: int) -> list[tuple[str, str]]:
    """The id and intent of the oldest runs that took a route."""
    sql = f"SELECT run, intent FROM attempts WHERE route = :r ORDER BY created, run LIMIT {limit:d}"
    return db.tuples(sql, r=route)


def on_route(db: Database, route: str, among: Collection[str] | None) -> list[tuple[str, str, str]]:
    """The id, intent and skill's intent of the runs that took a route, optionally `among` some."""
    chosen = "SELECT run, intent, skill_intent, route FROM attempts WHERE"
    if among is None:
        rows = db.tuples(f"{chosen} route = :route", route=route)
    else:
        rows = db.tuples(f"{chosen} run IN :runs", runs=among)
    return [(run, intent, joined) for run, intent, joined, own in rows if own == route]


def count_towards(db: Database, intents: Mapping[str, str]) -> None:
    """Set the intent whose skill each of some runs counts towards."""
    rows = [{"run": run, "intent": intent} for run, intent in intents.items()]
    db.execute_many("UPDATE attempts SET skill_intent = :intent WHERE run = :run", rows)
