"""Traps: kinds of failure that keep coming back, each with what avoids it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hardwon.learn.playbook.drafts import Draft, Sighting
from hardwon.learn.playbook.usage import Use
from hardwon.records import Run


def sightings(run: Run, uses: Sequence[Use]) -> dict[str, Any]:
    return {}


def drafts(seen: Sequence[Sighting]) -> list[Draft]:
    return []
