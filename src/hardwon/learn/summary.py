"""Describe a run from its steps, without a model."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from hardwon.learn import outcomes
from hardwon.learn.fixes.actions import role_of
from hardwon.records import Run, Step
from hardwon.records.run import NO_EVIDENCE
from hardwon.text.secrets import scrub, scrubbed_line
from hardwon.text.shorten import one_line
from hardwon.text.weights import split_boilerplate
from hardwon.toolchains import commands, failures

MOST_FILES = 100
MOST_COMMANDS = 30
MOST_ERRORS = 12
MOST_TOOLS = 40

_LEAST_FOLLOWUP_WORDS = 8
"""A shorter follow-up mostly says "go on"."""
_TEST_FILE = r"(?i)(?:^|[/_.-])(?:tests?|specs?|debug|verify|repro\w{0,40}+)[/_.-]"
_WRITE_UPS = (".md", ".txt", ".json", ".log", ".patch")


def describe(run: Run) -> Run:
    """The run with its summary, files, commands, errors, tools, outcome and evidence worked out.

    The fields in `run.stated` are left alone, and an open run has no outcome yet. Texts are cut
    here, so the user's own secret patterns must have been applied before.
    """
    steps = run.steps
    ran = (step.action for step in steps if role_of(step) == "command")
    files = _distinct(file for step in steps for file in outcomes.work_files(run, step))
    errors = _errors(steps)
    derived: dict[str, Any] = {
        "files": sorted(files[: 10 * MOST_FILES], key=_file_order)[:MOST_FILES],
        "commands": [scrubbed_line(action, 160) for action in _distinct(ran)[:MOST_COMMANDS]],
        "errors": errors[:MOST_ERRORS],
        "errors_left_out": len(errors[MOST_ERRORS:]),
        "tools": _distinct(step.tool for step in steps)[:MOST_TOOLS],
    }
    if "outcome" in run.stated:
        found, evidence = outcomes.judge(run)
        reported, corrected = NO_EVIDENCE
        stated = corrected if "outcome" in run.corrected_fields() else reported
        derived["evidence"] = evidence if found == run.outcome else stated
    elif run.status != "open":
        derived["outcome"], derived["evidence"] = outcomes.judge(run)
    run = run.replace(**{name: value for name, value in derived.items() if name not in run.stated})
    return run if "text" in run.stated else run.replace(text=summary(run))


def summary(run: Run) -> str:
    """What was asked, what was changed, what failed, and how it ended."""
    more = f" and {len(run.files) - 5} more" if len(run.files) > 5 else ""
    followups = [words for words in run.followups if len(words.split()) >= _LEAST_FOLLOWUP_WORDS]
    lines = {
        "Then": " | ".join(scrubbed_line(words, 120) for words in followups[:2]),
        "Changed": ", ".join(run.files[:5]) + more,
        "Failed on": "; ".join(run.errors[:2]),
        "Outcome": run.outcome + (f" ({run.evidence})" if run.evidence else ""),
        "Said": scrubbed_line(run.conclusion, 300),
    }
    told = (f"{label}: {text}" for label, text in lines.items() if text)
    task = split_boilerplate(run.task)[0] if "<!--" in run.task else run.task
    return "\n".join([scrubbed_line(task, 300), *told])


def _file_order(file: str) -> tuple[bool, bool]:
    """A sort key that puts code first, then tests, then documents and data."""
    return file.endswith(_WRITE_UPS), re.search(_TEST_FILE, file) is not None


def _errors(steps: Sequence[Step]) -> list[str]:
    """The distinct causes of failed steps: first of checks, then other commands, then tools."""
    failed = [step for step in steps if step.failed]
    failed.sort(key=lambda s: (role_of(s) != "command", not commands.check_kind(s.action)))
    found: dict[str, str] = {}
    for step in failed:
        if cause := one_line(failures.cause(scrub(step.output)), 200):
            found.setdefault(re.sub(r":\d++", "", cause), cause)  # the same error, a line further
    return list(found.values())


def _distinct(items: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, items)))
