"""OpenCode, in both major versions. They share their folders, their database and our plugin."""

from __future__ import annotations

import os

from hardwon.hosts import Event, Places, home_path, matching, result_of
from hardwon.hosts.plugins import PluginHost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class OpenCode(PluginHost):
    name = "opencode"
    title = "OpenCode"
    shells = ("bash", "shell")
    has_database = True
    reads_json5 = True

    def event(self, payload: dict[str, object]) -> Event | None:
        event = super().event(payload)
        if event and event.moment != "command":
            event.transcript = max(_databases(), key=_last_written, default="")
        return event

    def result(self, event: Event) -> tuple[str, int | None]:
        from hardwon.capture import shell_reports

        code = event.payload.get("exit_code")
        report = shell_reports.of_opencode(event.text("output"), code)
        return result_of(report, event.command)

    def folder(self) -> str:
        return home_path("XDG_CONFIG_HOME", "~/.config", "opencode")

    def places(self, project: str | None) -> Places:
        folder = os.path.join(project, ".opencode") if project else self.folder()
        settings = os.path.join(folder, "opencode.json")
        if os.path.exists(settings + "c") and not os.path.exists(settings):
            settings += "c"
        return Places(os.path.join(folder, "plugins", "hardwon.js"), settings, ("mcp",))

    def transcripts(self) -> list[str]:
        return [*_databases(), os.path.join(_data_folder(), "storage", "session")]

    def server(self, words: Sequence[str]) -> dict[str, object]:
        return {"type": "local", "command": list(words)}


def _data_folder() -> str:
    return home_path("XDG_DATA_HOME", "~/.local/share", "opencode")


def _databases() -> list[str]:
    """OpenCode's databases: one for each release channel, unless OPENCODE_DB names one."""
    if chosen := os.environ.get("OPENCODE_DB"):
        return [os.path.join(_data_folder(), chosen)]
    return matching(_data_folder(), "opencode.db") + matching(_data_folder(), "opencode-*.db")


def _last_written(database: str) -> float:
    files = filter(os.path.exists, (database, database + "-wal"))
    return max(map(os.path.getmtime, files), default=0)


HOST = OpenCode()
