"""Log in to private Maven repositories."""

import os
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from newscrawler.maven.logins import Origin, authorizations


class CredentialsMiddleware:
    """Comes last, so a request holds the header only while it is being sent.

    No redirect, retry, cache or queue on disk ever gets a copy.
    """

    def __init__(self, headers: dict[Origin, bytes]) -> None:
        self._headers = headers

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # The shell has no spider yet, and a user's own may have no seeds.
        seeds = getattr(crawler.spider, "seeds", ())
        if crawler.settings.getbool("MAVEN_ENABLED") and (
            headers := authorizations([seed.url for seed in seeds], os.environ)
        ):
            return cls(headers)
        raise NotConfigured

    def process_request(self, request: Request) -> None:
        origin = Origin.of(request.url)
        earlier = map(Origin.of, request.meta.get("redirect_urls", ()))
        if origin in self._headers and all(origin in (each, each.secured()) for each in earlier):
            request.headers["Authorization"] = self._headers[origin]

    def process_response(self, request: Request, response: Response) -> Response:
        self._take_back(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._take_back(request)

    def _take_back(self, request: Request) -> None:
        if request.headers.get("Authorization") in self._headers.values():
            del request.headers["Authorization"]
