"""Find the program that does the work, behind wrappers such as ``sudo`` or ``uv run``."""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.toolchains import programs
from hardwon.toolchains.rules import CHECKS
from hardwon.toolchains.words import is_assignment, program_name

_RUNS_CODE = (*CHECKS, "tasks", "goals", "interprets")
_MAX_WRAPPER_WORDS = 40


def unwrapped(words: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """Return the program and its arguments, without leading variables and wrappers.

    >>> unwrapped("CI=1 timeout 60 uv run --with ruff ruff check .".split())
    ('ruff', ('check', '.'))
    """
    at = 0
    while at < len(words):
        if is_assignment(words[at]):
            at += 1
            continue
        name = program_name(words[at])
        inner = _inner_start(name, words[at + 1 : at + _MAX_WRAPPER_WORDS])
        if inner is None:
            return name, tuple(words[at + 1 :])
        at += 1 + inner
    return "", ()


def _inner_start(name: str, arguments: Sequence[str]) -> int | None:
    """Return the index in `arguments` of the command that a wrapper runs, or None if none."""
    program = programs.named(name)
    if not program.commands:
        return _start_after_unknown(name, arguments)
    for command in program.longest(arguments) if program.does("wraps", "contains", "tasks") else ():
        rest = program.operand_indexes(arguments)[len(command.verbs) :]
        if command.kind == "wraps":
            # In `python -m`, the option must precede any script, or it would belong to the script.
            rest = [at for at in rest if not arguments[at][0].isdigit()]
            if rest and all(option in arguments[: rest[0]] for option in command.options):
                return rest[0]
            if not rest and not program.does("look", "other", "interprets") and not command.verbs:
                return len(arguments)
        elif command.kind == "contains":
            return _start_in_container(arguments, rest)
        elif command.kind == "tasks" and rest and programs.named(arguments[rest[0]]).does(*CHECKS):
            return rest[0]  # a package's own program, as in `pnpm vitest`
    return None


def _start_in_container(arguments: Sequence[str], operands: list[int]) -> int | None:
    """Return the index of the first known program after the container's name, or None."""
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


def _start_after_unknown(name: str, arguments: Sequence[str]) -> int | None:
    """Return where the command starts behind an unlisted wrapper: `x git log`, `x -- pytest`."""
    if not arguments or not name.replace("-", "").isalpha():
        return None
    at = arguments.index("--") + 1 if "--" in arguments[:-1] else 0
    inner = programs.named(arguments[at])
    if at:
        return at if inner.does(*_RUNS_CODE) else None
    return 0 if any(command.verbs for command in inner.matching(arguments[1:])) else None
