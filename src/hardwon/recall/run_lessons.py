"""Which of a past run's lessons apply to a new task.

A program that records a run means its lessons for the next attempt. A transcript, though, holds
whatever happened on the way, so a lesson from one has to be about the new task as well.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from hardwon.records import Note, Run
from hardwon.records.run import ENDED_ON
from hardwon.text.terms import terms

# How alike two tasks are.
LOOSE, CLOSE, VERY_CLOSE, SAME = range(4)

NEEDED = {LOOSE: (3, 0.5), CLOSE: (2, 0.3), VERY_CLOSE: (1, 0), SAME: (0, 0)}
"""How many of the new task's words a lesson must hold, and their share of it as a cosine."""


class Lessons:
    def __init__(
        self, weights: Mapping[str, float], playbook: Callable[[], Sequence[Note]]
    ) -> None:
        """`weights` are those of the new task's telling terms."""
        self._weights = weights
        self._playbook = playbook

    def of(self, run: Run, others: Sequence[Run], likeness: int) -> Iterator[tuple[str, str]]:
        """Each label and lesson, the most useful first. `others` are attempts at the run's task."""
        worked = run.success_pattern
        if worked and not self._is_idle(run, worked, likeness) and not is_harmful(worked):
            yield "Worked", worked
        for attempt in (run, *others):
            avoid = attempt.failure_pattern or ""
            if not avoid or not (_is_given(attempt, "failure") or self._applies(avoid, likeness)):
                continue
            if "failure_pattern" in attempt.stated or not is_bad_warning(avoid):
                error = avoid.removeprefix(ENDED_ON)
                yield ("Avoid", avoid) if error == avoid else ("Ended on", error)
                break
        if said := self._said(run, likeness):
            yield "Said", said

    def _is_idle(self, run: Run, worked: str, likeness: int) -> bool:
        """A very close task may meet the same obstacle, unless the playbook has told of that."""
        if _is_given(run, "success") or self._applies(worked, likeness):
            return False
        cure = re.match(r"(?:Add |Replace |Leave out )?`([^`]++)`.*(?: cured: |, as in: )", worked)
        if likeness < VERY_CLOSE or not cure:
            return True
        traps = (note.text for note in self._playbook() if note.metadata["derived"] == "trap")
        return any(f"`{cure[1]}" in trap for trap in traps)

    def _said(self, run: Run, likeness: int) -> str:
        """The one sentence of the last words that bears most on the new task."""
        if not run.conclusion:
            return ""
        from hardwon.recall import last_words

        found = []
        for sentence, is_diagnosis in last_words.reasons(run.conclusion):
            # After a follow-up, the last words may answer that and not the task.
            answers = likeness >= VERY_CLOSE and is_diagnosis and not run.followups
            if answers or self._applies(sentence, min(likeness, VERY_CLOSE)):
                found.append((is_diagnosis, math.hypot(*self._shared(sentence)), sentence))
        best_first = (sentence for *_, sentence in sorted(found, reverse=True))
        return next((s for s in best_first if not (last_words.is_passing(s) or is_harmful(s))), "")

    def _applies(self, lesson: str, likeness: int) -> bool:
        shared, (count, share) = self._shared(lesson), NEEDED[likeness]
        return len(shared) >= count and math.hypot(*shared) >= share

    def _shared(self, text: str) -> list[float]:
        """The weight in the task of each word that the two share. A path counts as one word."""
        each = (self._weights.keys() & terms(word) for word in text.split())
        best = {max(sorted(shared), key=self._weights.__getitem__) for shared in each if shared}
        return [self._weights[term] for term in sorted(best)]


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


def is_bad_warning(avoid: str) -> bool:
    """The first release warned of any command that had failed, the project's checks too."""
    from hardwon.toolchains import commands

    blamed = re.findall(r"`([^`]++)`(?= failed| did not| ran,|, then)", avoid)
    return any(commands.check_kind(action.rstrip("…")) for action in blamed) or is_harmful(avoid)


def _is_given(run: Run, side: str) -> bool:
    return f"{side}_pattern" in run.stated or not run.is_captured
