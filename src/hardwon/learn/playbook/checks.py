"""Checks: the commands that test, lint, format, type-check and build a project."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from hardwon.learn.playbook import usage
from hardwon.learn.playbook.drafts import Draft, Sighting, count_sessions
from hardwon.learn.playbook.usage import Use
from hardwon.records import Run
from hardwon.toolchains import commands

LEAST_SESSIONS = 2


def sightings(run: Run, uses: Sequence[Use]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for use in uses:
        for part in use.work:
            if use.step.passed and (kind := commands.part_check(part)):
                found.setdefault(kind, {"kind": kind, "heads": {}})["heads"][usage.head(part)] = 1
    return found


def drafts(seen: Sequence[Sighting]) -> list[Draft]:
    kind = seen[0].data["kind"]
    found = []
    for head, _ in Counter(h for s in seen for h in s.data["heads"]).most_common(1):
        own = [s for s in seen if head in s.data["heads"]]
        if (sessions := count_sessions(own)) >= LEAST_SESSIONS:
            text = f"{kind.capitalize()}: `{head}`"
            found.append(
                Draft(subject=head, text=text, sightings=own, sessions=sessions, rank=sessions)
            )
    return found
