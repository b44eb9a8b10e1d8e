"""OpenCode sessions: its database, the output of ``opencode export``, and its older files."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from glob import escape, glob
from typing import Any

from msgspec import Struct

from hardwon.capture import refusals
from hardwon.capture.events import Call, Event, Interrupted, Prompt, Reply, Result, Session, Usage
from hardwon.capture.readers import Reader, _database, host_folder
from hardwon.capture.readers._shapes import count, decoded, dig, each, fitted, has_key, side_file
from hardwon.capture.source import Source

_END_CUT = re.compile(
    r"\n\.\.\.\d++ (?:lines|bytes) truncated\.\.\.\n|bash tool truncated output as"
)
# Rows are edited in place, and a session's own time can lag behind its parts'.
_STAMPS = """
    SELECT session_id, count(*) || ':' || max(time_updated) || ':' || total(time_updated) FROM (
        SELECT session_id, time_updated FROM message
        UNION ALL SELECT session_id, time_updated FROM part
    ) GROUP BY session_id
"""


class _Info(Struct):
    id: str
    directory: str | None = None
    parentID: str | None = None


class _Message(Struct):
    info: dict[str, Any]
    parts: list[Any] = []


class _Export(Struct):
    info: _Info
    messages: list[Any]


class _State(Struct):
    status: str
    input: Any = None
    output: str | None = None
    error: str | None = None
    metadata: Any = None
    time: Any = None


class _Part(Struct):
    type: str
    text: str | None = None
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str | None = None
    callID: str | None = None
    state: _State | None = None


def _data_folder(*parts: str) -> str:
    return host_folder("XDG_DATA_HOME", "~/.local/share", "opencode", *parts)


class OpenCodeDatabase(Reader):
    name = "opencode"
    keeps_history = False

    @classmethod
    def folders(cls) -> list[str]:
        return [_data_folder("opencode.db")]

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        return _database.holds(path, head, "part", "message_id", "session_id", "data")

    @classmethod
    def companions(cls, path: str) -> list[str]:
        return [path + "-wal"]

    def read(self) -> Iterator[Event]:
        with _database.opened(self.source.path) as theirs:
            for id in _database.changed(self.source.state, theirs.execute(_STAMPS)):
                rows = theirs.execute("SELECT directory, parent_id FROM session WHERE id = ?", [id])
                folder, parent = rows.fetchone() or (None, None)
                about = {"id": id, "directory": folder, "parentID": parent}
                for info in each(self.source, [about], _Info):
                    yield from _session(self.source, info, _stored_messages(theirs, id))
            if _database.columns(theirs, "session_message"):
                newer = "SELECT session_id FROM session_message EXCEPT SELECT session_id FROM part"
                for _ in theirs.execute(newer):
                    self.source.skipped["session kept only in the table session_message"] += 1


def _stored_messages(theirs: sqlite3.Connection, session: str) -> Iterator[dict[str, Any]]:
    rows = "SELECT {}, data FROM {} WHERE session_id = ? ORDER BY time_created, id"
    parts: dict[str, list[Any]] = {}
    for message, data in theirs.execute(rows.format("message_id", "part"), [session]):
        parts.setdefault(message, []).append(data)
    for id, data in theirs.execute(rows.format("id", "message"), [session]):
        yield {"info": decoded(data), "parts": list(map(decoded, parts.pop(id, [])))}


class OpenCodeExport(Reader):
    name = "opencode-export"

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        opening = re.match(rb'\{\s*"info"\s*:\s*\{\s*"id"', head)
        return bool(opening) or (has_key(head, "parts", r"\[") and has_key(head, "sessionID"))

    def read(self) -> Iterator[Event]:
        export = fitted(self.source.document(), _Export, "an OpenCode export")
        return _session(self.source, export.info, export.messages)


class OpenCodeFiles(Reader):
    """A file for each session, message and part, in three trees side by side.

    A session is read through its own file, or through its first message's if that one is lost.
    """

    name = "opencode-files"
    keeps_history = False

    @classmethod
    def folders(cls) -> list[str]:
        return [_data_folder("storage", "session")]

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        key = {"session": "projectID", "message": "sessionID", "part": "messageID"}
        tree = os.path.basename(os.path.dirname(os.path.dirname(os.path.abspath(path))))
        return tree in key and path.endswith(".json") and has_key(head, key[tree])

    @classmethod
    def companions(cls, path: str) -> list[str]:
        return [file for files in _files_of_session(path)[1] for file in files]

    def read(self) -> Iterator[Event]:
        id, files = _files_of_session(self.source.path)
        if not files:
            return iter(())
        info = _Info(id, dig(own := self.source.document(), "directory", of=str))
        info.parentID = dig(own, "parentID", of=str) if info.directory else None
        messages = [{"info": side_file(m), "parts": list(map(side_file, p))} for m, *p in files]
        messages.sort(key=lambda message: dig(message, "info", "time", "created", of=int) or 0)
        return _session(self.source, info, messages)


def _files_of_session(path: str) -> tuple[str, list[list[str]]]:
    """The session that is read through `path`, and each message's file with its parts' files."""
    group, name = os.path.split(os.path.abspath(path))
    root, tree = os.path.split(os.path.dirname(group))

    def files(tree: str, group: str, name: str = "*.json") -> list[str]:
        return sorted(glob(os.path.join(escape(root), tree, group, name)))

    id = name.removesuffix(".json") if tree == "session" else os.path.basename(group)
    if tree == "part" or (tree == "message" and files("session", "*", escape(id) + ".json")):
        return id, []
    messages = files("message", escape(id))
    if tree == "message" and messages[:1] != [os.path.join(group, name)]:
        return id, []
    return id, [[m, *files("part", escape(os.path.basename(m)[:-5]))] for m in messages]


def _session(source: Source, about: _Info, messages: Iterable[Any]) -> Iterator[Event]:
    yield Session(about.id, about.directory, agent=OpenCodeDatabase.name, parent=about.parentID)
    for message in each(source, messages, _Message):
        info, parts = message.info, list(each(source, message.parts, _Part))
        at = dig(info, "time", "created", of=int)
        if info.get("role") == "user":
            if text := "\n".join(filter(None, map(_spoken, parts))):
                yield Prompt(text, at)
            continue
        tokens = ("input",), ("output",), ("reasoning",), ("cache", "write")
        yield Usage(sum(count(info, "tokens", *names) for names in tokens))
        if info.get("summary") is True:
            continue  # a compaction's summary
        for part in parts:
            if said := _spoken(part):
                yield Reply(said, dig(info, "time", "completed", of=int) or at)
            elif part.tool and part.state and part.state.status != "pending":
                yield from _tool(part.tool, part.callID or "call", part.state)
        if dig(info, "error", "name", of=str) == "MessageAbortedError":
            yield Interrupted()


def _spoken(part: _Part) -> str | None:
    return part.text if part.type == "text" and not (part.synthetic or part.ignored) else None


def _tool(tool: str, id: str, state: _State) -> Iterator[Event]:
    yield Call(tool, state.input, id, dig(state.time, "start", of=int))
    if state.status == "running":
        return
    output = state.error or state.output or ""
    code = None if state.status == "error" else dig(state.metadata, "exit", of=int)
    # "completed" says that the tool answered, even if only to report a timeout or a wrong name.
    timed_out = code is None and tool == "bash" and "exceeding timeout" in output[-400:]
    error = state.status == "error" or tool == "invalid" or bool(code) or timed_out
    result = Result(output, id, code, error, at=dig(state.time, "end", of=int))
    if tool == "bash" and code is None and "User aborted the command" in output[-400:]:
        result.refused = refusals.CANCELLED
    # The whole output is saved in a folder that all sessions share, so it is not followed there.
    if cut := _END_CUT.search(output, max(len(output) - 1_000, 0)):
        result.output, result.cut = output[: cut.start()], True
    yield result
