"""Pick, from all that was done between a failure and a pass, the little that bears on the error."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hardwon.learn.fixes import actions, edits
from hardwon.learn.fixes.changes import UNSEEN, Change
from hardwon.learn.fixes.course import Remedy
from hardwon.records import Step
from hardwon.text.shorten import one_line
from hardwon.toolchains import commands, failures, symptoms
from hardwon.toolchains.command_line import base_name

MOST_COMMANDS = 3

_FORMATS = r"fmt\b|format|prettier|\bblack\b|\bisort\b|goimports|--fix\b"
# By the time that the advice is taken, the number belongs to another process.
_KILLS = r"^((?:sudo )?kill(?: -\w++)*+)(?: \d++)++$"


def remedy(
    changes: Sequence[Change], error: str, failed: Step, *, pointed: bool = False
) -> Remedy | None:
    """The changes that cured the error; None if they cannot be told from the rest.

    With `pointed`, being the only change is not enough: the error has to point at it.
    """
    if not changes or error.startswith("CONFLICT"):  # no two conflicts are resolved alike
        return None
    ran = list({change.command: change for change in changes if change.command}.values())
    ran = [change for change in ran if _could_cure(change.command, error, failed.output)]
    edited = [change for change in changes if change.files]
    is_alone = not (pointed or UNSEEN in changes)
    subject = symptoms.names(failures.signature(error))
    subject |= symptoms.names(" ".join(map(base_name, failures.paths(error))))
    named = [c for c in ran if _mentions(c.command, subject) or c.command in failed.output]
    installs = [change for change in ran if change.installs]
    if symptoms.is_missing_file(error):
        created = edits.creating(edited, error) if is_alone else None
        return _by_commands(named) or created or _by_commands(ran * (is_alone and not edited))
    if symptoms.is_environmental(error):
        cures = [change for change in named if change.installs] or named
        if cures:
            return _by_commands(cures)
        return (
            edits.providing(edited, error)
            or edits.remedy(edited, error, failed, is_alone=False)
            or _by_commands(installs or ran * (is_alone and not edited))
        )
    by_commands = _by_commands([c for c in named if c.installs or c.command in failed.output])
    if not edited:
        return by_commands or _by_commands(named or ran * is_alone)
    by_edits = edits.remedy(edited, error, failed, is_alone=is_alone and not installs)
    if by_commands and by_edits:
        return by_edits.replace(text=f"{by_commands.text}\n{by_edits.text}")
    return by_commands or by_edits


def retry(action: str) -> Remedy:
    gist = one_line(actions.spelled(action), 200)
    return Remedy(way="retry", gist=gist, text=f"Run `{actions.shown(action)}` again, unchanged")


def _could_cure(command: str, error: str, output: str) -> bool:
    """Agents format and build out of habit, whatever is wrong."""
    if re.search(_FORMATS, command):
        is_style = symptoms.stage(error) == symptoms.STYLE or re.search(_FORMATS, output)
        return bool(is_style) or command in output
    if commands.check_kind(command) == "build":
        return symptoms.stage(error) < symptoms.STYLE and not symptoms.source_file(error)
    return True


def _mentions(command: str, subject: set[str]) -> bool:
    # Packages are often named after their module with something added: PyYAML, libssl-dev.
    said = symptoms.names(command.partition(" ")[2])
    return any(
        name in word and (len(name) > 3 or name == word) for name in subject for word in said
    )


def _by_commands(ran: Sequence[Change]) -> Remedy | None:
    if not 0 < len(ran) <= MOST_COMMANDS:
        return None
    typed = [re.sub(_KILLS, r"\1 <pid>", one_line(change.command, 200)) for change in ran]
    gist = " && ".join(typed)
    gist = re.sub(r"\b(?:python[\d.]*+ -m pip|pip[\d.]++)", "pip", gist)
    gist = re.sub(r" (?:-q|-y|--quiet|--yes)\b|\bsudo |['\"]", "", gist).lower()
    return Remedy(way="command", gist=gist, text="Run " + ", then ".join(f"`{t}`" for t in typed))
