"""Read and edit JSON that may hold comments. An edit leaves every other character as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Path = Sequence[str | int]

# The closing marks are optional so that an unclosed string or comment is scanned only once.
_STRING = r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?"""
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|[\w$.+-]++|\S", re.DOTALL)
_SPACE = re.compile(r"\s*")
_INDENT = re.compile(r"[ \t]*")


class _Member(NamedTuple):
    name: str | int
    start: int
    value: int
    """Where the value starts: in an object, after the name."""
    end: int


class Document:
    """A JSON object. Raises ValueError if `text` is not one; blank text is an empty one.

    With `json5` it may also have bare names, single quotes and trailing commas.

    >>> document = Document("{tools: ['exec',], /* mine */}", json5=True)
    >>> document.set(["tools", 1], "read")
    >>> print(document.text)
    {tools: ['exec', "read",], /* mine */}
    """

    def __init__(self, text: str, *, json5: bool = False) -> None:
        self._json5 = json5
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._set_text(text)
        if not self._uncommented.strip():
            self._set_text(text + (self._newline if text.strip() else "") + "{}" + self._newline)
        if not isinstance(self.get([]), dict):
            raise ValueError("it does not hold a JSON object")
        first = re.search(r"^([ \t]+)\S", self._uncommented, re.MULTILINE)
        self._step = first[1] if first else "  "

    def get(self, path: Path) -> Any:
        """The value at `path`, or None."""
        value = self._decode(self._uncommented)
        for name in path:
            if isinstance(name, str) and not isinstance(value, dict | None):
                raise ValueError(f"{name!r} should be inside an object")
            if value is not None:
                value = value.get(name) if isinstance(name, str) else value[name]
        return value

    def set(self, path: Path, value: Any) -> None:
        """Put `value` at `path`, making the objects that lead to it. A list grows at its end."""
        at = self._skip_space(0)
        for depth, name in enumerate(path):
            found = None if self._uncommented[at] == "n" else self._find(at, name)
            if found is None:
                for outer in reversed(path[depth + 1 :]):
                    value = {outer: value} if isinstance(outer, str) else [value]
                if self._uncommented[at] != "n":
                    self._append(at, name, value)
                    return
                value = {name: value} if isinstance(name, str) else [value]  # in place of a null
                break
            at = found.value
        end = self._end_of(at)
        if self._decode(self._uncommented[at:end]) != value:
            self._splice(at, end, self._format(value, self._indent_at(at)))

    def remove(self, path: Path) -> None:
        """Take out the value at `path`, and the objects and lists that this leaves empty."""
        at = self._start_of(path[:-1])
        members = self._members(at)
        place = max(n for n, member in enumerate(members) if member.name == path[-1])
        _, start, _, end = members[place]
        comma = self._skip_space(end)
        has_comma = self._uncommented[comma] == ","
        if has_comma:
            self._splice(comma, comma + 1, "")
        start = len(self.text[:start].rstrip(" \t"))
        if self.text[start - 1] == "\n" and self.text[end] in "\r\n":
            start -= len(self._newline) if self.text.endswith(self._newline, 0, start) else 1
        self._splice(start, end, "")
        if place and not has_comma:
            comma = self._skip_space(members[place - 1].end)
            self._splice(comma, comma + 1, "")
        end = self._end_of(at)
        if not self.text[at + 1 : end - 1].strip():
            self._splice(at + 1, end - 1, "")
            if path[:-1]:
                self.remove(path[:-1])

    def _set_text(self, text: str) -> None:
        self.text = text
        self._uncommented = _STRING_OR_COMMENT.sub(_blank_comment, text)

    def _splice(self, start: int, end: int, text: str) -> None:
        """Replace the text from `start` to `end` with `text`."""
        self._set_text(self.text[:start] + text + self.text[end:])

    def _decode(self, text: str) -> Any:
        return json.loads(_TOKEN.sub(_as_json, text) if self._json5 else text)

    def _end_of(self, value: int) -> int:
        """The position just after the value that starts at `value`."""
        depth = 0
        for token in _TOKEN.finditer(self._uncommented, value):
            depth += {"{": 1, "[": 1, "}": -1, "]": -1}.get(token[0], 0)
            if not depth:
                break
        return token.end()

    def _skip_space(self, at: int) -> int:
        return _match_end(_SPACE, self._uncommented, at)

    def _indent_at(self, at: int) -> str:
        start = self.text.rfind("\n", 0, at) + 1
        return self.text[start : _match_end(_INDENT, self.text, start)]

    def _format(self, value: Any, margin: str) -> str:
        """A value as JSON in this file's style, with `margin` before each further line."""
        text = json.dumps(value, indent=self._step, ensure_ascii=False)
        return text.replace("\n", self._newline + margin)

    def _members(self, container: int) -> list[_Member]:
        """The members of the object or list that starts at the position `container`."""
        members: list[_Member] = []
        at = self._skip_space(container + 1)
        while self._uncommented[at] not in "]}":
            name, value = len(members), at
            if self._uncommented[container] == "{":
                end = self._end_of(at)
                (name,) = self._decode(f"{{{self._uncommented[at:end]}: 0}}")
                value = self._skip_space(self._skip_space(end) + 1)
            members.append(_Member(name, at, value, self._end_of(value)))
            at = self._skip_space(members[-1].end)
            if self._uncommented[at] == ",":
                at = self._skip_space(at + 1)
        return members

    def _find(self, container: int, name: str | int) -> _Member | None:
        """The last member with this name, which is the one that the hosts use."""
        return next((m for m in reversed(self._members(container)) if m.name == name), None)

    def _start_of(self, path: Path) -> int:
        """The position at which the value at `path` starts. It must exist."""
        at = self._skip_space(0)
        for name in path:
            found = self._find(at, name)
            assert found is not None
            at = found.value
        return at

    def _append(self, container: int, name: str | int, value: Any) -> None:
        """Add a last member to the object or list at `container`, laid out like the others."""
        members = self._members(container)
        close = self._end_of(container) - 1
        after = len(self.text[:close].rstrip())  # past any comment on the last member
        label = f"{json.dumps(name, ensure_ascii=False)}: " if isinstance(name, str) else ""
        outer = self._indent_at(container)
        is_spread = "\n" in self.text[after:close]
        if members and not is_spread:
            entry = " " + label + json.dumps(value, ensure_ascii=False)
        else:
            margin = self._indent_at(members[-1].start) if members else outer + self._step
            entry = self._newline + margin + label + self._format(value, margin)
            entry += "" if is_spread else self._newline + outer
        if members and self._uncommented[self._skip_space(members[-1].end)] == ",":
            self._splice(after, after, entry + ",")
            return
        self._splice(after, after, entry)
        if members:
            self._splice(members[-1].end, members[-1].end, ",")


def loads(text: str) -> Any:
    """`json.loads` that also takes what a `Document` takes with `json5`. Errors keep their line.

    >>> loads("{task: 'menu',} // by hand")
    {'task': 'menu'}
    """
    return json.loads(_TOKEN.sub(_as_json, _STRING_OR_COMMENT.sub(_blank_comment, text)))


def _match_end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    assert match is not None
    return match.end()


def _as_json(match: re.Match[str]) -> str:
    """Convert a JSON5 token to JSON. Numbers that only JSON5 allows stay, and fail to parse."""
    token, after = match[0], _match_end(_SPACE, match.string, match.end())
    following = match.string[after : after + 1]
    if token[0] == "'" and token[1:].endswith("'"):
        escapes = {'"': '\\"', "\\'": "'"}
        inner = re.sub(r'\\.|"', lambda found: escapes.get(found[0], found[0]), token[1:-1])
        return f'"{inner}"'
    if following == ":" and token.replace("$", "_").isidentifier():
        return f'"{token}"'
    return " " if token == "," and following in ("]", "}") else token


def _blank_comment(match: re.Match[str]) -> str:
    """Spaces for a comment, so that positions and line numbers stay as they are."""
    found = match[0]
    if found[0] in "\"'" or (found.startswith("/*") and not found.endswith("*/", 2)):
        return found
    return re.sub(r"[^\r\n]", " ", found)
