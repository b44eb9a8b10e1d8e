"""What goes into the id of a run that is read from a transcript.

Corrections, feedback and forgettings refer to these ids, so a transcript must give the
same ones in every release. Nothing here may change, however the reading of prompts improves.
"""

from collections.abc import Sequence

from msgspec import structs

from hardwon.capture.events import Event, Result
from hardwon.records import derived_id
from hardwon.text import markers

_LEFT_OUT = """system-reminder ide_opened_file ide_selection ide_diagnostics hook_context
    session_context environment_context user_instructions user-prompt-submit-hook
    system_instruction""".split()
_UNCOUNTED = (
    *("<local-command-", "<bash-", "<task-notification>", "<subagent_notification>", "<skill>"),
    *("<teammate-message", "<turn_aborted>", "<hook_prompt", "<user_action>"),
    *("<user_shell_command>", "# AGENTS.md instructions for", "Caveat: The messages below were g"),
    *("This session is being continued from a previous", "Operation stopped by hook"),
    *("Stop hook feedback:", "Base directory for this skill:"),
)
_RESULT_FIELDS = ("output", "id", "exit_code", "error", "refused", "partial", "at")


def of_prompt(text: str) -> str:
    """The part of a prompt that enters its run's id. Empty if the prompt is not counted.

    >>> of_prompt("<ide_selection>x</ide_selection> Add a logo"), of_prompt("Stop hook feedback: x")
    ('Add a logo', '')
    """
    text = markers.strip(text)
    for tag in _LEFT_OUT if "<" in text else ():
        before, *blocks = text.split(f"<{tag}>")
        after = (block.partition(f"</{tag}>") for block in blocks)
        text = before + "".join(rest if end else f"<{tag}>{inside}" for inside, end, rest in after)
    text = text.strip()
    return "" if text.startswith(_UNCOUNTED) or text in ("exit", "quit") else text[:200]


def of_live_session(session: str) -> str:
    """The id of the first run that the integration for the Claude Agent SDK stores of a session."""
    return derived_id("live run", session)


def of_opening(events: Sequence[Event]) -> str:
    """A conversation's first events as text, from which to derive an id if it has none."""
    return f"[{', '.join(map(_spelled, events))}]"


def _spelled(event: Event) -> str:
    """An event's `repr` in the first release, which later fields of `Result` must not change."""
    if not isinstance(event, Result):
        return repr(event)
    fields = structs.asdict(event) | {"refused": False, "partial": False, "at": None}
    return f"Result({', '.join(f'{name}={fields[name]!r}' for name in _RESULT_FIELDS)})"
