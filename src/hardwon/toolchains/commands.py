"""What an action does: run a check, do other work, change a file, or only look."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from hardwon.toolchains import programs
from hardwon.toolchains.command_line import Part, parts
from hardwon.toolchains.programs import NO_TOOL, Command, has_option
from hardwon.toolchains.rules import PURPOSES, Tool
from hardwon.toolchains.words import is_assignment, program_name, unquote

CHECKS = ("test", "build", "typecheck", "lint", "format")
"""The kinds of check, the weightiest first."""

# What the words in the name of a project's own task or script say of it. The first that fits holds.
_NAMES = {
    "test": {"test", "tests", "runtests", "spec", "specs", "e2e"},
    "typecheck": {"typecheck", "tsc"},
    "build": {"build", "compile"},
    "format": {"fmt", "format"},
    "lint": {"lint", "vet", "check", "checks"},
}
# These are checks only as the whole name of a task: `verify_email.sh` is none.
_TASK_NAMES = {"verify": "test", "ci": "test", "validate": "lint", "all": "build", "fix": "format"}
_TASK_NAMES |= dict.fromkeys(("install", "deps", "setup", "bootstrap"), "install")
_ROLES = {"look": "look", "edit": "edit", "idle": "other"}


class Meaning(NamedTuple):
    purpose: str
    tool: Tool
    task: str = ""
    """The project's own task or script, if its name is all that tells the purpose."""


@lru_cache(maxsize=4096)
def role(action: str) -> str:
    """``command``, ``edit``, ``look`` or ``other``; of a compound action, the weightiest.

    >>> role("cd web && git log | head"), role("sed -i s/a/b/ app.py && make")
    ('look', 'command')
    """
    roles = {part_role(part) for part in parts(action)}
    return next((name for name in ("command", "edit", "look") if name in roles), "other")


@lru_cache(maxsize=4096)
def check_kind(action: str) -> str | None:
    """The weightiest of the `CHECKS` that the action runs, if any.

    >>> check_kind("npm run lint && npm run test:unit"), check_kind("ruff format .")
    ('test', None)
    """
    kinds = {part_check(part) for part in parts(action)}
    return next((kind for kind in CHECKS if kind in kinds), None)


def part_role(part: Part) -> str:
    return _ROLES.get(meaning(part).purpose, "command")


def part_check(part: Part) -> str | None:
    """A formatter is a check only if it leaves the files alone."""
    found = meaning(part).purpose
    return found if found in CHECKS and not (found == "format" and rewrites(part)) else None


def purpose(part: Part) -> str:
    """One of `rules.PURPOSES`; empty for any other work."""
    return meaning(part).purpose


def tool_of(part: Part) -> Tool:
    """A tool without a name, if the program is not known."""
    return meaning(part).tool


def rewrites(part: Part) -> bool:
    """Whether a formatter or a linter changes the files, as against only checking them."""
    found, tool, task = meaning(part)
    if found not in ("format", "lint", "typecheck"):
        return False
    named = _name_words(task)
    if has_option(part.arguments, tool.checks_with) or (task and "--check" in part.arguments):
        return False
    if has_option(part.arguments, ["--fix", "--write"] if task else tool.fixes_with):
        return True
    if task:
        return bool(named & {"fix", "write"}) or (found == "format" and not named & _NAMES["lint"])
    # A formatter that has an option for writing, such as prettier, only prints without it.
    return found == "format" and not tool.fixes_with


def runs_every_check(part: Part) -> bool:
    """Whether a task's name says that it runs all of the project's checks, as ``make ci`` does."""
    return meaning(part).task in ("verify", "ci")


@lru_cache(maxsize=4096)
def interprets(part: Part) -> bool:
    """Whether the program runs a script, given as a file or in the command."""
    fitting = programs.named(part.program).fitting(part.arguments)
    return any(c.kind == "interprets" and c.length == fitting[0].length for c in fitting)


def operands(part: Part) -> list[str]:
    """A command's arguments without its options: subcommands and targets."""
    positions = programs.named(part.program).positions(part.arguments)
    return [unquote(part.arguments[at]) for at in positions]


def has_verbs(part: Part) -> bool:
    """Whether the program's first operand is a subcommand."""
    known = programs.named(part.program).commands
    return len({command.verbs[0] for command in known if command.verbs}) > 2


def edited_files(action: str) -> list[str]:
    """The files that an action's own words say that it changes."""
    edits = (part for part in parts(action) if part_role(part) == "edit")
    return list(dict.fromkeys(file for part in edits for file in files_of(part)))


def files_of(edit: Part) -> list[str]:
    names = operands(edit)
    if edit.writes:
        return list(edit.writes)
    if edit.program in ("sed", "perl"):  # the first operand is the script
        return list(filter(None, names))[1:][-1:]
    words = (name.rstrip(":,.") for name in names)
    paths = [word for word in words if re.fullmatch(r"[\w./\\:~@-]++", word)]
    return [path for path in paths if "." in path or "/" in path] or paths[:1]


@lru_cache(maxsize=4096)
def meaning(part: Part) -> Meaning:
    program, arguments = part.program, part.arguments
    if not program:
        return Meaning("idle", NO_TOOL)
    known = programs.named(program)
    fitting = known.fitting(arguments)
    tool = next((command.tool for command in (*fitting, *known.commands[-1:])), NO_TOOL)
    if program == "tee" and not part.body and part.after == "|":
        return Meaning("look", tool)
    if part.writes and program in ("cat", "echo", "printf"):
        return Meaning("edit", tool)
    if arguments[-1:] in (("--version",), ("--help",)) or _only_reads(tool, arguments):
        return Meaning("look", tool)
    if not known.commands:
        # A trial build, such as /tmp/app-test, is no script of the project's.
        is_trial = part.words[0].startswith("/tmp/") and "." not in program
        return Meaning("", tool) if is_trial else _of_script(program, tool)
    return _of_known(part, [c for c in fitting if c.length == fitting[0].length], tool)


def _of_known(part: Part, longest: list[Command], tool: Tool) -> Meaning:
    known = programs.named(part.program)
    stated = next((Meaning(c.kind, c.tool) for c in longest if c.kind in PURPOSES), None)
    if not known.does("goals", "tasks", "interprets"):
        return stated or Meaning("", tool)
    goals = next((command for command in known.commands if command.kind == "goals"), None)
    names = [name for name in operands(part) if not (name.isdigit() or is_assignment(name))]
    if goals and names and not goals.verbs and not (stated and stated.purpose == "look"):
        return min((_of_goal(part.program, name, goals.tool) for name in names), key=_weight)
    for command in longest:
        rest = names[len(command.verbs) :]
        if command.kind in ("tasks", "goals") and rest:
            tasks = rest if command.kind == "goals" else rest[:1]
            return min((_of_task(name, command.tool) for name in tasks), key=_weight)
        if command.kind == "interprets" and rest and not {"-c", "-e"} & set(part.arguments):
            return _of_interpreted(part, rest[0], command.tool)
    return stated or Meaning("", tool)


def _of_interpreted(part: Part, script: str, tool: Tool) -> Meaning:
    name = program_name(script)
    if programs.named(name).commands:  # a tool that comes as a script, such as manage.py
        at = [unquote(word) for word in part.arguments].index(script)
        return meaning(part._replace(program=name, arguments=part.arguments[at + 1 :]))
    return _of_script(name, tool)


def _of_goal(program: str, goal: str, tool: Tool) -> Meaning:
    for command in programs.named(program).commands:
        if command.verbs == (goal,) and command.kind in (*PURPOSES, "other"):
            return Meaning(command.kind if command.kind in PURPOSES else "", command.tool)
    return _of_task(goal, tool)


def _of_task(name: str, tool: Tool) -> Meaning:
    checks = (command.kind for command in programs.named(name).commands if command.kind in CHECKS)
    found = _TASK_NAMES.get(name) or next(checks, "") or _of_script(name, tool).purpose
    return Meaning(found, tool, name)


def _of_script(name: str, tool: Tool) -> Meaning:
    words = _name_words(name)
    if words & {"type", "types"} and words & {"check", "checks"}:
        return Meaning("typecheck", tool, name)
    found = next((purpose for purpose, known in _NAMES.items() if words & known), "")
    return Meaning(found, tool, name if found else "")


@lru_cache(maxsize=256)
def _name_words(name: str) -> set[str]:
    """``test:unit``, ``run_tests.sh`` and Gradle's ``testDebug``, each as its words."""
    return set(re.split(r"[\W_]+", re.sub(r"(?=[A-Z][a-z])", " ", name[:200]).lower()))


def _weight(found: Meaning) -> int:
    return PURPOSES.index(found.purpose) if found.purpose in (*CHECKS, "install") else len(PURPOSES)


def _only_reads(tool: Tool, arguments: tuple[str, ...]) -> bool:
    return bool(tool.looks_if and re.search(tool.looks_if, " ".join(map(unquote, arguments))))
