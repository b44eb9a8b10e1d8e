"""Find the steps that several runs have in common, from which a skill is made."""

import re
from collections import Counter
from collections.abc import Sequence

from hardwon.learn.fixes.actions import role_of
from hardwon.learn.intents import varies
from hardwon.learn.outcomes import files_of
from hardwon.records import Run, Step
from hardwon.toolchains import commands, harm
from hardwon.toolchains.command_line import parts

MOST_STEPS = 60
LONGEST_CHANGE = 10
"""The most steps of a run that edits code. Longer ones never repeat each other closely."""
LEAST_SHARE = 0.5
"""How much of what a run did must be the procedure, for the skill to stand in for the run."""

Act = tuple[str, int]
"""A step's form, and which of the run's steps with that form it is. Steps that differ only in
numbers, versions or hashes have one form."""

_EDIT = "edit"
_HOUSEKEEPING = re.compile(
    r"(?:git (?:add|commit|push|pull|fetch|checkout|switch|stash)|gh pr (?:create|edit)|sleep)\b"
)


def acts(run: Run) -> dict[Act, str]:
    """What a run did, in order, without its looks, failed tries and refused calls.

    Each act maps to its wording. Of a run without steps, its stated success pattern is all that is
    known.
    """
    done: list[str] = []
    if not run.steps and run.success_pattern and "success_pattern" in run.stated:
        done.append(run.success_pattern)
    for step in filter(_was_done, run.steps):
        wording = _wording(step)
        # A check is run before and after a change, and a file is edited bit by bit.
        if wording in done and (role_of(step) == "edit" or commands.check_kind(wording)):
            done.remove(wording)
        done.append(wording)
    times: Counter[str] = Counter()
    found = {}
    for wording in done:
        times[form := _form(wording)] += 1
        found[form, times[form]] = wording
    return found


def outline(run: Run) -> tuple[list[str], bool]:
    """The sorted forms of a run's distinctive steps, and whether the run is an *operation*.

    An operation edits nothing, and does more than install, check and commit. Those steps are left
    out of its outline, since one run has them and the next has not.
    """
    steps = [step for step in run.steps if _was_done(step) and not is_housekeeping(step.action)]
    edits = any(role_of(step) == "edit" for step in steps)
    if edits and len(steps) > LONGEST_CHANGE:
        return [], False
    distinctive = [] if edits else [step for step in steps if not _is_routine(step.action)]
    return sorted({_form(_wording(step)) for step in distinctive or steps}), bool(distinctive)


def is_act(step: Step) -> bool:
    """Whether a step does something, as against looking around or a host's own bookkeeping."""
    return role_of(step) in ("command", "edit")


def is_command(step: Step) -> bool:
    return role_of(step) == "command"


def is_housekeeping(action: str) -> bool:
    """Whether a command, such as ``git commit``, ends most tasks and so distinguishes none."""
    return bool(_HOUSEKEEPING.match(action))


def shared(runs: Sequence[Run], least: int) -> tuple[list[str], list[Run]]:
    """The procedure that at least `least` of the runs follow, and those runs; or two empty lists.

    It is worded and ordered as in the first run that follows it. A procedure with a harmful step is
    rejected altogether, since it would not work without that step.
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
        forms: set[Act] = set()
        for form in common:
            if len(having := tuple(id for id in group if form in done[id])) >= most:
                group = having
                forms.add(form)
        ids = [id for id in group if len(forms) >= LEAST_SHARE * len(done[id])]
        if len(ids) < least:
            continue
        first = done[ids[0]]
        if _is_worth_a_skill([wording for form, wording in first.items() if form in forms]):
            varied = _varied([done[id] for id in ids], forms)
            kept = [form for form in first if form in forms or form in varied]
            if not any(harm.of_command(first[form]) for form in kept):
                procedure = [varied.get(form, first[form]) for form in kept]
                return procedure, [run for run in runs if run.id in ids]
    return [], []


def _varied(done: Sequence[dict[Act, str]], common: set[Act]) -> dict[Act, str]:
    """The first run's steps that every run took with another argument, with that one marked.

    ``createdb ann`` and ``createdb bob`` give ``createdb <ann>``.
    """
    rests = [{f: text.split(" ") for f, text in own.items() if f not in common} for own in done]
    found = {}
    for form, said in rests[0].items():
        differing: set[int] = set()
        for rest in rests[1:]:
            similar = [one for one in rest.values() if one[0] == said[0] and len(one) == len(said)]
            gaps = ({at for at, word in enumerate(twin) if word != said[at]} for twin in similar)
            differing |= min(gaps, key=len, default=set(range(len(said))))
        if said[0] != _EDIT and len(differing) <= len(said) // 2:
            found[form] = " ".join(f"<{w}>" if at in differing else w for at, w in enumerate(said))
    return found


def _was_done(step: Step) -> bool:
    """Whether a step did something that a procedure should repeat, and did not fail."""
    # A program may report a look, like "open the billing page", that later steps need.
    leads_on = step.tool is None and step.action.lower().startswith(("open ", "browse ", "search "))
    return not step.failed and not step.refused and (is_act(step) or leads_on)


def _is_routine(action: str) -> bool:
    """Whether an action only does what any task does: install, check, look, edit or commit."""
    return all(commands.purpose(part) or is_housekeeping(part.typed) for part in parts(action))


def _form(wording: str) -> str:
    """A step's wording with ``#`` for each number, version or hash.

    >>> _form("deploy --tag v1.4 --replicas 3")
    'deploy --tag # --replicas #'
    """
    return re.sub(r"\w+(?:\.\d+)*", lambda word: "#" if varies(word[0]) else word[0], wording)


def _is_worth_a_skill(procedure: Sequence[str]) -> bool:
    """Whether the steps are more than one check and a commit, which any agent does unasked."""
    distinctive = [step for step in procedure if not is_housekeeping(step)]
    if len(distinctive) == 1:
        return commands.check_kind(distinctive[0]) is None
    return 1 < len(distinctive) <= MOST_STEPS


def _wording(step: Step) -> str:
    """A step as a skill shows it: a host's edit by its files, and anything else as typed."""
    files = files_of(step) if step.tool and role_of(step) == "edit" else []
    return f"{_EDIT} {', '.join(files)}" if files else step.action.strip()
