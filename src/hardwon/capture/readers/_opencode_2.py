"""The messages of OpenCode 2's database, and what version 1 has in common with them."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hardwon.capture import shell_reports
from hardwon.capture.events import Call, Event, Interrupted, Prompt, Reply, Result, Usage, text_of
from hardwon.capture.readers._shapes import count, decoded, dig, each
from hardwon.capture.source import Source
from hardwon.text import markers


class _State(Struct):
    status: str
    input: Any = None
    content: Any = None
    error: Any = None
    metadata: Any = None


class _Part(Struct):
    type: str
    text: str | None = None
    id: str | None = None
    name: str | None = None
    state: _State | None = None
    time: Any = None


class _Message(Struct):
    text: str | None = None
    content: list[Any] | None = None
    time: Any = None
    tokens: Any = None
    metadata: Any = None
    outcome: Any = None


def events(source: Source, connection: sqlite3.Connection, session: str) -> Iterator[Event]:
    """The events of one session in version 2's table of messages."""
    rows = "SELECT type, data FROM session_message WHERE session_id = ? ORDER BY seq"
    for kind, data in connection.execute(rows, [session]):
        if kind in ("user", "assistant", "synthetic", "idle"):
            for message in each(source, [decoded(data)], _Message):
                yield from _message_events(source, kind, message)


def _message_events(source: Source, kind: str, message: _Message) -> Iterator[Event]:
    at = dig(message.time, "created", of=int)
    if kind == "user" and message.text:
        yield Prompt(message.text, at)
    elif kind == "idle" and message.outcome == "interrupted":
        yield Interrupted()
    elif kind == "synthetic" and (process := dig(message.metadata, "shellID", of=str)):
        # A command in the background has ended. Its output stands between two tags.
        output = (message.text or "").partition('">\n')[2].removesuffix("</shell>")
        ended = result("shell", output, message.metadata, failed=False)
        yield replace(ended, process=process)
    elif kind == "assistant":
        yield usage(message.tokens)
        for part in each(source, message.content, _Part):
            if part.type == "text" and part.text:
                yield Reply(part.text, dig(message.time, "completed", of=int) or at)
            elif part.name and part.state:
                yield from _tool_events(part.name, part, part.state)


def _tool_events(tool: str, part: _Part, state: _State) -> Iterator[Event]:
    if state.status not in ("running", "completed", "error"):
        return  # the model was still writing its arguments
    id = part.id or "call"
    yield Call(tool, state.input, id, dig(part.time, "created", of=int))
    if dig(state.metadata, "status", of=str) == "running":
        yield Result(id=id, partial=True, process=dig(state.metadata, "shellID", of=str))
    elif state.status != "running":
        output = dig(state.error, "message", of=str) or text_of(state.content)
        yield replace(result(tool, output, state.metadata, failed=state.status == "error"), id=id)


def result(tool: str, output: str, metadata: Any, *, failed: bool) -> Result:
    """A tool's answer, in either version."""
    if failed or tool not in ("bash", "shell"):
        return Result(output, error=failed)
    # Our own advice comes after the line with the exit code.
    return Result.of(
        shell_reports.of_opencode(markers.strip(output), dig(metadata, "exit", of=int))
    )


def usage(tokens: Any) -> Usage:
    """The event for a message's token counts, in either version."""
    kinds = ("input",), ("output",), ("reasoning",), ("cache", "write")
    return Usage(sum(count(tokens, *names) for names in kinds))
