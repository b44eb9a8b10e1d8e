"""Load every ecosystem's tools, and find the rules that could match a text.

Compiling all the hundreds of patterns would take too long for a hook. So each rule has a cue, and
only the rules whose cue occurs in a text are compiled and tried.
"""

from __future__ import annotations

import os
import re
from functools import cache

from hardwon.toolchains import ecosystems
from hardwon.toolchains.rules import Harm, Phrase, Rewrite, Rule, Tool, Undecided

GENERAL = "general"
"""The module whose rules apply to any tool. Its rules come last."""

# A table that lowers ASCII letters and turns other ASCII into spaces, so `split` gives words.
_LETTERS = bytes(
    byte | 32 if 97 <= byte | 32 <= 122 else byte if byte > 127 else 32 for byte in range(256)
)
_COMMON = frozenset(b"error errors failed failure test tests build passed found expected".split())

# The index of cues. An entry is (required words, exact text, the rule's position, the rule), and is
# filed under its rarest word. A cue without a whole word is filed under `_ANY_TEXT`.
_Index = dict[bytes, list[tuple[set[bytes], str, int, Rule]]]
_ANY_TEXT = b""


@cache
def tools() -> list[Tool]:
    """Return all tools by precedence: by module name with `GENERAL` last, then as defined."""
    files = os.listdir(ecosystems.__path__[0])
    names = {name[:-3] for name in files if name.endswith(".py") and name[0] != "_"}
    return [
        found
        for name in [*sorted(names - {GENERAL}), GENERAL]
        for found in vars(__import__(f"{ecosystems.__name__}.{name}", fromlist=["Tool"])).values()
        if type(found) is Tool
    ]


def words(text: str) -> set[bytes]:
    """Return a text's words as cues count them: runs of letters, in lower case.

    >>> sorted(words("Error TS2304:"))
    [b'error', b'ts']
    """
    return set(text.encode("utf-8", "replace").translate(_LETTERS).split())


def without_colour(text: str) -> str:
    if "\x1b" not in text:  # a hook with nothing to say imports as little as it can
        return text
    from hardwon.text import controls

    return controls.without_colour(text)


def rules_for(text: str) -> list[Rule]:
    """Return the rules that could match `text`, because it has their cue words, in order."""
    present, index = words(text), _index()
    found = {
        place: rule
        for word in (_ANY_TEXT, *present & index.keys())
        for needed, exact, place, rule in index[word]
        if needed <= present and exact in text
    }
    return [found[place] for place in sorted(found)]


def patterns_for(text: str, kind: type[Rule]) -> list[re.Pattern[str]]:
    """Return the compiled patterns of the rules of one kind that could match `text`."""
    return [regex(rule) for rule in rules_for(text) if isinstance(rule, kind)]


def may_be_undecided(text: str) -> bool:
    """Whether the text has the cue of a rule for "no tests were run". Quicker than `rules_for`."""
    present = words(without_colour(text))
    return any(map(present.issuperset, _undecided_cues()))


@cache
def _undecided_cues() -> list[set[bytes]]:
    """Return the words that each cue of an `Undecided` rule requires, which may be none."""
    filed = (entry for entries in _index().values() for entry in entries)
    return [needed for needed, _, _, rule in filed if type(rule) is Undecided]


@cache
def regex(rule: Rule | Harm) -> re.Pattern[str]:
    """Compile a rule's pattern, with the flags that its kind of rule needs."""
    if isinstance(rule, Phrase):
        return re.compile(rule.pattern, re.IGNORECASE)
    return re.compile(rule.pattern, re.MULTILINE if isinstance(rule, Rewrite) else 0)


def _rarity(word: bytes) -> int:
    """Guess how rare a word is in outputs: the longer the rarer, except for a few common ones."""
    return 0 if word in _COMMON else len(word)


@cache
def _index() -> _Index:
    """Index every rule's cues: under the cue's rarest word, or else under `_ANY_TEXT`."""
    index: _Index = {_ANY_TEXT: []}
    for place, rule in enumerate(rule for tool in tools() for rule in tool.rules):
        for cue in rule.cue.split("|"):
            exact = cue[1:] if cue[0] == "*" else ""
            # Searching for exact text is slow, so the whole words inside it must be found first.
            inner = f"x{exact}x".encode().translate(_LETTERS).split()[1:-1]
            needed = inner if exact else cue.encode().lower().split()
            rarest = max(needed, key=_rarity, default=_ANY_TEXT)
            index.setdefault(rarest, []).append((set(needed), exact, place, rule))
    return index
