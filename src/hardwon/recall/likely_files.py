"""Guess which files a task will need, from what like tasks and the latest tasks changed.

It reads a fixed number of runs, however long the history is.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from hardwon.recall.search import Found
from hardwon.records import Record, Run
from hardwon.store import records, steps
from hardwon.store.database import Database
from hardwon.text.terms import STOP_WORDS, terms

NEAREST = 20
"""How many of the most relevant runs have a say."""
LATEST = 30
"""And how many of the newest."""
FILES_A_RUN = 20
FADING = 0.95
"""A run counts this much of the one after it."""
OLD_SHARE = 0.3
"""What a like task counts for, however old it is."""
DOUBT = 0.05
"""The vote for no earlier task's being alike. A run votes with the square of its relevance."""

EDITS_READ = 30
"""Of so many of those runs, the edits are searched for the task's weightiest terms."""
SOUGHT_TERMS = 12
EVEN_ODDS = 4.5
"""The evidence at which a file is as likely to be edited as not."""

MOST_FILES = 4
LEAST_CHANCE = 0.05
NAMED_SHARE = 0.3
"""A file that the task names is likely, and yet hardly news."""
ENOUGH = 0.25
"""The files' chances must add up to this, for naming them to be worth the tokens."""


class Guess:
    """The likeliest files, each with its chance of being edited."""

    def __init__(self, chances: dict[str, float], named: Collection[str] = ()) -> None:
        self.files = list(chances)
        self._chances = chances
        self._named = named

    def is_good(self, known: Collection[str] = ()) -> bool:
        """Whether the evidence is good enough, for the files that are not `known` already."""
        new = {file: chance for file, chance in self._chances.items() if file not in known}
        return sum(new[f] * (NAMED_SHARE if f in self._named else 1) for f in new) >= ENOUGH

    def is_news(self, known: Collection[str]) -> bool:
        return any(file not in self._named and file not in known for file in self.files)


def guess(
    task: str,
    found: Found,
    allow: Callable[[Record], bool],
    is_gone: Callable[[str, Run], bool],
) -> Guess:
    """Weigh five kinds of evidence for each file, each from 0 to about 1.

    Like tasks changed it; it changed lately; its name is like the task; the task names it; and its
    edits hold the task's terms.
    """
    db, weights = found.keywords.db, found.keywords.telling
    nearest = _nearest(found)
    if not any(run.files for _, run in nearest):
        return Guess({})
    ids = records.latest_runs(db, nearest[0][1].project, LATEST)
    loaded = found.records | records.get_many(db, set(ids) - found.records.keys())
    latest = [r for id in ids if isinstance(r := loaded[id], Run) and allow(r) and not r.wrong]
    fresh = {run.id: FADING**age for age, run in enumerate(latest)}
    votes = [(near**2 * (OLD_SHARE + fresh.get(run.id, 0)), run) for near, run in nearest]
    total = DOUBT + sum(vote for vote, _ in votes)
    alike = _by_file([(vote / total, run) for vote, run in votes])
    lately = _by_file([((1 - FADING) * fresh[run.id], run) for run in latest])

    runs = [*(run for _, run in nearest), *latest]
    edited_in = {file: run for run in runs[::-1] for file in _own_files(run)}
    named = {file for file in edited_in if "." in (name := _name(file)) and name in task}
    edits = _by_edits(db, runs[:EDITS_READ], weights)
    # The weights are rounded from a logistic regression on real histories.
    evidence = {
        file: 3 * math.sqrt(alike[file])
        + 2 * math.sqrt(lately[file])
        + 3 * _by_name(file, weights)
        + (2.5 if file in named else 0)
        + 1.5 * edits[file]
        for file in edited_in
    }

    chances: dict[str, float] = {}
    for file in sorted(evidence, key=lambda file: (-evidence[file], file)):
        chance = 1 / (1 + math.exp(EVEN_ODDS - evidence[file]))
        if len(chances) == MOST_FILES or chance < LEAST_CHANCE:
            break
        if not (file in named and named & chances.keys()) and not is_gone(file, edited_in[file]):
            chances[file] = chance
    return Guess(chances, named)


def _nearest(found: Found) -> list[tuple[float, Run]]:
    """The most relevant runs of one project, leaving out what they owe to everyday words."""
    telling = found.keywords.telling
    runs = [
        (sum(gain for term, gain in match.shared.items() if term in telling), run)
        for match in found.matches
        if isinstance(run := found.records[match.id], Run) and not run.wrong
    ]
    runs.sort(key=lambda pair: -pair[0])
    return [(near, run) for near, run in runs if near and run.project == runs[0][1].project][
        :NEAREST
    ]


def _own_files(run: Run) -> list[str]:
    return [file for file in run.files[:FILES_A_RUN] if not file.startswith(("/", "~", "../"))]


def _by_file(votes: Sequence[tuple[float, Run]]) -> dict[str, float]:
    """A run's first files are what it was about, and its later ones what followed from that."""
    found: dict[str, float] = defaultdict(float)
    for vote, run in votes:
        for place, file in enumerate(_own_files(run), 1):
            found[file] += vote / math.sqrt(place)
    return found


def _by_name(file: str, weights: Mapping[str, float]) -> float:
    """``net/retry_policy.go`` is like a task that speaks of a retry policy."""
    name = _name(file)
    own = set(terms((name.rpartition(".")[0] or name).replace("_", " "))) - STOP_WORDS
    return sum(weights.get(term, 0) for term in own) / math.sqrt(len(own) or 1)


def _by_edits(db: Database, runs: Sequence[Run], weights: Mapping[str, float]) -> dict[str, float]:
    """A term of the task counts for the files whose edits held it, the more so the fewer."""
    edits = steps.changes(db, {run.id for run in runs if run.files})
    texts = {file: text.lower() for file, text in edits.items()}
    found: dict[str, float] = defaultdict(float)
    for term, weight in list(weights.items())[:SOUGHT_TERMS]:
        holding = [file for file, text in texts.items() if term in text]
        for file in holding:
            found[file] += weight / math.sqrt(len(holding))
    return found


def _name(file: str) -> str:
    return file.rpartition("/")[2]
