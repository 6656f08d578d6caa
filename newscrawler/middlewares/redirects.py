"""Redirects, followed as a browser follows them."""

import re
from collections.abc import Awaitable
from functools import partial
from string import punctuation
from typing import Self
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware, RedirectMiddleware
from scrapy.http import HtmlResponse, Response

from newscrawler.core.script_redirects import MAY_LEAVE
from newscrawler.core.urls import absolute_url
from newscrawler.downloads.compat import Redirecting
from newscrawler.downloads.requests import referer_for
from newscrawler.downloads.responses import content_type
from newscrawler.errors import Refused
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.workers import Workers
from newscrawler.workers import jobs

_NO_ADDRESS = "a redirect to no valid address"
_LARGEST_STUB = 2**20
# A page with more links or paragraphs than this has something to show, whatever its scripts say.
_FEW = 8
# A refresh that names no address only reloads the page.
_DELAY_AND_ADDRESS = re.compile(rb"[\d.](?:\s*+[;,]|\s)\s*+'?[^\s\"'>]")
_LINK_OR_REFRESH = re.compile(
    rb"<(?:/a>|(?=(?i:meta[\s/][^<>]*?quiv\s*+=\s*+[\"']?refresh))([^<>]*+))"
)
_MAY_LEAVE = re.compile(MAY_LEAVE.pattern.encode())


def _link_in(header: bytes) -> str:
    """Bytes outside ASCII go back to the server as they came, whatever their encoding."""
    return quote(header, safe=f"{punctuation} \t")


def _if_allowed(redirected: Request) -> Request:
    """A request may bring a function that counts its redirects, and sets them a limit."""
    if (may_follow := redirected.meta.get("may_follow")) and not may_follow(redirected.url):
        raise Refused("too many redirects")
    return redirected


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
        if not (300 <= response.status < 400 and (written := response.headers.get("Location"))):
            return response
        target = absolute_url(request.url, _link_in(written))
        resolved = response.replace(headers=response.headers.copy())
        resolved.headers["Location"] = target or written
        try:
            result = super().process_response(request, resolved)
        except ValueError:
            raise Refused(_NO_ADDRESS) from None
        if isinstance(result, Response):
            return response
        if not target:
            raise Refused(_NO_ADDRESS)
        return _if_allowed(result)


class StubRefreshMiddleware(_KeepsReferer, Redirecting):
    """Follows a Refresh header, a meta refresh, and the script of a page that is nothing else.

    The reactor only glances at a page's bytes. A worker reads the few that might be redirects.
    """

    enabled_setting = "METAREFRESH_ENABLED"

    def process_response(
        self, request: Request, response: Response
    ) -> Response | Awaitable[Request | Response]:
        if response.status >= 400 or request.meta.get("dont_redirect") or request.method == "HEAD":
            return response
        refresh = response.headers.get("Refresh") or b""
        if len(response.body) < _LARGEST_STUB and (
            _DELAY_AND_ADDRESS.search(refresh)
            or (isinstance(response, HtmlResponse) and might_redirect(response.body))
        ):
            return self._follow(request, response, _link_in(refresh))
        return response

    async def _follow(self, request: Request, page: Response, refresh: str) -> Request | Response:
        longest = self.crawler.settings.getint("METAREFRESH_MAXDELAY")
        kind = content_type(page.headers)
        job = partial(jobs.redirect_target, page.body, page.url, kind, refresh, longest)
        target = await extension(self.crawler, Workers).run(job, page)
        if not target or (redirected := self.get_instead(request, page, target)).url == request.url:
            return page
        return _if_allowed(self.counted(redirected, request, "meta refresh"))


def might_redirect(body: bytes) -> bool:
    """Reads an ordinary page no further than its first few links."""
    links = 0
    for tag in _LINK_OR_REFRESH.finditer(body):
        if tag[1] and _DELAY_AND_ADDRESS.search(tag[1]):
            return True
        if (links := links + (not tag[1])) == _FEW:
            return False
    return body.count(b"</p>") < _FEW and bool(_MAY_LEAVE.search(body))
