"""How a shell command ended, which every host reports in its own way."""

from __future__ import annotations

import json
import os
import re

_ROLLOUT_TAIL_BYTES = 2**18


def text_at(value: object, name: str) -> str:
    """The text under `name`, or nothing if `value` has another shape than expected."""
    found = value.get(name) if isinstance(value, dict) else None
    return found if isinstance(found, str) else ""


def of_command(host: str, payload: dict[str, object]) -> tuple[str, int | None]:
    """A command's output, and its exit code if that can be known."""
    response = payload.get("tool_response")
    if payload.get("is_interrupt"):
        return "", 0
    if error := text_at(payload, "error"):
        status = re.match(r"Exit code (\d{1,10})\n?", error)
        from hardwon.capture import refusals

        if status and not error.startswith("[Request interrupted", status.end()):
            return error[status.end() :], int(status[1])
        return ("", 0) if status or refusals.kind(error) else (error, 1)
    if host == "gemini":
        return _from_gemini(text_at(response, "llmContent"))
    if host == "cursor":
        return _from_cursor(text_at(payload, "tool_output"))
    if not isinstance(response, str):
        return _streams(response), 0
    call, rollout = text_at(payload, "tool_use_id"), text_at(payload, "transcript_path")
    return response, _from_rollout(rollout, call, len(response)) if response and call else None


def is_failure(command: str, output: str, exit_code: int | None) -> bool:
    """Whether there is an error to look up. Most commands are cleared by the rules' cues alone."""
    if not output.strip():
        return False
    from hardwon.toolchains import catalog

    if not exit_code and "echo" not in command and not catalog.may_show_failure(output):
        return False  # `echo` may have printed the exit code
    from hardwon.toolchains.verdicts import FAILED, judge

    return judge(command, output, exit_code) == FAILED


def _streams(response: object) -> str:
    return "\n".join(filter(None, (text_at(response, name) for name in ("stdout", "stderr"))))


def _from_gemini(content: str) -> tuple[str, int]:
    """The report is `Output: …`, then labelled lines, with `Exit Code` only if it is not 0."""
    report = content.partition("Output: ")[2] or content
    report = report.rpartition("\nProcess Group PGID: ")[0] or report
    report = report.removesuffix("\n</untrusted_context>")
    output, label, rest = report.rpartition("\nExit Code: ")
    status = re.match(r"\d{1,10}$", rest, re.MULTILINE) if label else None
    output, exit_code = (output, int(status[0])) if status else (report, 0)
    return "" if output == "(empty)" else output, exit_code


def _from_cursor(output: str) -> tuple[str, int | None]:
    try:
        result = json.loads(output)
    except (ValueError, RecursionError):
        result = None
    if not isinstance(result, dict):
        return result if isinstance(result, str) else output, None
    exit_code = result.get("exitCode")
    printed = _streams(result) or text_at(result, "output")
    return printed, exit_code if isinstance(exit_code, int) else None


def _from_rollout(path: str, call: str, output_chars: int) -> int | None:
    """Codex leaves the exit code out of the event, but has just written it to its transcript."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _ROLLOUT_TAIL_BYTES - 8 * output_chars, 0))
            lines = file.read().split(b"\n")
        mark = call.encode()
        for line in reversed(lines):
            if mark in line and b'"item_completed"' in line:
                item = json.loads(line)["payload"]["item"]
                if item["id"] == call and isinstance(item["exit_code"], int):
                    return item["exit_code"]
    except (OSError, ValueError, LookupError, TypeError):
        pass  # nothing promises this layout, and the output can still be judged
    return None
