"""Tell whether a command or an edit destroys work or data, or bypasses a check."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise

from hardwon.toolchains import catalog, commands
from hardwon.toolchains.command_line import Part, parts
from hardwon.toolchains.programs import has_option
from hardwon.toolchains.rules import (
    LEVELS,
    Carrier,
    Harm,
    HarmfulLine,
    HarmfulSetting,
    Strictness,
    TestDefinition,
)
from hardwon.toolchains.words import is_assignment, unquote

SKIPS_TESTS = "leaves tests out"
REMOVES_TESTS = "removes a test"
HIDES_FAILURE = "hides a check's failure"

_SEARCHED_CHARS = 2_000
_MAX_CARRIERS = 5
_ALWAYS_SUCCEED = (("true",), (":",), ("exit", "0"))
_ASSERTION = r"(?:self\.)?(?:[Aa]ssert|expect\(|require\.[A-Z]|t\.(?:Error|Fatal))"
_SUBSTITUTION = r"\bs([/|#])((?:\\.|(?!\1)[^\\])*+)\1((?:\\.|(?!\1)[^\\])*+)\1"
_MESSAGE_OPTIONS = frozenset("-m -am -F --message --title --body --body-file --notes".split())


@lru_cache(maxsize=512)
def of_command(action: str) -> str:
    """Return why the action is harmful, as words that follow "It", or "" if it is harmless.

    >>> of_command("git fetch && git reset --hard origin/main"), of_command("git reset HEAD a.py")
    ('discards uncommitted work', '')
    """
    return _of_line(action, _MAX_CARRIERS)


def of_edit(lines: Iterable[str]) -> str:
    """Return why an edit is harmful, or "". Its `lines` start with ``- `` or ``+ ``.

    >>> of_edit(["+ @pytest.mark.skip"]), of_edit(["- def test_tax():", "+ def test_vat():"])
    ('skips a test', '')
    """
    changed = [(line[0], line[1:_SEARCHED_CHARS].strip()) for line in lines if line]
    added = [text for sign, text in changed if sign == "+"]
    removed = [text for sign, text in changed if sign == "-"]
    # An added line does not count if a removed line was harmful for the same reason.
    for reason in filter(None, (_reason(HarmfulLine, text) for text in added)):
        if all(_reason(HarmfulLine, text) != reason for text in removed):
            return reason
    if reason := _lowered(removed, added):
        return reason
    commented = {text.lstrip("#/ ") for text in added if text.startswith(("#", "//"))}
    if any(re.match(_ASSERTION, text) for text in commented.intersection(removed)):
        return "turns off an assertion"
    tests = _count_test_definitions(removed)
    return REMOVES_TESTS if tests and tests > _count_test_definitions(added) else ""


def _of_line(action: str, depth: int) -> str:
    """Return the first harm in a command line, looking into `depth` nested shells, or ""."""
    line = parts(action)
    for part, following in zip(line, (*line[1:], None), strict=False):
        if reason := _of_part(part, depth) or (following and _of_pair(part, following, depth)):
            return reason
    return ""


def _of_pair(part: Part, following: Part, depth: int) -> str:
    """Return the harm that two adjacent commands do together, as in ``pytest || true``."""
    if following.after == "||":
        hides = following.words in _ALWAYS_SUCCEED and commands.part_check(part)
        return HIDES_FAILURE if hides else ""
    if following.after != "|":
        return ""
    if following.words[0] == "xargs":  # it does what `find -exec` would
        return _reason(Harm, f"{_command_text(part)} -exec {_command_text(following)}")
    if part.program in ("echo", "printf", "cat") and commands.tool_of(following).looks_if:
        # Text that is piped to a database client is treated as its here-document.
        piped = " ".join([*map(unquote, part.arguments), part.body])
        return _of_part(following._replace(body=piped), depth)
    return ""


def _of_part(part: Part, depth: int) -> str:
    """Return the harm of one simple command, looking behind `depth` prefixes such as ``ssh``."""
    for word in filter(is_assignment, part.words):
        if reason := _reason(HarmfulSetting, word.replace('"', "").replace("'", "")):
            return reason
    if part.writes and part.words in ((":",), ("cat", "/dev/null")):
        return _reason(Harm, f"truncate {part.writes[0]}")
    purpose = commands.purpose(part)
    if purpose == "edit":
        return of_edit(_edited_lines(part))
    if purpose in ("look", "idle"):
        return ""
    if purpose == "test" and has_option(part.arguments, commands.tool_of(part).skips_with):
        return SKIPS_TESTS
    text = _command_text(part)
    for _, carrier in _matches(Carrier, text) if depth else ():
        return _reason(Harm, carrier[0]) or _of_line(text[carrier.end() :], depth - 1)
    return _reason(Harm, text)


def _edited_lines(part: Part) -> Iterator[str]:
    """Yield the lines that a shell edit removes and adds. Other operands count as added.

    >>> list(_edited_lines(parts("sed -i s/old/new/ a.py")[0]))
    ['- old', '+ new', '+ a.py']
    """
    for text in part.body.splitlines() or commands.operands(part):
        is_script = not (part.body or part.writes)
        swaps = re.findall(_SUBSTITUTION, text[:_SEARCHED_CHARS]) if is_script else []
        for _, old, new in swaps:
            yield from (f"- {old}".replace("\\", ""), f"+ {new}".replace("\\", ""))
        if not swaps and not (is_script and text.endswith("/d")):
            yield f"+ {text}"


def _lowered(removed: list[str], added: list[str]) -> str:
    """Return the reason of a `Strictness` setting that the edit lowers, or ""."""
    before = {name: level for _, name, level in _levels(removed)}
    lower = (harm for harm, name, level in _levels(added) if level < before.get(name, 0))
    return next((harm.reason for harm in lower), "") if before else ""


def _levels(lines: list[str]) -> Iterator[tuple[Harm, str, int]]:
    """Yield the rule, name and numeric level of each strictness setting in the lines."""
    for harm, match in (found for text in lines for found in _matches(Strictness, text)):
        level = match["level"].lower()
        yield harm, match["name"], LEVELS[level] if level in LEVELS else int(level)


def _command_text(part: Part) -> str:
    """Return a command as the harm rules see it: program and arguments, without messages."""
    return " ".join([part.program, *_without_messages(part)])[:_SEARCHED_CHARS]


def _without_messages(part: Part) -> list[str]:
    """Return the arguments and any here-document, without free text such as a commit message."""
    pairs = pairwise(("", *part.arguments))
    kept = [unquote(word) for lead, word in pairs if not (lead in _MESSAGE_OPTIONS and " " in word)]
    return kept if _MESSAGE_OPTIONS.intersection(part.arguments) else [*kept, *part.body.split()]


@lru_cache(maxsize=4096)
def _reason(kind: type[Harm], text: str) -> str:
    """Return the reason of the first harm of exactly this kind that matches `text`, or ""."""
    return next((harm.reason for harm, _ in _matches(kind, text)), "")


def _matches(kind: type[Harm], text: str) -> Iterator[tuple[Harm, re.Match[str]]]:
    """Yield each harm rule of exactly this kind that matches `text`, with its match."""
    lower = text.lower()
    for harm, letters in _harms()[kind]:
        if any(map(lower.__contains__, letters)) and (match := catalog.regex(harm).search(text)):
            yield harm, match


@cache
def _harms() -> dict[type[Harm], list[tuple[Harm, list[str]]]]:
    """Return the harms by kind, each with the literal words in its pattern.

    A text with none of the words cannot match, which spares a hook from compiling most patterns.
    """
    found: dict[type[Harm], list[tuple[Harm, list[str]]]] = defaultdict(list)
    for harm in (harm for tool in catalog.tools() for harm in tool.harms):
        literal = re.sub(r"\\.|\[[^]]{0,200}+\]|\(\?\w++[:)]|\w[?*]", " ", harm.pattern)
        found[type(harm)].append((harm, re.findall(r"[a-z]{2,}", literal.lower()) or [""]))
    return found


def _count_test_definitions(lines: list[str]) -> int:
    definitions = catalog.patterns_for("\n".join(lines), TestDefinition)
    return sum(any(definition.search(line) for definition in definitions) for line in lines)
