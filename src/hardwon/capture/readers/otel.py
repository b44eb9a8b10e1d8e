"""OpenTelemetry spans that follow the GenAI conventions, old or new."""

import json
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

from hardwon.capture.events import Call, Event, Prompt, Reply, Result, Session, Usage, text_of
from hardwon.capture.readers import Reader
from hardwon.capture.readers._shapes import count, decoded, dig
from hardwon.capture.readers._spans import Span, holds_spans, spans_in
from hardwon.capture.readers.messages import events_of
from hardwon.records import derived_id

_FLAT = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.)?(\w+)")
_MADE_UP = "unnamed-"
_ADK = "gcp.vertex.agent."


class OpenTelemetry(Reader):
    name = "opentelemetry"
    keeps_history = False

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        return holds_spans(head)

    def read(self) -> Iterator[Event]:
        spans = sorted(spans_in(self.source), key=lambda span: span.start)
        named = {s.trace: id for s in reversed(spans) if (id := s.text("gen_ai.conversation.id"))}
        conversations: dict[str, list[Span]] = {}
        for span in spans:
            id = span.text("gen_ai.conversation.id") or named.get(span.trace, span.trace)
            conversations.setdefault(id, []).append(span)
        for id, own in conversations.items():
            yield from self._conversation_events(id, own)

    def _conversation_events(self, id: str, spans: list[Span]) -> Iterator[Event]:
        events = list(_SpanMerger(id).events_of_spans(spans))
        agent = next(filter(None, (span.text("gen_ai.agent.name") for span in spans)), None)
        if not any(isinstance(event, Prompt) for event in events):
            if not any(isinstance(event, Result) and event.output for event in events):
                self.source.skipped["trace without messages (recording them is opt-in)"] += 1
                return
            tools = ", ".join(dict.fromkeys(e.tool for e in events if isinstance(e, Call)))
            events.insert(0, Prompt(f"{tools} (no prompt in the trace)", spans[0].start))
        yield Session(id, agent=agent)
        yield from events


class _SpanMerger:
    """Yields each event once, though model spans repeat the history and tool spans repeat calls."""

    def __init__(self, conversation: str) -> None:
        self._conversation = conversation
        self._yielded: dict[str, str] = {}
        """For each event's key, the trace in which it was last yielded."""
        self._unanswered: dict[str, deque[str]] = {}

    def events_of_spans(self, spans: list[Span]) -> Iterator[Event]:
        """The events of a conversation's spans in order of time, each given only once."""
        counted = _innermost_with_usage(spans)
        moments = [(span.start, False, span) for span in spans]
        moments += [(max(span.end, span.start), True, span) for span in spans]
        for at, ended, span in sorted(moments, key=lambda moment: moment[:2]):
            if span.text("gen_ai.tool.name"):
                yield from () if ended else self._tool(span)
                continue
            messages = _messages(span, "input") + (_messages(span, "output") if ended else [])
            yield from self._history(list(events_of(messages)), span.trace, at, ended)
            if ended and (span.trace, span.id) in counted:
                yield Usage(_uncached_tokens(span))

    def _history(self, events: list[Event], trace: str, at: int, ended: bool) -> Iterator[Event]:
        """The events of a model span's messages that have not been yielded yet."""
        seen: Counter[str] = Counter()
        waiting: deque[str] = deque()
        for event in events:
            if isinstance(event, Prompt | Reply):
                key = f"{type(event).__name__} {event.text}"
            elif isinstance(event, Call):
                key = f"call {event.id or (event.tool, decoded(event.arguments))}"
            elif isinstance(event, Result):
                event.id = event.id or (waiting.popleft() if waiting else None)
                key = f"result {event.id}"
            else:
                continue
            seen[key] += 1
            key = f"{key} {seen[key]}"
            if isinstance(event, Call) and not event.id:
                event.id = _MADE_UP + derived_id(key)
                waiting.append(event.id)
            # Where the server keeps the history, a span has only the new prompt. It may repeat.
            again = isinstance(event, Prompt) and event is events[-1] and not ended
            if key in self._yielded and not (again and self._yielded[key] != trace):
                continue
            if isinstance(event, Prompt) and key not in self._yielded:
                event.id = derived_id(self._conversation, key)
            if isinstance(event, Call) and event.id:
                self._unanswered.setdefault(event.tool, deque()).append(event.id)
            if not isinstance(event, Result):
                event.at = at
            self._yielded[key] = trace
            yield event

    def _tool(self, span: Span) -> Iterator[Event]:
        """The call and result of a tool span, matched to a model span's call if there is one."""
        tool, attributes = span.text("gen_ai.tool.name"), span.attributes
        if tool == "(merged tools)":  # ADK's summary of calls that each have a span of their own
            return
        waiting = self._unanswered.get(tool, deque())
        while waiting and f"result {waiting[0]} 1" in self._yielded:
            waiting.popleft()
        id = span.text("gen_ai.tool.call.id")
        unmatched = waiting and (not id or waiting[0].startswith(_MADE_UP))
        if unmatched and f"call {id} 1" not in self._yielded:
            id = waiting.popleft()
        elif f"call {(id := id or span.id)} 1" not in self._yielded:
            self._yielded[f"call {id} 1"] = span.trace
            arguments = attributes.get("gen_ai.tool.call.arguments")
            yield Call(tool, arguments or attributes.get(_ADK + "tool_call_args"), id, span.start)
        answer = attributes.get("gen_ai.tool.call.result", attributes.get(_ADK + "tool_response"))
        if answer is not None or span.error:  # else the next model span may still hold the text
            self._yielded[f"result {id} 1"] = span.trace
            failed = bool(span.error or dig(decoded(answer), "isError", of=bool))
            yield Result(_output(answer) or span.error, id, error=failed or None)


def _messages(span: Span, side: str) -> list[Any]:
    """What went into a model or came out of it, as OpenAI chat messages."""
    listed = decoded(span.attributes.get(f"gen_ai.{side}.messages"))
    if isinstance(listed, list):
        return [message for item in listed for message in _from_parts(item)]
    if flat := _from_flat(span, "prompt" if side == "input" else "completion"):
        return flat
    if side == "input":
        listed = dig(decoded(span.attributes.get(_ADK + "llm_request")), "contents", of=list)
    else:
        listed = [dig(decoded(span.attributes.get(_ADK + "llm_response")), "content", of=dict)]
    return [message for item in listed or () for message in _from_parts(item)]


def _from_parts(message: Any) -> Iterator[dict[str, Any]]:
    """Convert a message made of parts, the conventions' or Gemini's, to OpenAI chat messages."""
    role = dig(message, "role", of=str)
    texts, calls = [], []
    for part in dig(message, "parts", of=list) or ():
        kind = dig(part, "type", of=str)
        call = part if kind == "tool_call" else dig(part, "function_call", of=dict)
        answer = part if kind == "tool_call_response" else dig(part, "function_response", of=dict)
        if call:
            calls.append(_chat_tool_call(call, call.get("arguments", call.get("args"))))
        elif answer:
            output = _output(answer.get("response", answer.get("result")))
            yield {"role": "tool", "tool_call_id": dig(answer, "id", of=str), "content": output}
        elif kind in ("text", None) and not dig(part, "thought", of=bool):
            texts.append(dig(part, "content", of=str) or dig(part, "text", of=str))
    if role != "tool":
        role = "assistant" if role == "model" else role
        yield {"role": role, "content": texts, "tool_calls": calls}


def _from_flat(span: Span, side: str) -> list[dict[str, Any]]:
    """Rebuild chat messages from attributes such as ``gen_ai.prompt.2.tool_calls.0.name``."""
    messages: dict[int, dict[str, Any]] = {}
    calls: dict[tuple[int, int], dict[str, Any]] = {}
    for name, value in span.attributes.items():
        if (flat := _FLAT.fullmatch(name)) and flat[1] == side and isinstance(value, str):
            fields = messages.setdefault(int(flat[2]), {"role": "assistant"})
            if flat[3]:
                fields = calls.setdefault((int(flat[2]), int(flat[3])), {})
            fields[flat[4]] = value
    for message in messages.values():
        message["tool_calls"] = []
        if message["role"] != "tool" and text_of(blocks := decoded(message.get("content"))):
            message["content"] = blocks if isinstance(blocks, list) else message["content"]
    for (number, _), call in sorted(calls.items()):
        messages[number]["tool_calls"].append(_chat_tool_call(call, call.get("arguments")))
    return [messages[number] for number in sorted(messages)]


def _chat_tool_call(call: dict[str, Any], arguments: Any) -> dict[str, Any]:
    return {"id": dig(call, "id", of=str), "name": call.get("name"), "arguments": arguments}


def _output(answer: Any) -> str:
    """A tool's answer as text, without an MCP server's wrapping."""
    if text := text_of(dig(decoded(answer), "content", of=list)):
        return text
    return answer if isinstance(answer, str) else "" if answer is None else json.dumps(answer)


def _uncached_tokens(span: Span) -> int:
    def used(*names: str) -> int:
        """The largest token count that the span reports under any of these names."""
        return max(count(span.attributes, f"gen_ai.usage.{name}") for name in names)

    cached = used("cache_read.input_tokens", "cache_read_input_tokens")
    fresh = max(used("input_tokens", "prompt_tokens") - cached, 0)
    return fresh + used("output_tokens", "completion_tokens")


def _innermost_with_usage(spans: list[Span]) -> set[tuple[str, str]]:
    """The spans whose tokens count: the innermost, since a framework repeats its client's count."""
    parents = {(span.trace, span.id): (span.trace, span.parent) for span in spans}
    reporting = {(span.trace, span.id) for span in spans if _uncached_tokens(span)}
    outer = set()
    for place in reporting:
        while place in parents and (place := parents[place]) not in outer:
            outer.add(place)
    return reporting - outer
