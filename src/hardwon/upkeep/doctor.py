"""Check a store, and say how to mend what is wrong."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta

from hardwon.core import clock
from hardwon.errors import StoreBusy, StoreError
from hardwon.recall import semantic
from hardwon.records import Value
from hardwon.scope import lookup
from hardwon.scope.context import Context
from hardwon.store.database import Database
from hardwon.store.exceptions import Damaged, DiskFull, Forbidden, ReadOnly, TooNew
from hardwon.store.filters import Filter
from hardwon.store.index import pgvector, verification
from hardwon.store.location import is_server
from hardwon.store.queries import activity, integrity, outdated_runs, records
from hardwon.store.sqlite import purging
from hardwon.text.shorten import counted, one_line
from hardwon.upkeep import split_projects
from hardwon.work import claims

TIMEOUT_SECONDS = 5.0
"""Seconds after which a store counts as locked, or its server as dead."""
LEAST_FREE_BYTES = 32 * 2**20
ACTIONS_LISTED = 5
SPLITS_LISTED = 5
CLOCK_SKEW = timedelta(hours=1)
"""A write dated further ahead came from a wrong clock, and must not hide a silence."""
RECENT_RUNS = 20

_REBUILD = "Run `hardwon doctor --rebuild`."
_RESTORE = (
    "Save what you can with `hardwon export`, move the store aside,"
    " then import your last backup and that export."
)
_REBUILD_OR_RESTORE = (
    "Save what you can with `hardwon export`, then run `hardwon doctor --rebuild`."
    " If the damage stays, move the store aside, and import your last backup and that export."
)
_REMEDIES: dict[type[StoreError], str] = {
    Forbidden: "To write, connect as a role that may.",
    StoreBusy: "Wait for the other program to finish, or end it if it hangs.",
    ReadOnly: "Make the file and its folder writable.",
    DiskFull: "Free some space on that disk.",
    Damaged: _RESTORE,
    TooNew: "",  # its message says what to do
}


class Finding(Value):
    name: str
    """What was checked."""
    status: str = "ok"
    """ok, warning or error."""
    detail: str
    remedy: str = ""


def examine(context: Context) -> list[Finding]:
    """Run every check on the store. A check that fails with a store error becomes a finding."""
    db = context.db
    if unreachable := reach(db):
        return [unreachable]
    checks: dict[str, Callable[[Context], Iterator[Finding]]] = {
        "store": _check_store,
        "integrity": _check_integrity,
        "index": _check_index,
        "erasure": _check_erasure,
        "upgrade": _check_upgrade,
        "model": _check_model,
        "actions": _check_actions,
        "projects": _check_projects,
    }
    found: list[Finding] = []
    for name, check in checks.items():
        try:
            for finding in check(context):
                found.append(finding)
        except StoreError as error:
            found.append(_failed(name, db, error))
    return found


def reach(db: Database) -> Finding | None:
    """A finding that says why the store cannot be opened; None if it can."""
    try:
        with closing(db.with_timeout(TIMEOUT_SECONDS)) as impatient:
            impatient.state  # noqa: B018
    except StoreError as error:
        return _failed("store", db, error).replace(status="error")
    return None


def watch(context: Context, age: str | timedelta, agent: str | None) -> Finding:
    """A finding on whether `agent` (default: any agent) has written within `age`.

    An agent is looked for in every project, unless one was named.
    """
    allowed = clock.parse_duration(age)
    who = "nobody has written anything" if agent is None else f"{agent} has written nothing"
    detail = f"{who} to this store"
    if last := _last_write(context, agent):
        silence, when = clock.now() - last, f"{last:%Y-%m-%d %H:%M} UTC"
        if silence <= allowed:
            return Finding(name="activity", detail=f"{agent or 'an agent'} last wrote at {when}")
        detail = f"{who} for {_format_duration(silence)}, since {when}"
    remedy = "Check that the agent is still scheduled, and that it uses this store."
    return Finding(name="activity", status="error", detail=detail, remedy=remedy)


def _check_store(context: Context) -> Iterator[Finding]:
    """Check that the store has room and can be written, and report its size."""
    db = context.db
    if not is_server(db.name):
        free = shutil.disk_usage(os.path.dirname(db.name)).free
        if free < LEAST_FREE_BYTES and os.access(db.name, os.W_OK):
            raise DiskFull(f"{db.name} has {_megabytes(free)} left to grow: the disk is full")
    with closing(db.with_timeout(TIMEOUT_SECONDS)) as impatient:
        integrity.try_writing(impatient)
    held = counted(records.count(db, Filter(superseded=True)), "record")
    yield Finding(name="store", detail=f"{db.name}: {held}, {_megabytes(db.size())}")


def _check_integrity(context: Context) -> Iterator[Finding]:
    """Check that the database is sound and that every record can be read."""
    db = context.db
    with db.snapshot():
        problems = db.check()
        if not problems and (damaged := list(integrity.damaged_records(db))):
            problems = [f"{counted(len(damaged), 'record')} damaged: {', '.join(damaged[:5])}"]
    if problems:
        detail = " ".join("; ".join(problems[:3]).split())
        yield Finding(name="integrity", status="error", detail=detail, remedy=_REBUILD_OR_RESTORE)
    else:
        yield Finding(name="integrity", detail="every record can be read")


def _check_index(context: Context) -> Iterator[Finding]:
    """Check that the search index and what was learned agree with the records."""
    db = context.db
    with db.snapshot():
        problems = verification.problems(db)
        if wrong := integrity.unlearned(db) + integrity.misrated(db):
            problems.append(f"learning is wrong about {counted(wrong, 'record')}")
    if problems:
        yield Finding(name="index", status="error", detail="; ".join(problems), remedy=_REBUILD)
    else:
        yield Finding(name="index", detail="search and learning cover every record")


def _check_erasure(context: Context) -> Iterator[Finding]:
    """Warn if bytes of forgotten records may remain in a SQLite store's files."""
    db = context.db
    if is_server(db.name):
        return
    if purging.needs_rewriting(db):
        detail, remedy = "an erasure was cut short, so stray bytes may remain", _REBUILD
    elif purging.waits_for_reader(db):  # the check of the store has just tried to finish it
        detail = "bytes of forgotten records stay in the files while another program reads them"
        remedy = "Let that program finish, or end it. Then run `hardwon doctor` again."
    else:
        return
    yield Finding(name="erasure", status="warning", detail=detail, remedy=remedy)


def _check_upgrade(context: Context) -> Iterator[Finding]:
    """Say how many runs of an older release still wait to be judged again."""
    # This is no warning: the store is sound, and only offers less than it could.
    if waiting := outdated_runs.count_waiting(context.db):
        detail = f"due for {counted(waiting, 'run')} of an older release: run `hardwon ingest`"
        yield Finding(name="upgrade", detail=detail)


def _check_model(context: Context) -> Iterator[Finding]:
    """Check the embedding model and, on a server, pgvector."""
    # Recall goes on by keyword, so nothing here is an error.
    ok, detail, remedy = semantic.diagnose(context)
    yield Finding(name="model", status="ok" if ok else "warning", detail=detail, remedy=remedy)
    if is_server(context.db.name) and context.semantic is not False:
        detail, remedy = pgvector.diagnose(context.db)
        status = "warning" if remedy else "ok"
        yield Finding(name="pgvector", status=status, detail=detail, remedy=remedy)


def _check_actions(context: Context) -> Iterator[Finding]:
    """Warn of failed and unknown `once` actions in all projects: cron may run in any folder."""
    everywhere = context.in_project("*")
    waiting = claims.left_failed(everywhere) + claims.listed(everywhere, status="unknown")
    for claim in waiting[:ACTIONS_LISTED]:
        what = f"{one_line(claim.key, 80)}, begun {claim.claimed:%Y-%m-%d %H:%M} UTC"
        what += f" in {claim.project}" if claim.project not in (None, context.project) else ""
        if claim.status == "failed":
            detail = f"{what}, failed: {one_line(claims.why_failed(claim), 300)}"
            remedy = f"Run it again. If it was done another way: `hardwon settle {claim.id} done`."
        else:
            detail = f"{what}, has no result"
            remedy = f"Check whether it took effect, then `hardwon settle {claim.id} done|failed`."
        yield Finding(name="actions", status="warning", detail=detail, remedy=remedy)
    if waiting[ACTIONS_LISTED:]:
        detail = f"{len(waiting) - ACTIONS_LISTED:,} more failed or have no result"
        remedy = "Run `hardwon claims --all-projects`."
        yield Finding(name="actions", status="warning", detail=detail, remedy=remedy)


def _check_projects(context: Context) -> Iterator[Finding]:
    """Warn of projects that may be one repository, and say how to merge them."""
    for source, into, reason in split_projects.find(context.db)[:SPLITS_LISTED]:
        detail = f"{source} may be {into}: {reason}"
        remedy = f"If so, run `{shlex.join(['hardwon', 'merge', source, into])}`."
        yield Finding(name="projects", status="warning", detail=detail, remedy=remedy)


def _failed(name: str, db: Database, error: StoreError) -> Finding:
    """The finding for a check that raised, with the remedy for that kind of error."""
    # Cut off the message's own advice, which may be to run the doctor.
    detail = str(error).partition(Damaged.ADVICE)[0]
    if type(error) in _REMEDIES:
        remedy = _REMEDIES[type(error)]
    elif is_server(db.name):
        remedy = "Check that the server is running, and that the URL and password are right."
    else:
        remedy = "Check the path in --store or HARDWON_STORE. If it is right, restore a backup."
    status = "warning" if isinstance(error, Forbidden) else "error"
    return Finding(name=name, status=status, detail=detail, remedy=remedy)


def _megabytes(size: int) -> str:
    return f"{size / 2**20:,.1f} MB"


def _last_write(context: Context, agent: str | None) -> datetime | None:
    """When `agent` (None: any agent) last wrote to the store or ended a run."""
    only = lookup.filter_for(context, agent=agent, project=None if context.named else "*")
    only.superseded, only.before = True, clock.now() + CLOCK_SKEW
    with context.db.snapshot():
        written = activity.last_write(context.db, only)
        runs = activity.latest_changed(context.db, only.replace(kinds=["run"]), RECENT_RUNS)
    moments = [run.ended for run in runs if run.ended]
    moments += [] if written is None else [clock.from_ms(written)]
    return max((moment for moment in moments if moment < only.before), default=None)


def _format_duration(length: timedelta) -> str:
    """A duration in the largest unit of which it has at least two.

    >>> _format_duration(timedelta(hours=30))
    '30h'
    """
    seconds = round(length.total_seconds())
    for unit, size in (("d", 86_400), ("h", 3_600), ("m", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size}{unit}"
    return f"{seconds}s"
