"""Search the store: turn a query into ranked records."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from hardwon.core import limits
from hardwon.core.light_typing import TYPE_CHECKING
from hardwon.recall.excerpts import excerpt
from hardwon.recall.hits import Hit
from hardwon.recall.keywords import Keywords
from hardwon.recall.match import Match
from hardwon.recall.ranking import MatchGroup, rank
from hardwon.records import Record
from hardwon.records.record import ID_CHARS
from hardwon.scope.context import Context
from hardwon.store.filters import Filter
from hardwon.store.queries import records
from hardwon.text import markers, weights

if TYPE_CHECKING:
    from hardwon.recall.semantic import QueryEmbedding

CANDIDATES = 100
"""How many records are scored exactly. More are scored if the filters reject too many."""
CANDIDATES_FOR_BRIEFING = 60
SMALL_STORE = 50_000
RANKED = 50
"""How many of the most relevant records are loaded, grouped and ordered by utility."""


def search(
    context: Context, query: str, only: Filter, limit: int, *, operators: bool = False
) -> list[Hit]:
    """Return the best `limit` records that have anything in common with the query."""
    query = cut(query)
    if operators:
        from hardwon.recall.syntax import Operators

        parsed = Operators(context.db, query)
        query, required = parsed.text, parsed.required_terms
        counts = dict.fromkeys(parsed.completions, 1.0) | weights.counts(query)
        with context.db.snapshot():
            found = collect(Keywords(context.db, counts, only, required), limit, allow=parsed.allow)
        groups = rank(found.matches, found.records)
    else:
        groups = ranked(context, query, only, limit)
    places = [(group, place) for group in groups for place in range(len(group.members))]
    places.sort(key=lambda pair: -round(pair[0].score(pair[1]), 9))
    hits = [*_by_id(context, query, only), *(as_hit(*place) for place in places[:limit])]
    return [hit for at, hit in enumerate(hits) if not at or hit.id != hits[0].id][:limit]


def _by_id(context: Context, query: str, only: Filter) -> list[Hit]:
    """Return the record whose id equals the query, if any. Ids are not in the text index."""
    if not (query.isascii() and query.isalnum() and len(query) == ID_CHARS):
        return []
    found = records.find(context.db, only.replace(id=query.lower(), superseded=True))
    return [Hit(record=r, text=excerpt(r.text, {}), score=1.0, relevance=1.0) for r in found]


class SearchResult:
    """A query's weighted terms, its matches, and the matched records by id."""

    def __init__(self, keywords: Keywords) -> None:
        self.keywords = keywords
        self.matches: list[Match] = []
        self.records: dict[str, Record] = {}


def ranked(
    context: Context,
    query: str,
    only: Filter,
    wanted: int,
    *,
    admit: Callable[[Match], bool] | None = None,
) -> list[MatchGroup]:
    """Return the matches that pass `admit`, as ranked groups."""
    counts = weights.counts(query)
    if not counts or not wanted:
        return []
    embedding = embed_query(context, query)
    with context.db.snapshot():
        keywords = Keywords(context.db, counts, only)
        found = collect(keywords, wanted, embedding=embedding, admit=admit)
    return rank(found.matches, found.records)


def embed_query(context: Context, query: str) -> QueryEmbedding | None:
    from hardwon.recall import semantic  # most hooks have no use for it

    return semantic.embed_query(context, query)


def collect(
    keywords: Keywords,
    wanted: int,
    *,
    embedding: QueryEmbedding | None = None,
    admit: Callable[[Match], bool] | None = None,
    allow: Callable[[Record], bool] | None = None,
    nearest: int = 0,
) -> SearchResult:
    """Load the best matches that pass `admit`, and whose records pass `allow`.

    The `nearest` most relevant matches are kept even if they fail `admit`.
    """
    found = SearchResult(keywords)
    most = max(wanted, RANKED)
    # A search of a small store is quick, so it scores more records unless a prompt is waiting.
    size = CANDIDATES_FOR_BRIEFING if nearest else CANDIDATES
    if admit is None and keywords.total < SMALL_STORE:
        size *= 2
    size = max(2 * wanted, size)
    for batch in _candidates(keywords, embedding, size):
        batch.sort(key=lambda match: (-match.relevance, -match.number))
        free = max(nearest - len(found.matches), 0)
        admitted = [*batch[:free], *filter(admit, batch[free:])]
        for start in range(0, len(admitted), most):
            part = admitted[start : start + most]
            found.records |= records.get_many(keywords.db, [match.id for match in part])
            held = (m for m in part if m.id in found.records)  # unless the index is wrong
            found.matches += (m for m in held if allow is None or allow(found.records[m.id]))
            if len(found.matches) >= most:
                break
        if len(found.matches) >= wanted or len(admitted) < len(batch):
            break
    return found


def _candidates(
    keywords: Keywords, embedding: QueryEmbedding | None, size: int
) -> Iterator[list[Match]]:
    """Yield batches of scored matches, best first. The embedding's neighbours join the first."""
    batches = keywords.candidates(size)
    if embedding is None:
        yield from map(keywords.score, batches)
        return
    first = embedding.neighbours(keywords, next(batches, []), size // 2)
    yield first
    seen = {match.number for match in first}
    for batch in batches:
        matches = keywords.score([number for number in batch if number not in seen])
        embedding.add_similarities(matches)
        yield matches


def as_hit(group: MatchGroup, place: int = 0) -> Hit:
    """Return the group's member at index `place` as a hit."""
    match, record = group.members[place]
    return Hit(
        record=record,
        text=excerpt(record.text, match.shared),
        score=round(group.score(place), 4),
        relevance=round(match.relevance, 4),
        matched=sorted(match.shared, key=lambda term: (-match.shared[term], term)),
        similarity=None if match.similarity is None else round(match.similarity, 4),
        attempts=group.count,
        successes=group.successes,
        failures=group.failures,
    )


def cut(query: str) -> str:
    """Remove any embedded briefing from a query, and cut the rest to the maximum length."""
    limits.check_is_text("a query", query)
    return markers.strip(query[: limits.QUERY_CHARS * 8]).strip()[: limits.QUERY_CHARS]
