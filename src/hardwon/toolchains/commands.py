"""Classify what an action does: run a check, do other work, change a file, or only read."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from hardwon.toolchains import programs
from hardwon.toolchains.command_line import Part, parts
from hardwon.toolchains.programs import NO_TOOL, Command, has_option
from hardwon.toolchains.rules import CHECKS, PURPOSES, Tool
from hardwon.toolchains.words import is_assignment, program_name, unquote

# The purpose that each word in a task's or script's name suggests. The first match wins.
_NAMES = {
    "test": {"test", "tests", "runtests", "spec", "specs", "e2e"},
    "typecheck": {"typecheck", "tsc"},
    "build": {"build", "compile"},
    "format": {"fmt", "format"},
    "lint": {"lint", "vet", "check", "checks"},
}
# These count only as a task's whole name, so `verify_email.sh` is not a check.
_TASK_NAMES = {"verify": "test", "ci": "test", "validate": "lint", "all": "build", "fix": "format"}
_TASK_NAMES |= dict.fromkeys(("install", "deps", "setup", "bootstrap"), "install")
_ROLES = {"look": "look", "edit": "edit", "idle": "other"}


class Classification(NamedTuple):
    purpose: str
    tool: Tool
    task: str = ""
    """The project's own task or script, if its name is all that tells the purpose."""


@lru_cache(maxsize=4096)
def role(action: str) -> str:
    """Return the action's most important role: ``command``, ``edit``, ``look`` or ``other``.

    >>> role("cd web && git log | head"), role("sed -i s/a/b/ app.py && make")
    ('look', 'command')
    """
    roles = {part_role(part) for part in parts(action)}
    return next((name for name in ("command", "edit", "look") if name in roles), "other")


@lru_cache(maxsize=4096)
def check_kind(action: str) -> str | None:
    """Return the most important of the `CHECKS` that the action runs, or None.

    >>> check_kind("npm run lint && npm run test:unit"), check_kind("ruff format .")
    ('test', None)
    """
    kinds = {part_check(part) for part in parts(action)}
    return next((kind for kind in CHECKS if kind in kinds), None)


def part_role(part: Part) -> str:
    """Return one simple command's role: ``command``, ``edit``, ``look`` or ``other``."""
    return _ROLES.get(classify(part).purpose, "command")


def part_check(part: Part) -> str | None:
    """Return which of the `CHECKS` a command is, or None. A formatter that rewrites is none."""
    found = classify(part).purpose
    return found if found in CHECKS and not (found == "format" and rewrites(part)) else None


def purpose(part: Part) -> str:
    """Return the command's purpose from `rules.PURPOSES`, or "" for any other work."""
    return classify(part).purpose


def tool_of(part: Part) -> Tool:
    """Return the command's tool, or `NO_TOOL` if the program is unknown."""
    return classify(part).tool


def rewrites(part: Part) -> bool:
    """Whether the command is a formatter or a linter that changes files instead of checking."""
    found, tool, task = classify(part)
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
    return classify(part).task in ("verify", "ci")


@lru_cache(maxsize=4096)
def interprets(part: Part) -> bool:
    """Whether the program runs a script, given as a file or in the command."""
    longest = programs.named(part.program).longest(part.arguments)
    return any(command.kind == "interprets" for command in longest)


def operands(part: Part) -> list[str]:
    """Return a command's arguments without its options: its subcommands and targets.

    >>> operands(parts("git -C web log -1 main")[0])
    ['log', 'main']
    """
    operand_indexes = programs.named(part.program).operand_indexes(part.arguments)
    return [unquote(part.arguments[at]) for at in operand_indexes]


def has_verbs(part: Part) -> bool:
    """Whether the program's first operand is a subcommand."""
    known = programs.named(part.program).commands
    return len({command.verbs[0] for command in known if command.verbs}) > 2


def edited_files(action: str) -> list[str]:
    """Return the files that the action's editing commands name.

    >>> edited_files("sed -i s/a/b/ app.py && echo x > .env")
    ['app.py', '.env']
    """
    edits = (part for part in parts(action) if part_role(part) == "edit")
    return list(dict.fromkeys(file for part in edits for file in files_of(part)))


def files_of(edit: Part) -> list[str]:
    """Return the files that one editing command changes."""
    names = operands(edit)
    if edit.writes:
        return list(edit.writes)
    if edit.program in ("sed", "perl"):  # the first operand is the script
        return list(filter(None, names))[1:][-1:]
    words = (name.rstrip(":,.") for name in names)
    paths = [word for word in words if re.fullmatch(r"[\w./\\:~@-]++", word)]
    return [path for path in paths if "." in path or "/" in path] or paths[:1]


@lru_cache(maxsize=4096)
def classify(part: Part) -> Classification:
    """Return a simple command's purpose, its tool, and the project's task that it runs, if any.

    >>> found = classify(parts("npm run test:unit")[0])
    >>> found.purpose, found.task
    ('test', 'test:unit')
    """
    program, arguments = part.program, part.arguments
    if not program:
        return Classification("idle", NO_TOOL)
    known = programs.named(program)
    longest = known.longest(arguments)
    tool = next((command.tool for command in (*longest, *known.commands[-1:])), NO_TOOL)
    if program == "tee" and not part.body and part.after == "|":
        return Classification("look", tool)
    if part.writes and program in ("cat", "echo", "printf"):
        return Classification("edit", tool)
    if arguments[-1:] in (("--version",), ("--help",)) or _only_reads(tool, arguments):
        return Classification("look", tool)
    if not known.commands:
        # A throwaway binary such as /tmp/app-test is not one of the project's scripts.
        is_trial = part.words[0].startswith("/tmp/") and "." not in program
        return Classification("", tool) if is_trial else _classify_script(program, tool)
    return _classify_known_program(part, longest, tool)


def _classify_known_program(part: Part, longest: list[Command], tool: Tool) -> Classification:
    """Classify a program that the catalog lists, given its `longest` matching commands."""
    known = programs.named(part.program)
    stated = next((Classification(c.kind, c.tool) for c in longest if c.kind in PURPOSES), None)
    if not known.does("goals", "tasks", "interprets"):
        return stated or Classification("", tool)
    goals = next((command for command in known.commands if command.kind == "goals"), None)
    names = [name for name in operands(part) if not (name.isdigit() or is_assignment(name))]
    if goals and names and not goals.verbs and not (stated and stated.purpose == "look"):
        return min(
            (_classify_goal(part.program, name, goals.tool) for name in names), key=_priority
        )
    for command in longest:
        rest = names[len(command.verbs) :]
        if command.kind in ("tasks", "goals") and rest:
            tasks = rest if command.kind == "goals" else rest[:1]
            return min((_classify_task(name, command.tool) for name in tasks), key=_priority)
        if command.kind == "interprets" and rest and not {"-c", "-e"} & set(part.arguments):
            return _classify_interpreted(part, rest[0], command.tool)
    return stated or Classification("", tool)


def _classify_interpreted(part: Part, script: str, tool: Tool) -> Classification:
    """Classify an interpreter's command by the script that it runs."""
    name = program_name(script)
    if programs.named(name).commands:  # a tool that comes as a script, such as manage.py
        at = [unquote(word) for word in part.arguments].index(script)
        return classify(part._replace(program=name, arguments=part.arguments[at + 1 :]))
    return _classify_script(name, tool)


def _classify_goal(program: str, goal: str, tool: Tool) -> Classification:
    """Classify one target of a build tool: as its ecosystem lists it, or else by its name."""
    for command in programs.named(program).commands:
        if command.verbs == (goal,) and command.kind in (*PURPOSES, "other"):
            return Classification(command.kind if command.kind in PURPOSES else "", command.tool)
    return _classify_task(goal, tool)


def _classify_task(name: str, tool: Tool) -> Classification:
    """Guess the purpose of a project's task, such as ``lint`` or ``pytest``, from its name."""
    checks = (command.kind for command in programs.named(name).commands if command.kind in CHECKS)
    found = _TASK_NAMES.get(name) or next(checks, "") or _classify_script(name, tool).purpose
    return Classification(found, tool, name)


def _classify_script(name: str, tool: Tool) -> Classification:
    """Guess the purpose of a script or a task from the words in its name."""
    words = _name_words(name)
    if words & {"type", "types"} and words & {"check", "checks"}:
        return Classification("typecheck", tool, name)
    found = next((purpose for purpose, known in _NAMES.items() if words & known), "")
    return Classification(found, tool, name if found else "")


@lru_cache(maxsize=256)
def _name_words(name: str) -> set[str]:
    """Split a name such as ``run_tests.sh`` or Gradle's ``testDebug`` into lower-case words."""
    return set(re.split(r"[\W_]+", re.sub(r"(?=[A-Z][a-z])", " ", name[:200]).lower()))


def _priority(found: Classification) -> int:
    """A sort key that puts checks first, by importance, then installs, then all else."""
    return PURPOSES.index(found.purpose) if found.purpose in (*CHECKS, "install") else len(PURPOSES)


def _only_reads(tool: Tool, arguments: tuple[str, ...]) -> bool:
    """Whether the arguments match the tool's pattern for commands that change nothing."""
    return bool(tool.looks_if and re.search(tool.looks_if, " ".join(map(unquote, arguments))))
