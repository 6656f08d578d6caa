"""The site rules in the database, kept up to date while a crawl runs."""

import asyncio
from contextlib import suppress
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from newscrawler.errors import Stopped
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.rules import Rule, RuleBook
from newscrawler.storage import rules

CHECK_SECONDS = 2.0


class Rules:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.book = RuleBook()
        self._revision = 0
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        kept = cls(crawler)
        crawler.signals.connect(kept._open, signals.spider_opened)
        return kept

    def for_reading(self, url: str) -> Rule | None:
        rule = self.book.match(url)
        return rule and rule.for_reading()

    async def _open(self) -> None:
        """Scrapy sends no request before this returns."""
        lifecycle = extension(self._crawler, Lifecycle)
        with suppress(Stopped):  # the command ends with the reason
            await lifecycle.unless_stopped(self.refresh())
            self._task = asyncio.create_task(self._keep_up())
            lifecycle.on_stop(self._task.cancel)

    async def _keep_up(self) -> None:
        with suppress(Stopped):
            while True:
                await asyncio.sleep(CHECK_SECONDS)
                await self.refresh()

    async def refresh(self) -> None:
        database = extension(self._crawler, Database)
        if not database.exists:
            return
        if (revision := await database.run(rules.revision)) != self._revision:
            self.book, self._revision = RuleBook(await database.run(rules.load)), revision
