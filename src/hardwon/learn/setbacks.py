"""Report errors with their fixes: those of one run, and those that cost the most of all."""

from datetime import datetime

from hardwon.core import clock
from hardwon.learn.fixes import updating
from hardwon.learn.fixes.finding import find
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.records import Fix, Run, Value
from hardwon.scope.context import Context
from hardwon.store.database import Database
from hardwon.store.queries import fixes as tables
from hardwon.store.queries import records


class Setback(Value):
    """What happened to one error in a run."""

    error: str
    status: str
    """fixed; flaky; passed, with no single remedy; dead_end; unproven, if it ran again and
    neither passed nor met the error; or open, if it did not run again."""
    start: int
    """The position of the first failed step, counted from 0."""
    end: int
    """The position of the step that passed, or of the last attempt."""
    failures: int
    remedy: str
    """What worked, if anything did."""
    warning: str = ""
    """Why that is harmful, if it is."""
    in_vain: list[str]
    """What was tried while the error stayed."""
    fixes: list[str]
    """The ids of the fixes and dead ends that it counts towards."""
    lesson: Fix | None = None
    """The last of those, as it stands today: it may have been retired since."""


def of_run(db: Database, run: Run) -> list[Setback]:
    """The errors of a run that carries its steps, in order."""
    traces = trace_errors(run.steps)
    taught = [[row["fix"] for row in updating.remedy_results(run, [trace])] for trace in traces]
    found = records.get_many(db, {id for ids in taught for id in ids})
    stored = {id: fix for id, fix in found.items() if isinstance(fix, Fix)}
    return [
        Setback(
            error=trace.error,
            status=trace.status,
            start=trace.start,
            end=trace.end,
            failures=trace.failures,
            remedy=trace.remedy.text if trace.remedy else "",
            warning=trace.remedy.warning if trace.remedy else "",
            in_vain=[remedy.text for remedy in trace.in_vain],
            fixes=[id for id in ids if id in stored],
            lesson=stored.get(ids[-1]) if ids else None,
        )
        for trace, ids in zip(traces, taught, strict=True)
    ]


class ErrorCost(Value):
    """What one error cost, over all the runs that met it."""

    error: str
    """One of the lines that named it."""
    signature: str
    runs: int
    failures: int
    steps: int
    """From each first failure to the pass, or to the last attempt."""
    last: datetime
    fix: Fix | None = None
    """The project's best verified fix that is harmless."""


def costliest(context: Context, limit: int, since: datetime | None) -> list[ErrorCost]:
    """The `limit` errors that cost the most, each with its best fix."""
    with context.db.snapshot():
        return [
            ErrorCost(
                **{name: value for name, value in row.items() if name != "last"},
                last=clock.from_ms(row["last"]),
                fix=next((f for f in find(context, row["error"], limit=1) if not f.shared), None),
            )
            for row in tables.costliest(context.db, context.only(since=since), limit)
        ]
