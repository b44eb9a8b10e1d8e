"""Turn the calls and return values of a framework user's own tools into events."""

import dataclasses
import json
import re
from collections.abc import Mapping
from subprocess import CalledProcessError, CompletedProcess
from typing import Any

from hardwon.capture import tool_steps
from hardwon.capture.events import Call, Result, text_of, unpacked
from hardwon.text import markers

_SHELL_WORDS = frozenset(
    "run exec execute shell bash sh terminal command cmd cli tool local sandbox system in".split()
)
_EXIT_CODES = ("exit_code", "exitCode", "returncode", "return_code")
_STREAMS = ("output", "stdout", "stderr")
_EXIT_LINE = r"(?i)\[?(?:exit|return)[ _]?(?:code|status)[:= ] ?(-?\d{1,9})\]?"


def call(tool: str, arguments: Any, id: str | None) -> Call:
    """A call's event. A tool that is named like a shell and takes a command becomes ``shell``.

    >>> call("run_in_sandbox", {"cmd": "make"}, "1").tool
    'shell'
    >>> call("run_query", {"command": "SELECT 1"}, "2").tool
    'run_query'
    """
    words = re.findall(r"[A-Z]?[a-z]++", tool.rpartition("__")[2])
    named = _as_mapping(arguments)
    takes_command = isinstance(named.get("command") or named.get("cmd"), str)
    is_shell = takes_command and words and _SHELL_WORDS.issuperset(map(str.lower, words))
    return Call(
        "shell" if is_shell and tool.lower() not in tool_steps.SHELLS else tool, arguments, id
    )


def result(value: Any, id: str | None, *, failed: bool = False) -> Result:
    """The event for a tool's return value, with any exit code from a field or a line of its own.

    Frameworks report success whenever nothing was raised, so `failed=False` proves nothing.

    >>> found = result({"returncode": 2, "stderr": "No rule to make target"}, "1")
    >>> found.output, found.exit_code
    ('No rule to make target', 2)
    >>> result("3 failed\\n\\nExit code: 1", "2").exit_code
    1
    """
    if isinstance(value, str):
        value = markers.strip(value).rstrip()
    fields = _as_mapping(value)
    code = next((fields[name] for name in _EXIT_CODES if type(fields.get(name)) is int), None)
    if code is not None and any(name in fields for name in _STREAMS):
        output = "\n".join(filter(None, (_as_text(fields.get(name)) for name in _STREAMS)))
    elif code is not None:
        output = _as_text(value)
    else:
        output, code = _without_exit_line(markers.strip(_as_text(value)).rstrip())
    return Result(output, id, code, failed or bool(code) or None)


def raised(error: BaseException, id: str | None) -> Result:
    """The event for a tool's exception. A `CalledProcessError` gives the command's own output."""
    if isinstance(error, CalledProcessError) and (error.stdout or error.stderr):
        return result(vars(error), id, failed=True)
    return Result(f"{type(error).__name__}: {error}", id, error=True)


def _without_exit_line(text: str) -> tuple[str, int | None]:
    """The text without a first or last line that gives an exit code, and that code."""
    first, _, after = text.partition("\n")
    before, _, last = text.rpartition("\n")
    for line, rest in ((last, before), (first, after)):
        if code := re.fullmatch(_EXIT_LINE, line.strip()):
            return rest.strip(), int(code[1])
    return text, None


def _as_mapping(value: Any) -> Mapping[str, Any]:
    """The fields of a mapping, an object or JSON text; empty for any other value."""
    if isinstance(value, str):
        value = unpacked(value)
    elif not isinstance(value, Mapping):
        value = as_data(value)
    return value if isinstance(value, Mapping) else {}


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and (text := text_of(value)):
        return text
    return json.dumps(value, ensure_ascii=False, default=as_data, skipkeys=True)


def as_data(value: Any) -> Any:
    """An object as JSON can hold it, one level deep."""
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, CompletedProcess):
        return vars(value)
    return f"({len(value):,} bytes)" if isinstance(value, bytes) else str(value)
