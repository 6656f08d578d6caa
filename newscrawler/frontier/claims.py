"""Store a story once, whichever of its addresses led to it."""

import asyncio
from dataclasses import dataclass
from weakref import WeakValueDictionary

from newscrawler.core.identity import canonical_of, is_same_story, is_spelling_of
from newscrawler.core.models import Article
from newscrawler.core.urls import clean_url, url_id
from newscrawler.frontier.services import Store
from newscrawler.storage import stories


@dataclass(frozen=True)
class Claim:
    """The address that a story goes under. Whoever gets a new one must release it once stored."""

    url: str
    url_id: str
    lock: asyncio.Lock | None = None

    @property
    def is_new(self) -> bool:
        return self.lock is not None

    def release(self) -> None:
        if self.lock:
            self.lock.release()


class Claims:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Held for stories on their way through the pipelines, which the database does not know yet.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def unproven_canonical(self, article: Article) -> str | None:
        """A canonical address that has to be fetched, to see that it is no other story's."""
        canonical = await self._other_address(article)
        if not canonical or is_spelling_of(clean_url(article.url), canonical):
            return None
        return None if await self._is_stored(canonical) else canonical

    async def claim(self, article: Article, *, may_be_canonical: bool) -> Claim:
        if may_be_canonical and (canonical := await self._other_address(article)):
            claim = await self._claim(canonical)
            # A template that gives every story the same canonical link must not merge them.
            if claim.is_new or is_same_story(
                await self._store.run(stories.find, claim.url_id), article
            ):
                return claim
        return await self._claim(clean_url(article.url))

    async def _other_address(self, article: Article) -> str | None:
        own, canonical = clean_url(article.url), canonical_of(article)
        if canonical and url_id(canonical) != url_id(own) and not await self._is_stored(own):
            return canonical
        return None

    async def _is_stored(self, url: str) -> bool:
        return bool(await self._store.run(stories.stored_id, url_id(url)))

    async def _claim(self, url: str) -> Claim:
        key = url_id(url)
        lock = self._locks.setdefault(key, asyncio.Lock())
        await lock.acquire()
        stored: str | None = key
        try:
            stored = await self._store.run(stories.stored_id, key)
        finally:
            if stored:
                lock.release()
        return Claim(url, stored) if stored else Claim(url, key, lock)
