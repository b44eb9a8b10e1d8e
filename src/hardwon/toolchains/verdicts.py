"""Tell whether a step passed, failed or has an unknown result.

The exit code decides, unless a pipe or another operator hid it. Then the output decides.
"""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.toolchains import commands, failures, outputs, pipes, programs, summaries, symptoms
from hardwon.toolchains.catalog import may_be_undecided
from hardwon.toolchains.command_line import Part, parts
from hardwon.toolchains.programs import has_option
from hardwon.toolchains.rules import Passed, Undecided

PASSED, FAILED, UNKNOWN = "passed", "failed", "unknown"

_STOPPED = (130, 141)  # by Ctrl-C, or by a pipe whose reader exited early
_SHELLS = ("(eval):", "zsh:", "bash: ", "/bin/bash: ", "sh: ")
_MAX_COMMANDS = 20
"""Only this many of a script's last commands are judged, since each one scans the whole line."""
_OWN_ERROR_CHARS = 2_000
_UNDECIDED_CHARS = 3_000


def judge(action: str, output: str, exit_code: int | None, *, is_cut: bool = False) -> str:
    """Judge a command: `PASSED`, `FAILED` or `UNKNOWN`. With `is_cut`, the output lacks its end.

    >>> judge("pytest", "KeyError: 'id'\\n3 passed in 0.1s", 0)
    'passed'
    >>> judge("pytest | tail -1", "1 failed, 2 passed in 0.1s", 0)
    'failed'
    >>> judge("pytest | grep Cart", "", 1)
    'unknown'
    """
    line = parts(action)
    if exit_code in _STOPPED:
        return UNKNOWN
    if exit_code and not (exit_code == 1 and _may_answer_no(action)):
        return FAILED
    working = [at for at, part in enumerate(line) if commands.part_role(part) == "command"]
    del working[:-_MAX_COMMANDS]
    if not working:
        is_sure = exit_code == 0 and all(part.after in ("", "&&") for part in line)
        return FAILED if not is_sure and _has_own_error(line, output, exit_code) else PASSED
    if exit_code == 1 and _has_own_error(line, output, exit_code):
        return FAILED
    hidden = [at for at in working if _is_hidden(action, at, exit_code)]
    echoed = {at: pipes.echoed_exit_code(line, at, output) for at in hidden if "echo" in action}
    if any(code and commands.part_check(line[at]) for at, code in echoed.items()):
        return FAILED
    hidden = [at for at in hidden if echoed.get(at) != 0]
    unsure = [line[at] for at in working if at in hidden or _ignores_errors(line[at])]
    if unsure:
        read = outputs.read(output)
        # Count the lines that `head` or `tail` may have limited. With several commands, summaries
        # and noise are left out, since they cannot be part of a truncated error.
        printed = len(failures.content_lines(read) if len(working) > 1 else output.splitlines())
        seen = {at: pipes.SOME if is_cut else pipes.visibility(line, at, printed) for at in hidden}
        verdict = _by_output(line, read, unsure, seen, working[-1])
        if verdict != PASSED:
            return verdict
    tests = [line[at] for at in working if commands.part_check(line[at]) == "test"]
    return UNKNOWN if tests and _tested_nothing(tests, output) else PASSED


def _is_hidden(action: str, at: int, exit_code: int | None) -> bool:
    """Whether `exit_code` fails to show that the action's command at index `at` passed."""
    in_background = action.rstrip().endswith(" &")
    return exit_code != 0 or in_background or pipes.hides_exit_code(parts(action), at)


def _ignores_errors(part: Part) -> bool:
    """Whether the program, or a wrapper that the command opens with, may end with 0 regardless."""
    wrappers = programs.named(part.words[0]).commands if part.words else []
    tools = [commands.tool_of(part), *(one.tool for one in wrappers if one.kind == "wraps")]
    return any(tool.exit_code == "ignores" for tool in tools)


def _by_output(
    line: Sequence[Part],
    output: outputs.Output,
    unsure: list[Part],
    seen: dict[int, str],
    last: int,
) -> str:
    """Judge the `unsure` commands by their output.

    `seen` maps the index of each command with a hidden exit code to its `pipes.visibility`. `last`
    is the index of the last command that does work.
    """
    tests = any(commands.part_check(part) == "test" for part in unsure)
    has_end = {pipes.SOME, pipes.FAILURES}.isdisjoint(seen.values())
    if signs := summaries.signs_of_failure(output, unsure):
        is_last = unsure[-1] is line[last] and pipes.ends_line(line, last)
        doubt = summaries.are_doubtful(signs, output, unsure, has_end=has_end, is_last=is_last)
        return UNKNOWN if doubt else FAILED
    if unsure == [line[last]] and summaries.shows_unformatted_files(output, line[last]):
        return FAILED
    # Only checks and the last command decide, since the line continued past the others.
    deciding = [at for at in seen if commands.part_check(line[at]) or at == last]
    if all(summaries.shows_pass(output, line[at], seen[at]) for at in deciding):
        return PASSED
    # Tests that pass end with their summary. Some runners put the failures' stacks after it.
    return FAILED if tests and has_end and summaries.ends_in_stack_trace(output) else UNKNOWN


def _tested_nothing(tests: list[Part], output: str) -> bool:
    """Whether the runners only listed their tests, or found none."""
    if all(has_option(part.arguments, commands.tool_of(part).lists_with) for part in tests):
        return True
    if len(output) > _UNDECIDED_CHARS or not may_be_undecided(output):
        return False
    found = outputs.read(output).summaries.values()
    undecided = [rule.tool for rule in found if isinstance(rule, Undecided)]
    return bool(undecided) and not any(isinstance(r, Passed) and r.tool in undecided for r in found)


def _may_answer_no(action: str) -> bool:
    """Whether exit code 1 may only mean "no", as when ``grep`` finds nothing."""
    line = parts(action)
    answers = bool(line) and commands.tool_of(line[-1]).exit_code == "answers"
    return answers or commands.role(action) == "look"


def _has_own_error(line: Sequence[Part], output: str, exit_code: int | None) -> bool:
    """Whether the shell or one of the line's own programs printed an error.

    A read-only command can print anything, such as an old log, so other errors do not count.
    """
    first, *others = output[:_OWN_ERROR_CHARS].removeprefix("Exit code 1\n").split("\n")
    prefixes = (*(f"{part.program}: " for part in line), *_SHELLS)
    for text in (first, *others) if exit_code != 0 else (first,):
        if text.startswith(prefixes) and (failures.has_error_words(text) or symptoms.topic(text)):
            return True
    # A database client prints its errors among the rows.
    clients = [tool for tool in map(commands.tool_of, line) if tool.looks_if and tool.rules]
    if clients and any(rule.tool in clients for rule in outputs.read(output).causes.values()):
        return True
    # A program that has its own rules is recognised by them.
    own = [
        tool
        for part in line
        if (tool := commands.tool_of(part)).name == part.program and tool.rules
    ]
    # A program with subcommands prints any error on its first line.
    has_verbs = any(map(commands.has_verbs, line))
    if not (own or has_verbs) or not failures.has_error_words(first):
        return False
    return any(has_verbs or rule.tool in own for rule in outputs.read(first).causes.values())
