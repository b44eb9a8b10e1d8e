"""What a step changed. Checks, probes and looking around change nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from hardwon.learn.fixes import actions
from hardwon.records import Step, Value
from hardwon.text.shorten import one_line
from hardwon.toolchains import commands, harm, pipes, programs, symptoms
from hardwon.toolchains.command_line import Part, base_name, parts

MOST_PIPED = 4
LONG_EDIT = 10
"""The most added lines that a step from a transcript keeps."""

# Subcommands and tasks that record or publish work, and repair nothing.
_BOOKKEEPING = (
    r"(?i)(?:commit|push|tag|branch|pr|issue|(?:set-)?version|bump\w*+|changesets?|changelog"
    r"|release|publish)(?:[:_.-]\S*+)?"
)
# Files that tools generate. Removing them can cure a stale build.
_DERIVED = r"(?i)cache|node_modules|venv|\b(?:build|dist|target)\b|\.next|\.lock|buildinfo"
# A script with such a name only investigates the fault.
_PROBE = r"(?i)debug|repro|verify|check|demo|example|scratch|probe|test|/tmp/"


class Change(Value):
    """An edit, or a command that may have changed the machine."""

    command: str = ""
    installs: bool = False
    installed_nothing: bool = False
    """Whether it is an install that found everything there already."""
    rewrites: bool = False
    """Whether a formatter or a linter rewrote files."""
    is_chore: bool = False
    """Whether it is the kind of thing that is done anyway: a commit, a release, a new folder."""
    moves_files: bool = False
    files: list[str] = []
    lines: list[str] = []
    """An edit's removed and added lines, after ``-`` and ``+``; or its command, after ``$``."""
    is_cut: bool = False
    """Whether `lines` holds only the start of a long edit."""

    def __eq__(self, other: object) -> bool:
        """Two runs of one install are the same change, whatever each found to do."""
        if self.installs and isinstance(other, Change):
            return self.command == other.command
        return super().__eq__(other)

    @property
    def harm(self) -> str:
        """Why the change is harmful; empty if it is not."""
        if self.command:
            return harm.of_command(self.command)
        typed = (harm.of_command(line[2:]) for line in self.lines if line.startswith("$"))
        # The opening of a long edit does not show whether a test that it removes comes back.
        lines = [line for line in self.lines if not (self.is_cut and line.startswith("-"))]
        return next(filter(None, typed), "") or harm.of_edit(lines)


UNSEEN = Change()
"""Stands for whatever a sub-agent or a script did to the files, which the steps do not show."""


def made_by(step: Step, role: str) -> list[Change]:
    """The changes that a step made, given its role: edit, look, command or other."""
    if role == "edit" and (step.change or (step.files and step.action.startswith(f"{step.tool} "))):
        files = step.files or commands.edited_files(step.action)
        return _edits_in(step.change, files, is_kept_whole=step.tool is None)
    if role == "look":
        return []
    found = list(_changes_in(step.action))
    if role == "edit" and not found:
        return [Change(files=step.files or [one_line(step.action, 100)])]
    if found and found[-1].installs and _installed_nothing(step):
        found[-1] = found[-1].replace(installed_nothing=True)
    return found


def _installed_nothing(step: Step) -> bool:
    """Whether an install says that it had nothing to do, in an output of its own with its end."""
    line = [part for part in parts(step.action) if not actions.sets_up(part)]
    seen = pipes.visibility(line, 0, len(step.output.splitlines()))
    has_end = seen not in (pipes.SOME, pipes.FAILURES)
    is_own = pipes.ends_line(line, 1 if line[0].writes else 0)  # it may read its log back
    return has_end and is_own and symptoms.installed_nothing(step.output)


@lru_cache(maxsize=256)
def _changes_in(action: str) -> tuple[Change, ...]:
    """The changes that a command line makes. Each keeps its pipe: ``lsof -ti:80 | xargs kill``."""
    found: list[Change] = []
    piped: list[str] = []
    for part in parts(action):
        piped = [*piped[-MOST_PIPED:], part.typed] if part.after == "|" else [part.typed]
        pipeline = " | ".join(piped)
        change = _change(part)
        if change and change.command == part.typed:
            fed = re.match(r" ?< ?[^\s<;&|(]++", action.partition(part.typed)[2])
            change = change.replace(command=pipeline + (fed[0] if fed else ""))
        found += [change] if change else []
    return tuple(found)


def in_effect(made: Sequence[Change]) -> list[Change]:
    """The changes, without each pair of edits of which the second undid the first.

    Words are compared, since the two need not quote the same stretch of the file.
    """
    kept: dict[int, Change] = {}
    open_edits: dict[tuple[object, ...], int] = {}
    for at, change in enumerate(made):
        old, new = (frozenset(text.split()) for text in removed_and_added(change.lines))
        undone = open_edits.pop((*change.files, new - old, old - new), None)
        if undone is not None:
            del kept[undone]
            continue
        kept[at] = change
        if old != new:
            open_edits[*change.files, old - new, new - old] = at
    return list(kept.values())


def removed_and_added(lines: Sequence[str]) -> list[str]:
    """The text of an edit's ``-`` lines, and the text of its ``+`` lines."""
    return [" ".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+"]


def as_last_run(made: Sequence[Change], later: Sequence[Change]) -> list[Change]:
    """The changes, each command with the option values that a later run of it used.

    >>> first, then = (Change(command=f"vault login --role {role}") for role in ("dev", "ci"))
    >>> as_last_run([first], [then])[0].command
    'vault login --role ci'
    """
    reruns = [change for change in later if change.command and not change.installs]
    redone = {_without_option_values(change.command): change for change in reruns}
    return [redone.get(_without_option_values(change.command), change) for change in made]


def _without_option_values(command: str) -> str:
    return re.sub(r"(?<= )(--[\w-]++)[= ](?!-)\S++", r"\1", command)


def _edits_in(change: str, files: list[str], *, is_kept_whole: bool) -> list[Change]:
    """Split a step's `change` into one edit for each file. ``@ path`` starts a file's lines."""
    unheaded, *headed = re.split(r"(?m)^@ ", change)
    found = {tuple(files): unheaded.splitlines()} if unheaded or not headed else {}
    for path, *lines in map(str.splitlines, filter(None, headed)):
        found[(next((file for file in files if path.endswith(file)), path),)] = lines
    return [
        Change(files=list(own), lines=lines, is_cut=not is_kept_whole and _looks_cut_short(lines))
        for own, lines in found.items()
    ]


def _looks_cut_short(lines: list[str]) -> bool:
    """Whether an edit's lines are so many, or end so, that a transcript may have lost the rest."""
    is_clipped = bool(lines) and lines[-1].endswith("…")
    return is_clipped or sum(line.startswith("+") for line in lines) >= LONG_EDIT


def _change(part: Part) -> Change | None:
    """The change that one simple command makes; None if it only checks or looks."""
    role, operands = commands.part_role(part), commands.operands(part)
    typed = part.typed
    if role == "edit":
        return _edit(part, operands)
    if actions.sets_up(part):
        return None if part.program in ("cd", "pushd") else Change(command=typed)
    if role != "command" or not part.program[:1].isalnum():
        return None
    if commands.rewrites(part):
        return Change(command=typed, rewrites=True)
    if commands.part_check(part) not in (None, "build"):
        return None
    if actions.is_inline(part):
        if part.body and not commands.interprets(part) and harm.of_command(f"{typed} {part.body}"):
            return Change(command=f"{typed} {part.body}")
        return UNSEEN if re.search(r"write(?:_text|File\w{0,20})?\(", part.body or typed) else None
    if actions.is_install(part):
        return Change(command=typed, installs=True)
    if _is_probe(part, operands):
        return None
    if part.program in actions.MOVES_FILES:
        is_cleaning = part.program == "rm" and re.search(_DERIVED, typed) is not None
        return Change(command=typed, is_chore=not is_cleaning, moves_files=True)
    names = [part.program, *operands[:1], *(operands[1:2] if operands[:1] == ["run"] else ())]
    is_chore = any(re.fullmatch(_BOOKKEEPING, base_name(name)) for name in names)
    # For any other program, `add` is likely to bring in a package.
    is_staging = part.program in ("git", "hg", "svn") and operands[:1] == ["add"]
    return Change(command=typed, is_chore=is_chore or is_staging)


def _is_probe(part: Part, operands: list[str]) -> bool:
    """Whether a command only tries something out: a bare request, or a scratch script."""
    if sends := commands.tool_of(part).sends_with:
        return not programs.has_option(part.arguments, sends)
    runs_script = commands.interprets(part) or operands[:1] == ["run"]
    return (
        runs_script
        and not commands.classify(part).task
        and bool(re.search(_PROBE, " ".join(operands[:2])))
    )


def _edit(part: Part, operands: list[str]) -> Change:
    """The edit that a shell command makes, such as ``sed -i`` or ``cat > file``."""
    files = commands.files_of(part)
    if any("$" in file for file in files):
        return UNSEEN
    if part.body or part.writes:
        added = part.body.splitlines()[:40] or operands
        lines = [f"+ {line}" for line in added]
        return Change(files=files, lines=lines, is_cut=_looks_cut_short(lines))
    return Change(files=files, lines=[f"$ {part.typed}"] if len(operands) > len(files) else [])
