"""Gemini CLI chats: a log of changes to a list of messages, or (older) the list itself."""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hardwon.capture import events, refusals, shell_reports
from hardwon.capture.events import Call, Event, Interrupted, Prompt, Reply, Result, Session, moment
from hardwon.capture.readers import Position, ResumableReader
from hardwon.capture.readers._shapes import (
    dig,
    each,
    first_line,
    has_key,
    side_file,
    uncached_usage,
)

_MACHINE_PROMPTS = ("<session_context>", "<state_snapshot>", "System: ")
_MACHINE_REPLIES = ("Got it. Thanks for the additional", "[The previous response was interrupted")
_ABOUT = ("sessionId", "projectHash", "kind")
_MOST_COPIES = 2_000


class _ToolCall(Struct):
    name: str
    id: str | None = None
    args: Any = None
    status: str | None = None
    result: Any = None


class _Message(Struct):
    type: str
    id: str | None = None
    timestamp: Any = None
    content: Any = None
    displayContent: Any = None
    toolCalls: list[Any] | None = None
    tokens: Any = None


class _Chat(Struct):
    """A chat's metadata, and each message as it was last written."""

    about: dict[str, Any] = {}
    messages: dict[str | int, _Message] = {}
    lines: dict[str | int, int] = {}
    """The byte offset at which each message was first written, if it has a line of its own."""
    reaches_back: bool = False
    """Whether a line may have changed messages from before those that were replayed."""


class Gemini(ResumableReader):
    name = "gemini"

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        headed = has_key(head, "sessionId") and has_key(head, "projectHash")
        return head.startswith(b"{") and (headed or has_key(head, "type", '"gemini"'))

    def positioned(self, start: int = 0) -> Iterator[tuple[Event, Position | None]]:
        """The chat's events from byte `start` on, each with its place in the log if it has one."""
        path = self.source.path
        if path.endswith(".json") and os.path.exists(path + "l"):
            return  # resuming an old chat copies it into a log, which goes on from there
        chat = self._replay(start)
        if not chat.messages:
            return
        if not start:
            session = self._session(chat)
            hashed = dig(chat.about, "projectHash", of=str)
            self.source.state = {"session": session.parent or session.id, "projectHash": hashed}
            self.source.state |= {"is_placed": bool(session.folder), "is_sub": bool(session.parent)}
            yield session, None
        state = self.source.state
        for key, message in chat.messages.items():
            line = chat.lines.get(key)
            for number, event in enumerate(self._message_events(message, state["session"])):
                yield event, None if line is None else (line, number, state)

    def can_resume(self, start: int) -> bool:
        """Whether the log's lines from byte `start` on leave all earlier events unchanged."""
        chat, state = self._replay(start), self.source.state
        if chat.reaches_back or chat.about or not chat.messages:
            return False
        # An earlier message that is written again keeps its time.
        times = [moment(message.timestamp) for message in chat.messages.values()]
        if not times[0] or min(filter(None, times)) < times[0]:
            return False
        # A folder that is found only now is that of the earlier runs too.
        return state["is_placed"] or not self._working_folder(chat, state, is_sub=state["is_sub"])

    def _session(self, chat: _Chat) -> Session:
        path, is_sub = self.source.path, chat.about.get("kind") == "subagent"
        first = next(iter(chat.messages.values()))
        id = dig(chat.about, "sessionId", of=str) or first.id or os.path.basename(path)
        parent = os.path.basename(os.path.dirname(os.path.abspath(path))) if is_sub else None
        return Session(id, self._working_folder(chat, chat.about, is_sub=is_sub), parent=parent)

    def _working_folder(self, chat: _Chat, about: dict[str, Any], *, is_sub: bool) -> str | None:
        home = os.path.dirname(os.path.abspath(self.source.path))
        project = os.path.dirname(os.path.dirname(home) if is_sub else home)
        return _registered_folder(project) or _mentioned_folder([*chat.messages.values()], about)

    def _replay(self, start: int) -> _Chat:
        """Apply the log's lines from byte `start` on, and return the resulting chat."""
        chat = _Chat()
        messages, is_log = chat.messages, self._is_log()
        if is_log:
            records = self.source.records(start=start)
        else:
            records = each(self.source, [self.source.document()], dict[str, Any])
        for record in records:
            if "$rewindTo" in record:
                chat.reaches_back = True
                if (target := dig(record, "$rewindTo", of=str)) in messages:
                    while messages.popitem()[0] != target:
                        pass
                    chat.lines = {key: at for key, at in chat.lines.items() if key in messages}
            elif "$patch" in record:
                # It edits what the model will be shown, not what happened. On a resume it even
                # removes a real prompt, if a hook's context was put in front of it.
                chat.reaches_back |= _drop_copies(messages)
            elif "id" in record:
                for message in each(self.source, [record], _Message):
                    key = message.id or len(messages)
                    if is_log and key not in messages:
                        chat.lines[key] = self.source.offset
                    messages[key] = message
            else:
                fields = dig(record, "$set", of=dict) or record
                chat.about |= {name: fields[name] for name in _ABOUT if name in fields}
                if listed := dig(fields, "messages", of=list):
                    chat.reaches_back = True
                    self._merge(messages, listed)
        return chat

    def _is_log(self) -> bool:
        """Whether the file is JSON lines, and not the older single JSON value."""
        name, head = os.path.basename(self.source.path), self.source.head()
        is_indented = head.partition(b"\n")[0].strip() == b"{"
        return (".jsonl" in name and not is_indented) or bool(first_line(head))

    def _merge(self, messages: dict[str | int, _Message], listed: list[Any]) -> None:
        """Add the new messages of a list that follows compaction. Those that it omits are kept."""
        known = {(m.type, _text(m.content)) for m in messages.values()}
        for message in each(self.source, listed, _Message):
            text = _text(message.content)
            if not text or (message.type, text) not in known:
                messages.setdefault(message.id or len(messages), message)

    def _message_events(self, message: _Message, session: str) -> Iterator[Event]:
        at, text = message.timestamp, _text(message.displayContent or message.content)
        if message.type == "user" and text and not text.startswith(_MACHINE_PROMPTS):
            # A file named with @ is pasted in after the prompt.
            yield Prompt(text.partition("\n--- Content from referenced files ---")[0], at)
        elif message.type == "info" and text.startswith("Request cancelled"):
            yield Interrupted()
        elif message.type == "gemini":
            if text and not text.startswith(_MACHINE_REPLIES):
                yield Reply(text, at)
            yield uncached_usage(message.tokens, "input", "cached", "output", "thoughts")
            for call in each(self.source, message.toolCalls, _ToolCall):
                id = call.id or "call"
                yield Call(call.name, call.args, id, at)
                if call.result or call.status in ("success", "error", "cancelled"):
                    yield replace(_tool_result(call, self.source.path, session), id=id)


def _drop_copies(messages: dict[str | int, _Message]) -> bool:
    """Remove the summary and copied turns that compression wrote, within one second, at the end.

    Return whether the copies may reach back to the first of `messages`, or beyond.
    """
    burst, last = [], None
    for id in islice(reversed(messages), _MOST_COPIES):
        message = messages[id]
        at = moment(message.timestamp)
        if not at or message.toolCalls or ((last := last or at) - at).total_seconds() > 1:
            return False
        burst.append(id)
        if _text(message.content).startswith("<state_snapshot>"):
            break
    else:
        return True
    for id in burst:
        del messages[id]
    return not messages


def _tool_result(call: _ToolCall, transcript: str, session: str) -> Result:
    parts = call.result if isinstance(call.result, list) else [call.result]
    responses = [dig(part, "functionResponse", "response", of=dict) for part in parts]
    texts = (dig(r, "error", of=str) or dig(r, "output", of=str) for r in responses)
    output = _without_hook_context("\n".join(filter(None, texts)))
    if call.name == "run_shell_command" and call.status == "success":
        return Result.of(shell_reports.of_gemini(output, transcript, session))
    result = Result(shell_reports.without_envelope(output), error=call.status == "error")
    if call.status == "cancelled":
        result.refused = refusals.kind(result.output) or refusals.CANCELLED
    return result


def _text(content: Any) -> str:
    """The text of a message's content, without the model's thoughts or what hooks added."""
    parts = content if isinstance(content, list) else [content]
    spoken = [part for part in parts if not dig(part, "thought", of=bool)]
    return _without_hook_context(events.text_of(spoken)).strip()


def _without_hook_context(text: str) -> str:
    first, *rest = text.split("<hook_context>")
    pieces = (piece.partition("</hook_context>") for piece in rest)
    return first + "".join(after if end else inside for inside, end, after in pieces)


def _registered_folder(project: str) -> str | None:
    """A chat's working folder, from ``.project_root`` or from Gemini CLI's ``projects.json``."""
    try:
        with open(os.path.join(project, ".project_root"), encoding="utf-8") as marker:
            return marker.read(4096).strip() or None
    except (OSError, ValueError):
        registry = os.path.join(os.path.dirname(os.path.dirname(project)), "projects.json")
        folders = dig(side_file(registry), "projects", of=dict) or {}
        return next((f for f, name in folders.items() if name == os.path.basename(project)), None)


def _mentioned_folder(messages: list[_Message], about: dict[str, Any]) -> str | None:
    """The workspace that the opening context lists; else a folder that hashes to the project's."""
    opening = _text(messages[0].content)
    if listed := re.search(r"\*\*Workspace Directories:\*\*\n {1,8}- (.+)", opening):
        return listed[1]
    calls = (call for message in messages for call in message.toolCalls or ())
    for path in {dig(call, "args", "file_path", of=str) or "" for call in calls}:
        for separator in re.finditer(r"[/\\]", path[:1000]):
            folder = path[: separator.start()]
            if sha256(folder.encode("utf-8", "replace")).hexdigest() == about.get("projectHash"):
                return folder
    return None
