"""OpenClaw. Our plugin leaves the memory slot to OpenClaw's own memory."""

from __future__ import annotations

import os

from hardwon.hosts import Event, Places, home_path, matching, result_of
from hardwon.hosts.plugins import PluginHost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from hardwon.store.queries.sessions import Session

_ID = "hardwon"
_DATABASE = os.path.join("agent", "openclaw-agent.sqlite")
_EARLIER_HOMES = ("~/.clawdbot", "~/.moltbot")
_PATHS = ("plugins", "load", "paths")
_ALLOWED = ("plugins", "allow")
_ENTRY = ("plugins", "entries", _ID)


class OpenClaw(PluginHost):
    name = "openclaw"
    title = "OpenClaw"
    moments = {"start": "start", **PluginHost.moments}
    shells = ("exec", "process")
    keeps_briefings = False
    has_database = True
    reads_json5 = True
    has_project_scope = False
    off_switch = (("plugins", "enabled"), False)
    reminder = "A running OpenClaw loads the plugin after `openclaw gateway restart`."
    plugin_files = {
        "package.json": {
            "name": _ID,
            "private": True,
            "type": "module",
            "openclaw": {"extensions": ["./index.js"]},
        },
        "openclaw.plugin.json": {
            "id": _ID,
            "activation": {"onStartup": True},
            "contracts": {"agentToolResultMiddleware": ["openclaw"]},
            "configSchema": {"type": "object", "additionalProperties": False},
        },
    }

    def event(self, payload: dict[str, object]) -> Event | None:
        event = super().event(payload)
        if event and event.session and (agent := os.path.basename(event.text("agent"))):
            folder = os.path.join(self.folder(), "agents", agent)
            event.transcript = os.path.join(folder, _DATABASE)
            if not os.path.exists(event.transcript):  # an older release
                file = os.path.basename(event.session) + ".jsonl"
                event.transcript = os.path.join(folder, "sessions", file)
        return event

    def result(self, event: Event) -> tuple[str, int | None]:
        from hardwon.capture import shell_reports

        is_poll = event.text("tool_name") == "process"
        read = shell_reports.of_openclaw_poll if is_poll else shell_reports.of_pi
        is_error, details = event.payload.get("is_error") is True, event.payload.get("details")
        return result_of(read(event.text("output"), is_error, details), event.command)

    def orientation_due(
        self, event: Event, noted: Callable[[], Session]
    ) -> tuple[str | None, dict[str, object]]:
        """Orient only when the plugin asks. The plugin keeps the text in the system prompt."""
        return (event.source or "start" if event.moment == "start" else None), {}

    def folder(self) -> str:
        profile = os.environ.get("OPENCLAW_PROFILE", "default")
        name = ".openclaw" if profile in ("", "default") else f".openclaw-{profile}"
        return home_path("OPENCLAW_STATE_DIR", home_path("OPENCLAW_HOME", "~", name))

    def places(self, project: str | None) -> Places:
        settings = home_path("OPENCLAW_CONFIG_PATH", os.path.join(self.folder(), "openclaw.json"))
        plugin = os.path.join(self.folder(), "hardwon-plugin", "index.js")
        return Places(plugin, settings, ("mcp", "servers"), settings)

    def transcripts(self) -> list[str]:
        homes = [self.folder(), *map(os.path.expanduser, _EARLIER_HOMES)]
        kinds = ("sessions", _DATABASE)
        return [path for kind in kinds for h in homes for path in matching(h, "agents", "*", kind)]

    def enable(self, settings: Any, plugin: str) -> None:
        folder, paths = os.path.dirname(plugin), _list_setting(settings, _PATHS)
        if folder not in paths:
            settings.set([*_PATHS, len(paths)], folder)
        # With no list every plugin is allowed, so creating one would block the others.
        if (allowed := _list_setting(settings, _ALLOWED)) and _ID not in allowed:
            settings.set([*_ALLOWED, len(allowed)], _ID)
        settings.set([*_ENTRY, "enabled"], True)
        settings.set([*_ENTRY, "hooks", "allowConversationAccess"], True)

    def disable(self, settings: Any, plugin: str) -> None:
        if settings.get(_ENTRY) is not None:
            settings.remove(_ENTRY)
        # An empty list would allow every plugin, so the last entry stays.
        if len(allowed := _list_setting(settings, _ALLOWED)) > 1 and _ID in allowed:
            settings.remove([*_ALLOWED, allowed.index(_ID)])
        if (folder := os.path.dirname(plugin)) in (paths := _list_setting(settings, _PATHS)):
            settings.remove([*_PATHS, paths.index(folder)])


def _list_setting(settings: Any, path: tuple[str, ...]) -> list[object]:
    values = settings.get(path)
    if not isinstance(values, list | None):
        raise ValueError(f"{'.'.join(path)!r} should be a list")
    return values or []


HOST = OpenClaw()
