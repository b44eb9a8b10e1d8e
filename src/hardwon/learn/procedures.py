"""The steps that several runs have in common."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from hardwon.learn.intents import varies
from hardwon.learn.outcomes import files_of, role_of
from hardwon.records import Run, Step
from hardwon.text.shorten import one_line
from hardwon.toolchains import commands

STEP_CHARS = 300
MOST_STEPS = 30
LEAST_SHARE = 0.5
"""How much of what a run did must be the procedure, for the skill to stand in for the run."""

_HOUSEKEEPING = re.compile(
    r"(?:git (?:add|commit|push|pull|fetch|checkout|switch|stash)|gh pr (?:create|edit)|sleep)\b"
)


def acts(run: Run) -> dict[str, str]:
    """What a run did, in order, without its looks and failed tries: each form and its wording.

    Steps that differ only in numbers, versions or hashes have one form. Of a run without steps,
    its stated success pattern is all that is known.
    """
    if not run.steps and run.success_pattern and "success_pattern" in run.stated:
        wording = one_line(run.success_pattern, STEP_CHARS)
        return {_form(wording): wording}
    found: dict[str, str] = {}
    for step in run.steps:
        if not step.failed and (is_act(step) or _navigates(step)):
            wording = one_line(_wording(step), STEP_CHARS)
            form = _form(wording)
            found.pop(form, None)  # a check is run before and after a change; the last one counts
            found[form] = wording
    return found


def is_act(step: Step) -> bool:
    """Whether a step does something, as against looking around or a host's own bookkeeping."""
    return role_of(step) in ("command", "edit")


def is_command(step: Step) -> bool:
    return role_of(step) == "command"


def is_housekeeping(action: str) -> bool:
    """Whether a command is one that ends most tasks, and says nothing of any."""
    return bool(_HOUSEKEEPING.match(action))


def shared(runs: Sequence[Run], least: int) -> tuple[list[str], list[Run]]:
    """The procedure that at least `least` of the runs follow, and those runs; or two empty lists.

    It is worded and ordered as in the first run that follows it.
    """
    done = {run.id: acts(run) for run in runs}
    counts = Counter(form for own in done.values() for form in own)
    # The commonest forms are tried first. If they lead nowhere, the runs that hold a rarer one
    # may still agree among themselves.
    common = sorted((f for f, n in counts.items() if n >= least), key=lambda f: (-counts[f], f))
    common = common[: 2 * MOST_STEPS]
    groups = {tuple(run.id for run in runs if form in done[run.id]): None for form in common}
    for group in groups:
        most = max(least, (len(group) + 1) // 2)
        forms: set[str] = set()
        for form in common:
            if len(having := tuple(id for id in group if form in done[id])) >= most:
                group = having
                forms.add(form)
        ids = [id for id in group if len(forms) >= LEAST_SHARE * len(done[id])]
        if len(ids) >= least:
            procedure = [wording for form, wording in done[ids[0]].items() if form in forms]
            if _teaches(procedure):
                return procedure, [run for run in runs if run.id in ids]
    return [], []


def _navigates(step: Step) -> bool:
    """In a program's own account, "open the billing page" is a step that the next one needs."""
    return step.tool is None and step.action.lower().startswith(("open ", "browse ", "search "))


def _form(wording: str) -> str:
    return re.sub(r"\w+(?:\.\d+)*", lambda word: "#" if varies(word[0]) else word[0], wording)


def _teaches(procedure: Sequence[str]) -> bool:
    """Running the tests and committing is what any agent does unasked."""
    telling = [step for step in procedure if not is_housekeeping(step)]
    if len(telling) == 1:
        return commands.check_kind(telling[0]) is None
    return 1 < len(telling) <= MOST_STEPS


def _wording(step: Step) -> str:
    """A host's edit is named by its files. A shell's edit says more in its own words."""
    files = files_of(step) if step.tool and role_of(step) == "edit" else []
    return f"edit {', '.join(files)}" if files else step.action
