"""Sessions of the pi coding agent. OpenClaw writes the same entries."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hardwon.capture import events, host_text, refusals, shell_reports
from hardwon.capture.events import Call, Event, Prompt, Reply, Result, Session, Usage, text_of
from hardwon.capture.readers import LineReader
from hardwon.capture.readers._shapes import count, dig, first_line
from hardwon.records import derived_id
from hardwon.text import markers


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
    """Whether a file's first line is the header of a pi session."""
    header = first_line(head)
    return header.get("type") == "session" and "id" in header and "timestamp" in header


class Pi(LineReader):
    """Reads entries in the order written, ignoring their tree: abandoned branches happened too."""

    name = "pi"
    shape = Entry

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
                    yield events.Cleared()
                # Entry ids are short, and change when pi upgrades a file. A fork keeps the time.
                yield Prompt(text, at, derived_id("pi", str(at), text) if at else None)
        elif message.role == "assistant" and message.model != "delivery-mirror":
            yield from _assistant_events(message, at)
        elif message.role == "toolResult":
            yield replace(_tool_result(message), id=message.tool_call_id)
        elif message.role == "bashExecution" and message.command:
            yield Call("shell", message.command, "typed", at)
            stopped = refusals.CANCELLED if message.cancelled else None
            yield Result(message.output or "", "typed", message.exit_code, refused=stopped)

    def prompt_in(self, text: str) -> str:
        """What the user wrote, without what the host put around it."""
        return text


def _assistant_events(message: Message, at: Any) -> Iterator[Event]:
    if text := text_of(message.content):
        yield Reply(text, at)
    yield Usage(sum(count(message.usage, name) for name in ("input", "output", "cacheWrite")))
    if message.stop_reason == "aborted":
        yield events.Interrupted()
    elif message.stop_reason != "error" and isinstance(message.content, list):
        for block in message.content:  # the calls of a reply that broke off never run
            if dig(block, "type", of=str) == "toolCall":
                given, id = block.get("arguments"), dig(block, "id", of=str)
                call = Call(str(block["name"]), given, id, at)
                asks = call.tool == "process" and dig(given, "action", of=str) in ("poll", "log")
                yield events.Poll(dig(given, "sessionId", of=str) or "", call) if asks else call


def _tool_result(message: Message) -> Result:
    read = shell_reports.of_openclaw_poll if message.tool_name == "process" else shell_reports.of_pi
    # Our own advice comes after the line with the exit code.
    text = markers.strip(text_of(message.content))
    return Result.of(read(text, message.is_error, message.details))
