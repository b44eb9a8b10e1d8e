"""The events that every reader turns its format into. Runs are built from these alone.

A reader passes text on unchanged. Later stages shorten it, and remove secrets and hardwon's own
text.
"""

from __future__ import annotations

import json
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from hardwon.capture.refusals import CANCELLED
from hardwon.capture.shell_reports import ShellReport

Time = str | int | float | datetime | None
"""ISO 8601 text, a datetime, or time since the epoch in any unit from seconds to nanoseconds."""


class Session(Struct, gc=False):
    """Opens a session. A repeat with the same `id` updates the folder, branch and `recorded`."""

    id: str
    """The host's own id, or any text that the same transcript gives on every machine."""
    folder: str | None = None
    branch: str | None = None
    remote: str | None = None
    """The repository's URL."""
    agent: str | None = None
    """Default: the reader's name."""
    parent: str | None = None
    """For a sub-agent, the session that started it. Its prompts are then not a person's words."""
    single: bool = False
    """The whole session is one task, however many prompts it has."""
    key: str | None = None
    recorded: str | None = None
    """The id of the run that an integration stored as it happened. If this store has that run, or
    has forgotten it, the session is left out."""
    moved_to: str | None = None
    """The latest `folder`, if it differs from the first. Readers leave it unset."""


class Prompt(Struct, gc=False):
    """What the user asked."""

    text: str
    at: Time = None
    id: str | None = None
    """An id that is unique across sessions and survives a fork. None if the format has none."""
    midturn: bool = False
    """Typed while the agent was working."""
    parent: str | None = None
    """If the log's lines form a tree, the id of the parent line. A prompt with the same parent
    replaces an unanswered one."""


class Reply(Struct, gc=False):
    """What the agent said to the user; not its reasoning."""

    text: str
    at: Time = None


class Call(Struct, gc=False):
    """A tool call. For a bare command line, use the tool ``shell`` with the line as `arguments`."""

    tool: str
    arguments: Any = None
    """A mapping, JSON text, or the one main argument."""
    id: str | None = None
    at: Time = None


class Result(Struct, gc=False):
    """The answer to the call with that `id`; without one, to the oldest unanswered call."""

    output: str = ""
    id: str | None = None
    exit_code: int | None = None
    error: bool | None = None
    """The host's flag. None: the format has none, so the text decides."""
    refused: str | None = None
    """Why the call was not carried out: USER, RULE or CANCELLED of `refusals`. Leave it out if
    only the text tells."""
    partial: bool = False
    """The command is still running, and more results will follow."""
    cut: bool = False
    """The end of the output is missing: this is a preview, or a notice with no output."""
    process: str | None = None
    """The host's name for a background command. The call's first result gives it, and a later
    notice of the command's end has it in place of `id`."""
    whole: bool = False
    """`output` starts at the command's start, and so replaces what earlier results gave."""

    @classmethod
    def of(cls, report: ShellReport) -> Result:
        return cls(
            report.output,
            exit_code=report.exit_code,
            error=report.error,
            refused=CANCELLED if report.interrupted else None,
            partial=report.partial,
            cut=report.cut,
            process=report.process,
            whole=report.whole,
        )


class Poll(Struct, gc=False):
    """A call that checks on a background command. Its result counts as that command's result."""

    process: str
    call: Call


class Queue(Struct, gc=False):
    """A change to the queue of messages that the user typed while the agent was working."""

    change: str
    """``add``; ``deliver`` (`text`, or else all, reach the agent in mid-turn); ``send`` (the first
    leaves, to come as a `Prompt`); or ``clear``."""
    text: str = ""


class Usage(Struct, gc=False):
    """Tokens of one model call: output, and input that was not read from a cache."""

    tokens: int
    id: str | None = None
    """The model call's id. If several events share one, only the largest count is used."""


class Verdict(Struct, gc=False):
    """How the current task ended, by a score or a judge outside the agent."""

    outcome: str | None = None
    """success, partial or failure. None: tell it from `reward`."""
    reward: float | None = None
    evidence: str = ""


class Interrupted(Struct, gc=False):
    """The user stopped the agent, so the next prompt is probably a correction."""


class Cleared(Struct, gc=False):
    """The next prompt starts a new task, whatever it says."""


Event = (
    Session
    | Prompt
    | Reply
    | Call
    | Result
    | Poll
    | Queue
    | Usage
    | Verdict
    | Interrupted
    | Cleared
)


def moment(at: Time) -> datetime | None:
    """An event's time in UTC, to the millisecond; None if it makes no sense.

    >>> moment(1_800_000_000_000) == moment("2027-01-15T09:00+01:00"), moment("soon")
    (True, None)
    """
    try:
        if isinstance(at, str):
            at = int(at) if at.isdigit() else datetime.fromisoformat(at)
        if isinstance(at, (int, float)):
            unit = next((unit for unit in (1, 1e3, 1e6) if at < 1e11 * unit), 1e9)
            at = datetime.fromtimestamp(at / unit, UTC)
        if not isinstance(at, datetime):
            return None
        at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None
    if at.microsecond % 1000:
        at = at.replace(microsecond=at.microsecond // 1000 * 1000)
    return at if 1970 < at.year < 9999 else None


def unpacked(value: Any) -> Any:
    """The dict that a JSON object in text form stands for. Any other value is left unchanged."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def text_of(content: Any) -> str:
    """The text of a message's content: a string, a part with ``text``, or a list of either.

    >>> text_of([{"text": "Hello"}, {"image": "a.png"}])
    'Hello'
    """
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join([text for text in texts if text and isinstance(text, str)])
