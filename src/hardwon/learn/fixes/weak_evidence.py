"""Tell when a failure, or what followed it, says too little for a fix to be kept."""

from __future__ import annotations

import re

from hardwon.learn.fixes import actions, code_edits, wording
from hardwon.learn.fixes.error_trace import Remedy
from hardwon.records import Step
from hardwon.toolchains import commands, failures, symptoms
from hardwon.toolchains.command_line import base_name, parts
from hardwon.toolchains.rules import RANKS

# A line that says what failed, and leaves the reason to other lines.
_HEADING = (
    r"(?i)\bcommand failed(?::| with)|\bfailed \(exit[^)]{0,12}\)$"
    r"|^\W*+(?:error\W++)?(?:build|command|deploy(?:ment)?|job|script|task) failed[.!]?$"
)


def is_named(step: Step) -> bool:
    """Whether the cause that is read from a failed step's output can be relied on.

    It can if a program reported the step itself. The last line of a shell's output may be about
    anything, unless it is the only sentence that a single command printed.
    """
    if step.tool is None or symptoms.has_reliable_cause(step.action, step.output):
        return True
    said = step.output.removeprefix("Exit code 1\n").strip()
    is_sentence = "\n" not in said and bool(
        symptoms.topic(said) or len(symptoms.name_words(said)) >= 4
    )
    return is_sentence and len(parts(step.action)) == 1


def is_heading(error: str, step: Step) -> bool:
    """Whether the error is a line like "Deployment failed!", which does not give the cause."""
    has_more = "\n" in step.output.removeprefix("Exit code 1\n").strip()
    is_bare = re.search(_HEADING, error) and symptoms.topic(error) in ("", "compile")
    return bool(step.tool and has_more and is_bare)


def is_cut_to_names(step: Step) -> bool:
    """Whether a filter such as ``| tail`` left only the failed tests' names, and no cause."""
    ranks = [rank for rank, _ in failures.error_lines(step.output)[:1]]
    return _is_piped_to(step, "tail", "grep") and ranks == [RANKS.index("test")]


def _is_piped_to(step: Step, *programs: str) -> bool:
    return any(part.after == "|" and part.program in programs for part in parts(step.action))


def is_other_script(failed: Step, later: Step) -> bool:
    """Whether two steps run different scratch scripts, so that a pass proves nothing."""
    scripts = {actions.scratch_script(step.action) for step in (failed, later)}
    return len(scripts - {""}) == 2


def is_proof(error: str, failed: Step, passed: Step) -> bool:
    """Whether a step that passed would have shown the error, had it still been there."""
    is_dry_run = "--dry-run" in passed.action and "--dry-run" not in failed.action
    return not is_dry_run and error not in passed.output


def may_be_for_another_error(error: str, failed: Step, passed: Step) -> bool:
    """Whether the output had several errors, and the pass may concern one of the others.

    That can happen if only some tests ran again, or if ``grep`` hid which test printed what.
    """
    if symptoms.stage(error) != symptoms.RUNNING:
        return False
    is_narrower = actions.selects_more(failed.action, passed.action)
    is_narrower = is_narrower and code_edits.has_several_faults(failed.output)
    causes = set(map(failures.signature, failures.causes(failed.output)))
    return (is_narrower or _is_piped_to(failed, "grep")) and len(causes) > 1


def was_for_something_else(tried: Remedy, failed: Step, later: Step) -> bool:
    """Whether a change had another purpose, and so is no dead end though the error came back.

    An edit may have cured the error in one place, or have caused it anew in the file that it
    changed. An option such as ``--timeout`` is added to a test command for many reasons.
    """
    if tried.way == "edit":
        names = map(base_name, tried.files)
        is_its_doing = any(name in later.output and name not in failed.output for name in names)
        return is_its_doing or _place(failed) != _place(later)
    added = " ".join(wording.additions_in(tried.text))
    is_option = tried.way == "correction" and not tried.replaces and added.startswith("-")
    in_error = symptoms.name_words(failures.cause(failed.output))
    is_unasked = symptoms.name_words(added).isdisjoint(in_error)
    return is_option and is_unasked and commands.check_kind(failed.action) == "test"


def _place(step: Step) -> str:
    """The test or file where a step failed, leaving out files that the message only mentions."""
    cause = failures.cause(step.output)
    is_placed = bool(symptoms.source_file(cause))
    places = symptoms.locations(step.output)
    own = (p for p in places if is_placed or not symptoms.has_extension(p) or p not in cause)
    return next(own, "")
