"""What a user would write instead: a stock SitemapSpider with trafilatura, or downloading alone."""

from collections.abc import Iterator
from typing import Any

from scrapy.http import Response
from scrapy.spiders import SitemapSpider


class Stock(SitemapSpider):
    name = "stock"

    def __init__(self, sitemaps: str, extract: str, **others: Any) -> None:
        super().__init__(**others)
        self.sitemap_urls = sitemaps.split()
        self._extract = extract == "true"

    def parse(self, response: Response, **_: Any) -> Iterator[dict[str, Any]]:
        if not self._extract:
            yield {"url": response.url}
            return
        # Imported here, so that downloading alone does not pay for it.
        from trafilatura import bare_extraction
        from trafilatura.settings import Document

        page = bare_extraction(
            response.body, url=response.url, with_metadata=True, include_comments=False
        )
        if isinstance(page, Document):
            yield {"url": response.url, "title": page.title, "time": page.date, "body": page.text}
