"""Join two stores' versions of one record, where keeping only the later would lose something.

Each field comes from the version that changed it last. A run that was read from a transcript keeps
the newer reading. A run that two stores continued keeps the steps and checkpoints of both.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from hardwon.capture import extents
from hardwon.learn import episodes, pipeline
from hardwon.records import Run, derived_id
from hardwon.records.run import CORRECTION
from hardwon.store.database import Row
from hardwon.store.queries import field_edits, records, steps
from hardwon.store.queries.shared import stamp_of
from hardwon.work import runs


def joined(one: Row, other: Row) -> Row | None:
    """A new, unstamped version with everything in either row. None if the later has it all.

    Both rows are in the exchanged form, with a run's steps inside.
    """
    earlier, later = sorted([one, other], key=stamp_of)
    if earlier["kind"] != later["kind"]:
        return None
    return (_joined_run if later["kind"] == "run" else records.merge_versions)(earlier, later)


def _joined_run(earlier: Row, later: Row) -> Row | None:
    """Join two versions of a run: fields, steps and progress. None if the later has it all."""
    first, last = _run_from_row(earlier), _run_from_row(later)
    first_edits, last_edits = _edits(earlier, first), _edits(later, last)
    every = field_edits.merged(first_edits, last_edits)
    sources = field_edits.winners((first, first_edits), (last, last_edits))
    for prefix in ("", CORRECTION):
        _keep_with_outcome(sources, every, prefix)

    base, rows = last, later["steps"]
    if not last.is_captured:
        rows = _all_steps(earlier["steps"], later["steps"])
    if _is_better_base(first, last, "status" in every):
        base, rows = first, earlier["steps"] if last.is_captured else rows
    run = _with_fields(episodes.uncorrected(base), sources)
    run.rewritten = max(filter(None, (first.rewritten, last.rewritten)), default=None)
    if not run.is_captured:
        run, rows = _with_progress(run, rows, first, last)
    run.steps = [steps.from_row(row) for row in rows]

    is_changed = (
        base is first
        or every != last_edits
        or (rows, run.completed, run.rewritten) != (later["steps"], last.completed, last.rewritten)
    )
    if not is_changed:
        return None
    run = _with_corrections(run, sources, first, last)
    run = run.replace(step_count=len(rows)) if run.status == "open" else pipeline.described(run)
    kept = {name: at for name, at in every.items() if at} or None
    row = records.with_lineage_of(later, records.to_row(run, later["origin"]))
    return row | {"edits": kept, "steps": rows, "updated": later["updated"]}


def _run_from_row(row: Row) -> Run:
    run = records.from_row(row)
    assert isinstance(run, Run)
    run.steps = [steps.from_row(step) for step in row["steps"]]
    return run


def _edits(row: Row, run: Run) -> dict[str, int]:
    """A run's edit times. Format 1 had none, so its corrections count as the oldest edits."""
    undated = (CORRECTION + name for name in run.corrected_fields())
    return dict.fromkeys(undated, 0) | (row["edits"] or {})


def _is_better_base(first: Run, last: Run, status_is_noted: bool) -> bool:
    """Whether the fields that nobody changed should come from the earlier version."""
    if last.is_captured:
        return extents.is_older(last, first)
    if first.status != last.status:
        return last.status == "open" and not status_is_noted  # it was finished under format 1
    return bool(first.steps and not last.steps)  # a run loses its steps in Markdown


def _keep_with_outcome(sources: dict[str, Run], times: dict[str, int], prefix: str) -> None:
    """When a later outcome wins, also take the reward and evidence from its version."""
    outcome = prefix + "outcome"
    if outcome not in sources:
        return
    for name in sources.keys() & {prefix + field for field in episodes.OF_THE_OUTCOME}:
        if times[name] < times[outcome] and sources[name].outcome != sources[outcome].outcome:
            sources[name], times[name] = sources[outcome], times[outcome]


def _with_fields(run: Run, sources: Mapping[str, Run]) -> Run:
    """The run with each changed field, and whether it was stated, taken from its source."""
    taken = {name: episodes.uncorrected(one) for name, one in sources.items() if name in Run.FIELDS}
    stated = [name for name in run.stated if name not in taken or name in taken[name].stated]
    stated += (name for name, one in taken.items() if name in one.stated and name not in stated)
    return run.replace(
        **{name: getattr(one, name) for name, one in taken.items()} | {"stated": stated}
    )


def _with_corrections(run: Run, sources: Mapping[str, Run], first: Run, last: Run) -> Run:
    """The run with each field's latest correction applied, from either version."""
    given: dict[str, Any] = dict.fromkeys([*first.undone, *last.undone], episodes.UNDONE)
    for name, source in sources.items():
        if name.startswith(CORRECTION):
            field = name.removeprefix(CORRECTION)
            given[field] = episodes.corrections(source).get(field, episodes.UNDONE)
    if not given or run.status == "open":
        return run
    stated_at = max(filter(None, (first.stated_at, last.stated_at)), default=None)
    return episodes.corrected(run, given).replace(stated_at=stated_at)


def _all_steps(earlier: Sequence[Row], later: list[Row]) -> list[Row]:
    """The steps of both versions, each once, in the order in which they were added."""
    first, last = _by_id(earlier), _by_id(later)
    if first.keys() <= last.keys():
        return later
    return [row | {"step_id": id} for id, row in sorted((first | last).items())]


def _by_id(rows: Sequence[Row]) -> dict[str, Row]:
    """Steps by id. A step without one gets an id from its position and action, sorting first."""
    places = count()
    found = {}
    for row in rows:
        place = 0 if runs.is_checkpoint(row["tool"]) else next(places)
        found[row["step_id"] or f"0-{place:08x}-{derived_id(row['action'])}"] = row
    return found


def _with_progress(run: Run, rows: list[Row], first: Run, last: Run) -> tuple[Run, list[Row]]:
    """The run with all that either version has completed, and finished if either is."""
    lists = [runs.completed(one) for one in (first, last) if not _was_reset(one, first, last)]
    done = list(dict.fromkeys(name for names in lists for name in names))
    if set(done) == set(runs.completed(last)):
        done = runs.completed(last)
    moved = {row["action"] for row in rows if runs.is_checkpoint(row["tool"])}
    if run.status != "open":
        own = [row for row in rows if not runs.is_checkpoint(row["tool"])]
        was_open = "open" in (first.status, last.status)
        return (runs.closed(run) if was_open else run).replace(completed=done), own
    plans = [one for one in (first, last) if one.next_step == run.next_step]
    is_done = run.next_step in done and not any(run.next_step in runs.completed(p) for p in plans)
    recent = last.completed if done == runs.completed(last) else [n for n in done if n not in moved]
    return run.replace(completed=recent, next_step=None if is_done else run.next_step), rows


def _was_reset(run: Run, *versions: Run) -> bool:
    """Whether a task file has dropped completed steps since this version was saved."""
    assert run.updated
    return any(
        one.rewritten and one.rewritten != run.rewritten and one.rewritten >= run.updated
        for one in versions
    )
