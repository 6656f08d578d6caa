"""Store a story once, whichever of its addresses led to it."""

import re

from newscrawler.database import Database
from newscrawler.loaders import one_line, writable
from newscrawler.models import Article
from newscrawler.storage import records
from newscrawler.storage.connection import Row
from newscrawler.urls import clean_url, host_of, url_id

_EDITION = re.compile(r"^(?:m|mobile|wap|amp|3g)\.")


class Identities:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Stories on their way through the pipelines, which the database does not know yet.
        self._claimed: dict[str, Row] = {}

    async def claim(self, article: Article) -> tuple[str, bool]:
        """The URL that the story goes under, and whether it is new. A new one needs `release`."""
        own = clean_url(article.url)
        story = {"title": one_line(writable(article.title or "")), "body": article.body[:200]}
        canonical = _canonical(article)
        if canonical and url_id(canonical) != url_id(own):
            if await self._holder(url_id(own)):
                return own, False
            holder = await self._hold(url_id(canonical), story)
            # A template that gives every story the same canonical link must not merge them.
            if not holder or holder["body"] == story["body"] or _same_title(holder, story):
                return canonical, not holder
        return own, not await self._hold(url_id(own), story)

    def release(self, url: str) -> None:
        del self._claimed[url_id(url)]

    async def _holder(self, key: str) -> Row | None:
        return self._claimed.get(key) or await self._database.run(records.find_article, key)

    async def _hold(self, key: str, story: Row) -> Row | None:
        """Claim the key, unless a story has it already: then that one is returned."""
        if key in self._claimed:
            return self._claimed[key]
        self._claimed[key] = story
        holder: Row | None = story
        try:
            holder = await self._database.run(records.find_article, key)
        finally:
            if holder:
                del self._claimed[key]
        return holder


def _same_title(one: Row, other: Row) -> bool:
    return bool(one["title"]) and one["title"] == other["title"]


def _canonical(article: Article) -> str | None:
    """Only on the same site: no page gets to speak for another publisher's address."""
    if not article.canonical_url:
        return None
    sites = {_EDITION.sub("", host_of(url)) for url in (article.url, article.canonical_url)}
    return clean_url(article.canonical_url) if len(sites) == 1 else None
