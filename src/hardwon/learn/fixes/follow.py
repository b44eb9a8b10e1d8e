"""Follow each error through a run's steps, to the step that passed or to the last attempt."""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.learn.fixes import actions, changes, corrections, remedies
from hardwon.learn.fixes.changes import Change
from hardwon.learn.fixes.course import Course, Remedy
from hardwon.records import Step
from hardwon.text.shorten import one_line
from hardwon.toolchains import commands, failures, symptoms

# These bounds keep the work linear in the number of steps.
MOST_OPEN = 8
PATIENCE = 40
"""Steps, other than looks, after which a pass is no longer put down to what came between."""
CORRECTION_PATIENCE = 6

_DELEGATES = ("task", "agent", "spawn_agent")


_RECENT = 200
_recent: dict[int, list[Course]] = {}
"""A run is followed to describe it, and moments later to learn from it: this saves the second."""


def courses(steps: Sequence[Step]) -> list[Course]:
    """Every error that the steps met, in order, with what came of it."""
    if not any(step.failed for step in steps):
        return []
    key = hash(
        tuple((s.action, s.output, s.failed, s.tool, s.role, s.change, *s.files) for s in steps)
    )
    if (found := _recent.pop(key, None)) is None:
        if len(_recent) >= _RECENT:
            _recent.clear()
        found = _recent[key] = _follow(steps)
    return list(found)


def _follow(steps: Sequence[Step]) -> list[Course]:
    found: list[Course] = []
    following: list[_Trail] = []
    for at, step in enumerate(steps):
        if not (step.failed or following):
            continue
        role = step.role or commands.role(step.action)
        if role == "look" and not step.failed and all(t.role != role for t in following):
            continue
        if step.refused or (step.failed and _is_slip(step, role)):
            continue
        error = failures.cause(step.output) if step.failed else ""
        known = [trail.meet(at, step, role, error) for trail in following]
        following = [trail for trail in following if not trail.is_over]
        if error and not any(known) and (role != "look" or _is_misuse(step, error)):
            following = [*following[1 - MOST_OPEN :], _Trail(at, step, role, error)]
            found.append(following[-1].course)
    return found


def _is_slip(step: Step, role: str) -> bool:
    """Whether a host's own editor or viewer complained, which teaches nothing."""
    return role == "edit" or (role == "look" and step.action.startswith(f"{step.tool} "))


def _is_misuse(step: Step, error: str) -> bool:
    """Whether a look failed for how it was written, and not for what there was to see."""
    return failures.names_error(step.output) and not symptoms.is_missing_file(error)


class _Trail:
    """An error that has not passed yet.

    The remedy is what was done until the error first went, even if the check then failed for
    another reason. It counts only once the check has passed.
    """

    def __init__(self, at: int, step: Step, role: str, error: str) -> None:
        self.course = Course(
            error=error,
            signature=failures.signature(error),
            action=one_line(step.action, 300),
            start=at,
            end=at,
            aliases=symptoms.aliases(step.output),
            places=symptoms.places(step.output),
            # A program chose its words. A shell's last line may be about anything.
            is_named=step.tool is None or symptoms.is_named(step.action, step.output),
        )
        self.role = role
        self.is_over = False
        self._failed_in(step)

    def _failed_in(self, step: Step) -> None:
        self.failed = step
        self.suspects = actions.suspects(step.action, self.course.error)
        self.age = 0
        self.changes: list[Change] = []
        self.gone_at: int | None = None
        """Where the action first failed for another reason. Later changes are for that."""
        self.turn: Remedy | None = None
        """The correction with which it did."""
        self.is_muddled = self._swaps_code(step)

    def meet(self, at: int, step: Step, role: str, error: str) -> bool:
        """Take in the next step, and tell whether it failed with this very error."""
        if role == "look" and self.role != "look":
            return False
        self.age += 1
        self.is_muddled |= self._swaps_code(step)
        if error and (line := self._recurrence(step, error)):
            self._fail_again(at, step, line)
            return failures.signature(error) == self.course.signature
        if step.failed:
            self._fail_otherwise(at, step, error)
        elif role == "other" and self.role != role and step.role:
            # It never finished, or is a tool's call, which only compares with another.
            if (step.tool or "").lower() in _DELEGATES:
                self._note([changes.UNSEEN])
        elif role == "edit" or not self._ends_with(at, step):
            self._note(changes.made_by(step, role))
        self.is_over |= self.age > (CORRECTION_PATIENCE if self.role == "look" else PATIENCE)
        return False

    def _note(self, made: list[Change]) -> None:
        if self.gone_at is None:
            self.changes += made

    def _swaps_code(self, step: Step) -> bool:
        """With work put aside or brought back, a pass is about other code than the failure was."""
        is_about_git = any(part.program == "git" for part in self.suspects[-1:])
        return actions.swaps_code(step.action) and not is_about_git

    def _recurrence(self, step: Step, error: str) -> str:
        """The line in which a failed step tells of this error again, if it does."""
        signature = self.course.signature
        lines = (line for _, line in failures.error_lines(step.output)[:20])
        line = next((line for line in lines if failures.signature(line) == signature), "")
        if line and (symptoms.is_vague(signature) or symptoms.is_missing_file(error)):
            return line if actions.likeness(self.failed.action, step.action) >= 0.6 else ""
        return line

    def _fail_again(self, at: int, step: Step, line: str) -> None:
        course = self.course
        course.failures += 1
        course.status, course.end, course.steps = "dead_end", at, at - course.start
        if course.is_named and not self.is_muddled and (tried := self._attempt(step)):
            course.in_vain.append(tried)
        if symptoms.source_file(line) != symptoms.source_file(course.error):
            # The same fault in another file: the edits cured the first, and more are to come.
            course.error, course.in_vain = line, []
        # A test's bare name gives way to its cause, whose fix is found under that name too.
        course.is_named &= course.signature not in symptoms.aliases(step.output)
        self._failed_in(step)

    def _attempt(self, step: Step) -> Remedy | None:
        """What the step tried against the error; None if it only met it again."""
        is_same = self._is_same_check(step)
        made = self.changes + self._preparations(step)
        tried = self._remedy(made) if is_same else None
        tried = tried or corrections.correction(self.failed.action, self.course.error, step.action)
        return tried or (remedies.retry(step.action) if is_same and not made else None)

    def _fail_otherwise(self, at: int, step: Step, error: str) -> None:
        turn = self._correction(step)
        if turn or self._is_same_check(step) or self._is_variant(step):
            self._note(self._preparations(step))
            if self._would_show(step, error):
                self.gone_at = self.gone_at or at
                self.turn = self.turn or turn
        elif symptoms.is_environmental(self.course.error) and self.gone_at is None:
            installs = [change for change in changes.made_by(step, "command") if change.installs]
            if tried := self._remedy(installs):
                self.course.in_vain.append(tried)
                self.course.status = "dead_end"

    def _would_show(self, step: Step, error: str) -> bool:
        """Whether a step that failed with another error got far enough to meet this one."""
        if symptoms.stage(error) < symptoms.stage(self.course.error):
            return False
        if step.tool is not None and not symptoms.is_named(step.action, step.output):
            return False
        is_bare = error.startswith(("--- FAIL", "FAIL"))
        return not (is_bare and any(place in error for place in self.course.places[:1]))

    def _ends_with(self, at: int, step: Step) -> bool:
        """End the course, if this step that did not fail is the check or another form of it."""
        corrected, is_same = self._correction(step), self._is_same_check(step)
        if not (is_same or corrected or self._is_variant(step)) or not self._is_proof(step):
            return False
        self._note(self._preparations(step))
        course = self.course
        course.status = "passed"
        if not self.is_muddled and course.is_named:
            is_unchanged = actions.spelled(step.action) == actions.spelled(self.failed.action)
            if remedy := self._cure(step, corrected, is_same=is_same):
                course.status, course.remedy = "fixed", remedy
            elif is_unchanged and not self.changes and self.gone_at is None:
                course.status, course.remedy = "flaky", remedies.retry(step.action)
        course.end, course.proof = at, actions.shown(step.action)
        course.steps = (self.gone_at or at) - course.start
        self.is_over = True
        return True

    def _cure(self, step: Step, corrected: Remedy | None, *, is_same: bool) -> Remedy | None:
        if self.turn and corrections.holds_in(self.turn, step.action):
            corrected = corrections.with_example(self.turn, step.action)
        error = self.course.error
        if corrections.drops_culprit(self.failed.action, error, step.action):
            return corrected
        if corrected is None:
            return self._remedy(self.changes, pointed=not is_same)
        # Of two changes at once, the other one is the cure only if the error points at it.
        other = self._remedy(self.changes, pointed=True)
        if other and other.way == "command":
            return other.replace(text=f"{other.text}\n{corrected.text}")
        is_unclear = symptoms.stage(error) == symptoms.RUNNING and any(
            c.files for c in self.changes
        )
        return other or (None if is_unclear else corrected)

    def _is_proof(self, step: Step) -> bool:
        """Whether the step would have shown the error, had it still been there."""
        if not step.passed or self.course.error in step.output:
            return False
        return actions.evasions(step.action) <= actions.evasions(self.failed.action)

    def _is_same_check(self, step: Step) -> bool:
        if not self.suspects:
            return actions.spelled(step.action) == actions.spelled(self.failed.action)
        later = actions.work(step.action)
        covered = [
            any(actions.covers(part, suspect, self.failed.output) for part in later)
            for suspect in self.suspects
        ]
        return all(covered) or (covered[-1] and symptoms.is_about_code(self.course.error))

    def _is_variant(self, step: Step) -> bool:
        return actions.is_variant(self.failed.action, step.action)

    def _preparations(self, step: Step) -> list[Change]:
        """What a step changes before it runs the check again, that the failed step did not."""
        earlier = changes.made_by(self.failed, "command")
        checks = {part.typed for part in actions.work(step.action)[-1:]}
        own = changes.made_by(step, "command")
        return [change for change in own if change not in earlier and change.command not in checks]

    def _correction(self, step: Step) -> Remedy | None:
        if self.age > CORRECTION_PATIENCE and self.turn is None:
            return None
        return corrections.correction(self.failed.action, self.course.error, step.action)

    def _remedy(self, made: Sequence[Change], *, pointed: bool = False) -> Remedy | None:
        return remedies.remedy(made, self.course.error, self.failed, pointed=pointed)
