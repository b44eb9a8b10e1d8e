"""Keep the playbook's lines up to date with the runs.

A run leaves a sighting under each topic that it bears on. A topic's lines follow from its latest
sightings alone, so their cost does not grow with the history, and every store that has the same
runs has the same lines, in whatever order the runs came.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from hardwon.core import clock
from hardwon.learn import choices
from hardwon.learn.playbook import checks, habits, lines, trap_sightings, traps, usage, wishes
from hardwon.learn.playbook.line_drafts import Draft, Sighting
from hardwon.records import Note, Record, Run, derived_id
from hardwon.store.database import Database, Row
from hardwon.store.filters import Filter
from hardwon.store.queries import playbook as tables
from hardwon.store.queries import projects, records
from hardwon.store.table import text_as_stored

WINDOWS = {"check": 60, "trap": 60, "habit": 400, "pass": 200}
"""How many of a topic's latest sightings are read."""
EVIDENCE = 5
"""How many runs a line cites."""
KEPT_RANK = 1_000
"""The rank of a line that is kept only because a person reworded or pinned it."""


Sightings = Mapping[str, Mapping[str, Any]]


def sightings_of(run: Run) -> Sightings:
    """What a run shows for the playbook, by kind of line and by subject."""
    uses = usage.uses(run)
    asked = wishes.of_run(run)
    return {
        "check": checks.sightings(run, uses),
        "trap": trap_sightings.sightings(run, uses),
        "habit": {"": asked} if asked else {},
        "pass": dict.fromkeys(usage.passes(run, uses)),
    }


def learn(
    db: Database, runs: Sequence[Run], seen_in: Callable[[Run], Sightings] = sightings_of
) -> set[str]:
    """Replace the sightings of these stored runs, and return the topics to `review`."""
    ids = [run.id for run in runs]
    touched = topics_of(db, runs)
    tables.SIGHTINGS.delete(db, "run", ids)
    rows = [row for run in runs if run.status != "open" for row in _rows(run, seen_in(run))]
    tables.SIGHTINGS.put(db, rows)
    return touched | {row["topic"] for row in rows}


def topics_of(db: Database, changed: Sequence[Record]) -> set[str]:
    """The topics that may change with these records: runs, and lines themselves."""
    runs = {record.id for record in changed if isinstance(record, Run)}
    runs |= records.replaced_by(db, [record for record in changed if record.id in runs])
    own = {note.metadata["topic"] for note in changed if lines.kind_of(note)}
    return own | (tables.topics_of(db, runs) if runs else set())


def texts(db: Database, topics: Collection[str]) -> dict[str, str]:
    """By id, the text of each stored line of these topics."""
    ids = [row["id"] for row in tables.lines_of(db, topics)] if topics else []
    return {id: line.text for id, line in records.get_many(db, ids).items()} if ids else {}


def reconsider(db: Database, changed: Iterable[Record]) -> None:
    """Review the lines among these records, which were rated or came from another store."""
    if notes := [record for record in changed if lines.kind_of(record)]:
        known = {row["id"] for row in tables.lines_of(db, topics_of(db, notes))}
        tables.LINES.put(db, [_line_row(note, None) for note in notes if note.id not in known])
        review(db, topics_of(db, notes))


def clear(db: Database) -> set[str]:
    """Drop every sighting, and return the topics that have lines."""
    found = records.find(db, Filter(kinds=["note"], type="insight"))
    notes = [note for note in found if lines.kind_of(note)]
    tables.clear(db)
    tables.LINES.put(db, [_line_row(note, None) for note in notes])
    return topics_of(db, notes)


def review(db: Database, touched: Collection[str]) -> None:
    """Make, rewrite, retire or drop the lines of these topics."""
    passes = {topic for topic in touched if _kind_of(topic) == "pass"}
    topics = (set(touched) - passes) | (tables.watching(db, passes) if passes else set())
    if not topics:
        return
    passed: dict[str, list[tuple[int, str]]] = {}
    due: dict[str, tuple[Note, str | None]] = {}
    for topic in sorted(topics):
        project, drafts = _drafts(db, topic)
        for draft in _unforgotten(db, _kind_of(topic), project, drafts):
            note = _note_of_draft(db, topic, project, draft)
            watched = _topic("pass", project, draft.watches) if draft.watches else None
            if watched and watched not in passed:
                passed[watched] = tables.latest_sessions(db, watched, WINDOWS["pass"])
            if watched and draft.is_outlived(passed[watched]):
                note.status = "retired"
            due[note.id] = note, watched
    _store(db, topics, due)


def drafts_by_line(db: Database, topic: str) -> dict[str, Draft]:
    """A topic's lines by their ids, each with all the sightings that it rests on."""
    project, drafts = _drafts(db, topic)
    return {derived_id(_kind_of(topic), project, draft.subject): draft for draft in drafts}


def review_projects(db: Database, names: Collection[str | None]) -> None:
    """Review every line of these projects, which may be given by former names.

    A line can depend on another that is not stored: one that was forgotten under a former name of
    the project, or a habit that was rated in another store. Its topic cannot be told from its id.
    """
    present = projects.projects_of(db, list(filter(None, names))).values()
    review(db, tables.topics_in(db, [*names, *present]) if names else ())


def ids_under(db: Database, project: str, other: str) -> dict[str, str]:
    """For the id of each line that a project's runs give, the id that it has in another project."""
    return {
        id: derived_id(_kind_of(topic), other, draft.subject)
        for topic in tables.topics_in(db, [project])
        for id, draft in drafts_by_line(db, topic).items()
    }


def _rows(run: Run, found: Sightings) -> Iterator[Row]:
    """The rows to store for a run: one for each topic that it showed something about."""
    session = derived_id(run.session or run.id)
    row = {"run": run.id, "session": session, "created": clock.to_ms(run.created)}
    for kind, subjects in found.items():
        for subject, data in subjects.items():
            lasting = kind == "habit" and any(wish.strength == wishes.RULE for wish in data)
            topic = _topic(kind, run.project, subject)
            model = "" if kind == "habit" else None
            yield row | {"topic": topic, "lasting": int(lasting), "data": data, "model": model}


def _drafts(db: Database, topic: str) -> tuple[str | None, list[Draft]]:
    """A topic's project, and the lines that its sightings give."""
    kind = _kind_of(topic)
    if kind not in lines.KINDS:
        return None, []
    rows = tables.latest(db, topic, WINDOWS[kind])
    if not rows:
        return None, []
    if kind == "habit" and len(rows) == WINDOWS[kind]:
        recent = {row["run"] for row in rows}
        lasting = tables.latest(db, topic, WINDOWS[kind] // 2, lasting=True)
        rows += (row for row in lasting if row["run"] not in recent)
    project = rows[0]["project"]
    seen = [Sighting(row["run"], row["session"], row["created"], row["data"]) for row in rows]
    if kind == "habit":
        alike = [pair for row in rows for pair in row["alike"]]
        return project, habits.drafts(seen, alike, partial(_touched_by_people, db, project))
    return project, checks.drafts(seen) if kind == "check" else traps.drafts(seen)


def _unforgotten(db: Database, kind: str, project: str | None, drafts: list[Draft]) -> list[Draft]:
    """The drafts, less those that were forgotten while the project had another name."""
    names = projects.names_of(db, project) if project and drafts else []
    ids = {derived_id(kind, name, one.subject): one.subject for name in names for one in drafts}
    gone = {ids[id] for id in records.forgotten(db, ids)} if ids else set()
    return [draft for draft in drafts if draft.subject not in gone]


def _touched_by_people(db: Database, project: str | None, subjects: Iterable[str]) -> set[str]:
    """Those of the subjects whose habits somebody has edited, rated or forgotten."""
    by_id = {derived_id("habit", project, subject): subject for subject in subjects}
    return {by_id[id] for id in tables.touched_by_people(db, by_id)}


def _note_of_draft(db: Database, topic: str, project: str | None, draft: Draft) -> Note:
    kind, text = _kind_of(topic), text_as_stored(db, draft.text)
    return Note(
        id=derived_id(kind, project, draft.subject),
        type="insight",
        text=text,
        project=project,
        created=clock.from_ms(draft.sightings[0].created),
        evidence=list(dict.fromkeys(sighting.run for sighting in draft.sightings))[:EVIDENCE],
        metadata={
            "derived": kind,
            "sessions": draft.sessions,
            "rank": draft.rank,
            "topic": topic,
            "lesson": derived_id(kind, draft.lesson or draft.subject),
            "digest": derived_id(text),
        },
    )


def _store(db: Database, topics: Collection[str], due: dict[str, tuple[Note, str | None]]) -> None:
    """Store the lines that are `due` for these topics, with people's edits, and drop the rest."""
    filed = {row["id"]: row for row in tables.lines_of(db, topics)}
    stored = records.get_many(db, filed.keys() | due.keys())
    present = {id: note for id, note in stored.items() if isinstance(note, Note)}
    derivable = {id: due[id][0] if id in due else None for id in sorted({*present, *due})}
    notes = choices.apply(db, derivable, present)
    if dropped := [id for id, note in notes.items() if note is None]:
        records.delete(db, dropped)
    kept = [_as_kept(note, id in due) for id, note in notes.items() if note]
    saved = set(present)
    if changed := [note for note in kept if note != present.get(note.id)]:
        saved.update(note.id for note in records.save_derived(db, changed))
    rows = (_line_row(*due[id]) for id in due if id in saved)
    tables.LINES.put(db, [row for row in rows if row != filed.get(row["id"])])


def _as_kept(note: Note, is_due: bool) -> Note:
    """The note to store: active if pinned, and with no sessions if only a person keeps it."""
    if not is_due:
        figures = {"sessions": 0, "rank": KEPT_RANK}
        return note.replace(metadata=note.metadata | figures, status="active")
    return note.replace(status="active") if note.pinned else note


def _line_row(note: Record, watches: str | None) -> Row:
    """The row that files a line under its topic, with the topic of passes that may retire it."""
    topic = note.metadata["topic"]
    return {"id": note.id, "project": note.project, "topic": topic, "watches": watches}


@lru_cache(maxsize=1024)
def _topic(kind: str, project: str | None, subject: str) -> str:
    """The key under which sightings of one kind, project and subject are stored."""
    return f"{kind} {derived_id(project, subject)}"


def _kind_of(topic: str) -> str:
    """The kind of a topic, which is its first word: check, trap, habit or pass."""
    return topic.partition(" ")[0]
