"""Try the news against the saved searches. Any number of runs may do so at once."""

import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from newscrawler.monitor.alerts import searches
from newscrawler.search.conditions import Leaf
from newscrawler.search.matcher import leaves_in, match_each
from newscrawler.search.terms import Text
from newscrawler.search.texts import read_part, read_texts
from newscrawler.storage.connection import batches, upsert
from newscrawler.storage.filters import Filters
from newscrawler.storage.runs import clock
from newscrawler.storage.schema import articles, saved_searches, search_matches, unmatched_news
from newscrawler.storage.scope import Scope

BATCH_NOTES = 400
# A batch ends with the article that takes it past so many characters.
BATCH_CHARACTERS = 2_000_000


class _Search(NamedTuple):
    id: int
    created_at: float
    after_id: int
    # Its other filters, as JSON.
    scope: str


@dataclass(frozen=True)
class Searches:
    version: tuple[Any, ...] = ()
    queries: tuple[str, ...] = ()
    searches: Sequence[_Search] = ()


@dataclass
class Batch:
    known: Searches
    note_ids: list[int] = field(default_factory=list)
    # When each article was new, in the order of `texts`.
    new_at: dict[int, float] = field(default_factory=dict)
    texts: list[Text] = field(default_factory=list)
    is_full: bool = False


def read_batch(connection: Connection, known: Searches | None) -> Batch | None:
    """`known` is that of the batch before, and is read again only if a search has changed."""
    query = select(unmatched_news).order_by(unmatched_news.c.id).limit(BATCH_NOTES)
    if not (notes := connection.execute(query).all()):
        return None
    new_at: dict[int, float] = defaultdict(float)
    for note in notes:
        new_at[note.article_id] = max(new_at[note.article_id], note.new_at)
    batch, size, last_id = Batch(_searches(connection, known or Searches())), 0, max(new_at)
    for row, text in read_texts(connection, articles.c.id.in_(list(new_at))):
        batch.new_at[row.id] = new_at[row.id]
        batch.texts.append(text)
        if (size := size + text.size) > BATCH_CHARACTERS:
            last_id = row.id
            break
    batch.note_ids = [note.id for note in notes if note.article_id <= last_id]
    batch.is_full = len(notes) == BATCH_NOTES or len(batch.note_ids) < len(notes)
    return batch


def _searches(connection: Connection, known: Searches) -> Searches:
    table = saved_searches
    if (version := searches.version(connection)) == known.version:
        return known
    query = select(*table.c["id", "created_at", "after_id", "filters"]).order_by(table.c.id)
    rows = connection.execute(query).all()
    scopes = ({name: value for name, value in r.filters.items() if name != "q"} for r in rows)
    return Searches(
        version,
        tuple(row.filters.get("q", "") for row in rows),
        [
            _Search(row.id, row.created_at, row.after_id, json.dumps(scope))
            for row, scope in zip(rows, scopes, strict=True)
        ],
    )


async def match(
    queries: tuple[str, ...],
    texts: Sequence[Text],
    in_database: Callable[..., Awaitable[Any]],
    in_worker: Callable[[Callable[[], Any]], Awaitable[Any]],
) -> list[list[int]]:
    """As `match_each`. Long files go to the worker one part at a time."""

    async def leaves_of(text: Text) -> set[Leaf]:
        found: set[Leaf] = await in_worker(partial(leaves_in, queries, text))
        for part_id in text.parts:
            part = await in_database(read_part, part_id, text.language)
            found |= await in_worker(partial(leaves_in, queries, part))
        return found

    given = [await leaves_of(text) if text.parts else text for text in texts]
    matched: list[list[int]] = await in_worker(partial(match_each, queries, given))
    return matched


def write_batch(connection: Connection, batch: Batch, found: Sequence[Sequence[int]]) -> None:
    """`found` has, for each text, the numbers of the queries that it matches."""
    by_scope = defaultdict(list)
    for (article_id, new_at), numbers in zip(batch.new_at.items(), found, strict=True):
        for search in map(batch.known.searches.__getitem__, numbers):
            if article_id > search.after_id and new_at >= search.created_at:
                by_scope[search.scope].append((search.id, article_id))
    pairs = []
    for scope, candidates in by_scope.items():
        allowed = {article_id for _, article_id in candidates}
        if filters := json.loads(scope):
            tests = Scope(connection, Filters.parse(**filters)).as_tests()
            query = select(articles.c.id).where(articles.c.id.in_(allowed), *tests)
            allowed = set(connection.scalars(query))
        pairs += [pair for pair in candidates if pair[1] in allowed]
    now = clock(connection)
    for some in batches(sorted(pairs)):
        rows = [
            {"search_id": one, "article_id": other, "waiting_since": now} for one, other in some
        ]
        upsert(connection, search_matches, rows, ["search_id", "article_id"])
    connection.execute(unmatched_news.delete().where(unmatched_news.c.id.in_(batch.note_ids)))
