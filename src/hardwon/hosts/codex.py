"""Codex."""

from __future__ import annotations

import json
import os

from hardwon.hosts import STORE_VARIABLES, Event, Host, Places, home_path, streams, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

_ROLLOUT_TAIL_BYTES = 2**18
_VARIABLES = ("HARDWON_PROJECT", "HARDWON_AGENT", "HARDWON_SEMANTIC", "XDG_DATA_HOME", "HF_HOME")


class Codex(Host):
    name = "codex"
    title = "Codex"
    moments = {
        "SessionStart": "start",
        "SubagentStart": "start",
        "UserPromptSubmit": "prompt",
        "PostToolUse": "command",
        "Stop": "turn_end",
        "SessionEnd": "session_end",
    }
    off_switch = (("features", "hooks"), False)
    # Codex hands a server only the variables that are named.
    server_fields = {"env_vars": [*STORE_VARIABLES, *_VARIABLES]}
    reminder = "Codex skips new hooks until you trust them: start codex, and open /hooks."

    def result(self, event: Event) -> tuple[str, int | None]:
        output, call = event.payload.get("tool_response"), event.text("tool_use_id")
        if not isinstance(output, str):
            return streams(output), 0
        return output, _exit_code(event.transcript, call, len(output)) if output and call else None

    def mcp_session(self, meta: Mapping[str, object]) -> str:
        return text_at(meta.get("x-codex-turn-metadata"), "session_id")

    def folder(self) -> str:
        return home_path("CODEX_HOME", "~/.codex")

    def places(self, project: str | None) -> Places:
        folder = os.path.join(project, ".codex") if project else self.folder()
        config = os.path.join(folder, "config.toml")
        return Places(os.path.join(folder, "hooks.json"), config, ("mcp_servers",), config)

    def transcripts(self) -> list[str]:
        return [os.path.join(self.folder(), name) for name in ("sessions", "archived_sessions")]

    def handler(self, event: str, command: str) -> dict[str, object]:
        most_allowed = {"timeout": 3} if event == "SessionEnd" else {}
        return super().handler(event, command) | most_allowed

    def trusts(
        self, places: Places, positions: Sequence[tuple[str, object]], read: Callable[[str], Any]
    ) -> bool:
        """The user's settings list each trusted hook as `file:event_name:group:place`."""
        trusted = set()
        for key in read(self.places(None).servers).get(["hooks", "state"]) or {}:
            file, *position = str(key).rsplit(":", 3)
            if os.path.realpath(file) == os.path.realpath(places.hooks):
                trusted.add(":".join(position[:2]).replace("_", ""))
        return all(f"{event.lower()}:{group}" in trusted for event, group in positions)


def _exit_code(rollout: str, call: str, output_chars: int) -> int | None:
    """Read a call's exit code from the end of the transcript, since the event lacks it."""
    if not os.path.isfile(rollout):
        return None
    try:
        with open(rollout, "rb") as file:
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


HOST = Codex()
