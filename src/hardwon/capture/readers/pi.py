"""Sessions of the pi coding agent. OpenClaw writes the same entries."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from hardwon.capture import host_text, refusals
from hardwon.capture.events import (
    Call,
    Cleared,
    Event,
    Interrupted,
    Poll,
    Prompt,
    Reply,
    Result,
    Session,
    Usage,
    text_of,
)
from hardwon.capture.readers import LineReader, host_folder
from hardwon.capture.readers._shapes import count, dig, first_line
from hardwon.records import derived_id

_EXIT = re.compile(r"\(?Command exited with code (\d{1,9})\)?")
# The last line of an answer from OpenClaw's `process` tool.
_PROCESS = re.compile(r"Process (?:exited with (?:code (-?\d{1,9})|(signal \w++))|still running)\.")


class Message(Struct, rename="camel"):
    role: str
    content: Any = None
    timestamp: Any = None
    model: Any = None
    usage: Any = None
    stop_reason: Any = None
    tool_call_id: str | None = None
    tool_name: Any = None
    is_error: bool | None = None
    details: Any = None
    command: str | None = None
    output: str | None = None
    exit_code: int | None = None
    cancelled: bool | None = None


class Entry(Struct):
    type: str
    id: Any = None
    timestamp: Any = None
    cwd: str | None = None
    message: Message | None = None


def opens_a_session(head: bytes) -> bool:
    header = first_line(head)
    return header.get("type") == "session" and "id" in header and "timestamp" in header


class Pi(LineReader):
    """Entries form a tree, but they are read in the order written: a dead branch was tried too."""

    name = "pi"
    shape = Entry

    @classmethod
    def folders(cls) -> list[str]:
        return [host_folder("PI_CODING_AGENT_DIR", "~/.pi/agent", "sessions")]

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        return opens_a_session(head)

    def events(self, record: Entry) -> Iterator[Event]:
        message = record.message
        if record.type == "session":
            yield Session(str(record.id), record.cwd)
        if record.type != "message" or message is None:
            return
        at = record.timestamp or message.timestamp
        if message.role == "user":
            if text := self.prompt_in(text_of(message.content)):
                if host_text.is_wake_up(text):
                    yield Cleared()
                # Entry ids are short, and change when pi upgrades a file. A fork keeps the time.
                yield Prompt(text, at, derived_id("pi", str(at), text) if at else None)
        elif message.role == "assistant" and message.model != "delivery-mirror":
            yield from _answer(message, at)
        elif message.role == "toolResult":
            result = _polled(message) if message.tool_name == "process" else _result(message)
            result.id, result.at = message.tool_call_id, at
            yield result
        elif message.role == "bashExecution" and message.command:
            yield Call("shell", message.command, "typed", at)
            stopped = refusals.CANCELLED if message.cancelled else None
            yield Result(message.output or "", "typed", message.exit_code, refused=stopped, at=at)

    def prompt_in(self, text: str) -> str:
        """What the user wrote, without what the host put around it."""
        return text


def _answer(message: Message, at: Any) -> Iterator[Event]:
    if text := text_of(message.content):
        yield Reply(text, at)
    yield Usage(sum(count(message.usage, name) for name in ("input", "output", "cacheWrite")))
    if message.stop_reason == "aborted":
        yield Interrupted()
    elif message.stop_reason != "error" and isinstance(message.content, list):
        for block in message.content:  # the calls of a reply that broke off never run
            if dig(block, "type", of=str) == "toolCall":
                given, id = block.get("arguments"), dig(block, "id", of=str)
                call = Call(str(block["name"]), given, id, at)
                asks = call.tool == "process" and dig(given, "action", of=str) in ("poll", "log")
                yield Poll(dig(given, "sessionId", of=str) or "", call) if asks else call


def _result(message: Message) -> Result:
    output = text_of(message.content).rstrip()
    status = dig(message.details, "status", of=str)
    running = re.match(r"Command still running \(session ([\w-]++)", output)
    if running or status in ("running", "approval-pending"):
        process = dig(message.details, "sessionId", of=str) or (running[1] if running else None)
        return Result(partial=True, process=process)
    code = dig(message.details, "exitCode", of=int)
    before, _, last = output.rpartition("\n")
    # OpenClaw flags no exit code as an error, and puts this line in brackets.
    if (message.is_error or code or last.startswith("(")) and (exited := _EXIT.fullmatch(last)):
        output, code = before.rstrip(), int(exited[1])
    if message.is_error and last == "Command aborted":
        return Result(output, refused=refusals.CANCELLED)
    output = "" if output == "(no output)" else output
    error = bool(code) or status == "failed" or message.is_error
    return Result(output, exit_code=0 if code is None and error is False else code, error=error)


def _polled(message: Message) -> Result:
    """What OpenClaw says of a command in the background: new output, and perhaps its end."""
    output, details = text_of(message.content).rstrip(), message.details
    before, _, last = output.rpartition("\n")
    code, state = dig(details, "exitCode", of=int), _PROCESS.fullmatch(last)
    if state:
        output, code = before.rstrip(), int(state[1]) if state[1] else code
        if state[2]:
            return Result(refused=refusals.CANCELLED)
    whole = dig(details, "aggregated", of=str)
    output = "" if output.startswith("(no ") else f"{output}\n"
    failed = bool(code) or bool(message.is_error) or dig(details, "status", of=str) == "failed"
    running = code is None and not failed and bool(state or dig(details, "sessionId", of=str))
    return Result(whole or output, None, code, failed, partial=running, whole=bool(whole))
