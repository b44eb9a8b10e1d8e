"""A workspace file that is being read: its text, and the warnings about it."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any

from hardwon.core import clock
from hardwon.errors import InvalidInput
from hardwon.exchange.workspace import boilerplate, dates, markdown
from hardwon.exchange.workspace.markdown import Line, Section
from hardwon.text import jsonc
from hardwon.text.decoding import WINDOWS, hand_kept_encoding
from hardwon.text.shorten import one_line

FILE_BYTES = 64 * 2**20

_JSON_FENCE = re.compile(r"(?m)^```\w*+[ \t\r]*+$")


class TextFile:
    """Times that name no time zone are read in `zone`."""

    def __init__(self, path: str | Path, text: str, zone: tzinfo = UTC) -> None:
        self.path, self.text, self.zone = Path(path), text, zone
        self.modified = clock.now()
        self.warnings: list[str] = []

    @classmethod
    def open(cls, path: Path, zone: tzinfo = UTC, most_bytes: int = FILE_BYTES) -> TextFile:
        """Read and decode a file. Raises if it is too large, unreadable or not text."""
        try:
            status = path.stat()
            if not path.is_file() or status.st_size > most_bytes:
                raise InvalidInput(f"{path} is not a plain file of at most {most_bytes:,} bytes")
            data = path.read_bytes()
        except OSError as error:
            raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
        file = cls(path, "", zone)
        file.modified = min(clock.from_ms(status.st_mtime_ns // 1_000_000), file.modified)
        file.text = file._decode(data)
        return file

    def warn(self, line: int, cause: str) -> None:
        self.warnings.append(f"{self.path}:{line}: {cause}")

    def error(self, line: int, cause: str) -> InvalidInput:
        """The error to raise for a fault on this line."""
        return InvalidInput(f"{self.path}:{line}: {cause}. Nothing was imported")

    def warn_left_out(self, lines: Sequence[Line], what: str) -> None:
        if filled := [line for line in lines if not line.is_blank]:
            self.warn(filled[0].number, f"left out {what}: {one_line(filled[0].text, 60)!r}")

    @cached_property
    def lines(self) -> list[Line]:
        """The file's lines. Warns of unclosed code fences, and raises on a merge conflict."""
        lines, unclosed = markdown.parse_lines(self.text)
        for number in unclosed[:3]:
            self.warn(number, "this code fence is never closed, so it was read as plain text")
        for line in lines if "\n>>>>>>> " in self.text else ():
            if line.text.startswith("<<<<<<< ") and not line.fenced:
                raise self.error(line.number, "there is an unresolved merge conflict")
        return lines

    @cached_property
    def content(self) -> list[Line]:
        """The lines, with generated reports, comments and blank templates made empty."""
        lines = list(self.lines)
        for what, find in (
            ("a report of OpenClaw's dreaming", boilerplate.dreaming_blocks),
            ("a comment", markdown.comments),
            ("a blank template", boilerplate.blank_templates),
        ):
            for span in list(find(lines)):
                self.warn(span.start + 1, f"left out {what}")
                lines[span.start : span.stop] = (Line(index + 1, "") for index in span)
        return lines

    def sections(self, lines: Sequence[Line] | None = None) -> list[Section]:
        """The sections of the content, without a few stray lines above the title."""
        above, *rest = found = markdown.sections(self.content if lines is None else lines)
        filled = [line for line in above.lines if not line.is_blank]
        few = len(filled) <= 5 and sum(len(line.text) for line in filled) <= 300
        if few and rest and rest[0].level == 1 and not any(line.is_item for line in filled):
            self.warn_left_out(filled, "what stands above the title")
            return rest
        return found

    def json(self) -> dict[str, Any]:
        """The file's object. It may be in a code fence, and have the slips that `jsonc` takes.

        >>> TextFile("task.json", '{"steps": [1, 2,]} // by hand').json()
        {'steps': [1, 2]}
        """
        try:
            value = _parse_lenient_json(self.text) if self.text.strip() else {}
        except json.JSONDecodeError as error:
            raise self.error(error.lineno, f"this is not valid JSON: {error.msg}") from None
        except (ValueError, RecursionError):
            raise self.error(1, "this JSON is nested too deeply or holds a huge number") from None
        if not isinstance(value, dict):
            raise self.error(1, "this must be a JSON object")
        return value

    def line_of(self, text: str) -> int:
        """Where `text` first occurs, for a message about a JSON value."""
        return self.text.count("\n", 0, max(self.text.find(text), 0)) + 1

    def find_date(self, line: int, text: str) -> dates.DateMatch | None:
        """A date in `text`. One that cannot be read draws a warning."""
        try:
            return dates.find(markdown.strip_invisible(text), self._day_first)
        except ValueError as error:
            self.warn(line, str(error))
            return None

    def find_moment(self, line: int, text: str) -> datetime | None:
        """The date and time in `text`, in UTC; noon if it gives only a day."""
        found = self.find_date(line, text)
        return found.moment(self.zone) if found else None

    @cached_property
    def _day_first(self) -> bool | None:
        """Whether the file's dates put the day before the month; None if that is unclear."""
        return dates.day_comes_first(self.text)

    def _decode(self, data: bytes) -> str:
        """The bytes as text. Warns if they are Windows-1252, and raises if they are no text."""
        encoding = hand_kept_encoding(data)
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise self.error(line, f"this is not {encoding.upper()} text") from None
        if encoding == WINDOWS and not data.isascii():
            line = data.decode("utf-8", "replace").partition("\ufffd")[0].count("\n") + 1
            if not data.decode("utf-8", "ignore").isascii():
                raise self.error(line, "this mixes UTF-8 with another encoding")
            self.warn(line, f"this is not UTF-8, so it was read as {WINDOWS}")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise self.error(line, "there is a NUL byte, which no text file holds")
        return text.rstrip("\x1a")


def _parse_lenient_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        # The addition closes a last comment that was left open, and else is a comment itself.
        return jsonc.loads(_JSON_FENCE.sub("", text) + " //*/")
