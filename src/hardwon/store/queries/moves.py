"""Move rows from a merged project to the project that it was merged into.

A moved row keeps its time, and its writer gains a suffix. That stamp beats the old row and loses to
any real change, so a move never undoes an edit that another store has made in the meantime.
"""

from collections.abc import Collection

from hardwon.records import Record, derived_id
from hardwon.store.database import Database, Row
from hardwon.store.queries import claims, records
from hardwon.store.queries.shared import AUTHORED


def authored_in(db: Database, projects: Collection[str]) -> list[Record]:
    """The notes, experiments and journal lines that somebody wrote or changed in these projects."""
    condition = f"kind IN ('note', 'experiment', 'journal') AND project IN :p AND {AUTHORED}"
    return records.where(db, condition, p=projects)


def claimed_in(db: Database, projects: Collection[str]) -> list[str]:
    """The given projects that have claims."""
    return db.column("SELECT DISTINCT project FROM claims WHERE project IN :p", p=projects)


def rewarded(db: Database, ids: Collection[str]) -> list[str]:
    """The ids of the given records that have rewards."""
    return db.column("SELECT DISTINCT record FROM rewards WHERE record IN :ids", ids=ids)


def move_records(db: Database, ids: Collection[str], old: str, new: str) -> list[Record]:
    """Move those of the records that are still in `old`, and return them without their steps."""
    with db.transaction():
        held = records.RECORDS.where(db, "id IN :ids AND project = :old", ids=ids, old=old)
        rows = [_moved(row, new) for row in held]
        for before, row in zip(held, rows, strict=True):
            # A key that has lost a secret may read like another, so it keeps its old lineage.
            if before["lineage"] == records.from_row(before).lineage():
                row["lineage"] = records.from_row(row).lineage()
        return records.save_rows(db, rows) if rows else []


def move_claims(db: Database, old: str, new: str) -> None:
    """Move all the claims of the project `old` to the project `new`."""
    with db.transaction():
        rows = [_moved(row, new) for row in claims.find(db, [old])]
        for row in rows:
            row["owner"] = row["owner"] and claims.owner(new)
        claims.CLAIMS.put(db, rows)


def _moved(row: Row, project: str) -> Row:
    """A copy of the row in another project, with a stamp that just beats the original's."""
    return row | {"project": project, "writer": f"{row['writer']}+{derived_id(project)[:6]}"}
