"""Find remotes, commits and files in a transcript's raw bytes, to identify its repository."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.capture import worktrees
from hardwon.capture.source import Source
from hardwon.errors import InvalidInput
from hardwon.scope import projects

SAMPLE_BYTES = 100 * 2**20
"""How much of one project's transcripts is searched for commits and files."""
ENOUGH_FILES = 100

_URL = rb"((?:https?://|ssh://)?[\w.@:-]{3,200}+/[\w./-]{1,200}+)"
# The ways in which a remote appears in JSON text: bytes to find, and a pattern to try near them.
_REMOTE_MENTIONS = (
    (b" (fetch)", rb"origin\\t" + _URL + rb" \(fetch\)"),
    (b" ->", rb"(?:To|From) " + _URL + rb"\\n"),
    (b"/pull/", rb"(https://[\w.-]{3,80}+/[\w.-]{1,80}+/[\w.-]{1,100}+)/pull/"),
)
# A commit's hash at the start of a line of `git log`, inside a JSON string.
_COMMIT = rb'(?:\\n|")(?:commit |\* )?([0-9a-f]{7})[0-9a-f]{0,33}+[ \\]'
_FILE = rb'_path": ?"([^"]{1,500}+)"'
# A server's answer to a push, if the repository was renamed: the new URL, and then the old one.
_MOVED = rb"new location: *+(?:\\r)?\\nremote: ++" + _URL + rb".{0,1500}?\\nTo " + _URL
_PIECE_BYTES = 2**18
_MOST_IN_A_PIECE = 100


class Content(NamedTuple):
    """What a project's transcripts show of its repository."""

    commits: set[bytes]
    """The hashes that `git log` printed, cut to seven digits."""
    files: set[bytes]
    """The paths given to tools, if they lie at least two folders deep in the repository."""
    moves: list[tuple[str, str]]
    """The old and the new name of each remote that said it had moved."""


def remotes(path: str) -> Iterator[str]:
    """The remotes that a transcript mentions in git's output or in links to pull requests."""
    for piece in _read_in_pieces(path):
        for clue, pattern in _REMOTE_MENTIONS:
            for text in _near(piece, clue, 300, 10):
                urls = (url.decode() for url in re.findall(pattern, text))
                yield from filter(None, map(projects.remote_name, urls))


def content(transcripts: list[tuple[str, str]]) -> Content:
    """Search a sample of `transcripts`, which are pairs of a repository's folder and a path."""
    commits, files, moves = found = Content(set(), set(), [])
    left = SAMPLE_BYTES
    # Every eighth first, so that the sample spans the whole history.
    for folder, path in (pair for start in range(8) for pair in transcripts[start::8]):
        # The files of a pool's worktrees lie one folder further down.
        inside, depth = f"{folder}/".encode(), 1 if worktrees.is_pool(folder) else 0
        for piece in _read_in_pieces(path):
            for text in _near(piece, b"git log", 0, 6_000):
                commits.update(id for id in re.findall(_COMMIT, text) if not id.isdigit())
            moves += (move for move in moves_in(piece) if move not in moves)
            if len(files) < ENOUGH_FILES:
                names = (name.partition(inside)[2] for name in set(re.findall(_FILE, piece)))
                names = (name.split(b"/", depth)[-1] for name in names)
                files.update(name for name in names if name.count(b"/") > 1)
            if (left := left - len(piece)) <= 0:
                return found
    return found


def moves_in(data: bytes) -> Iterator[tuple[str, str]]:
    r"""The old and new name of each remote that answered a push by saying that it had moved.

    >>> list(moves_in(rb"new location:\nremote:  git@a.io:x/new.git\nTo a.io:x/old.git\n"))
    [('a.io/x/old', 'a.io/x/new')]
    """
    for text in _near(data, b"new location:", 0, 2_000):
        if match := re.match(_MOVED, text):
            new, old = (projects.remote_name(url.decode()) for url in match.groups())
            if old and new:
                yield old, new


def _read_in_pieces(path: str) -> Iterator[bytes]:
    try:
        with Source(path).open() as file:
            while piece := file.read(_PIECE_BYTES):
                yield piece
    except (OSError, InvalidInput):
        return  # ingest reports the error when it reads the file


def _near(data: bytes, clue: bytes, before: int, after: int) -> Iterator[bytes]:
    """The bytes around each occurrence of `clue`."""
    at = 0
    for _ in range(_MOST_IN_A_PIECE):
        if (at := data.find(clue, at)) < 0:
            return
        yield data[max(at - before, 0) : at + after]
        at += after
