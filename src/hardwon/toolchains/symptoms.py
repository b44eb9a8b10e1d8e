"""Describe an error from its words: its topic, its stage, and the names that it mentions."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from hardwon.text.terms import STOP_WORDS
from hardwon.toolchains import catalog, commands, failures, outputs
from hardwon.toolchains.rules import RANKS, Cause, Family, NothingInstalled, Phrase
from hardwon.toolchains.words import base_name

# How far a step got before it failed. An error at one stage hides errors at later stages.
LAUNCHING, PARSING, BUILDING, STYLE, RUNNING = range(5)

# Each topic's stage. If an error has several topics, the first one listed here wins.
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

# Words that any error may contain, and that therefore identify nothing.
_COMMON = STOP_WORDS | frozenset(
    """error errors fail failed failure fatal exception cannot cant unable found find file directory
    module named name type value variable use used expected expect got want invalid syntax assert
    assertion true false none nil null undefined unknown missing line exit status code command test
    tests return func def err string int object attribute argument unexpected indent eof exist
    doesn errno self statement call must go py path traceback""".split()
)


class _Facts(NamedTuple):
    """What the catalog's rules say about one error line."""

    topics: list[str]
    """The error's topics, the main one first."""
    groups: dict[str, str]
    rank: str
    tool: str
    advice: str


@lru_cache(maxsize=512)
def _facts(error: str) -> _Facts:
    """Match an error line against the rules, for its topics, groups, rank, tool and advice."""
    line = error.strip()[: outputs.LINE_CHARS]
    rules = catalog.rules_for(line)
    causes = sorted((r for r in rules if isinstance(r, Cause)), key=lambda r: RANKS.index(r.rank))
    matched = [(rule, match) for rule in causes if (match := catalog.regex(rule).match(line))]
    phrases = [
        (rule, match)
        for rule in rules
        if isinstance(rule, Phrase) and (match := catalog.regex(rule).search(line))
    ]
    groups: dict[str, str] = {}
    for _, match in (*phrases, *matched):
        groups = {name: text for name, text in match.groupdict().items() if text} | groups
    # Only the first `Cause` gives a topic: it is the line's own tool's, and later ones are general.
    found = {rule.topic for rule, _ in phrases} | {rule.topic for rule, _ in matched[:1]}
    rank, tool = (matched[0][0].rank, matched[0][0].tool.name) if matched else ("", "")
    advice = next((rule.advice for rule, _ in phrases if rule.advice), "")
    return _Facts([topic for topic in _STAGES if topic in found], groups, rank, tool, advice)


def topic(error: str) -> str:
    """Return what the error is about: one of `rules.TOPICS`, or "".

    >>> topic("ModuleNotFoundError: No module named 'yaml'")
    'missing_package'
    """
    return next(iter(_facts(error).topics), "")


def code(error: str) -> str:
    """Return the name of the broken rule or the error's number, or "".

    >>> code("app.py:1:8: F401 [*] `os` imported but unused")
    'F401'
    """
    return _facts(error).groups.get("code", "")


def missing_name(error: str) -> str:
    """Return the name that the error says is missing or undefined, or "".

    >>> missing_name("bash: line 1: jq: command not found")
    'jq'
    """
    return _facts(error).groups.get("name", "")


def advice(error: str) -> str:
    """Return an ecosystem's advice for avoiding every error of this kind, or "".

    >>> advice("zsh:1: no matches found: *.ts")
    'Quote patterns that hold `*`, `?` or `[`'
    """
    return _facts(error).advice


def are_of_one_family(error: str, other: str) -> bool:
    """Whether one `Family` rule matches both errors, so that one fix may cure both.

    >>> are_of_one_family("undefined reference to `sin'", "undefined reference to `log'")
    True
    """
    families = catalog.patterns_for(error, Family)
    return any(family.search(error) and family.search(other) for family in families)


def installed_nothing(output: str) -> bool:
    """Whether an installer's output says that everything was there already.

    >>> installed_nothing("up to date in 465ms"), installed_nothing("added 1 package in 1s")
    (True, False)
    """
    return any(report.search(output) for report in catalog.patterns_for(output, NothingInstalled))


def tool_name(error: str) -> str:
    """Return the name of the tool whose rules match the error, or ""."""
    return "" if (tool := _facts(error).tool) == catalog.GENERAL else tool


def source_file(error: str) -> str:
    """Return the name of the source file in which the error is located, or "".

    >>> source_file("src/pay.go:12:3: undefined: tax")
    'pay.go'
    """
    position = re.match(_POSITION, error)
    file = _facts(error).groups.get("file") or (position[1] if position else "")
    return base_name(file) if "." in file else ""


def has_extension(path: str) -> bool:
    """Whether the path ends with a file extension."""
    return re.search(r"\w\.[a-z]{1,5}$", path) is not None


def is_missing_file(error: str) -> bool:
    return topic(error) == "missing_file"


def is_environmental(error: str) -> bool:
    """Whether the error comes from the machine or the network, and not from the code."""
    return topic(error) in _ENVIRONMENTAL


def is_unreachable(error: str) -> bool:
    return topic(error) == "unreachable"


def is_about_code(error: str) -> bool:
    """Whether a check found a fault in the code, which running another command cannot fix."""
    if is_environmental(error):
        return False
    is_test_failure = _facts(error).rank in ("assertion", "test")
    return (
        is_test_failure
        or topic(error) in ("compile", "lint", "assertion")
        or bool(source_file(error))
    )


def stage(error: str) -> int:
    """Return how far the step got before this error, from `LAUNCHING` to `RUNNING`.

    >>> stage("SyntaxError: invalid syntax") == PARSING
    True
    """
    found = _STAGES.get(topic(error), RUNNING)
    if found == LAUNCHING and source_file(error):  # the program had started reading source
        return RUNNING if _facts(error).rank == "assertion" else BUILDING
    return found


def has_reliable_cause(action: str, output: str) -> bool:
    """Whether the output has a line that reliably names the cause of the failure."""
    if not failures.names_error(output):
        return False
    # Tests log errors that they expect, and a `tail` may have cut the real one off.
    is_guess = failures.error_lines(output)[0][0] == failures.GUESS
    return not (is_guess and commands.check_kind(action) == "test" and "FAIL" in output)


def identifiers(message: str) -> list[set[str]]:
    """Return the identifiers in a message, each as the set of its last two dotted parts.

    >>> [sorted(words) for words in identifiers("no method `shop.cart.total`")]
    [['cart', 'total']]
    """
    found = ("".join(groups) for groups in re.findall(_IDENTIFIER, message))
    split = (
        re.findall(r"\w+", name) for name in found if not name.endswith(("Error", "Exception"))
    )
    return [set(words[-2:]) for words in split if words]


def quoted_source(error: str, output: str) -> list[str]:
    """Return the source lines quoted below a compiler's error, or above a traceback's.

    >>> quoted_source("KeyError: 'id'", "    return row['id']\\nKeyError: 'id'")
    ["return row['id']"]
    """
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
    # A test's failure message appears in its source, up to the first interpolated value.
    said = re.match(r"\S++ ([^\d\"':=]{16,})", error) if stage(error) == RUNNING else None
    return [line for line in lines if len(line) > 7] + ([said[1].strip()] if said else [])


def name_words(text: str) -> set[str]:
    """Return the words of `text` in lower case, without numbers and words common to all errors.

    >>> name_words("KeyError: cannot find tax_rate at line 12")
    {'tax_rate'}
    """
    words = {word for word in re.findall(r"\w{2,}", text.lower()) if not word.isdigit()}
    return {word for word in words - _COMMON if not word.endswith(("error", "exception"))}


def subject_words(error: str) -> set[str]:
    """Return the error's `name_words`, and any lone word after its last colon, however common."""
    return name_words(error) | set(re.findall(r": ['\"]?(\w++)['\"]?$", error.lower()))


@lru_cache(maxsize=256)
def is_vague(signature: str) -> bool:
    """Whether unrelated faults share the signature. An error's own line works too, and better.

    >>> is_vague("syntaxerror: invalid syntax"), is_vague("no module named yaml")
    (True, False)
    """
    if "assert" in signature.lower():
        return len(name_words(signature) - {"left", "right"}) < 4
    return not subject_words(signature) or "generic" in _facts(signature).topics


def locations(output: str) -> list[str]:
    """Return up to six failed tests that the output names, or else its source files.

    >>> locations("FAILED test_cart.py::test_total - assert 3 == 4")
    ['test_total']
    """
    read = outputs.read(output)
    matches = (catalog.regex(read.causes[x]).match(x) for x in read.lines if x in read.causes)
    tests = [name for match in matches if match and (name := match.groupdict().get("test"))]
    found = tests or re.findall(_SOURCE_FILE, output)[::-1]
    return list(dict.fromkeys(found))[:6]


def suffixes(signature: str) -> list[str]:
    """Return the signature's suffixes, dropping one more leading ``context:`` each time.

    >>> suffixes("deploy: load: no module named yaml")
    ['load: no module named yaml', 'no module named yaml']
    """
    pieces = signature.split(": ")
    tails = (": ".join(pieces[at:]) for at in range(1, min(len(pieces), 5)))
    return [tail for tail in tails if tail.count(" ") >= 2 and not is_vague(tail)]


def aliases(output: str) -> list[str]:
    """Return the signature of the first line that reports the same failure by a test's name."""
    ranked = failures.error_lines(output)
    if len(failures.causes(output)) > 1:
        return []  # with several causes, a test's name could belong to any of them
    secondary = [line for _, line in ranked[1:] if "test" in _facts(line).groups]
    return [failures.signature(line) for line in secondary[:1]]
