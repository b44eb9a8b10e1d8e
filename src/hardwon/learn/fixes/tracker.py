"""Follow one error through the later steps of its run, and work out what cured it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hardwon.learn.fixes import (
    actions,
    changes,
    code_edits,
    corrections,
    harms,
    multipart,
    remedies,
    weak_evidence,
    wording,
)
from hardwon.learn.fixes.changes import Change
from hardwon.learn.fixes.error_trace import ErrorTrace, Remedy
from hardwon.records import Step
from hardwon.text.shorten import one_line
from hardwon.toolchains import commands, failures, symptoms
from hardwon.toolchains.command_line import parts

MOST_STEPS_TO_PASS = 40
"""After this many steps, not counting looks, a pass is no longer credited to them."""
MOST_STEPS_TO_CORRECT = 6

SUBAGENT_TOOLS = ("task", "agent", "spawn_agent")


class ErrorTracker:
    """Takes in the steps after a failure, and writes what they show into its `trace`.

    The remedy is what was done until the error first went, even if the check then failed for
    another reason. It counts only once the check has passed.
    """

    def __init__(self, at: int, step: Step, role: str, error: str) -> None:
        self.trace = ErrorTrace(
            error=error,
            signature=failures.signature(error),
            action=one_line(step.action, 300),
            start=at,
            end=at,
            aliases=symptoms.aliases(step.output),
            places=symptoms.locations(step.output),
            is_named=weak_evidence.is_named(step) and not weak_evidence.is_heading(error, step),
        )
        self.role = role
        self.first = step
        self.is_done = False
        self.corrected_in: Step | None = None
        """The step whose correction passed. The step after it may still overturn that result."""
        self.earlier: list[Change] = []
        """The changes after which the error stayed."""
        self._restart_from(step)

    def _restart_from(self, step: Step) -> None:
        """Make `step` the latest failure, and start collecting changes afresh."""
        self.failed = step
        self.suspects = actions.suspects(step.action, self.trace.error)
        self.age = 0
        self.changes: list[Change] = []
        self.gone_at: int | None = None
        """The position at which the action first failed with another error, if it did."""
        self.later: list[Change] = []
        """The changes made after `gone_at`, which are for that other error."""
        self.gone_in = ""
        """The action that failed at `gone_at`, if it differed from the one that first failed."""
        self.gone_with: Remedy | None = None
        """The correction that the action had in it at `gone_at`, if any."""
        self.is_swapped = self._swaps_code(step)

    def take_step(self, at: int, step: Step, role: str, error: str) -> bool:
        """Take in the next step, and tell whether it failed with this very error."""
        if role == "look" and self.role != "look":
            return False
        if self.corrected_in:
            self._check_correction(at, step, self.corrected_in)
            return False
        self.age += 1
        self.is_swapped |= self._swaps_code(step)
        if error and (line := self._same_error_line(step, error)):
            self._fail_again(at, step, line)
            return failures.signature(error) == self.trace.signature
        if step.failed:
            self._fail_with_other_error(at, step, error)
        elif role == "other" and self.role != role and step.role:
            # A tool's call only compares with another.
            if (step.tool or "").lower() in SUBAGENT_TOOLS:
                self._add_changes([changes.UNSEEN])
        elif role == "edit" or not self._take_retry(at, step):
            self._add_changes(self._made_by(step, role))
        limit = MOST_STEPS_TO_CORRECT if self.role == "look" else MOST_STEPS_TO_PASS
        self.is_done |= self.age > limit
        return False

    def _add_changes(self, made: list[Change]) -> None:
        """Keep changes as this error's, or as `later` ones if another error has taken its place."""
        (self.changes if self.gone_at is None else self.later).extend(made)

    def _swaps_code(self, step: Step) -> bool:
        """Whether a step stashes or checks out code, so that a later pass proves nothing."""
        is_about_git = any(part.program == "git" for part in self.suspects[-1:])
        return actions.swaps_code(step.action) and not is_about_git

    def _same_error_line(self, step: Step, error: str) -> str:
        """The line of a failed step's output that shows this error again; empty if none does."""
        signature = self.trace.signature
        lines = (line for _, line in failures.error_lines(step.output)[:20])
        line = next((line for line in lines if failures.signature(line) == signature), "")
        if line and (symptoms.is_vague(signature) or symptoms.is_missing_file(error)):
            return line if actions.likeness(self.failed.action, step.action) >= 0.6 else ""
        return line

    def _fail_again(self, at: int, step: Step, line: str) -> None:
        """Record that the error came back in `line`, so that what was tried did not help."""
        trace = self.trace
        trace.failures += 1
        trace.status, trace.end, trace.steps = "dead_end", at, at - trace.start
        trace.remedy, trace.proof = None, ""
        made = self.changes + self.later + self._preparations(step)
        if trace.is_named and not self.is_swapped and (tried := self._failed_remedy(step)):
            trace.in_vain.append(tried)
        self.earlier = [*self.earlier, *made][-MOST_STEPS_TO_PASS:]
        if symptoms.source_file(line) != symptoms.source_file(trace.error):
            # The same error in another file: the edits cured the first file, and more will follow.
            trace.error, trace.in_vain = line, []
        # A test's bare name is not kept once its cause is known: the fix for the cause is also
        # filed under the test's name.
        trace.is_named &= trace.signature not in symptoms.aliases(step.output)
        self._restart_from(step)

    def _failed_remedy(self, step: Step) -> Remedy | None:
        """What was tried before `step` met the error again; None if nothing was."""
        is_same = self._is_same_check(step)
        made = self.changes + self._preparations(step)
        tried = self._remedy_among(made) if is_same else None
        tried = tried or corrections.correction(self.failed.action, self.trace.error, step.action)
        if tried and weak_evidence.was_for_something_else(tried, self.failed, step):
            return None
        if tried is None and is_same and not made and self._is_unchanged(step):
            tried = wording.retrying(step.action)
        return harms.with_warning(tried, [], self.trace.error)

    def _fail_with_other_error(self, at: int, step: Step, error: str) -> None:
        """Take in a step that failed with another error, which may mean that this one is gone."""
        correction, is_same = self._correction(step), self._is_same_check(step)
        if correction or is_same or actions.is_variant(self.failed.action, step.action):
            self._add_changes(self._preparations(step))
            self._leave_unproven(at)
            if self._would_show(step, error):
                if self.gone_at is None:
                    self.gone_at = at
                    self.gone_in = "" if self._is_unchanged(step) else step.action
                self.gone_with = self.gone_with or correction
            elif self.changes and symptoms.stage(error) == symptoms.RUNNING:
                # There is no telling whether what follows is still for this error.
                self._add_changes([changes.UNSEEN])
            return
        made = self._made_by(step, "command")
        # `rm -rf data && make seed` has done its harm, whether or not the seeding failed.
        self._add_changes([change for change in made if change.harm and len(made) > 1])
        persists = symptoms.is_environmental(self.trace.error) and self.gone_at is None
        if persists and (
            tried := self._remedy_among([change for change in made if change.installs])
        ):
            self.trace.in_vain.append(tried)
            self.trace.status = "dead_end"

    def _would_show(self, step: Step, error: str) -> bool:
        """Whether a step that failed with another error got far enough to meet this one."""
        reached = symptoms.stage(self.trace.error)
        if not (symptoms.topic(self.trace.error) or commands.check_kind(self.failed.action)):
            reached = symptoms.BUILDING  # it is not known how far the action had come
        if symptoms.stage(error) < reached or not weak_evidence.is_named(step):
            return False
        is_bare = error.startswith(("--- FAIL", "FAIL"))
        return not (is_bare and any(place in error for place in self.trace.places[:1]))

    def _take_retry(self, at: int, step: Step) -> bool:
        """If a step that did not fail retries the failed action, record it and return True."""
        if weak_evidence.is_other_script(self.failed, step):
            return False
        if self.gone_at is None and (shortcut := self._harmful_shortcut(step)):
            if step.passed:
                self._record_shortcut(at, step, shortcut)
            return True
        corrected, is_same = self._correction(step), self._is_same_check(step)
        if not (is_same or corrected or actions.is_variant(self.failed.action, step.action)):
            return False
        self._add_changes(self._preparations(step))
        if step.passed and weak_evidence.is_proof(self.trace.error, self.failed, step):
            self._record_pass(at, step, corrected, is_same=is_same)
        else:
            self._leave_unproven(at)
        return True

    def _leave_unproven(self, at: int) -> None:
        """Record a retry at `at` that neither passed nor met the error, unless more is known."""
        if self.trace.status in ("open", "unproven"):
            self.trace.status, self.trace.end = "unproven", at

    def _harmful_shortcut(self, step: Step) -> Remedy | None:
        """The harmful change with which a step repeats the failed job, such as ``--force``."""
        is_conflict = symptoms.topic(self.trace.error) == "conflict"
        is_same_job = self.suspects and actions.is_same_job(self.failed.action, step.action)
        if is_conflict or not is_same_job:
            return None
        last_parts = (actions.work(one.action)[-1] for one in (self.failed, step))
        then, now = map(actions.normalize_part, last_parts)
        if then == now or not (why := harms.of_change(then, now)):
            return None
        return corrections.difference(then, now).replace(warning=why)

    def _record_shortcut(self, at: int, step: Step, shortcut: Remedy) -> None:
        """Record a pass by a harmful shortcut. After a check, go on: a real fix may follow."""
        trace = self.trace
        trace.status, trace.remedy = ("fixed", shortcut) if trace.is_named else ("unproven", None)
        trace.end, trace.proof, trace.steps = at, actions.shown(step.action), at - trace.start
        self.is_done = not commands.check_kind(self.failed.action)

    def _record_pass(self, at: int, step: Step, corrected: Remedy | None, *, is_same: bool) -> None:
        """Record that the action passed in `step`, with the remedy if one can be singled out."""
        trace = self.trace
        if self._was_detour(step):
            self.changes, self.later, self.gone_at = self.changes + self.later, [], None
        self.changes = changes.as_last_run(self.changes, self.later)
        lasting = changes.in_effect([*self.earlier, *self.changes, *self.later])
        made, self.changes = self.changes, [change for change in self.changes if change in lasting]
        if self.gone_at is not None and self.changes and not (self.gone_with or self.gone_in):
            corrected = None  # the error had gone while the action was still as it was
        remedy = None if self.is_swapped else self._what_worked(step, corrected, is_same=is_same)
        if remedy:
            remedy = multipart.completed(remedy, lasting, trace.error, self.failed)
        is_style = symptoms.stage(trace.error) == symptoms.STYLE
        quoted = symptoms.quoted_source(trace.error, self.failed.output) if is_style else []
        if commands.check_kind(self.failed.action):  # no commit or push makes a check pass
            self.changes = [c for c in self.changes if c.moves_files or not c.is_chore]
        remedy = harms.with_warning(remedy, self.changes, trace.error, quoted)
        if remedy and remedy.way == "edit" and weak_evidence.is_cut_to_names(self.first):
            remedy = remedy if remedy.warning else None
        trace.status, trace.remedy = "passed", None
        if remedy and trace.is_named:
            trace.status, trace.remedy = "fixed", remedy
            trace.in_vain = [r for r in trace.in_vain if not multipart.is_part_of(r, remedy)]
        elif trace.is_named and self._is_flaky(step, made):
            trace.status = "flaky"
            trace.remedy = harms.with_warning(wording.retrying(step.action), [], trace.error)
        trace.end, trace.proof = at, actions.shown(step.action)
        trace.steps = (self.gone_at or at) - trace.start
        if trace.remedy and trace.remedy.way == "correction" and self.role == "command":
            self.corrected_in = step
        self.is_done = self.corrected_in is None

    def _check_correction(self, at: int, step: Step, corrected_in: Step) -> None:
        """If the failed action now passes unchanged, the "correction" only prepared for it.

        An example is ``cmake -B build`` between two runs of ``cmake --build build``.
        """
        self.is_done = True
        trace = self.trace
        if step.passed and self._is_unchanged(step) and trace.remedy:
            prepared = wording.running([part.typed for part in actions.work(corrected_in.action)])
            trace.remedy = prepared.replace(warning=trace.remedy.warning)
            trace.end, trace.steps = at, at - trace.start
            trace.proof = actions.shown(step.action)
            if symptoms.missing_name(trace.error) and symptoms.topic(trace.error) == "usage":
                trace.status, trace.remedy = "passed", None  # the task was there all along

    def _was_detour(self, step: Step) -> bool:
        """Whether the error was only hidden for a time, by a change that was then undone."""
        if self.gone_at is None:
            return False
        if self.gone_with and not corrections.is_applied_in(self.gone_with, step.action):
            return True
        if self.gone_in and not self.gone_with and not self.changes and self._is_unchanged(step):
            return True
        kept = changes.in_effect(self.changes + self.later)
        return bool(self.changes) and not any(change in kept for change in self.changes)

    def _is_flaky(self, step: Step, made: list[Change]) -> bool:
        """Whether the action passed unchanged, with nothing done that could have cured it.

        An earlier command counts as something done: it may have taken effect late, as when a server
        starts.
        """
        made = [*made, *(change for change in self.earlier if change.command)]
        is_alone = all(change.is_chore for change in made) and self.gone_at is None
        # A permission is given outside the steps, as when a user lets a command leave its sandbox.
        was_allowed = re.search(r"(?i)not permitted|denied", self.trace.error) is not None
        is_same = self._is_unchanged(step) and actions.is_same_job(self.first.action, step.action)
        is_same &= not step.action.endswith("…")  # the change may be in what was cut off
        return is_alone and is_same and not (self.is_swapped or was_allowed)

    def _what_worked(self, step: Step, corrected: Remedy | None, *, is_same: bool) -> Remedy | None:
        """Choose between the correction of the action and the other changes; None if unclear."""
        error = self.trace.error
        culprit = corrections.dropped_culprit(self.failed.action, error, step.action)
        if self.gone_with and corrections.is_applied_in(self.gone_with, step.action):
            corrected = wording.with_example(self.gone_with, step.action)
            # The correction left out a word that the error did not blame. The later failure may
            # have come from leaving it out.
            if self.gone_with.gist.endswith(" > ") and not culprit:
                return None
        # A host's shell keeps its folder between steps, so dropping a `cd` teaches nothing.
        is_idle = step.tool and corrected and wording.only_drops_cd(corrected)
        if culprit:
            # If the project's own program printed the error, edits to it may be the cure.
            is_own = not symptoms.topic(error) and not culprit.startswith("-")
            edits = [change for change in self.changes if change.files]
            is_edited = is_own and code_edits.relevant_edits(edits, self.failed)
            return None if is_idle or is_edited else corrected
        made = [change for change in self.changes if not change.is_chore]
        if corrected is None:
            is_indirect = not (is_same or any(change.rewrites for change in made))
            unsure = is_indirect or weak_evidence.may_be_for_another_error(error, self.failed, step)
            return self._remedy_among(self.changes, pointed=unsure)
        if made and wording.only_changes_folder(corrected):
            return self._remedy_among(made)  # a shell's folder changes all the time, for no reason
        # Of two changes at once, the other one is the cure only if the error points at it.
        other = self._remedy_among(made, pointed=True)
        if other and other.way == "command":
            return wording.joined(other, corrected).replace(replaces=[])
        is_unclear = symptoms.stage(error) >= symptoms.STYLE and any(c.files for c in made)
        return other or (None if is_idle or is_unclear else corrected)

    def _is_same_check(self, step: Step) -> bool:
        """Whether `step` checks at least what the failed action had found fault with."""
        if not self.suspects:
            return self._is_unchanged(step)
        later = actions.work(step.action)
        covered = [
            any(actions.covers(part, suspect, self.failed.output) for part in later)
            for suspect in self.suspects
        ]
        if all(covered) or (covered[-1] and symptoms.is_about_code(self.trace.error)):
            return True
        return self._repeats_first_action(step)

    def _repeats_first_action(self, step: Step) -> bool:
        return actions.normalized(step.action) == actions.normalized(self.first.action)

    def _is_unchanged(self, step: Step) -> bool:
        """Whether `step` runs the action that failed last, apart from filters and verbosity."""
        return actions.normalized(step.action) == actions.normalized(self.failed.action)

    def _made_by(self, step: Step, role: str) -> list[Change]:
        """What a step changes, leaving out what the failed action itself would change."""
        own = changes.made_by(self.failed, "command") if role != "edit" else []
        return [change for change in changes.made_by(step, role) if change not in own]

    def _preparations(self, step: Step) -> list[Change]:
        """What a step changes before it runs the check again, or by running it with ``--fix``."""
        work = actions.work(step.action)
        programs = {part.program for part in self.suspects}
        at = max((n for n, p in enumerate(work) if p.program in programs), default=len(work) - 1)
        rest = {part.typed for part in work[at:]}
        made = self._made_by(step, "command")
        again = [c for c in made if any(part.typed in rest for part in parts(c.command)[-1:])]
        return [change for change in made if change.rewrites or change not in again]

    def _correction(self, step: Step) -> Remedy | None:
        """How `step` corrects the failed action, measured from its first form where possible."""
        if self.age > MOST_STEPS_TO_CORRECT and self.gone_with is None:
            return None
        error = self.trace.error
        latest = corrections.correction(self.failed.action, error, step.action)
        if self.first.action == self.failed.action:
            return latest
        if self._repeats_first_action(step) or self._is_unchanged(step):
            return None
        if latest and set(latest.replaces) <= set(corrections.words(self.first.action)):
            return latest
        return corrections.correction(self.first.action, error, step.action) or latest

    def _remedy_among(self, made: Sequence[Change], *, pointed: bool = False) -> Remedy | None:
        """The remedy that these changes make for the error, as `remedies.remedy` picks it."""
        return remedies.remedy(made, self.trace.error, self.failed, pointed=pointed)
