"""`scrapy crawl images`: every picture on a site, and its pages for reading offline."""

from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from newscrawler.core.seeds import Seed
from newscrawler.extensions.config import data_dir, images_store
from newscrawler.frontier.arguments import ImagesArguments
from newscrawler.pipelines.picture_store import PictureStore
from newscrawler.spiders.base import SeedSpider
from newscrawler.spiders.images.collector import Collector
from newscrawler.spiders.images.pages import SavedPages
from newscrawler.spiders.images.walk import Walk, refuse_other_files
from newscrawler.storage import schema

# Anything thinner is a tracker, a spacer or a rule. Icons and logos are pictures too.
LEAST_SIZE = (8, 8)


class ImagesSpider(SeedSpider):
    name = "images"
    Arguments = ImagesArguments
    arguments: ImagesArguments
    table = schema.images
    _store: PictureStore

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._store = PictureStore(crawler, LEAST_SIZE)
        crawler.signals.connect(refuse_other_files, signals.headers_received)
        return spider

    def join_crawl(self) -> None:
        super().join_crawl()
        store, data = self._store, data_dir(self.settings)
        store.remove_drafts()
        self._collector = Collector(self, store)
        # A browser cannot open a bucket, so pages then point to where a copy of it would go.
        pictures = store.folder or data / "images"
        self._pages = SavedPages(data / "pages", pictures, store.writer_id, self.lifecycle)

    def places(self) -> dict[str, object]:
        return {"Pictures": images_store(self.settings), "Pages": self._pages.folder}

    async def follow(self, seed: Seed) -> None:
        walk, limit = Walk(self, seed, self._collector, self._pages), self.arguments.max_pages
        await walk.run(limit)
        if walk.left_out:
            self.crawler.stats.inc_value("images/page_limit_reached")
            self.logger.warning(
                "Reached the page limit of %d for %s, with %d more linked: "
                "raise it with -a max_pages=N, or 0 for all pages.",
                *(limit, seed.url, walk.left_out),
            )
