"""Scrapy's cookies, without its download of the public suffix list."""

from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract


class OfflineCookiesMiddleware(cookies.CookiesMiddleware):
    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        # At the first cookie Scrapy would fetch the list, on the reactor and from a host that no
        # seed names. It has no setting for this, and tldextract ships a copy.
        cookies._split_domain = TLDExtract(
            suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True
        )
