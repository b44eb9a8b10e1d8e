"""One module a host, found by its name: `claude-code` is the `HOST` of `claude_code.py`.

A hook imports this package and one of its modules at every event. So they import nothing else
before it is needed, and their paths are plain strings.
"""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from hardwon.capture.shell_reports import ShellReport
    from hardwon.store.queries.sessions import Session

UNKNOWN_FAILURE_CODE = 2
"""The exit code for a failure that has none. 1 could be a search's way of saying "no match"."""

STORE_VARIABLES = (
    *("HARDWON_STORE", "PGPASSWORD", "PGPASSFILE", "PGSERVICE", "PGSERVICEFILE", "PGUSER"),
    *("PGHOST", "PGPORT", "PGDATABASE", "PGSSLMODE", "PGSSLCERT", "PGSSLKEY", "PGSSLROOTCERT"),
)
"""Variables that the MCP server may need for its store. Some hosts pass only those named."""


class Places:
    """The files of one host, for the user or for one project."""

    def __init__(
        self,
        hooks: str,
        servers: str,
        servers_key: tuple[str, ...] = ("mcpServers",),
        settings: str | None = None,
    ) -> None:
        self.hooks, self.servers, self.servers_key = hooks, servers, servers_key
        self.settings = settings
        """The file with the switch that turns all hooks off."""


class Event:
    """One call of a hook. It is read in Claude Code's layout, which most hosts have copied."""

    def __init__(self, host: Host, name: str, payload: dict[str, object]) -> None:
        self.host, self.name, self.payload = host, name, payload
        self.moment = host.moments[name]
        self.session = self.text("session_id")[:200] or None
        self.subagent = self.text("agent_id")[:200]
        """A subagent is part of the session, but has a context of its own."""
        self.is_first = self.moment == "start"
        """Whether this is the first event that can add text to a new or resumed context."""
        self.folder = self.text("cwd") or None
        path = self.text("transcript_path")
        self.transcript = path and os.path.abspath(os.path.expanduser(path))
        self.source = self.text("source")
        """Why a session starts: resume, compact, or anything else for a new one."""
        self.prompt = self.text("prompt")
        self.command = text_at(payload.get("tool_input"), "command")
        self.output = ""
        """What the command printed, once `has_failed` has been asked."""
        self.store: str | None = None
        self.project: str | None = None
        """This and `store` come from the hook's command line."""

    def text(self, name: str) -> str:
        return text_at(self.payload, name)

    def has_failed(self) -> bool:
        """Whether the event's command failed with an error worth looking up."""
        self.output, exit_code = self.host.result(self)
        return is_failure(self.command, self.output, exit_code)


class Host:
    """All that hardwon knows about one coding agent. The defaults are what most hosts do."""

    name: str
    title: str
    program = ""
    """The command that starts it, if that is not its `name`."""

    # Its events

    moments: Mapping[str, str]
    """The events that are hooked, each with its moment: start, prompt, command, turn_end,
    session_end, compaction if no start follows one, or other."""
    keeps_briefings = True
    """Whether text that was added to a prompt stays in the model's context in later turns."""
    shells: tuple[str, ...] = ("Bash",)
    """Its tools that run a command."""

    def event(self, payload: dict[str, object]) -> Event | None:
        """Read a hook's payload. None if it is an event that hardwon does not answer."""
        name = text_at(payload, "hook_event_name")
        if name not in self.moments:
            return None
        if self.moments[name] == "command" and payload.get("tool_name") not in self.shells:
            return None
        return Event(self, name, payload)

    def result(self, event: Event) -> tuple[str, int | None]:
        """A command's output, and its exit code if that can be known."""
        raise NotImplementedError

    def orientation_due(
        self, event: Event, noted: Callable[[], Session]
    ) -> tuple[str | None, dict[str, object]]:
        """Why to orient the agent now (start, resume, compact or None), and changes to its session.

        `noted` fetches the session as earlier events left it.
        """
        if event.moment == "compaction":
            return None, {} if event.subagent else {"due": "compact"}
        if event.moment == "prompt" and not event.subagent and (due := noted().due):
            return due, {"due": None}
        if not event.is_first:
            return None, {}
        return event.source if event.source in ("compact", "resume") else "start", {}

    def has_saved_turn(self, event: Event) -> bool:
        """At a turn's end, whether the transcript holds all of it yet."""
        return True

    needs_event_log = False
    """Whether its runs are learned from its events, because its transcripts hold too little."""

    def log_entry(self, event: Event) -> dict[str, object]:
        """What to write of an event in the session's log, for the host's reader. May be empty."""
        return {}

    def reply(self, event: Event, text: str) -> object:
        """The JSON that adds `text` to the model's context."""
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}

    def present_session(self) -> str:
        """The host's current session id, if this host started the MCP server."""
        return ""

    def mcp_session(self, meta: Mapping[str, object]) -> str:
        """The session that a request to the MCP server names, if it comes from this host."""
        return ""

    # Its files

    def folder(self) -> str:
        """Where it keeps the user's settings."""
        raise NotImplementedError

    def places(self, project: str | None) -> Places:
        """The files to edit for the user, or for the repository at `project`."""
        raise NotImplementedError

    has_database = False
    """Whether it keeps all its sessions in one SQLite file."""

    def transcripts(self) -> list[str]:
        """The folders or files in which it keeps its sessions. They need not exist."""
        return []

    def has_plugin(self, read: Callable[[str], Any]) -> bool:
        """Whether the user has added hardwon as its plugin. `read` gives a settings file."""
        return False

    def is_present(self) -> bool:
        """Whether the host seems to be installed on this machine."""
        import shutil

        return os.path.isdir(self.folder()) or shutil.which(self.program or self.name) is not None

    # Its settings

    flat = False
    """Whether handlers stand directly under their event, not in groups."""
    reads_json5 = False
    """Whether its settings may have bare names, single quotes and trailing commas."""
    has_project_scope = True
    off_switch: tuple[tuple[str, ...], bool] | None = None
    """The setting, and the value of it, that turns all hooks off."""
    shares_project_files = True
    """Whether a project's settings are in files that a team would commit."""
    server_fields: Mapping[str, object] = {}
    """What the MCP server's entry needs besides its command and arguments."""
    reminder = ""
    """What the user still has to do after `install`."""

    def handler(self, event: str, command: str) -> dict[str, object]:
        """The entry that runs `command`. Our own deadlines come well before its timeout."""
        return {"type": "command", "command": command, "timeout": 60}

    def variable_in(self, command: str) -> str:
        """A `$NAME` in the command that the host would expand despite any quotes, if any."""
        return ""

    def server(self, words: Sequence[str]) -> dict[str, object]:
        """The entry that starts the MCP server."""
        return {"command": words[0], "args": list(words[1:]), **self.server_fields}

    def trusts(
        self, places: Places, positions: Sequence[tuple[str, object]], read: Callable[[str], Any]
    ) -> bool:
        """Whether it will run our handlers, each given by its event and its position there.

        `read` gives the content of a settings file. If this is false, `doctor` shows `reminder`.
        """
        return True


def names() -> list[str]:
    files = os.listdir(os.path.dirname(__file__))
    modules = (file[:-3] for file in files if file.endswith(".py") and not file.startswith("_"))
    return sorted(module.replace("_", "-") for module in modules)


def named(name: str) -> Host:
    """The host with one of `names()`."""
    host: Host = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["HOST"]).HOST
    return host


def every_host() -> list[Host]:
    return [named(name) for name in names()]


def text_at(value: object, name: str) -> str:
    """The text under `name`, or nothing if `value` has another shape than expected."""
    found = value.get(name) if isinstance(value, dict) else None
    return found if isinstance(found, str) else ""


def json_in(text: str) -> object:
    """The value that a field holds as JSON text, or None."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def streams(response: object) -> str:
    """The `stdout` and `stderr` of a tool's response, joined."""
    return "\n".join(filter(None, (text_at(response, name) for name in ("stdout", "stderr"))))


def home_path(variable: str | None, default: str, *parts: str) -> str:
    """A path below the folder that an environment variable names, or else below `default`."""
    folder = os.path.expanduser((variable and os.environ.get(variable)) or default)
    return os.path.join(os.path.abspath(folder), *parts)


def matching(folder: str, *pattern: str) -> list[str]:
    """The sorted paths below `folder` that match a glob pattern, given in parts."""
    from glob import escape, glob

    return sorted(glob(os.path.join(escape(folder), *pattern)))


def size_of(transcript: str) -> int:
    """0 if there is no such file: a host names its transcript before it makes it."""
    return os.path.getsize(transcript) if os.path.isfile(transcript) else 0


def result_of(report: ShellReport, command: str) -> tuple[str, int | None]:
    """Turn a `ShellReport` into output and exit code. An unfinished command gives ("", 0)."""
    from hardwon.capture import refusals

    was_refused = report.exit_code is None and refusals.kind(report.output)
    if report.partial or report.interrupted or was_refused:
        return "", 0
    if report.error:
        return report.output, report.exit_code or UNKNOWN_FAILURE_CODE
    if report.cut:
        from hardwon.toolchains.verdicts import FAILED, judge

        if judge(command, report.output, report.exit_code, is_cut=True) != FAILED:
            return "", 0
    return report.output, report.exit_code


def is_failure(command: str, output: str, exit_code: int | None) -> bool:
    """Whether there is an error to look up."""
    if not output.strip():
        return False
    from hardwon.toolchains.quick import may_have_failed

    if not may_have_failed(command, output, exit_code):
        return False
    from hardwon.toolchains.verdicts import FAILED, judge

    return judge(command, output, exit_code) == FAILED
