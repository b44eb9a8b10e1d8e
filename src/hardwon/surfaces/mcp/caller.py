"""Carry out a tool's call, and word the answer."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from hardwon.errors import NotFound, StoreError
from hardwon.learn.fixes.finding import advice
from hardwon.learn.playbook.lines import HEADINGS, WIDTH, Line, Playbook
from hardwon.memory import Memory
from hardwon.memory.literals import Occasion
from hardwon.recall.briefing import CHARS_PER_TOKEN, count_tokens
from hardwon.records import Record
from hardwon.surfaces.mcp import results
from hardwon.surfaces.mcp.tools import Tool
from hardwon.text import markers
from hardwon.text.shorten import counted, one_line

MOST_TOKENS = results.RESULT_CHARS // CHARS_PER_TOKEN
FIXES_SHOWN = 10
PROPOSALS_SHOWN = 20
JOURNAL_LINES = 40

_IN_FULL = ("get", "resume")
_CURATION = """\
Curate this project's memory. Every session loads its pinned notes, so keep them few and true.

1. Judge each proposal below. Read its notes with agent_memory_get if in doubt, then give its id \
to agent_memory_feedback under accept or reject.
2. If the journal shows a lasting fact or principle that no pinned note holds, store it in one \
sentence with agent_memory_write: pinned, and with the ids of its evidence. Outside results are \
evidence; an agent's opinion of its own work is not.
3. Resolve each overdue experiment whose result is known, with agent_memory_experiment.
4. Tell the user what you changed.
"""


class Caller:
    """Who is calling: through which memory, from which session of a host, and with what rights."""

    def __init__(self, memory: Memory, session: str | None, *, read_only: bool) -> None:
        self.memory = memory
        self.session = session
        self.read_only = read_only

    def answer(self, tool: Tool, given: dict[str, Any]) -> str:
        """Call a tool with the `given` arguments, and return the text that the model gets."""
        use, given = tool.choose(given)
        method = use.operation.name
        if isinstance(given.get("max_tokens"), int):
            given["max_tokens"] = min(given["max_tokens"], MOST_TOKENS)
        result = use.call(self.memory, given)
        if method in ("recall", "orient"):
            event: Occasion = "tool" if method == "recall" else "start"
            records = [hit.record for hit in result.hits]
            shown = self._note_shown(result.text, records, event, result.sources)
            return shown or "Nothing in memory bears on this."
        if method == "fixes":
            found = [fix for fix in result if not (fix.is_struck or fix.warning)][:FIXES_SHOWN]
            text = advice(found, given.get("action") or "")
            return self._note_shown(text, found, "tool") or "No fix is known for this error."
        if method == "playbook":
            return self._playbook_text(result)
        if method == "effect":
            return markers.frame(str(result))
        if result is None:
            what = "open run" if method == "resume" else "record"
            name = given.get("id") or given.get("key")
            raise NotFound(f"no {what} has the id or key {name!r:.80}" if name else f"no {what}")
        if method == "resume":
            result = result.replace(briefing=result.briefing.text)
        return results.as_text(result, whole=method in _IN_FULL)

    def curation(self) -> str:
        """The prompt that guides curation, with what there is to curate."""
        memory = self.memory
        sections = {
            "Proposals": [
                f"{one.id} {one.action} ({one.reason}; notes: {', '.join(one.notes) or 'none'}): "
                + one.text
                for one in memory.proposals()[:PROPOSALS_SHOWN]
            ],
            "Pinned notes": [f"{note.id} {note.text}" for note in memory.list(pinned=True)],
            "Journal": [
                f"{line.id} {line.created:%Y-%m-%d} {line.text}"
                for line in memory.journal(limit=JOURNAL_LINES)
            ],
            "Overdue experiments": [
                f"{one.key} {one.title}" for one in memory.experiments(count=10, overdue=True)
            ],
        }
        lines = []
        for heading, entries in sections.items():
            lines += [f"# {heading}", *(f"- {one_line(e, 300)}" for e in entries or ["none"])]
        return f"{_CURATION}\n" + markers.frame("\n".join(lines))

    def _playbook_text(self, playbook: Playbook) -> str:
        """Each line with its id, so that the agent can rate it or read its runs."""
        if not playbook:
            return "This project has no playbook yet."
        lines = []
        for kind, own in groupby(playbook, lambda line: line.kind):
            lines.append(f"# {HEADINGS[kind]}")
            for line in own:
                facts = counted(line.sessions, "session") + (", marked wrong" if line.wrong else "")
                lines.append(f"- {line.id} ({facts}): {one_line(line.text, WIDTH)}")
        return self._note_shown(markers.frame("\n".join(lines)), playbook.lines, "start")

    def _note_shown(
        self, text: str, shown: Sequence[Record | Line], on: Occasion, sources: Sequence[str] = ()
    ) -> str:
        """Record that `text`, which holds these records, was shown to the agent, and return it."""
        if text and not self.read_only:
            ids, size, session = [record.id for record in shown], count_tokens(text), self.session
            with suppress(StoreError):  # the agent needs its answer more than we need the count
                self.memory.shown(ids, size, event=on, session=session, text=text, sources=sources)
        return text
