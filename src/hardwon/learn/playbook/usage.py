"""Which commands a run used, by their heads, and how each of them ended."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hardwon.learn.playbook.drafts import Draft
from hardwon.records import Run, Step
from hardwon.toolchains import commands
from hardwon.toolchains.command_line import Part, is_assignment, parts

MOST_PARTS = 12
_SETS_UP = ("cd", "pushd", "export", "source", ".", "unset")
_NAMES_A_TASK = ("run", "run-script", "exec")


class Use(NamedTuple):
    """A step that ran something."""

    at: int
    step: Step
    work: tuple[Part, ...]
    """Its simple commands, without those that only look, filter or change the folder."""


def uses(run: Run) -> list[Use]:
    return [
        Use(at, step, work(step.action))
        for at, step in enumerate(run.steps)
        if (step.role or commands.role(step.action)) == "command"
    ]


def work(action: str) -> tuple[Part, ...]:
    return tuple(
        part
        for part in parts(action)[:MOST_PARTS]
        if part.program and part.program not in _SETS_UP and commands.part_role(part) == "command"
    )


def passes(used: Sequence[Use]) -> set[str]:
    """The heads of the commands that passed, and the first word of each."""
    heads = {head(part) for use in used if use.step.passed for part in use.work}
    return heads | {name.partition(" ")[0] for name in heads}


@lru_cache(maxsize=1024)
def head(part: Part) -> str:
    """What a command is called, without its settings, options and targets.

    ``CI=1 npm run test -- a.ts`` is ``npm run test``, and ``python3 -m pytest -x tests/`` is
    ``python3 -m pytest``.
    """
    launch = list(part.words[: len(part.words) - len(part.arguments)])
    while launch and (is_assignment(launch[0]) or launch[0] in ("env", "time", "do", "then", "!")):
        del launch[0]
    if launch[:1] == ["timeout"]:
        del launch[:2]
    names = commands.operands(part)
    if commands.has_verbs(part) or commands.part_check(part):
        verbs = (
            [name for name in names[:2] if _is_name(name)] if names and _is_name(names[0]) else []
        )
        launch += verbs if verbs[:1] and verbs[0] in _NAMES_A_TASK else verbs[:1]
    return " ".join(launch)


def is_outlived(draft: Draft, passed: Sequence[tuple[int, str]]) -> bool:
    """Whether the command that a trap is about has since passed too often for the trap to hold.

    A command that passed in many sessions between its failures must pass in many more.
    """
    failed = {sighting.session for sighting in draft.sightings}
    first, last = draft.sightings[-1].created, draft.sightings[0].created
    since = {session for created, session in passed if created > last} - failed
    between = {session for created, session in passed if first < created <= last} - failed
    return len(since) >= draft.patience + 3 * len(between) // len(failed)


def _is_name(word: str) -> bool:
    """Whether a word could be a subcommand or a task, as against a path or a pattern."""
    return word[:1].isalpha() and all(char.isalnum() or char in ":_-" for char in word)
