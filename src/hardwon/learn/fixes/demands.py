"""Tell whether a changed call gives just what an error asked for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from hardwon.toolchains import symptoms

Words = Sequence[str]

MOST_ADDED = 6
_WANTS_MORE = r"(?i)\b(?:require[sd]|missing|must (?:be (?:specified|provided|given|set)|appear))\b"
_WANTS_ANOTHER_FORM = r"(?i)\b(?:must be|invalid|format)\b"


def are_met(before: Words, hunks: Sequence[tuple[Words, Words]], error: str) -> bool:
    """Whether the one change adds an argument that the error names, or gives it a new value."""
    if len(hunks) != 1 or symptoms.is_about_code(error) or symptoms.is_environmental(error):
        return False
    [(old, new)] = hunks
    if not 0 < len(new) <= MOST_ADDED:
        return False
    named = symptoms.names(error)
    if not old:
        return bool(re.search(_WANTS_MORE, error) and named & symptoms.names(" ".join(new)))
    if len(old) > 1 or not re.search(_WANTS_ANOTHER_FORM, error):
        return False
    name, equals, value = old[0].partition("=")
    if not equals:  # as in JSON, where the name and a colon come before the value
        leads = pairwise(pairwise(before))
        name = next((a for (a, colon), (_, b) in leads if colon == ":" and b == old[0]), "")
        value = old[0]
    elif not new[0].startswith(f"{name}="):
        return False
    # Another id is another job, however the first was written.
    is_id = value.isdigit() or re.search(r"(?i)(?:^|_)id$", name)
    return name.lower() in named and not is_id
