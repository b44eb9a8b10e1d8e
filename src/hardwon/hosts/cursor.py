"""Cursor. Its events are as the hook runner in `@cursor/sdk` 1.5.3 sends them."""

from __future__ import annotations

import os

from hardwon.hosts import (
    UNKNOWN_FAILURE_CODE,
    Event,
    Host,
    Places,
    home_path,
    json_in,
    streams,
    text_at,
)


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    moments = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "postToolUse": "command",
        "postToolUseFailure": "command",
        "afterFileEdit": "other",
        "afterAgentResponse": "other",
        "preCompact": "compaction",
        "stop": "turn_end",
        "sessionEnd": "session_end",
    }
    shells = ("Shell",)
    flat = True
    server_fields = {"type": "stdio"}
    needs_event_log = True

    def event(self, payload: dict[str, object]) -> Event | None:
        if event := super().event(payload):
            event.session = event.text("conversation_id")[:200] or event.session
            event.transcript = ""  # it holds no results
            # Cursor starts a user's hooks in its own folder.
            roots = payload.get("workspace_roots")
            if isinstance(roots, list) and roots and isinstance(roots[0], str):
                # On Windows a root may be spelled as in a URL: /c:/code/shop.
                event.folder = roots[0].removeprefix("/") if roots[0][2:4] == ":/" else roots[0]
        return event

    def result(self, event: Event) -> tuple[str, int | None]:
        if _ending(event) in ("interrupted", "permission_denied"):
            return "", 0
        output, exit_code = _printed(event)
        return output, UNKNOWN_FAILURE_CODE if _ending(event) else exit_code

    def log_entry(self, event: Event) -> dict[str, object]:
        if event.name == "beforeSubmitPrompt":
            return {"prompt": event.prompt, "folder": event.folder}
        if event.name == "afterAgentResponse":
            return {"reply": event.text("text")}
        if event.name == "afterFileEdit":
            edits = event.payload.get("edits")
            edits = edits if isinstance(edits, list) else []
            old = "\n".join(text_at(edit, "old_string") for edit in edits)
            new = "\n".join(text_at(edit, "new_string") for edit in edits)
            return {"file": event.text("file_path"), "removed": old, "added": new}
        if event.name == "stop":
            return {"ending": event.text("status")}
        if event.name in ("postToolUse", "postToolUseFailure"):
            output, exit_code = _printed(event)
            entry = {"command": event.command, "output": output, "exit_code": exit_code}
            return {**entry, "ending": _ending(event)}
        return {}

    def reply(self, event: Event, text: str) -> object:
        go_on = {"continue": True} if event.moment == "prompt" else {}
        return {"additional_context": text, **go_on}

    def transcripts(self) -> list[str]:
        from hardwon.capture import event_logs

        return [event_logs.folder()]

    def folder(self) -> str:
        return home_path(None, "~/.cursor")

    def places(self, project: str | None) -> Places:
        folder = os.path.join(project, ".cursor") if project else self.folder()
        return Places(os.path.join(folder, "hooks.json"), os.path.join(folder, "mcp.json"))

    def handler(self, event: str, command: str) -> dict[str, object]:
        return {"command": command, "timeout": 60}


def _printed(event: Event) -> tuple[str, int | None]:
    """A command's output and exit code. Cursor gives no exit code with a failure."""
    if event.name == "postToolUseFailure":
        return event.text("error_message"), None
    output = event.text("tool_output")
    result = json_in(output)
    if not isinstance(result, dict):
        return result if isinstance(result, str) else output, None
    exit_code = result.get("exitCode")
    printed = streams(result) or text_at(result, "output")
    return printed, exit_code if isinstance(exit_code, int) else None


def _ending(event: Event) -> str | None:
    """How a command went wrong: error, timeout, permission_denied or interrupted."""
    if event.name != "postToolUseFailure":
        return None
    if event.payload.get("is_interrupt"):
        return "interrupted"
    return event.text("failure_type") or "error"


HOST = Cursor()
