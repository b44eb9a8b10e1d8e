"""Follow each error through a run's steps, to the step that passed or to the last attempt."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence

from hardwon.learn.fixes import actions, changes
from hardwon.learn.fixes.error_trace import ErrorTrace
from hardwon.learn.fixes.tracker import MOST_STEPS_TO_PASS, SUBAGENT_TOOLS, ErrorTracker
from hardwon.records import Step
from hardwon.toolchains import failures, symptoms

MOST_OPEN = 8
"""How many errors are followed at once. With a tracker's step limit, it keeps the work linear."""

_RECENT = 400
_recent: OrderedDict[int, list[ErrorTrace]] = OrderedDict()
"""A cache: a run is traced to describe it, and again moments later to learn fixes and traps."""


def trace_errors(steps: Sequence[Step]) -> list[ErrorTrace]:
    """Every error that the steps met, in order, with what came of it."""
    if not any(step.failed for step in steps):
        return []
    if (found := _recent.get(_key(steps))) is None:
        remember(steps, found := _trace(steps))
    return list(found)


def remember(steps: Sequence[Step], found: list[ErrorTrace]) -> None:
    """Cache the traces of these steps, which another process may have worked out."""
    if len(_recent) >= _RECENT:
        _recent.popitem(last=False)
    _recent[_key(steps)] = found


def _key(steps: Sequence[Step]) -> int:
    return hash(
        tuple(
            (s.action, s.output, s.failed, s.unknown, s.refused, s.tool, s.role, s.change, *s.files)
            for s in steps
        )
    )


def _trace(steps: Sequence[Step]) -> list[ErrorTrace]:
    found: list[ErrorTrace] = []
    trackers: list[ErrorTracker] = []
    for at, step in enumerate(steps):
        if step.refused or not (step.failed or trackers):
            continue
        role = actions.role_of(step)
        if role == "look" and not step.failed and all(t.role != role for t in trackers):
            continue
        if step.failed and _is_host_tool_error(step, role):
            continue
        error = failures.cause(step.output) if step.failed else ""
        known = [tracker.take_step(at, step, role, error) for tracker in trackers]
        trackers = [tracker for tracker in trackers if not tracker.is_done]
        if error and not any(known) and (role != "look" or _is_misuse(step, error)):
            trackers = [*trackers[1 - MOST_OPEN :], ErrorTracker(at, step, role, error)]
            found.append(trackers[-1].trace)
    _record_late_retries([trace for trace in found if trace.status == "open"], steps)
    _drop_lucky_passes(found, steps)
    return found


def _drop_lucky_passes(found: Sequence[ErrorTrace], steps: Sequence[Step]) -> None:
    """Withdraw an edit as the remedy if its test fails again with nothing else changed."""
    latest: dict[str, ErrorTrace] = {}
    for trace in found:
        if symptoms.stage(trace.error) != symptoms.RUNNING:
            continue
        names = [trace.signature, *trace.aliases]
        for earlier in (latest[name] for name in names if name in latest):
            is_edit = earlier.status == "fixed" and earlier.remedy and earlier.remedy.way == "edit"
            is_same_test = earlier.places[:1] == trace.places[:1] or not trace.places
            if is_edit and is_same_test and 0 < trace.start - earlier.end <= MOST_STEPS_TO_PASS:
                between = steps[earlier.end + 1 : trace.start + 1]
                made = (changes.made_by(s, actions.role_of(s)) for s in between)
                if not any(made) and not any(actions.swaps_code(s.action) for s in between):
                    earlier.status, earlier.remedy = "passed", None
        latest |= dict.fromkeys(names, trace)


def _record_late_retries(untried: Sequence[ErrorTrace], steps: Sequence[Step]) -> None:
    """Update the open traces whose action ran again after their tracker had stopped."""
    if not untried:
        return
    last: dict[str, int] = {}
    for at in range(untried[0].start + 1, len(steps)):
        step = steps[at]
        if not step.refused and actions.role_of(step) != "edit":
            last[step.action if step.role == "look" else actions.normalized(step.action)] = at
    for trace in untried:
        action = steps[trace.start].action
        at = max(last.get(action, 0), last.get(actions.normalized(action), 0))
        if at > trace.start:
            trace.status, trace.end = "passed" if steps[at].passed else "unproven", at


def _is_host_tool_error(step: Step, role: str) -> bool:
    """Whether a failed step is a host's own editor, viewer or sub-agent: no lesson there."""
    if (step.tool or "").lower() in SUBAGENT_TOOLS:
        return True
    return role == "edit" or (role == "look" and step.action.startswith(f"{step.tool} "))


def _is_misuse(step: Step, error: str) -> bool:
    """Whether a look failed because it was written wrongly, and not for a missing file."""
    return failures.names_error(step.output) and not symptoms.is_missing_file(error)
