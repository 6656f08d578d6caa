"""A bare Scrapy spider, which fetches the URLs in a file and does nothing with them."""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response


class Bare(Spider):
    name = "bare"
    # As newscrawler has it. Scrapy's default starts 100 tasks for each response, at half the speed.
    custom_settings = {"CONCURRENT_ITEMS": 1}  # noqa: RUF012

    def __init__(self, urls: str, **others: Any) -> None:
        super().__init__(**others)
        self._urls = Path(urls).read_text().split()

    async def start(self) -> AsyncIterator[Request]:
        for url in self._urls:
            yield Request(url, dont_filter=True)

    def parse(self, response: Response, **_: Any) -> None:
        pass
