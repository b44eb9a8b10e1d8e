"""Tell whether a step passed or failed, or that nothing shows which.

An exit code that nothing hid is final. Otherwise the tool's own summary decides.
"""

from __future__ import annotations

from collections.abc import Sequence

from hardwon.toolchains import catalog, commands, failures, outputs, pipes, programs, symptoms
from hardwon.toolchains.command_line import Part, parts
from hardwon.toolchains.programs import has_option
from hardwon.toolchains.rules import Cause, Exited, Failed, Passed, Rule, Undecided

PASSED, FAILED, UNKNOWN = "passed", "failed", "unknown"

_STOPPED = (130, 141)  # by Ctrl-C, or by a pipe whose reader had enough
_LOGGED_RANKS = ("exception", "error")
"""Tests that pass print such lines too, when they try how the code copes with a fault."""
_SHELLS = ("(eval):", "zsh:", "bash: ", "/bin/bash: ", "sh: ")
_COMPLAINT_CHARS = 2_000
_UNDECIDED_CHARS = 3_000


def judge(action: str, output: str, exit_code: int | None, *, is_cut: bool = False) -> str:
    """`PASSED`, `FAILED` or `UNKNOWN`. With `is_cut`, the end of the output is missing.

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
    if not working:
        is_sure = exit_code == 0 and all(part.after in ("", "&&") for part in line)
        return FAILED if not is_sure and _complains(line, output, exit_code) else PASSED
    if exit_code == 1 and _complains(line, output, exit_code):
        return FAILED
    hidden = [at for at in working if _is_hidden(action, at, exit_code)]
    echoed = {at: pipes.echoed_exit_code(line, at, output) for at in hidden if "echo" in action}
    if any(code and commands.part_check(line[at]) for at, code in echoed.items()):
        return FAILED
    hidden = [at for at in hidden if echoed.get(at) != 0]
    unsure = [line[at] for at in working if at in hidden or _ignores_errors(line[at])]
    if unsure:
        read = outputs.read(output)
        # Of several commands' lines, the summaries and noise cannot be a complaint that was cut.
        printed = len(failures.worded_lines(read) if len(working) > 1 else output.splitlines())
        seen = {at: pipes.SOME if is_cut else pipes.seen_of(line, at, printed) for at in hidden}
        verdict = _by_output(line, read, unsure, seen, working[-1])
        if verdict != PASSED:
            return verdict
    tests = [line[at] for at in working if commands.part_check(line[at]) == "test"]
    return UNKNOWN if tests and _tested_nothing(tests, output) else PASSED


def _is_hidden(action: str, at: int, exit_code: int | None) -> bool:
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
    """`seen`: for each command whose exit code is hidden, how much of its output is there."""
    signs = _signs_of_failure(output, unsure)
    if all(map(commands.part_check, unsure)):
        signs = {
            text: rule for text, rule in signs.items() if not _is_excused(text, output, unsure)
        }
    if signs:
        is_partial = not {pipes.WHOLE, pipes.END}.issuperset(seen.values())
        tests = any(commands.part_check(part) == "test" for part in unsure)
        return (
            UNKNOWN if is_partial and tests and all(map(_may_be_logged, signs.items())) else FAILED
        )
    # Of other commands only the last matters: the line went on past those before it.
    telling = [at for at in seen if commands.part_check(line[at]) or at == last]
    return PASSED if all(_has_passed(line[at], seen[at], output) for at in telling) else UNKNOWN


def _signs_of_failure(output: outputs.Output, unsure: list[Part]) -> dict[str, Rule]:
    signs: dict[str, Rule]
    signs = {text: rule for text, rule in output.summaries.items() if isinstance(rule, Failed)}
    tools = [commands.tool_of(part) for part in unsure]
    for text, rule in output.causes.items():
        # Indented, such a line is quoted: source code, a field of some data, a caught error.
        is_quoted = rule.rank in _LOGGED_RANKS and output.is_indented(text)
        if catalog.shows_failure(rule) and (rule.proves or rule.tool in tools) and not is_quoted:
            signs[text] = rule
    return signs


def _is_excused(text: str, output: outputs.Output, checks: list[Part]) -> bool:
    """Whether a check's summary of a pass outweighs a line that looks like a failure."""
    sign = output.summaries.get(text) or output.causes[text]
    is_logged = isinstance(sign, Cause) and sign.rank in _LOGGED_RANKS
    for summary, rule in output.summaries.items():
        if not isinstance(rule, Passed):
            continue
        is_later = output.lines[summary] > output.lines[text]
        # A host may put standard error after standard output, and so logs after the summary.
        if is_logged and (is_later or (len(checks) == 1 and _may_sum_up(rule, "test"))):
            return True
        has_last_word = is_later and len(checks) == 1 and not (rule.partial or output.is_labelled)
        if has_last_word and sign.tool is not rule.tool and not isinstance(sign, Exited):
            # A project's task may have run other tools before this one.
            is_direct = not commands.meaning(checks[0]).task
            if is_direct or not any(sign.tool.commands.values()):
                return True
    return False


def _may_be_logged(sign: tuple[str, Rule]) -> bool:
    text, rule = sign
    is_plain = symptoms.stage(text) == symptoms.RUNNING or symptoms.is_unreachable(text)
    return isinstance(rule, Cause) and rule.rank in _LOGGED_RANKS and is_plain


def _has_passed(part: Part, seen: str, output: outputs.Output) -> bool:
    """Whether an output without any sign of failure shows that the command passed."""
    kind, (_, tool, task) = commands.part_check(part), commands.meaning(part)
    passes = [rule for rule in output.summaries.values() if isinstance(rule, Passed)]
    if passes := [rule for rule in passes if _may_sum_up(rule, kind)]:
        return seen != pipes.SOME or not (output.is_labelled or all(r.partial for r in passes))
    if seen in (pipes.SOME, pipes.FAILURES):
        return False
    if not output.lines:
        return kind not in (None, "test") and tool.complains and not task and seen == pipes.WHOLE
    if kind != "test" and task and seen == pipes.WHOLE and not failures.worded_lines(output):
        return True  # the task runner has echoed a check, which had nothing to say
    # A crash is the last thing that a script prints, and a wrapper ends by reporting one.
    ends_on_it = commands.interprets(part) or any(isinstance(r, Exited) for r in tool.rules)
    if kind == "test" and not commands.interprets(part):
        return False
    if seen == pipes.END and _ends_in_frames(output):
        return False
    complains = tool.complains and (seen == pipes.WHOLE or ends_on_it)
    would_say = complains or tool.exit_code == "ignores"
    return would_say and not failures.troubled_lines(output)


def _ends_in_frames(output: outputs.Output) -> bool:
    """Some languages print a crash's stack or source after its message, which may then be cut."""
    last = max(output.lines, key=output.lines.__getitem__)
    return last.startswith(("^", "at ", "from ")) and (last[0] == "^" or output.is_indented(last))


def _may_sum_up(summary: Rule, kind: str | None) -> bool:
    """An installer's summary says nothing of a check, and a compiler's nothing of the tests."""
    does = {name for name, listed in summary.tool.commands.items() if listed}
    fitting = {"tasks", "goals", *(["test"] if kind == "test" else commands.CHECKS)}
    return kind is None or not does or not does.isdisjoint(fitting)


def _tested_nothing(tests: list[Part], output: str) -> bool:
    """Whether the runners only listed their tests, or found none."""
    if all(has_option(part.arguments, commands.tool_of(part).lists_with) for part in tests):
        return True
    if len(output) > _UNDECIDED_CHARS:
        return False
    found = outputs.read(output).summaries.values()
    undecided = [rule.tool for rule in found if isinstance(rule, Undecided)]
    return bool(undecided) and not any(isinstance(r, Passed) and r.tool in undecided for r in found)


def _may_answer_no(action: str) -> bool:
    """Whether exit code 1 can be the action's answer to a question."""
    line = parts(action)
    answers = bool(line) and commands.tool_of(line[-1]).exit_code == "answers"
    return answers or commands.role(action) == "look"


def _complains(line: Sequence[Part], output: str, exit_code: int | None) -> bool:
    """Whether one of the line's own programs, or the shell, printed a complaint.

    What a look prints may be anything, such as an old log, so other errors do not count.
    """
    first, *others = output[:_COMPLAINT_CHARS].removeprefix("Exit code 1\n").split("\n")
    speakers = (*(f"{part.program}: " for part in line), *_SHELLS)
    for text in (first, *others) if exit_code != 0 else (first,):
        if text.startswith(speakers) and (failures.reads_as_trouble(text) or symptoms.topic(text)):
            return True
    # A database's client opens with its complaint, if it has one.
    clients = [tool for tool in map(commands.tool_of, line) if tool.looks_if]
    if clients and any(rule.tool in clients for rule in outputs.read(first).causes.values()):
        return True
    # So does a program with subcommands.
    has_verbs = any(map(commands.has_verbs, line))
    return has_verbs and failures.reads_as_trouble(first) and bool(outputs.read(first).causes)
