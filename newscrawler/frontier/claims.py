"""Store a story once, whichever of its addresses led to it."""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from newscrawler.core.former_urls import former_ids
from newscrawler.core.identity import canonical_of, is_same_story, is_spelling_of, may_be_a_page_of
from newscrawler.core.models import Article
from newscrawler.core.urls import clean_url, url_id
from newscrawler.frontier.batching import Batcher
from newscrawler.frontier.services import Store
from newscrawler.storage import rechecks, stories
from newscrawler.storage.connection import Row
from newscrawler.storage.rechecks import Marks


@dataclass
class Claim:
    """The address that a story goes under. Whoever gets one must release it once that is stored."""

    url: str
    url_id: str
    # The article that has this address already, if any. Its `url_id` may be another.
    holder: Row | None = None
    # Articles of the site with the same text, or the same title and day.
    look_alikes: list[Row] = field(default_factory=list)
    locks: list[asyncio.Lock] = field(default_factory=list)

    def release(self) -> None:
        while self.locks:
            self.locks.pop().release()


class _Wanted(NamedTuple):
    url: str
    marks: Marks


_Found = tuple[Row | None, list[Row]]


class Claims:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored = Batcher(self._look_up, 0.03)
        # Held for stories on their way through the pipelines, which the database does not know yet.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def unproven_canonical(self, article: Article) -> str | None:
        """A canonical address that has to be fetched, to see that it is no other story's."""
        own, canonical = clean_url(article.url), await self._other_address(article)
        if not canonical or (
            is_spelling_of(own, canonical) and not may_be_a_page_of(own, canonical)
        ):
            return None
        return None if await self.is_stored(canonical) else canonical

    async def claim(self, article: Article, marks: Marks, *, may_be_canonical: bool) -> Claim:
        if may_be_canonical and (canonical := await self._other_address(article)):
            claim = await self.take(canonical, marks)
            # A template that gives every story the same canonical link must not merge them.
            if not claim.holder or is_same_story(claim.holder, article):
                return claim
            claim.release()
        return await self.take(clean_url(article.url), marks)

    async def _other_address(self, article: Article) -> str | None:
        own, canonical = clean_url(article.url), canonical_of(article)
        if canonical and url_id(canonical) != url_id(own) and not await self.is_stored(own):
            return canonical
        return None

    async def is_stored(self, url: str) -> bool:
        return bool(await self._store.run(stories.stored_id, url_id(url)))

    async def _look_up(self, wanted: list[_Wanted]) -> dict[_Wanted, _Found]:
        return await self._store.run(
            lambda connection: {it: _find(connection, *it) for it in wanted}
        )

    async def take(self, url: str, marks: Marks) -> Claim:
        claim = Claim(url, url_id(url))
        try:
            # Always in this order, so that no two stories wait for each other.
            for key in filter(None, (claim.url_id, marks.text_key, marks.title_key)):
                lock = self._locks.setdefault(key, asyncio.Lock())
                await lock.acquire()
                claim.locks.append(lock)
            wanted = _Wanted(url, marks)
            claim.holder, claim.look_alikes = (await self._stored.ask([wanted]))[wanted]
        except BaseException:
            claim.release()
            raise
        return claim


def _find(connection: Connection, url: str, marks: Marks) -> _Found:
    if holder_id := stories.stored_id(connection, url_id(url)):
        # A record that the database refused is known by an alias to itself, and has no row.
        return stories.find(connection, holder_id) or {"url_id": holder_id}, []
    copies = rechecks.possible_copies(connection, marks) + former_ids(url)
    return None, [row for each in copies if (row := stories.find(connection, each))]
