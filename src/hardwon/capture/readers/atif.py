"""The Agent Trajectory Interchange Format, version 1: one JSON object."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hardwon.capture import shell_reports
from hardwon.capture.events import Call, Event, Prompt, Reply, Result, Session, Verdict, text_of
from hardwon.capture.readers import Reader
from hardwon.capture.readers._harnesses import fenced_command, task_in
from hardwon.capture.readers._shapes import (
    decoded,
    dig,
    each,
    fitted,
    has_key,
    side_file,
    uncached_usage,
)
from hardwon.capture.readers.codex import unwrapped
from hardwon.capture.source import Source
from hardwon.records import derived_id

_ENDINGS = ("finish", "done", "mark_task_complete")
_FLAGS = ("is_error", "tool_result_is_error")
_SCREENS = ("New Terminal Output:\n", "Current Terminal Screen:\n")
# `(venv) root@box:/app# `, on a screen of Terminus.
_SHELL_PROMPT = re.compile(r"(?:\([\w.-]{1,40}\) )?[\w.-]{1,40}@[\w.-]{1,64}:\S{1,300}[#$](?: |$)")
# The exit code as OpenHands and mini-swe-agent write it into the output.
_EXIT = re.compile(r"\[Command finished with exit code (\d{1,9})\]\s*\Z|\A<returncode>(\d{1,9})<")


class _ToolCall(Struct):
    function_name: str
    tool_call_id: str | None = None
    arguments: Any = None


class _Observed(Struct):
    source_call_id: str | None = None
    content: Any = None
    is_error: bool | None = None
    extra: Any = None


class _Step(Struct):
    source: str
    message: Any = None
    timestamp: Any = None
    tool_calls: list[Any] | None = None
    observation: Any = None
    metrics: Any = None
    extra: Any = None
    is_copied_context: bool | None = None


class _Trajectory(Struct):
    steps: list[Any]
    agent: Any = None
    session_id: str | None = None
    trajectory_id: str | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: list[Any] | None = None


class Atif(Reader):
    name = "atif"
    keeps_history = False

    @classmethod
    def recognises(cls, path: str, head: bytes) -> bool:
        if has_key(head, "schema_version", '"ATIF-'):
            return has_key(head, "schema_version", '"ATIF-v1')
        return all(has_key(head, name) for name in ("agent", "steps", "step_id", "source"))

    @classmethod
    def companions(cls, path: str) -> list[str]:
        """The files that are read with a trajectory: its trial's rewards and its continuations."""
        from glob import escape, glob

        continuations = glob(escape(path.removesuffix(".json")) + ".cont-*.json")
        return [_trial_result(path)[0], *sorted(continuations)]

    def read(self) -> Iterator[Event]:
        path = self.source.path
        side = re.search(r"\.(?:cont|summarization)-\d[\w-]{0,40}\.json\Z", path)
        if side and os.path.exists(path[: side.start()] + ".json"):
            return  # a continuation is read with its beginning, and a summary is no task
        trajectory = fitted(self.source.document(), _Trajectory, "an ATIF trajectory")
        self._add_continuations(trajectory)
        reward = _reward(path)
        scored = isinstance(reward, int | float)
        verdict = Verdict(None, reward, "the trial's verifier") if scored else None
        yield from self._trajectory_events(trajectory, None, verdict)

    def _add_continuations(self, trajectory: _Trajectory) -> None:
        """Append the steps of the files in which the trajectory continues."""
        folder, name = os.path.split(self.source.path)
        read, following = {name}, trajectory.continued_trajectory_ref
        while following and (name := os.path.basename(following)) not in read:
            read.add(name)
            following = None
            if (document := side_file(os.path.join(folder, name))) is None:
                self.source.skipped["continuation that is missing or damaged"] += 1
                return
            for more in each(self.source, [document], _Trajectory):
                trajectory.steps += more.steps
                following = more.continued_trajectory_ref

    def _trajectory_events(
        self, trajectory: _Trajectory, parent: str | None, verdict: Verdict | None = None
    ) -> Iterator[Event]:
        steps = [s for s in each(self.source, trajectory.steps, _Step) if s.source != "system"]
        own = [step for step in steps if not step.is_copied_context]
        if own and own[0].source != "user":  # a continuation without its beginning
            own = [step for step in steps if step.source == "user"][:1] + own
        if len(own) < 2:
            return
        # Ids are optional, and files share them, so the opening steps tell trajectories apart.
        name = trajectory.trajectory_id or trajectory.session_id or "atif"
        opening = (repr((step.timestamp, step.message, step.tool_calls)) for step in own[:2])
        id = f"{name}:{derived_id(*opening)}"
        extra = dig(trajectory.agent, "extra", of=dict)
        yield Session(
            id,
            dig(extra, "cwd", of=str),
            dig(extra, "git", "branch", of=str) or dig(extra, "git_branch", of=str),
            dig(extra, "git", "repository_url", of=str),
            dig(trajectory.agent, "name", of=str),
            parent,
            single=verdict is not None,
        )
        for step in own:
            if step.source == "user":
                yield Prompt(task_in(text_of(step.message)), step.timestamp)
            else:
                yield from _agent_step_events(self.source, step)
        if verdict:
            yield verdict
        for child in each(self.source, trajectory.subagent_trajectories, _Trajectory):
            yield from self._trajectory_events(child, id)


def _trial_result(path: str) -> tuple[str, str | None]:
    """The path of a Harbor trial's rewards, and the name of the task's step that `path` is for.

    A trajectory lies in the trial's ``agent/``, or in ``steps/NAME/agent/`` if the task has steps.
    """
    folder = os.path.dirname(os.path.abspath(path))
    trial = os.path.dirname(folder) if os.path.basename(folder) == "agent" else folder
    steps, name = os.path.split(trial)
    own = os.path.join(trial, "result.json")
    if os.path.basename(steps) == "steps" and not os.path.exists(own):
        return os.path.join(os.path.dirname(steps), "result.json"), name
    return own, None


def _reward(path: str) -> Any:
    """The reward of a trajectory's own step of the task; the trial's if the steps have none."""
    file, name = _trial_result(path)
    scored = side_file(file)
    if name and (steps := dig(scored, "step_results", of=list)):
        scored = next((step for step in steps if dig(step, "step_name", of=str) == name), None)
    return (dig(scored, "verifier_result", "rewards", of=dict) or {}).get("reward")


def _agent_step_events(source: Source, step: _Step) -> Iterator[Event]:
    said, at = text_of(step.message), step.timestamp
    listed = each(source, step.tool_calls, _ToolCall)
    calls = [Call(call.function_name, call.arguments, call.tool_call_id, at) for call in listed]
    results = list(each(source, dig(step.observation, "results", of=list), _Observed))
    if not calls:
        said, calls = _written_calls(said, bool(results))
    for call in calls:
        if call.tool in _ENDINGS:
            last_words = (dig(call.arguments, name, of=str) for name in ("message", "summary"))
            said = next(filter(None, last_words), said)
    calls = _typed_together([c for c in calls if c.tool not in _ENDINGS])
    if said:
        yield Reply(said, at)
    yield uncached_usage(step.metrics, "prompt_tokens", "cached_tokens", "completion_tokens")
    linked: dict[str | None, list[_Observed]] = {}
    for result in results:
        linked.setdefault(result.source_call_id if len(calls) > 1 else None, []).append(result)
    unlinked = iter(linked.pop(None, []))
    for number, call in enumerate(calls):
        observed = linked.get(call.id) or list(islice(unlinked, 1 if len(calls) > 1 else None))
        call.id = call.id or f"call {number}"
        yield call
        if observed:
            answer = _result(observed, step.extra if len(calls) == 1 else None)
            yield replace(answer, id=call.id)


def _result(observed: list[_Observed], of_step: Any) -> Result:
    """A call's result. ATIF has no error flag, so look for the host's in Harbor's extra fields."""
    output = "\n".join(text_of(one.content) for one in observed)
    extras = [*(one.extra for one in observed), of_step]
    flags = [observed[0].is_error, *(dig(e, name, of=bool) for e in extras for name in _FLAGS)]
    error = next((flag for flag in flags if flag is not None), None)
    if exited := _EXIT.search(output):
        return Result(_printed(output), exit_code=int(exited[1] or exited[2]), error=error)
    if error:
        return Result.of(shell_reports.of_claude_error(_printed(output)))
    # Only Claude Code's flag implies an exit code. Other hosts' mean just that the tool answered.
    if any(dig(extra, "tool_result_is_error", of=bool) is False for extra in extras):
        return Result.of(shell_reports.of_claude_success(output, transcript=""))
    result, _ = unwrapped(_printed(output))
    result.error = result.error or error
    return result


def _written_calls(message: str, answered: bool) -> tuple[str, list[Call]]:
    """The words and calls in a message, for agents that write their calls as text."""
    order = decoded(message)
    if (commands := dig(order, "commands", of=list)) is not None:
        return dig(order, "analysis", of=str) or "", [Call("keys", one) for one in commands]
    said, _, written = message.partition("<function=")
    if written:
        pieces = (piece.partition("</parameter>")[0] for piece in written.split("<parameter=")[1:])
        arguments = {
            name: value.strip("\n") for name, _, value in (p.partition(">") for p in pieces)
        }
        return said.strip(), [Call(written.partition(">")[0], arguments)]
    said, command = fenced_command(message)
    return (said, [Call("shell", command)]) if command and answered else (message, [])


def _typed_together(calls: list[Call]) -> list[Call]:
    """Join a step's keystroke calls into one command, since one screen answers them all."""
    keys = [dig(call.arguments, "keystrokes", of=str) for call in calls]
    if not calls or None in keys:
        return calls
    typed = "".join(filter(None, keys)).strip()
    return [Call("shell", typed, at=calls[0].at)] if typed else []


def _printed(output: str) -> str:
    """A command's output without the lines that OpenHands and Terminus put around it."""
    output = output.partition("\n[The command completed with exit code")[0]
    if output.startswith(_SCREENS):
        lines = output.split("\n")[1:]
        return "\n".join(line for line in lines if not _SHELL_PROMPT.match(line)).strip()
    return output
