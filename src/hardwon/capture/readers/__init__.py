"""One module for each format. Any `Reader` subclass in this package is found automatically."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from hardwon.capture.events import Event
from hardwon.capture.source import Source

# Common formats are tried first, so that a hook imports no other reader. `messages` is tried last,
# since many formats contain a message list.
_ORDER = {"claude_code": -3, "codex": -2, "gemini": -1, "messages": 1}

Position = tuple[int, int, dict[str, Any]]
"""The byte offset of an event's line, its index among that line's events, and the reader's
state."""


class Reader:
    """Turns one file into events. It reads the whole file again whenever that has changed.

    Whatever it raises skips the file, with the error as the reason.
    """

    name: ClassVar[str]
    """The format, as a run's `source` gives it. No two readers share one."""
    keeps_history: ClassVar[bool] = True
    """Whether a run that is no longer in the file should leave the store too. False suits a host
    that trims or deletes old sessions, and a reader that skips sessions it has read before."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @classmethod
    def folders(cls) -> list[str]:
        """Where the transcripts lie, if the agent has no module in `hosts/` to say so."""
        return []

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        """Whether the file, which opens with `head` (up to 64 KB, decoded), is in this format."""
        raise NotImplementedError

    @classmethod
    def companions(cls, path: str) -> list[str]:
        """Other files whose change means that this one must be read again, like a SQLite WAL."""
        return []

    def read(self) -> Iterable[Event]:
        """A `Session`, then its events in order; and so on for each session in the file."""
        raise NotImplementedError


class ResumableReader(Reader):
    """For a log in which reading resumes where the last run began.

    Whatever one line needs to know of earlier ones must be kept in `self.source.state`.
    """

    def positioned(self, start: int = 0) -> Iterator[tuple[Event, Position | None]]:
        """The events from the line at byte `start` on, each with its position if it has one."""
        raise NotImplementedError

    def can_resume(self, start: int) -> bool:
        """Whether the lines from byte `start` on leave all earlier events unchanged.

        Override this for a log whose later lines may change what earlier ones said.
        """
        return True

    def read(self) -> Iterator[Event]:
        return (event for event, _ in self.positioned())


class LineReader(ResumableReader):
    """For JSON lines that are only ever appended."""

    shape: ClassVar[Any] = dict[str, Any]
    """What a line is decoded as."""

    def events(self, record: Any) -> Iterable[Event]:
        """What one line says. If this raises, only that line is skipped."""
        raise NotImplementedError

    def positioned(self, start: int = 0) -> Iterator[tuple[Event, Position | None]]:
        source = self.source
        offset, state, count = -1, source.state, 0
        for record in source.records(self.shape, start):
            if source.offset != offset:  # records that ran together share their line's state
                offset, state, count = source.offset, source.state.copy(), 0
            for event in self.checked_events(record):
                yield event, (offset, count, state)
                count += 1

    def checked_events(self, record: Any) -> list[Event]:
        """One line's events; none, and counted as skipped, if the line has an unexpected shape."""
        try:
            return list(self.events(record))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            self.source.skipped["record of an unknown shape"] += 1
            return []


def every_reader() -> Iterator[type[Reader]]:
    """Every reader, in the order in which to try them. Modules are imported as needed."""
    for name in _modules():
        yield from _readers_in(name)


@cache
def _modules() -> list[str]:
    """The names of the readers' modules, in the order in which to try them."""
    files = os.listdir(os.path.dirname(__file__))
    names = [file[:-3] for file in files if file.endswith(".py") and not file.startswith("_")]
    return sorted(names, key=lambda name: (_ORDER.get(name, 0), name))


@cache
def _readers_in(name: str) -> list[type[Reader]]:
    module = import_module(f"{__name__}.{name}")
    classes = (found for found in vars(module).values() if isinstance(found, type))
    own = (found for found in classes if found.__module__ == module.__name__)
    return [found for found in own if issubclass(found, Reader) and hasattr(found, "name")]


def reader_for(path: str, head: bytes) -> type[Reader] | None:
    """The first reader that recognises a file from its path and its first bytes, if any."""
    return next((reader for reader in every_reader() if reader.recognises(path, head)), None)
