"""Choose the few records worth a place in a prompt, or none."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from hardwon.context import Context
from hardwon.recall import entries, search
from hardwon.recall.hits import Hit
from hardwon.recall.match import Match
from hardwon.recall.ranking import Attempts
from hardwon.records import Note, Record, Run, Value, derived_id
from hardwon.store import attempts, records
from hardwon.store.database import Database
from hardwon.text import everyday, weights

CHARS_PER_TOKEN = 4
LEAST_SHARE = 0.4
"""Beside the best match, one with less than this share of its relevance only distracts."""

_RECALLED = ("run", "note", "experiment")


class Briefing(Value):
    """Text for a prompt: `str()` gives it, and it is empty and false if there is nothing to say."""

    text: str = ""
    hits: list[Hit] = []

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def tokens(self) -> int:
        return count_tokens(self.text)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"tokens": self.tokens}


def count_tokens(text: str) -> int:
    return -(-len(text) // CHARS_PER_TOKEN)


def recall(
    context: Context,
    task: str,
    top_k: int | None = None,
    max_tokens: int | None = None,
    *,
    without: Collection[str] = (),
    session: str | None = None,
) -> Briefing:
    """Brief `task`, leaving out the records in `without` and the runs of `session`."""

    def allow(record: Record) -> bool:
        own = session is not None and record.session == session
        return not own and not record.is_struck and record.status not in ("open", "retired")

    task = search.cut(task)
    counts = weights.counts(task)
    if everyday.is_chatter(counts):
        return Briefing()
    settings = context.db.settings
    top_k = settings.top_k if top_k is None else top_k
    room = (settings.max_tokens if max_tokens is None else max_tokens) * CHARS_PER_TOKEN
    only = context.only(kinds=_RECALLED)
    groups = search.ranked(
        context, task, only, top_k, counts=counts, admit=Match.is_relevant, allow=allow
    )
    groups = _each_lesson_once(context.db, groups)
    least = LEAST_SHARE * max((group.relevance for group in groups), default=0)
    close = [group for group in groups if group.relevance >= least]
    fresh = [g for g in close if not any(record.id in without for _, record in g.members)]
    text, shown = entries.compose(fresh[:top_k], room)
    return Briefing(text=text, hits=[search.as_hit(group) for group in shown])


def _each_lesson_once(db: Database, groups: list[Attempts]) -> list[Attempts]:
    """Put skills in the place of their runs, and drop the anti-patterns whose runs are here."""
    runs = {r.id for group in groups for _, r in group.members if isinstance(r, Run)}
    chosen: dict[str, Attempts] = {}
    for group in groups:
        best = group.best
        if isinstance(best, Note) and "derived" in best.metadata and runs & set(best.evidence):
            continue
        graduates = [record.id for _, record in group.members if record.status == "graduated"]
        for intent in sorted(attempts.intents(db, graduates)) if graduates else ():
            skill = records.get(db, derived_id("skill", intent))
            if skill is not None and skill.status == "active":
                group = group.led_by(skill)
                break
        chosen.setdefault(group.best.id, group)
    return list(chosen.values())
