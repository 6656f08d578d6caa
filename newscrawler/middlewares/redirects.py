"""Redirects, followed as a browser follows them."""

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import (
    BaseRedirectMiddleware,
    MetaRefreshMiddleware,
    RedirectMiddleware,
)
from scrapy.http import Response

_STUB_BYTES = 4096


class _KeepsReferer(BaseRedirectMiddleware):
    def handle_referer(self, request: Request, response: Response) -> None:
        """Keep the linking page, which is what a CDN's check for hotlinking looks at."""


class RefererKeepingRedirectMiddleware(_KeepsReferer, RedirectMiddleware):
    pass


class StubRefreshMiddleware(_KeepsReferer, MetaRefreshMiddleware):
    """Follows a meta refresh on a page that is little else.

    News pages use the tag to reload themselves, and looking for it decodes a page on the reactor.
    """

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if len(response.body) > _STUB_BYTES:
            return response
        result: Request | Response = super().process_response(request, response)
        return response if isinstance(result, Request) and result.url == request.url else result
