"""Feedback, past attempts, skills, and figures."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

from hardwon.core import clock, limits
from hardwon.errors import InvalidInput
from hardwon.exchange import playbook_block
from hardwon.learn import episodes, pipeline, showings, skill_folders, stats
from hardwon.learn.effect import Effect, effect
from hardwon.learn.playbook import loading, paraphrases
from hardwon.learn.playbook.lines import Playbook
from hardwon.learn.stats import Injection, Period, Stats
from hardwon.learn.tried import Tried, tried
from hardwon.memory.base import Base, checked_path
from hardwon.memory.literals import Feel, Occasion, OutcomeOrUnknown, StatsPeriod
from hardwon.records import Note, Record, Run
from hardwon.scope import lookup
from hardwon.scope.lookup import Moment
from hardwon.store.exceptions import retried
from hardwon.store.queries import injections, records, rewards
from hardwon.store.queries.rewards import Point
from hardwon.store.table import as_stored


class Learning(Base):
    @retried
    def feedback(self, id: str, reward: float) -> Record:
        """Say how useful a record was, and return it with its new `q`.

        A reward of -0.5 or less marks it wrong. One mark demotes it, and two keep it from agents.
        A reward of 0.5 or more cancels one earlier mark.

        Args:
            id: A record's id or key.
            reward: From -1 (it misled) to 1 (it was just right). `q` moves towards it by the
                learning rate.
        """
        reward = limits.check_reward(reward)
        db = self._context.db
        with db.transaction():
            record = lookup.require(self._context, id)
            rewards.add(db, record, reward)
            return self._relearn_from(record)

    @retried
    def undo_feedback(self, id: str, *, every: bool = False) -> Record:
        """Take back a record's latest feedback, as if it had never been given, and return it.

        Rewards from the outcomes of runs stay. It is an error if there is no feedback to undo.

        Args:
            id: A record's id or key.
            every: Take back all its feedback.
        """
        db = self._context.db
        with db.transaction():
            record = lookup.require(self._context, id)
            if not rewards.withdraw_feedback(db, record.id, every=every):
                raise InvalidInput(f"{record.id} has no feedback to undo")
            return self._relearn_from(record)

    def _relearn_from(self, record: Record) -> Record:
        """Update what was learned from a record whose rewards changed, and return it afresh."""
        db = self._context.db
        pipeline.reconsider(db, [record.id])
        record = records.get(db, record.id) or record
        lookup.load_steps(db, [record])
        return record

    @retried
    def correct(
        self,
        id: str,
        outcome: OutcomeOrUnknown | None = None,
        reward: float | None = None,
        *,
        evidence: str | None = None,
        intent: str | None = None,
        domain: str | None = None,
        success_pattern: str | None = None,
        failure_pattern: str | None = None,
        feel: Literal[Feel, ""] | None = None,
        if_unchanged_since: Moment | None = None,
    ) -> Run:
        """Correct a finished run, and all that was learned from it. Ingesting again keeps this.

        What is None is left as it is. Empty text clears a field.

        Args:
            id: A run's id or key.
            outcome: success, partial, failure or unknown.
            reward: From -1 to 1. With a new outcome and no reward, it is derived anew.
            evidence: Why the outcome is what it is.
            intent: What the run was for. Runs with one intent can make a skill.
            domain: Its field, such as python or billing.
            success_pattern: What worked, in a line.
            failure_pattern: What to avoid, in a line.
            feel: flow, grind, frustration or eureka.
            if_unchanged_since: Raise `Conflict` if it changed after this time: its `updated`.
        """
        given = episodes.checked_fields(
            outcome=outcome,
            reward=reward,
            evidence=evidence,
            intent=intent,
            domain=domain,
            success_pattern=success_pattern,
            failure_pattern=failure_pattern,
            feel=feel,
        )
        with self._context.db.transaction():
            record = lookup.require(self._context, id)
            lookup.check_unchanged(record, if_unchanged_since)
            return self._store_corrections(record, given)

    @retried
    def undo_corrections(self, id: str, *, if_unchanged_since: Moment | None = None) -> Run:
        """Take back all of a run's corrections: its first outcome, evidence and lessons return.

        Args:
            id: A run's id or key.
            if_unchanged_since: Raise `Conflict` if it changed after this time: its `updated`.
        """
        with self._context.db.transaction():
            run = lookup.require_run(self._context, id)
            lookup.check_unchanged(run, if_unchanged_since)
            if not (names := run.corrected_fields()):
                raise InvalidInput(f"{run.id} has no corrections to undo")
            return self._store_corrections(run, dict.fromkeys(names, episodes.UNDONE))

    @retried
    def uncorrected(self, id: str) -> Run:
        """A run as it would be without its corrections. Nothing is changed."""
        with self._context.db.snapshot():
            run = lookup.require_run(self._context, id)
            lookup.load_steps(self._context.db, [run])
        return pipeline.described(episodes.uncorrected(run))

    def _store_corrections(self, record: Record, given: dict[str, Any]) -> Run:
        """Store a run with the `given` fields corrected, and learn from it again."""
        db = self._context.db
        lookup.load_steps(db, [record])
        run = episodes.corrected(record, given)
        return pipeline.store_and_learn(db, [run.replace(stated_at=clock.now())])[0]

    @retried
    def tried(self, what: str) -> Tried:
        """Whether something was tried before, how it went, and what worked instead.

        The verdict is never, worked, failed, mixed, open or unknown. It is never only if nothing
        even near is on record in the projects that this object reads.

        Args:
            what: An approach or a command, in a few words.
        """
        return tried(self._context, what)

    @retried
    def playbook(self) -> Playbook:
        """What the project's runs teach together: its checks, its traps and its people's habits.

        It is one screen of lines, each with an `id`, a `kind`, a `text` and a count of `sessions`.
        A line is a note, so it can be rated, edited and forgotten. What the project's AGENTS.md,
        CLAUDE.md or GEMINI.md already says is left out.
        """
        paraphrases.catch_up(self._context)
        return loading.playbook(self._context)

    def write_playbook(self, file: str | os.PathLike[str]) -> bool:
        """Keep the playbook as one marked block in a file, and return whether the file changed.

        Nothing outside the block is touched. Agents obey files such as AGENTS.md, so review it.

        Raises:
            InvalidInput: A marker is damaged or doubled, or the file is not writable UTF-8 text.
        """
        if self._context.visible is None:
            raise InvalidInput("a file holds one project's playbook: name the project")
        return playbook_block.write(checked_path(file), self.playbook().text)

    @retried
    def skills(self, *, retired: bool = False) -> list[Note]:
        """Skills, promoted or written, the most useful first. `retired` adds demoted ones."""
        only = self._context.only(type="skill", statuses=None if retired else ["active"])
        found = [note for note in records.find(self._context.db, only) if isinstance(note, Note)]
        return sorted(found, key=lambda skill: -skill.q)

    def export_skills(self, folder: str | os.PathLike[str]) -> list[str]:
        """Write each active skill to ``folder/NAME/SKILL.md``, and return those paths.

        Agents obey these files, so read them first. A file that hardwon did not write is kept.
        """
        return skill_folders.export(self.skills(), Path(checked_path(folder)))

    @retried
    def stats(self, *, since: Moment | None = None) -> Stats:
        """Counts of the visible records, of outcomes, and of what was put into prompts.

        Args:
            since: Count only from this time, ISO date, or age such as ``7d``.
        """
        return stats.stats(self._context, lookup.start_of(since))

    def effect(self, *, since: Moment | None = None) -> Effect:
        """Whether hardwon helps here, and which fixes and playbook lines are not working.

        The sessions that got what was learned are compared with those that the setting `holdout`
        kept it from. If the two do not differ, the chance of any verdict that they do is 5%.

        Args:
            since: Count only the sessions from this time, ISO date, or age such as ``7d``.
        """
        return effect(self._context, lookup.start_of(since))

    @retried
    def outcomes(self, per: StatsPeriod = "day", *, since: Moment | None = None) -> list[Period]:
        """How runs ended, for each day, week or month that has any, oldest first."""
        limits.check_choice("period", per, stats.PERIODS)
        return stats.outcomes_by(self._context, per, lookup.start_of(since))

    @retried
    def rewards(self, id: str) -> list[Point]:
        """Each reward that a record has had and its `q` after it, oldest first.

        Before the first, `q` was the record's own `reward`, or 0.5 if it has none.
        """
        record = lookup.require(self._context, id)
        return rewards.curves(self._context.db, [record.id]).get(record.id, [])

    @retried
    def shown(
        self,
        ids: Sequence[str],
        tokens: int,
        *,
        event: Occasion = "tool",
        session: str | None = None,
        text: str | None = None,
        sources: Sequence[str] = (),
    ) -> None:
        """Record an injection: these records were put before an agent.

        Args:
            ids: The records' ids.
            tokens: The size of the text that held them.
            event: The occasion: start, compact, prompt, failure, or tool if the agent asked.
            session: The host's session. Once it is ingested, its outcome rewards the records.
            text: What was sent. `injections` gives it until one of its records is forgotten.
            sources: A briefing's `sources`. Forgetting one of those erases the text too.
        """
        db = self._context.db
        showings.add(
            db,
            [as_stored(db, id) for id in limits.check_ids("ids", ids)],
            project=self._context.project,
            event=limits.check_choice("event", event, get_args(Occasion)),
            tokens=limits.check_count("tokens", tokens),
            session=limits.check_name("session", session),
            text=None if text in (None, "") else limits.check_text("text", text),
            sources=[as_stored(db, id) for id in limits.check_ids("sources", sources)],
        )

    @retried
    def injections(
        self,
        limit: int = 50,
        offset: int = 0,
        *,
        run: str | None = None,
        record: str | None = None,
        since: Moment | None = None,
        withheld: bool = False,
    ) -> list[Injection]:
        """What was put into prompts, newest first, with its cost and how each run then ended.

        Args:
            limit: The most to return.
            offset: How many to skip.
            run: Only what this run was briefed with.
            record: Only the injections that held this record.
            since: A time, an ISO date, or an age such as ``7d``.
            withheld: List instead what the setting `holdout` kept out of prompts.
        """
        context = self._context
        with context.db.snapshot():
            rows = injections.find(
                context.db,
                context.visible if run is None and record is None else None,
                since=lookup.start_of(since),
                run=None if run is None else lookup.require(context, run).id,
                record=None if record is None else lookup.require(context, record).id,
                withheld=bool(withheld),
                limit=limits.check_count("limit", limit),
                offset=limits.check_count("offset", offset, most=2**40),
            )
            return stats.described(context.db, rows)
