"""Reward the records that a run was briefed with, by how the run ended."""

from collections.abc import Collection, Sequence

from hardwon.core import clock
from hardwon.learn.episodes import FIRST_TRY, UNRESOLVED
from hardwon.learn.fixes.updating import worked_in
from hardwon.learn.showings import ORIENTING
from hardwon.records import Fix, Record, Run
from hardwon.scope import lookup
from hardwon.store.database import Database, Row
from hardwon.store.queries import injections, records, rewards

OVERLAPPING_RUNS = 20
"""How many runs may have begun since one that is still under way, as its sub-agents' do."""


def update_rewards(db: Database, runs: Sequence[Run], removed: Sequence[Run] = ()) -> set[str]:
    """Reward the records that these runs were shown, and return the ids whose `q` changed.

    A run holds one reward for each record. It is replaced, or withdrawn, when the run changes.
    What `removed` runs were briefed with now counts for the runs around them.
    """
    by_id = {run.id: run for run in runs}
    moved_from, others = _assign_injections(db, [*runs, *removed])
    by_id = others | by_id
    briefed = injections.records_in_runs(db, by_id, ORIENTING)
    given = rewards.given_by(db, by_id)
    changed: set[str] = set()
    for id in sorted(briefed.keys() | given.keys()):
        run, paid = by_id[id], given.get(id, {})
        # A run that was briefed on another machine is known here by its rewards alone.
        owed = briefed.get(id, set()) | (set() if id in moved_from else paid.keys())
        unearned = paid.keys() - owed
        for record in records.get_many(db, owed - {id}).values():
            reward = _reward(record, run)
            if reward is None:
                unearned |= paid.keys() & {record.id}
            elif reward != paid.get(record.id):
                rewards.add(db, record, reward, id, run.ended or run.created)
                changed.add(record.id)
        if unearned:
            rewards.withdraw(db, id, unearned)
        changed |= unearned
    return changed


def withdraw_rewards(db: Database, runs: Collection[str]) -> set[str]:
    """Withdraw every reward that these runs gave, and return the ids whose `q` changed."""
    given = rewards.given_by(db, runs)
    for run, paid in given.items():
        rewards.withdraw(db, run, paid)
    return {record for paid in given.values() for record in paid}


def _reward(record: Record, run: Run) -> float | None:
    """The reward that a record earns from a run. A fix earns one only if the run applied it."""
    if run.status == "open" or run.reward is None:
        return None
    if isinstance(record, Fix):
        worked = worked_in(record, run)
        return None if worked is None else FIRST_TRY if worked else UNRESOLVED
    return run.reward


def _assign_injections(db: Database, changed: Sequence[Run]) -> tuple[set[str], dict[str, Run]]:
    """Assign each affected injection to the run that it went into, after these runs changed.

    Return the ids of the runs that lost one, and the runs that lost or gained one.
    """
    by_session: dict[str, list[Run]] = {}
    for one in changed:
        if one.session:
            by_session.setdefault(one.session, []).append(one)
    losers: set[str] = set()
    affected: dict[str, Run] = {}
    for session in injections.sessions_among(db, by_session) if by_session else []:
        own, runs = _affected(db, session, by_session[session])
        moves = {}
        for injection in own:
            if (run := _run_of_injection(runs, injection)) != injection["run"]:
                moves[injection["id"]] = run
                losers.add(injection["run"])
        injections.assign(db, moves)
        affected |= {r.id: r for r in runs if r.id in losers or r.id in moves.values()}
    lookup.load_steps(db, affected.values())
    return losers, affected


def _affected(db: Database, session: str, changed: Sequence[Run]) -> tuple[list[Row], list[Run]]:
    """The injections that the changed runs may affect, and in order the runs that may hold them.

    Injections from before the preceding run are left out, so a long session costs no more.
    """
    began = min(clock.to_ms(run.created) for run in changed)
    preceding = [at for _, at in records.of_session(db, session, began, 1) if at < began]
    ids = {run.id for run in changed}
    own = injections.unsettled(db, session, max(preceding, default=0), ids)
    if not own:
        return [], []
    since = min(injection["created"] for injection in own)
    ids.update(id for id, _ in records.of_session(db, session, since, OVERLAPPING_RUNS))
    ids.update(injection["run"] for injection in own if injection["run"])
    return own, sorted(lookup.stored_runs(db, ids), key=lambda run: (run.created, run.id))


def _run_of_injection(runs: Sequence[Run], injection: Row) -> str | None:
    """The run, of a session's runs in order, that an injection went into."""
    at = clock.from_ms(injection["created"])
    unended = [run for run in runs if run.status == "open" or (run.ended or run.created) >= at]
    # A prompt's hook fires just before its run starts. A sub-agent's run lies within its parent's.
    begun = [run for run in unended if run.created <= at]
    if begun or unended:
        return (begun[-1] if begun else unended[0]).id
    # The transcript ends before the injection. If a later run turns up, the injection moves there.
    if not runs or injection["event"] in ORIENTING:
        return None
    return max(reversed(runs), key=lambda run: run.ended or run.created).id
