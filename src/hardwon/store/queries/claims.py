"""Claims on actions that must not happen twice: one row for each attempt."""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.records import derived_id
from hardwon.store.database import Database, Row
from hardwon.store.filters import Projects, in_projects
from hardwon.store.table import Table

STATUSES = ("running", "unknown", "failed", "done")
"""An attempt's status only moves to a later one in this list, so nothing can undo `done`."""
UNSETTLED = ("running", "unknown")

_OWN = "id digest owner per status holder command claimed expires ended".split()
CLAIMS = Table(
    "claims",
    (*_OWN, "key", "project", "agent", "result", "error"),
    json=("result",),
    ids=_OWN,
    shared=True,
)


def owner(project: str) -> str:
    """The hash that identifies a project or folder in a claim. Secret patterns never change it."""
    return derived_id("owner", project)


def precedence(row: Row) -> tuple[int, int, str]:
    """A sort key for two stores' versions of one attempt: the greater version wins."""
    return STATUSES.index(row["status"]), row["updated"], row["writer"]


def put(db: Database, row: Row) -> Row:
    """Save an attempt, stamped as a new change by this store."""
    return CLAIMS.put(db, [{name: row.get(name) for name in CLAIMS.columns}])[0]


def get(db: Database, id: str) -> Row | None:
    return next(iter(CLAIMS.where(db, "id = :id", id=id)), None)


def left_failed(db: Database, projects: Projects, since: int) -> list[Row]:
    """The failed attempts from `since` on that were not tried again, newest first."""
    within, parameters = in_projects(projects)
    rows = db.rows(
        f"SELECT * FROM claims AS own WHERE status = 'failed' AND claimed >= :since AND {within}"
        " AND NOT EXISTS (SELECT 1 FROM claims WHERE digest = own.digest"
        "  AND claimed >= own.claimed AND (claimed > own.claimed OR seq > own.seq)"
        "  AND (coalesce(project, '') = coalesce(own.project, '')"
        "   OR (own.owner IS NULL AND (project IS NULL OR own.project IS NULL))))"
        " ORDER BY claimed DESC, seq DESC",
        since=since,
        **parameters,
    )
    return [CLAIMS.decode(row) for row in rows]


def find(
    db: Database,
    projects: Projects,
    *,
    digest: str | None = None,
    statuses: Sequence[str] | None = None,
    between: tuple[int, int] | None = None,
    limit: int | None = None,
) -> list[Row]:
    """These projects' attempts at actions, newest first. A filter that is None allows all."""
    within, parameters = in_projects(projects)
    conditions = [within]
    if digest is not None:
        conditions.append("digest = :digest")
    if statuses is not None:
        conditions.append("status IN :statuses")
    if between is not None:
        conditions.append("claimed >= :since AND claimed < :before")
        parameters["since"], parameters["before"] = between
    page = "" if limit is None else f" LIMIT {limit:d}"
    wanted = f"{' AND '.join(conditions)} ORDER BY claimed DESC, seq DESC{page}"
    return CLAIMS.where(db, wanted, digest=digest, statuses=statuses, **parameters)
