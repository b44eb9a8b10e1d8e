"""Which kinds of check a step has decided, and which step had the last word on each."""

from __future__ import annotations

from collections.abc import Iterable

from hardwon.records import Step
from hardwon.toolchains import commands, failures, symptoms
from hardwon.toolchains.command_line import parts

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
    for at, step in ran:
        line = parts(step.action)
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
    return [next(kind for kind in (*likely, *commands.CHECKS) if kind in kinds)]
