"""Word the chosen records as a briefing that fits its budget."""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.recall.excerpts import excerpt
from hardwon.recall.ranking import Attempts
from hardwon.records import Experiment, Run, Value
from hardwon.text import markers
from hardwon.text.shorten import counted, one_line
from hardwon.text.weights import split_boilerplate

RUNS_HEADING = "# Past relevant runs"
NOTES_HEADING = "# Relevant notes"
FILES_LABEL = "Such tasks have changed: "
LEAST_ENTRY_CHARS = 130
LEAST_LINE_CHARS = 50
TITLE_CHARS = 110
TITLE_WORDS = 4
"""A first line of this many words can stand for its whole task."""


class Entry(Value):
    group: Attempts
    lessons: list[tuple[str, str]] = []
    """A run's labelled lessons. The last may not fit."""
    outdated: str = ""
    """Why it may no longer hold."""


def compose(
    chosen: Sequence[Entry], files: list[str], room: int
) -> tuple[str, list[Entry], list[str]]:
    """The briefing in at most `room` characters, and the entries and files with a place in it."""
    pointer = FILES_LABEL + ", ".join(files)
    if not files or len(pointer) > room // 3 or not pointer.isprintable():
        files, pointer = [], ""
    for count in range(len(chosen), 0, -1):
        shown = list(chosen[:count])
        headings = [RUNS_HEADING if isinstance(e.group.best, Run) else NOTES_HEADING for e in shown]
        left = room - len(markers.frame("\n".join({*headings, pointer} - {""}))) - count
        if left < LEAST_ENTRY_CHARS * count:
            continue
        # Short entries go first, and leave what they do not need to the long ones.
        written = [_worded(entry, left) for entry in shown]
        for done, at in enumerate(sorted(range(count), key=lambda at: len(written[at]))):
            if len(written[at]) > (share := left // (count - done)):
                written[at] = _worded(shown[at], share)
            left -= len(written[at])
        lines = []
        for heading in sorted(set(headings), key=(RUNS_HEADING, NOTES_HEADING).index):
            lines += [heading, *(e for h, e in zip(headings, written, strict=True) if h == heading)]
        return markers.frame("\n".join(filter(None, [*lines, pointer]))), shown, files
    if files and len(text := markers.frame(pointer)) <= room:
        return text, [], files
    return "", [], []


def title(run: Run) -> str:
    """The start of a run's task, on one line."""
    own = split_boilerplate(run.task[:4000])[0]
    first = own.partition("\n")[0].strip()
    is_whole = len(first.split()) >= TITLE_WORDS and not first.endswith(":")
    return one_line(first if is_whole else own, TITLE_CHARS if run.is_captured else 300)


def _worded(entry: Entry, room: int) -> str:
    """A first line that says what and when, then the lessons on indented lines."""
    record, lessons = entry.group.best, entry.lessons
    warning = f"; {one_line(entry.outdated, 60)}" if entry.outdated else ""
    label = f"- {record.id} ({record.created:%Y-%m-%d}, {_standing(entry.group)}{warning}): "
    left = max(room - len(label), 2)
    if isinstance(record, Run):
        head = title(record)
    elif isinstance(record, Experiment):
        head, lessons = f"{record.key} {record.title}", _findings(record)
    else:
        return (label + one_line(excerpt(record.text, entry.group.match.shared, left), left))[:room]
    text = label + one_line(head, min(160, left // 2) if lessons else left)
    for done, (name, lesson) in enumerate(lessons):
        left = room - len(text) - 3
        if left < LEAST_LINE_CHARS:
            break
        share = max(left // (len(lessons) - done), min(left, 110))
        text += "\n  " + one_line(f"{name}: {lesson}", min(share, 400))
    return text[:room]


def _standing(group: Attempts) -> str:
    record = group.best
    if isinstance(record, Run):
        standing = "outcome unknown" if record.outcome == "unknown" else record.outcome
    elif isinstance(record, Experiment):
        standing = f"experiment {record.status}"
    elif record.metadata.get("derived") == "habit" and isinstance(
        record.metadata.get("sessions"), int
    ):
        standing = f"asked in {counted(record.metadata['sessions'], 'session')}"
    else:
        standing = record.type or record.kind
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


def _findings(experiment: Experiment) -> list[tuple[str, str]]:
    """The parts that say something which no earlier one does."""
    found: list[tuple[str, str]] = []
    for name in ("result", "principle", "hypothesis"):
        text = getattr(experiment, name)
        if text and not any(text in earlier for _, earlier in found):
            found.append((name.capitalize(), text))
    return found
