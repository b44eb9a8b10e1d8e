"""Build briefings and hints, and withhold them from the sessions that are held out."""

from __future__ import annotations

from collections.abc import Callable, Collection

from hardwon.learn import showings
from hardwon.recall.briefing import Briefing, Recipient, recall
from hardwon.recall.hits import Hit
from hardwon.records import Note
from hardwon.scope.context import Context
from hardwon.store.queries import sessions

FIXES_SHOWN = 2


def brief(
    context: Context,
    task: str,
    top_k: int | None = None,
    max_tokens: int | None = None,
    recipient: Recipient | None = None,
) -> Briefing:
    """The briefing for a task. The playbook is loaded only if recall asks for it."""

    def playbook() -> list[Note]:
        from hardwon.learn.playbook import loading  # most prompts have no use for it

        return loading.worth_telling(context)

    return recall(context, task, top_k, max_tokens, recipient=recipient, playbook=playbook)


def is_held_out(context: Context, session: str | None, *, is_new: bool = False) -> bool:
    """Whether lessons are withheld from a session. During a trial, this enrols the session.

    Call this before storing anything about the session. A session that the store already knows is
    taken to predate the trial, and is not enrolled.
    """
    db = context.db
    if session is None or not db.settings.holdout:
        return False
    if (arm := sessions.is_held_out(db, session)) is not None:
        return arm
    from hardwon.work import holdout

    return holdout.enrol(db, session, is_new=is_new)


def unasked(
    context: Context,
    found: Briefing,
    event: str,
    *,
    session: str | None = None,
    run: str | None = None,
    spared: Callable[[], Briefing] = Briefing,
    is_new: bool = False,
) -> Briefing:
    """The part of `found` to send. All text that an agent did not ask for must pass through here.

    A session that is held out gets only what `spared` returns, and the rest is recorded as
    withheld. Any other session gets all of `found`. Call this even if `found` is empty, so that the
    session is enrolled.

    Args:
        event: The occasion, as for `showings.add`.
        session: The host's session; for a sub-agent, its parent's.
        run: The run that receives the text, if known. It stands in for a missing session.
        is_new: The run was started a moment ago, and has been told nothing.
    """
    if not is_held_out(context, session or run, is_new=is_new) or not found:
        return found
    from hardwon.work import holdout

    sent = spared()
    holdout.note_withheld(context, found, sent, event, session, run)
    return sent


def tell(
    context: Context,
    found: Briefing,
    event: str,
    *,
    session: str | None = None,
    run: str | None = None,
    spared: Callable[[], Briefing] = Briefing,
    is_new: bool = False,
) -> Briefing:
    """Like `unasked`, and also record the result as shown. For callers that send it at once."""
    sent = unasked(context, found, event, session=session, run=run, spared=spared, is_new=is_new)
    if sent:
        shown = [hit.record for hit in sent.hits]
        showings.add(
            context.db,
            shown,
            project=context.project,
            event=event,
            tokens=sent.tokens,
            session=session,
            run=run,
            text=sent.text,
            sources=sent.sources,
        )
    return sent


def hint(
    context: Context, output: str, action: str | None, seen: Callable[[], Collection[str]]
) -> Briefing:
    """The fixes and dead ends for a failed step, except those whose ids `seen` returns."""
    from hardwon.learn.fixes.finding import advice, find

    found = find(context, output, action, FIXES_SHOWN, dead_ends=True)
    known = seen() if found else ()
    fresh = [f for f in found if f.id not in known and f.status != "retired" and not f.is_struck]
    hits = [Hit(record=fix, text=fix.text, score=1.0, relevance=1.0) for fix in fresh]
    return Briefing(text=advice(fresh, action or ""), hits=hits)


def pinned_part(
    context: Context,
    task: str,
    found: Briefing,
    top_k: int | None = None,
    recipient: Recipient | None = None,
) -> Briefing:
    """The task's briefing with pinned notes only; empty if `found` has no pinned note."""
    if not any(hit.record.pinned for hit in found.hits):
        return Briefing()
    return brief(
        context, task, top_k, recipient=(recipient or Recipient()).replace(only_pinned=True)
    )
