"""Injections: what was put into agents' prompts, and the run that each went into.

An injection that was `withheld` from a session in a trial is stored too. It earns no credit and is
left out of the totals, but like one that was sent, it is not chosen for that session again.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from hardwon.core import clock
from hardwon.records import new_id
from hardwon.store.database import Database, Row
from hardwon.store.filters import Projects, in_projects
from hardwon.store.table import Table

INJECTIONS = Table(
    "injections",
    ("id", "created", "project", "event", "tokens", "session", "run", "settled", "withheld"),
    ids=("id", "created", "tokens", "run", "settled", "withheld"),
)


def add(db: Database, row: Row, records: Sequence[str], held_by: str | None) -> str:
    """Store a row of `INJECTIONS`, dated now, with the records that it showed. Return its id."""
    id, is_settled = new_id(), row["run"] is not None
    row = row | {"id": id, "created": clock.to_ms(clock.now()), "settled": int(is_settled)}
    with db.transaction():
        INJECTIONS.put(db, [row])
        if held_by != "":
            db.execute("UPDATE injections SET held_by = :by WHERE id = :id", by=held_by, id=id)
        # A record may have been forgotten between being shown and being noted here.
        present = set(db.column("SELECT id FROM records WHERE id IN :ids", ids=records))
        db.execute_many(
            "INSERT INTO injected VALUES (:injection, :position, :record)",
            [
                {"injection": id, "position": position, "record": record}
                for position, record in enumerate(dict.fromkeys(records))
                if record in present
            ],
        )
    return id


def records_held(
    db: Database, session: str, held_by: str, except_events: Collection[str]
) -> set[str]:
    """The ids of the records that one agent's context, `held_by`, has been given and still has."""
    shown = db.tuples(
        "SELECT record, event FROM injections JOIN injected ON injection = id"
        " WHERE session = :session AND held_by = :held_by",
        session=session,
        held_by=held_by,
    )
    return {record for record, event in shown if event not in except_events}


def mark_lost(db: Database, session: str, held_by: str) -> None:
    """Record that an agent's context has lost what it was given, as after a compaction."""
    sql = "UPDATE injections SET held_by = NULL WHERE session = :session AND held_by = :held_by"
    db.execute(sql, session=session, held_by=held_by)


def records_in_runs(
    db: Database, runs: Collection[str], except_events: Collection[str]
) -> dict[str, set[str]]:
    """For each run, the ids of the records that it was shown."""
    found: dict[str, set[str]] = {}
    for run, record in db.tuples(
        "SELECT run, record FROM injections JOIN injected ON injection = id"
        " WHERE run IN :runs AND event NOT IN :events AND withheld = 0",
        runs=runs,
        events=except_events,
    ):
        found.setdefault(run, set()).add(record)
    return found


def sessions_among(db: Database, sessions: Collection[str]) -> list[str]:
    """The given sessions that have at least one injection."""
    told = "SELECT 1 FROM injections WHERE session = :session LIMIT 1"
    if len(sessions) == 1:  # as in a hook, where scanning a long session would be slow
        return [session for session in sessions if db.value(told, session=session)]
    return db.column("SELECT DISTINCT session FROM injections WHERE session IN :all", all=sessions)


def unsettled(db: Database, session: str, since: int, runs: Collection[str]) -> list[Row]:
    """A session's injections whose run is inferred from their time, and may have to change.

    These are the ones from the time `since` on, the ones in `runs`, and the ones with no run.
    """
    select = "SELECT id, session, event, created, run FROM injections WHERE settled = 0"
    rows = db.rows(
        f"{select} AND session = :session AND created >= :since"
        f" UNION {select} AND session = :session AND run IS NULL"
        f" UNION {select} AND run IN :runs",
        session=session,
        since=since,
        runs=runs,
    )
    return [row for row in rows if row["session"] == session]


def unassign(db: Database, runs: Collection[str]) -> None:
    """Detach injections from these runs, unless their assignment is locked."""
    db.execute("UPDATE injections SET run = NULL WHERE run IN :runs AND settled = 0", runs=runs)


def assign(db: Database, runs: Mapping[str, str | None]) -> None:
    """Set the run of each injection. `runs` maps an injection's id to a run's id."""
    rows = [{"id": id, "run": run} for id, run in runs.items()]
    db.execute_many("UPDATE injections SET run = :run WHERE id = :id", rows)


def lock_assignments(db: Database, runs: Collection[str]) -> None:
    """Keep the injections of these runs from ever being assigned to another run."""
    db.execute("UPDATE injections SET settled = 1 WHERE run IN :runs", runs=runs)


def find(
    db: Database,
    projects: Projects,
    *,
    since: datetime | None = None,
    run: str | None = None,
    record: str | None = None,
    withheld: bool = False,
    limit: int,
    offset: int,
) -> list[Row]:
    """A page of injections, newest first, each with the ids of its `records`."""
    condition, parameters = _condition(projects, since, withheld=withheld)
    if run is not None:
        condition, parameters["run"] = f"{condition} AND run = :run", run
    if record is not None:
        condition += " AND id IN (SELECT injection FROM injected WHERE record = :record)"
        parameters["record"] = record
    with db.snapshot():
        rows = db.rows(
            f"SELECT {', '.join(INJECTIONS.columns)} FROM injections WHERE {condition}"
            f" ORDER BY created DESC, id LIMIT {limit:d} OFFSET {offset:d}",
            **parameters,
        )
        held: dict[str, list[str]] = {row["id"]: [] for row in rows}
        for injection, id in db.tuples(
            "SELECT injection, record FROM injected WHERE injection IN :ids ORDER BY position",
            ids=held,
        ):
            held[injection].append(id)
    return [row | {"records": held[row["id"]]} for row in rows]


def totals(db: Database, projects: Projects, since: datetime | None) -> list[tuple[str, int, int]]:
    """Each event, with the number of its injections and their tokens."""
    condition, parameters = _condition(projects, since)
    return db.tuples(
        "SELECT event, count(*), CAST(sum(tokens) AS BIGINT) FROM injections"
        f" WHERE {condition} GROUP BY event ORDER BY count(*) DESC, event",
        **parameters,
    )


def most_shown(
    db: Database, projects: Projects, since: datetime | None, limit: int
) -> dict[str, int]:
    """The records that were injected most often, and how often."""
    condition, parameters = _condition(projects, since)
    shown = f"FROM injections CROSS JOIN injected WHERE injection = id AND {condition}"
    sql = f"SELECT record, count(*) {shown} GROUP BY record ORDER BY count(*) DESC, record"
    return dict(db.tuples(f"{sql} LIMIT {limit:d}", **parameters))


def briefed_runs(db: Database, projects: Projects, since: datetime | None) -> set[str]:
    """The ids of the runs that received at least one injection."""
    condition, parameters = _condition(projects, since)
    sql = f"SELECT DISTINCT run FROM injections WHERE {condition} AND run IS NOT NULL"
    return set(db.column(sql, **parameters))


def _condition(
    projects: Projects, since: datetime | None, withheld: bool = False
) -> tuple[str, Row]:
    """An SQL condition for these projects' injections from `since` on, and its parameters."""
    condition, parameters = in_projects(projects)
    condition += f" AND withheld = {withheld:d}"
    if since is None:
        return condition, parameters
    return f"{condition} AND created >= :since", parameters | {"since": clock.to_ms(since)}
