"""The errors that runs met, the fixes that they tried, and the index from error to fix."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from hardwon.store.database import Database, Row
from hardwon.store.filters import Filter
from hardwon.store.queries import records
from hardwon.store.table import Table

ERRORS = Table(
    "run_errors",
    ("run", "signature", "error", "failures", "steps"),
    key=("run", "signature"),
    ids=("run", "failures", "steps"),
)
ATTEMPTS = Table(
    "fix_attempts",
    ("fix", "run", "result", "created", "data"),
    key=("run", "fix"),
    json=("data",),
    ids=("fix", "run", "result", "created"),
)
SIGNATURES = Table("fix_signatures", ("signature", "fix"), key=("signature", "fix"), ids=("fix",))

_BEST_FIRST = "coalesce(q, reward) DESC, created DESC, id"


def remove_runs(db: Database, runs: Collection[str]) -> set[str]:
    """Delete the runs' errors and fix attempts, and return the ids of the fixes affected."""
    touched = set(db.column("SELECT fix FROM fix_attempts WHERE run IN :runs", runs=runs))
    if touched:
        ATTEMPTS.delete(db, "run", runs)
    ERRORS.delete(db, "run", runs)
    return touched


def clear(db: Database) -> None:
    """Delete every run's errors and fix attempts, so that they can be learned again."""
    db.execute("DELETE FROM fix_attempts")
    db.execute("DELETE FROM run_errors")


def runs_with_failures(db: Database, only: Filter) -> list[str]:
    """The ids of the runs that have a failed step, oldest first."""
    failed = "EXISTS (SELECT 1 FROM steps WHERE run = records.id AND failed = 1)"
    return records.find_ids(db, only, f"AND {failed} ORDER BY created, arrival")


def counts(db: Database, fixes: Collection[str]) -> dict[str, dict[str, int]]:
    """For each of the fixes, how many runs had each result."""
    found: dict[str, dict[str, int]] = {}
    sql = "SELECT fix, result, count(*) FROM fix_attempts WHERE fix IN :fixes GROUP BY fix, result"
    for fix, result, runs in db.tuples(sql, fixes=fixes):
        found.setdefault(fix, {})[result] = runs
    return found


def latest(db: Database, fix: str, result: str, most: int) -> list[Row]:
    """The newest attempts at a fix that had this result."""
    newest = f"fix = :fix AND result = :result ORDER BY created DESC, run DESC LIMIT {most:d}"
    return ATTEMPTS.where(db, newest, fix=fix, result=result)


def set_signatures(db: Database, signatures: Mapping[str, Iterable[str]]) -> None:
    """Replace the error signatures of saved fixes. `signatures` is keyed by fix id."""
    SIGNATURES.delete(db, "fix", list(signatures))
    rows = [{"signature": s, "fix": fix} for fix, own in signatures.items() for s in own]
    SIGNATURES.put(db, rows)


def by_signature(
    db: Database, signatures: Collection[str], only: Filter, most: int
) -> list[tuple[str, str]]:
    """The signature and id of the best fixes for each signature, at most `most` for each."""
    condition, parameters = only.sql()
    return db.tuples(
        "SELECT signature, fix FROM (SELECT signature, fix, row_number() OVER ("
        f" PARTITION BY signature ORDER BY {_BEST_FIRST}) AS place"
        " FROM fix_signatures CROSS JOIN records"
        f" WHERE signature IN :signatures AND id = fix AND {condition}) AS filed"
        f" WHERE place <= {most:d}",
        signatures=signatures,
        **parameters,
    )


def by_signature_prefix(db: Database, start: str, only: Filter, most: int) -> list[str]:
    """The ids of the best fixes whose signature is `start` followed by more words."""
    filed = f"SELECT fix FROM fix_signatures WHERE substr(signature, 1, {len(start) + 1:d}) IN :s"
    rest = f"AND id IN ({filed}) ORDER BY {_BEST_FIRST} LIMIT {most:d}"
    return records.find_ids(db, only, rest, s=[start + mark for mark in " :,;."])


def costliest(db: Database, only: Filter, most: int) -> Sequence[Row]:
    """Totals for each error signature, with the errors that took the most steps first."""
    runs, parameters = only.runs()
    return db.rows(
        "SELECT signature, min(error) AS error, count(*) AS runs, max(created) AS last,"
        " CAST(sum(failures) AS BIGINT) AS failures, CAST(sum(steps) AS BIGINT) AS steps"
        f" FROM {runs} CROSS JOIN run_errors WHERE run = id GROUP BY signature"
        f" ORDER BY sum(steps) DESC, count(*) DESC, max(created) DESC, signature LIMIT {most:d}",
        **parameters,
    )
