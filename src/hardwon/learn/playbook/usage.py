"""Which commands a run used, what they are called, and which of them passed."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hardwon.learn.fixes.actions import SETS_UP, role_of
from hardwon.records import Run, Step
from hardwon.toolchains import commands, programs
from hardwon.toolchains.command_line import Part, parts
from hardwon.toolchains.words import base_name, is_assignment

MOST_PARTS = 12
# These only lead into a command.
_OPENERS = ("env", "time", "do", "then", "else", "if", "!", "{")


class Use(NamedTuple):
    """A step that ran something, or that failed to look at something."""

    at: int
    edits: int
    """How many edits the run had made before it."""
    step: Step
    work: tuple[Part, ...]
    """Its simple commands, without those that only look, filter or change the folder."""


def uses(run: Run) -> list[Use]:
    """The steps of a run that ran a command, or that failed to look at something."""
    found = []
    edits = 0
    for at, step in enumerate(run.steps):
        role = "other" if step.refused else role_of(step)
        if role == "command" or (step.failed and role == "look"):
            found.append(Use(at, edits, step, work(step.action)))
        edits += role == "edit" or bool(step.files)
    return found


@lru_cache(maxsize=1024)
def work(action: str) -> tuple[Part, ...]:
    """An action's simple commands, without those that only look, filter or prepare the shell."""
    return tuple(
        part
        for part in parts(action)[:MOST_PARTS]
        if part.program and part.program not in SETS_UP and commands.part_role(part) == "command"
    )


def passes(run: Run, used: Sequence[Use]) -> set[str]:
    """The names of the commands and tools that passed with no help, which may retire a trap.

    A command that passes with settings of its own, or after an install or a formatter, may only
    show that a trap was heeded.
    """
    calls = [step for step in run.steps if step.role == "other" and step.passed]
    found = {name for step in calls for name in (call(step), step.tool) if name}
    is_prepared = False
    for use in used:
        is_unaided = use.step.passed and not (settings(use.step.action) or sourced(use.step.action))
        for part in use.work:
            if is_unaided:
                found.update(part.words[:1], [" ".join(head(part).split()[:2])])
                found.update(() if is_prepared else [head(part)])
            is_prepared |= commands.purpose(part) == "install" or commands.rewrites(part)
    return found


def sourced(action: str) -> list[str]:
    """The commands with which an action reads settings into its shell."""
    return [" ".join(part.words) for part in parts(action) if part.program in ("source", ".")]


def call(step: Step) -> str:
    """The name of a host's tool that a step called, with its first argument: ``Skill deploy``."""
    return " ".join(step.action.split(maxsplit=2)[:2])[:60]


def settings(action: str) -> list[str]:
    """The variables that an action sets for its commands, as typed: ``CI=1``."""
    if "=" not in action:
        return []
    found: list[str] = []
    for part in parts(action)[:MOST_PARTS]:
        words = part.words if part.program == "export" else _launch(part)
        found += filter(is_assignment, words if part.program else ())
    return found


@lru_cache(maxsize=1024)
def head(part: Part) -> str:
    """What a command is called, without its settings, options and targets.

    >>> [head(part) for part in parts("CI=1 npm run test -- a.ts; python3 -m pytest -x tests/")]
    ['npm run test', 'python3 -m pytest']
    """
    return " ".join([*launcher(part), *verbs(part)])


def launcher(part: Part) -> list[str]:
    """The program and its wrappers, as typed, without settings or a time limit."""
    words = [word for word in _launch(part) if not is_assignment(word) and word not in _OPENERS]
    return words[2:] if words[:1] == ["timeout"] and len(words) > 2 else words


@lru_cache(maxsize=1024)
def verbs(part: Part) -> list[str]:
    """The subcommands, and the project's task or script: ``run test`` in ``npm run test a.ts``."""
    names = commands.operands(part)
    if task := commands.classify(part).task:
        named = (at for at, name in enumerate(names) if base_name(name).lower() == task.lower())
        return names[: next(named, -1) + 1]
    fitting = programs.named(part.program).matching(part.arguments)
    if known := max((len(c.verbs) + (c.kind in ("tasks", "goals")) for c in fitting), default=0):
        return names[:known]
    return names[:1] if commands.has_verbs(part) else []


def job(part: Part) -> str:
    """A name for what a command does, which is the same however it is launched.

    >>> [job(part) for part in parts("npm test; pnpm run test; uv run pytest")]
    ['task test', 'task test', 'pytest']
    """
    if task := commands.classify(part).task:
        return f"task {task}"
    return " ".join([part.program, *verbs(part)])


def _launch(part: Part) -> tuple[str, ...]:
    """A part's words before its arguments: settings, wrappers and the program."""
    return part.words[: len(part.words) - len(part.arguments)]
