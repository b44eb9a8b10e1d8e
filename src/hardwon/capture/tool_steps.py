"""Turn a tool call into a step, whatever the host calls its tools."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from hardwon.capture.events import Call, unpacked
from hardwon.core import limits
from hardwon.records import Step
from hardwon.text import markers
from hardwon.text.secrets import NEARBY_CHARS, is_safe_cut, scrub
from hardwon.text.shorten import clip
from hardwon.toolchains import commands, failures
from hardwon.toolchains.command_line import parts

CHANGE_CHARS = 600

_SCANNED_CHARS = 100_000


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SHELLS = _word_set(
    """bash shell sh powershell exec exec_command shell_command local_shell container.exec terminal
    run_shell_command run_command run_terminal_cmd execute_bash execute_command bash_command"""
)
_EDITORS = _word_set(
    """edit multiedit write notebookedit apply_patch patch replace write_file edit_file create_file
    create str_replace str_replace_editor str_replace_based_edit_tool file_editor write_to_file"""
)
_VIEWERS = _word_set("lsp view_image google_web_search list_mcp_resources read_mcp_resource")
_BOOKKEEPING = _word_set(
    """todowrite todoread write_todos update_plan taskcreate taskupdate tasklist taskget toolsearch
    enterplanmode schedulewakeup close_agent think mark_task_complete"""
)
# OpenCode 2, pi and OpenClaw reach an MCP server's tools only through one of these.
_CALLERS = _word_set("execute codemode tool_call")
_COMMAND = ("command", "cmd", "keystrokes", "script")
_FILE = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "file", "filename")
_SUBJECT = ("pattern", "query", "url", "description", "skill", "message", "plan")
_OLD = ("old_string", "oldString", "old_str", "oldText", "old_text")
_NEW = ("new_string", "newString", "new_str", "newText", "new_text")
_CONTENT = ("content", "file_text", "new_source", "text")
_SETTINGS_AND_TABLES = (
    ".yaml",
    ".yml",
    ".json",
    ".jsonc",
    ".tf",
    ".tfvars",
    ".xml",
    ".plist",
    ".config",
    ".csv",
    ".tsv",
)
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"
_CHANGED = r"(?m)^([+-])(?!\+\+ |-- )(.*)"
_OUR_TOOL = r"(?:^|__|^mcp_)hardwon[_.]"


def step_for(call: Call, patterns: Sequence[str] = ()) -> Step | None:
    r"""The step for a call, still without output. None for bookkeeping and hardwon's own tools.

    >>> step = step_for(Call("Edit", {"path": "a.py", "old_string": "x=1", "new_string": "x=2"}))
    >>> step.action, step.role, step.change
    ('Edit a.py', 'edit', '- x=1\n+ x=2')
    """
    name = call.tool.lower()
    if name in _BOOKKEEPING or _is_our_tool(name):
        return None
    if name in _CALLERS and "agent_memory_" in str(call.arguments):
        return None
    given = unpacked(call.arguments)
    named = given if isinstance(given, dict) else {}
    if name in SHELLS and (line := _command_line(given)):
        if "*** Begin Patch" in line and "apply_patch" in line[:300]:
            return _patch(call.tool, line, patterns)
        if "hardwon" in line and not (line := _without_ours(line)):
            return None
        step = Step(head(line, limits.STEP_ACTION_CHARS, patterns), tool=call.tool)
        step.role = commands.role(step.action)
        if step.role in ("edit", "command"):
            step.files = commands.edited_files(step.action)
        return step
    file = _first_text(named, _FILE)
    if name in _EDITORS and named.get("command") != "view":
        patch = (
            given if isinstance(given, str) else _first_text(named, ("input", "patch", "patchText"))
        )
        if "*** " in patch:
            return _patch(call.tool, patch, patterns)
        if file:
            change = head(_changed_lines(file, named), CHANGE_CHARS, patterns)
            action = head(f"{call.tool} {file}", limits.STEP_ACTION_CHARS, patterns)
            return Step(action, tool=call.tool, role="edit", files=[file], change=change)
    subject = " ".join(filter(None, (_first_text(named, _SUBJECT), file))) or _as_text(given)
    looks = name in _VIEWERS or name in _EDITORS or commands.role(name) == "look"
    action = head(f"{call.tool} {subject}".strip(), 500, patterns)
    return Step(action, tool=call.tool, role="look" if looks else "other")


def is_shell(step: Step) -> bool:
    return (step.tool or "").lower() in SHELLS


def may_be_command(step: Step) -> bool:
    """Whether a step's role is ``command``, or it has no role and no tool other than a shell."""
    return step.role == "command" if step.role else not step.tool or is_shell(step)


def is_ours(action: str) -> bool:
    """Whether the action runs hardwon or calls one of its tools."""
    if "hardwon" not in action and "agent_memory_" not in action:
        return False
    calls = _is_our_tool(action.partition(" ")[0])
    return calls or any(part.program == "hardwon" for part in parts(action))


def _is_our_tool(name: str) -> bool:
    return "agent_memory_" in name or ("hardwon" in name and bool(re.search(_OUR_TOOL, name)))


def shorten_output(
    output: str, most: int, patterns: Sequence[str] = (), scanned: int = _SCANNED_CHARS
) -> str:
    """Shorten an output to `most` characters, keeping its start, its end and its error lines.

    Only `scanned` characters at each end are read. Secrets are removed before the cut, since half
    of one would not be recognised.
    """
    if len(output) <= most:
        return output
    if len(output) > 2 * scanned and not patterns and "PRIVATE KEY" not in output:
        # Whole lines, within which a built-in secret is recognised.
        start = output[: output.find("\n", scanned) + 1 or None]
        end = output[output.rfind("\n", 0, -scanned) + 1 :]
        if len(start) + len(end) < len(output):
            output = f"{start}[…]\n{end}"
    return failures.shorten(scrub(output, patterns), most)


def head(text: str, most: int, patterns: Sequence[str] = ()) -> str:
    """The first `most` characters of a text or fewer, cut so that no partial secret is left."""
    text = markers.strip(text)
    if len(text) <= most:
        return text
    # Most built-in secrets are recognised within their line, or by a key block's opening.
    end = -1 if patterns else text.rfind("\n", most * 2 // 3, most - 1)
    if end > 0 and is_safe_cut(text, end):
        return f"{text[:end]}\n…"
    end = -1 if patterns else text.find("\n", most)
    if end > 0 and not is_safe_cut(text, end):
        end = text.find("\n", end + NEARBY_CHARS)
    kept = scrub(text if end < 0 else text[:end], patterns)
    return clip(kept if end < 0 else f"{kept}\n…", most)


def _first_text(named: Mapping[str, Any], names: Sequence[str]) -> str:
    """The first of the arguments `names` that holds text; else empty."""
    for name in names:
        if (value := named.get(name)) and isinstance(value, str):
            return value
    return ""


def _as_text(given: Any) -> str:
    if not given or isinstance(given, str):
        return given or ""
    return json.dumps(given, ensure_ascii=False, default=str)


def _command_line(given: Any) -> str:
    """The command in a shell tool's arguments.

    >>> _command_line({"command": ["bash", "-lc", "make test"]})
    'make test'
    """
    if isinstance(given, dict):
        given = next((given[name] for name in _COMMAND if given.get(name)), None)
    if isinstance(given, list):
        words = [str(word) for word in given]
        wrapped = words[1:-1] in (["-lc"], ["-c"], ["-Command"], ["-NoProfile", "-Command"])
        given = words[-1] if wrapped else shlex.join(words)
    return given.strip() if isinstance(given, str) else ""


def _without_ours(line: str) -> str:
    """The line, or empty if it only runs hardwon: its arguments may be a note, forgotten later."""
    if not is_ours(line):
        return line
    others = [part for part in parts(line) if part.program != "hardwon"]
    return line if any(commands.part_role(part) == "command" for part in others) else ""


def _patch(tool: str, patch: str, patterns: Sequence[str]) -> Step:
    """The edit step for a patch in the ``apply_patch`` format."""
    files = list(dict.fromkeys(name.strip() for name in re.findall(_PATCHED, patch)))
    _, *sections = re.split(_PATCHED, patch[:_SCANNED_CHARS])
    gists = {
        name.strip(): _gist(re.findall(_CHANGED, _scrubbed(name.strip(), lines)))
        for name, lines in zip(sections[::2], sections[1::2], strict=True)
    }
    most = max(CHANGE_CHARS // 3, CHANGE_CHARS // max(len(gists), 1))
    change = "\n".join(
        (f"@ {name}\n" if len(gists) > 1 else "") + head(gist, most, patterns)
        for name, gist in gists.items()
        if gist
    )
    action = head(f"apply_patch {' '.join(files)}", limits.STEP_ACTION_CHARS, patterns)
    change = head(change, limits.STEP_OUTPUT_CHARS, patterns)
    return Step(action, tool=tool, role="edit", files=files, change=change)


def _changed_lines(file: str, named: Mapping[str, Any]) -> str:
    """The lines that an edit removes and adds, without those that it only repeats."""
    edits = named.get("edits")
    changed: list[tuple[str, str]] = []
    for edit in edits if isinstance(edits, list) else [named]:
        if isinstance(edit, dict):
            old = _scrubbed(file, _first_text(edit, _OLD)[:_SCANNED_CHARS]).split("\n")
            new = _scrubbed(file, _first_text(edit, _NEW + _CONTENT)[:_SCANNED_CHARS]).split("\n")
            same = set(old).intersection(new)
            changed += [("-", line) for line in old if line not in same]
            changed += [("+", line) for line in new if line not in same]
    return _gist(changed)


def _scrubbed(file: str, text: str) -> str:
    """Remove secrets from settings or a table now: the gist may drop the line that names one."""
    return scrub(text) if file.endswith(_SETTINGS_AND_TABLES) else text


def _gist(changed: Sequence[tuple[str, str]]) -> str:
    """The first few removed and added lines. Each has a limit, so neither crowds out the other."""
    if "PRIVATE KEY" in "".join([line for _, line in changed]):
        return ""  # with signs before its lines, the block would no longer be recognised
    left = {"-": 4, "+": 10}
    lines = []
    for sign, line in changed:
        if left[sign] and (line := line.strip()):
            left[sign] -= 1
            lines.append(f"{sign} {line}")
    return "\n".join(lines)
