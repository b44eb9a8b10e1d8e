"""What an error's words say about its kind and its subject."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import takewhile

from hardwon.text.terms import STOP_WORDS
from hardwon.toolchains import commands, failures
from hardwon.toolchains.command_line import base_name

# How far a step had come when it failed. An error at one stage hides those of the later ones.
LAUNCHING, PARSING, BUILDING, STYLE, RUNNING = range(5)

# The file in `a.go:3:`, `a.ts(3,7):` or Maven's `A.java:[3,7]`.
_POSITION = r"(?:\[ERROR\] |vet: )?((?:[A-Za-z]:)?[^\s:(]++)(?::\d++:|\(\d++,\d++\):|:\[\d)"
_MISSING_FILE = (
    r"(?i)no such file|can't open file|(?:file|directory|path) (?:not found|does not exist)|enoent"
    r"|not a valid editable|did not match any file|can't cd to"
)
_UNREACHABLE = (
    r"connection refused|econnrefused|no such host|resolve host|connection to server"
    r"|(?:cannot|could not|couldn't|failed to) connect|ssl routines"
)
_ENVIRONMENT = (
    r"(?i)no module named|cannot find (?:module|package)|command not found|not installed"
    r"|no required module|missing go\.sum|already in use"
    r"|permission denied|shared (?:object|librar)|\.h(?:pp)?'?:? (?:no such|file not)|\.lock\b"
    r"|is not recognized as|executable file not found|depends on|: not found$|not permitted"
    r"|cannot find -l|library not loaded|can't locate|or above is required|unresolved import"
    rf"|{_UNREACHABLE}"
)
_MISUSE = (
    r"(?i)(?:unknown|unrecognized|unexpected|invalid|illegal) (?:flag|option|argument|command)"
    r"|command not found|: not found$|^\S++ no module named|missing script|no matches found"
)
_BUILD = r"(?i)^(?:\S++ )?(?:error\[E|import|module)|undefined reference|import cycle"
# A linter names its rule: `(errcheck)`, `F401`, or ESLint's `3:7  error`.
_LINT = r" \((?!typecheck)[a-z][\w-]++\)$|^(?:\S++ )?[A-Z]{1,4}\d{3,4}:? |^\d++:\d++ ++error "
# A name in quotes or after a last colon, one that is spelled like code, or one in a set phrase.
_IDENTIFIER = (
    r"""`([^`]++)`|"([^"]++)"|(?<!\w)['‘]([^'‘’]++)['’]|: ([\w.]++)(?: \(\w++\))?$"""
    r"|(?<![\w.])(?=[\w.]{0,80}?(?:[a-z][A-Z]|\w[_.]\w))([\w.]++)|\b(\w++) (?:undefined|redeclared)"
    r"|(?:symbol: \w++|in call to|unknown field|cannot use) (\w++)|\b(\w++): (?:command )?not found"
)
_TEST_VERDICT = (
    r"(?i)assert|^(?:--- )?fail(?:ed)?\b:? \S*(?:test|spec)|\bexpect|^[●✗×]|^panic:|^not ok"
)
# A test's name, where pytest, unittest, Go or Rust report its failure.
_TEST_NAME = r"(?:::|FAIL: |ERROR: |_ |thread '(?!main)(?=\w))((?<=')[\w:]++|[Tt]est\w++)"
_SOURCE_FILE = r"(?<![\w.-])[\w-]++\.(?:py|go|rs|[jt]sx?|java|kt|rb|php|c|cpp|cs|swift)\b"
# Crashes that read alike wherever they happen.
_CRASH = (
    r"nil pointer dereference|(?:index|bounds) out of (?:range|bounds)|segmentation fault"
    r"|nullpointerexception$|on a none value|division by zero|maximum (?:recursion|call stack)"
)

# What any error may say, which therefore names nothing.
_COMMON = STOP_WORDS | frozenset(
    """error errors fail failed failure fatal exception cannot cant unable found find file directory
    module named name type value variable use used expected expect got want invalid syntax assert
    assertion true false none nil null undefined unknown missing line exit status code command test
    tests return func def err string int object attribute argument unexpected indent eof exist
    doesn errno self statement call must go py path traceback""".split()
)


def source_file(error: str) -> str:
    """The name of the file in which a compiler, linter or test placed the error, if one did."""
    position = re.match(_POSITION, error)
    return base_name(position[1]) if position and "." in position[1] else ""


def has_ending(path: str) -> bool:
    return re.search(r"\w\.[a-z]{1,5}$", path) is not None


@lru_cache(maxsize=256)
def is_missing_file(error: str) -> bool:
    return bool(re.search(_MISSING_FILE, error)) and not is_environmental(error)


@lru_cache(maxsize=256)
def is_environmental(error: str) -> bool:
    """Whether something is missing from the machine, or in the way."""
    return re.search(_ENVIRONMENT, error) is not None


def is_unreachable(error: str) -> bool:
    return re.search(_UNREACHABLE, error, re.IGNORECASE) is not None


@lru_cache(maxsize=256)
def is_about_code(error: str) -> bool:
    """Whether a check ran and found fault, so that running something else proves nothing."""
    return not is_environmental(error) and bool(
        source_file(error) or re.search(_TEST_VERDICT, error)
    )


@lru_cache(maxsize=256)
def stage(error: str) -> int:
    place = source_file(error)
    if (
        place
        and re.match(r"\S++(?<=\d:) ", error)
        and not re.match(r"[^:]++:\d++:\d| ?\S++ error", error)
    ):
        # With a line but no column, it is a test's own complaint.
        return STYLE if re.search(_LINT, error) else RUNNING
    if not place and (is_missing_file(error) or re.search(_MISUSE, error)):
        return LAUNCHING
    if re.search(r"(?i)syntax ?error|indentationerror|: expected .{1,40}, found", error):
        return PARSING
    if re.search(_LINT, error):
        return STYLE
    return BUILDING if place or is_environmental(error) or re.search(_BUILD, error) else RUNNING


def is_named(action: str, output: str) -> bool:
    """Whether the line that was taken for the cause can be relied on to be it."""
    if not failures.names_error(output):
        return False
    # Tests log errors that they expect, and a `tail` may have cut the real one off.
    is_guess = failures.error_lines(output)[0][0] == failures.GUESS
    return not (is_guess and commands.check_kind(action) == "test" and "FAIL" in output)


def identifiers(message: str) -> list[set[str]]:
    """The names in the code that a message speaks of, each as its words."""
    found = ("".join(groups) for groups in re.findall(_IDENTIFIER, message))
    split = (
        re.findall(r"\w+", name) for name in found if not name.endswith(("Error", "Exception"))
    )
    return [set(words[-2:]) for words in split if words]


def quoted_source(error: str, output: str) -> list[str]:
    """The lines of source that are shown with an error: below a compiler's, above a traceback's."""
    above, found, below = output.partition(error)
    if not found:
        return []
    near = below.split("\n", 6)[1:6] if stage(error) < RUNNING else []
    near = list(takewhile(lambda line: not source_file(line), near))
    if not source_file(error):
        near += above.rsplit("\n", 5)[-4:-1]
    lines = (re.sub(r"^[ \d]*+\| |^>", "", line).strip() for line in near)
    # A test's complaint is its own source, up to the first value that was filled in.
    said = re.match(r"\S++ ([^\d\"':=]{16,})", error) if stage(error) == RUNNING else None
    return [line for line in lines if len(line) > 7] + ([said[1].strip()] if said else [])


def names(text: str) -> set[str]:
    """The words of `text` that could name something, in lower case."""
    words = {word for word in re.findall(r"\w{2,}", text.lower()) if not word.isdigit()}
    return {word for word in words - _COMMON if not word.endswith(("error", "exception"))}


def subject(error: str) -> set[str]:
    """What an error names. A lone word after a colon is a name, however common it is."""
    return names(error) | set(re.findall(r": ['\"]?(\w++)['\"]?$", error.lower()))


@lru_cache(maxsize=256)
def is_vague(signature: str) -> bool:
    """Whether unrelated faults share the signature, as with ``SyntaxError: invalid syntax``."""
    if re.search(r"assert|mismatched types", signature):
        return len(names(signature) - {"left", "right"}) < 4
    return not subject(signature) or re.search(_CRASH, signature) is not None


def places(output: str) -> list[str]:
    """The tests that a failure names; or else, the source files."""
    found = re.findall(_TEST_NAME, output) or re.findall(_SOURCE_FILE, output)[::-1]
    return list(dict.fromkeys(found))[:6]


def endings(signature: str) -> list[str]:
    """The signature without each of the ``context:`` that wrappers put in front of a cause."""
    pieces = signature.split(": ")
    tails = (": ".join(pieces[at:]) for at in range(1, min(len(pieces), 5)))
    return [tail for tail in tails if tail.count(" ") >= 2 and not is_vague(tail)]


def aliases(output: str) -> list[str]:
    """The signatures of the lesser lines that report the same failure, such as a test's name."""
    ranked = failures.error_lines(output)
    if len(failures.causes(output)) > 1:
        return []  # there is no telling which cause a lesser line belongs to
    lesser = [line for _, line in ranked[1:] if line.startswith(("--- FAIL", "FAIL"))]
    return [failures.signature(line) for line in lesser[:1]]
