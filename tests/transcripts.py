"""Write transcripts line by line, as Claude Code and Codex do."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def runs_in(memory):
    """Every run with its steps, oldest first."""
    listed = memory.using(project="*").list(kind="run", limit=10_000)
    return [memory.get(run.id) for run in reversed(listed)]


def tasks_in(memory):
    return [run.task for run in runs_in(memory)]


class Transcript:
    def __init__(self, session, folder):
        self.session, self.folder = session, str(folder)
        self.lines = []
        self.now = START
        self._numbers = count(1)

    def wait(self, **time):
        self.now += timedelta(**time)
        return self

    def stamp(self):
        return self.wait(seconds=1).now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def new_id(self, prefix):
        return f"{prefix}{self.session}-{next(self._numbers)}"

    def raw(self, line):
        self.lines.append(line)
        return self

    def task(self, prompt, file="app.py"):
        """A whole small task: an edit, a passing test and a reply."""
        return self.ask(prompt).edit(file).run("pytest", "1 passed").say(f"Changed {file}.")

    def encode(self):
        lines = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in self.lines)
        return "".join(f"{line}\n" for line in lines).encode()

    def save(self, folder, name=None):
        path = folder / (name or f"{self.session}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.encode())
        return path


class Claude(Transcript):
    def __init__(self, session="s1", folder="/gone/shop", **common):
        super().__init__(session, folder)
        self.common = {"isSidechain": False, "gitBranch": "main"} | common
        self._last = self._before_prompt = None

    def line(self, type, **fields):
        parent, self._last = self._last, self.new_id("u")
        line = {"parentUuid": parent, "type": type, "uuid": self._last, "cwd": self.folder}
        return self.raw(
            line | {"sessionId": self.session, "timestamp": self.stamp()} | self.common | fields
        )

    def ask(self, content, **fields):
        if isinstance(content, str):
            self._before_prompt = self._last
        return self.line("user", message={"role": "user", "content": content}, **fields)

    def rewind(self):
        """Go back to just before the last prompt. Its lines stay in the file."""
        self._last = self._before_prompt
        return self

    def blocks(self, *content, **message):
        return self.line("assistant", message={"role": "assistant", "content": content, **message})

    def say(self, text, **message):
        return self.blocks({"type": "text", "text": text}, **message)

    def call(self, tool, given, output="", error=False, **fields):
        id = self.new_id("toolu_")
        self.blocks({"type": "tool_use", "id": id, "name": tool, "input": given})
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": error}
        return self.ask([result], **fields)

    def run(self, command, output="", code=0):
        output = f"Exit code {code}\n{output}" if code else output
        return self.call("Bash", {"command": command}, output, bool(code))

    def edit(self, file, old="tries = 1", new="tries = 3"):
        given = {"file_path": f"{self.folder}/{file}", "old_string": old, "new_string": new}
        return self.call("Edit", given, "The file has been updated.")


class Codex(Transcript):
    def __init__(self, session="t1", folder="/gone/shop", paginated=False, **meta):
        super().__init__(session, folder)
        self.paginated = paginated
        mode = {"history_mode": "paginated"} if paginated else {}
        self.line("session_meta", id=session, cwd=self.folder, **{"source": "cli"} | mode | meta)

    def line(self, kind, /, **payload):
        line = {"timestamp": self.stamp(), "type": kind, "payload": payload}
        return self.raw(line | ({"ordinal": len(self.lines)} if self.paginated else {}))

    def event(self, type, **payload):
        return self.line("event_msg", type=type, **payload)

    def response(self, type, **payload):
        return self.line("response_item", type=type, **payload)

    def item(self, type, **item):
        return self.event("item_completed", item={"type": type, "id": self.new_id("exec-")} | item)

    def message(self, role, text):
        return self.response("message", role=role, content=[{"type": "input_text", "text": text}])

    def ask(self, text, turn=None):
        self.event("task_started", turn_id=turn or self.new_id("turn-")).message("user", text)
        if self.paginated:
            return self.item("UserMessage", content=[{"type": "text", "text": text}])
        return self.event("user_message", message=text)

    def say(self, text):
        self.message("assistant", text)
        if self.paginated:
            return self.item("AgentMessage", content=[{"type": "Text", "text": text}])
        return self.event("agent_message", message=text)

    def call(self, name, arguments, output):
        id = self.new_id("call_")
        self.response("function_call", name=name, call_id=id, arguments=json.dumps(arguments))
        return self.response("function_call_output", call_id=id, output=output)

    def run(self, command, output="", code=0):
        if not self.paginated:
            header = f"Wall time: 0.1 seconds\nProcess exited with code {code}"
            return self.call("exec_command", {"cmd": command}, f"{header}\nOutput:\n{output}")
        return self.script(
            "CommandExecution",
            command=["/bin/bash", "-lc", command],
            status="failed" if code else "completed",
            exit_code=code,
            aggregated_output=output,
        )

    def edit(self, file):
        diff = "@@\n-tries = 1\n+tries = 3\n"
        if self.paginated:
            changes = {f"{self.folder}/{file}": {"type": "update", "unified_diff": diff}}
            return self.script("FileChange", changes=changes, status="completed")
        id, patch = self.new_id("call_"), f"*** Begin Patch\n*** Update File: {file}\n{diff}"
        self.response("custom_tool_call", name="apply_patch", call_id=id, input=patch)
        return self.response("custom_tool_call_output", call_id=id, output="Success.")

    def script(self, type, **item):
        """In code mode, what a script did is known only from the items."""
        id = self.new_id("call_")
        self.response("custom_tool_call", name="exec", call_id=id, input="text(await tools.x())")
        self.item(type, **item)
        return self.response("custom_tool_call_output", call_id=id, output="Script completed")


def paginated_codex(*arguments, **options):
    return Codex(*arguments, paginated=True, **options)


HOSTS = [Claude, Codex, paginated_codex]
