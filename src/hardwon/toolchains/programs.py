"""Match a program and its arguments against the commands that the ecosystems list."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hardwon.toolchains import catalog
from hardwon.toolchains.rules import Tool

NO_TOOL = Tool("")


class Command(NamedTuple):
    """One entry of a `Tool`, such as ``go test``."""

    kind: str
    """The argument of `Tool` that lists it."""
    verbs: tuple[str, ...]
    options: tuple[str, ...]
    is_exact: bool
    """Whether no operand may follow the verbs, which are the subcommands."""
    tool: Tool

    @property
    def length(self) -> int:
        """How specific the command is. The longest matching command wins."""
        return len(self.verbs) + len(self.options) + self.is_exact


class Program:
    """The commands and options that all the tools list for one program."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        """The longest first."""
        self.kinds: set[str] = set()
        self.takes_value: set[str] = set()

    def does(self, *kinds: str) -> bool:
        """Whether the program has a command of any of these kinds, such as ``test``."""
        return not self.kinds.isdisjoint(kinds)

    def operand_indexes(self, arguments: Sequence[str]) -> list[int]:
        """Return the indexes of the arguments that are neither options nor their values.

        >>> named("git").operand_indexes(["-C", "web", "log", "-1"])
        [2]
        """
        return [
            at
            for at, word in enumerate(arguments)
            if word[:1] not in "-+" and not (at and arguments[at - 1] in self.takes_value)
        ]

    def matching(self, arguments: Sequence[str]) -> list[Command]:
        """Return the commands that match these arguments, the longest first."""
        # A bare number is some option's value, as in `make -j 4`.
        operands = [
            word for at in self.operand_indexes(arguments) if not (word := arguments[at]).isdigit()
        ]
        openings = ((), ("*",), tuple(operands[:1]))
        near = (command for command in self.commands if command.verbs[:1] in openings)
        return [command for command in near if _fits(command, operands, arguments)]

    def longest(self, arguments: Sequence[str]) -> list[Command]:
        """Return the most specific of the commands that match these arguments."""
        matching = self.matching(arguments)
        return [command for command in matching if command.length == matching[0].length]


_UNKNOWN = Program()


def named(name: str) -> Program:
    """Return the program with this name. An unknown program has no commands."""
    return _programs().get(name, _UNKNOWN)


def has_option(arguments: Sequence[str], options: Sequence[str]) -> bool:
    """Whether any of the options is given, maybe with its value: ``--fix=all``, ``-XPOST``."""
    return any(
        word == option or word.startswith(option if len(option) == 2 else f"{option}=")
        for option in options
        for word in arguments
    )


def _fits(command: Command, operands: Sequence[str], arguments: Sequence[str]) -> bool:
    """Whether the operands and options satisfy a listed command whose first verb matches."""
    verbs = command.verbs
    if len(verbs) <= 1 and not (command.options or command.is_exact):
        return len(verbs) <= len(operands)
    if len(operands) < len(verbs) or (command.is_exact and len(operands) > len(verbs)):
        return False
    if any(verb not in (word, "*") for verb, word in zip(verbs, operands, strict=False)):
        return False
    return all(has_option(arguments, [option]) for option in command.options)


@cache
def _programs() -> dict[str, Program]:
    """Group all the tools' listed commands by the name of their program."""
    programs: dict[str, Program] = {}
    for tool in catalog.tools():
        for kind, listed in tool.commands.items():
            for entry in listed.split(",") if listed else ():
                name, *words = entry.split()
                options = tuple(word for word in words if word[0] == "-")
                verbs = tuple(word for word in words if word[0] not in "-$")
                program = programs.get(name) or programs.setdefault(name, Program())
                program.commands.append(Command(kind, verbs, options, "$" in words, tool))
                program.kinds.add(kind)
                program.takes_value.update(tool.takes_value)
    for program in programs.values():
        program.commands.sort(key=lambda command: -command.length)
    return programs
