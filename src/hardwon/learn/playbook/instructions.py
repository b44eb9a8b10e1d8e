"""Leave out the lines that a project's own files make needless."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from hardwon import checkout
from hardwon.context import Context
from hardwon.learn.playbook import lines
from hardwon.records import Note
from hardwon.text.terms import is_stop, terms

FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", os.path.join(".claude", "CLAUDE.md"))
MOST_CHARS = 200_000

BEGIN = "<!-- hardwon playbook: begin -->"
END = "<!-- hardwon playbook: end -->"
"""The lines around the block that `hardwon playbook --write` keeps in such a file."""

SAID_SHARE = 0.75
"""A sentence with this share of a line's terms says the same."""

_EMPHASIS = frozenset(["alway", "never", "repo", "project", "sure", "make", "rememb", "use"])
_NEGATION = r"\b(?:not|never|no|avoid|instead)\b|n't"
_PATH = r"(?<![^\s`])(?:\./)?((?:[\w.-]++/)*+\w[\w-]*+(?:\.[\w-]++)++|(?:[\w.-]++/)++[\w-]++)"
_FILE_ENDING = r"\.(?:[a-z]{1,2}|[cm]?[jt]sx?|json|ya?ml|toml|txt|php|bash|ps1|cfg|ini|xml|sql)$"


def still_news(context: Context, notes: Sequence[Note], *, repeat_written: bool) -> list[Note]:
    """The lines that name no file that is gone, and that no instruction file says already."""
    project = checkout.find(context)
    if project.root is None:
        return list(notes)
    text = "\n".join(_read(os.path.join(project.root, name)) for name in FILES)
    if repeat_written:
        text = without_block(text)
    said = Instructions(text)
    return [
        note
        for note in notes
        if not any(map(project.is_gone, files_named(note))) and not said.has(note)
    ]


def without_block(text: str) -> str:
    before, *blocks = text.split(BEGIN)
    return before + "".join(block.partition(END)[2] for block in blocks)


def files_named(note: Note) -> list[str]:
    """The files that a line tells the agent to use.

    ``Test: `python3 tests/run.py PATH``` names ``tests/run.py``. What a quoted error
    names may well be missing, and a habit may ask for a file to be made or deleted.
    """
    text = _without_errors(note.text)
    if lines.kind_of(note) == "habit":
        if re.search(r"(?i)\b(?:creat|writ|generat|delet|remov)|" + _NEGATION, text):
            return []
        # People leave out folders and capitals, so only a whole path is looked for.
        text = " ".join(word.lstrip("@") for word in text.split() if "/" in word)
    else:
        text = " ".join(re.findall(r"(?<!not )(?<!out )`([^`]++)`(?!\w)", text))
    found = (match for match in re.finditer(_PATH, text))
    return [m[1] for m in found if m[0].startswith("./") or re.search(_FILE_ENDING, m[1])]


class Instructions:
    """What a project's instruction files say."""

    def __init__(self, text: str) -> None:
        self._text = text.strip().lower()

    def has(self, note: Note) -> bool:
        """Whether they say what a line says.

        A check is said if its command is there. Any other line is said by a sentence that has its
        code, or most of its words, and that is as negative as the line.
        """
        text = note.text.lower()
        if not self._text:
            return False
        if f" {text}\n" in f"{self._text}\n":  # as `--write` puts it
            return True
        advice = _without_errors(text)
        quoted = [code.removesuffix(" path") for code in re.findall("`([^`]++)`", advice)]
        if lines.kind_of(note) == "habit" or not quoted:
            return self._has_words(advice)
        if advice.startswith("set "):
            return _holds(self._text, quoted[0].partition("=")[0])
        sentences = [s for s in self._around(quoted[0]) if all(_holds(s, code) for code in quoted)]
        if lines.kind_of(note) == "check" or len(quoted) > 1:
            return bool(sentences)
        if advice.startswith("don't"):
            return any(re.search(_NEGATION, sentence) for sentence in sentences)
        if advice.startswith("obey"):  # a rule may be called "unused"
            is_word = quoted[0].isalpha()
            return any(not is_word or "lint" in s or f"`{quoted[0]}`" in s for s in sentences)
        # To name a command is not to warn of what goes wrong with it.
        rest = _telling(text.replace(f"`{quoted[0]}`", "")) - _telling("fails run")
        return any(len(rest.intersection(terms(sentence))) > 1 for sentence in sentences)

    def _has_words(self, advice: str) -> bool:
        wanted = _telling(advice)
        is_negative = bool(re.search(_NEGATION, advice))
        # Only the sentences with one of the two longest terms are split into terms.
        for term in sorted(wanted, key=lambda term: (-len(term), term))[:2]:
            for sentence in self._around(term.rstrip("i")):
                shared = wanted.intersection(terms(sentence))
                denies = bool(re.search(_NEGATION, sentence))
                if len(shared) >= SAID_SHARE * len(wanted) and denies == is_negative:
                    return True
        return False

    def _around(self, piece: str) -> list[str]:
        """The first lines that hold a piece of text."""
        text = self._text
        found: list[str] = []
        end = 0
        while len(found) < 20 and (at := text.find(piece, end)) >= 0:
            start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
            end = len(text) if end < 0 else end
            found.append(text[max(start, at - 300) : min(end, at + 300)])
            end += 1
        return found


def _telling(text: str) -> set[str]:
    return {term for term in terms(text) if not is_stop(term)} - _EMPHASIS


def _without_errors(text: str) -> str:
    """A line without the error that it quotes, in quotation marks or in a last parenthesis."""
    return re.sub(r'(?i)(?:(?<= with )|(?<=^ignore ))".*"| \(.*\)$', "", text)


def _holds(sentence: str, code: str) -> bool:
    """Whether the code is there as a whole: ``npm run test`` is not in ``npm run test:e2e``."""
    at = -1
    while (at := sentence.find(code, at + 1)) >= 0:
        before, after = sentence[at - 1 : at], sentence[at + len(code) :][:2]
        goes_on = after[:1].isalnum() or (after[:1] in ":-_." and after[1:].isalnum())
        if not before.isalnum() and not goes_on:
            return True
    return False


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(MOST_CHARS)
    except OSError:
        return ""  # the host cannot have read it either
