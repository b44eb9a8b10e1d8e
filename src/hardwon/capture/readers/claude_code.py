"""Claude Code's transcripts."""

import os
import re
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from hardwon.capture import events, run_ids
from hardwon.capture.events import Call, Event, Prompt, Reply, Result, Session, Usage, text_of
from hardwon.capture.readers import LineReader
from hardwon.capture.readers import _claude_results as results
from hardwon.capture.readers._claude_results import Details, between
from hardwon.capture.readers._shapes import dig

_FIRST_LINES = (
    rb'"type": ?"(?:file-history-snapshot|queue-operation|permission-mode|last-prompt)"'
    rb'|"(?:parentUuid|leafUuid|isSidechain)"'
)
_HOST_COMMANDS = frozenset(
    """add-dir agents bashes bug compact config context copy cost doctor effort exit export fast
    feedback help hooks ide login logout mcp memory model output-style permissions plan plugin
    plugins quit release-notes reload-plugins rename resume rewind skills stats status statusline
    tasks terminal-setup theme todos upgrade usage vim""".split()
)
_PYTHON_SDK = "sdk-py"
_MACHINE_ORIGINS = ("task-notification", "peer", "coordinator")
_QUEUE_CHANGES = {"enqueue": "add", "remove": "deliver", "dequeue": "send", "popAll": "clear"}


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str | None = None
    name: str = ""
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    is_error: bool | None = None


class Tokens(Struct, gc=False):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block | str] | None = None
    usage: Tokens | None = None


class Attachment(Struct, gc=False):
    type: str = ""
    commandMode: str | None = None
    prompt: Any = None
    origin: Any = None
    isMeta: Any = None


class Line(Struct, gc=False):
    type: str = ""
    uuid: str | None = None
    parentUuid: str | UnsetType | None = UNSET
    sessionId: str | None = None
    agentId: str | None = None
    timestamp: str | int | float | None = None
    cwd: str | None = None
    gitBranch: str | None = None
    entrypoint: Any = None
    isSidechain: bool | None = None
    isMeta: bool | None = None
    isCompactSummary: bool | None = None
    promptSource: str | None = None
    origin: Any = None
    toolDenialKind: Any = None
    toolUseResult: Details | list[Any] | str | float | bool | None = None
    operation: Any = None
    reason: Any = None
    content: Any = None
    message: Message | str | None = None
    attachment: Attachment | None = None


class ClaudeCode(LineReader):
    name = "claude-code"
    shape = Line

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        if not re.match(rb'\{ ?"', head):
            return False
        spoken = re.search(rb'"type": ?"(?:user|assistant)", ?"(?!content)', head)
        own = spoken and b'"sessionId"' in head and b'"message"' in head
        return bool(own or re.search(_FIRST_LINES, head))

    def events(self, record: Line) -> Iterator[Event]:
        if record.type == "queue-operation":
            yield from self._queue_events(record)
        if record.type not in ("user", "assistant", "attachment"):
            return
        state = self.source.state
        if not state.setdefault("sidechain", bool(record.isSidechain)) and record.isSidechain:
            return  # old releases wrote sub-agents into their parent's file
        now = record.gitBranch, record.cwd or state.get("folder"), record.entrypoint == _PYTHON_SDK
        before = state.get("branch"), state.get("folder"), state.get("sdk", False)
        if "session" not in state or now != before:
            yield self._session(record)
        message, attached = record.message, record.attachment
        if attached and attached.type == "queued_command":
            text = text_of(attached.prompt)
            yield from self._notices(text)
            if attached.commandMode == "prompt" and _is_from_a_person(attached):
                yield Prompt(text, record.timestamp, _prompt_id(record), midturn=True)
        elif isinstance(message, Message) and message.content is not None:
            content = [message.content] if isinstance(message.content, str) else message.content
            blocks = [Block("text", part) if isinstance(part, str) else part for part in content]
            if record.type == "user":
                yield from self._user_events(record, blocks)
            elif record.type == "assistant" and message.model != "<synthetic>":
                yield from self._agent_events(record, message, blocks)

    def _session(self, line: Line) -> Session:
        """The `Session` event for a line, whose branch and folder are noted in the state."""
        state = self.source.state
        name = os.path.basename(self.source.path).partition(".")[0]
        id = state.setdefault("session", line.sessionId or name)
        state.update(branch=line.gitBranch, folder=line.cwd or state.get("folder"))
        state["sdk"] = line.entrypoint == _PYTHON_SDK
        recorded = run_ids.of_live_session(id) if state["sdk"] else None
        if state["sidechain"]:
            own = state.setdefault("agent", line.agentId or name)
            return Session(own, line.cwd, line.gitBranch, parent=id, recorded=recorded)
        return Session(id, line.cwd, line.gitBranch, recorded=recorded)

    def _user_events(self, line: Line, blocks: list[Block]) -> Iterator[Event]:
        texts, answers = [], False
        for block in blocks:
            if block.type == "tool_result":
                answers = True
                yield self._tool_result(line, block)
            elif block.text.startswith("[Request interrupted by user"):
                yield events.Interrupted()
            elif block.type == "text":
                texts.append(block.text)
        if not texts:
            return
        text = "\n".join(texts)
        yield from self._notices(text)
        if line.isCompactSummary or line.promptSource == "system" or not _is_from_a_person(line):
            return
        if text.lstrip().startswith(("<command-name>", "<command-message>")):
            name = between(text, "command-name").lstrip("/")
            if name == "clear":
                yield events.Cleared()
            text = f"/{name} {between(text, 'command-args')}".strip()
            if _is_for_the_host(text):
                return
        elif text.startswith("<local-command-"):
            return
        parent = None if line.parentUuid is UNSET or answers else line.parentUuid or "root"
        yield Prompt(text, line.timestamp, _prompt_id(line), midturn=answers, parent=parent)

    def _agent_events(self, line: Line, message: Message, blocks: list[Block]) -> Iterator[Event]:
        for block in blocks:
            if block.type == "text":
                yield Reply(block.text, line.timestamp)
            elif block.type == "tool_use":
                call = Call(block.name, block.input, block.id, line.timestamp)
                if task := results.polled_task(block.name, block.input):
                    is_part = any(name in block.input for name in ("limit", "filter"))
                    self.source.state[f"poll {block.id}"] = is_part
                yield events.Poll(task, call) if task else call
        if used := message.usage:
            counts = (used.input_tokens, used.output_tokens, used.cache_creation_input_tokens)
            yield Usage(sum(filter(None, counts)), message.id)

    def _queue_events(self, line: Line) -> Iterator[Event]:
        """A queue line's events. Some releases log mid-turn messages and notices only there."""
        content = line.message.content if isinstance(line.message, Message) else line.content
        text, change = text_of(content), _QUEUE_CHANGES.get(line.operation)
        if change == "add":
            yield from self._notices(text)
        if change == "deliver" and line.reason not in (None, "absorbed_mid_turn"):
            change = "clear"
        if change and not _is_for_the_host(text):
            yield events.Queue(change, text)

    def _notices(self, text: str) -> Iterator[Result]:
        """The results of the background commands whose end a task notification reports."""
        if text.startswith("<task-notification>"):
            yield from results.of_notices(text, self.source.path)

    def _tool_result(self, line: Line, block: Block) -> Result:
        text, source = text_of(block.content), self.source
        is_part = source.state.pop(f"poll {block.tool_use_id}", None)
        if is_part is not None and not block.is_error:
            result = results.of_poll(text, is_part)
        else:
            details, denial = line.toolUseResult, line.toolDenialKind
            result = results.of_call(text, bool(block.is_error), details, denial, source.path)
        result.id = block.tool_use_id
        return result


def _is_from_a_person(record: Line | Attachment) -> bool:
    return not record.isMeta and dig(record.origin, "kind", of=str) not in _MACHINE_ORIGINS


def _is_for_the_host(text: str) -> bool:
    """Whether a prompt is a built-in slash command, such as ``/model``, and so no task."""
    name = text[1:].partition(" ")[0]
    return text.startswith("/") and (name == "clear" or name in _HOST_COMMANDS)


def _prompt_id(line: Line) -> str | None:
    return line.uuid and f"{line.uuid} {line.timestamp}"
