"""The errors that runs met, and what cured them."""

from hardwon.core import limits
from hardwon.learn.fixes.finding import find
from hardwon.learn.replay import Replay, replay
from hardwon.learn.setbacks import ErrorCost, Setback, costliest, of_run
from hardwon.memory.base import Base
from hardwon.records import Fix
from hardwon.scope import lookup
from hardwon.scope.lookup import Moment, start_of
from hardwon.store.exceptions import retried


class Fixes(Base):
    def fixes(
        self, error: str, action: str | None = None, limit: int = 3, *, dead_ends: bool = False
    ) -> list[Fix]:
        """What cured this error before, best first; empty if nothing is known to have.

        A remedy that destroys work or data, or gets round a check, comes last and has a `warning`.
        If the project has no fix, another's fix about a tool is returned, marked as `shared`.

        Args:
            error: The error's line, or all that the failed step printed.
            action: The command or query that failed. It rules out remedies that do not apply.
            limit: The most to return.
            dead_ends: Also return, after the verified fixes, what did not help (`dead_end`), what
                stopped working (`retired`) and what passed with no change (`flaky`).
        """
        limits.check_is_text("error", error)
        if action is not None:
            limits.check_is_text("action", action)
        limits.check_count("limit", limit)
        return find(self._context, error, action, limit, dead_ends=dead_ends, harmful=True)

    @retried
    def setbacks(self, id: str) -> list[Setback]:
        """The errors that a run met, in order, each with the steps it took and what came of it.

        Args:
            id: A run's id or key.
        """
        db = self._context.db
        with db.snapshot():
            run = lookup.require_run(self._context, id)
            lookup.load_steps(db, [run])
            return of_run(db, run)

    def costly_errors(self, limit: int = 10, *, since: Moment | None = None) -> list[ErrorCost]:
        """The errors on which runs spent the most steps, each with its best fix if it has one.

        Args:
            limit: The most to return.
            since: Count only the runs from this date on, or up to this age, such as ``7d``.
        """
        return costliest(self._context, limits.check_count("limit", limit), start_of(since))

    def replay(self, limit: int = 5, *, since: Moment | None = None) -> Replay:
        """Count how often the stored runs met a known error, and whether a fix was on hand.

        Each failure is judged by the runs of its project that had ended before its own began.
        For the latest 1,000 runs, it also works out how well their briefings would have pointed,
        and how many failures the playbook had warned of. Nothing is changed.

        Args:
            limit: The most errors to list beside the counts.
            since: Count only the runs from this date on, or up to this age, such as ``7d``.
        """
        return replay(self._context, limits.check_count("limit", limit), start_of(since))
