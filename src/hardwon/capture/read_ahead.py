"""Read and analyse transcripts in a second process, while the first one stores their runs.

This only saves time: the first process does whatever the second does not deliver.
`multiprocessing` is unsuitable, since it either forks a threaded program or reruns its script.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from queue import Queue
from threading import Thread
from typing import IO, Any, NamedTuple

from hardwon.capture.events import Session
from hardwon.capture.readers import LineReader
from hardwon.capture.reading import GC_THRESHOLD, Reading, storing_cost
from hardwon.learn import pipeline
from hardwon.learn.fixes import tracing
from hardwon.learn.fixes.error_trace import ErrorTrace
from hardwon.learn.playbook import updating as playbook
from hardwon.records import Run
from hardwon.records.record import STORES_OWN

BATCH_BYTES = 2**17
BATCHES_WAITING = 48
"""Runs are sent in batches. Some are slow to read and others to store, so several may wait."""
BATCHES_AHEAD = 6
"""With fewer waiting, the first process will soon be idle, so some files are left to it. That is
quicker than sharing the work on one run, whose commands both processes would have to parse.
The number falls to 0 by the last file, so that both processes finish together."""
MOST_LEFT_BYTES = 2**22
"""How much may be left to it in a row. In all, it gets no more than the second process reads."""
STEPS_KEPT = 5_000
"""An analysis is dropped once about this many more steps have come. Its run is stored by then."""

_PROGRAM = """
import pickle, sys
sys.path[:], *job = pickle.load(sys.stdin.buffer)
from hardwon.capture.read_ahead import serve
serve(sys.stdout.buffer, *job)
"""


class _Analysis(NamedTuple):
    """A run as it was read, and what the second process worked out from it."""

    read: Run
    described: Run
    traces: list[ErrorTrace]
    sightings: playbook.Sightings


_Item = tuple[str, tuple[_Analysis, Session] | None, Reading | None]
"""A path, a run, and the state of the reading after that run. A file's last item has no run, and
also no reading if the file is left to the first process."""


class ReadAhead(pipeline.Analyser):
    """Supplies the runs of files that are read from the start. Ask in the order of `paths`."""

    def __init__(self, paths: Sequence[str], patterns: Sequence[str]) -> None:
        self._paths = set(paths)
        self._process: subprocess.Popen[bytes] | None = None
        self._items: Iterator[_Item] = iter(())
        self._kept: dict[str, _Analysis] = {}
        if _can_help():
            with suppress(OSError):
                self._start(paths, patterns)

    def runs(self, reading: Reading) -> Iterator[tuple[Run, Session]]:
        """The same as `reading.runs()`, but taken from the second process where possible."""
        path, unread, given = reading.source.path, vars(reading).copy(), 0
        for own, found, state in self._items if path in self._paths else ():
            if own != path:
                continue  # the rest of a file that was left early
            if state is None:
                break
            vars(reading).update(vars(state))
            if found is None:
                return
            given += 1
            self._keep(found[0])
            yield found[0].read, found[1]
        vars(reading).update(unread)
        yield from islice(reading.runs(), given, None)

    def described(self, run: Run) -> Run:
        """The run with all that its steps imply, from the second process if it saw the same run."""
        if (kept := self._kept.get(run.id)) and _is_same(run, kept.read):
            if kept.traces:
                tracing.remember(run.steps, kept.traces)
            return kept.described.replace(project=run.project, stated=run.stated)
        return super().described(run)

    def sightings_of(self, run: Run) -> playbook.Sightings:
        """What a stored run shows for the playbook. Removing a secret may have changed that."""
        if (kept := self._kept.pop(run.id, None)) and _is_same(run, kept.described):
            return kept.sightings
        return super().sightings_of(run)

    def close(self) -> None:
        """End the second process."""
        if self._process is not None:
            self._process.kill()
            with suppress(OSError), self._process:
                pass

    def _keep(self, analysis: _Analysis) -> None:
        """Hold an analysis, and drop the oldest, since a run that is unchanged is never stored."""
        while sum(storing_cost(kept.read) for kept in self._kept.values()) > STEPS_KEPT:
            del self._kept[next(iter(self._kept))]
        self._kept[analysis.read.id] = analysis

    def _start(self, paths: Sequence[str], patterns: Sequence[str]) -> None:
        """Start the second process, and tell it what to read."""
        # -P keeps the working folder's files from being imported.
        process = self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdin is not None and process.stdout is not None
        with process.stdin:
            pickle.dump((sys.path, paths, patterns), process.stdin)
        self._items = _received(process.stdout)


def _is_same(run: Run, other: Run) -> bool:
    """Whether two runs differ only in their project and in what a store fills in."""
    placed = run.replace(**{name: getattr(other, name) for name in ("project", *STORES_OWN)})
    return placed.replace(stated=[name for name in run.stated if name != "project"]) == other


def serve(pipe: IO[bytes], paths: Sequence[str], patterns: Sequence[str]) -> None:
    """The second process's main function. One thread reads while the other writes to the pipe."""
    gc.set_threshold(GC_THRESHOLD)
    sys.setswitchinterval(0.0005)  # or the first process waits for the writing thread's turn
    waiting: Queue[list[bytes] | None] = Queue(BATCHES_WAITING)

    def fill_queue() -> None:
        try:
            for batch in _batches(paths, patterns, waiting.qsize):
                waiting.put(batch)
        finally:
            waiting.put(None)

    Thread(target=fill_queue, daemon=True).start()
    for batch in iter(waiting.get, None):
        _send(pipe, batch)


def _batches(
    paths: Sequence[str], patterns: Sequence[str], count_waiting: Callable[[], int]
) -> Iterator[list[bytes]]:
    """The files' pickled items, in lists of about `BATCH_BYTES`."""
    batch: list[bytes] = []
    size = may_leave = 0
    for number, path in enumerate(paths):
        is_behind = count_waiting() < BATCHES_AHEAD * (1 - number / len(paths))
        length = os.path.getsize(path) if os.path.isfile(path) else 0
        is_left = length <= may_leave and is_behind
        may_leave = may_leave - length if is_left else min(may_leave + length, MOST_LEFT_BYTES)
        for item in [(path, None, None)] if is_left else _items(path, patterns):
            batch.append(pickle.dumps(item))
            size += len(batch[-1])
            if size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
    yield batch


def _items(path: str, patterns: Sequence[str]) -> Iterator[_Item]:
    """Read one file, and yield its items."""
    # On an error, give up: the first process reads the file again, and reports the error.
    with suppress(Exception):
        reading = Reading(path, patterns)
        reader = reading.reader
        # Skip files with companions: the first process must stat those before the file is read.
        if reader and issubclass(reader, LineReader) and not reader.companions(path):
            for run, session in reading.runs():
                yield path, (_analyse(run), session), reading
            yield path, None, reading
            return
    yield path, None, None


def _analyse(run: Run) -> _Analysis:
    described = pipeline.described(run)
    traces = tracing.trace_errors(run.steps)
    return _Analysis(run, described, traces, playbook.sightings_of(described))


def _send(pipe: IO[bytes], batch: list[bytes]) -> None:
    pickle.dump(batch, pipe)
    pipe.flush()


def _received(pipe: IO[Any]) -> Iterator[_Item]:
    """The items that come through the pipe, until it ends or breaks."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield from map(pickle.loads, pickle.load(pipe))


def _can_help() -> bool:
    """Whether there is a second processor, and `sys.executable` is Python, not an embedder."""
    affinity = getattr(os, "sched_getaffinity", None)
    processors = len(affinity(0)) if affinity else os.cpu_count() or 1
    return processors > 1 and os.path.basename(sys.executable or "").lower().startswith("python")
