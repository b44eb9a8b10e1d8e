"""GitHub Copilot CLI. It is hooked by Claude Code's event names, which its payloads then state."""

from __future__ import annotations

import os

from hardwon.hosts import Event, Host, Places, home_path, matching, result_of, size_of, text_at

_LAST_LINE_BYTES = 2**14


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    moments = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PostToolUse": "command",  # whatever the exit code
        "PreCompact": "compaction",
        "Stop": "turn_end",
        "SessionEnd": "session_end",
    }
    shells = ("Bash", "PowerShell", "read_bash", "read_powershell")
    flat = True
    server_fields = {"type": "stdio", "tools": ["*"]}
    off_switch = (("disableAllHooks",), True)

    def event(self, payload: dict[str, object]) -> Event | None:
        if event := super().event(payload):
            if event.subagent:  # it has a session id of its own, and a prompt but no start
                event.session = event.text("parent_agent_id")[:200] or event.session
                event.is_first, event.source = event.moment == "prompt", "resume"
            if event.session and not event.transcript:
                event.transcript = self._transcript(os.path.basename(event.session))
        return event

    def result(self, event: Event) -> tuple[str, int | None]:
        from hardwon.capture import shell_reports

        text = text_at(event.payload.get("tool_result"), "text_result_for_llm")
        return result_of(shell_reports.of_copilot(text), event.command)

    def has_saved_turn(self, event: Event) -> bool:
        # It saves its log after a pause of 100 ms, and the log tells of this very hook.
        if not (size := size_of(event.transcript)):
            return False
        with open(event.transcript, "rb") as log:
            log.seek(max(size - _LAST_LINE_BYTES, 0))
            last = log.read().rstrip().rpartition(b"\n")[2]
        return b'"hook.start"' in last and b'"agentStop"' in last

    def reply(self, event: Event, text: str) -> object:
        return {"additionalContext": text}

    def folder(self) -> str:
        return home_path("COPILOT_HOME", "~/.copilot")

    def places(self, project: str | None) -> Places:
        folder = os.path.join(project, ".github") if project else self.folder()
        return Places(
            os.path.join(folder, "hooks", "hardwon.json"),
            os.path.join(folder, "mcp.json" if project else "mcp-config.json"),
            settings=os.path.join(self.folder(), "settings.json"),
        )

    def transcripts(self) -> list[str]:
        # Beside each log lie plans, checkpoints and whatever files the agent has made.
        return matching(self.folder(), "session-state", "*", "events.jsonl")

    def _transcript(self, session: str) -> str:
        return os.path.join(self.folder(), "session-state", session, "events.jsonl")

    def handler(self, event: str, command: str) -> dict[str, object]:
        return {"type": "command", "command": command, "timeoutSec": 60}


HOST = Copilot()
