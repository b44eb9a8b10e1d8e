"""Keep the stored fixes up to date with the runs.

Each run stores one result for each remedy that it tried. A fix sums up the results that share its
id.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from hardwon.core import clock
from hardwon.learn.fixes import actions, code_edits, similar_errors, wording
from hardwon.learn.fixes.error_trace import ErrorTrace, Remedy
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.records import Fix, Record, Run, derived_id
from hardwon.scope.lookup import runs_in_batches
from hardwon.store.database import Database, Row
from hardwon.store.filters import Filter
from hardwon.store.queries import fixes as tables
from hardwon.store.queries import records
from hardwon.toolchains import symptoms

RUNS_KEPT = 5
RETIRING_FAILURES = 3
"""So many failures in a row retire a fix, however often it worked before."""
MOST_STEPS_CHARGED = 50

# A run's result for a remedy. One that "missed" failed, but is not worth a warning by itself.
WORKED, FLAKY, FAILED, MISSED = RESULTS = ("worked", "flaky", "failed", "missed")


def learn(db: Database, runs: Sequence[Run]) -> None:
    """Learn from stored runs that carry their steps, replacing what they taught before."""
    with db.transaction():
        older = records.replaced_by(db, runs)
        touched = tables.remove_runs(db, {run.id for run in runs} | older)
        refresh(db, touched | _add(db, [run for run in runs if run.id not in older]))


def unlearn(db: Database, removed: Sequence[Record]) -> None:
    """Take what these records taught out of the fixes. Call it before they are deleted."""
    gone = {record.id for record in removed}
    runs = [record.id for record in removed if isinstance(record, Run)]
    with db.transaction():
        tables.ATTEMPTS.delete(db, "fix", [fix.id for fix in removed if isinstance(fix, Fix)])
        # An earlier version of a run, stored under the same key, counts again.
        restored = {line: id for line, id in records.versions(db, runs) if id not in gone}
        touched = tables.remove_runs(db, [*runs, *restored.values()])
        for batch in runs_in_batches(db, list(restored.values()), with_steps=True):
            touched |= _add(db, batch)
        refresh(db, touched - gone)


def rebuild(db: Database) -> None:
    """Derive every fix afresh from the stored steps."""
    with db.transaction():
        tables.clear(db)
        touched = set(records.find_ids(db, Filter(kinds=["fix"])))
        ids = tables.runs_with_failures(db, Filter(kinds=["run"]))
        for batch in runs_in_batches(db, ids, with_steps=True):
            touched |= _add(db, batch)
        refresh(db, touched)


def worked_in(fix: Fix, run: Run) -> bool | None:
    """Whether the fix worked in a run, which carries its steps; None if it was not applied."""
    for trace in reversed(trace_errors(run.steps)):
        if trace.signature == fix.signature:
            if trace.status == "fixed" and trace.remedy and is_alike(fix, trace.remedy):
                return True
            if any(is_alike(fix, remedy) for remedy in trace.in_vain):
                return False
    # An agent that was told the fix may apply it first, and never meet the error.
    taken = fix.way == "correction"
    for step in run.steps if fix.way in ("command", "correction") else ():
        spelled = actions.shown(step.action)
        if taken and spelled == fix.proof and not step.failed:
            return True
        taken |= not step.failed and f"`{spelled}`" in fix.remedy
    return None


def is_alike(fix: Fix, remedy: Remedy) -> bool:
    """Whether a run did what the fix says. Edits are alike if their lines or first files are."""
    if fix.way != remedy.way:
        return False
    return fix.gist == remedy.gist or (bool(fix.files) and fix.files[:1] == remedy.files[:1])


def remedy_results(run: Run, traces: Sequence[ErrorTrace]) -> list[Row]:
    """One row for each remedy that the run tried, with the best result that it had."""
    rows: dict[str, Row] = {}
    for trace in traces:
        tried = [(remedy, _result_in_vain(trace, remedy)) for remedy in trace.in_vain]
        if trace.remedy:
            tried.append((trace.remedy, FLAKY if trace.status == "flaky" else WORKED))
        for remedy, result in tried:
            id = derived_id("fix", run.project, trace.signature, remedy.way, remedy.gist)
            if id in rows and RESULTS.index(rows[id]["result"]) <= RESULTS.index(result):
                continue
            data = {name: getattr(trace, name) for name in ("error", "signature", "action")}
            data |= vars(remedy) | {"project": run.project, "places": trace.places}
            data["aliases"] = trace.aliases
            data["proof"] = trace.proof if remedy is trace.remedy else ""
            created = clock.to_ms(run.created)
            rows[id] = {"fix": id, "run": run.id, "result": result, "created": created}
            rows[id]["data"] = data
    return list(rows.values())


def sum_up(counts: Mapping[str, int], latest: Sequence[Row]) -> tuple[Fix, set[str]] | None:
    """The fix that some results add up to, and the keys to file it under; None if no fix.

    `latest` holds at least the last `RUNS_KEPT` rows with each result.
    """
    best = next((result for result in (WORKED, FLAKY, FAILED) if counts.get(result)), None)
    if best is None:
        return None
    newest = sorted(latest, key=lambda row: (row["created"], row["run"]), reverse=True)
    best_rows = [row for row in newest if row["result"] == best][:RUNS_KEPT]
    worked, failed = counts.get(WORKED, 0), counts.get(FAILED, 0) + counts.get(MISSED, 0)
    status = {WORKED: "verified", FLAKY: "flaky", FAILED: "dead_end"}[best]
    streak = next((n for n, row in enumerate(newest) if row["result"] == WORKED), 0)
    if streak >= RETIRING_FAILURES or (streak > 1 and failed > worked):
        status = "retired"
    data = dict(best_rows[0]["data"])
    remedy, aliases = data.pop("text"), data.pop("aliases")
    label = {WORKED: "Fix", FLAKY: "Flaky, passed with no change", FAILED: "Did not help"}[best]
    if warnings := [row["data"]["warning"] for row in best_rows if row["data"].get("warning")]:
        label, data["warning"] = f"Harmful, it {warnings[0]}", warnings[0]
    fix = Fix(
        **data,
        id=best_rows[0]["fix"],
        created=clock.from_ms(best_rows[0]["created"]),
        text=f"{data['error']}\n{label}: {remedy}",
        status=status,
        remedy=remedy,
        worked=worked,
        failed=failed,
        reward=round((worked + 1) / (worked + failed + 2), 3),
        runs=[row["run"] for row in best_rows],
    )
    keys = {fix.signature, *symptoms.suffixes(fix.signature), *aliases}
    if best == WORKED and not fix.replaces:
        keys |= similar_errors.shapes(fix.error, wording.instructions_in(remedy))
    return fix, keys


def _result_in_vain(trace: ErrorTrace, remedy: Remedy) -> str:
    """`FAILED` if a remedy that did not help is worth a warning, and otherwise `MISSED`."""
    is_last = trace.status == "dead_end" and remedy is trace.in_vain[-1]
    is_last = is_last and _is_worth_a_warning(trace.error, remedy)
    # An install that was followed by an edit may have been needed too, so it is no dead end.
    was_edit = trace.remedy and trace.remedy.way == "edit"
    may_be_needed = was_edit and actions.installs_packages(remedy.gist)
    return FAILED if is_last or (remedy.way == "command" and not may_be_needed) else MISSED


def _is_worth_a_warning(error: str, remedy: Remedy) -> bool:
    """Whether a remedy that did not help is one that the next agent might try too."""
    if remedy.way == "retry":
        return symptoms.stage(error) == symptoms.RUNNING or symptoms.is_unreachable(error)
    if remedy.way == "edit":
        lines = wording.lines_in(remedy.text)
        # Other values in one line are the first thing that anyone tries against a failing test.
        is_test = symptoms.stage(error) == symptoms.RUNNING and symptoms.is_about_code(error)
        is_tweak = is_test and _is_tweak(lines)
        is_named = code_edits.answers_by_name(lines, error)
        return is_tweak or is_named or all(map(code_edits.is_setting, remedy.files))
    return not wording.only_changes_folder(remedy)


def _is_tweak(lines: Sequence[str]) -> bool:
    """Whether an edit replaces one line with another that starts the same.

    >>> _is_tweak(["- fetch(url, tries=4)", "+ fetch(url, tries=2)"])
    True
    """
    if [line[0] for line in lines] != ["-", "+"]:
        return False
    old, new = (line[1:].strip() for line in lines)
    return new.startswith(old[: len(old) // 2])


def _add(db: Database, runs: Sequence[Run]) -> set[str]:
    """Store the runs' errors and remedy results, and return the ids of the fixes affected."""
    tried: list[Row] = []
    errors: dict[tuple[str, str], Row] = {}
    for run in (run for run in runs if run.status != "open"):
        traces = trace_errors(run.steps)
        tried += remedy_results(run, traces)
        for trace in (trace for trace in traces if trace.is_named):
            new = {"run": run.id, "signature": trace.signature, "failures": 0, "steps": 0}
            row = errors.setdefault((run.id, trace.signature), new)
            row["error"] = trace.error
            row["failures"] += trace.failures
            row["steps"] += min(trace.steps, MOST_STEPS_CHARGED)
    if not (errors or tried):
        return set()
    tables.ERRORS.put(db, errors.values())
    forgotten = records.forgotten(db, [row["fix"] for row in tried])
    stored = tables.ATTEMPTS.put(db, [row for row in tried if row["fix"] not in forgotten])
    return {row["fix"] for row in stored}


def refresh(db: Database, ids: Collection[str]) -> None:
    """Sum up these fixes again from their stored results, and delete those that have none."""
    if not ids:
        return
    fixes: list[Fix] = []
    signatures: dict[str, set[str]] = {}
    for id, counts in sorted(tables.counts(db, ids).items()):
        latest = [row for result in counts for row in tables.latest(db, id, result, RUNS_KEPT)]
        if summed := sum_up(counts, latest):
            fixes.append(summed[0])
            signatures[id] = summed[1]
    if without_results := set(ids) - signatures.keys():
        records.delete(db, without_results)
    if fixes:
        tables.set_signatures(db, {fix.id: signatures[fix.id] for fix in records.save(db, fixes)})
