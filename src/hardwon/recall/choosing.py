"""Decide, for each relevant record, whether it gets an entry and what that holds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cache

from hardwon.recall import run_lessons
from hardwon.recall.entries import Entry, title
from hardwon.recall.excerpts import excerpt
from hardwon.recall.keywords import Keywords
from hardwon.recall.outdated import Outdated
from hardwon.recall.ranking import Attempts, same_task, task_terms
from hardwon.records import JournalLine, Note, Run, derived_id
from hardwon.store import attempts, records
from hardwon.store.database import Database
from hardwon.text.terms import terms

LEAST_SHARE = 0.4
"""Beside the best match, one with less than this share of its relevance only distracts."""
CLOSE = 0.2
"""The keyword cosine, over the telling terms of the two tasks alone, of a close match."""
SAME = 0.5
TASK_CHARS = 600
ROUTINE = 3
"""From so many runs on, a task that changes nothing is one that needs no introduction."""
GROUPS_WEIGHED = 10


class Chooser:
    def __init__(
        self,
        keywords: Keywords,
        likely_files: Sequence[str],
        outdated: Outdated,
        playbook: Callable[[], Sequence[Note]],
        *,
        is_chore: bool,
    ) -> None:
        self._db = keywords.db
        self._weights = keywords.telling
        self._likely_files = likely_files
        self._outdated = outdated
        self._playbook = cache(playbook)
        self._is_chore = is_chore

    def entries(self, groups: list[Attempts], most: int, seen: Collection[str]) -> list[Entry]:
        """At most `most` entries, the best first, without the records that were `seen`."""
        groups = _each_lesson_once(self._db, groups)
        chosen: list[Entry] = []
        best = 0.0
        for group in groups[: most + GROUPS_WEIGHED]:
            if len(chosen) == most or group.relevance < LEAST_SHARE * best:
                break
            if any(record.id in seen for _, record in group.members):
                best = max(best, group.relevance)
            elif (entry := self._entry(group)) and _adds(entry, chosen):
                best = max(best, group.relevance)
                chosen.append(entry)
        return _newer_first(chosen)

    def _entry(self, group: Attempts) -> Entry | None:
        record = group.best
        if isinstance(record, Run):
            # If the best attempt is out of date, another may speak for the task.
            led = (group.led_by(run) for _, run in group.members[:3] if isinstance(run, Run))
            found = []
            for entry in filter(None, map(self._run_entry, led)):
                if not entry.outdated:
                    return entry
                found.append(entry)
            return found[0] if found and not record.is_captured else None
        derived = record.metadata.get("derived")
        if derived in ("check", "trap", "habit"):
            is_told = derived != "check" and any(n.id == record.id for n in self._playbook())
            return Entry(group=group) if is_told and not self._is_chore else None
        text = excerpt(record.text, group.match.shared)
        if derived and run_lessons.is_harmful(text):
            return None
        return Entry(group=group, outdated=self._outdated.reason(text, record))

    def _run_entry(self, group: Attempts) -> Entry | None:
        run, *others = [record for _, record in group.members if isinstance(record, Run)]
        if run.is_captured and self._is_chore:
            return None
        closeness = self._closeness(group, run)
        if 2 * sum(bool(attempt.files) for attempt in (run, *others)) > len(others):
            # Tasks can be worded alike and yet be about different code.
            is_close = closeness >= CLOSE and not {*run.files[:3]}.isdisjoint(self._likely_files)
            is_same, is_enough = False, is_close and self._likely_files[0] in run.files
        else:
            is_close, is_same = closeness >= CLOSE, closeness >= SAME
            is_enough = is_same and group.count < ROUTINE
        lessons, outdated = [], ""
        for label, text in run_lessons.of(
            run, others, self._weights, is_close=is_close, is_same=is_same
        ):
            if reason := self._outdated.reason(text, run):
                outdated = reason
            if not reason or not run.is_captured:
                lessons.append((label, text))
        if run.is_captured and not lessons and not is_enough:
            return None
        if self._outdated.lost_its_files(run):
            outdated = "its files are gone"
        elif run.is_captured and lessons:
            outdated = ""
        outdated = outdated or self._outdated.reason(title(run), run)
        return Entry(group=group, lessons=lessons, outdated=outdated)

    def _closeness(self, group: Attempts, run: Run) -> float:
        """Much of a match may be manners ("can you take a look"), or lie in the run's details."""
        shared = self._weights.keys() & group.match.shared & set(terms(run.task[:TASK_CHARS]))
        return sum(group.match.shared[term] for term in shared) if len(shared) > 1 else 0.0


def _adds(entry: Entry, chosen: Sequence[Entry]) -> bool:
    """Whether it says more than the entries so far."""
    record = entry.group.best
    if isinstance(record, JournalLine):
        own = task_terms(record.text)
        return not any(same_task(own, task_terms(other.group.best.text)) for other in chosen)
    if not isinstance(record, Run) or not record.is_captured:
        return True
    if entry.lessons:
        return not {*entry.lessons} <= {lesson for other in chosen for lesson in other.lessons}
    return sum(isinstance(other.group.best, Run) for other in chosen) < 2


def _newer_first(chosen: list[Entry]) -> list[Entry]:
    """Move each run behind a later one that overtook it, by changing most of its files again."""
    ordered: list[Entry] = []
    for entry in chosen:
        behind = (at for at, other in enumerate(ordered) if _overtook(entry, other))
        ordered.insert(next(behind, len(ordered)), entry)
    return ordered


def _overtook(entry: Entry, other: Entry) -> bool:
    new, old = entry.group.best, other.group.best
    if new.wrong or entry.outdated:
        return False
    if other.outdated:
        return True
    if not isinstance(new, Run) or not isinstance(old, Run) or new.outcome == "failure":
        return False
    return new.created > old.created and 2 * len({*new.files} & {*old.files}) > len(old.files)


def _each_lesson_once(db: Database, groups: list[Attempts]) -> list[Attempts]:
    """Put skills in the place of their runs, and drop the anti-patterns whose runs are here."""
    runs = {r.id for group in groups for _, r in group.members if isinstance(r, Run)}
    chosen: dict[str, Attempts] = {}
    for group in groups:
        best = group.best
        is_summary = best.metadata.get("derived") in ("skill", "anti-pattern")
        if isinstance(best, Note) and is_summary and runs & set(best.evidence):
            continue
        graduates = [record.id for _, record in group.members if record.status == "graduated"]
        for intent in sorted(attempts.intents(db, graduates)) if graduates else ():
            skill = records.get(db, derived_id("skill", intent))
            if skill is not None and skill.status == "active":
                group = group.led_by(skill)
                break
        chosen.setdefault(group.best.id, group)
    return list(chosen.values())
