"""Store a story once, whichever of its addresses led to it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from newscrawler.core.identity import canonical_of, is_same_story, is_spelling_of
from newscrawler.core.models import Article
from newscrawler.core.urls import clean_url, url_id
from newscrawler.extensions.database import Database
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


class Identities:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Held for stories on their way through the pipelines, which the database does not know yet.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def claim(self, article: Article, bears_out: Callable[[str], Awaitable[bool]]) -> Claim:
        """`bears_out` fetches a canonical address, to see that it is no other story's."""
        own, canonical = clean_url(article.url), canonical_of(article)
        if canonical and url_id(canonical) != url_id(own) and not await self._is_stored(own):
            is_believable = is_spelling_of(own, canonical) or await self._is_stored(canonical)
            if is_believable or await bears_out(canonical):
                claim = await self._claim(canonical)
                # A template that gives every story the same canonical link must not merge them.
                if claim.is_new or is_same_story(
                    await self._database.run(stories.find, claim.url_id), article
                ):
                    return claim
        return await self._claim(own)

    async def _is_stored(self, url: str) -> bool:
        return bool(await self._database.run(stories.stored_id, url_id(url)))

    async def _claim(self, url: str) -> Claim:
        key = url_id(url)
        lock = self._locks.setdefault(key, asyncio.Lock())
        await lock.acquire()
        stored: str | None = key
        try:
            stored = await self._database.run(stories.stored_id, key)
        finally:
            if stored:
                lock.release()
        return Claim(url, stored) if stored else Claim(url, key, lock)
