"""Find the program that does the work, behind whatever runs it."""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.toolchains import programs
from hardwon.toolchains.words import is_assignment, program_name

_CHECKS = ("test", "build", "typecheck", "lint", "format")
_RUNS_CODE = (*_CHECKS, "tasks", "goals", "interprets")
_MOST_WORDS = 40
"""How far a wrapper's own words may reach."""


def unwrapped(words: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The program and its arguments.

    >>> unwrapped("CI=1 timeout 60 uv run --with ruff ruff check .".split())
    ('ruff', ('check', '.'))
    """
    at = 0
    while at < len(words):
        if is_assignment(words[at]):
            at += 1
            continue
        name = program_name(words[at])
        inner = _inner(name, words[at + 1 : at + _MOST_WORDS])
        if inner is None:
            return name, tuple(words[at + 1 :])
        at += 1 + inner
    return "", ()


def _inner(name: str, arguments: Sequence[str]) -> int | None:
    """Where among its arguments the command begins that a program runs, if it runs one."""
    program = programs.named(name)
    if not program.commands:
        return _behind_unknown(name, arguments)
    fitting = program.fitting(arguments) if program.does("wraps", "contains", "tasks") else []
    for command in (command for command in fitting if command.length == fitting[0].length):
        rest = program.positions(arguments)[len(command.verbs) :]
        if command.kind == "wraps":
            # The option of `python -m` has to come before any script, whose own it would be.
            rest = [at for at in rest if not arguments[at][0].isdigit()]
            if rest and all(option in arguments[: rest[0]] for option in command.options):
                return rest[0]
            if not rest and not program.does("look", "other", "interprets") and not command.verbs:
                return len(arguments)
        elif command.kind == "contains":
            return _contained(arguments, rest)
        elif command.kind == "tasks" and rest and _is_checker(arguments[rest[0]]):
            return rest[0]  # a package's own program, as in `pnpm vitest`
    return None


def _is_checker(word: str) -> bool:
    return programs.named(word).does(*_CHECKS)


def _contained(arguments: Sequence[str], operands: list[int]) -> int | None:
    """The container's name and options cannot be told from the command, except by its name."""
    known = [
        at
        for at in operands[1:]
        if programs.named(program_name(arguments[at])).commands and not is_assignment(arguments[at])
    ]
    # An image may be named after its program, as in `docker run python python app.py`.
    is_image = len(known) > 1 and known[1] == known[0] + 1
    if is_image and programs.named(program_name(arguments[known[1]])).does(*_RUNS_CODE):
        return known[1]
    return known[0] if known else None


def _behind_unknown(name: str, arguments: Sequence[str]) -> int | None:
    """A wrapper that no ecosystem lists shows by what follows it: `x git log`, `x -- pytest`."""
    if not arguments or not name.replace("-", "").isalpha():
        return None
    at = arguments.index("--") + 1 if "--" in arguments[:-1] else 0
    inner = programs.named(arguments[at])
    if at:
        return at if inner.does(*_RUNS_CODE) else None
    return 0 if any(command.verbs for command in inner.fitting(arguments[1:])) else None
