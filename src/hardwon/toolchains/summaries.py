"""Judge commands whose exit code is hidden by what they printed."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from hardwon.toolchains import catalog, commands, failures, pipes, symptoms
from hardwon.toolchains.command_line import Part
from hardwon.toolchains.outputs import Output
from hardwon.toolchains.programs import has_option
from hardwon.toolchains.rules import Cause, Exited, Failed, Passed, Rule

_LOGGED_RANKS = ("exception", "error")
"""Tests that pass print such lines too, when they try how the code copes with a fault."""
_FATAL_TOPICS = ("usage", "missing_package", "import", "syntax")
# What follows an error without showing that the program went on: advice, a farewell, a heading.
_AFTERWORD = (
    r"(?i)\b(?:run|try|use|usage|please|see|check|must|should|need|you|your|expected|got|not?"
    r"|exit\w*+|abort\w*+|stop\w*+|shut\w*+|giving up|clean\w*+)\b|(?:[?:=]|\.\.\.)$|[✗✘❌]"
)


def signs_of_failure(output: Output, ran: Sequence[Part]) -> dict[str, Rule]:
    """The lines that show a failure of the commands that `ran`, each with its rule."""
    passes = {line: rule for line, rule in output.summaries.items() if isinstance(rule, Passed)}
    signs: dict[str, Rule] = {
        line: rule
        for line, rule in output.summaries.items()
        if isinstance(rule, Failed) and (not rule.of or _is_meant(rule, ran, passes))
    }
    # What a formatter lists as it writes has been mended.
    tools = [commands.tool_of(part) for part in ran if not commands.rewrites(part)]
    for line, rule in output.causes.items():
        # Indented, such a line is quoted: a field of some data, or of a type in source code.
        is_quoted = rule.rank == "error" and output.is_indented(line)
        if rule.can_prove and (rule.proves or rule.tool in tools) and not is_quoted:
            signs[line] = rule
    return {
        line: sign
        for line, sign in signs.items()
        if not any(
            _outweighs(rule, sign, ran, output, output.lines[summary] > output.lines[line])
            for summary, rule in passes.items()
        )
    }


def are_doubtful(
    signs: Mapping[str, Rule], output: Output, ran: Sequence[Part], *, has_end: bool, is_last: bool
) -> bool:
    """Whether the commands may have passed in spite of these signs of failure.

    `is_last`: no later command has added to the output.
    """
    if all(has_option(part.arguments, commands.tool_of(part).excused_with) for part in ran):
        return all(rule.tool.name != "shell" for rule in signs.values())
    if not has_end:
        tests = any(commands.part_check(part) == "test" for part in ran)
        return tests and all(_is_logged_by_tests(line, rule) for line, rule in signs.items())
    if len(ran) > 1:
        return False
    last = max(output.lines[line] for line in signs)
    later = [line for line, at in output.lines.items() if at > last]
    if commands.rewrites(ran[0]) or "fix" in ran[0].arguments[:1]:
        is_mended = any(re.search(r"(?i)\b(?<!0 )(?<!be )fixed\b", line) for line in later)
        return is_mended and not any(isinstance(rule, Failed) for rule in signs.values())
    if _is_projects_own(ran[0]):
        return is_last and bool(later) and _went_on(output, signs)
    # A runner reports a failure in its own words. Others, beside its pass, are the tests' prints.
    return (
        commands.part_check(ran[0]) == "test"
        and all(rule.tool.name == catalog.GENERAL for rule in signs.values())
        and any(
            isinstance(rule, Passed)
            and (line in later or not rule.partial)
            and output.lines[line] - last not in (1, 2)  # so near, it is a part of the summary
            for line, rule in output.summaries.items()
            if rule.tool is commands.tool_of(ran[0])
        )
    )


def shows_unformatted(output: Output, part: Part) -> bool:
    """Whether a checking formatter has printed a diff, or only names, as ``prettier -l`` does."""
    tool = commands.tool_of(part)
    if commands.part_check(part) != "format" or has_option(part.arguments, tool.fixes_with):
        return False
    if output.lines and has_option(part.arguments, tool.lists_with):
        return all(re.fullmatch(r"\S*\.\w++", line) for line in output.lines)
    changed = [line for line in output.lines if re.match(r"[-+](?![-+])", line)]
    return 2 * len(changed) > len(output.lines)


def shows_pass(output: Output, part: Part, seen: str) -> bool:
    """Whether an output without a sign of failure shows that the command passed.

    `seen` says how much of what it printed is there.
    """
    kind, (_, tool, task) = commands.part_check(part), commands.meaning(part)
    if seen not in (pipes.UNPIPED, pipes.WHOLE) and has_option(part.arguments, tool.repeats_with):
        return False
    passes = [rule for rule in output.summaries.values() if isinstance(rule, Passed)]
    if passes := [rule for rule in passes if _may_sum_up(rule, kind)]:
        return seen != pipes.SOME or not (output.is_labelled or all(r.partial for r in passes))
    is_whole = seen != pipes.END
    if seen in (pipes.SOME, pipes.FAILURES):
        return False
    # A script that is named as a test may have no summary. If it has, a `tail` may have cut it off.
    if kind == "test" and not (commands.interprets(part) and is_whole):
        return False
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


def _is_meant(sign: Failed, ran: Sequence[Part], passes: Mapping[str, Rule]) -> bool:
    """Whether a command that the sign is `of` has run, and has not said that it passed."""
    typed = {" ".join([part.program, *commands.operands(part)[:1]]) for part in ran}
    has_passed = any(rule.tool is sign.tool for rule in passes.values())
    return not has_passed and not typed.isdisjoint(sign.of.split(", "))


def _is_projects_own(part: Part) -> bool:
    """Whether the command runs a script, a task or a program, and so may print anything."""
    _, tool, task = commands.meaning(part)
    is_script = commands.interprets(part) or (not tool.name and "/" in part.words[0])
    return (
        is_script or bool(task) or (part.arguments[:1] == ("run",) and not commands.purpose(part))
    )


def _went_on(output: Output, signs: Mapping[str, Rule]) -> bool:
    """Whether the errors are such as a program logs, and its last words are ordinary ones.

    ``ERROR: timed out, retrying`` and then ``Fetched 3 pages`` are; ``Run with --init`` is not.
    """
    last = max(output.lines, key=output.lines.__getitem__)
    return (
        all(_may_be_logged(rule) for rule in signs.values())
        and not any(symptoms.topic(line) in _FATAL_TOPICS for line in signs)
        and any(map(str.isalpha, last))
        and not (output.is_indented(last) or output.is_labelled or failures.reads_as_trouble(last))
        and not re.search(_AFTERWORD, last)
    )


def _is_logged_by_tests(line: str, sign: Rule) -> bool:
    is_running = symptoms.stage(line) == symptoms.RUNNING or symptoms.is_unreachable(line)
    return _may_be_logged(sign) and is_running


def _may_be_logged(sign: Rule) -> bool:
    if isinstance(sign, Failed):
        return sign.may_be_logged
    return isinstance(sign, Cause) and sign.rank in _LOGGED_RANKS


def _may_sum_up(summary: Rule, kind: str | None) -> bool:
    """An installer's summary says nothing of a check, and a compiler's nothing of the tests."""
    does = {name for name, listed in summary.tool.commands.items() if listed}
    fitting = {"tasks", "goals", *(["test"] if kind == "test" else commands.CHECKS)}
    return kind is None or not does or not does.isdisjoint(fitting)
