"""Redirects, followed as a browser follows them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import (
    BaseRedirectMiddleware,
    MetaRefreshMiddleware,
    RedirectMiddleware,
)
from scrapy.http import Response

from newscrawler.core.urls import absolute_url
from newscrawler.downloads.requests import referer_for
from newscrawler.errors import Refused

_STUB_BYTES = 4096


def _checked(
    follow: Callable[[Request, Response], Request | Response], request: Request, response: Response
) -> Request | Response:
    with suppress(ValueError):
        result = follow(request, response)
        if isinstance(result, Response) or absolute_url("", result.url):
            return result
    raise Refused("a redirect to no valid address")


class _KeepsReferer(BaseRedirectMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Scrapy's own also looks for RefererMiddleware, and warns if it is off.
        middleware = cls(crawler.settings)
        middleware.crawler = crawler
        return middleware

    def handle_referer(self, request: Request, response: Response) -> None:
        """Keep the linking page, which is what a CDN's check for hotlinking looks at."""
        if request.meta.get("referrer") and (shown := request.headers.get("Referer")):
            request.headers["Referer"] = referer_for(request.url, shown.decode("latin-1"))


class RefererKeepingRedirectMiddleware(_KeepsReferer, RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        return _checked(super().process_response, request, response)


class StubRefreshMiddleware(_KeepsReferer, MetaRefreshMiddleware):
    """Follows a meta refresh on a page that is little else.

    News pages use the tag to reload themselves, and looking for it decodes a page on the reactor.
    """

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if len(response.body) > _STUB_BYTES:
            return response
        result = _checked(super().process_response, request, response)
        return response if isinstance(result, Request) and result.url == request.url else result
