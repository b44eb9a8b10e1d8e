"""From an error to the fixes that suit it, or to none. Hooks wait for this."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from hardwon.context import Context
from hardwon.learn.fixes import actions, corrections
from hardwon.records import Fix
from hardwon.store import fixes as tables
from hardwon.store import records
from hardwon.store.table import as_stored
from hardwon.text import markers
from hardwon.text.shorten import clip, counted, one_line
from hardwon.toolchains import failures, symptoms
from hardwon.toolchains.command_line import base_name

CAUSES_ASKED = 5
MOST_WEIGHED = 100
"""Of the fixes for one error: a linter's complaint gets another with each edit."""
ADVICE_CHARS = 420
"""For one remedy."""


class Question:
    """An error as it was asked about: one line, or all that a step printed."""

    def __init__(self, output: str, action: str | None, causes: Sequence[str]) -> None:
        self.output = output
        self.action = action
        self.lines = {failures.signature(line): line for line in reversed(causes)}
        self.signatures = list(dict.fromkeys(map(failures.signature, causes)))
        self.endings = {end: own for own in self.signatures for end in symptoms.endings(own)}

    def wanted(self) -> list[str]:
        return [*self.signatures, *self.endings]

    def choose(self, filed: Iterable[tuple[str, Fix]], limit: int, dead_ends: bool) -> list[Fix]:
        """The best of the fixes that are filed under the `wanted` signatures."""
        matches: dict[str, tuple[int, Fix]] = {}
        for key, fix in filed:
            # Two errors that only end alike are not the same error.
            own = key if key in self.lines else self.endings[key] if key == fix.signature else None
            if own is not None and self._suits(fix, self.lines[own]):
                distance = 2 * self.signatures.index(own) + (own != fix.signature)
                matches[fix.id] = (distance, fix)
        ranked = sorted(
            matches.values(),
            key=lambda match: (
                match[1].status != "verified",
                match[1].wrong,
                match[0],
                -self._promise(match[1]),
                -match[1].created.timestamp(),
                match[1].id,
            ),
        )
        best: dict[tuple[str, str], Fix] = {}
        for _, fix in ranked:
            if dead_ends or fix.status == "verified":
                best.setdefault((fix.way, fix.gist), fix)
        return list(best.values())[:limit]

    def _suits(self, fix: Fix, line: str) -> bool:
        if fix.way == "retry" and self.action and fix.status == "dead_end":
            return actions.likeness(self.action, fix.action) > 0.8
        if fix.replaces and self.action:
            typed = {word.lower() for word in corrections.words(self.action)}
            if not all(word.lower() in typed for word in fix.replaces):
                return False
        if symptoms.is_missing_file(line):
            # A remedy that names the missing file is no use for another file.
            then, now = ({base_name(p) for p in failures.paths(e)} for e in (fix.error, line))
            if now and not then & now and any(name in fix.remedy for name in then):
                return False
        if fix.way != "correction" and symptoms.is_vague(fix.signature):
            here = symptoms.places(self.output[:20_000])
            if here and fix.places:
                return here[0] in fix.places
            return not self.action or actions.likeness(self.action, fix.action) > 0.6
        return True

    def _promise(self, fix: Fix) -> float:
        likeness = actions.likeness(self.action, fix.action) if self.action else 0
        is_there = any(base_name(file) in self.output for file in fix.files[:1])
        return fix.q + 0.2 * likeness + 0.1 * is_there


def find(
    context: Context,
    error: str,
    action: str | None = None,
    limit: int = 3,
    *,
    dead_ends: bool = False,
) -> list[Fix]:
    """The verified fixes for an error, best first; with `dead_ends`, then the other statuses."""
    db = context.db
    causes = failures.causes(markers.strip(error))[:CAUSES_ASKED]
    if not causes:
        return []
    with db.snapshot():
        question = Question(error, action, [as_stored(db, line) for line in causes])
        only = context.only(statuses=None if dead_ends else ["verified"])
        filed = tables.filed_under(db, question.wanted(), only, MOST_WEIGHED)
        found = records.get_many(db, {id for _, id in filed}) if filed else {}
    return question.choose(_fixes(filed, found), limit, dead_ends)


def advice(fixes: Sequence[Fix]) -> str:
    """A few framed lines for an agent that has just met the error; empty without fixes."""
    if not fixes:
        return ""
    lines = [f"# Met before: {one_line(fixes[0].error, 160)}"]
    for fix in fixes:
        remedy = clip(fix.remedy, ADVICE_CHARS).replace("\n", "\n  ")
        lines.append(f"- {fix.id} ({fix.created:%Y-%m-%d}, {standing(fix)}): {remedy}")
    return markers.frame("\n".join(lines))


def standing(fix: Fix) -> str:
    """A fix's record in a few words."""
    if fix.wrong:
        return f"{standing(fix.replace(wrong=0))}, {fix.wrong_label}"
    if fix.status == "flaky":
        return "flaky, passed with no change"
    if fix.status == "dead_end":
        return f"dead end, did not help in {counted(fix.failed, 'run')}"
    record = f"worked in {counted(fix.worked, 'run')}"
    record += f", failed in {fix.failed:,}" if fix.failed else ""
    return f"retired, {record}" if fix.status == "retired" else record


def _fixes(filed: Iterable[tuple[str, str]], found: Mapping[str, object]) -> list[tuple[str, Fix]]:
    return [(key, fix) for key, id in filed if isinstance(fix := found.get(id), Fix)]
