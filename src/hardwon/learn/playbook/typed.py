"""Tell the sentences that a person typed from what they pasted, and from templates."""

from __future__ import annotations

import re
from collections.abc import Iterator

MOST_CHARS = 1_200
"""Of a longer message, only the first line is taken to be typed."""

# A plan, an issue or a template has markup that nobody types into a prompt.
_DOCUMENT = re.compile(r"(?m)^(?:#{1,4} \w|\*\*\w[^\n*]{2,60}\*\*|<[\w-]++[ >])")
_PASTED_LINE = re.compile(
    r"[\s>❯$#+|{}\[\]⏺⎿•│/<\"]|```|---|[^\s:/\\=(]*+(?::\d|[/\\=(])"
    r"|(?i:error|fatal|warning|panic|traceback|npm (?:err|warn))\b|\d++\. (?:High|Medium|Low)\b"
)
_QUOTATION = re.compile(r": ++[\"“`]{1,3}(?=\w++ \w++ )|:$")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\b\d)[.!;]{1,20}+(?:\s++|$)|\.{2,}+|(?<=\?)\s++"
)


def sentences(message: str) -> Iterator[str]:
    """The sentences of a message, up to where something was pasted or quoted.

    >>> list(sentences("Add a test. It says this:\\nAlways run make first"))
    ['Add a test', 'It says this']
    """
    text = message[:MOST_CHARS].replace("’", "'")
    if _DOCUMENT.search(text):
        return
    for line in filter(str.strip, text.split("\n")):
        if _PASTED_LINE.match(line):
            return
        own, *quoted = _QUOTATION.split(line.rstrip(" \\\r"), maxsplit=1)
        yield from filter(None, _SENTENCE_END.split(own))
        if quoted or len(message) > MOST_CHARS:
            return
