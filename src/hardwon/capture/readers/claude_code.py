"""Claude Code's transcripts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from hardwon.capture import events, refusals
from hardwon.capture.events import Call, Event, Prompt, Reply, Result, Session, Usage, text_of
from hardwon.capture.readers import LineReader, host_folder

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


class Line(Struct, gc=False):
    type: str = ""
    uuid: str | None = None
    parentUuid: str | UnsetType | None = UNSET
    sessionId: str | None = None
    agentId: str | None = None
    timestamp: str | int | float | None = None
    cwd: str | None = None
    gitBranch: str | None = None
    isSidechain: bool | None = None
    isMeta: bool | None = None
    isCompactSummary: bool | None = None
    promptSource: str | None = None
    toolDenialKind: Any = None
    message: Message | str | None = None
    attachment: Attachment | None = None


class ClaudeCode(LineReader):
    name = "claude-code"
    shape = Line

    @classmethod
    def folders(cls) -> list[str]:
        return [host_folder("CLAUDE_CONFIG_DIR", "~/.claude", "projects")]

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        if not re.match(rb'\{ ?"', head):
            return False
        spoken = re.search(rb'"type": ?"(?:user|assistant)", ?"(?!content)', head)
        own = spoken and b'"sessionId"' in head and b'"message"' in head
        return bool(own or re.search(_FIRST_LINES, head))

    def events(self, record: Line) -> Iterator[Event]:
        if record.type not in ("user", "assistant", "attachment"):
            return
        state = self.source.state
        if state.setdefault("sidechain", bool(record.isSidechain)) < bool(record.isSidechain):
            return  # old releases wrote sub-agents into their parent's file
        if "session" not in state or state["branch"] != record.gitBranch or not state["placed"]:
            yield self._session(record)
        message, attached = record.message, record.attachment
        if attached and attached.type == "queued_command" and attached.commandMode == "prompt":
            yield Prompt(text_of(attached.prompt), record.timestamp, _id(record), midturn=True)
        elif isinstance(message, Message) and message.content is not None:
            content = [message.content] if isinstance(message.content, str) else message.content
            blocks = [Block("text", part) if isinstance(part, str) else part for part in content]
            if record.type == "user":
                yield from _from_user(record, blocks)
            elif record.type == "assistant" and message.model != "<synthetic>":
                yield from _from_agent(record, message, blocks)

    def _session(self, line: Line) -> Session:
        state = self.source.state
        name = os.path.basename(self.source.path).partition(".")[0]
        id = state.setdefault("session", line.sessionId or name)
        state.update(branch=line.gitBranch, placed=bool(line.cwd or state.get("placed")))
        if state["sidechain"]:
            own = state.setdefault("agent", line.agentId or name)
            return Session(own, line.cwd, line.gitBranch, parent=id)
        return Session(id, line.cwd, line.gitBranch)


def _from_user(line: Line, blocks: list[Block]) -> Iterator[Event]:
    texts, answers = [], False
    for block in blocks:
        if block.type == "tool_result":
            answers = True
            yield _result(line, block)
        elif block.text.startswith("[Request interrupted by user"):
            yield events.Interrupted()
        elif block.type == "text":
            texts.append(block.text)
    if not texts or line.isMeta or line.isCompactSummary or line.promptSource == "system":
        return
    text = "\n".join(texts)
    if text.lstrip().startswith(("<command-name>", "<command-message>")):
        name = _between(text, "command-name").lstrip("/")
        if name == "clear":
            yield events.Cleared()
        if name == "clear" or name in _HOST_COMMANDS:
            return
        text = f"/{name} {_between(text, 'command-args')}".strip()
    parent = None if line.parentUuid is UNSET or answers else line.parentUuid or "root"
    yield Prompt(text, line.timestamp, _id(line), midturn=answers, parent=parent)


def _from_agent(line: Line, message: Message, blocks: list[Block]) -> Iterator[Event]:
    for block in blocks:
        if block.type == "text":
            yield Reply(block.text, line.timestamp)
        elif block.type == "tool_use":
            yield Call(block.name, block.input, block.id, line.timestamp)
    if used := message.usage:
        counts = (used.input_tokens, used.output_tokens, used.cache_creation_input_tokens)
        yield Usage(sum(filter(None, counts)), message.id)


def _result(line: Line, block: Block) -> Result:
    output = text_of(block.content)
    result = Result(output, block.tool_use_id, error=bool(block.is_error), at=line.timestamp)
    if not block.is_error:
        result.exit_code = 0
        result.partial = output.startswith("Command running in background with ID")
    elif code := re.match(r"(?:Error: )?Exit code (-?\d{1,9})\n?", output):
        result.exit_code, result.output = int(code[1]), output[code.end() :] or output
    if denial := str(line.toolDenialKind or ""):
        result.refused = refusals.USER if "user" in denial else refusals.RULE
    if result.error and result.output.startswith("[Request interrupted"):
        result.refused = refusals.CANCELLED  # the exit code is that of the kill
    return result


def _id(line: Line) -> str | None:
    return line.uuid and f"{line.uuid} {line.timestamp}"


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
