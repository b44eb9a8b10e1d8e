"""Read one transcript, from where the last reading left off."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec import structs

from hardwon.capture.events import Call, Event, Interrupted, Poll, Prompt, Queue, Session, moment
from hardwon.capture.readers import (
    LineReader,
    Position,
    Reader,
    ResumableReader,
    every_reader,
    reader_for,
)
from hardwon.capture.run_builder import RunBuilder
from hardwon.capture.source import Source
from hardwon.core import clock
from hardwon.records import Record, Run
from hardwon.scope.projects import remote_name

GC_THRESHOLD = 50_000
"""Reading creates millions of objects but almost no cycles, so garbage is collected seldom."""

_SAMPLE_BYTES = 4096


def storing_cost(run: Run) -> int:
    """The cost of storing a run, in steps: its own, and about five for the run itself."""
    return len(run.steps) + 5


class Reading:
    """The runs of a file, and the bookmark from which a later reading can resume.

    A bookmark points at the start of the last run, which may still grow. It holds none of its text.
    """

    def __init__(
        self,
        path: str,
        patterns: Sequence[str],
        bookmark: dict[str, Any] | None = None,
        stored: Callable[[str], Record | None] = lambda _: None,
    ) -> None:
        """`patterns` match the user's own secrets. `stored` looks up a stored run by its id."""
        bookmark = bookmark or {}
        self._patterns = patterns
        self.source = Source(path)
        self._stat = os.stat(path)
        self._mark: dict[str, Any] | None = bookmark.get("mark")
        self._task: str | None = None
        self._notes = bookmark.get("notes", {})
        self.finished = False
        self.resumes: str | None = None
        """The run at which this reading begins; None if it begins at the top."""
        self.reader: type[Reader] | None = None
        mark = self._mark
        if mark and self._has_only_grown(mark) and self._load_task(mark, stored):
            self.reader = next((r for r in every_reader() if r.name == bookmark["format"]), None)
        if mark and self.reader and _can_resume(self.reader, path, mark):
            self.resumes = mark["run"]
        else:
            self._mark = self._task = None
            self.reader = reader_for(path, self.source.head())

    def opening(self) -> Session | None:
        """The first session that names a folder, if it is among a line reader's first 20 events."""
        if self.reader is None or not issubclass(self.reader, LineReader):
            return None
        for event in islice(self.reader(Source(self.source.path)).read(), 20):
            if isinstance(event, Session) and event.folder:
                return event
        return None

    def runs(self) -> Iterator[tuple[Run, Session]]:
        """Each run with its session, from the bookmark on."""
        assert self.reader is not None
        source = self.source
        reader = self.reader(source)
        modified = moment(self._stat.st_mtime) or clock.now()
        builder = RunBuilder(reader.name, modified, self._patterns, source.skipped)
        if isinstance(reader, ResumableReader):
            yield from self._by_line(reader, builder)
        else:
            source.state = dict(self._notes)
            for event in reader.read():
                builder.add(event)
                while builder.done:
                    yield builder.done.pop(0)
            self._notes = source.state
        builder.close()
        self.finished = True
        yield from builder.done

    def bookmark(self) -> dict[str, Any]:
        """Where to resume, once every run given so far has been stored."""
        mark = self._mark and self._mark | {"size": self._stat.st_size, "finished": self.finished}
        if mark:
            mark["sample"] = self._checksum(mark)
        return {"format": self.reader and self.reader.name, "mark": mark, "notes": self._notes}

    def _by_line(
        self, reader: ResumableReader, builder: RunBuilder
    ) -> Iterator[tuple[Run, Session]]:
        """The runs of a resumable format. The bookmark moves to the start of each new run."""
        source, start = self.source, self._mark
        with source.open() as file:
            can_resume = file.seekable()
        if start:
            source.state = dict(start["state"])
            builder.session, builder.prompts = Session(**start["session"]), start["prompts"]
        offset, passed = (start["offset"], start["events"]) if start else (0, 0)
        for event, position in _without_withdrawn(islice(reader.positioned(offset), passed, None)):
            if start and self._task is not None and isinstance(event, Call | Poll):
                call = event.call if isinstance(event, Poll) else event
                builder.resume(start["run"], start["follows"], self._task, call)
            start = None
            before, prompts = builder.draft, builder.prompts
            builder.add(event)
            draft = builder.draft
            if draft is not before and draft is not None and can_resume and position:
                self._mark = {
                    "offset": position[0],
                    "events": position[1],
                    "state": position[2],
                    "session": _without_credentials(draft.session),
                    "prompts": prompts,
                    "run": draft.id,
                    "follows": draft.follows,
                }
            while builder.done:
                yield builder.done.pop(0)

    def _has_only_grown(self, mark: dict[str, Any]) -> bool:
        """Whether there is more to read, and the part that was read before seems unchanged."""
        grown = self._stat.st_size > mark["size"] or not mark["finished"]
        return bool(grown and self._checksum(mark) == mark["sample"])

    def _checksum(self, mark: dict[str, Any]) -> int:
        """A checksum of the parts that any rewriting is likely to change."""
        total = self._stat.st_ino & 0xFFFFFFFF
        with open(self.source.path, "rb") as file:
            for middle in (0, mark["offset"] // 2, mark["offset"], mark["size"]):
                start = file.seek(max(middle - _SAMPLE_BYTES, 0))
                length = min(2 * _SAMPLE_BYTES, mark["size"] - start)
                total = zlib.crc32(file.read(max(length, 0)), total)
        return total

    def _load_task(self, mark: dict[str, Any], stored: Callable[[str], Record | None]) -> bool:
        """If the bookmarked run continues a long task, load that task. False if it is gone."""
        if mark["follows"] and isinstance(first := stored(mark["follows"]), Run):
            self._task = first.task
        return not mark["follows"] or self._task is not None


def _can_resume(reader: type[Reader], path: str, mark: dict[str, Any]) -> bool:
    source = Source(path)
    source.state = dict(mark["state"])
    return issubclass(reader, ResumableReader) and reader(source).can_resume(mark["offset"])


def _without_withdrawn(
    positioned: Iterable[tuple[Event, Position | None]],
) -> Iterator[tuple[Event, Position | None]]:
    """The events, without each prompt that the user took back before it was answered.

    A last prompt may yet be taken back, so it gets no position: no bookmark may point at it.
    """
    held: list[tuple[Event, Position | None]] = []
    parent = None
    for pair in positioned:
        event = pair[0]
        if held:
            if isinstance(event, Session | Interrupted | Queue):
                held.append(pair)
                continue
            withdrawn = isinstance(event, Prompt) and event.parent == parent
            yield from (one for one in held if not withdrawn or isinstance(one[0], Session))
            held = []
        if type(event) is Prompt and event.parent:
            held, parent = [pair], event.parent
        else:
            yield pair
    yield from ((event, None) for event, _ in held)


def _without_credentials(session: Session) -> dict[str, Any]:
    """A session's fields for a bookmark, with any user and password removed from its remote."""
    name = remote_name(session.remote or "")
    return structs.asdict(session) | {"remote": name and f"https://{name}"}
