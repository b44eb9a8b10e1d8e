"""The briefing for the start of a session. Hooks call this, so it reads and imports little."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import tzinfo

from hardwon.learn.playbook import lines, loading
from hardwon.recall.briefing import CHARS_PER_TOKEN, Briefing
from hardwon.recall.hits import Hit
from hardwon.records import Note, Record, Run, Value
from hardwon.scope.context import Context
from hardwon.store.queries import activity, records
from hardwon.store.table import as_stored
from hardwon.text import markers
from hardwon.text.shorten import counted, one_line
from hardwon.work import claims, curated, experiments, journal, periods, runs
from hardwon.work.claims import Claim

MAX_TOKENS = 800
OPEN_RUNS = 3
JOURNAL_LINES = 5
COMPLETED_SHOWN = 8
WIDTHS = (400, 200, 100, 60)
"""How long one piece of text may be. All are shortened before any is dropped."""


class Section(Value):
    """One heading of the briefing, with its entries."""

    heading: str
    noun: str
    command: str
    """The hardwon command that lists the entries which were left out."""
    total: int
    entries: list[str]
    """The most needed first."""
    records: list[Record] = []
    newest_last: bool = False


class _Facts:
    """Everything that the briefing may mention, read from one snapshot of the store."""

    def __init__(self, context: Context) -> None:
        db = context.db
        with db.snapshot():
            self.agent = context.agent and as_stored(db, context.agent)
            self.zone = periods.zone(db)
            self.today = periods.today(db)
            self.open = _open_runs(context, self.agent)
            self.open_count = records.count(db, runs.open_filter(context))
            self.unknown = claims.listed(context, status="unknown")
            self.failed = claims.left_failed(context)
            self.lines = journal.read(context, self.today, JOURNAL_LINES)[::-1]
            self.line_count = records.count(db, journal.lines_of(context, self.today))
            self.pinned = curated.loaded(context)
            self.experiments = experiments.overview(context)
            self.playbook = [note for note in loading.worth_telling(context) if not note.pinned]


def orient(
    context: Context,
    max_tokens: int | None = None,
    *,
    with_playbook: bool = True,
    with_work: bool = True,
) -> Briefing:
    """Open work, today's journal, pinned notes, experiments and the playbook; or nothing.

    Without `with_work`, it is only the pinned notes and the playbook.
    """
    room = (MAX_TOKENS if max_tokens is None else max_tokens) * CHARS_PER_TOKEN
    facts = _Facts(context)
    for width in WIDTHS:
        sections = [section for section in _sections(facts, width, room) if section.total]
        sections = [section for section in sections if with_work or section.heading == "Pinned"]
        counts = [len(section.entries) for section in sections]
        if len(text := _compose(sections, counts)) <= room:
            break
        # Cutting every entry to a stub is worse than leaving some out, if the first ones fit.
        if width != WIDTHS[0] and len(_compose(sections, [min(n, 1) for n in counts])) <= room:
            break
    if len(text) > room:
        counts = _counts_that_fit(sections, room)
        text = _compose(sections, counts)
    # The playbook gets the room that is left. Only pinned notes may push a session's start beyond
    # the playbook's own token limit.
    pinned = sum(len(_describe_note(note, width)) + 1 for note in facts.pinned)
    spare = min(room, loading.MAX_TOKENS * CHARS_PER_TOKEN + pinned) - len(text)
    if sections:
        spare -= 1  # for the line break before the playbook
    playbook = loading.fitting(facts.playbook, min(spare, loading.ROOM)) if with_playbook else []
    if not (sections or playbook) or len(text) > room:
        return Briefing()
    text = _compose(sections, counts, playbook)
    shown = [r for section, n in zip(sections, counts, strict=True) for r in section.records[:n]]
    shown += playbook
    hits = [Hit(record=r, text=one_line(r.text, width), score=1.0, relevance=1.0) for r in shown]
    claimed = [claim.id for claim in (*facts.unknown, *facts.failed) if claim.id in text]
    return Briefing(text=text, hits=hits, sources=claimed)


def _open_runs(context: Context, agent: str | None) -> list[Run]:
    """The latest open runs. A named agent gets its own, then those that have no agent."""
    found = activity.latest_changed(context.db, runs.open_filter(context, agent=agent), OPEN_RUNS)
    if agent is not None and len(found) < OPEN_RUNS:
        latest = activity.latest_changed(context.db, runs.open_filter(context), 10 * OPEN_RUNS)
        found += (run for run in latest if run.agent is None)
    return found[:OPEN_RUNS]


def _sections(facts: _Facts, width: int, room: int) -> list[Section]:
    """Every section, with each piece of text shortened to `width` characters."""
    most = room // 8 + 1  # more entries than could ever fit
    count, overdue = facts.experiments

    def actions(status: str, remark: str, found: list[Claim]) -> Section:
        """The section that lists the `once` actions with this status."""
        return Section(
            heading=f"{status.capitalize()} actions ({remark})",
            noun=f"{status} action",
            command=f"claims --status {status}",
            total=len(found),
            entries=[_describe_claim(claim, facts.zone, width) for claim in found[:most]],
        )

    return [
        Section(
            heading="Open task",
            noun="open run",
            command="resume --all",
            total=facts.open_count,
            entries=[_describe_open_run(run, facts, width) for run in facts.open],
            records=list(facts.open),
        ),
        actions("unknown", "check each, then `hardwon settle ID done|failed`", facts.unknown),
        actions("failed", "not tried again", facts.failed),
        Section(
            heading=f"Journal, {facts.today} ({facts.zone})",
            noun="journal line",
            command="journal today",
            total=facts.line_count,
            entries=[
                f"- {line.created.astimezone(facts.zone):%H:%M}{_agent_label(line, facts)} "
                + one_line(line.text, width)
                for line in facts.lines
            ],
            records=list(facts.lines),
            newest_last=True,
        ),
        Section(
            heading="Pinned",
            noun="pinned note",
            command="ls --pinned",
            total=len(facts.pinned),
            entries=[_describe_note(note, width) for note in facts.pinned[:most]],
            records=list(facts.pinned),
        ),
        Section(
            heading="Experiments",
            noun="experiment",
            command="experiment",
            total=min(count, 1),
            entries=[f"{count:,} logged, {overdue:,} overdue: `hardwon experiment --query WORDS`"],
        ),
    ]


def _counts_that_fit(sections: list[Section], room: int) -> list[int]:
    """How many entries of each section fit in `room`, if the sections take turns to add one."""
    counts = [0] * len(sections)
    growing = list(range(len(sections)))
    while growing:
        for at in list(growing):
            counts[at] += 1
            if counts[at] > len(sections[at].entries) or len(_compose(sections, counts)) > room:
                counts[at] -= 1
                growing.remove(at)
    return counts


def _compose(sections: list[Section], counts: list[int], playbook: Sequence[Note] = ()) -> str:
    """The text with `counts` entries of each section, the playbook, and what was left out."""
    told, left_out = [], []
    for section, count in zip(sections, counts, strict=True):
        if entries := section.entries[:count]:
            told += [f"# {section.heading}", *(entries[::-1] if section.newest_last else entries)]
        if rest := section.total - count:
            what = "experiments" if section.noun == "experiment" else counted(rest, section.noun)
            left_out.append(f"{what} (`hardwon {section.command}`)")
    if playbook:
        told.append(lines.compose(playbook))
    if left_out:
        told.append(f"Left out: {', '.join(left_out)}.")
    return markers.frame("\n".join(told))


def _describe_open_run(run: Run, facts: _Facts, width: int) -> str:
    when = (run.updated or run.created).astimezone(facts.zone)
    status = run.metadata.get(runs.STATUS)
    about = f"{when:%Y-%m-%d %H:%M}" + (f", {one_line(str(status), 40)}" if status else "")
    recent = ", ".join(one_line(name, width // 4) for name in run.completed[-COMPLETED_SHOWN:])
    context = run.context
    if not isinstance(context, str | None):
        context = json.dumps(context, ensure_ascii=False)
    details = {
        "Done": ("…, " if len(run.completed) > COMPLETED_SHOWN else "") + recent,
        "Next": one_line(run.next_step or "", width),
        "Context": one_line(context or "", width),
        "Stopped by": one_line(run.errors[0], width) if status and run.errors else "",
    }
    name = one_line(run.key or run.id, 80)
    head = f"- {name}{_agent_label(run, facts)} ({about}): {one_line(run.task, width)}"
    return "\n  ".join([head, *(f"{label}: {text}" for label, text in details.items() if text)])


def _describe_claim(claim: Claim, zone: tzinfo, width: int) -> str:
    when = claim.claimed.astimezone(zone)
    ending = one_line(claims.why_failed(claim), width) if claim.status == "failed" else "no result"
    return f"- {claim.id} {one_line(claim.key, width)}: begun {when:%Y-%m-%d %H:%M}, {ending}"


def _describe_note(note: Note, width: int) -> str:
    label = {"principle": f"{note.key}: ", "priority": "Priority: "}.get(curated.role_of(note), "")
    if not label and note.section:
        label = f"{one_line(note.section, width // 4)}: "
    text = one_line(note.text, width)
    label = f"({note.wrong_label}) {label}" if note.wrong else label
    return f"- {label}{text}" + (f" (`hardwon get {note.id}`)" if text.endswith("…") else "")


def _agent_label(record: Record, facts: _Facts) -> str:
    """The record's agent in brackets, if that is not the agent being briefed."""
    agent = record.agent
    return f" [{one_line(agent, 40)}]" if agent and agent != facts.agent else ""
