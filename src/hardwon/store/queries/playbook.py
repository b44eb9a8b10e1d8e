"""Sightings, which are runs' evidence on playbook topics, and the notes that are playbook lines."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence

from hardwon.store.database import Database, Row
from hardwon.store.filters import Projects, in_projects
from hardwon.store.queries import records
from hardwon.store.table import Table

SIGHTINGS = Table(
    "sightings",
    ("run", "topic", "session", "created", "lasting", "data", "model"),
    key=("run", "topic"),
    json=("data",),
    ids=("run", "topic", "session", "created", "lasting", "model"),
)
LINES = Table(
    "playbook_lines", ("id", "project", "topic", "watches"), ids=("id", "topic", "watches")
)

_STANDING = "FROM sightings CROSS JOIN records WHERE records.id = run AND superseded = 0"
_NEWEST_FIRST = "ORDER BY sightings.created DESC, run DESC"


def topics_of(db: Database, runs: Collection[str]) -> set[str]:
    """The playbook topics on which these runs gave evidence."""
    return set(db.column("SELECT topic FROM sightings WHERE run IN :runs", runs=runs))


def clear(db: Database) -> None:
    """Delete all sightings, and the list of which notes are playbook lines."""
    db.execute("DELETE FROM sightings")
    db.execute("DELETE FROM playbook_lines")


def latest(db: Database, topic: str, most: int, *, lasting: bool = False) -> list[Row]:
    """The newest sightings of a topic, newest first, each with its run's `project`."""
    rows = db.rows(
        "SELECT run, sightings.session, sightings.created, sightings.data, alike, project"
        f" {_STANDING} AND topic = :topic{' AND lasting = 1' if lasting else ''}"
        f" {_NEWEST_FIRST} LIMIT {most:d}",
        topic=topic,
    )
    return [SIGHTINGS.decode(row) | {"alike": json.loads(row["alike"] or "[]")} for row in rows]


def latest_sessions(db: Database, topic: str, most: int) -> list[tuple[int, str]]:
    """The time and the session of a topic's newest sightings."""
    chosen = f"SELECT sightings.created, sightings.session {_STANDING} AND topic = :topic"
    return db.tuples(f"{chosen} {_NEWEST_FIRST} LIMIT {most:d}", topic=topic)


def unembedded_topics(db: Database, model: str) -> list[str]:
    """The topics with wishes that this model has not embedded."""
    return db.column(
        "SELECT topic FROM sightings WHERE model < :model"
        " UNION SELECT topic FROM sightings WHERE model > :model",
        model=model,
    )


def with_vectors(db: Database, topic: str, most: int) -> list[Row]:
    """The newest sightings of a topic. `stored` is the text of their `data`."""
    rows = db.rows(
        "SELECT run, sightings.created, sightings.data, sightings.data AS stored, model, vectors"
        f" {_STANDING} AND topic = :topic {_NEWEST_FIRST} LIMIT {most:d}",
        topic=topic,
    )
    return [SIGHTINGS.decode(row) | {"vectors": bytes(row["vectors"] or b"")} for row in rows]


def save_vectors(db: Database, topic: str, model: str, rows: Sequence[Row]) -> None:
    """Keep the `vectors` and `alike` of some sightings, unless their runs have changed since."""
    db.execute_many(
        "UPDATE sightings SET model = :model, vectors = :vectors, alike = :alike"
        " WHERE run = :run AND topic = :topic AND data = :stored",
        [
            {name: row[name] for name in ("run", "vectors", "stored")}
            | {"topic": topic, "model": model, "alike": json.dumps(row["alike"])}
            for row in rows
        ],
    )


def drop_old_vectors(db: Database, topic: str, before: int) -> None:
    """Drop the vectors of sightings too old to be compared, so that they are not embedded again."""
    db.execute(
        "UPDATE sightings SET model = NULL, vectors = NULL"
        " WHERE topic = :topic AND model IS NOT NULL AND created <= :before",
        topic=topic,
        before=before,
    )


def watching(db: Database, topics: Collection[str]) -> set[str]:
    """The topics of the lines that depend on any of the given topics."""
    sql = "SELECT topic FROM playbook_lines WHERE watches IN :topics"
    return set(db.column(sql, topics=topics))


def lines_of(db: Database, topics: Collection[str]) -> list[Row]:
    """The id, project, topic and watched topic of each playbook line on these topics."""
    return db.rows("SELECT * FROM playbook_lines WHERE topic IN :topics", topics=topics)


def topics_in(db: Database, projects: Sequence[str | None]) -> list[str]:
    """The topics of these projects' playbook lines."""
    condition, parameters = in_projects(projects)
    return db.column(f"SELECT DISTINCT topic FROM playbook_lines WHERE {condition}", **parameters)


def active(db: Database, projects: Projects) -> list[Row]:
    """The `records` rows of these projects' active lines."""
    condition, parameters = in_projects(projects)
    own = f"SELECT id AS line FROM playbook_lines WHERE {condition}"
    rows = db.rows(
        f"SELECT records.* FROM ({own}) AS own CROSS JOIN records"
        " WHERE id = line AND status = 'active'",
        **parameters,
    )
    return [records.RECORDS.decode(row) for row in rows]


def touched_by_people(db: Database, ids: Iterable[str]) -> set[str]:
    """The ids of the given lines that somebody has edited, pinned, rated or forgotten."""
    ids = list(ids)
    edited = db.column("SELECT id FROM records WHERE id IN :ids AND writer <> ''", ids=ids)
    edited += db.column("SELECT id FROM choices WHERE id IN :ids", ids=ids)
    rated = db.column("SELECT record FROM rewards WHERE record IN :ids AND run IS NULL", ids=ids)
    return {*edited, *rated, *records.forgotten(db, ids)}
