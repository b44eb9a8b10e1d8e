"""Limits on the size of input, and the checks that the library, CLI and servers share."""

from __future__ import annotations

import os
from collections.abc import Collection

from hardwon.errors import InvalidInput

TEXT_CHARS = 4_000_000
"""A note, a task or a journal line."""
NAME_CHARS = 500
"""A key, an agent or a project. In any script, that fits an entry of a PostgreSQL index."""
JSON_CHARS = 1_000_000
"""Metadata or a checkpoint's context, as JSON."""
JSON_DEPTH = 64
QUERY_CHARS = 8_000
"""A longer query is cut, not refused."""
PAGE = 1_000_000
"""The most records that one call returns."""
LINE_BYTES = 64 * 2**20
"""One line of a transcript or an archive."""
STEP_ACTION_CHARS = 2_000
STEP_OUTPUT_CHARS = 2_000
"""Of a longer step, the start, the end and the lines that name an error are kept."""


def check_is_text(what: str, value: object) -> str:
    """Return `value` if it is text. It may be blank, and of any length."""
    if not isinstance(value, str):
        raise InvalidInput(f"{what} must be text, not {type(value).__name__}")
    return value


def check_text(what: str, value: object, most: int = TEXT_CHARS) -> str:
    """Return `value` if it is text that is not blank and has at most `most` characters."""
    value = check_is_text(what, value)
    if len(value) > most:
        raise InvalidInput(f"{what} has {len(value):,} characters; the limit is {most:,}")
    if not value.strip():
        raise InvalidInput(f"{what} is empty")
    return value


def check_name(what: str, value: object) -> str | None:
    """Return `value` if it is None or a valid key or name."""
    return None if value is None else check_text(what, value, NAME_CHARS)


def check_ids(what: str, values: object) -> list[str]:
    """Return `values` as a list if each is a possible id or key."""
    if not isinstance(values, list | tuple):
        raise InvalidInput(f"{what} must be a list of ids")
    return [check_text(what, value, NAME_CHARS) for value in values]


def check_path(what: str, path: str) -> str:
    """Return `path` if it is a possible file name on this system."""
    try:
        if b"\0" not in os.fsencode(path):
            return path
    except UnicodeError:
        pass
    raise InvalidInput(f"the path of {what} holds a character that no file's name can")


def check_choice(what: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidInput(f"unknown {what} {value!r:.80}; choose from {', '.join(choices)}")
    return value


def check_count(what: str, value: object, least: int = 0, most: int = PAGE) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise InvalidInput(
            f"{what} must be a whole number from {least} to {most:,}, not {value!r:.80}"
        )
    return value


def check_number(what: str, value: object, least: float, most: float) -> float:
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        value = value.item()  # a score from NumPy or a tensor library
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise InvalidInput(f"{what} must be a number from {least:g} to {most:g}, not {value!r:.80}")
    return float(value)


def check_reward(value: object) -> float:
    return check_number("reward", value, -1, 1)


def check_json(what: str, value: object) -> None:
    """Refuse a value that JSON cannot hold, or that is too large or too deeply nested."""
    size = 0
    pending = [(value, 0)]
    while pending:
        item, depth = pending.pop()
        if depth > JSON_DEPTH:
            raise InvalidInput(f"{what} is nested more than {JSON_DEPTH} levels deep")
        size += len(item) + 2 if isinstance(item, str | dict | list | tuple) else 1
        if size > JSON_CHARS:
            raise InvalidInput(f"{what} is larger than {JSON_CHARS:,} characters of JSON")
        if isinstance(item, dict):
            if not all(isinstance(name, str) for name in item):
                raise InvalidInput(f"{what} has a name that is not text")
            pending += ((part, depth + 1) for pair in item.items() for part in pair)
        elif isinstance(item, list | tuple):
            pending += ((part, depth + 1) for part in item)
        elif isinstance(item, float) and item - item != 0:  # NaN or infinity
            raise InvalidInput(f"{what} holds {item}, which JSON cannot represent")
        elif isinstance(item, int) and item.bit_length() > 4096:
            raise InvalidInput(f"{what} holds a number that is too large")
        elif isinstance(item, int | float):
            size += len(repr(item)) - 1
        elif not isinstance(item, str | None):
            raise InvalidInput(f"{what} holds a {type(item).__name__}, which JSON cannot represent")
