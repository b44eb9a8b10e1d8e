"""GitHub Copilot CLI's sessions: one log of events each, with its subagents' among them."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hardwon.capture import events, refusals, shell_reports
from hardwon.capture.events import Call, Event, Poll, Prompt, Reply, Result, Session
from hardwon.capture.readers import LineReader
from hardwon.capture.readers._shapes import dig, has_key, uncached_usage

_ADDED_BY_HOOKS = "Additional guidance from postToolUse hooks:"
_REFUSALS = {"rejected": refusals.USER, "denied": refusals.RULE}


class _Data(Struct, rename="camel"):
    session_id: Any = None
    context: Any = None
    content: Any = None
    source: Any = None
    delivery: Any = None
    is_autopilot_continuation: Any = None
    tool_call_id: Any = None
    tool_name: Any = None
    arguments: Any = None
    success: Any = None
    result: Any = None
    error: Any = None
    shell_execution: Any = None
    kind: Any = None
    usage: Any = None


class Line(Struct, rename="camel"):
    type: str
    data: _Data | None = None
    id: str | None = None
    timestamp: Any = None
    agent_id: str | None = None


class Copilot(LineReader):
    """A subagent's calls become steps of the run that it works for. Its words are left out."""

    name = "copilot"
    shape = Line

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        opening = head.partition(b"\n")[0]
        return has_key(opening, "type", r'"session\.start"') and has_key(opening, "sessionId")

    def events(self, record: Line) -> Iterator[Event]:
        data = record.data or _Data()
        if record.type == "tool.execution_start":
            yield _call_or_poll(data, record.timestamp)
        elif record.type == "tool.execution_complete":
            yield replace(_tool_result(data), id=data.tool_call_id)
        elif record.type == "system.notification":
            if dig(data.kind, "type", of=str) == "shell_completed":
                code, process = dig(data.kind, "exitCode", of=int), str(data.kind["shellId"])
                # The output is still to be asked for.
                yield Result(exit_code=code, process=process, cut=True)
        elif record.type == "session.usage_record":
            yield uncached_usage(data.usage, "inputTokens", "cacheReadTokens", "outputTokens")
        elif not record.agent_id:
            yield from _conversation_events(record, data)


def _conversation_events(record: Line, data: _Data) -> Iterator[Event]:
    text = data.content if isinstance(data.content, str) else ""
    if record.type == "session.start":
        yield _session(data)
    elif record.type == "user.message":
        # A source names a skill, a schedule or another agent.
        if text and data.source in (None, "user") and not data.is_autopilot_continuation:
            yield Prompt(text, record.timestamp, record.id, midturn=data.delivery == "steering")
    elif record.type == "assistant.message" and text:
        yield Reply(text, record.timestamp)
    elif record.type == "abort":
        yield events.Interrupted()
    elif record.type == "session.context_cleared":
        yield events.Cleared()


def _session(data: _Data) -> Session:
    folder, branch, host, repository = (
        dig(data.context, name, of=str)
        for name in ("cwd", "branch", "repositoryHost", "repository")
    )
    remote = f"https://{host}/{repository}" if host and repository else None
    return Session(str(data.session_id), folder, branch, remote)


def _call_or_poll(data: _Data, at: Any) -> Call | Poll:
    call = Call(str(data.tool_name), data.arguments, data.tool_call_id, at)
    asks = call.tool in ("read_bash", "read_powershell")
    return Poll(dig(data.arguments, "shellId", of=str) or "", call) if asks else call


def _tool_result(data: _Data) -> Result:
    if data.success is False:
        refused = _REFUSALS.get(dig(data.error, "code", of=str) or "")
        return Result(dig(data.error, "message", of=str) or "", error=True, refused=refused)
    text = dig(data.result, "content", of=str) or ""
    if _ADDED_BY_HOOKS in text:
        text = text.rpartition(_ADDED_BY_HOOKS)[0].rpartition("\n\nTool ")[0]
    result = Result.of(shell_reports.of_copilot(text))
    if (code := dig(data.shell_execution, "exitCode", of=int)) is not None:
        result.exit_code = code
    result.error = bool(result.exit_code)
    return result
