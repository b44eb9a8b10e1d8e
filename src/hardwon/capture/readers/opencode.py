"""OpenCode sessions: its database, the output of ``opencode export``, and its older files."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from glob import escape, glob
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hardwon.capture.events import Call, Event, Interrupted, Prompt, Reply, Session
from hardwon.capture.readers import Reader, _database, _opencode_2
from hardwon.capture.readers._shapes import decoded, dig, each, fitted, has_key, side_file
from hardwon.capture.source import Source

# Rows are edited in place, and a session's own time can lag behind its parts'.
_STAMP = "count(*) || ':' || max(CAST(time_updated AS INTEGER)) || ':' || total(time_updated)"
_STAMPS = f"""
    SELECT session_id, {_STAMP} FROM (
        SELECT session_id, time_updated FROM message WHERE {{chosen}}
        UNION ALL SELECT session_id, time_updated FROM part WHERE {{chosen}}
    ) GROUP BY session_id
"""
_STAMPS_2 = f"SELECT session_id, {_STAMP} FROM session_message WHERE {{chosen}} GROUP BY session_id"
_FAMILY = """
    WITH RECURSIVE family(id) AS (
        SELECT :id UNION SELECT child.id FROM {table} child JOIN family ON parent_id = family.id
    ) SELECT id FROM family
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


class OpenCodeDatabase(Reader):
    """The database may hold credentials too, so no tables but the sessions' are read.

    Version 2 has tables of its own. It copies version 1's sessions there and leaves the old ones,
    so a session is read from wherever it went on last. Both give its runs the same ids.
    """

    name = "opencode"
    keeps_history = False

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        first = _database.holds(path, head, "part", "message_id", "session_id", "data")
        return first or _database.holds(path, head, "session_v2", "directory", "parent_id")

    @classmethod
    def companions(cls, path: str) -> list[str]:
        return [path + "-wal"]

    def read(self) -> Iterator[Event]:
        with _database.opened(self.source.path) as connection:
            old = self._stamps(connection, "session", _STAMPS)
            new = self._stamps(connection, "session_v2", _STAMPS_2)
            new = {id: at for id, at in new.items() if _latest(at) > _latest(old.get(id))}
            for id in _database.changed(self.source.state, (old | new).items()):
                table = "session_v2" if id in new else "session"
                sql = f"SELECT directory, parent_id FROM {table} WHERE id = ?"
                folder, parent = connection.execute(sql, [id]).fetchone() or (None, None)
                about = {"id": id, "directory": folder, "parentID": parent}
                for info in each(self.source, [about], _Info):
                    yield _session(info)
                    if id in new:
                        yield from _opencode_2.events(self.source, connection, id)
                    else:
                        yield from _message_events(self.source, _stored_messages(connection, id))
            if self.source.sessions is None and _database.columns(connection, "session_message"):
                for (id,) in connection.execute("SELECT DISTINCT session_id FROM session_message"):
                    if id not in old and id not in new:
                        self.source.skipped["session kept only in the table session_message"] += 1

    def _stamps(self, connection: sqlite3.Connection, table: str, query: str) -> dict[str, str]:
        """Each session's stamp in one version's tables; empty if the database lacks `table`."""
        if not _database.columns(connection, table):
            return {}
        chosen = self.source.sessions
        if chosen is not None:
            family = _FAMILY.format(table=table)
            chosen = [id for root in chosen for (id,) in connection.execute(family, {"id": root})]
        return dict(_database.stamps(connection, query, chosen))


def _latest(stamp: str | None) -> int:
    """When the session with that `_STAMP` was last written to."""
    return int(stamp.split(":")[1]) if stamp else -1


def _stored_messages(connection: sqlite3.Connection, session: str) -> Iterator[dict[str, Any]]:
    """A session's messages in version 1's tables, each with its parts, oldest first."""
    rows = "SELECT {}, data FROM {} WHERE session_id = ? ORDER BY time_created, id"
    parts: dict[str, list[Any]] = {}
    for message, data in connection.execute(rows.format("message_id", "part"), [session]):
        parts.setdefault(message, []).append(data)
    for id, data in connection.execute(rows.format("id", "message"), [session]):
        yield {"info": decoded(data), "parts": list(map(decoded, parts.pop(id, [])))}


class OpenCodeExport(Reader):
    name = "opencode-export"

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        opening = re.match(rb'\{\s*"info"\s*:\s*\{\s*"id"', head)
        return bool(opening) or (has_key(head, "parts", r"\[") and has_key(head, "sessionID"))

    def read(self) -> Iterator[Event]:
        export = fitted(self.source.document(), _Export, "an OpenCode export")
        yield _session(export.info)
        yield from _message_events(self.source, export.messages)


class OpenCodeFiles(Reader):
    """A file for each session, message and part, in three trees side by side.

    A session is read through its own file, or through its first message's if that one is lost.
    """

    name = "opencode-files"
    keeps_history = False

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        key = {"session": "projectID", "message": "sessionID", "part": "messageID"}
        tree = os.path.basename(os.path.dirname(os.path.dirname(os.path.abspath(path))))
        return tree in key and path.endswith(".json") and has_key(head, key[tree])

    @classmethod
    def companions(cls, path: str) -> list[str]:
        """The files of the session's messages and parts, whose change means reading it again."""
        return [file for files in _files_of_session(path)[1] for file in files]

    def read(self) -> Iterator[Event]:
        id, files = _files_of_session(self.source.path)
        if not files:
            return
        info = _Info(id, dig(own := self.source.document(), "directory", of=str))
        info.parentID = dig(own, "parentID", of=str) if info.directory else None
        messages = [{"info": side_file(m), "parts": list(map(side_file, p))} for m, *p in files]
        messages.sort(key=lambda message: dig(message, "info", "time", "created", of=int) or 0)
        yield _session(info)
        yield from _message_events(self.source, messages)


def _files_of_session(path: str) -> tuple[str, list[list[str]]]:
    """The session that is read through `path`, and each message's file with its parts' files."""
    group, name = os.path.split(os.path.abspath(path))
    root, tree = os.path.split(os.path.dirname(group))

    def json_files(tree: str, group: str, name: str = "*.json") -> list[str]:
        return sorted(glob(os.path.join(escape(root), tree, group, name)))

    id = name.removesuffix(".json") if tree == "session" else os.path.basename(group)
    if tree == "part" or (tree == "message" and json_files("session", "*", escape(id) + ".json")):
        return id, []
    messages = json_files("message", escape(id))
    if tree == "message" and messages[:1] != [os.path.join(group, name)]:
        return id, []
    return id, [[m, *json_files("part", escape(os.path.basename(m)[:-5]))] for m in messages]


def _session(about: _Info) -> Session:
    return Session(about.id, about.directory, agent=OpenCodeDatabase.name, parent=about.parentID)


def _message_events(source: Source, messages: Iterable[Any]) -> Iterator[Event]:
    for message in each(source, messages, _Message):
        info, parts = message.info, list(each(source, message.parts, _Part))
        at = dig(info, "time", "created", of=int)
        if info.get("role") == "user":
            if text := "\n".join(filter(None, map(_spoken, parts))):
                yield Prompt(text, at)
            continue
        yield _opencode_2.usage(info.get("tokens"))
        if info.get("summary") is True:
            continue  # a compaction's summary
        for part in parts:
            if said := _spoken(part):
                yield Reply(said, dig(info, "time", "completed", of=int) or at)
            elif part.tool and part.state and part.state.status != "pending":
                yield from _tool_events(part.tool, part.callID or "call", part.state)
        if dig(info, "error", "name", of=str) == "MessageAbortedError":
            yield Interrupted()


def _spoken(part: _Part) -> str | None:
    """A part's text, if the user or the agent wrote it and OpenCode did not add it."""
    return part.text if part.type == "text" and not (part.synthetic or part.ignored) else None


def _tool_events(tool: str, id: str, state: _State) -> Iterator[Event]:
    yield Call(tool, state.input, id, dig(state.time, "start", of=int))
    if state.status == "running":
        return
    failed = state.status == "error" or tool == "invalid"
    output = state.error or state.output or ""
    yield replace(_opencode_2.result(tool, output, state.metadata, failed=failed), id=id)
