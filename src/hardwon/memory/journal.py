"""The journal, curated memory and orientation."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta

from hardwon.core import limits
from hardwon.errors import InvalidInput
from hardwon.learn.playbook import paraphrases
from hardwon.memory.base import Base
from hardwon.memory.literals import PinRole
from hardwon.recall.briefing import Briefing
from hardwon.records import JournalLine, Note
from hardwon.scope import lookup
from hardwon.store.exceptions import retried
from hardwon.work import curated, digests, journal, periods, proposals
from hardwon.work.orient import orient
from hardwon.work.proposals import Curation, Proposal


class Journal(Base):
    @retried
    def log(self, text: str) -> JournalLine:
        """Append a line to the journal. Nothing edits it; `search` finds it."""
        return journal.log(self._for_writing(), text)

    @retried
    def journal(
        self, day: str | date | None = None, limit: int | None = None, agent: str | None = None
    ) -> list[JournalLine]:
        """Journal lines, oldest first.

        Args:
            day: today, yesterday or a date, in the store's time zone. Default: any day.
            limit: Only the last so many. Default: a whole day, or else 20.
            agent: Only this agent's lines.
        """
        if limit is not None or day is None:
            limit = limits.check_count("limit", 20 if limit is None else limit)
        name = lookup.filter_for(self._context, agent=agent).agent
        return journal.read(self._context, day, limit, name)

    @retried
    def pin(self, text: str, role: PinRole = "fact", *, evidence: Sequence[str] = ()) -> Note:
        """Write a note that every session loads. Pinning the same text again adds its evidence.

        Args:
            role: fact, priority, or principle, which gets the next number (P1, P2, …) as its key.
            evidence: The ids or keys of the records that back it.
        """
        names = limits.check_ids("evidence", evidence)
        ids = [lookup.require(self._context, name).id for name in names]
        return curated.pin(self._for_writing(), text, role, evidence=ids)

    def curate(
        self, *, keep_days: int = 7, summarise: Callable[[str], str] | None = None
    ) -> Curation:
        """Write digests of old journal days, and propose notes to pin, merge and unpin.

        Args:
            keep_days: How many days before today get no digest yet.
            summarise: Turns a day's lines into a summary, with a model for instance. Default: its
                most telling lines are picked.
        """
        context = self._context
        limits.check_count("keep_days", keep_days, most=36_500)
        before = periods.today(context.db) - timedelta(keep_days)
        lines = journal.read(context)
        written = digests.condense(context, lines, before, summarise)
        return Curation(digests=written, proposals=proposals.propose(context, lines))

    @retried
    def proposals(self) -> list[Proposal]:
        """What `curate` would propose to pin, merge and unpin. Nothing is changed."""
        return proposals.propose(self._context, journal.read(self._context))

    @retried
    def decide(self, *, accept: Sequence[str] = (), reject: Sequence[str] = ()) -> list[Proposal]:
        """Carry out or turn down proposals of `curate`, by id.

        A decision holds: it is not proposed again when the note is rated, reworded or written anew.
        """
        context = self._context
        accept, reject = limits.check_ids("accept", accept), limits.check_ids("reject", reject)
        if both := set(accept) & set(reject):
            raise InvalidInput(f"the proposal {min(both)!r:.80} is both accepted and rejected")
        return proposals.decide(context, journal.read(context), accept, reject)

    @retried
    def orient(self, max_tokens: int | None = None) -> Briefing:
        """The briefing for the start of a session; empty if there is nothing to say.

        It holds the open task, unknown actions, today's last five journal lines, pinned notes and
        a line on experiments, and says what it left out. The playbook takes the room that is left.

        Args:
            max_tokens: The most tokens, at four characters each. Default: 800.
        """
        if max_tokens is not None:
            limits.check_count("max_tokens", max_tokens)
        paraphrases.catch_up(self._context)
        return orient(self._context, max_tokens)
