"""Relevance admits, utility orders."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from hardwon.recall.match import Match
from hardwon.records import Record, Run
from hardwon.records.base import NEUTRAL_Q

UTILITY_PULL = 0.1
"""How far `q` moves a score. It reorders close matches, and never lifts a poor one far."""
WRONG_DECAY = 0.35
"""A record that is marked wrong scores this much, which puts it below others that bear."""
REPEAT_DECAY = 0.7
"""Each further attempt at a task scores this much of the one before, to let other tasks in."""
SAME_TASK = 0.9
"""The overlap of terms from which two tasks count as one."""


class Attempts:
    """The records found for one task, the most useful first. A note is alone in its group."""

    def __init__(self, members: list[tuple[Match, Record]]) -> None:
        self.relevance = max(match.relevance for match, _ in members)
        self.members = sorted(members, key=_usefulness, reverse=True)
        outcomes = [record.outcome for _, record in members if isinstance(record, Run)]
        self.count = len(outcomes) or 1
        self.successes = outcomes.count("success")
        self.failures = outcomes.count("failure")
        self.match, self.best = self.members[0]

    def led_by(self, leader: Record) -> Attempts:
        """The same attempts, with one of them, or the skill learned from them, speaking for all."""
        is_member = any(record is leader for _, record in self.members)
        led = Attempts(self.members if is_member else [(self.match, leader), *self.members])
        led.members.sort(key=lambda member: member[1] is not leader)
        led.match, led.best = led.members[0]
        return led

    def score(self, place: int = 0) -> float:
        record = self.members[place][1]
        worth = (1 + UTILITY_PULL * (record.q - NEUTRAL_Q)) * (WRONG_DECAY if record.wrong else 1)
        return self.relevance * worth * REPEAT_DECAY**place


def rank(matches: Sequence[Match], found: Mapping[str, Record]) -> list[Attempts]:
    """Group the attempts at each task, and order the groups. Of equals, the newer comes first."""
    groups: list[list[tuple[Match, Record]]] = []
    by_text: dict[str, list[tuple[Match, Record]]] = {}
    tasks: list[tuple[frozenset[str], list[tuple[Match, Record]]]] = []
    for match in matches:
        record = found[match.id]
        if not isinstance(record, Run):
            groups.append([(match, record)])
            continue
        group = by_text.get(record.task)
        if group is None:
            own = task_terms(record.task)
            group = next((known for other, known in tasks if same_task(own, other)), None)
            if group is None:
                group = []
                groups.append(group)
                tasks.append((own, group))
            by_text[record.task] = group
        group.append((match, record))
    ranked = [Attempts(group) for group in groups]
    ranked.sort(key=lambda g: (round(g.score(), 9), g.best.created, g.match.number), reverse=True)
    return ranked


def task_terms(task: str) -> frozenset[str]:
    """The words of a task, for telling copies of it from other tasks.

    Stop words stay: "with" and "without" make different tasks.
    """
    return frozenset(task[:2000].casefold().split())


def same_task(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) >= SAME_TASK * math.sqrt(len(one) * len(other))


def _usefulness(member: tuple[Match, Record]) -> tuple[object, ...]:
    match, record = member
    return (
        -record.wrong,
        round(record.q, 6),
        round(match.relevance, 9),
        record.created,
        match.number,
    )
