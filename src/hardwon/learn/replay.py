"""Go through a history in time order, and count the fixes that would have been on hand."""

import heapq
from collections import Counter, defaultdict
from datetime import datetime

from hardwon.learn.fixes import updating
from hardwon.learn.fixes.error_trace import ErrorTrace
from hardwon.learn.fixes.finding import CAUSES_ASKED, MOST_WEIGHED, ErrorQuery
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.learn.replay_sessions import Briefings, replay_briefings
from hardwon.records import Fix, Run, Value
from hardwon.scope.context import Context
from hardwon.scope.lookup import runs_in_batches
from hardwon.store.database import Row
from hardwon.store.queries import fixes as tables
from hardwon.store.queries import records
from hardwon.toolchains import failures


class Repeat(Value):
    """An error for which a verified fix was on hand."""

    error: str
    remedy: str
    """The last suggestion that matched; if none did, the last one."""
    times: int = 0
    matched: int = 0
    steps_between: int = 0


class Replay(Value):
    """Counts of what happened. They do not say what an agent would have done with the advice."""

    runs: int = 0
    failures: int = 0
    """An error counts once until it passes, however often it was retried."""
    repeats: int = 0
    """The failures whose error an earlier run of the project had met."""
    fix_on_hand: int = 0
    """The repeats for which `fixes` would have answered."""
    resolved: int = 0
    """Those of them that the agent went on to fix, so that there is something to compare."""
    matched: int = 0
    """Those where the first suggestion was what the agent finally did."""
    steps_between: int = 0
    """The steps between the failure and the pass, summed over the matched ones."""
    errors: list[Repeat] = []
    """The errors with a fix on hand, most matched first."""
    warned: int = 0
    """The failures for which the playbook had a trap when their session began."""
    briefings: Briefings = Briefings()


def replay(context: Context, limit: int, since: datetime | None) -> Replay:
    """Replay the stored runs, and list the `limit` errors whose fixes matched most often.

    Runs before `since` are learned from, but not counted.
    """
    db = context.db
    report = Replay()
    repeats: dict[str, Repeat] = {}
    known: dict[str | None, _KnownFixes] = defaultdict(_KnownFixes)
    # Steps carry no times, so a run teaches only those that began after it ended.
    running: list[tuple[datetime, int, Run, list[ErrorTrace]]] = []
    with db.snapshot():
        report.runs = records.count(db, context.only(kinds=["run"], since=since))
        ids = tables.runs_with_failures(db, context.only(kinds=["run"]))
        batches = runs_in_batches(db, ids, with_steps=True)
        for order, run in enumerate(run for batch in batches for run in batch):
            while running and running[0][0] <= run.created:
                _, _, earlier, traces = heapq.heappop(running)
                rows = updating.remedy_results(earlier, traces)
                gone = records.forgotten(db, [row["fix"] for row in rows])
                known[earlier.project].add(traces, [row for row in rows if row["fix"] not in gone])
            traces = trace_errors(run.steps)
            if since is None or run.created >= since:
                seen = [known[project] for project in {run.project, None}]
                for trace in traces:
                    _count(report, repeats, run, trace, seen)
            ended = run.ended or run.created
            heapq.heappush(running, (ended, order, run.replace(steps=[]), traces))
    ranked = sorted(repeats.values(), key=lambda r: (-r.matched, -r.times, r.error))
    briefings, warned = replay_briefings(context, since)
    return report.replace(errors=ranked[:limit], warned=warned, briefings=briefings)


class _KnownFixes:
    """One project's fixes at a moment of the replay, summed and filed as in the store."""

    def __init__(self) -> None:
        self.signatures: set[str] = set()
        self.fixes: dict[str, Fix] = {}
        self.filed: dict[str, set[str]] = defaultdict(set)
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._latest: dict[str, dict[str, list[Row]]] = defaultdict(dict)

    def add(self, traces: list[ErrorTrace], results: list[Row]) -> None:
        """Learn from one more run: its errors, and the result of each remedy that it tried."""
        self.signatures.update(trace.signature for trace in traces if trace.is_named)
        for row in results:
            id, result = row["fix"], row["result"]
            self._counts[id][result] += 1
            latest = self._latest[id]
            latest[result] = [*latest.get(result, []), row][-updating.RUNS_KEPT :]
            kept = [row for rows in latest.values() for row in rows]
            summed = updating.sum_up(self._counts[id], kept)
            if summed and summed[0].worked:
                self.fixes[id] = summed[0].replace(q=summed[0].reward)
                for signature in summed[1]:
                    self._file(id, self.filed[signature])

    def _file(self, id: str, filed: set[str]) -> None:
        """Add a fix to those `filed` under one key, and drop the weakest if there are too many."""
        filed.add(id)
        if len(filed) > MOST_WEIGHED:
            filed.remove(min(filed, key=lambda id: (self.fixes[id].q, self.fixes[id].created, id)))


def _count(
    report: Replay, repeats: dict[str, Repeat], run: Run, trace: ErrorTrace, seen: list[_KnownFixes]
) -> None:
    """Add one error to the report: whether it was a repeat, and whether a fix matched."""
    report.failures += 1
    if not any(trace.signature in fixes.signatures for fixes in seen):
        return
    report.repeats += 1
    step = run.steps[trace.start]
    query = ErrorQuery(step.output, step.action, failures.causes(step.output)[:CAUSES_ASKED])
    filed = [
        (key, fixes.fixes[id])
        for fixes in seen
        for key in query.lookup_keys()
        for id in fixes.filed.get(key, ())
    ]
    for fix in query.choose(filed)[:1]:
        repeat = repeats.setdefault(trace.signature, Repeat(error="", remedy=""))
        used = trace.remedy if trace.status == "fixed" else None
        is_match = used is not None and (fix.way, fix.gist) == (used.way, used.gist)
        if is_match or not repeat.matched:
            repeat.error, repeat.remedy = fix.error, fix.remedy
        repeat.times += 1
        report.fix_on_hand += 1
        report.resolved += used is not None
        for totals in (report, repeat) if is_match else ():
            totals.matched += 1
            totals.steps_between += trace.steps - 1
