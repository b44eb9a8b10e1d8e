"""Erase records for good, with all that quotes them or was learned from them."""

import time
import warnings
from collections import Counter
from collections.abc import Sequence

from hardwon.capture import event_logs
from hardwon.core import limits
from hardwon.errors import InvalidInput, StoreBusy
from hardwon.learn.pipeline import remove_records
from hardwon.records import Note, Record, Run, Value
from hardwon.scope import lookup
from hardwon.scope.context import EVERY_PROJECT, Context
from hardwon.scope.lookup import Moment
from hardwon.store.database import Database
from hardwon.store.filters import Filter, Projects
from hardwon.store.queries import erasure, records
from hardwon.store.table import as_stored
from hardwon.text.shorten import tally
from hardwon.work import digests

BATCH = 200
"""How many records one transaction erases."""
TURN_SECONDS = 0.5
PAUSE_SECONDS = 0.12
"""Long enough for a waiting SQLite writer, which retries every tenth of a second, to get the
lock."""


class Forgotten(Value):
    ids: list[str] = []
    """The records, newest first."""
    counts: dict[str, int] = {}
    """How many there are of each kind, and of ``claim``."""
    spared: int = 0
    """Pinned notes, open runs and open experiments, which age does not erase."""
    dry_run: bool = False

    def __str__(self) -> str:
        verb = "Would forget" if self.dry_run else "Forgot"
        said = f"{verb} {tally(self.counts)}." if self.counts else "Nothing to forget."
        return f"{said} Spared {self.spared:,} pinned or still open." if self.spared else said


def one(context: Context, id_or_key: str, read_at: Moment | None, *, dry_run: bool) -> list[Record]:
    """Erase a record, or every version under a key, and return all that was erased."""
    db = context.db
    with db.snapshot() if dry_run else db.transaction():
        record = lookup.require(context, id_or_key)
        lookup.check_unchanged(record, read_at)
        is_by_id = record.id == id_or_key
        to_erase = _with_record(db, record) if is_by_id else records.history(db, record)
        if dry_run:
            return to_erase
        _erase(db, to_erase)
    purge(db)
    return to_erase


def many(
    context: Context,
    project: str | None,
    session: str | None,
    agent: str | None,
    before: Moment | None,
    *,
    dry_run: bool,
) -> Forgotten:
    """Erase the records that match all the given filters. `before` spares pinned and open ones."""
    db = context.db
    by_project_alone = (session, agent, before) == (None, None, None)
    if by_project_alone and project in (None, EVERY_PROJECT):
        raise InvalidInput("say what to forget: a project, a session, an agent or an age")
    only = Filter(superseded=True, before=lookup.start_of(before))
    for name, value in (("session", session), ("agent", agent)):
        if value is not None:
            setattr(only, name, as_stored(db, limits.check_text(name, value, limits.NAME_CHARS)))
    only.projects = _projects_meant(context, project, session)
    # Claims are erased only with a whole project: without its claim, an action would be repeated.
    whole = only.projects if by_project_alone else None
    with db.snapshot():
        found = erasure.candidates(db, only)
        kinds = {id: kind for id, kind, lasting in found if before is None or not lasting}
        ids, counts = list(kinds), Counter(kinds.values())
        if whole and (claims := erasure.claims_of(db, whole)):
            counts["claim"] = len(claims)
    if not dry_run:
        _erase_in_turns(db, ids)
        if whole:
            erasure.erase_project(db, whole)
        if counts:
            purge(db)
    return Forgotten(ids=ids, counts=dict(counts), spared=len(found) - len(ids), dry_run=dry_run)


def purge(db: Database) -> None:
    """Clear the traces of what was erased, or warn that this has to wait for another program."""
    try:
        db.purge()
    except StoreBusy as error:
        warnings.warn(str(error), RuntimeWarning, stacklevel=4)


def _with_record(db: Database, record: Record) -> list[Record]:
    """The record, and those that must be erased with it.

    For a current note, those are its older versions, which would otherwise become current again.
    For a long task, they are the further runs, which repeat its prompt.
    """
    if isinstance(record, Note) and record.status != "superseded":
        return records.history(db, record)
    if isinstance(record, Run) and record.is_captured and record.session:
        others = records.find(db, Filter(kinds=["run"], session=record.session))
        return [record, *(run for run in others if run.metadata.get("continues") == record.id)]
    return [record]


def _erase_in_turns(db: Database, ids: Sequence[str]) -> None:
    """Erase records that are listed newest first, and let other writers in between."""
    began = time.monotonic()
    # Oldest first, so that no older version becomes current, and is learned from, meanwhile.
    for end in range(len(ids), 0, -BATCH):
        if time.monotonic() - began > TURN_SECONDS:
            time.sleep(PAUSE_SECONDS)
            began = time.monotonic()
        with db.transaction():
            _erase(db, list(records.get_many(db, ids[max(end - BATCH, 0) : end]).values()))


def _projects_meant(context: Context, project: str | None, session: str | None) -> Projects:
    """The names of the projects to forget in. None stands for all."""
    if project is None and session is not None and not context.named:
        return None  # a session's id is enough to tell which is meant
    if project is not None:
        context = context.in_project(project)
    if context.visible is None:
        return None
    # Global and related records are seen from here, but they are not this project's to erase.
    own = context.place.names if context.place else []
    return own if context.project else [*own, None]


def _erase(db: Database, to_erase: Sequence[Record]) -> None:
    """Delete records with their digests and event logs. Call this in a transaction."""
    standing = [one.id for one in to_erase if isinstance(one, Note) and one.status != "superseded"]
    lineages = records.lineages_of(db, standing)
    db.note_erasure()
    digests.drop(db, to_erase)
    remove_records(db, to_erase)
    # An older version by another agent is not erased, but it must not become current again.
    if uncovered := records.current_versions(db, lineages):
        records.save(db, [note.replace(status="retired", pinned=False) for note in uncovered])
    event_logs.remove({run.session for run in to_erase if run.kind == "run" and run.session})
