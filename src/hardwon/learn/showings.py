"""Record what agents are shown. Hooks call this, so it imports little; `utility` gives rewards."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from hardwon.records import Fix, Note, Record, Run
from hardwon.store.database import Database
from hardwon.store.queries import injections, sent
from hardwon.store.queries.records import get_many
from hardwon.store.table import as_stored
from hardwon.text import markers
from hardwon.text.shorten import one_line

ORIENTING = ("start", "compact")
"""What is shown at these events was not chosen for a task, so no outcome rewards it."""


def add(
    db: Database,
    records: Iterable[Record | str],
    *,
    project: str | None,
    event: str,
    tokens: int,
    session: str | None = None,
    run: str | None = None,
    withheld: bool = False,
    text: str | None = None,
    sources: Sequence[str] = (),
    held_by: str | None = "",
) -> None:
    """Record that these records, or ids, were put into a prompt. That alone moves no score.

    Args:
        event: start, compact, prompt, failure, or run for a program's own run.
        tokens: The size of the text.
        session: The host's session. The run is then told from the time, once it is ingested.
        run: The id of the run that was briefed, if it is known.
        withheld: They would have been put there, had the session not been held out.
        text: What was sent. It is kept until one of the records, or of `sources`, is forgotten.
        sources: The ids of whatever else the text draws on.
        held_by: The subagent that got it, if any. None if the host will not keep the text.
    """
    given = {record if isinstance(record, str) else record.id: record for record in records}
    row = {"project": project, "event": event, "tokens": tokens, "session": session, "run": run}
    with db.transaction():
        id = injections.add(db, row | {"withheld": int(withheld)}, list(given), held_by)
        if not withheld:
            _keep_text(db, id, given, text, sources)


def title_of(record: Record) -> str:
    """A record in one short line: a run's intent or task, or any other record's text."""
    return one_line((record.intent or record.task) if isinstance(record, Run) else record.text, 120)


def _keep_text(
    db: Database, id: str, given: dict[str, Record | str], text: str | None, sources: Sequence[str]
) -> None:
    """Store the text that was sent, with the ids of all the records that it may quote."""
    # Another project's fix is handed over without its runs.
    shared = [id for id, one in given.items() if isinstance(one, Fix) and one.shared]
    unread = [*shared, *(id for id, one in given.items() if isinstance(one, str))]
    found = {**given, **get_many(db, unread)} if unread else given
    records = [record for record in found.values() if not isinstance(record, str)]
    body = text and markers.body_of(text)
    row = {
        "id": id,
        "text": body or text,
        "framed": int(bool(body)),
        "erased": 0,
        "records": [[record.id, record.kind, _derived_from(record)] for record in records],
        "titles": [title_of(record) for record in records],
        "sources": [*sources, *(one for one in found.values() if isinstance(one, str))],
    }
    sent.put(db, [row])


def _derived_from(record: Record) -> list[str]:
    """The ids of the records that this one may quote. A written note quotes no evidence."""
    if isinstance(record, Fix):
        return record.runs
    is_derived = "derived" in record.metadata or record.metadata.get("curated") == "digest"
    return record.evidence if isinstance(record, Note) and is_derived else []


def in_context(
    db: Database, session: str, subagent: str = "", *, orienting: bool = True
) -> set[str]:
    """The ids of the records in the context of a session, or of one of its subagents.

    Without `orienting`, only those that were shown for its tasks.
    """
    left_out = () if orienting else ORIENTING
    return injections.records_held(db, as_stored(db, session), subagent, left_out)


def context_lost(db: Database, session: str, subagent: str = "") -> None:
    """Note that a context was compacted or cleared, so that it may be told everything again."""
    injections.mark_lost(db, as_stored(db, session), subagent)
