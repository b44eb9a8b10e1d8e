"""Word the chosen records as a briefing that fits its budget."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hardwon.recall.excerpts import excerpt
from hardwon.recall.ranking import Attempts
from hardwon.records import Experiment, Run
from hardwon.text import markers
from hardwon.text.shorten import one_line
from hardwon.text.weights import split_boilerplate

RUNS_HEADING = "# Past relevant runs"
NOTES_HEADING = "# Relevant notes"
LEAST_ENTRY_CHARS = 130
LEAST_LINE_CHARS = 50
FILES_NAMED = 3
TITLE_WORDS = 6
"""A first line of this many words can stand for its whole task."""

_DIAGNOSIS = r"\b(?:Root [Cc]ause|Problem|Issue)(?: \w++)?: "
_APPLAUSE = r"(?i)(?:(?:perfect|great|excellent|done|all (?:green|done|set|good))[.!]\s++)++"


def compose(groups: Sequence[Attempts], room: int) -> tuple[str, list[Attempts]]:
    """The briefing in at most `room` characters, and the groups that found a place in it."""
    for count in range(len(groups), 0, -1):
        shown = list(groups[:count])
        headings = [RUNS_HEADING if isinstance(g.best, Run) else NOTES_HEADING for g in shown]
        left = room - len(markers.frame("\n".join(set(headings)))) - count
        if left < LEAST_ENTRY_CHARS * count:
            continue
        # Short entries go first, and leave what they do not need to the long ones.
        written = [_entry(group, left) for group in shown]
        for done, at in enumerate(sorted(range(count), key=lambda at: len(written[at]))):
            if len(written[at]) > (share := left // (count - done)):
                written[at] = _entry(shown[at], share)
            left -= len(written[at])
        lines = []
        for heading in sorted(set(headings), key=(RUNS_HEADING, NOTES_HEADING).index):
            lines += [heading, *(e for h, e in zip(headings, written, strict=True) if h == heading)]
        return markers.frame("\n".join(lines)), shown
    return "", []


def _entry(group: Attempts, room: int) -> str:
    """A first line that says what and when, then the lesson on indented lines."""
    record = group.best
    label = f"- {record.id} ({record.created:%Y-%m-%d}, {_standing(group)}): "
    if isinstance(record, Run):
        title, lessons = _title(record.task), _run_lessons(group, record)
    elif isinstance(record, Experiment):
        title = f"{record.key} {record.title}"
        lessons = _labelled(
            Result=record.result, Principle=record.principle, Hypothesis=record.hypothesis
        )
    else:
        left = max(room - len(label), 2)
        return label + one_line(excerpt(record.text, group.match.shared, left), left)
    title_room = room - len(label) if not lessons else min(160, (room - len(label)) // 2)
    entry = label + one_line(title, min(title_room, 300))
    for done, lesson in enumerate(lessons):
        left = room - len(entry) - 3
        if left < LEAST_LINE_CHARS:
            break
        share = max(left // min(len(lessons) - done, 3), min(left, 110))
        entry += "\n  " + one_line(lesson, min(share, 400))
    return entry


def _standing(group: Attempts) -> str:
    record = group.best
    if isinstance(record, Run):
        standing = "outcome unknown" if record.outcome == "unknown" else record.outcome
    else:
        standing = record.type or f"{record.kind} {record.status}"
    if record.wrong:
        standing += f", {record.wrong_label}"
    elif record.q < 0 <= (record.reward or 0):  # it was later rewards that took it below zero
        standing += ", has not helped"
    if group.count == 1:
        return standing
    if not group.successes and not group.failures:
        return f"{standing}, {group.count} runs"
    if group.successes + group.failures < group.count:  # the others did not fail
        return f"{standing}, {group.count} runs: {group.successes} worked, {group.failures} failed"
    return f"{standing}, {group.successes} of {group.count} worked"


def _run_lessons(group: Attempts, run: Run) -> list[str]:
    """The most useful first, since the last may not fit."""
    attempts = (record for _, record in group.members if isinstance(record, Run))
    avoid = next((attempt.failure_pattern for attempt in attempts if attempt.failure_pattern), "")
    return _labelled(
        Worked=run.success_pattern,
        Avoid=avoid,
        Said=_gist(run.conclusion),
        Changed=_some(run.files),
        Evidence=run.evidence,
    )


def _title(task: str) -> str:
    own = split_boilerplate(task[:4000])[0]
    first = own.partition("\n")[0].strip()
    return first if len(first.split()) >= TITLE_WORDS and not first.endswith(":") else own


def _gist(conclusion: str) -> str:
    """An agent opens by praising its work, and only then says what was wrong."""
    if diagnosis := re.search(_DIAGNOSIS, conclusion[:500]):
        return conclusion[diagnosis.start() :]
    applause = re.match(_APPLAUSE, conclusion)
    return conclusion[applause.end() :] if applause else conclusion


def _some(files: Sequence[str]) -> str:
    more = len(files) - FILES_NAMED
    return ", ".join(files[:FILES_NAMED]) + (f" and {more} more" if more > 0 else "")


def _labelled(**parts: str | None) -> list[str]:
    """The parts that say something which no earlier one does."""
    lines: list[str] = []
    for label, text in parts.items():
        if text and not any(text in line for line in lines):
            lines.append(f"{label}: {text}")
    return lines
