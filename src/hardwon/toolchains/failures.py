"""Tell which line of a failed step's output says why."""

from __future__ import annotations

import re
from functools import lru_cache

from hardwon.toolchains import outputs
from hardwon.toolchains.rules import RANKS, Exited, Failed
from hardwon.toolchains.signatures import paths, signature

__all__ = ["bound", "cause", "causes", "paths", "signature"]

GUESS = len(RANKS)
"""The rank of a line that only reads as trouble."""

_TROUBLE = (
    r"(?<![\w/-])(?:errors?|fail(?:ed|ure|s)?|fatal|exception|cannot|can't|could ?n[o']t|unable to"
    r"|no such|not (?:found|permitted|allowed|a \w++|recognized|installed|defined|set)|denied"
    r"|refused|timed out|invalid|illegal|unknown|unrecognized|unexpected|undefined|missing"
    r"|forbidden|unauthorized|does ?n[o']t exist|already (?:exists|in use)|too many|panicked"
    r"|killed|blocked|are ignored|violates|exceeded|to fix)(?![\w/-])"
)
# What any program prints beside its errors, with no word that could be a rule's cue: an echoed
# command, a list's or a diff's sign, a rule, a frame of source, an option in a help text.
_LAYOUT = (
    r"[$?#>+*] |//|={3}|[-_!]{4}|\[…|--?[a-z]|(?:> )?\d*+ *+[|│](?: |$)|\"\w++\": [{\[]$"
    r"|(?:raise|throw|except|return|if|at|assert|def|func|import|from)\b(?! not\b)[ (]"
)


def cause(output: str) -> str:
    """The line that names the cause of a failure; empty if the output says nothing.

    >>> cause("cc a.c\\na.c:3:9: error: 'x' undeclared\\nmake: *** [Makefile:2: a] Error 1")
    "a.c:3:9: error: 'x' undeclared"
    """
    found = causes(output)
    return found[0] if found else ""


def causes(output: str) -> list[str]:
    """The lines that name causes, if there are several of equal rank: the first is the `cause`."""
    ranked = error_lines(output)
    return [line for rank, line in ranked if rank == ranked[0][0]]


def error_lines(output: str) -> tuple[tuple[int, str], ...]:
    """Each line that may name an error, with its rank; the most telling (the lowest) first.

    Lines of no known kind are considered only if there is no other.
    """
    return _ranked(outputs.read(output))


@lru_cache(maxsize=16)
def _ranked(read: outputs.Output) -> tuple[tuple[int, str], ...]:
    if known := read.causes:
        found = [(RANKS.index(known[line].rank), line) for line in read.lines if line in known]
        return tuple(sorted(found, key=lambda pair: pair[0]))
    if guesses := troubled_lines(read):
        return tuple((GUESS, line) for line in guesses)
    headings = [
        line
        for line in read.lines
        if isinstance(rule := read.summaries.get(line), Failed) and not isinstance(rule, Exited)
    ]
    return tuple((GUESS + 1, line) for line in headings[:1] or worded_lines(read)[-1:])


def troubled_lines(read: outputs.Output) -> list[str]:
    """The lines that read as trouble by their words alone."""
    lines = (line for line in read.lines if line in read.phrased or reads_as_trouble(line))
    return read.telling(line for line in lines if not re.match(_LAYOUT, line))


def worded_lines(read: outputs.Output) -> list[str]:
    """The lines that say anything beyond layout, noise and summaries."""
    lines = (line for line in read.lines if any(map(str.isalpha, line)))
    return read.telling(line for line in lines if not re.match(_LAYOUT, line))


def reads_as_trouble(line: str) -> bool:
    return re.search(_TROUBLE, line.lower()) is not None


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
    for _, line in error_lines(output) if outputs.read(output).causes else ():
        if len(line) < room and len(kept) < 12:
            kept.append(line)
            room -= len(line) + 1
    side = (most - sum(len(line) + 1 for line in kept)) // 2 - len(gap)
    head, tail = output[:side], output[-side:]
    # Half a line could pass for another error.
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    middle = "\n".join(line for line in kept if line not in head)
    return gap.join(filter(None, (head, middle, tail)))
