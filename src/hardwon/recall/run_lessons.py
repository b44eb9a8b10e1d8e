"""Which of a past run's lessons apply to a new task.

A program that records a run means its lessons for the next attempt. A transcript, though, holds
whatever happened on the way, so a lesson from one has to be about the new task as well.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from hardwon.records import Run
from hardwon.text.terms import terms

ABOUT_THE_TASK = 0.5
"""The share of a task's weight, as a cosine, that a lesson must hold to apply by itself."""


def of(
    run: Run, others: Sequence[Run], weights: Mapping[str, float], *, is_close: bool, is_same: bool
) -> Iterator[tuple[str, str]]:
    """Each label and lesson, the most useful first. `others` are attempts at the run's task.

    `weights` are those of the new task's telling terms. It `is_close` to the run's task, or even
    `is_same`.
    """
    if worked := run.success_pattern:
        is_cure = is_close and not worked.startswith("Editing ") and _is_cure(worked)
        applies = (
            is_same or is_cure or _is_given(run, "success_pattern") or _is_about(worked, weights)
        )
        if applies and not is_harmful(worked):
            yield "Worked", worked
    for attempt in (run, *others):
        if not (avoid := attempt.failure_pattern):
            continue
        is_dead_end = is_same or (is_close and attempt.outcome == "failure")
        applies = is_dead_end or _is_given(attempt, "failure_pattern") or _is_about(avoid, weights)
        if applies and ("failure_pattern" in attempt.stated or not _is_bad_warning(avoid)):
            yield "Avoid", avoid
            break
    if said := _said(run, weights, is_close=is_close):
        yield "Said", said


def is_harmful(text: str) -> bool:
    """Whether the text holds a command that destroys work or gets round a check.

    >>> is_harmful("It worked after git reset --hard origin/main."), is_harmful("Run `make`")
    (True, False)
    """
    from hardwon.toolchains import harm  # slow to load, and most prompts get no lesson

    for piece in re.split(r"[`\n]|[,.:;] ", text):
        # In prose, nothing marks the word at which a command starts.
        words = piece.rstrip(".").split()
        if any(harm.of_command(" ".join(words[at : at + 12])) for at in range(len(words))):
            return True
    return False


def _is_bad_warning(avoid: str) -> bool:
    """The first release warned of any command that had failed, the project's checks too."""
    from hardwon.toolchains import commands

    blamed = re.findall(r"`([^`]++)`(?= failed| did not| ran,|, then)", avoid)
    return any(commands.check_kind(action.rstrip("…")) for action in blamed) or is_harmful(avoid)


def _is_cure(worked: str) -> bool:
    return " cured: " in worked or ", as in: " in worked


def _is_given(run: Run, field: str) -> bool:
    return field in run.stated or not run.is_captured


def _is_about(lesson: str, weights: Mapping[str, float]) -> bool:
    shared = weights.keys() & terms(lesson)
    return len(shared) > 1 and _share(shared, weights) >= ABOUT_THE_TASK


def _share(shared: set[str], weights: Mapping[str, float]) -> float:
    return float(sum(weights[term] ** 2 for term in shared) ** 0.5)


def _said(run: Run, weights: Mapping[str, float], *, is_close: bool) -> str:
    """The one sentence of the last words that bears most on the new task."""
    if not run.conclusion:
        return ""
    from hardwon.recall import last_words

    found = []
    for sentence, is_diagnosis in last_words.lessons(run.conclusion):
        shared = weights.keys() & terms(sentence)
        # After a follow-up, the last words may answer that and not the task.
        answers = bool(shared) or (is_diagnosis and not run.followups)
        if (is_close and answers) or _is_about(sentence, weights):
            found.append((is_diagnosis, _share(shared, weights), sentence))
    best_first = (sentence for *_, sentence in sorted(found, reverse=True))
    return next((sentence for sentence in best_first if not is_harmful(sentence)), "")
