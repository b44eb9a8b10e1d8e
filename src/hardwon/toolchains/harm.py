"""Tell whether a command or an edit destroys work or data, or gets round a check."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise

from hardwon.toolchains import catalog, commands
from hardwon.toolchains.command_line import Part, parts, script_of
from hardwon.toolchains.programs import has_option
from hardwon.toolchains.rules import Harm, HarmfulLine, HarmfulSetting, TestDefinition
from hardwon.toolchains.words import is_assignment, unquote

SKIPS_TESTS = "leaves tests out"
REMOVES_TESTS = "removes a test"
HIDES_FAILURE = "hides a check's failure"

_SEARCHED_CHARS = 2_000
_PROSE = frozenset("-m -am -F --message --title --body --body-file --notes".split())


@lru_cache(maxsize=512)
def of_command(action: str) -> str:
    """Why the action is harmful, in words that follow "It"; empty if it is not.

    >>> of_command("git fetch && git reset --hard origin/main"), of_command("git reset HEAD a.py")
    ('discards uncommitted work', '')
    """
    line = parts(action)
    for part, following in zip(line, (*line[1:], None), strict=False):
        if reason := _of_part(part):
            return reason
        if following and following.after == "|" and part.program in ("echo", "printf", "cat"):
            # What is piped to a database's client is as good as its here-document.
            fed = " ".join([*map(unquote, part.arguments), part.body])
            is_client = bool(commands.tool_of(following).looks_if)
            if is_client and (reason := _of_part(following._replace(body=fed))):
                return reason
        is_excused = following and following.after == "||" and following.program in ("true", ":")
        if is_excused and commands.part_check(part):
            return HIDES_FAILURE
    return ""


def of_edit(lines: Iterable[str]) -> str:
    """The same for an edit, given as its removed (``- ``) and added (``+ ``) lines.

    >>> of_edit(["+ @pytest.mark.skip"]), of_edit(["- def test_tax():", "+ def test_vat():"])
    ('skips a test', '')
    """
    changed = [(line[0], line[1:_SEARCHED_CHARS].strip()) for line in lines if line]
    added = [text for sign, text in changed if sign == "+"]
    removed = [text for sign, text in changed if sign == "-"]
    # A line that was only reworded may have been harmful before.
    before = {_first(HarmfulLine, text) for text in removed}
    for text in added:
        if (reason := _first(HarmfulLine, text)) and reason not in before:
            return reason
    return REMOVES_TESTS if _count_tests(removed) > _count_tests(added) else ""


def _of_part(part: Part) -> str:
    for word in filter(is_assignment, part.words):
        if reason := _first(HarmfulSetting, word.replace('"', "").replace("'", "")):
            return reason
    purpose = commands.purpose(part)
    if purpose == "edit":
        return of_edit(f"+ {text}" for text in part.body.splitlines() or commands.operands(part))
    if purpose in ("look", "idle"):
        return ""
    if script := script_of(part):
        return of_command(script)
    if purpose == "test" and has_option(part.arguments, commands.tool_of(part).skips_with):
        return SKIPS_TESTS
    return _first(Harm, " ".join([part.program, *_without_prose(part)])[:_SEARCHED_CHARS])


def _without_prose(part: Part) -> list[str]:
    """The arguments and any here-document, less a commit's message, which may speak of anything."""
    pairs = pairwise(("", *part.arguments))
    kept = [unquote(word) for lead, word in pairs if not (lead in _PROSE and " " in word)]
    return kept if _PROSE.intersection(part.arguments) else [*kept, *part.body.split()]


def _first(kind: type[Harm], text: str) -> str:
    """The reason of the first harm of just this kind that `text` has."""
    lower = text.lower()
    for harm, letters in _harms()[kind]:
        if any(map(lower.__contains__, letters)) and re.search(harm.pattern, text):
            return harm.reason
    return ""


@cache
def _harms() -> dict[type[Harm], list[tuple[Harm, list[str]]]]:
    """By kind, each with the runs of letters in its pattern: a text that has none cannot match.

    That spares a hook from compiling most of the patterns.
    """
    found: dict[type[Harm], list[tuple[Harm, list[str]]]] = defaultdict(list)
    for harm in (harm for tool in catalog.tools() for harm in tool.harms):
        literal = re.sub(r"\\.|\[[^]]*+\]|\(\?\w++[:)]|\w[?*]", " ", harm.pattern)
        found[type(harm)].append((harm, re.findall(r"[a-z]{2,}", literal.lower()) or [""]))
    return found


def _count_tests(lines: list[str]) -> int:
    rules = [rule for rule in catalog.cued("\n".join(lines)) if isinstance(rule, TestDefinition)]
    return sum(any(catalog.regex(rule).search(line) for rule in rules) for line in lines)
