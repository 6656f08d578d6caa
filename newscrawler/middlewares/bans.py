"""Leave a server alone once it has answered 403."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from newscrawler.errors import Failed
from newscrawler.maven.paths import is_central


class Banned(Failed):
    def __init__(self) -> None:
        super().__init__("HTTP 403, so nothing more was asked of this server", 403)


class BanMiddleware:
    """Maven Central answers a crawler with 429 and then 403, and so do others.

    Many servers also say 403 for a folder that they do not list or a file that they do not have.
    A request with "may_be_hidden" in its meta is allowed that answer, unless a 429 came before.
    """

    def __init__(self) -> None:
        self._warned_by: set[str] = set()
        self._banned_by: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("MAVEN_ENABLED"):
            raise NotConfigured
        return cls()

    def has_banned(self, netloc: str) -> bool:
        return netloc in self._banned_by

    def process_request(self, request: Request) -> None:
        if self.has_banned(urlparse_cached(request).netloc):
            raise Banned

    def process_response(self, request: Request, response: Response) -> Response:
        server, meta = urlparse_cached(request).netloc, request.meta
        if response.status == 429:
            self._warned_by.add(server)
        elif response.status == 403:
            excused = meta.get("may_be_hidden") or meta.get("dont_obey_robotstxt")
            if not excused or server in self._warned_by or is_central(request.url):
                self._banned_by.add(server)
                raise Banned
        return response
