"""Articles whose files are too long to index with them.

Each part of such a file is a document of its own. The article has a word or a phrase if it or any
of its parts does, so the index is asked for each by itself, and the query is worked out here.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from sqlalchemy import Connection, exists, func, select

from newscrawler.search.conditions import Leaf, is_among
from newscrawler.search.fulltext import indexed, pieces
from newscrawler.search.settling import all_rows
from newscrawler.search.terms import Terms, Text
from newscrawler.search.texts import part_ids, read_part
from newscrawler.storage.connection import batches
from newscrawler.storage.schema import FIRST_PART, search_documents, search_parts, search_queue


class LongArticles:
    """Those that the index holds whole, for one search."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._articles: dict[Leaf, set[int]] = {}
        entry, part = search_queue.c, search_parts.c
        with_parts = select(entry.article_id).where(
            exists().where(part.article_id == entry.article_id),
            exists().where(search_documents.c.article_id == entry.article_id),
        )
        changed = select(entry.article_id).where(~entry.too_long)
        lacking = select(part.article_id).where(part.is_indexed.is_(None) | ~part.is_indexed)
        self.ids = set(connection.scalars(with_parts.where(entry.too_long)))
        for query in (changed, lacking) if self.ids else ():
            self.ids.difference_update(connection.scalars(query))

    def has(self, article_id: int, leaf: Leaf) -> bool:
        if leaf not in self._articles:
            connection, part = self._connection, search_parts.c
            own = indexed(connection.dialect.name, leaf, sorted(self.ids)).query
            found = self._articles[leaf] = set(connection.scalars(own))
            ends = connection.execute(select(func.min(part.id), func.max(part.id))).one()
            for some in batches(_parts_with(connection, leaf, ends[0] or 0, ends[1] or 0)):
                found.update(connection.scalars(select(part.article_id).where(part.id.in_(some))))
        return article_id in self._articles[leaf]


def leaves_in(connection: Connection, text: Text, leaves: set[Leaf]) -> set[Leaf]:
    """Those that an article has. Of its parts, only those that the index lacks are read."""
    held = _held(connection, text.parts, text.language)
    found = {leaf for leaf in leaves if _among(connection, leaf, held)}
    rest = (read_part(connection, each, text.language) for each in text.parts if each not in held)
    for each in chain([text], rest):
        found |= _leaves_in(each, leaves - found)
    return found


def _among(connection: Connection, leaf: Leaf, held: set[int]) -> set[int]:
    return held and held.intersection(_parts_with(connection, leaf, min(held), max(held)))


def _held(connection: Connection, ids: Sequence[int], language: str | None) -> set[int]:
    part = search_parts.c
    query = select(part.id).where(part.is_indexed, part.language.is_not_distinct_from(language))
    return {n for some in batches(ids) for n in connection.scalars(query.where(part.id.in_(some)))}


def _parts_with(connection: Connection, leaf: Leaf, first: int, last: int) -> list[int]:
    dialect, ids = connection.dialect.name, range(FIRST_PART + first, FIRST_PART + last + 1)
    queries = (indexed(dialect, leaf, some).query for some in pieces(dialect, leaf, ids))
    return [row.id - FIRST_PART for query in queries for row in all_rows(connection, query)]


def _leaves_in(text: Text, leaves: Iterable[Leaf]) -> set[Leaf]:
    return set(filter(partial(is_among, Terms(text)), leaves))


def likely_parts(
    connection: Connection, url_id: str, language: str | None, leaves: Sequence[Leaf]
) -> Iterator[str]:
    """The texts of an article's files that may have some of these, those with the most first."""
    ids = part_ids(connection, url_id)
    held = _held(connection, ids, language)
    counts = Counter(each for leaf in leaves for each in _among(connection, leaf, held))
    for each in sorted(ids, key=lambda each: -counts[each]):
        if counts[each] or each not in held:
            text = read_part(connection, each, language)
            # Marking a text takes several times as long as this look.
            if counts[each] or len(ids) == 1 or _leaves_in(text, leaves):
                yield text.body
