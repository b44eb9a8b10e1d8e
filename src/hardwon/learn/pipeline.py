"""Store runs and remove records, and keep everything that is derived from them up to date."""

from collections.abc import Collection, Sequence

from hardwon.learn import choices, episodes, promotion, reactions, routes, utility
from hardwon.learn.fixes import updating as fixes
from hardwon.learn.playbook import updating as playbook
from hardwon.learn.playbook.lines import kind_of
from hardwon.learn.summary import describe
from hardwon.records import Record, Run
from hardwon.scope import lookup
from hardwon.store.database import Database
from hardwon.store.filters import Filter
from hardwon.store.queries import attempts, erasure, injections, records, sent, steps


def described(run: Run) -> Run:
    """The run with every field that its steps imply, except those that a caller stated."""
    return episodes.derive(describe(run.replace(step_count=len(run.steps))))


class Analyser:
    """The slow work on a run that needs no store. Ingest has a second process do it in advance."""

    def described(self, run: Run) -> Run:
        return described(run)

    def sightings_of(self, run: Run) -> playbook.Sightings:
        return playbook.sightings_of(run)


HERE = Analyser()


def store_and_learn(db: Database, runs: Sequence[Run], analyser: Analyser = HERE) -> list[Run]:
    """Describe runs, store them with all their steps, learn from them, and return them as stored.

    Storing a run again replaces it, and it still counts once. Forgotten runs are left out.
    """
    given = {run.id: analyser.described(run) for run in runs}  # before taking the lock
    with db.transaction():
        for id, before in records.get_many(db, given).items():
            run = given[id]
            # A run that has no `updated` was made afresh, not read from the store and changed.
            if not run.updated and run.status != "open" and (own := episodes.corrections(before)):
                run = given[id] = described(episodes.corrected(run, own))
                run.stated_at = getattr(before, "stated_at", None)
            if (before.status, run.status) == ("graduated", "finished"):
                run.status = "graduated"
        saved = records.save(db, given.values())
        for run in saved:
            run.steps = steps.write(db, run.id, given[run.id].steps)
        learn_from(db, saved, analyser)
        now = records.get_many(db, given)  # learning may have rewarded or graduated them
    return [run.replace(q=now[run.id].q, status=now[run.id].status) for run in saved]


def learn_from(db: Database, runs: Sequence[Run], analyser: Analyser = HERE) -> None:
    """Update the fixes, playbook, rewards and skills from stored runs that carry their steps."""
    with db.transaction():
        fixes.learn(db, runs)
        playbook.review(db, playbook.learn(db, runs, analyser.sightings_of))
        _update_notes(db, utility.update_rewards(db, runs), runs)


def reconsider(db: Database, ids: Collection[str]) -> None:
    """Update the skills, fixes and playbook lines after these records changed or were rated."""
    with db.transaction():
        _update_notes(db, ids)


def relearn(db: Database) -> None:
    """Work out all that is derived afresh, from the stored runs and the present settings."""
    with db.transaction():
        fixes.rebuild(db)
        topics = playbook.clear(db)
        ids = records.find_ids(db, Filter(kinds=["run"], superseded=True))
        for runs in lookup.runs_in_batches(db, ids, with_steps=True):
            utility.update_rewards(db, runs)
            topics |= playbook.learn(db, runs)
        playbook.review(db, topics)
        for runs in lookup.runs_in_batches(db, ids, with_steps=False):
            promotion.file_runs(db, runs)  # only now is every `q` final
        promotion.review(db, attempts.intents(db, ids), ids)
        for type in ("skill", "error"):
            reconsider(db, records.find_ids(db, Filter(type=type)))


def remove_records(db: Database, removed: Sequence[Record], *, for_good: bool = True) -> None:
    """Remove records and whatever was derived from them.

    With `for_good` they are forgotten everywhere; without, they only leave this store.
    """
    ids = [record.id for record in removed]
    lost = [record for record in removed if isinstance(record, Run)]
    runs = [run.id for run in lost]
    with db.transaction():
        intents = attempts.intents(db, runs) | set(filter(None, map(promotion.intent_of, removed)))
        # The runs of a removed skill are no longer graduated, and the older versions of a removed
        # run count again.
        changed = {id for _, id in records.versions(db, runs)}.difference(runs)
        for note in removed:
            if note.type == "skill" and (intent := promotion.intent_of(note)):
                changed.update(attempts.good(db, intent))
        changed |= utility.withdraw_rewards(db, runs)
        fixes.unlearn(db, removed)
        topics = playbook.topics_of(db, removed)
        first_runs = routes.first_runs(db, attempts.routes(db, runs))
        if for_good:
            records.erase(db, removed)
            changed |= choices.redact(db)
        else:
            records.delete(db, ids)
        before = playbook.texts(db, topics)
        playbook.review(db, topics)
        # A line cites only its latest runs. If its text changed here, it had quoted a removed run,
        # so the copies that were sent to agents are erased too.
        reworded = dict(before.items() - playbook.texts(db, topics).items())
        sent.erase(db, [*ids, *reworded])
        playbook.review_projects(db, {note.project for note in removed if kind_of(note)})
        injections.lock_assignments(db, records.forgotten(db, runs))
        injections.unassign(db, runs)
        if not for_good:
            changed |= utility.update_rewards(db, (), lost)
        moved, left = routes.join(db, first_runs, ())
        _update_notes(db, changed | moved, intents=intents | left)
        if for_good and runs:
            drop_reactions(db, lost)
            choices.refresh_copies(db)


def drop_reactions(db: Database, forgotten: Sequence[Run]) -> None:
    """Judge again, without its reaction, each run that quotes a forgotten run's prompt."""
    by_session: dict[str, list[Run]] = {}
    for run in forgotten:
        if run.session:
            by_session.setdefault(run.session, []).append(run)
    for session, own in by_session.items():
        reacted = lookup.stored_runs(
            db, erasure.with_reaction(db, session, [run.id for run in own])
        )
        if quoting := reactions.without([*reacted, *own], own):
            lookup.load_steps(db, quoting)
            store_and_learn(db, quoting)
            sent.erase(db, [run.id for run in quoting])


def _update_notes(
    db: Database, ids: Collection[str], runs: Sequence[Run] = (), intents: Collection[str] = ()
) -> None:
    """Update what depends on the records with these `ids`, on `runs` and on `intents`."""
    found = records.get_many(db, ids)
    # A fix that rewards had retired may have risen again.
    fixes.refresh(db, [r.id for r in found.values() if (r.kind, r.status) == ("fix", "retired")])
    playbook.reconsider(db, found.values())
    absent = promotion.intents_of_absent(db, set(ids) - found.keys())
    changed = {run.id: run for run in runs} | found
    promotion.consider(db, list(changed.values()), {*intents, *absent})


def is_derived(record: Record) -> bool:
    """Whether a record is a skill, an anti-pattern or a playbook line that was drawn from runs."""
    return record.kind == "note" and bool(promotion.intent_of(record) or kind_of(record))
