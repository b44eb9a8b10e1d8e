"""How well one record answers a query, and whether that is enough to speak up."""

from __future__ import annotations

import math

UNRELATED = 0.25
"""A cosine of embeddings that texts with nothing in common reach by chance."""
MEANING_SHARE = 0.4
ENOUGH_EVIDENCE = 3.0
KEYWORD_FLOOR = 0.29
SEMANTIC_FLOOR = 0.19
HOPELESS = 0.1
"""Below this confidence by keyword, meaning all but never lifts a match over the floor."""


class Match:
    __slots__ = ("confidence", "id", "meaning", "number", "relevance", "shared")

    def __init__(self, number: int, id: str, shared: dict[str, float], evidence: float) -> None:
        """`evidence` adds up the shared terms' rarity. 1 is a term that only this record has."""
        self.number = number
        self.id = id
        self.shared = shared
        """Each term in common with the query, and what it adds to the cosine."""
        self.relevance = sum(sorted(shared.values()))
        self.meaning: float | None = None
        # One shared word gives two short texts a high cosine; several rare ones are no chance.
        self.confidence = self.relevance * math.sqrt(min(evidence, ENOUGH_EVIDENCE))

    def add_meaning(self, cosine: float) -> None:
        self.meaning = cosine
        beyond_chance = max(cosine - UNRELATED, 0.0)
        self.relevance = (1 - MEANING_SHARE) * self.relevance + MEANING_SHARE * beyond_chance
        self.confidence = (self.confidence + beyond_chance) / 2

    def is_relevant(self) -> bool:
        """Whether it is close enough for a place in a prompt."""
        return self.confidence >= (KEYWORD_FLOOR if self.meaning is None else SEMANTIC_FLOOR)

    def is_borderline(self) -> bool:
        """Whether its meaning could decide that. Keywords alone can give twice the floor."""
        return HOPELESS <= self.confidence < 2 * SEMANTIC_FLOOR
