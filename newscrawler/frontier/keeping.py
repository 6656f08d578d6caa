"""Keep stories' pages for `replay`, and let go of them once they are old."""

import asyncio
import logging
import time
from contextlib import suppress

from scrapy.http import Response

from newscrawler.core.entries import DAY
from newscrawler.core.kept import KeptPage
from newscrawler.errors import Refused, Stopped
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage import pages
from newscrawler.storage.pages import KeptStory
from newscrawler.workers.jobs import Fetched

logger = logging.getLogger(__name__)

# No cookies, and none that describe the transfer: the bytes are kept as they were once unpacked.
_HEADERS = ("Content-Type", "Content-Language", "Date", "Last-Modified", "ETag")
_PRUNING_SECONDS = 3600


def kept_page(response: Response, page: Fetched, packed: bytes) -> KeptPage:
    found = ((name, response.headers.get(name)) for name in _HEADERS)
    headers = {name: value.decode("latin-1") for name, value in found if value}
    return KeptPage(page.url, headers, page.at, packed)


class Keeper:
    def __init__(self, spider: SeedSpider) -> None:
        self._database = spider.database
        self._days = spider.settings.getfloat("KEEP_PAGES_DAYS")
        self._pruning = asyncio.create_task(self._prune())
        spider.lifecycle.on_stop(self._pruning.cancel)

    @property
    def is_on(self) -> bool:
        return self._days > 0

    async def keep(self, story: KeptStory) -> None:
        if not story.pages:
            return
        try:
            await self._database.write(pages.keep, story)
        except Refused as refusal:
            logger.warning("Cannot keep the page %r for replay: %s.", story.pages[0].url, refusal)

    async def _prune(self) -> None:
        # A run that keeps nothing leaves alone what other runs have kept.
        with suppress(Stopped):
            while self.is_on:
                await self._database.open()
                while await self._database.run(pages.prune, time.time() - self._days * DAY):
                    pass
                await asyncio.sleep(_PRUNING_SECONDS)
