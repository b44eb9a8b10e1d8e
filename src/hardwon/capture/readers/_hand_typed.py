"""JSON as people type it: over several lines, in a list, with comments, numbers in quotes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from hardwon.capture.source import Source
from hardwon.core import limits
from hardwon.errors import InvalidInput
from hardwon.text.decoding import hand_kept_encoding

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff\x1a]|(?:#|//)[^\n]*)*+")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Entry:
    """One JSON object, or the faulty text in its place. Its methods raise `InvalidInput`.

    No message quotes a value, since that might be a secret.
    """

    def __init__(self, line: int, value: Any, fault: str = "") -> None:
        self.line, self._value = line, value
        self._fault = fault or ("" if isinstance(value, dict) else "not a JSON object")
        given = value.items() if isinstance(value, dict) else ()
        self.fields = {_spelling(name): item for name, item in given if item not in (None, "")}

    def check(self) -> None:
        """Raise `InvalidInput` if the entry is not a valid JSON object."""
        if self._fault:
            raise InvalidInput(self._fault)

    def may_hold(self, name: str) -> bool:
        """Whether the entry has that field, even empty, or its faulty text seems to name it."""
        if isinstance(self._value, dict):
            return name in map(_spelling, self._value)
        return bool(re.search(rf"(?i)\b{name}\W? ?:", str(self._value)))

    def has(self, *names: str) -> bool:
        """Whether any of these fields is given and not empty."""
        return any(name in self.fields for name in names)

    def text(self, name: str) -> str:
        """A field as text: a list of strings is joined by line, and other values become JSON."""
        value = self.fields.get(name, "")
        if isinstance(value, list) and all(isinstance(line, str) for line in value):
            return "\n".join(value)
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def texts(self, name: str) -> list[str]:
        """The non-empty lines of a field, stripped."""
        return [line.strip() for line in self.text(name).split("\n") if line.strip()]

    def number(self, name: str, least: float = -(2**31), most: float = 2**32) -> float | None:
        """A field as a number from `least` to `most`, even if quoted; None if it is absent."""
        try:
            number = float(self.fields[name]) if name in self.fields else None
        except (TypeError, ValueError, OverflowError):
            raise InvalidInput(f"{name} must be a number") from None
        return None if number is None else limits.check_number(name, number, least, most)

    def flag(self, name: str) -> bool | None:
        """A field as a boolean, from words such as ``yes`` or ``0``; None if it is absent."""
        word = self.text(name).strip().lower()
        if word and word not in _FLAGS:
            raise InvalidInput(f"{name} must be true or false")
        return _FLAGS.get(word)

    def steps(self) -> list[Entry]:
        """The entries in the field ``steps``. A bare string there stands for a step's action."""
        listed = self.fields.get("steps", [])
        if not isinstance(listed, list):
            raise InvalidInput("steps must be a list")
        return [Entry(self.line, {"action": s} if isinstance(s, str) else s) for s in listed]


def entries_in(source: Source) -> Iterator[Entry]:
    """Every object in a file. After a faulty one, reading resumes at the next line with a ``{``."""
    for line, text in _blocks(source):
        at = counted = 0
        while (at := _skip_separators(text, at)) < len(text):
            line, counted = line + text.count("\n", counted, at), at
            try:
                value, at = _DECODER.raw_decode(text, at)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "nested too deeply, or too long a number")
                line += text[at : getattr(error, "pos", at)].rstrip().count("\n")
                yield Entry(line, text[at:], f"not valid JSON ({cause.removesuffix(' at')})")
                break
            yield Entry(line, value)


def _skip_separators(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _blocks(source: Source) -> Iterator[tuple[int, str]]:
    """The file in pieces, cut before each line that opens an object, with their line numbers."""
    first, number, size, indent = 1, 0, 0, None
    lines: list[str] = []
    with source.open() as file:
        while data := file.readline(limits.LINE_BYTES + 1):
            for text in map(_as_text, data.splitlines(keepends=True)):
                number += 1
                depth = len(text) - len(body := text.lstrip(" \t\ufeff"))
                if body.startswith("{") and (indent is None or depth <= indent):
                    yield first, "".join(lines)
                    first, lines, size, indent = number, [], 0, depth
                elif body.startswith("[") and "{" in body and indent is None:
                    indent = 0
                lines.append(text.rstrip("\r\n") + "\n")
                if (size := size + len(text)) > limits.LINE_BYTES:
                    raise InvalidInput(f"line {first} is over {limits.LINE_BYTES // 2**20} MB")
    yield first, "".join(lines)


def _as_text(line: bytes) -> str:
    """Decode one line by itself: a program and an editor may both have written to the file."""
    if line.isascii():
        return line.decode()
    # `Source` has converted any UTF-16, so control bytes are no sign of an encoding.
    return line.decode(hand_kept_encoding(line.translate(None, bytes(range(32)))), "replace")


def _spelling(name: str) -> str:
    """A field's name in the standard spelling: ``Exit Code`` gives ``exit_code``."""
    return re.sub(r"[\s-]", "_", name.strip().lower()).replace("exitcode", "exit_code")
