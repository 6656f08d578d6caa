"""Store a story once, whichever of its addresses led to it."""

import asyncio
import re
from dataclasses import dataclass
from weakref import WeakValueDictionary

from newscrawler.database import Database
from newscrawler.loaders import iso_text, one_line, writable
from newscrawler.models import Article
from newscrawler.storage import stories
from newscrawler.storage.connection import Row
from newscrawler.urls import clean_url, host_of, url_id

_EDITION = re.compile(r"^(?:m|mobile|wap|amp|3g)\.")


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

    async def claim(self, article: Article) -> Claim:
        own, canonical = clean_url(article.url), _canonical(article)
        if (
            canonical
            and url_id(canonical) != url_id(own)
            and not await self._database.run(stories.stored_id, url_id(own))
        ):
            claim = await self._claim(canonical)
            # A template that gives every story the same canonical link must not merge them.
            if claim.is_new or is_same_story(
                await self._database.run(stories.find, claim.url_id), article
            ):
                return claim
        return await self._claim(own)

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


def is_same_story(stored: Row | None, article: Article) -> bool:
    """In doubt, no: a story stored twice can be mended, and a lost one cannot."""
    if not stored:
        return False
    when = iso_text(article.published_at) if article.published_at else None
    both_dated = when and stored["published_at"]
    shared = _shared_text(stored["body"], writable(article.body))
    if when and both_dated and when[:10] != stored["published_at"][:10]:
        return shared == 1
    if stored["title"] and stored["title"] == one_line(writable(article.title or "")):
        same_minute = when and len(when) > 10 and when == stored["published_at"]
        return bool(same_minute) or shared >= 0.7
    return shared >= 0.9


def _shared_text(one: str, other: str) -> float:
    """The share of the longer text that lies in paragraphs which both have."""
    ones, others = set(one.split("\n")), set(other.split("\n"))
    longer = max(sum(map(len, lines)) for lines in (ones, others))
    return sum(map(len, ones & others)) / max(longer, 1)


def _canonical(article: Article) -> str | None:
    """Only on the same site: no page gets to speak for another publisher's address."""
    if not article.canonical_url:
        return None
    sites = {_EDITION.sub("", host_of(url)) for url in (article.url, article.canonical_url)}
    return clean_url(article.canonical_url) if len(sites) == 1 else None
