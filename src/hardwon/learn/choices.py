"""Keep people's edits of skills, anti-patterns and playbook lines apart from what is derived.

A derived note follows from the runs and from the *choice* stored for it. A choice holds the fields
that a person set, and a copy of the note as it read then. That copy is used when the runs no longer
give the note, so every store shows the same text.
"""

from collections.abc import Collection, Mapping, Sequence

from hardwon.records import Note, Record, derived_id
from hardwon.records.record import STORES_OWN
from hardwon.store.database import Database, Row
from hardwon.store.queries import choices, records
from hardwon.store.queries.shared import stamp_of

CHOSEN = ("text", "type", "pinned", "status")
"""The fields of a derived note that a person can set."""


def apply(
    db: Database, from_runs: Mapping[str, Note | None], stored: Mapping[str, Record]
) -> dict[str, Note | None]:
    """For each id, the note that the runs give, with any choice applied; None if there is none.

    A note that has not changed compares equal to its version in `stored`.
    """
    from_edits(db, stored)
    chosen = choices.read(db, from_runs)
    found = {}
    for id, note in from_runs.items():
        note = _applied(chosen[id], note) if id in chosen else note
        if note and id in stored:
            note = note.replace(**{name: getattr(stored[id], name) for name in STORES_OWN})
        found[id] = note
    return found


def from_edits(db: Database, ids: Collection[str], *, imported: bool = False) -> None:
    """Store as choices the edits that people made to the notes with these ids.

    An `imported` note came without the steps that it was derived from, so its text is a choice too.
    """
    if not (rows := choices.edited_notes(db, ids) if ids else []):
        return
    held = choices.read(db, [row["id"] for row in rows])
    adopted = []
    for row in map(of_note, rows):
        if imported:
            row["edits"]["text"] = row["updated"]
        # An edit beats the choice that it was made to, even if this machine's clock is slow.
        for name, at in held.get(row["id"], {}).get("edits", {}).items():
            own = row["edits"].get(name)
            row["edits"][name] = max(own, at + 1) if own else at
        del row["writer"]
        adopted.append(row)
    choices.CHOICES.put(db, adopted)
    choices.mark_derived(db, [row["id"] for row in rows])


def of_note(row: Row) -> Row:
    """Turn an edited note's row into a choice. Format 1 did not record which fields were edited."""
    is_reworded = row["data"]["metadata"].get("digest") != derived_id(row["text"])
    undated = dict.fromkeys(["pinned", "text"] if is_reworded else ["pinned"], 0)
    noted = {name: at for name, at in (row["edits"] or {}).items() if name in CHOSEN}
    return row | {"edits": undated | noted}


def merge(db: Database, rows: Sequence[Row]) -> set[str]:
    """Take in another store's choices, and return the ids of the notes to reconsider."""
    ids = {row["id"] for row in rows}
    from_edits(db, ids)
    gone, held = records.forgotten(db, ids), choices.read(db, ids)
    news = []
    for row in rows:
        ours = held.get(row["id"])
        if row["id"] in gone or (ours and stamp_of(ours) == stamp_of(row)):
            continue
        earlier, later = sorted([ours or row, row], key=stamp_of)
        if both := records.merge_versions(earlier, later):
            news.append(both)
        elif later is row:
            news.append(row)
    ids = {row["id"] for row in news}
    # A review only looks at stored notes, so store these. It drops any that it should not keep.
    absent = ids - records.get_many(db, ids).keys()
    records.save_derived(db, [_note_of_row(row) for row in news if row["id"] in absent])
    choices.CHOICES.put(db, news)
    choices.touch(db, ids)
    return ids | redact(db)


def redact(db: Database) -> set[str]:
    """Remove forgotten runs, and text that may quote them, from the choices. Return those changed.

    Every store does the same when it hears of the forgetting, so the rows keep their stamps.
    """
    rows = choices.read(db).values()
    cited = {id for row in rows for id in row["data"].get("evidence", ())}
    gone = records.forgotten(db, cited) if cited else set()
    quoting = [row for row in rows if gone.intersection(row["data"].get("evidence", ()))]
    for row in quoting:
        row["data"]["evidence"] = [id for id in row["data"]["evidence"] if id not in gone]
        row["text"] = row["text"] if "text" in row["edits"] else ""
    if quoting:
        choices.CHOICES.put(db, quoting)
    return {row["id"] for row in quoting}


def refresh_copies(db: Database) -> None:
    """Copy each note into its choice as it now reads. Call it when runs have been forgotten.

    A note may have quoted a run that it did not cite, and its old copy would keep those words.
    """
    held = choices.read(db)
    if rows := [
        records.to_row(note, held[id]["origin"])
        | {name: held[id][name] for name in ("edits", "updated", "status")}
        for id, note in (records.get_many(db, held) if held else {}).items()
        if note.text != held[id]["text"]
    ]:
        choices.CHOICES.put(db, rows)


def _applied(choice: Row, from_runs: Note | None) -> Note | None:
    """The note with the chosen fields. With no note, the choice's copy if reworded or pinned."""
    chosen = _note_of_row(choice)
    if from_runs is not None:
        edited = {name: getattr(chosen, name) for name in CHOSEN if name in choice["edits"]}
        return from_runs.replace(**edited)
    if "status" not in choice["edits"]:
        chosen.status = "active"
    return chosen if "text" in choice["edits"] or (chosen.pinned and chosen.text) else None


def _note_of_row(row: Row) -> Note:
    note = records.from_row(row)
    assert isinstance(note, Note)
    return note
