"""What a user would write instead: scrapy-playwright, waiting for the element that they know of."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy_playwright.page import PageMethod


class Peer(Spider):
    name = "peer"

    def __init__(self, urls: str, **others: Any) -> None:
        super().__init__(**others)
        self._urls = urls.split()

    async def start(self) -> AsyncIterator[Request]:
        for url in self._urls:
            wait = PageMethod("wait_for_selector", "h1")
            meta = {"playwright": True, "playwright_page_methods": [wait]}
            yield Request(url, meta=meta, dont_filter=True)  # they may differ only in the fragment

    def parse(self, response: Response, **_: Any) -> Iterator[dict[str, Any]]:
        yield {"url": response.url, "body": response.css("p::text").getall()}
