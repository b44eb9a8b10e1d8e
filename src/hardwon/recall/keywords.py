"""Score records by the terms that they share with a query.

The score is a cosine: the record's stored weights against the query's, which carry rarity. The
index gives every record a rough score, and the best of them are then scored exactly.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Collection, Iterator
from functools import cached_property, reduce
from itertools import count, pairwise
from operator import and_, or_

from hardwon.recall.estimates import Estimates, as_set
from hardwon.recall.match import Match
from hardwon.store import index, postings
from hardwon.store.database import Database
from hardwon.store.filters import Filter
from hardwon.text import everyday
from hardwon.text.terms import STOP_WORDS

LARGEST_BATCH = 3_200
FEW_IN = 50
"""A filter that passes one record in so many, or fewer, has them listed beforehand."""
ESTIMATED_TERMS = 128
"""Of a longer query, the terms that weigh least count only in the exact score."""
GAINS = (1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 16, 18, 20, 24)
"""What a plane adds to a rough score. Each binary digit that is set costs an addition."""
_HALFWAY = [(low + high) / 2 for low, high in pairwise(GAINS)]
LARGE_STORE = 200_000
LEAST_PLANES = 20
PLANES_SHARE = 0.5
"""In a large store, the planes that add least to a long query's scores are not worth reading."""
PLANE_USE = (1.0, 1.2, 3.0)
"""How much each plane tells. The middle one has twice the first's value, but far fewer postings."""

WHOLE_QUERY_EVIDENCE = 1.5
"""A project's main topics are not rare in it, yet a record with every word asked is no chance."""
GENERIC_RARITY = 0.3
QUALIFIER_RARITY = 0.5
RARITY_POWER = 1.25
IMAGINED_RECORDS = 100
"""Rarity is reckoned as if there were this many more records, so that it works in a new store."""


class Keywords:
    """A query's terms, weighed against one snapshot of the store."""

    def __init__(
        self, db: Database, counts: dict[str, float], only: Filter, required: Collection[str] = ()
    ) -> None:
        """A candidate has every `required` term."""
        self.db = db
        self.only = only
        facets = [*index.facets(only), *({term} for term in required)]
        marks = [index.EVERY, *(term for facet in facets for term in facet)]
        self._entries = index.entries(db, [*counts, *marks])
        self.total = self._having(index.EVERY)
        self._facets = [facet for facet in facets if sum(map(self._having, facet)) != self.total]
        self._subjects = counts.keys() - STOP_WORDS or set(counts)
        """The terms that can bring a record in. The others only reorder."""
        self.rarity = {term: self._rarity(term) for term in counts}
        weights = {term: n * self.rarity[term] ** RARITY_POWER for term, n in counts.items()}
        length = math.hypot(*weights.values())
        self.weights = {term: weight / length for term, weight in weights.items()}

    @cached_property
    def telling(self) -> dict[str, float]:
        """The weights of the terms that say what the query is about, the weightiest first."""
        found = self._subjects - everyday.generic()
        return {term: self.weights[term] for term in sorted(found, key=self._by_weight)}

    def candidates(self, first: int) -> Iterator[list[int]]:
        """The documents that may match, the most promising first, in batches that grow."""
        numbers = index.numbers(self.db)
        passing = self._passing(numbers)
        if passing != 0:
            sizes = (min(first * 2**step, max(first, LARGEST_BATCH)) for step in count())
            for batch in self._estimates(numbers).best_first(passing, sizes):
                yield [numbers.start + position for position in batch]

    def score(self, numbers: Collection[int]) -> list[Match]:
        """The exact score of each of these documents that passes the filter."""
        asked = {term: weight / index.FULL_WEIGHT for term, weight in self.weights.items()}
        matches = []
        for number, id, text, weights in index.documents(self.db, numbers, self.only):
            own = dict(zip(text.split(" "), weights, strict=False))
            if any(own.keys().isdisjoint(facet) for facet in self._facets):
                continue
            shared = {term: asked[term] * own[term] for term in asked.keys() & own.keys()}
            subjects = self._subjects.intersection(shared)
            evidence = math.fsum(map(self.rarity.__getitem__, subjects))
            if 1 < len(subjects) == len(self._subjects):
                evidence = max(evidence, WHOLE_QUERY_EVIDENCE)
            matches.append(Match(number, id, shared, evidence))
        return matches

    def _passing(self, numbers: range) -> int | None:
        """The documents that may pass the filter and have the required terms; None for all."""
        known = self._entries
        marks = {term: known[term] for facet in self._facets for term in facet if term in known}
        having = {term: reduce(or_, own) for term, own in postings.planes(self.db, marks, numbers)}
        each = [reduce(or_, (having.get(term, 0) for term in facet), 0) for facet in self._facets]
        # Where few pass, as with a recent `since`, nearly every candidate would be read in vain.
        few = index.few_passing(self.db, self.only, self.total // FEW_IN)
        if few is not None:
            each.append(as_set([number - numbers.start for number in few]))
        return reduce(and_, each) if each else None

    def _estimates(self, numbers: range) -> Estimates:
        known = sorted(self._subjects & self._entries.keys(), key=self._by_weight)
        worth = {
            (term, plane): self.weights[term] * value
            for term in known[:ESTIMATED_TERMS]
            for plane, value in enumerate(postings.PLANE_VALUES)
        }
        best = sorted(worth, key=lambda pair: -self.weights[pair[0]] * PLANE_USE[pair[1]])
        if len(numbers) > LARGE_STORE:
            del best[max(LEAST_PLANES, math.ceil(PLANES_SHARE * len(best))) :]
        lowest = dict(best)  # a term's planes come from the highest down
        estimates = Estimates()
        for start in set(lowest.values()):
            wanted = {term: self._entries[term] for term in lowest if lowest[term] == start}
            for term, planes in postings.planes(self.db, wanted, numbers, start):
                for plane, documents in enumerate(planes):
                    estimates.add(documents, _gain(worth[term, plane] / worth[best[0]]))
        return estimates

    def _by_weight(self, term: str) -> tuple[float, str]:
        return -self.weights[term], term

    def _having(self, term: str) -> int:
        return self._entries[term][0] if term in self._entries else 0

    def _rarity(self, term: str) -> float:
        """Inverse document frequency, scaled so that a term in just one record has 1."""
        total = self.total + IMAGINED_RECORDS
        rarity = math.log(total / (max(self._having(term), 1) + 0.5)) / math.log(total / 1.5)
        if term not in self._subjects:
            return min(rarity, QUALIFIER_RARITY)
        return min(rarity, GENERIC_RARITY) if term in everyday.generic() else rarity


def _gain(share: float) -> int:
    return GAINS[bisect(_HALFWAY, share * GAINS[-1])]
