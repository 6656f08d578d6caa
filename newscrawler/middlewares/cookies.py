"""Scrapy's cookies, without its download of the public suffix list."""

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from tldextract import TLDExtract

from newscrawler.downloads import compat


class OfflineCookiesMiddleware(CookiesMiddleware):
    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        # At the first cookie Scrapy would fetch the list, on the reactor and from a host that no
        # seed names. It has no setting for this, and tldextract ships a copy.
        compat.split_cookie_domains_with(
            TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
        )

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if b"Set-Cookie" not in response.headers:
            return response
        return super().process_response(request, response)
