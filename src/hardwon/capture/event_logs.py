"""Transcripts that hardwon writes from hook events, for hosts whose own transcripts lack results.

A log lasts only while its session may go on. Secrets are removed before anything is written.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from hardwon.store.location import data_folder, private_opener
from hardwon.text.secrets import scrub

MARK = "hardwon_event_log"
"""A key on every line of a log. Its value is the host's name."""
TEXT_CHARS = 20_000
IDLE_SECONDS = 24 * 3600
"""A log that has been ingested is deleted after so long without an event."""


def folder() -> str:
    return os.path.join(data_folder(), "event-logs")


def path(session: str) -> str:
    """The log of a session. Its id may be any text, so it is spelled in hexadecimal."""
    return os.path.join(folder(), session.encode("utf-8", "replace")[:100].hex() + ".jsonl")


def append(host: str, session: str, fields: Mapping[str, Any], patterns: Sequence[str]) -> None:
    """Add one line, in a single write, since the hooks of several tools may run side by side.

    Only a prompt begins a log, because steps without their task teach nothing.
    """
    if not fields or ("prompt" not in fields and not os.path.exists(path(session))):
        return
    line = {MARK: host, "session": session, "time": round(time.time() * 1000)}
    line |= {name: _bounded(value) for name, value in scrub(dict(fields), patterns).items()}
    os.makedirs(data_folder(), mode=0o700, exist_ok=True)
    os.makedirs(folder(), mode=0o700, exist_ok=True)
    with open(path(session), "ab", buffering=0, opener=private_opener) as file:
        file.write(json.dumps(line).encode() + b"\n")


def remove(sessions: Iterable[str]) -> None:
    """Delete the logs of these sessions."""
    for session in sessions:
        with suppress(FileNotFoundError):
            os.remove(path(session))


def is_idle(session: str) -> bool:
    """Whether a session's log exists, and has had no event for `IDLE_SECONDS`."""
    try:
        return time.time() - os.path.getmtime(path(session)) > IDLE_SECONDS
    except FileNotFoundError:
        return False


def _bounded(value: Any) -> Any:
    """Shorten a long text to its start, its end and its error lines. Other values stay."""
    if not isinstance(value, str) or len(value) <= TEXT_CHARS:
        return value
    from hardwon.toolchains import failures

    return failures.shorten(value, TEXT_CHARS)
