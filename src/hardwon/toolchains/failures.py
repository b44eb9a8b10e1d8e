"""Tell whether a step failed, which line says why, and what that error is whatever its details."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from hardwon.toolchains import commands
from hardwon.toolchains.command_line import parts, unquote
from hardwon.toolchains.signatures import paths, signature
from hardwon.toolchains.unwrap import unwrap

__all__ = ["bound", "cause", "causes", "has_failed", "is_refusal", "paths", "signature"]

LINE_CHARS = 400
_SCANNED_CHARS = 200_000

_REFUSALS = (
    "The user doesn't want to",
    "[Request interrupted",
    "Permission to use ",
    "Permission for this ",
    "rejected by user",
    "aborted by user",
    "User denied",
    "User cancelled",
    "[Operation Cancelled]",
    "<tool_use_error>Cancelled",
    "<tool_use_error>Sibling tool call",
    "requires approval",
)
_STOPPED = (130, 141)  # by Ctrl-C, or by a pipe whose reader had enough
_ANSWERS_BY_STATUS = frozenset(
    "grep egrep fgrep rg ag ack diff cmp test [ [[ which command type pgrep pkill lsof".split()
)
_SUCCEED_ON_ANY_ANSWER = ("curl", "http", "xh", "psql")

_UNDECIDED = (
    "no tests to run",
    "no tests ran",
    "no tests found",
    "collected 0 items",
    "ran 0 tests",
)
_UNDER_WAY = ("running in background", "running in the background", "process running with session")
_ONLY_LISTS = frozenset(("--collect-only", "--co", "--listTests", "--list-tests", "--no-run"))

# An exception's name; `a.go:3:7: ` or `a.ts(3,7): `; and a shell's name before its complaint.
_EXCEPTION = r"(?:[\w$]++\.)*+[A-Z]\w*(?:Error|Exception|Exist|Found|Configured|Denied|Timeout)\b"
_PLACE = r"(?:[A-Za-z]:)?[^\s:(]++(?<=\w)(?::\d++:\d++:?|\(\d++,\d++\):)[ ]"
_SHELL = r"(?:\(eval\)|(?:/[\w/]*/)?(?:ba|z|da)?sh):"
_RUBY_RAISED = r"in[ ][`'][^'\n]{1,100}+':[ ][^\n]{1,300}?[ ]\([A-Z][\w:]++\)"

# Lines that a program prints only when it fails, and that source code does not start with.
_VERDICT = rf"""(?x)\n(?:
    [ ]*+---\ FAIL | [ ]?FAIL(?:ED)?(?:[\s:]|$) | panic:\  | Traceback\ \(most
  | fatal(?:\ error)?:
  | (?:error|Error|ERROR)(?:\[\w++\]|\ TS\d++|\ \d++\ \(\w++\))?:\ (?!pip's\ dep|failed\ to\ encode)
  | {_EXCEPTION}: | {_PLACE}(?!warning|note|-\ warning)\S | {_SHELL}
  | [^\s:]++:\d++:(?:\ error|{_RUBY_RAISED})
  | =*+\ ?\d++\ (?:failed|errors?)\b(?<!\ 0\ failed)(?<!\n0\ failed)(?<!\n0\ errors)
  | [ ]*+Tests?:?[ ]++[1-9]\d*+\ failed | [ ]*+[1-9]\d*+\ failing | test\ result:\ FAILED
  | Found\ [1-9]\d*+\ error | ✖\ [1-9] | [1-9]\d*+\ issues: | npm\ (?:ERR!|error) | [ ]?ELIFECYCLE
  | g?make(?:\[\d++\])?:\ \*\*\* | \[[\w:-]++\]\ ERROR\ task | BUILD\ FAIL | \[ERROR\]
  | Segmentation\ fault | Exception\ in\ thread | thread\ '[^'\n]*+'\ (?:\(\d++\)\ )?panicked
  | curl:\ \(\d | CMake\ Error | docker:\ [A-Z] | Error\ (?:response\ from|\[ERR_) | git:\ '
  | Can't\ locate | Would\ reformat | [1-9]\d*+\ files?\ would | unknown\ flag: | E:\ [A-Z]
  | CONFLICT\ \( | \{{\s{{0,9}}"errors?":\ ?(?!null|false|\[\]|""|\ )
  | \{{\s{{0,9}}"(?:message|detail)":\ ?"(?:Not\ [Fa]|Unauth|Forbidden|Bad\ [Rc]|Invalid|Internal)
  | [ ]*+not\ ok\ \d++\ (?![^\n\#]*+\#) | [\#ℹ]\ fail\ [1-9] | psql:[^\s:]++:\d++:\ ERROR:
  | HTTP/[\d.]++\ [45]\d\d | exit\ status\ [1-9] | INTERNALERROR> | ImportError\ while
  | Failed(?:\ to\ compile|!\ ) | Build\ FAILED | FAILURES! | ERROR(?:S!|\ in\ \.) | │\ Error:
  | error\ (?:during\ build|Command\ failed) | Error\ from\ server | ╭─\ Error | Fatal\ error:
  | PHP\ (?:Fatal|Parse) | \*\*\ (?:\([A-Z]|[A-Z]++\ FAILED) | -\ (?:exit\ code:|files\ were\ mod)
  | \ (?:ERR_PNPM|ERROR\ ++run\ failed|\ ×\ (?:No\ solution|Failed\ to)|\ \+\ Exception\ Group
        | \ ?[1-9]\d*+\ fail(?:ed)?(?![^\r\n]))
  | [0-9]++\ (?:examples?|(?:doc)?tests?|runs),[\w,\ ]{{0,80}}?\ [1-9]\d*+\ (?:failure|error)
  | \S++(?<=:)\ (?:No\ module\ named|can't\ open\ file|command\ not\ found|error:)
)"""

# Lines that say only that something failed, or that are part of a report on something else.
_NOISE = r"""(?xi)
    exit\ (?:code|status):?\ -?\d++$ | error\ task\ failed | \$\  | fail(?:ed)?$
  | fail\t | failed\ \( | traceback\ \( | g?make(?:\[\d++\])?:\ \*\*\*\ \[ | (?:=|-|_|!){4}
  | npm\ (?:err!|error)\ (?:code\ \S++$|errno|path|syscall|command|a\ complete|lifecycle|workspace)
  | (?:\[error\]\ )++(?:some\ problems\ were|the\ build\ could\ not\ read) | error:\ \|-?$
  | elifecycle | error:?\ (?:command\ failed|could\ not\ compile|aborting\ due|recipe\ |script\ ")
  | error:\ (?:subprocess-exited|process\ completed|failed\ to\ push\ some|test\ failed,|pip's\ dep)
  | error\ processing\ line | remainder\ of\ file | (?:found\ )?\d++\ (?:errors?|issues?|failed)\b
  | (?:\S++\ )?(?:warning|warn|note|hint|help|info|debug|notice)\b[:\]\ ] | \S++\ \w*warning:
  | \S++\ too\ many\ errors | \S++\ :\ \#\  | (?:ok|pass(?:ed)?|\?|===|---\ pass:|✓|\#|//|>|\+|\*)\s
  | process\ exited | command\ (?:failed|exited) | during\ handling | the\ above\ exception
  | (?:raise|except|return|if|file|at|assert|def|func|import|from)\b(?!\ not\b)[\ (] | build\ fail
  | test\ result: | tests?(?:\ suites)?: | collect2: | (?:error:\ )?usage: | \[… | --?[a-z]
  | \S++\ \+0x | throw\  | e\ ++\[\ *+\d
  | \[(?:info|warn(?:ing)?|debug)\] | \[error\]\ (?:compilation\ error|failures:|errors:|tests\ run)
  | "\w++":\ [{\[]$ | \d*+\ *+\|(?:\ |$) | ×\ .{0,80}did\ not\ run\ successfully
"""

# Headings and wrappers' reports, which read as errors but are alike whatever the cause.
_HEADING = r"""(?x)
    FAILURE:\ Build | error:\ (?:Compilation\ (?:error|failed)|There\ were\ failing|linking\ with)
  | Failed\ to\ compile\.?$ | ERROR\ in\ \.\S++[\ \d:-]*+$ | .\ Build\ failed\ in | error\ during
  | ERROR:\ (?:failed\ to\ \w++:\ )*+process\ " | ERROR:?\ ++(?:run\ failed|command\ finished)
  | ●\ Test\ suite\ failed | FAIL\ ++\S++(?<=[jt]s|sx)(?:\ [(\[].*+)?$ | Test\ (?:Suites|Files)
  | (?i:errors?|failures?|failed\ examples)[:!]$ | There\ w\w++\ \d++\ (?:failure|error)
  | SystemCheckError:\ System\ check | ExceptionGroup: | subprocess\.CalledProcessError:
  | \#\#\[error\]Process\ completed | \S++\ exited\ with\ code | error\ Command\ failed
  | \[ERROR\]\ Failed\ to\ execute\ goal\ .*:\ (?:There\ are\ test|Compilation\ failure:?$)
"""

# From the most telling kind of line to the least.
_RANKS = (
    rf"{_PLACE}\S|[^\s:]++:\d++: (?:fatal )?error|(?:error\[\w++\]|panic|fatal error): "
    rf"|{_SHELL}|CONFLICT \(|\S++ (?:No module named|can't open file)|! \[(?:remote )?rejected"
    r"|[A-Z]{1,4}\d{3,4} \S|\d++:\d++ ++error |\[ERROR\] [^\s:]++:\[\d|CMake Error|panicked: "
    r"|[^\s:]++:\d++: .{9,300} \([a-z]++\)$|\S++ undefined reference to|\S*ld: cannot find",
    rf"(?:E ++|INTERNALERROR> |Caused by: |Uncaught )?(?!Assertion){_EXCEPTION}(?::|$)"
    rf"|[^\s:]++:\d++:{_RUBY_RAISED}|(?:[A-Z]\w*+::)++[A-Z]\w*+: |\*\* \([A-Z][\w.]++\) "
    r"|(?:PHP )?(?:Fatal|Parse|Type) error: |Cannot find module '|Module not found: "
    r"|\S++ \(\w++\.E\d++\) ",
    # A Go test's log lines look like its complaints, but for their words.
    r"[\w.-]++(?<=_test\.go):\d++: (?i:.{0,200}?\b(?:want|(?:un)?expect|got\b|should|fail|error"
    r"|miss|not\b|must))|FAILED \S++ - |(?:E ++)?AssertionError\b.{4}|E {3}\S|E ++fixture "
    r"|Failed asserting |\[ERROR\] ++\w++\.\w++:\d++ ",
    r"(?i)(?:ssh|curl|remote): (?:could|\(\d|error|perm)|(?:[\w./-]++: )?(?:fatal|error)\b"
    r"[^:]{0,40}: ++\S|npm (?:err!|error) \S|\[(?:error|fatal)\] \S|psql:\S++ error:|e: "
    r"|HTTP/[\d.]++ [45]|\"(?:message|error|detail)\": \"",
    r"--- FAIL: |FAIL(?:ED)?:? \S|● \S|(?:E ++)?AssertionError|✗ |× |not ok \d"
    r"|\S++ > .{1,200} FAILED$",
)
# Words by which a line of no known kind still reads as an error.
_TROUBLE = (
    r"(?i)\b(?:errors?|fail(?:ed|ure|s)?|fatal|exception|cannot|can't|could ?n[o']t|unable to"
    r"|no such|not (?:found|permitted|allowed|a \w++|recognized|installed|defined)|denied|refused"
    r"|timed out|invalid|illegal|unknown|unrecognized|unexpected|undefined|missing|forbidden"
    r"|unauthorized|does ?n[o']t exist|already (?:exists|in use)|too many|panicked|killed|blocked"
    r"|segmentation fault|are ignored|violates|exceeded|no rule to|would (?:be )?reformat\w*"
    r"|to fix|no module named)\b"
)
GUESS = len(_RANKS)
"""The rank of a line that only reads as trouble."""

# What a task runner puts before each line, as in `[lint] `.
_TASK_LABEL = r"^\[[a-z][\w:-]*+\] ++"
_ESCAPES = r"\x1b\[[0-9;?]*+[A-Za-z]|</?tool_use_error>"


def has_failed(action: str, output: str, exit_code: int | None = None) -> bool:
    """Whether a step failed, even if a pipe hid its exit code or there is none.

    A search that finds nothing and a call that the user refused are not failures, and neither is
    reading a file that speaks of errors.
    """
    if not exit_code:
        if not output or commands.role(action) != "command":
            return exit_code is None and _complains(action, output)
        if "$?" in action and _echoes_failure(action, output):
            return True
        hidden = any(part.after not in ("", "&&") for part in parts(action))
        hidden = hidden or any(part.program in _SUCCEED_ON_ANY_ANSWER for part in parts(action))
        doubtful = exit_code is None or hidden or commands.check_kind(action) is not None
        return doubtful and _has_verdict(output) and not _all_passed(action, output)
    if exit_code in _STOPPED or is_refusal(output):
        return False
    if exit_code == 1 and _may_answer_no(action):
        ran = commands.role(action) == "command"
        return _complains(action, output) or (ran and _has_verdict(output))
    return True


def is_undecided(action: str, output: str) -> bool:
    """Whether a check that did not fail found nothing to run, or is still running."""
    lower = output.lower()
    if any(map(lower.__contains__, _UNDECIDED + _UNDER_WAY)):
        return not re.search(r"(?m)^ok\s.*(?:\ds|\(cached\))$", output)  # Go reports by package
    return action.rstrip().endswith(" &") and not output


def only_lists_tests(action: str) -> bool:
    checks = [part for part in parts(action) if commands.part_check(part)]
    return bool(checks) and not any(_ONLY_LISTS.isdisjoint(part.arguments) for part in checks)


def is_refusal(output: str) -> bool:
    """Whether the user or the host kept the step from running."""
    return any(map(output[:200].__contains__, _REFUSALS))


def cause(output: str) -> str:
    """The line that names the cause of a failure; empty if the output says nothing."""
    found = causes(output)
    return found[0] if found else ""


def causes(output: str) -> list[str]:
    """The lines that name causes, if there are several of equal rank: the first is the `cause`."""
    ranked = error_lines(output)
    return [line for rank, line in ranked if rank == ranked[0][0]]


@lru_cache(maxsize=64)
def error_lines(output: str) -> tuple[tuple[int, str], ...]:
    """Each line that may name an error, with its rank; the most telling (the lowest) first."""
    found: dict[str, int] = {}
    last = heading = ""
    for line in _telling_lines(output):
        if _regex(_HEADING).match(line):
            heading = heading or line
            continue
        last = line
        rank = next((n for n, kind in enumerate(_RANKS) if _regex(kind).match(line)), None)
        if rank is None and _regex(_TROUBLE).search(line):
            rank = GUESS
        if rank is not None:
            found.setdefault(re.sub(r"^(?:E +|INTERNALERROR> |Caused by: )", "", line), rank)
    if not found and (heading or last):
        found[heading or last] = GUESS + 1
    return tuple(sorted(((rank, line) for line, rank in found.items()), key=lambda pair: pair[0]))


def names_error(output: str) -> bool:
    """Whether the `cause` reads as an error, as against being just the last thing printed."""
    ranked = error_lines(output)
    return bool(ranked) and ranked[0][0] <= GUESS


def bound(output: str, most: int) -> str:
    """`output` in at most `most` characters: its start, its end, and the lines that name errors."""
    if len(output) <= most:
        return output
    gap = "\n[…]\n"
    if most < 10 * len(gap):
        return output[:most]
    kept: list[str] = []
    room = most // 2
    for rank, line in error_lines(output) if _has_verdict(output) or _says_error(output) else ():
        if len(line) < room and rank <= GUESS and len(kept) < 12:
            kept.append(line)
            room -= len(line) + 1
    side = (most - sum(len(line) + 1 for line in kept)) // 2 - len(gap)
    head, tail = output[:side], output[-side:]
    # Half a line could pass for another error.
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    middle = "\n".join(line for line in kept if line not in head)
    return gap.join(filter(None, (head, middle, tail)))


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    """Compiled on first use, since most hooks need none."""
    return re.compile(pattern)


def _plain(output: str) -> str:
    if len(output) > _SCANNED_CHARS:
        output = f"{output[: _SCANNED_CHARS // 2]}\n{output[-_SCANNED_CHARS // 2 :]}"
    return _regex(_ESCAPES).sub("", output) if "\x1b" in output or "<tool_" in output else output


def _has_verdict(output: str) -> bool:
    return _regex(_VERDICT).search("\n" + _plain(output)) is not None


def _all_passed(action: str, output: str) -> bool:
    """Whether pytest alone ran, and had the last word: errors above are what its tests print."""
    ran = [part.program for part in parts(action) if commands.part_role(part) == "command"]
    last = output.rstrip()[-200:].rpartition("\n")[2]
    return ran == ["pytest"] and " passed" in last and not re.search(r"\d (?:failed|error)", last)


def _echoes_failure(action: str, output: str) -> bool:
    """Whether a check's own status was printed last, as by ``pytest > log; echo "exit $?"``."""
    *before, last = parts(action)
    if not before or last.program != "echo" or not commands.part_check(before[-1]):
        return False
    label, status, rest = " ".join(map(unquote, last.arguments)).partition("$?")
    printed = output.rstrip().rpartition("\n")[2].removeprefix(label).removesuffix(rest)
    return bool(status) and re.fullmatch(r"[1-9]\d{0,2}", printed) is not None


def _says_error(output: str) -> bool:
    return any(words in output for words in ("\nError", "\nERROR", " ERROR ", "\nE   "))


def _may_answer_no(action: str) -> bool:
    """Whether exit code 1 can be the action's answer to a question."""
    found = parts(action)
    if commands.role(action) == "look":
        return True
    return bool(found) and found[-1].program in _ANSWERS_BY_STATUS


def _complains(action: str, output: str) -> bool:
    """Whether one of the action's own programs, or the shell, printed a complaint."""
    if output.removeprefix("Exit code 1\n").startswith(("Cannot connect ", "Error response ")):
        return any(map(commands.has_verbs, parts(action)))
    if ": " not in output[:2000]:
        return False
    speakers = (*(f"{part.program}: " for part in parts(action)), "(eval):", "zsh:", "bash: ")
    first, *others = output[:2000].removeprefix("Exit code 1\n").split("\n")
    if first.startswith(("fatal: ", "error: ")) and {"git: ", "gh: "} & set(speakers):
        return True
    return any(
        line.startswith(speakers) and _regex(_TROUBLE).search(line) for line in (first, *others)
    )


def _telling_lines(output: str) -> list[str]:
    """The lines of `output` without wrappers' words, warnings and the inside of tracebacks."""
    lines: list[str] = []
    in_traceback = in_warning = is_effect = False
    raised = began = -1
    for whole in unwrap(_plain(output)).splitlines():
        line = whole.strip()[:LINE_CHARS]
        if not line:
            continue
        indented = whole[0] in " \t"
        if line[0] == "[":
            line = _regex(_TASK_LABEL).sub("", line)
        if line.startswith("=== RUN"):
            began = len(lines)
        elif line.startswith(("--- PASS", "--- SKIP")) and began >= 0:
            del lines[began:]  # what a passing test logged
            began = -1
        elif line.startswith("Traceback (most"):
            # An indented traceback is quoted by a warning, and the program went on.
            in_traceback, in_warning = not indented, indented
        elif (in_traceback or in_warning) and indented:
            continue
        elif line.startswith("During handling of the above") and raised == len(lines) - 1 >= 0:
            lines.pop()  # it was caught; what went wrong comes next
        elif line.startswith("The above exception was the direct"):
            is_effect = True
        else:
            if in_traceback and is_effect:
                is_effect = False
            elif not _regex(_NOISE).match(line) and any(map(str.isalpha, line)):
                raised = len(lines) if in_traceback else raised
                lines.append(line)
            began = -1 if line.startswith("--- FAIL") else began
            in_traceback = in_warning = False
    return lines
