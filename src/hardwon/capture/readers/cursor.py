"""Cursor's sessions, as its hooks wrote them down. Its own transcripts hold no tool's result."""

from collections.abc import Iterator

from msgspec import Struct

from hardwon.capture import event_logs, refusals
from hardwon.capture.events import Call, Event, Interrupted, Prompt, Reply, Result, Session
from hardwon.capture.readers import LineReader
from hardwon.records import derived_id


class Line(Struct):
    """See `Cursor.log_entry` in hosts/cursor.py."""

    session: str
    time: int
    folder: str | None = None
    prompt: str | None = None
    reply: str | None = None
    command: str | None = None
    output: str = ""
    exit_code: int | None = None
    ending: str | None = None
    file: str | None = None
    removed: str = ""
    added: str = ""


_NOT_RUN = {"interrupted": refusals.CANCELLED, "permission_denied": refusals.RULE}


class Cursor(LineReader):
    name = "cursor"
    shape = Line
    keeps_history = False  # the log of a session that is resumed later starts afresh

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        return head.startswith(f'{{"{event_logs.MARK}": "cursor"'.encode())

    def events(self, record: Line) -> Iterator[Event]:
        at = record.time
        if record.prompt is not None:
            yield Session(record.session, record.folder)
            yield Prompt(record.prompt, at, derived_id("cursor", record.session, str(at)))
        elif record.reply is not None:
            yield Reply(record.reply, at)
        elif record.file is not None:
            edit = {"path": record.file, "old_string": record.removed, "new_string": record.added}
            yield Call("Edit", edit, "edit", at)
            yield Result(id="edit", error=False)
        elif record.command is not None:
            yield Call("Shell", record.command, "command", at)
            yield _command_result(record)
        elif record.ending == "aborted":
            yield Interrupted()


def _command_result(line: Line) -> Result:
    result = Result(line.output, "command", line.exit_code)
    if line.ending is None:
        result.partial = line.exit_code is None  # it was started in the background
    else:
        result.error, result.refused = True, _NOT_RUN.get(line.ending)
    return result
