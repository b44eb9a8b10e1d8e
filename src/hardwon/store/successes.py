"""Successful runs by intent, whatever has become of their `q`."""

from __future__ import annotations

from hardwon.store.database import Database

# The first test lets the databases use the index of known outcomes.
_SUCCEEDED = "outcome <> 'unknown' AND outcome = 'success'"


def latest(db: Database, intent: str, limit: int) -> list[str]:
    """The newest successes at an intent."""
    return db.column(
        "SELECT run FROM attempts CROSS JOIN records"
        f" WHERE records.id = run AND superseded = 0 AND intent = :intent AND {_SUCCEEDED}"
        f" ORDER BY attempts.created DESC, run DESC LIMIT {limit:d}",
        intent=intent,
    )


def intents(db: Database, least: int) -> list[str]:
    """The intents with at least so many successes."""
    return db.column(
        f"SELECT intent FROM attempts WHERE intent IS NOT NULL AND {_SUCCEEDED}"
        f" GROUP BY intent HAVING count(*) >= {least:d}"
    )
