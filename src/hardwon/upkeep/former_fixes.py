"""Move feedback and forgettings from a fix's old id to the id that this release gives it.

A fix's id is a hash of its error's signature and its remedy's gist, and both can change.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, permutations, product

from hardwon.learn import pipeline
from hardwon.learn.fixes import updating
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.records import Record, Run, Step, derived_id
from hardwon.scope import lookup
from hardwon.store.database import Database, Row
from hardwon.store.filters import Filter
from hardwon.store.queries import outdated_runs, records, rewards
from hardwon.text.shorten import clip, one_line
from hardwon.text.terms import words
from hardwon.toolchains.command_line import base_name, parts

ALIKE_SHARE = 0.7
"""The least `_word_overlap` at which two remedies count as the same."""
MOST_GUESSES = 20_000
ERROR_CHARS = 80

_Attempt = tuple[Row, Sequence[Step]]

_WORDING = frozenset("run then edit create add replace with leave out and".split())
_WORKED = ("worked", "flaky")
_COMMENT = r"[-+] *+(?://|# |#$|/\*|\* )(?!.{0,40}(?:lint|noqa|ignore|coding|nosec|go:|@ts-))"


def hand_over(db: Database, ids: Collection[str]) -> None:
    """Carry feedback over from the fixes that an older release learned from these runs."""
    attempts, errors = outdated_runs.attempts(db, ids), outdated_runs.errors(db, ids)
    judged = [row for row in attempts if row["judged"]]
    unchanged = {row["fix"] for row in attempts}
    to_forget: set[str] = set()
    for run in records.get_many(db, {row["run"] for row in (*judged, *errors)}).values():
        now = list(_attempts_around(db, run))
        for old in (row for row in judged if row["run"] == run.id):
            if successor := _successor(db, old, now):
                if records.forgotten(db, [old["fix"]]):
                    to_forget.add(successor.id)
                else:
                    rewards.copy(db, old["fix"], successor)
                    pipeline.reconsider(db, [successor.id])
        for old in (row for row in errors if row["run"] == run.id):
            for new, steps in now:
                is_news = new["fix"] not in unchanged and _shows_error(steps, old["error"])
                if is_news and _was_forgotten(db, old, new, steps):
                    to_forget.add(new["fix"])
    if found := records.get_many(db, to_forget):
        pipeline.remove_records(db, list(found.values()))


def _successor(db: Database, old: Row, now: Sequence[_Attempt]) -> Record | None:
    """The new fix with the same error and remedy as an old one; None if the id is unchanged."""
    if any(new["fix"] == old["fix"] for new, _ in now):
        return None
    shares = [
        (_word_overlap(old["data"]["text"], new["data"]["text"]), new["fix"])
        for new, steps in now
        if (old["result"] in _WORKED) == (new["result"] in _WORKED)
        and _shows_error(steps, old["data"]["error"])
    ]
    share, id = max(shares, default=(0, ""))
    return records.get(db, id) if share >= ALIKE_SHARE else None


def _attempts_around(db: Database, run: Record) -> Iterator[_Attempt]:
    """Each remedy that was tried in a run, with the steps from its error to its end.

    The rest of the session counts too, since the run may have been cut in two.
    """
    found = records.find(db, Filter(session=run.session, kinds=["run"])) if run.session else [run]
    runs = [one for one in found if isinstance(one, Run) and one.errors]
    lookup.load_steps(db, runs)
    for one in runs:
        for trace in trace_errors(one.steps):
            for row in updating.remedy_results(one, [trace]):
                yield row, one.steps[trace.start : trace.end + 1]


def _shows_error(steps: Sequence[Step], error: str) -> bool:
    """Whether one of the failed steps printed `error`."""
    opening = " ".join(error.partition("REDACTED")[0].rstrip("…").split())[:ERROR_CHARS]
    return any(step.failed and opening in " ".join(step.output.split()) for step in steps)


def _word_overlap(one: str, other: str) -> float:
    """The share of the shorter remedy's words that the other remedy also has.

    >>> _word_overlap("Run `npm ci`", "Run `nvm use`, then `npm ci`")
    1.0
    """
    bare = (remedy.partition(", as in: ")[0].lower() for remedy in (one, other))
    first, second = (set(words(remedy)) - _WORDING for remedy in bare)
    return len(first & second) / max(min(len(first), len(second)), 1)


def _was_forgotten(db: Database, old: Row, new: Row, steps: Sequence[Step]) -> bool:
    """Whether the fix `new` was forgotten under an id of format 1.

    Only the id of a forgotten fix is left, so this tries each id that format 1 may have given it.
    """
    data = new["data"]
    gists = {(data["way"], data["gist"]), *islice(_former_gists(data, steps), MOST_GUESSES)}
    ids = [derived_id("fix", data["project"], old["signature"], *gist) for gist in gists]
    return bool(records.forgotten(db, ids))


def _former_gists(remedy: Row, steps: Sequence[Step]) -> Iterator[tuple[str, str]]:
    """The way and gist that format 1 had for each reading of a remedy's commands and edits."""
    yield from ((remedy["way"], piece) for piece in remedy["gist"].split(" && "))
    said = set(words(remedy["text"]))
    typed = (one_line(part.typed, 200) for step in steps for part in parts(step.action))
    named = [one for one in dict.fromkeys(typed) if said.issuperset(words(one)[:2])][:8]
    for count in (1, 2, 3):
        for chosen in permutations(named, count):
            yield "retry", one_line(" && ".join(chosen), 200)
            gist = re.sub(r"\b(?:python[\d.]*+ -m pip|pip[\d.]++)", "pip", " && ".join(chosen))
            yield "command", re.sub(r" (?:-q|-y|--quiet|--yes)\b|\bsudo |['\"]", "", gist).lower()
    names = sorted(map(base_name, remedy.get("files", [])))
    yield from (("edit", gist) for gist in (*names, " ".join(names)))
    edited = (step for step in steps if not set(names).isdisjoint(map(base_name, step.files)))
    edits = [edit for step in edited for edit in re.split(r"(?m)^@ .*", step.change) if edit]
    for count in (1, 2, 3):
        excerpts = [list(_former_excerpts(edit, 8 if count == 1 else 4)) for edit in edits]
        for some in permutations(excerpts, count):
            yield from (("edit", "".join(chosen)[:300]) for chosen in product(*some))


def _former_excerpts(edit: str, most: int) -> Iterator[str]:
    """Each choice of `most` of an edit's lines that format 1 could make, without white space."""
    every = [line for line in dict.fromkeys(edit.splitlines()) if line[:1] in ("+", "-")]
    whole = [line for line in every if len(line[1:].strip()) > (12 if line.endswith("…") else 0)]
    code = [line for line in whole if not re.match(_COMMENT, line)]
    worded = [line for line in code if any(map(str.isalnum, line))]
    found = {_squeezed([line]) for line in worded}
    for lines in (worded, code):
        removed = [line for line in lines if line[0] == "-"]
        added = [line for line in lines if line[0] == "+"]
        for kept in product(_windows(removed, added, most), _windows(added, removed, most)):
            found.add(_squeezed([line for line in lines if line in kept[0] or line in kept[1]]))
    yield from sorted(found)


def _windows(side: list[str], other: list[str], most: int) -> list[list[str]]:
    """Each run of consecutive lines of `side` that fits in `most`, leaving room for `other`."""
    room = max(most // 2, most - len(other))
    return [side[start : start + room] for start in range(max(len(side) - room, 0) + 1)]


def _squeezed(lines: list[str]) -> str:
    """Lines of a diff as format 1 put them in a gist: clipped, joined, without white space."""
    return "".join("".join(clip(f"{line[0]} {line[1:].strip()}", 140) for line in lines).split())
