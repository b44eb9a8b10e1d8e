"""Judge commands whose exit code is hidden by what they printed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hardwon.toolchains import catalog, commands, failures, pipes, symptoms
from hardwon.toolchains.command_line import Part
from hardwon.toolchains.outputs import Output
from hardwon.toolchains.rules import Cause, Exited, Failed, Passed, Rule

_LOGGED_RANKS = ("exception", "error")
"""Tests that pass print such lines too, when they try how the code copes with a fault."""


def signs_of_failure(output: Output, ran: Sequence[Part]) -> dict[str, Rule]:
    """The lines that show a failure of the commands that `ran`, each with its rule."""
    signs: dict[str, Rule]
    signs = {line: rule for line, rule in output.summaries.items() if isinstance(rule, Failed)}
    tools = [commands.tool_of(part) for part in ran]
    for line, rule in output.causes.items():
        # Indented, such a line is quoted: a field of some data, or of a type in source code.
        is_quoted = rule.rank == "error" and output.is_indented(line)
        if rule.can_prove and (rule.proves or rule.tool in tools) and not is_quoted:
            signs[line] = rule
    passes = {line: rule for line, rule in output.summaries.items() if isinstance(rule, Passed)}
    return {
        line: sign
        for line, sign in signs.items()
        if not any(
            _outweighs(rule, sign, ran, output, output.lines[summary] > output.lines[line])
            for summary, rule in passes.items()
        )
    }


def may_all_be_logged(signs: Mapping[str, Rule]) -> bool:
    """Whether passing tests could have printed each of these lines."""
    return all(
        _may_be_logged(rule)
        and (symptoms.stage(line) == symptoms.RUNNING or symptoms.is_unreachable(line))
        for line, rule in signs.items()
    )


def shows_pass(output: Output, part: Part, seen: str) -> bool:
    """Whether an output without a sign of failure shows that the command passed.

    `seen` says how much of what it printed is there.
    """
    kind, (_, tool, task) = commands.part_check(part), commands.meaning(part)
    passes = [rule for rule in output.summaries.values() if isinstance(rule, Passed)]
    if passes := [rule for rule in passes if _may_sum_up(rule, kind)]:
        return seen != pipes.SOME or not (output.is_labelled or all(r.partial for r in passes))
    if seen in (pipes.SOME, pipes.FAILURES) or (kind == "test" and not commands.interprets(part)):
        return False
    is_whole = seen != pipes.END
    if not output.lines:
        # Behind a pipe, only the silence of a compiler or a linter is its way to say "passed".
        says_so = seen == pipes.UNPIPED or (kind not in (None, "test") and not task)
        return tool.complains and is_whole and says_so
    if kind in ("lint", "typecheck", "format") or (kind == "build" and task):
        if is_whole and not failures.worded_lines(output):
            return tool.complains or bool(task)  # a task runner has echoed a silent check
        if not task and kind != "build":
            return False  # it has said something that no rule knows
    if not is_whole and ends_in_frames(output):
        return False
    # A crash is the last thing that a script prints, and a wrapper ends by reporting one.
    ends_on_it = commands.interprets(part) or any(isinstance(r, Exited) for r in tool.rules)
    would_say = (tool.complains and (is_whole or ends_on_it)) or tool.exit_code == "ignores"
    return would_say and not failures.troubled_lines(output)


def ends_in_frames(output: Output) -> bool:
    """Some languages print a crash's stack or source after its message, which may then be cut."""
    last = max(output.lines, key=output.lines.__getitem__, default="")
    return last.startswith(("^", "at ", "from ")) and (last[0] == "^" or output.is_indented(last))


def _outweighs(
    summary: Passed, sign: Rule, ran: Sequence[Part], output: Output, is_later: bool
) -> bool:
    """Whether a summary of a pass outweighs a line that looks like a failure."""
    is_alone, are_checks = len(ran) == 1, all(map(commands.part_check, ran))
    # Logs may also come after the summary, which goes to another stream.
    if are_checks and _may_be_logged(sign):
        return is_later or (is_alone and _may_sum_up(summary, "test"))
    if not (is_later and is_alone) or summary.partial or output.is_labelled:
        return False
    if sign.tool is summary.tool or isinstance(sign, Exited):
        return False
    if commands.meaning(ran[0]).task:  # it may have run other known tools before this one
        return sign.tool.name == catalog.GENERAL
    return are_checks or summary.tool is commands.tool_of(ran[0])


def _may_be_logged(sign: Rule) -> bool:
    if isinstance(sign, Failed):
        return sign.may_be_logged
    return isinstance(sign, Cause) and sign.rank in _LOGGED_RANKS


def _may_sum_up(summary: Rule, kind: str | None) -> bool:
    """An installer's summary says nothing of a check, and a compiler's nothing of the tests."""
    does = {name for name, listed in summary.tool.commands.items() if listed}
    fitting = {"tasks", "goals", *(["test"] if kind == "test" else commands.CHECKS)}
    return kind is None or not does or not does.isdisjoint(fitting)
