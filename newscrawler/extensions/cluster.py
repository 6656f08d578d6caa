"""On MySQL, every run is a node that shares its work with any others. On SQLite it is alone."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import Self
from urllib.parse import urlsplit

from scrapy import signals
from scrapy.crawler import Crawler
from sqlalchemy import Connection, select

from newscrawler.core.seeds import Seed
from newscrawler.errors import Stopped
from newscrawler.extensions.config import data_dir, database_place
from newscrawler.extensions.database import SILENT_SECONDS, Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.frontier import seed_lists
from newscrawler.frontier.cluster.node import Node, digest
from newscrawler.frontier.cluster.shares import Shares, Work
from newscrawler.frontier.cluster.turns import Pace, Turns
from newscrawler.storage.connection import MySQL


class Cluster:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # A connection of its own, so that no queue of other work can let the leases run out.
        self._database = Database(crawler, quiet=True)
        spider = getattr(crawler.spidercls, "name", None)
        name = digest(socket.gethostname(), str(data_dir(crawler.settings)), spider)
        self._node = Node(self._database, name)
        self._turns = Turns(self._node, crawler.settings.getfloat("DOWNLOAD_DELAY"))
        self._is_sharing = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Self | Alone":
        if not isinstance(database_place(crawler.settings), MySQL):
            return Alone()
        cluster = cls(crawler)
        crawler.signals.connect(cluster._leave, signals.spider_closed)
        return cluster

    @property
    def has_company(self) -> bool:
        """Whether another node may have stored a record since this one looked."""
        return self._node.has_company

    async def follow_each(
        self, lists: AsyncIterator[Sequence[Seed]], follow: seed_lists.Follow, work: Work
    ) -> bool:
        self._is_sharing = True
        async with asyncio.TaskGroup() as tasks:
            chores = [tasks.create_task(self._turns.run()), tasks.create_task(self._stay_heard())]
            readable = await Shares(self._node, work, follow).follow_each(lists)
            for chore in chores:
                chore.cancel()
        return readable

    def turn_at(
        self, url: str, pace: Pace
    ) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]:
        if not self._is_sharing:  # a user's own spider, or `scrapy fetch`
            return nullcontext(_nothing)
        return self._turns.taking(urlsplit(url).netloc.lower(), pace)

    async def _stay_heard(self) -> None:
        while True:
            await asyncio.sleep(SILENT_SECONDS / 3)
            await extension(self._crawler, Database).run(_ping)

    async def _leave(self) -> None:
        # With the database away, the leases run out by themselves.
        with suppress(Stopped):
            if self._node.id:
                await self._turns.give_up_all()
                await self._node.leave()
        await self._database.shut_down()


class Alone(Cluster):
    has_company = False

    def __init__(self) -> None:
        pass

    async def follow_each(
        self, lists: AsyncIterator[Sequence[Seed]], follow: seed_lists.Follow, work: Work
    ) -> bool:
        return await seed_lists.follow_each(lists, follow)

    def turn_at(
        self, url: str, pace: Pace
    ) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]:
        return nullcontext(_nothing)


async def _nothing() -> None:
    pass


def _ping(connection: Connection) -> None:
    connection.scalar(select(1))
