"""The Agent Trajectory Interchange Format, version 2: JSON lines."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from hardwon.capture.events import Call, Event, Prompt, Reply, Result, Session, text_of
from hardwon.capture.readers import Reader
from hardwon.capture.readers._harnesses import task_in
from hardwon.capture.readers._shapes import dig, each, has_key, uncached_usage
from hardwon.errors import InvalidInput


class _Action(Struct):
    name: str
    action_id: str = "action"
    type: str | None = None
    arguments: Any = None
    output: Any = None
    errored: bool | None = None
    canonical: Any = None


class _Row(Struct):
    type: str
    session_id: str | None = None
    trajectory_id: str | None = None
    meta: Any = None
    trajectory: Any = None
    step: Any = None


class AtifLines(Reader):
    name = "atif-2"
    keeps_history = False

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        return has_key(head, "schema_version", '"ATIF-v2')

    def read(self) -> Iterator[Event]:
        trajectories: dict[str | None, tuple[_Row, list[Any]]] = {}
        for row in self.source.records(_Row):
            if dig(row.meta, "document_type", of=str) == "events":
                raise InvalidInput("a stream of ATIF events; ingest the .atif.jsonl made from it")
            if row.type == "trajectory":
                trajectories[row.trajectory_id] = row, []
            elif row.type == "step" and row.trajectory_id in trajectories:
                trajectories[row.trajectory_id][1].append(row.step)
            elif row.type == "step":
                self.source.skipped["step of an unknown trajectory"] += 1
        for row, steps in trajectories.values():
            yield _session_of_trajectory(row)
            for step in each(self.source, steps, dict[str, Any]):
                if step.get("original_trajectory_id") is None:
                    yield from self._step_events(step)

    def _step_events(self, step: dict[str, Any]) -> Iterator[Event]:
        at, metrics = step.get("start_time"), step.get("metrics")
        text = text_of(step.get("content"))
        if step.get("source") == "user" and text:
            yield Prompt(task_in(text), at)
        if step.get("source") != "agent":
            return
        if text:
            yield Reply(text, at)
        yield uncached_usage(metrics, "input_tokens", "cache_read_tokens", "output_tokens")
        for action in each(self.source, dig(step, "actions", of=list), _Action):
            if action.type == "internal":
                continue
            shell = dig(action.canonical, "shell_command", of=dict)
            command, id = dig(shell, "command", of=str), action.action_id
            yield Call("shell" if command else action.name, command or action.arguments, id, at)
            code = dig(shell, "exit_code", of=int)
            yield Result(text_of(action.output), id, code, action.errored)


def _session_of_trajectory(row: _Row) -> Session:
    about = row.trajectory
    place = next(iter(dig(about, "environments", of=list) or []), None)
    spawned = dig(about, "parent_reason", of=str) == "subagent"
    parent = dig(about, "parent_trajectory_id", of=str)
    # A trajectory's id need be unique only in its file.
    scope = row.session_id or dig(about, "start_time", of=str) or "atif"
    return Session(
        f"{scope}:{row.trajectory_id}",
        dig(place, "cwd", of=str),
        dig(place, "vcs", "branch", of=str),
        agent=dig(about, "agent", "name", of=str),
        parent=f"{scope}:{parent}" if spawned else None,
    )
