"""Store records in SQLite or MySQL through Twisted's adbapi, off the reactor's thread."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from newscrawler.errors import Refused, Stopped
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.items import table_of
from newscrawler.pipelines.records import change_of, record_of
from newscrawler.storage import changes, records


class DatabasePipeline:
    def __init__(self, crawler: Crawler, dbpool: Database) -> None:
        self.crawler = crawler
        self.dbpool = dbpool
        self.outcomes = extension(crawler, Outcomes)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """The crawl has one adbapi pool, so that a record and its link share a transaction."""
        return cls(crawler, extension(crawler, Database))

    async def process_item(self, item: Any) -> Any:
        """Returns once the record is committed."""
        table = table_of(item, self.crawler.spider)
        if table is None or self.outcomes.is_known(item):
            return item
        record = record_of(item, table)
        try:
            if change := change_of(item, record):
                await self.dbpool.write(changes.apply, change)
            else:
                await self.dbpool.write(records.adder(table), record)
        except (Refused, Stopped) as error:
            raise DropItem(str(error)) from error
        return item
