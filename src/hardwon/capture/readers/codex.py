"""Codex's rollouts, in both history modes.

Text comes from the `event_msg` lines, which hold nothing injected. Tool calls come from the
`response_item` lines, except for those made inside a script, which are only known as items.
"""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from msgspec import Struct

from hardwon.capture import events, refusals
from hardwon.capture.events import Call, Event, Prompt, Reply, Result, Session, Usage, text_of
from hardwon.capture.readers import LineReader
from hardwon.capture.readers._shapes import dig
from hardwon.capture.source import Source

_NEVER_RAN = (
    "apply_patch verification failed",
    "failed to parse function arguments",
    "exec_command failed",
    "unsupported call",
)
# A command that the sandbox stopped comes back as Rust's debug form of its exit code and output.
_DENIED = (
    r"(?s)\A(?>.*?ExecToolCallOutput \{ exit_code: (-?\d{1,9}))"
    r'(?>.*?aggregated_output: StreamOutput \{ text: \\")(.*?)\\", truncated_after_lines'
)


class Payload(Struct):
    type: str | None = None
    id: str | None = None
    turn_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    message: Any = None
    item: Any = None
    info: Any = None
    exit_code: Any = None
    aggregated_output: Any = None
    cwd: str | None = None
    git: Any = None
    source: Any = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    subagent_history_start_ordinal: int | None = None


class Line(Struct):
    type: str = ""
    timestamp: str | None = None
    ordinal: int | None = None
    payload: Payload | None = None


class Codex(LineReader):
    name = "codex"
    shape = Line

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        kinds = rb'"type": ?"(?:session_meta|response_item|event_msg|turn_context)"'
        return head.startswith(b"{") and b'"payload"' in head and bool(re.search(kinds, head))

    def events(self, record: Line) -> Iterator[Event]:
        state, payload, at = self.source.state, record.payload, record.timestamp
        if payload is None:
            return
        if "session" not in state:  # a later `session_meta` is the parent's, replayed
            yield self._session(payload if record.type == "session_meta" else Payload())
        if payload.turn_id and (payload.type == "task_started" or record.type == "turn_context"):
            state["turn"] = payload.turn_id
            state["replay"] = state["replay"] and self._is_parent_turn(payload.turn_id)
        if state["start"] and record.ordinal is not None:
            state["replay"] = record.ordinal < state["start"]
        if state["replay"] and (state["turn"] or state["start"]):
            return
        if record.type == "response_item":
            yield from self._tool_event(payload, at)
        elif record.type != "event_msg":
            return
        elif payload.type == "user_message":
            yield self._prompt(text_of(payload.message), at)
        elif payload.type == "agent_message":
            yield _reply(text_of(payload.message), at)
        elif payload.type == "item_completed":
            yield from self._item(payload.item, at)
        elif payload.type == "exec_command_end":
            yield from self._end_of_process(payload)
        elif payload.type == "turn_aborted":
            yield events.Interrupted()
        elif payload.type == "token_count" and payload.info:
            yield _usage(payload.info)

    def _session(self, meta: Payload) -> Session:
        """The `Session` event for a rollout's metadata. It also notes whether this is a fork."""
        id = meta.id or os.path.basename(self.source.path).partition(".")[0]
        git = meta.git if isinstance(meta.git, dict) else {}
        parent = None
        if isinstance(meta.source, dict) and "subagent" in meta.source:
            spawned = re.search(r"'parent_thread_id': '([^']++)", str(meta.source))
            parent = meta.parent_thread_id or (spawned and spawned[1]) or meta.forked_from_id or id
        self.source.state.update(
            session=id,
            turn=None,
            fork_of=meta.forked_from_id,
            replay=bool(meta.forked_from_id),
            start=meta.subagent_history_start_ordinal,
        )
        branch, remote = (text_of(git.get(name)) or None for name in ("branch", "repository_url"))
        return Session(id, meta.cwd, branch, remote, parent=parent)

    def _is_parent_turn(self, turn: str) -> bool:
        """Whether a turn is replayed from a fork's parent. A UUIDv7 tells by its earlier time."""
        session: str = self.source.state["session"]
        if all(re.match(r"[0-9a-f]{8}-[0-9a-f]{4}-7", id) for id in (turn, session)):
            return turn[:13] < session[:13]
        return turn in self._parent_turns

    @cached_property
    def _parent_turns(self) -> set[str]:
        """The ids of the turns in the parent's rollout, if that file can be found."""
        folder = os.path.dirname(self.source.path)
        dated = re.fullmatch(r"(.*)[/\\]\d{4}[/\\]\d\d[/\\]\d\d", folder)
        parent = f"{self.source.state['fork_of']}.jsonl"
        for place, _, names in os.walk(dated[1] if dated else folder):
            for name in names:
                if parent in name:
                    lines = Source(os.path.join(place, name)).records(Line)
                    return {line.payload.turn_id for line in lines if line.payload}
        return set()

    def _prompt(self, text: str, at: str | None) -> Prompt:
        """The `Prompt` for a user's message. A second one in the same turn is marked mid-turn."""
        state = self.source.state
        turn = state["turn"]
        midturn, state["prompted"] = bool(turn) and state.get("prompted") == turn, turn
        # Only an id of full length is sure to differ between sessions.
        return Prompt(text, at, turn if turn and len(turn) > 20 else None, midturn)

    def _tool_event(self, item: Payload, at: str | None) -> Iterator[Event]:
        """The call or result in a `response_item`. A poll's result goes to the polled command."""
        state, id = self.source.state, item.call_id
        if item.type in ("function_call", "custom_tool_call", "local_shell_call"):
            given = item.arguments or item.input or item.action
            if item.name == "write_stdin":
                polled = re.search(r'"session_id": ?"?(\d++)', str(given))
                state[f"poll {id}"] = polled and polled[1]
            elif item.name not in ("exec", "wait"):
                state[f"direct {id}"] = True
                name = "__".join(filter(None, (item.namespace, item.name or "shell")))
                yield Call(name if "mcp" in name else item.name or name, given, id, at)
        elif item.type in ("function_call_output", "custom_tool_call_output"):
            result, process = unwrapped(item.output)
            if polled := state.pop(f"poll {id}", None):
                id = state.get(f"process {polled}")
                if result.exit_code is not None:
                    state.pop(f"process {polled}", None)
                elif not process:
                    return
            elif not state.pop(f"direct {id}", None):
                return
            elif process:
                state[f"process {process}"] = id
            if id:
                result.id = id
                yield result

    def _end_of_process(self, end: Payload) -> Iterator[Event]:
        """A slow command's result, which some releases log even if the agent never polls it."""
        state, code = self.source.state, end.exit_code
        slow = [n for n, id in state.items() if id == end.call_id and n.startswith("process ")]
        if slow and isinstance(code, int):
            del state[slow[0]]
            stopped = refusals.CANCELLED if code < 0 else None
            output = text_of(end.aggregated_output)
            yield Result(output, end.call_id, code, refused=stopped, whole=True)

    def _item(self, item: dict[str, Any], at: str | None) -> Iterator[Event]:
        """The events of a completed item: a message, or a call and its result."""
        kind, id, state = item["type"], str(item.get("id")), self.source.state
        if kind == "UserMessage":
            yield self._prompt(text_of(item.get("content")), at)
        elif kind == "AgentMessage":
            yield _reply(text_of(item.get("content")), at)
        elif call := _inner_call(item):
            if slow := [name for name, value in state.items() if value == id]:
                del state[slow[0]]
            elif f"direct {id}" in state:
                del state[f"direct {id}"]
            elif not id.startswith("exec-") and any(n.startswith("direct ") for n in state):
                return  # the same call under another id: its own output follows
            elif not id.startswith("call_"):
                yield Call(*call, id, at)
            status = item.get("status")
            printed = (item.get(name) for name in ("aggregated_output", "stdout", "stderr"))
            answer = item.get("error") or item.get("result")
            told = (
                answer.get("content") or answer.get("message") if isinstance(answer, dict) else ""
            )
            output = text_of(item.get("aggregated_output") or [*printed]) or text_of(told or answer)
            yield Result(
                output,
                id,
                exit_code=dig(item, "exit_code", of=int),
                error=status in ("failed", "declined"),
                refused=refusals.USER if status == "declined" else None,
                partial=status == "in_progress",
                whole=True,
            )


def _inner_call(item: dict[str, Any]) -> tuple[str, Any] | None:
    """The tool and arguments of an item that is a call; else None."""
    if item["type"] == "CommandExecution":
        return "exec_command", item.get("command")
    if item["type"] == "McpToolCall":
        return f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments")
    if item["type"] != "FileChange":
        return None
    lines = []
    for file, change in item["changes"].items():
        added = (f"+{line}" for line in text_of(change.get("content")).splitlines())
        lines += [f"*** Update File: {file}", text_of(change.get("unified_diff"))]
        lines += added if change.get("type") == "add" else []
    return "apply_patch", "\n".join(lines)


def unwrapped(output: Any) -> tuple[Result, str | None]:
    r"""Parse a call's output in any release's format, with its process id if it still runs.

    >>> result, process = unwrapped("Process exited with code 1\nOutput:\nno such table")
    >>> result.output, result.exit_code, process
    ('no such table', 1, None)
    """
    if isinstance(output, dict):
        output = output.get("content") or output.get("output")
    text = text_of(output)
    if text.startswith('{"output"'):
        old = events.unpacked(text)
        if (about := dig(old, "metadata", of=dict)) is not None:
            return Result(text_of(old["output"]), exit_code=dig(about, "exit_code", of=int)), None
    header, found, body = text.partition("\nOutput:\n")
    code = re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,9})", header)
    running = re.search(r"(?m)^Process running with session ID (\d++)", header)
    if found and (code or running):
        result = Result(body, exit_code=int(code[1]) if code else None, partial=not code)
        return result, running[1] if running and not code else None
    if text.startswith("exec_command failed") and (denied := re.search(_DENIED, text)):
        printed = denied[2]
        for _ in range(2):  # Rust's debug form of a text, inside that of another
            printed = re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), printed)
        return Result(printed, exit_code=int(denied[1]) or 1), None
    return Result(text, error=text.startswith(_NEVER_RAN) or None), None


def _reply(text: str, at: str | None) -> Reply:
    """The agent's reply. A code review's JSON findings are turned into text."""
    review = events.unpacked(text)
    if (found := dig(review, "findings", of=list)) is not None:
        findings = [f"- {finding['title']}: {finding['body']}" for finding in found]
        text = "\n".join([text_of(review.get("overall_explanation")), *findings])
    return Reply(text, at)


def _usage(info: dict[str, Any]) -> Usage:
    last = info["last_token_usage"]
    fresh = last["input_tokens"] - last.get("cached_input_tokens", 0) + last["output_tokens"]
    # The same count is often sent twice; the running total tells the calls apart.
    return Usage(int(fresh), str(info.get("total_token_usage", {}).get("total_tokens", "")))
