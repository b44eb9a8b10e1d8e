"""Find the sentences of an agent's last words that state a cause, a dead end or a decision."""

from __future__ import annotations

import re
from collections.abc import Iterator

LEAST_WORDS = 6

_DIAGNOSIS = (
    r"(?:the )?(?:real |actual |underlying )?(?:root cause|cause|problem|issue|bug|culprit)"
    r"(?::| was\b| is that\b)|root cause is\b"
)
_REASON = (
    r"\b(?:because|caused by|due to|turn(?:s|ed) out"
    r"|(?:does|did|will|would|wo) ?n[o']t (?:help|work)|decided|chose|renamed"
    r"|on purpose|by design|intentional(?:ly)?|deliberately)\b"
)
# What was true at that moment, what is only expected, and what speaks to the user of that day.
_PASSING = (
    r"\b(?:pass(?:es|ing)?(?=\W*+$| now|,| and)|tests? pass\w*+|green|committed|pushed|unpushed"
    r"|up[- ]to[- ]date|working (?:tree|copy)|uncommitted|untracked|(?:this|the|your) (?:branch|pr)"
    r"|right now|currently|for now|yet|still|today|pre-existing|unrelated|sandbox"
    r"|you|your|let me|i'll|will|probably|might|[0-9a-f]{7,40}+)\b|\?\W*+$"
)
# Such a sentence cannot be understood without the one before.
_DEPENDENT = r"(?:that|this|these|those|it|they|if|so|but|also|otherwise|however|both)\b"


def lessons(conclusion: str) -> Iterator[tuple[str, bool]]:
    """Each sentence that may outlast its session, and whether it names the task's cause.

    >>> list(lessons("Done.\\nRoot cause:\\nThe cache key left out the locale. All 12 tests pass."))
    [('Root cause: The cache key left out the locale.', True)]
    """
    for sentence in _sentences(conclusion):
        lower = sentence.lower().replace("’", "'")
        is_diagnosis = re.match(_DIAGNOSIS, lower) is not None
        if not is_diagnosis and (not re.search(_REASON, lower) or re.match(_DEPENDENT, lower)):
            continue
        is_whole = not sentence.endswith((":", "…")) and sentence.count("`") % 2 == 0
        if is_whole and len(sentence.split()) >= LEAST_WORDS and not re.search(_PASSING, lower):
            yield sentence, is_diagnosis


def _sentences(text: str) -> Iterator[str]:
    """Prose only. A short heading such as ``Root cause:`` opens the sentence below it."""
    heading = ""
    for line in "".join(text.split("```")[::2]).splitlines():
        line = re.sub(r"^\s*+(?:[-*•]|\d{1,2}[.)])\s", "", line).strip()
        if line.endswith(":") and len(line.split()) <= 3:
            heading = f"{line} "
        elif line and not line.startswith("|"):
            yield from re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z`])", heading + line)
            heading = ""
