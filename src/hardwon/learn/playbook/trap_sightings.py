"""Note what went wrong in a run, each under a subject that other runs can share.

A sighting is a dict. Its ``form`` says what kind of failure it is, and so how `traps` words it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.learn.fixes.tracing import trace_errors
from hardwon.learn.playbook import cures, quotes, usage
from hardwon.learn.playbook.cures import Cure
from hardwon.learn.playbook.usage import Use
from hardwon.records import Run, Step
from hardwon.toolchains import commands, failures, symptoms
from hardwon.toolchains.command_line import parts
from hardwon.toolchains.rules import CHECKS
from hardwon.toolchains.words import base_name

Found = Iterator[tuple[str, dict[str, Any]]]
"""Subjects, each with what was seen of it."""

MOST_LINES = 40
MOST_LATER = 40

_OUTSIDE_THE_CODE = ("usage", "environment", "unreachable")
_MUST_WORK = (*CHECKS, "install")
_HOOK_LABEL = r"(?i)^.{0,60}?\bhook\b[^:]{0,30}: (?:\[[^]]*+\]: )?"
_NEEDS_APPROVAL = r"(?i)approv|requested permission"
_TYPO_OR_TYPE_ERROR = (
    r"(?i)not (?:defined|found|exist)|undefined|undeclared|unresolved|unknown|cannot find|has no "
    r"|\bno \w++ named|incompatible|mismatch|expected"
)
_NO_SUCH_TOOL = r"(?i)\bunknown\b|not found|no such|not available|does not exist|is disabled"


def sightings(run: Run, uses: Sequence[Use]) -> dict[str, Any]:
    """By subject, what went wrong in a run. A sighting with a cure replaces one without."""
    found: dict[str, Any] = {}
    places = {use.at: place for place, use in enumerate(uses)}
    for at, step in enumerate(run.steps):
        if step.refused == "rule":
            met = _denial(step)
        elif step.failed:
            met = _failure(run, step, uses, places.get(at))
        elif step.unknown and at in places:
            is_check = any(map(commands.part_check, uses[places[at]].work))
            met = _broken_rules(step) if is_check else iter(())
        elif step.passed and at in places and step.output[:5].lower() == "error":
            met = _false_alarm(step)
        else:
            continue
        for subject, seen in met:
            if subject not in found or (seen.get("cure") and not found[subject].get("cure")):
                found[subject] = seen | {"subject": subject}
    return found


def subjects_by_failure(run: Run) -> Iterator[set[str]]:
    """For each error of a run, however often it was retried, the subjects that it comes under."""
    uses = usage.uses(run)
    places = {use.at: place for place, use in enumerate(uses)}
    for trace in trace_errors(run.steps):
        met = _failure(run, run.steps[trace.start], uses, places.get(trace.start))
        yield {subject for subject, _ in met}


def _denial(step: Step) -> Found:
    """The sighting of a command or a tool call that a host's rule refused."""
    line = usage.work(step.action) or parts(step.action)
    message = step.output.strip().partition("\n")[0].replace(step.action.strip(), "…")
    reason = quotes.error(re.sub(_HOOK_LABEL, "", message[:400]))
    # What only waits for somebody's approval is not forbidden.
    if not line or not reason or re.search(_NEEDS_APPROVAL, reason):
        return
    said = re.findall(r"[\w-]++", reason.lower())
    denied = max(line, key=lambda part: len(set(said).intersection(part.words)))
    is_tool = step.action.startswith(f"{step.tool} ")
    seen = {"form": "denial", "words": denied.words[:12], "error": reason, "is_tool": is_tool}
    own = set(re.findall(r"[\w-]++", step.action.lower()))
    why = " ".join(word for word in said if word not in own)
    yield f"denied {denied.program} {why}", seen


def _false_alarm(step: Step) -> Found:
    """The sighting of a command that printed an error and passed all the same."""
    line = step.output.partition("\n")[0]
    if programs := [usage.launcher(part)[0] for part in usage.work(step.action)]:
        seen = {"form": "alarm", "error": quotes.error(line), "programs": programs[:3]}
        yield f"alarm {failures.signature(line)}", seen


def _failure(run: Run, step: Step, uses: Sequence[Use], place: int | None) -> Found:
    """The sightings of a failed step. `place` is its position among `uses`, if it is one."""
    if step.role == "other":
        error = failures.cause(step.output)
        call = step.tool if step.tool and error.endswith(f" {step.tool}") else usage.call(step)
        if re.search(_NO_SUCH_TOOL, error) and call.rpartition(" ")[2] in error:
            yield f"tool {call}", {"form": "tool", "heads": [call], "error": quotes.error(error)}
    # A host's own editor or viewer that complains teaches nothing.
    if place is None or step.action.startswith(f"{step.tool} "):
        return
    error = failures.cause(step.output)
    work = uses[place].work
    if work:
        yield from _broken_rules(step)
    topic = symptoms.topic(error)
    if not error or not (
        topic or step.tool is None or symptoms.has_reliable_cause(step.action, step.output)
    ):
        return
    is_checked = topic in ("lint", "format", "compile") or symptoms.is_about_code(error)
    if is_checked and work and all(part.program == "git" for part in work):
        if commits := [usage.head(p) for p in work if usage.verbs(p) in (["commit"], ["push"])]:
            yield "hook", {"form": "hook", "heads": commits[:1]}
        return
    # A look at a file that is not there is only a guess that missed.
    if topic not in ("lint", "compile") and (work or topic != "missing_file"):
        yield from _obstacle(run, uses[place], error, uses[place + 1 : place + 1 + MOST_LATER])


def _broken_rules(step: Step) -> Found:
    """A sighting for each rule of a linter or a compiler that a step's output reports."""
    for _, line in failures.error_lines(step.output)[:MOST_LINES]:
        topic, rule = symptoms.topic(line), symptoms.code(line)
        if not rule or topic not in ("lint", "compile"):
            continue
        # A strict compiler has rules too, but a wrong name or type breaks none of them.
        if topic == "lint" or not (re.search(_TYPO_OR_TYPE_ERROR, line) or symptoms.is_vague(line)):
            heads = [usage.head(part) for part in cures.suspects(step, line)]
            seen = {"form": "rule", "rule": rule, "error": quotes.complaint(line, rule)}
            yield f"rule {rule}", seen | {"heads": heads[:3], "topic": topic}


def _obstacle(run: Run, failure: Use, error: str, later: Sequence[Use]) -> Found:
    """The sightings of an error that stopped a command, with any cure that `later` ones show."""
    step, topic, name = failure.step, symptoms.topic(error), symptoms.missing_name(error)
    cured = cures.find(failure, error, later) or cures.without_option(step, error)
    suspects = [cured[0]] if cured else cures.suspects(step, error)
    cure = cured[1] if cured else None
    # The next session does not have the scripts that this one wrote.
    own = {base_name(file) for file in run.files}
    if cure and cure.way == "other" and own.intersection(map(base_name, cure.new.split())):
        cure = None
    suspects = [part for part in suspects if commands.classify(part).task not in own]
    seen: dict[str, Any] = {"form": "obstacle", "error": quotes.error(error), "cure": cure}
    seen |= {"topic": topic, "name": name, "heads": [usage.head(part) for part in suspects[:3]]}
    # A wrong launcher, or a variable that is not set, shows in a different error each time.
    if cure and cure.way == "swap":
        yield f"swap {cure.old}", seen | {"form": "swap", "heads": [cure.old]}
    for setting in usage.settings(f"{cure.new} x") if cure and cure.way == "set" else ():
        alone = {"form": "setting", "cure": Cure("set", setting)}
        yield f"set {setting.partition('=')[0]}", seen | alone
    purposes = {commands.purpose(part) for part in suspects}
    if advice := symptoms.advice(error):
        yield f"advice {advice}", seen | {"advice": advice}
    elif cure and cure.way == "move":
        yield "folder", {"form": "folder", "error": seen["error"]}
    elif topic == "format":
        if "format" not in purposes:  # a formatter's own check is there to fail in this way
            yield "format", seen
    elif topic in ("missing_program", "missing_package") and name:
        yield f"{topic} {name}", seen | {"stays": not purposes.isdisjoint(_MUST_WORK)}
    elif topic in _OUTSIDE_THE_CODE or _is_specific(error):
        stays = topic in ("environment", "unreachable") and purposes != {"look"}
        is_red_test = purposes == {"test"} and topic != "missing_file"
        stays |= is_red_test and not cures.passed_later(failure, later)
        yield f"error {failures.signature(error)}", seen | {"stays": stays}


def _is_specific(error: str) -> bool:
    """Whether the same words in another session would mean the same fault."""
    is_slip = symptoms.topic(error) in ("compile", "syntax", "conflict", "generic")
    return not is_slip and not symptoms.is_vague(failures.signature(error))
