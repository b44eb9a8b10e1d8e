"""Which kinds of check a step has decided, and which step had the last word on each."""

from __future__ import annotations

from collections.abc import Iterable

from hardwon.records import Step
from hardwon.toolchains import commands, failures, harm, outputs, symptoms
from hardwon.toolchains.command_line import parts
from hardwon.toolchains.rules import Exited, Failed, Passed

# Of several checks on one line, the kinds that an error at each stage most likely came from.
_BLAMED = {
    symptoms.PARSING: ("typecheck", "build", "lint"),
    symptoms.BUILDING: ("typecheck", "build", "lint"),
    symptoms.STYLE: ("lint", "format"),
}


def last_words(ran: Iterable[tuple[int, Step]]) -> dict[str, int]:
    """For each kind of check, the position of the last step that decided it; the latest last.

    A passing lint does not excuse a failing test, so the kinds are kept apart.
    """
    latest: dict[str, int] = {}
    has_hook = False
    for at, step in ran:
        line = parts(step.action)
        if commits(step):
            # A hook that turned one commit down has found nothing wrong with this one.
            if has_hook and step.passed and not harm.of_command(step.action):
                latest.clear()
            has_hook |= step.failed and _is_checked(step)
        if not step.failed and any(map(commands.rewrites, line)):
            latest.pop("format", None)  # the formatter has put right what its check had found
        if step.passed and any(map(commands.runs_every_check, line)):
            latest.clear()
        for kind in decided_by(step):
            latest.pop(kind, None)
            latest[kind] = at
    return latest


def decided_by(step: Step) -> list[str]:
    """All the kinds that a step ran, if it passed; if it failed, the one that is to blame."""
    kinds = list(dict.fromkeys(filter(None, map(commands.part_check, parts(step.action)))))
    if not step.failed:
        return kinds if step.passed else []
    if len(kinds) < 2:
        return kinds
    cause = failures.cause(step.output)
    likely: tuple[str, ...] = ("format",) if symptoms.topic(cause) == "format" else ()
    likely += _BLAMED.get(symptoms.stage(cause), ())
    if "test" in kinds and _has_passing_tests(step):
        kinds.remove("test")
    return [next(kind for kind in (*likely, *commands.CHECKS) if kind in kinds)]


def commits(step: Step) -> bool:
    return "commit" in step.action and any(
        part.program == "git" and commands.operands(part)[:1] == ["commit"]
        for part in parts(step.action)
    )


def _is_checked(commit: Step) -> bool:
    """Whether a failed commit's output is a check's, and not just git's own complaint."""
    rules = outputs.read(commit.output).summaries.values()
    return any(isinstance(rule, Failed) and rule.tool.name != "git" for rule in rules)


def _has_passing_tests(step: Step) -> bool:
    """Whether test runners have summed up in the step's output, and each with a pass."""
    rules = outputs.read(step.output).summaries.values()
    of_tests = [r for r in rules if r.tool.commands["test"] and not isinstance(r, Exited)]
    return bool(of_tests) and all(isinstance(rule, Passed) for rule in of_tests)
