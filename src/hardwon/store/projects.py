"""The folders and former names of projects."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from hardwon.store.database import Database
from hardwon.store.table import Table

NAMES = Table("project_names", ("name", "project"), key=("name",), ids=())


def every_name(db: Database) -> dict[str, str]:
    return dict(db.tuples("SELECT name, project FROM project_names"))


def projects_of(db: Database, names: Collection[str]) -> dict[str, str]:
    return dict(db.tuples("SELECT name, project FROM project_names WHERE name IN :n", n=names))


def names_of(db: Database, project: str) -> list[str]:
    return db.column("SELECT name FROM project_names WHERE project = :p ORDER BY name", p=project)


def save(db: Database, names: Mapping[str, str]) -> None:
    NAMES.put(db, [{"name": name, "project": project} for name, project in names.items()])


def has_records(db: Database, project: str) -> bool:
    return bool(db.value("SELECT 1 FROM records WHERE project = :p LIMIT 1", p=project))


def in_use(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT project FROM records WHERE project IS NOT NULL")


def tally(db: Database) -> list[tuple[str | None, str, int, int]]:
    """For each project and kind, how many records stand and when the last was created."""
    # The inner groups follow `records_by_kind`, which spares SQLite a sort of every record.
    return db.tuples(
        "SELECT project, kind, CAST(sum(standing) AS BIGINT), max(latest) FROM ("
        " SELECT project, kind, count(*) AS standing, max(created) AS latest FROM records"
        " WHERE superseded = 0 GROUP BY kind, status, project) AS parts GROUP BY project, kind"
    )
