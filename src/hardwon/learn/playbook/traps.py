"""Traps: kinds of failure that keep coming back, each with what avoids it.

A ``_word_`` function gives None while its sightings, newest first, are too few or show no remedy.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from hardwon.learn.playbook import cures, quotes
from hardwon.learn.playbook.cures import Cure
from hardwon.learn.playbook.line_drafts import Draft, Sighting, count_sessions
from hardwon.toolchains import commands
from hardwon.toolchains.command_line import parts

LEAST_SESSIONS = 3
LEAST_FOR_CERTAIN = 2
"""The sessions needed if it fails the same way each time: a wrong or a denied command."""

# In how many sessions a command must pass before its trap goes.
CERTAIN, CONDITIONAL, OCCASIONAL = 2, 8, 60


def drafts(seen: Sequence[Sighting]) -> list[Draft]:
    """The line that one subject's sightings give, if they are enough and show a remedy."""
    sessions = count_sessions(seen)
    if sessions < LEAST_FOR_CERTAIN:
        return []
    draft = Draft(
        subject=seen[0].data["subject"],
        text="",
        sightings=list(seen),
        sessions=sessions,
        rank=sessions,
        watches=_agreed(seen, "heads"),
    )
    worded = _WORDINGS[seen[0].data["form"]](draft, seen)
    return [worded] if worded else []


def _word_denial(draft: Draft, seen: Sequence[Sighting]) -> Draft | None:
    """Word a trap about a command or a call that a host's rule keeps refusing."""
    latest = seen[0].data
    shared = [word for word in latest["words"] if all(word in one.data["words"] for one in seen)]
    command = " ".join(shared)
    # A host's tool is denied for certain files, and never altogether.
    least_words = 2 if latest["is_tool"] else 1
    if len(shared) < least_words or "`" in command or len(command) > cures.LONGEST:
        return None
    verb = "call" if latest["is_tool"] else "run"
    text = f"Don't {verb} `{command}`: a rule denies it ({latest['error']})"
    return draft.replace(text=text, watches=command, patience=CERTAIN, rank=draft.rank + 5)


def _word_alarm(draft: Draft, seen: Sequence[Sighting]) -> Draft | None:
    """Word a trap about an error that a program prints even when it passes."""
    if draft.sessions <= LEAST_SESSIONS or not (program := _agreed(seen, "programs")):
        return None
    text = f'Ignore "{_commonest_error(seen)}": `{program}` prints it even when all is well'
    return draft.replace(text=text, rank=draft.sessions // 4, watches=program, patience=CONDITIONAL)


def _word_tool(draft: Draft, seen: Sequence[Sighting]) -> Draft:
    """Word a trap about a tool that agents call and the host does not have."""
    text = f"Don't call `{draft.watches}`; do the work without it ({seen[0].data['error']})"
    return draft.replace(text=text, patience=1)


def _word_hook(draft: Draft, seen: Sequence[Sighting]) -> Draft | None:
    """Word a trap about a git hook that stops a commit or a push."""
    if draft.sessions < LEAST_SESSIONS or not draft.watches:
        return None
    verb = draft.watches.rpartition(" ")[2]
    text = f"Run the checks before `git {verb}`: a pre-{verb} hook runs them, and stops it"
    return draft.replace(text=text, patience=OCCASIONAL)


def _word_rule(draft: Draft, seen: Sequence[Sighting]) -> Draft | None:
    """Word a trap about a rule of a linter or a compiler that is often broken."""
    is_lint = seen[0].data["topic"] == "lint"
    if draft.sessions < (LEAST_SESSIONS if is_lint else LEAST_SESSIONS + 1):
        return None
    complaint = quotes.usual([one.data["error"] for one in seen])
    text = f"Obey {'lint' if is_lint else 'compiler'} rule `{seen[0].data['rule']}`"
    text += f" ({complaint})" if complaint else ""
    return draft.replace(text=text, patience=OCCASIONAL)


def _word_folder(draft: Draft, seen: Sequence[Sighting]) -> Draft | None:
    """Word a trap about commands that ran in the wrong folder."""
    if draft.sessions < LEAST_SESSIONS:
        return None
    text = f"Use absolute paths: commands often ran in the wrong folder ({_commonest_error(seen)})"
    return draft.replace(text=text)


def _word_swap(draft: Draft, seen: Sequence[Sighting]) -> Draft | None:
    """Word a trap about a wrong way to launch a job, with the right one."""
    cure, sessions = _usual_cure(seen)
    is_certain = seen[0].data["topic"] in ("usage", "missing_program")
    if not cure or sessions < (LEAST_FOR_CERTAIN if is_certain else LEAST_SESSIONS):
        return None
    return draft.replace(
        text=f"Use `{cure.new}`, not `{cure.old}` ({_commonest_error(seen)})",
        watches=" ".join(cure.old.split()[:2]),
        lesson=f"swap {cure.old.split()[0]}",
        patience=CERTAIN,
        rank=draft.sessions + 5,
    )


def _word_setting(draft: Draft, seen: Sequence[Sighting]) -> Draft:
    """Word a trap about an environment variable that has to be set."""
    cure, sessions = _usual_cure(seen)
    assert cure is not None
    name, _, value = cure.new.partition("=")
    # A value that differs between sessions, or is a secret, is for the agent to find.
    setting = cure.new if sessions > 1 and "[redacted" not in value else name
    text = _with_cure(Cure("set", setting), draft.watches, _commonest_error(seen))
    return draft.replace(text=text, lesson=f"set {name}", patience=CERTAIN + 1, rank=draft.rank + 3)


def _word_obstacle(draft: Draft, seen: Sequence[Sighting]) -> Draft | None:
    """Word a trap about any other error that stops a command, with its cure or what it means."""
    latest = seen[0].data
    topic, head, error = latest["topic"], draft.watches, _commonest_error(seen)
    cure, sessions = _usual_cure(seen)
    is_certain = topic == "missing_program" or sessions > 1
    if draft.sessions < LEAST_SESSIONS and not is_certain:
        return None
    if advice := latest.get("advice"):
        return draft.replace(text=f"{advice} ({error})", patience=OCCASIONAL)
    for way in ("swap", "set"):
        cured = count_sessions(one for one in seen if (one.data["cure"] or [""])[0] == way)
        if cured > max(1, sessions / 2):
            return None  # that cure has a line of its own
    # One session's cure may be chance, unless it is of the kind that the error calls for.
    is_apt = cure and topic and cures.is_called_for(cure, error)
    if cure and (sessions > 1 or is_apt) and (text := _with_cure(cure, head, error)):
        patience = OCCASIONAL if cure.way in ("drop", "in") else CONDITIONAL
        return draft.replace(text=text, lesson=f"{cure.way} {cure.new}", patience=patience)
    if topic == "missing_program" and (name := latest["name"]):
        text = f"Don't count on `{name}`: it is not installed here"
        return draft.replace(text=text, watches=name, patience=1)
    stayed = count_sessions(one for one in seen if one.data.get("stays"))
    is_outside = topic in ("environment", "unreachable", "missing_package")
    if head and is_outside and stayed >= LEAST_SESSIONS:
        text = f'If `{head}` fails with "{error}", look at the environment, not at your change'
        return draft.replace(text=text, patience=2 * CONDITIONAL)
    if head and stayed > max(LEAST_SESSIONS, draft.sessions / 2):
        text = f'If `{head}` fails with "{error}", your change may not be why: it often does'
        return draft.replace(text=text, patience=CERTAIN, rank=draft.rank // 2)
    return None


def _with_cure(cure: Cure, head: str, error: str) -> str:
    """Word a cure as advice. Another command is offered only for when the usual one fails."""
    if cure.way == "set":
        return f"Set `{cure.new}`" + (f" for `{head}`" if head else "") + f" ({error})"
    if cure.way == "drop":
        return f"Leave out `{cure.new}`" + (f" with `{head}`" if head else "") + f" ({error})"
    if cure.way == "first" and head and commands.rewrites(parts(cure.new)[0]):
        return f"Run `{cure.new}` before `{head}`, which fails on formatting"
    advice = {"first": f"run `{cure.new}` first", "in": f"run it in `{cure.new}`"}
    if cure.new not in (head, f"{head} PATH"):
        advice["other"] = f"use `{cure.new}`"
    subject = f"`{head}`" if head else "a command"
    return f'If {subject} fails with "{error}", {advice[cure.way]}' if cure.way in advice else ""


def _usual_cure(seen: Sequence[Sighting]) -> tuple[Cure | None, int]:
    """The cure that most sessions found, the latest if they tie, and in how many it was."""
    found = [(one.session, Cure(*one.data["cure"])) for one in seen if one.data["cure"]]
    votes = Counter(cure for _, cure in dict.fromkeys(found))
    return votes.most_common(1)[0] if votes else (None, 0)


def _agreed(seen: Sequence[Sighting], field: str) -> str:
    """The command that most sightings blame; empty if no one command stands out."""
    votes = Counter(name for one in seen for name in dict.fromkeys(one.data.get(field, ())))
    (best, most), (_, next_most) = [*votes.most_common(2), ("", 0), ("", 0)][:2]
    return best if most > next_most and 2 * most >= len(seen) else ""


def _commonest_error(seen: Sequence[Sighting]) -> str:
    return Counter(str(one.data["error"]) for one in seen).most_common(1)[0][0]


_WORDINGS: dict[str, Callable[[Draft, Sequence[Sighting]], Draft | None]] = {
    "denial": _word_denial,
    "alarm": _word_alarm,
    "tool": _word_tool,
    "hook": _word_hook,
    "rule": _word_rule,
    "folder": _word_folder,
    "swap": _word_swap,
    "setting": _word_setting,
    "obstacle": _word_obstacle,
}
