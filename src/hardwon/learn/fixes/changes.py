"""What a step changed. Checks, probes and looking around change nothing."""

from __future__ import annotations

import re
from functools import lru_cache

from hardwon.learn.fixes import actions
from hardwon.records import Step, Value
from hardwon.text.shorten import one_line
from hardwon.toolchains import commands
from hardwon.toolchains.command_line import Part, parts

LONG_EDIT = 10
"""So many added lines are all that a transcript's step keeps."""

_INSTALLS = frozenset("install add get tidy sync ci i download upgrade update".split())
_BOOKKEEPING = frozenset("add commit push tag".split())
_SENDS_OR_SAVES = frozenset("-X -d -F -T -o -O --data --json --output".split())
# A script named like this only looks into the fault.
_PROBE = r"(?i)debug|repro|verify|check|demo|example|scratch|probe|test|/tmp/"


class Change(Value):
    """An edit, or a command that may have changed the machine."""

    command: str = ""
    installs: bool = False
    files: list[str] = []
    lines: list[str] = []
    """Those that an edit removed and added, each after its sign."""
    is_cut: bool = False
    """Whether they are only the opening of a long edit."""


UNSEEN = Change()
"""Whatever a sub-agent or a script did to the files."""


def made_by(step: Step, role: str) -> list[Change]:
    if role == "edit" and (step.change or (step.files and step.action.startswith(f"{step.tool} "))):
        files = step.files or commands.edited_files(step.action)
        return _edits_in(step.change, files, is_kept_whole=step.tool is None)
    if role == "look":
        return []
    found = [change for part in parts(step.action) if (change := _change(part))]
    if role == "edit" and not found:
        return [Change(files=step.files or [one_line(step.action, 100)])]
    return found


def _edits_in(change: str, files: list[str], *, is_kept_whole: bool) -> list[Change]:
    """In the gist of a patch of several files, ``@ path`` opens the lines of each."""
    unheaded, *headed = re.split(r"(?m)^@ ", change)
    found = {tuple(files): unheaded.splitlines()} if unheaded or not headed else {}
    for path, *lines in map(str.splitlines, filter(None, headed)):
        found[(next((file for file in files if path.endswith(file)), path),)] = lines
    return [
        Change(files=list(own), lines=lines, is_cut=not is_kept_whole and _is_long(lines))
        for own, lines in found.items()
    ]


def _is_long(lines: list[str]) -> bool:
    is_clipped = bool(lines) and lines[-1].endswith("…")
    return is_clipped or sum(line.startswith("+") for line in lines) >= LONG_EDIT


@lru_cache(maxsize=256)
def _change(part: Part) -> Change | None:
    role, operands = commands.part_role(part), commands.operands(part)
    typed = part.typed
    if role == "edit":
        return _edit(part, operands, typed)
    if actions.sets_up(part):
        return None if part.program in ("cd", "pushd") else Change(command=typed)
    if role != "command" or not part.program[:1].isalnum():
        return None
    if commands.part_check(part) in ("test", "lint"):
        return Change(command=typed) if "--fix" in part.arguments else None
    if actions.is_inline(part):
        return UNSEEN if re.search(r"write(?:_text|File\w{0,20})?\(", part.body or typed) else None
    if part.program == "curl" and _SENDS_OR_SAVES.isdisjoint(part.arguments):
        return None
    if part.program == "git" and _BOOKKEEPING.intersection(operands[:1]):
        return None
    if commands.interprets(part) and re.search(_PROBE, " ".join(operands[:2])):
        return None
    installs = part.program != "git" and not _INSTALLS.isdisjoint(operands[:2])
    return Change(command=typed, installs=installs)


def _edit(part: Part, operands: list[str], typed: str) -> Change:
    files = commands.files_of(part)
    if any("$" in file for file in files):
        return UNSEEN
    if part.body or part.writes:
        added = part.body.splitlines()[:40] or operands
        lines = [f"+ {line}" for line in added]
        return Change(files=files, lines=lines, is_cut=_is_long(lines))
    return Change(files=files, lines=[f"$ {typed}"] if len(operands) > len(files) else [])
