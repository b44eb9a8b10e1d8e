"""The pi coding agent."""

from __future__ import annotations

import os

from hardwon.hosts import Event, Places, home_path, result_of
from hardwon.hosts.plugins import PluginHost


class Pi(PluginHost):
    name = "pi"
    title = "pi"
    shells = ("bash", "powershell")

    def result(self, event: Event) -> tuple[str, int | None]:
        from hardwon.capture import shell_reports

        report = shell_reports.of_pi(event.text("output"), event.payload.get("is_error") is True)
        return result_of(report, event.command)

    def folder(self) -> str:
        return home_path("PI_CODING_AGENT_DIR", "~/.pi/agent")

    def is_present(self) -> bool:
        """Check only for the folder, since other programs are called `pi` too."""
        return os.path.isdir(self.folder())

    def places(self, project: str | None) -> Places:
        folder = os.path.join(project, ".pi") if project else self.folder()
        plugin = os.path.join(folder, "extensions", "hardwon.js")
        return Places(plugin, os.path.join(folder, "mcp.json"))

    def transcripts(self) -> list[str]:
        usual = os.path.join(self.folder(), "sessions")
        return [usual, home_path("PI_CODING_AGENT_SESSION_DIR", usual)]


HOST = Pi()
