"""Read a host's settings file, and replace it without ever leaving half of one."""

import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hardwon.core import atomic
from hardwon.errors import Conflict
from hardwon.surfaces.installer import toml
from hardwon.text import jsonc
from hardwon.text.decoding import encode_like, encoding_of

Document = jsonc.Document | toml.Document

BACKUP_SUFFIX = ".hardwon-backup"


class SettingsFile:
    """A file as it is on disk, and `document`, its edited form.

    Raises OSError if it cannot be read, and ValueError if it does not parse.
    """

    def __init__(self, name: str | Path, *, json5: bool = False) -> None:
        self._json5 = json5
        self.path = path = Path(name)
        self.backup = path.with_name(path.name + BACKUP_SUFFIX)
        self._bytes = _bytes_if_exists(path)
        self.exists = self._bytes is not None
        data = self._bytes or b""
        text = data.decode(encoding_of(data))
        try:
            self.document = self._parse(text)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        self._before: str = self.document.text

    def _parse(self, text: str) -> Document:
        if self.path.suffix == ".toml":
            return toml.Document(text)
        return jsonc.Document(text, json5=self._json5)

    @property
    def changed(self) -> bool:
        return self.document.text != self._before

    def diff(self) -> str:
        """A line for each value added or removed. The text around them may hold the user's keys."""
        before = self._parse(self._before)
        return "\n".join(_differences((), before.get([]), self.document.get([])))

    def save(self) -> Path | None:
        """Write the document, and return the backup of what was there, if there is one."""
        # Settings are often links into a repository of dotfiles, and must stay so.
        target = Path(os.path.realpath(self.path))
        if _bytes_if_exists(target) != self._bytes:
            raise Conflict("another program changed it meanwhile; try again")
        data = encode_like(self._bytes or b"", self.document.text)
        if self._bytes is None:
            _replace(target, data, None)
            return None
        like = target.stat()
        if not like.st_mode & stat.S_IWUSR or not os.access(target, os.W_OK):
            raise Conflict("it is read-only")
        if self.is_ours_and_empty():
            target.unlink()
            return None
        _replace(self.backup, self._bytes, like)
        _replace(target, data, like)
        return self.backup

    def is_ours_and_empty(self) -> bool:
        """Whether the file is now empty, and `install` created it (so it has no backup)."""
        empty = "".join(self.document.text.split()) in ("", "{}", '{"version":1}')
        return empty and not self.backup.exists() and not self.path.is_symlink()


def _differences(path: tuple[str, ...], old: Any, new: Any) -> Iterator[str]:
    """A line, with - or +, for each value below `path` that is in only one of the two."""
    if isinstance(old, dict | None) and isinstance(new, dict | None):
        old, new = old or {}, new or {}
        for name in old | new:
            if old.get(name) != new.get(name):
                yield from _differences((*path, name), old.get(name), new.get(name))
        return
    if path[0] == "hooks" and isinstance(old, list | None) and isinstance(new, list | None):
        old, new = old or [], new or []
        values = {"-": [v for v in old if v not in new], "+": [v for v in new if v not in old]}
    else:
        values = {"-": [old] if old else [], "+": [new] if new else []}
    for sign, changed in values.items():
        for value in changed:
            yield f"{sign} {'.'.join(path)}: {json.dumps(value, ensure_ascii=False)}"


def _bytes_if_exists(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _replace(path: Path, data: bytes, like: os.stat_result | None) -> None:
    """Write a file atomically, with the permissions of `like`, or privately: it may hold keys."""
    with atomic.replacing(path, private=True, like=like) as file:
        file.write(data)
