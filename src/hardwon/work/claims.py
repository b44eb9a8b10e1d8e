"""Claim an action before it starts, and record how it ended."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from hardwon.core import clock, limits
from hardwon.errors import Conflict, InvalidInput, NotFound
from hardwon.records import Value, derived_id, new_id
from hardwon.scope import projects
from hardwon.scope.context import Context
from hardwon.store.database import Database, Row
from hardwon.store.exceptions import retried
from hardwon.store.queries import claims
from hardwon.store.queries.claims import STATUSES, UNSETTLED
from hardwon.store.table import as_stored
from hardwon.work import liveness, periods

LONGEST_LEASE = timedelta(days=30)
FAILURE_REPORTED_FOR = timedelta(days=7)
"""After this long without another try, a failed action counts as given up."""


class Claim(Value):
    """One attempt at an action that must not happen twice."""

    id: str
    key: str
    status: str
    """running, done, failed, or unknown: it was begun, and nobody recorded how it ended."""
    granted: bool = False
    """Whether this call won the claim. If not, it describes the attempt that stands in the way."""
    per: str | None = None
    result: Any = None
    error: str | None = None
    project: str | None = None
    agent: str | None = None
    claimed: datetime
    ended: datetime | None = None

    def __bool__(self) -> bool:
        """`granted`, so that ``if memory.claim(key): send()`` sends once."""
        return self.granted


@retried
def claim(
    context: Context, key: str, per: str | None, lease: timedelta, holder: str | None = None
) -> Claim:
    """Claim an action. If another attempt blocks it, return that attempt with `granted` false.

    The new attempt counts as running while the process `holder` is known to be alive. If that
    cannot be checked, it counts as running until `lease` expires.
    """
    digest = _digest(key)
    if per is not None:
        limits.check_choice("period", per, periods.PERIODS)
    if not timedelta(0) < lease <= LONGEST_LEASE:
        raise InvalidInput(f"a lease must be longer than 0s and at most {LONGEST_LEASE.days}d")
    db = context.db
    with db.transaction():
        context, now = context.refreshed(), clock.now()
        if (obstacle := _blocking_attempt(context, digest, per, now)) is not None:
            return obstacle
        row = _new_row(context, key, per, now) | {"id": new_id(), "status": "running"}
        # Outside a project the folder owns the claim, since it may become a project later.
        owner = claims.owner(context.project or (context.place.name if context.place else ""))
        row |= {"owner": owner, "holder": holder, "expires": clock.to_ms(now + lease)}
        return _from_row(claims.put(db, row)).replace(status="running", granted=True)


def renew(db: Database, id: str, lease: timedelta) -> None:
    """Extend a running attempt's lease to `lease` from now."""
    with db.transaction():
        row = claims.get(db, id)
        if row and row["status"] == "running":
            claims.put(db, row | {"expires": clock.to_ms(clock.now() + lease)})


@retried
def note_command(db: Database, id: str, process: str) -> None:
    """Record the child process that does an attempt's work, since it may outlive its parent."""
    with db.transaction():
        if row := claims.get(db, id):
            claims.put(db, row | {"command": process})


@retried
def conclude(
    db: Database, id: str, status: str, result: Any = None, error: str | None = None
) -> Claim:
    """Record how an attempt ended. A late `done` corrects a `failed`, and never the reverse."""
    with db.transaction():
        row = claims.get(db, id)
        if row is None:
            raise NotFound(f"the claim {id} is no longer in the store")
        if STATUSES.index(status) >= STATUSES.index(row["status"]):
            row |= {"status": status, "error": error, "ended": clock.to_ms(clock.now())}
            row = claims.put(db, row if result is None else row | {"result": result})
    return _from_row(row)


@retried
def settle(
    context: Context,
    id_or_key: str,
    status: str,
    result: Any,
    force: bool,
    read_at: datetime | None = None,
) -> Claim:
    """Mark an attempt as done or failed, on the word of a caller who has checked."""
    limits.check_choice("status", status, ("done", "failed"))
    limits.check_json("result", result)
    db = context.db
    with db.transaction():
        row = _find_to_settle(context, id_or_key)
        if read_at and (row["ended"] or row["claimed"]) > clock.to_ms(read_at):
            raise Conflict(f"the action has changed since you read it: it is {row['status']} now")
        if row["status"] == "done" and status == "failed":
            raise Conflict(f"{row['key']!r:.80} is done, and that cannot be taken back")
        if row["holder"] and _from_row(row).status == "running" and not force:
            raise Conflict(
                f"{row['key']!r:.80} is still under way in process {row['holder'].split()[0]},"
                " which will record its result. Force it only if that process never will"
            )
        if _command_still_runs(row) and not force:
            raise Conflict(
                f"the command of {row['key']!r:.80} still runs, as process"
                f" {row['command'].split()[0]}. Wait for it or end it first"
            )
        return conclude(db, row["id"], status, result, row["error"] if status == "failed" else None)


def note_done(context: Context, key: str, when: datetime) -> None:
    """Record an action that was done at `when` without a claim, as in an imported log."""
    id = derived_id("claim", context.project, key, str(clock.to_ms(when)))
    row = _new_row(context, key, "day", when)
    row |= {"id": id, "status": "done", "expires": row["claimed"], "ended": row["claimed"]}
    with context.db.transaction():
        if claims.get(context.db, id) is None:
            claims.put(context.db, row)


def listed(
    context: Context, key: str | None = None, status: str | None = None, limit: int | None = None
) -> list[Claim]:
    """The attempts that the caller can see, newest first."""
    statuses: Sequence[str] | None = None
    if status is not None:
        limits.check_choice("status", status, STATUSES)
        statuses = UNSETTLED if status in UNSETTLED else [status]
    digest = None if key is None else _digest(key)
    most = None if status in UNSETTLED else limit
    rows = claims.find(context.db, context.visible, digest=digest, statuses=statuses, limit=most)
    return [found for found in map(_from_row, rows) if status in (None, found.status)][:limit]


def left_failed(context: Context) -> list[Claim]:
    """The actions that failed lately and have not been tried since, newest first."""
    since = clock.to_ms(clock.now() - FAILURE_REPORTED_FOR)
    return list(map(_from_row, claims.left_failed(context.db, context.visible, since)))


def why_failed(claim: Claim) -> str:
    """The first line of a failed attempt's error, or else of the result given to `settle`."""
    told = claim.error or claim.result
    return str(told).strip().partition("\n")[0] if told else "no error was recorded"


def _digest(key: str) -> str:
    """The hash by which a key is matched: keys that differ only in a secret are stored alike."""
    limits.check_text("key", key, limits.NAME_CHARS)
    return derived_id("claim", key) + derived_id("claim", key, "")


def _new_row(context: Context, key: str, per: str | None, when: datetime) -> Row:
    """The columns that say who claimed which key, and when."""
    who = {"project": context.project, "agent": context.agent}
    return who | {"key": key, "digest": _digest(key), "per": per, "claimed": clock.to_ms(when)}


def _blocking_attempt(
    context: Context, digest: str, per: str | None, now: datetime
) -> Claim | None:
    """The attempt that blocks a new one: done or unknown in this period, or still running."""
    db = context.db
    between = None
    if per is not None:
        # Times, not period names, are compared, so changing the time zone repeats nothing within
        # the new day. The next period counts too: the clock may have been set back over its start.
        start, end = periods.around(db, now, per)
        between = clock.to_ms(start), clock.to_ms(periods.around(db, end, per)[1])
    current = list(map(_from_row, _applicable(context, digest, between=between)))
    for row in _applicable(context, digest, statuses=["running"]):
        attempt = _from_row(row)
        is_earlier = all(attempt.id != other.id for other in current)
        if attempt.status == "running" or (is_earlier and _command_still_runs(row)):
            current.append(attempt.replace(status="running"))
    ranked = (a for status in ("done", "running", "unknown") for a in current if a.status == status)
    return next(ranked, None)


def _applicable(context: Context, digest: str, **filters: Any) -> list[Row]:
    """The attempts at a key that apply to this caller, under any name that its project has had."""
    db, place, project = context.db, context.place, context.project
    rows = claims.find(db, None, digest=digest, **filters)
    names = {*place.names, *(place.related if project else ())} if place else set()
    if project:
        others = {row["project"] for row in rows} - names - {None}
        names.update(other for other in others if _has_become(db, other, project))
    # The key may have been claimed in this folder before it was part of a repository.
    here = [projects.folder_name(os.path.realpath(context.folder or os.curdir))]
    owners = set(map(claims.owner, [*names, *([] if context.named else here)]))

    def applies(row: Row) -> bool:
        """Whether this attempt was made in the caller's project or folder."""
        if row["owner"] is not None:
            return row["owner"] in owners or row["project"] == project
        # In format 1, a global claim applied to every project, and every claim applied to a caller
        # outside any project.
        is_outside = project is None and not context.named
        return is_outside or row["project"] is None or row["project"] in names

    return list(filter(applies, rows))


def _has_become(db: Database, old: str, project: str) -> bool:
    """Whether `old` is a former name of `project`, by the store or by the clones on this disk."""
    if as_stored(db, old) == project:
        return True
    clones = projects.on_disk(db, projects.of_name(db, old).names)
    return any(place.name == project and old in (*place.names, *place.related) for place in clones)


def _command_still_runs(row: Row) -> bool:
    """Whether the child process of an unfinished attempt may still be running."""
    return row["status"] == "running" and bool(row["command"]) and liveness.may_live(row["command"])


def _find_to_settle(context: Context, id_or_key: str) -> Row:
    """The one attempt that an id or key refers to. Raises if there is none, or several."""
    db, digest = context.db, _digest(id_or_key)
    if id_or_key.isascii() and id_or_key.isalnum() and (row := claims.get(db, id_or_key)):
        return row
    rows = _applicable(context, digest, statuses=UNSETTLED) if context.visible else []
    rows = rows or claims.find(db, context.visible, digest=digest, statuses=UNSETTLED)
    # A caller who holds a lease means that attempt, not an unknown one from an earlier period.
    leased = [row for row in rows if not row["holder"] and _from_row(row).status == "running"]
    rows = leased or rows or claims.find(db, context.visible, digest=digest, limit=1)
    if not rows:
        raise NotFound(f"no action was claimed under the id or key {id_or_key!r:.80}")
    if len(rows) > 1:
        choices = ", ".join(f"{r['id']} ({_from_row(r).claimed:%Y-%m-%d %H:%M})" for r in rows[:5])
        raise Conflict(f"{len(rows)} attempts at that key are unsettled; name one: {choices}")
    return rows[0]


def _from_row(row: Row) -> Claim:
    """A row as a `Claim`. A running one is ``unknown`` once its holder or lease is gone."""
    status = row["status"]
    if status == "running":
        alive = liveness.is_alive(row["holder"]) if row["holder"] else None
        if not (row["expires"] > clock.to_ms(clock.now()) if alive is None else alive):
            status = "unknown"
    return Claim(
        **{name: row[name] for name in ("id", "key", "per", "result", "error", "project", "agent")},
        status=status,
        claimed=clock.from_ms(row["claimed"]),
        ended=None if row["ended"] is None else clock.from_ms(row["ended"]),
    )
