"""Write notes, and check the arguments that notes and runs have in common."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from hardwon.core import clock, limits
from hardwon.errors import InvalidInput
from hardwon.records import Note, Record, new_id
from hardwon.records.note import NOTE_TYPES
from hardwon.scope import lookup
from hardwon.scope.context import Context
from hardwon.store.database import Database
from hardwon.store.exceptions import retried
from hardwon.store.filters import Filter
from hardwon.store.queries import curation, records
from hardwon.store.table import as_stored
from hardwon.text import markers

R = TypeVar("R", bound=Record)

_ARGUMENTS = ("content", "type", "key", "metadata", "pinned", "agent", "shared", "evidence")


def draft(
    context: Context,
    content: str,
    type: str = "observation",
    key: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    pinned: bool | None = False,
    agent: str | None = None,
    shared: bool = False,
    evidence: Sequence[str] = (),
) -> Note:
    """Check the arguments, and build a note without storing it."""
    return Note(
        id=new_id(),
        text=limits.check_text("a note's content", content),
        type=limits.check_choice("note type", type, NOTE_TYPES),
        key=limits.check_name("key", key),
        metadata=check_metadata(metadata),
        pinned=bool(pinned),
        project=None if shared else context.project,
        agent=limits.check_name("agent", agent) or context.agent,
        evidence=limits.check_ids("evidence", evidence),
        created=clock.now(),
    )


def write_many(context: Context, entries: Iterable[Mapping[str, Any]]) -> list[Note]:
    """Check and store several notes, all or none. Each entry holds the arguments of `draft`."""
    drafts, keep_pin = [], set()
    for number, entry in enumerate(entries, 1):
        try:
            if not isinstance(entry, Mapping) or "content" not in entry:
                raise InvalidInput("it must be an object with 'content'")
            for name in entry:
                limits.check_choice("field", name, _ARGUMENTS)
            drafts.append(draft(context, **entry))
        except InvalidInput as error:
            raise InvalidInput(f"note {number}: {error}. Nothing was written") from None
        if entry.get("pinned", False) is None:
            keep_pin.add(drafts[-1].id)
    return write(context.db, drafts, keep_pin)


@retried
def write(db: Database, drafts: Sequence[Note], keep_pin: Collection[str] = ()) -> list[Note]:
    """Store notes, each superseding the previous note under its key.

    A note whose id is in `keep_pin` inherits the previous note's pin.
    """
    with db.transaction():
        if keep_pin:
            drafts = _with_inherited_pins(db, drafts, keep_pin)
        return records.save(db, as_newest(db, drafts))


@retried
def replace_unchanged(
    db: Database, note: Note, keep_pin: Collection[str], since: lookup.Moment
) -> Note:
    """`write` one note, unless the one that it would supersede changed after `since`."""
    if note.key is None:
        raise InvalidInput("if_unchanged_since needs a key: without one, nothing is replaced")
    with db.transaction():
        same_key = Filter(kinds=["note"], key=as_stored(db, note.key), projects=[note.project])
        for present in records.find(db, same_key, limit=1):
            lookup.check_unchanged(present, since)
        return write(db, [note], keep_pin)[0]


def _with_inherited_pins(
    db: Database, drafts: Sequence[Note], keep_pin: Collection[str]
) -> list[Note]:
    lineages = [note.lineage() for note in drafts]
    pins = dict.fromkeys(curation.pinned_lineages(db, set(filter(None, lineages))), True)
    pinned = []
    for note, lineage in zip(drafts, lineages, strict=True):
        if lineage:
            pins[lineage] = pins.get(lineage, False) if note.id in keep_pin else note.pinned
        pinned.append(note.replace(pinned=pins[lineage]) if lineage else note)
    return pinned


def as_newest(db: Database, drafts: Sequence[R]) -> list[R]:
    """Date each record after those it is to supersede, even if the clock stands still or jumps."""
    lineages = [record.lineage() for record in drafts]
    latest = records.latest_times(db, set(filter(None, lineages))) if any(lineages) else {}
    dated = []
    for record, lineage in zip(drafts, lineages, strict=True):
        if lineage:
            latest[lineage] = max(clock.to_ms(record.created), latest.get(lineage, 0) + 1)
        dated.append(record.replace(created=clock.from_ms(latest[lineage])) if lineage else record)
    return dated


def check_task(task: str) -> str:
    """Check a task's text, and return it without any briefing that was put in front of it."""
    return limits.check_text("the task", markers.strip(limits.check_text("the task", task)).strip())


def check_metadata(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
    if metadata is None:
        return {}
    if not isinstance(metadata, Mapping):
        raise InvalidInput("metadata must be a JSON object")
    limits.check_json("metadata", dict(metadata))
    return dict(metadata)
