"""Store records in SQLite or MySQL, in batches, through Twisted's adbapi."""

from contextlib import suppress
from typing import Self

from scrapy import Item
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from sqlalchemy import Table

from newscrawler.errors import Refused, Stopped
from newscrawler.extensions.database import BatchWork, Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.storage import records
from newscrawler.storage.connection import Row


async def store_record(database: Database, add: BatchWork, record: Row) -> None:
    try:
        await database.write(add, record)
    except Refused:
        # It is in the JSON-lines file. Mark it as known, or a retry would write it there again.
        alias = {"url_id": record["url_id"], "article_url_id": record["url_id"]}
        await database.write(records.add_aliases, alias)
        raise


class DatabasePipeline:
    def __init__(self, database: Database, table: Table) -> None:
        self._database = database
        self._add = records.adder(table)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(extension(crawler, Database), crawler.spidercls.table)  # type: ignore[attr-defined]

    async def open_spider(self) -> None:
        with suppress(Stopped):  # the command ends with the reason
            await self._database.open()

    async def process_item(self, item: Item) -> Item:
        """Returns once the record is committed."""
        try:
            await store_record(self._database, self._add, dict(item))
        except (Refused, Stopped) as error:
            raise DropItem(str(error)) from error
        return item
