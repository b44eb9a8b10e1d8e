"""What worked in a run and what to avoid, each in a line; or nothing, if the steps do not say.

Most errors in a coding run are mistakes in new code, which no later task will meet. A pattern is
about what lasts: the machine, the tools, and the error that the task was to cure. It
never recommends what does harm, and never tells an agent to avoid a check.
"""

import re
from collections.abc import Iterator, Sequence

from hardwon.learn import procedures
from hardwon.learn.fixes import actions
from hardwon.learn.fixes.actions import role_of
from hardwon.learn.fixes.error_trace import ErrorTrace, Remedy
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.records import Run, Step
from hardwon.records.run import ENDED_ON
from hardwon.text.secrets import scrubbed_line
from hardwon.toolchains import commands, failures, harm, symptoms

LESSON_CHARS = 280
COMMAND_CHARS = 140
ERROR_CHARS = 110
SHORT_RUN = 4
"""The commands of a run with no more than these, and no edits, are its whole method."""


def of_run(run: Run) -> tuple[str | None, str | None]:
    """A run's success pattern and failure pattern; each None if the steps show none."""
    traces = [trace for trace in trace_errors(run.steps) if _is_worth_noting(run, trace)]
    lessons: dict[str, ErrorTrace] = {}  # one remedy that cured several errors is one lesson
    for trace in sorted(traces, key=lambda c: (c.failures, c.end - c.start), reverse=True):
        lessons.setdefault(trace.remedy.gist if trace.remedy else trace.signature, trace)
    traces = list(lessons.values())
    done = [step for step in run.steps if procedures.is_act(step)]
    method = _method(done) if run.outcome == "success" else None
    worked = _line(list(_what_worked(run, traces))) or method
    avoid = _line(list(_what_to_avoid(run, traces, is_short=len(done) <= 2 * SHORT_RUN)))
    if not avoid and run.outcome == "failure":
        tried = _method([step for step in done if not commands.check_kind(step.action)])
        avoid = tried and f"{tried} ran, but the task failed"
    return worked, avoid


def _what_worked(run: Run, traces: Sequence[ErrorTrace]) -> Iterator[str]:
    """A phrase for each harmless remedy that a later run could use."""
    first_edit = next((at for at, step in enumerate(run.steps) if role_of(step) == "edit"), 0)
    succeeded = run.outcome == "success"
    for trace in traces:
        remedy = trace.remedy
        if trace.status != "fixed" or remedy is None or remedy.warning:
            continue
        if remedy.way == "correction" and harm.of_command(trace.proof):
            continue
        if remedy.way == "correction" and _is_reported(run, trace):
            if run.outcome != "failure":  # a query that runs may still give the wrong answer
                yield _in_backticks(trace.proof, LESSON_CHARS)
        elif remedy.way == "correction":
            yield scrubbed_line(remedy.text, COMMAND_CHARS + ERROR_CHARS // 2)
        elif _may_recur(run, trace, remedy) or (succeeded and trace.start < first_edit):
            yield f"{_in_brief(remedy)} cured: {scrubbed_line(trace.error, ERROR_CHARS)}"


def _may_recur(run: Run, trace: ErrorTrace, remedy: Remedy) -> bool:
    """Whether a command cured something that later runs may meet: not lint, nor one folder."""
    is_slip = symptoms.topic(trace.error) in ("lint", "format")
    is_local = run.folder and f" {run.folder}/" in remedy.text
    return remedy.way == "command" and (_is_reported(run, trace) or not (is_slip or is_local))


def _what_to_avoid(run: Run, traces: Sequence[ErrorTrace], *, is_short: bool) -> Iterator[str]:
    """A phrase for each command that failed or did not help, where a warning is of use."""
    last = max((trace.end for trace in traces), default=0)
    for trace in traces:
        error = scrubbed_line(trace.error, ERROR_CHARS)
        unresolved = trace.status in ("open", "dead_end")
        is_final = unresolved and run.outcome == "failure" and trace.end == last
        # A coding agent also runs things that are meant to fail.
        matters = is_short and (run.outcome in ("failure", "partial") or _is_reported(run, trace))
        in_vain = [remedy for remedy in trace.in_vain if _is_dead_end(remedy)]
        if in_vain and (trace.status == "fixed" or is_final or (unresolved and matters)):
            yield f"{_in_brief(in_vain[-1])} did not cure: {error}"
        elif commands.check_kind(trace.action) or harm.of_command(trace.action):
            if is_final:
                yield ENDED_ON + error
        elif (
            (trace.remedy and trace.remedy.way == "correction")
            or is_final
            or (unresolved and (matters or symptoms.is_environmental(trace.error)))
        ):
            yield f"{_in_backticks(trace.action)} failed: {error}"


def _is_dead_end(remedy: Remedy) -> bool:
    """Whether a remedy that did not help is worth naming: a harmless command, and no check."""
    ran = re.findall(r"`([^`]++)`", remedy.text)
    return remedy.way == "command" and not remedy.warning and not any(map(commands.check_kind, ran))


def _is_worth_noting(run: Run, trace: ErrorTrace) -> bool:
    """Whether an error may give a pattern: a program reported it, or a command named it."""
    if _is_reported(run, trace):
        return True
    step = run.steps[trace.start]
    # A path that missed says only which folder the shell was in at the time.
    is_fatal = run.outcome == "failure" and trace.status in ("open", "dead_end")
    is_wrong_folder = symptoms.is_missing_file(trace.error) and not is_fatal
    return procedures.is_command(step) and not is_wrong_folder and failures.names_error(step.output)


def _is_reported(run: Run, trace: ErrorTrace) -> bool:
    """Whether a program chose to report the step, as against a host's logging every call."""
    return run.steps[trace.start].tool is None


def _in_brief(remedy: Remedy) -> str:
    """A remedy's first line, worded as the subject of a sentence: ``Editing a.py``."""
    first_line = remedy.text.partition("\n")[0].removeprefix("Run ")
    return scrubbed_line(re.sub(r"^Edit ", "Editing ", first_line), COMMAND_CHARS)


def _method(done: Sequence[Step]) -> str | None:
    """The few commands that were all a short run did, in order; None for any other run."""
    if not all(map(procedures.is_command, done)):
        return None
    passed = [s.action for s in done if s.passed and not procedures.is_housekeeping(s.action)]
    passed = list(dict.fromkeys(passed))
    if not 0 < len(passed) <= SHORT_RUN or all(map(commands.check_kind, passed)):
        return None
    if any(map(harm.of_command, passed)):
        return None
    method = ", then ".join(_in_backticks(action, LESSON_CHARS) for action in passed)
    return method if len(method) <= LESSON_CHARS else None  # a cut command is no use to anyone


def _line(lessons: Sequence[str]) -> str | None:
    """The first lesson, and the second if it fits."""
    both = "; ".join(list(dict.fromkeys(lessons))[:2])
    return (both if len(both) <= LESSON_CHARS else lessons[0]) or None


def _in_backticks(action: str, most: int = COMMAND_CHARS) -> str:
    return f"`{scrubbed_line(actions.shown(action), most)}`"
