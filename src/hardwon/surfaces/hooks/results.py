"""How a shell command ended, which every host reports in its own way."""

from __future__ import annotations

import json
import os

_CLAUDE_DETAILS = ("persistedOutputPath", "hiddenRunFailure", "interrupted")
_FAILED_ANYHOW = 2
"""The exit code for a failure that has none. 1 could be a search's way of saying "no match"."""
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
    if host == "gemini" or text_at(payload, "error") or _says_more(response):
        return _from_report(host, payload)
    if host == "cursor":
        return _from_cursor(text_at(payload, "tool_output"))
    if not isinstance(response, str):
        return _streams(response), 0
    call, rollout = text_at(payload, "tool_use_id"), text_at(payload, "transcript_path")
    return response, _from_rollout(rollout, call, len(response)) if response and call else None


def is_failure(command: str, output: str, exit_code: int | None) -> bool:
    """Whether there is an error to look up."""
    if not output.strip():
        return False
    from hardwon.toolchains.quick import may_have_failed

    if not may_have_failed(command, output, exit_code):
        return False
    from hardwon.toolchains.verdicts import FAILED, judge

    return judge(command, output, exit_code) == FAILED


def _streams(response: object) -> str:
    return "\n".join(filter(None, (text_at(response, name) for name in ("stdout", "stderr"))))


def _says_more(response: object) -> bool:
    """Whether Claude Code's answer holds more than a command's whole output."""
    return isinstance(response, dict) and any(map(response.get, _CLAUDE_DETAILS))


def _from_report(host: str, payload: dict[str, object]) -> tuple[str, int | None]:
    """Read by the same code as a transcript is. A command that has not failed gives no output."""
    from hardwon.capture import refusals, shell_reports

    response, transcript = payload.get("tool_response"), text_at(payload, "transcript_path")
    if error := text_at(payload, "error"):
        report = shell_reports.of_claude_error(error)
    elif host == "gemini":
        session = text_at(payload, "session_id")
        report = shell_reports.of_gemini(text_at(response, "llmContent"), transcript, session)
    else:
        assert isinstance(response, dict)
        report = shell_reports.of_claude_success(
            _streams(response),
            transcript,
            saved_to=text_at(response, "persistedOutputPath"),
            hid_failure=bool(response.get("hiddenRunFailure")),
        )
        report.interrupted = response.get("interrupted") is True
    was_refused = report.exit_code is None and refusals.kind(report.output)
    if report.partial or report.interrupted or was_refused:
        return "", 0
    if report.error:
        return report.output, report.exit_code or _FAILED_ANYHOW
    if report.cut:
        from hardwon.toolchains.verdicts import FAILED, judge

        command = text_at(payload.get("tool_input"), "command")
        if judge(command, report.output, report.exit_code, is_cut=True) != FAILED:
            return "", 0
    return report.output, report.exit_code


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
