"""Fetch the certificates that a server has left out of its chain, as browsers do (RFC 5280)."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from cachetools import TTLCache
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from newscrawler.core.urls import absolute_url
from newscrawler.downloads.tls import BrokenChain

logger = logging.getLogger(__name__)

_MOST_FETCHES = 5
_LARGEST = 64 * 1024
# So that an authority's server that is down is asked once, and not for each queued link.
_KEPT_SECONDS = 60
_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda content: [x509.load_der_x509_certificate(content)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
)


class MissingIssuerMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._fetches: TTLCache[str, asyncio.Task[list[x509.Certificate]]]
        self._fetches = TTLCache(1000, _KEPT_SECONDS)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        chain: BrokenChain | None = request.meta.pop("broken_chain", None)
        if not chain or "is_issuer" in request.meta or request.meta.get("mended") == request.url:
            return None
        urls, found = _issuer_urls(chain.last), []
        for _ in range(_MOST_FETCHES):
            if not urls:
                break
            if (url := urls.pop(0)) not in self._fetches:
                self._fetches[url] = asyncio.create_task(self._fetch(url))
            issuers = await asyncio.shield(self._fetches[url])
            found += issuers
            if chain.mend(found):
                return request.replace(
                    dont_filter=True, meta=request.meta | {"mended": request.url}
                )
            urls += [url for issuer in issuers for url in _issuer_urls(issuer)]
        return None

    async def _fetch(self, url: str) -> list[x509.Certificate]:
        """Through the downloader, and so under the address guard."""
        meta = {"is_issuer": True, "dont_obey_robotstxt": True, "allow_offsite": True}
        limits = {"download_maxsize": _LARGEST, "max_retry_times": 1}
        request = Request(url, NO_CALLBACK, headers={"Accept": "*/*"}, meta=meta | limits)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            # The page that needed it ends as a failure, for its certificate.
            logger.info("Cannot fetch the certificate %s: %r", url, error)
            return []
        for read in _READERS:
            with suppress(ValueError, x509.InvalidVersion, UnsupportedAlgorithm):
                return read(response.body)[:_MOST_FETCHES]
        return []


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    try:
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    except (x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
        return []
    urls = (
        absolute_url("", each.access_location.value)
        for each in access.value
        if each.access_method == AuthorityInformationAccessOID.CA_ISSUERS
        and isinstance(each.access_location, x509.UniformResourceIdentifier)
    )
    return list(filter(None, urls))
