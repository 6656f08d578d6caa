"""Read a `file:` URL that the user gave, and never one that a site links to."""

from scrapy import Request
from scrapy.core.downloader.handlers.file import FileDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from newscrawler.errors import Refused


class NamedFileHandler(FileDownloadHandler):
    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Only the shell builds the engine before the spider.
        self._is_shell = crawler.spider is None

    async def download_request(self, request: Request) -> Response:
        is_typed = self._is_shell and request.callback is not NO_CALLBACK
        # A start request is its own seed, and a link has the seed of its page.
        if not (is_typed or request.meta.get("seed_url") == request.url):
            raise Refused("a local file that is no start URL")
        return await super().download_request(request)
