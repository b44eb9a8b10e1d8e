"""What an error's words say about its kind and its subject."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from hardwon.text.terms import STOP_WORDS
from hardwon.toolchains import catalog, commands, failures, outputs
from hardwon.toolchains.rules import RANKS, Cause, Family, Phrase
from hardwon.toolchains.words import base_name

# How far a step had come when it failed. An error at one stage hides those of the later ones.
LAUNCHING, PARSING, BUILDING, STYLE, RUNNING = range(5)

# By topic. Of several topics that one error fits, the first here holds.
_STAGES = {
    "unreachable": BUILDING,
    "missing_package": BUILDING,
    "missing_program": LAUNCHING,
    "usage": LAUNCHING,
    "environment": BUILDING,
    "missing_file": LAUNCHING,
    "conflict": RUNNING,
    "import": BUILDING,
    "syntax": PARSING,
    "format": STYLE,
    "lint": STYLE,
    "compile": BUILDING,
    "assertion": RUNNING,
    "generic": RUNNING,
}
_ENVIRONMENTAL = ("unreachable", "missing_package", "missing_program", "environment")

# The file in `a.go:3:` or `a.ts(3,7):`.
_POSITION = r"((?:[A-Za-z]:)?[^\s:(]++)(?::\d++:|\(\d++,\d++\):)"
# A name in quotes or after a last colon, one that is spelled like code, or one in a set phrase.
_IDENTIFIER = (
    r"""`([^`]++)`|"([^"]++)"|(?<!\w)['‘]([^'‘’]++)['’]|: ([\w.]++)(?: \(\w++\))?$"""
    r"|(?<![\w.])(?=[\w.]{0,80}?(?:[a-z][A-Z]|\w[_.]\w))([\w.]++)|\b(\w++) (?:undefined|redeclared)"
    r"|(?:symbol: \w++|in call to|unknown field|cannot use) (\w++)|\b(\w++): (?:command )?not found"
)
_SOURCE_FILE = r"(?<![\w.-])[\w-]++\.(?:py|go|rs|[jt]sx?|java|kt|rb|php|c|cpp|cs|swift)\b"

# What any error may say, which therefore names nothing.
_COMMON = STOP_WORDS | frozenset(
    """error errors fail failed failure fatal exception cannot cant unable found find file directory
    module named name type value variable use used expected expect got want invalid syntax assert
    assertion true false none nil null undefined unknown missing line exit status code command test
    tests return func def err string int object attribute argument unexpected indent eof exist
    doesn errno self statement call must go py path traceback""".split()
)


class _Facts(NamedTuple):
    topics: list[str]
    """The one that holds is first."""
    groups: dict[str, str]
    rank: str
    tool: str
    advice: str


@lru_cache(maxsize=512)
def _facts(error: str) -> _Facts:
    line = error.strip()[: outputs.LINE_CHARS]
    rules = catalog.cued(line)
    causes = sorted((r for r in rules if isinstance(r, Cause)), key=lambda r: RANKS.index(r.rank))
    shapes = [(rule, match) for rule in causes if (match := catalog.regex(rule).match(line))]
    phrases = [
        (rule, match)
        for rule in rules
        if isinstance(rule, Phrase) and (match := catalog.regex(rule).search(line))
    ]
    groups: dict[str, str] = {}
    for _, match in (*phrases, *shapes):
        groups = {name: text for name, text in match.groupdict().items() if text} | groups
    # Of the shapes, that of the line's own tool comes first, and a general one adds nothing.
    found = {rule.topic for rule, _ in phrases} | {rule.topic for rule, _ in shapes[:1]}
    rank, tool = (shapes[0][0].rank, shapes[0][0].tool.name) if shapes else ("", "")
    advice = next((rule.advice for rule, _ in phrases if rule.advice), "")
    return _Facts([topic for topic in _STAGES if topic in found], groups, rank, tool, advice)


def topic(error: str) -> str:
    """What the error is about: one of `rules.TOPICS`, or empty.

    >>> topic("ModuleNotFoundError: No module named 'yaml'")
    'missing_package'
    """
    return next(iter(_facts(error).topics), "")


def code(error: str) -> str:
    """The name of the rule that was broken, or the error's number, if it has one.

    >>> code("app.py:1:8: F401 [*] `os` imported but unused")
    'F401'
    """
    return _facts(error).groups.get("code", "")


def name(error: str) -> str:
    """What is missing or undefined, if the error says.

    >>> name("bash: line 1: jq: command not found")
    'jq'
    """
    return _facts(error).groups.get("name", "")


def advice(error: str) -> str:
    """What avoids every error of this kind, if an ecosystem knows.

    >>> advice("zsh:1: no matches found: *.ts")
    'Quote patterns that hold `*`, `?` or `[`'
    """
    return _facts(error).advice


def are_of_one_family(error: str, other: str) -> bool:
    """Whether two errors miss names that come from the same place.

    >>> are_of_one_family("undefined reference to `sin'", "undefined reference to `log'")
    True
    """
    families = (catalog.regex(rule) for rule in catalog.cued(error) if isinstance(rule, Family))
    return any(family.search(error) and family.search(other) for family in families)


def tool_name(error: str) -> str:
    """The tool whose rules know such a line; empty if none does."""
    return "" if (tool := _facts(error).tool) == catalog.GENERAL else tool


def source_file(error: str) -> str:
    """The name of the file in which a compiler, linter or test placed the error, if one did."""
    position = re.match(_POSITION, error)
    file = _facts(error).groups.get("file") or (position[1] if position else "")
    return base_name(file) if "." in file else ""


def has_ending(path: str) -> bool:
    return re.search(r"\w\.[a-z]{1,5}$", path) is not None


def is_missing_file(error: str) -> bool:
    return topic(error) == "missing_file"


def is_environmental(error: str) -> bool:
    """Whether something is missing from the machine, or in the way."""
    return topic(error) in _ENVIRONMENTAL


def is_unreachable(error: str) -> bool:
    return topic(error) == "unreachable"


def is_about_code(error: str) -> bool:
    """Whether a check ran and found fault, so that running something else proves nothing."""
    if is_environmental(error):
        return False
    is_verdict = _facts(error).rank in ("assertion", "test")
    return (
        is_verdict or topic(error) in ("compile", "lint", "assertion") or bool(source_file(error))
    )


def stage(error: str) -> int:
    """How far the step had come, from `LAUNCHING` to `RUNNING`."""
    found = _STAGES.get(topic(error), RUNNING)
    if found == LAUNCHING and source_file(error):  # a file of the project was being read by then
        return RUNNING if _facts(error).rank == "assertion" else BUILDING
    return found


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
    # The error's line may have been put together from several.
    text = output if error in output else outputs.read(output).text
    above, found, below = text.partition(error)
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
    """Whether unrelated faults share the signature, as with ``SyntaxError: invalid syntax``.

    It takes the error's own line too, in which more is recognised.
    """
    if "assert" in signature.lower():
        return len(names(signature) - {"left", "right"}) < 4
    return not subject(signature) or "generic" in _facts(signature).topics


def places(output: str) -> list[str]:
    """The tests that a failure names; or else, the source files."""
    read = outputs.read(output)
    matches = (catalog.regex(read.causes[x]).match(x) for x in read.lines if x in read.causes)
    tests = [name for match in matches if match and (name := match.groupdict().get("test"))]
    found = tests or re.findall(_SOURCE_FILE, output)[::-1]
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
    lesser = [line for _, line in ranked[1:] if "test" in _facts(line).groups]
    return [failures.signature(line) for line in lesser[:1]]
