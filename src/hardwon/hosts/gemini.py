"""Gemini CLI."""

from __future__ import annotations

import os

from hardwon.hosts import Event, Host, Places, home_path, matching, result_of, size_of, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from hardwon.store.queries.sessions import Session

_SEARCHED_AGAIN_BYTES = 2**18
"""Searching this much once more is quicker than writing down how far the search got."""


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    moments = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterTool": "command",
        "AfterAgent": "turn_end",
        "SessionEnd": "session_end",
    }
    shells = ("run_shell_command",)
    off_switch = (("hooksConfig", "enabled"), False)
    # Gemini CLI keeps what looks like a secret from a server, unless its entry names it.
    server_fields = {"env": {"HARDWON_STORE": "$HARDWON_STORE", "PGPASSWORD": "$PGPASSWORD"}}

    def result(self, event: Event) -> tuple[str, int | None]:
        from hardwon.capture import shell_reports

        text = text_at(event.payload.get("tool_response"), "llmContent")
        report = shell_reports.of_gemini(text, event.transcript, event.session or "")
        return result_of(report, event.command)

    def orientation_due(
        self, event: Event, noted: Callable[[], Session]
    ) -> tuple[str | None, dict[str, object]]:
        """Orient with the first prompt, and with the next one after each compaction summary.

        Gemini CLI glues what a hook says at the start to the user's prompt, and then loses that
        prompt on resume. Its `PreCompress` event fires whether or not anything is compressed.
        """
        if not event.session:
            return super().orientation_due(event, noted)
        size = size_of(event.transcript)
        if event.moment == "start":
            due = "resume" if event.source == "resume" else "start"
            return None, {"due": due, "bytes_searched": size}
        if event.moment != "prompt":
            return None, {}
        session = noted()
        if session.due:
            return session.due, {"due": None, "bytes_searched": size}
        if size > session.bytes_searched and _has_summary(event.transcript, session.bytes_searched):
            return "compact", {"bytes_searched": size}
        near = 0 <= size - session.bytes_searched < _SEARCHED_AGAIN_BYTES
        return None, {} if near else {"bytes_searched": size}

    def folder(self) -> str:
        return home_path("GEMINI_CLI_HOME", "~", ".gemini")

    def places(self, project: str | None) -> Places:
        folder = os.path.join(project, ".gemini") if project else self.folder()
        settings = os.path.join(folder, "settings.json")
        return Places(settings, settings, settings=settings)

    def transcripts(self) -> list[str]:
        # Beside the chats lie checkpoints, which repeat them, and whatever tools have downloaded.
        in_macos_sandbox = home_path("GEMINI_CLI_HOME", "~", ".cache", ".gemini")
        folders = (self.folder(), in_macos_sandbox)
        return [chats for folder in folders for chats in matching(folder, "tmp", "*", "chats")]

    def variable_in(self, command: str) -> str:
        """Gemini CLI expands its own variables, and all that are set, before the shell runs."""
        import re

        for found in re.finditer(r"\$\{?(\w+)", command, re.ASCII):
            if found[1] in os.environ or found[1].startswith(("GEMINI_", "CLAUDE_PROJECT_DIR")):
                return found[0]
        return ""

    def has_plugin(self, read: Callable[[str], Any]) -> bool:
        return os.path.isdir(os.path.join(self.folder(), "extensions", "hardwon"))

    def handler(self, event: str, command: str) -> dict[str, object]:
        milliseconds = 60_000
        return {"name": "hardwon", **super().handler(event, command), "timeout": milliseconds}


def _has_summary(path: str, start: int) -> bool:
    """Whether the transcript has a compaction summary after byte `start`."""
    with open(path, "rb") as file:
        file.seek(start)
        return any(
            b'"type":"user"' in line[:200]
            and b"</state_snapshot>" in line
            and b'"functionResponse"' not in line
            for line in file
        )


HOST = Gemini()
