"""Pinned notes: priorities, numbered principles and long-term facts."""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.capture import notes
from hardwon.core import limits
from hardwon.records import Note
from hardwon.scope.context import Context
from hardwon.store.database import Database
from hardwon.store.filters import Filter
from hardwon.store.queries import numbers, records
from hardwon.store.table import text_as_stored

ROLES = ("priority", "principle", "fact")
ROLE_KEY = "curated"
"""The metadata key that holds a note's role."""


def role_of(note: Note) -> str:
    """A note's role: priority, principle, digest or fact."""
    if principle_number(note.key):
        return "principle"
    mark = note.metadata.get(ROLE_KEY)
    return str(mark) if mark in ("priority", "digest") else "fact"


def pinned(context: Context) -> list[Note]:
    """Priorities by rank, principles by number, then facts, the newest first."""
    found = records.find(context.db, context.only(pinned=True))
    standing = [note for note in found if isinstance(note, Note) and note.status == "active"]
    return sorted(standing, key=_sort_key)


def loaded(context: Context) -> list[Note]:
    """The pinned notes for a session's start: struck ones left out, those marked wrong last."""
    return sorted((note for note in pinned(context) if not note.is_struck), key=lambda n: n.wrong)


def pin(context: Context, text: str, role: str = "fact", *, evidence: Sequence[str] = ()) -> Note:
    """Pin a statement. If it is pinned already, that note gains the evidence and is returned."""
    db = context.db
    limits.check_choice("role", role, ROLES)
    kind = "insight" if role == "principle" else "observation"
    note = notes.draft(context, text, kind, pinned=True, evidence=evidence)
    with db.transaction():
        peers = [peer for peer in pinned(context) if role_of(peer) == role]
        wanted = text_as_stored(db, text).strip()
        if same := next((peer for peer in peers if peer.text.strip() == wanted), None):
            links = list(dict.fromkeys([*same.evidence, *note.evidence]))
            return records.save(db, [same.replace(evidence=links)])[0]
        if role == "principle":
            note.key = f"P{_next_principle_number(db, context.project)}"
            note.metadata = {ROLE_KEY: role}  # `renumber` changes only a number that we chose
        elif role == "priority":
            last = max((_sort_key(peer)[1] for peer in peers), default=0)
            note.metadata = {ROLE_KEY: role, "rank": last + 1}
        return notes.write(db, [note])[0]


def renumber(db: Database) -> None:
    """After a merge, give a new number to the later of two principles that share one.

    Otherwise the later principle would be taken for a new version of the earlier, and hide it.
    """
    with db.transaction():
        found = records.get_many(db, numbers.contested(db, "P")).values()
        taken = set()
        for note in sorted(found, key=lambda note: (note.created, note.id)):
            if not principle_number(note.key):
                continue
            if (note.project, note.key) in taken and note.metadata.get(ROLE_KEY) == "principle":
                free = _next_principle_number(db, note.project)
                records.save(db, [note.replace(key=f"P{free}")])
            taken.add((note.project, note.key))


def _next_principle_number(db: Database, project: str | None) -> int:
    # Every project sees a global principle, so its number must be free in all of them.
    only = Filter(projects=None if project is None else [project, None], superseded=True)
    used = numbers.in_use(db, "P", only)
    used += (key for _, key in numbers.retired(db, "P", only.projects))
    return 1 + max(map(principle_number, used), default=0)


def principle_number(key: str | None) -> int:
    """The 7 of ``P7``; 0 for any other key, such as the date in ``P20260309``."""
    digits = key[1:] if key and key.startswith("P") else ""
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 8 else 0


def _sort_key(note: Note) -> tuple[int, int]:
    """The sort key for `pinned`: priorities by rank, then principles by number, then facts."""
    if number := principle_number(note.key):
        return 1, number
    if role_of(note) != "priority":
        return 2, 0
    rank = note.metadata.get("rank")
    return 0, rank if isinstance(rank, int) else 0
