"""Scrapy's HTTP handler, behind the checks that have to come last.

Every request passes here just before it is sent: redirects, retries, pictures and robots.txt too.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import cached_property
from typing import cast
from urllib.parse import ParseResult

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadFailedError,
    DownloadTimeoutError,
    StopDownload,
)
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet import tcp

from newscrawler.core.addresses import is_plainly_private
from newscrawler.core.documents import MEDIA_TYPES, is_declared_document
from newscrawler.core.sites import is_same_site
from newscrawler.core.urls import host_of
from newscrawler.downloads.addresses import PublicOnlyResolver
from newscrawler.downloads.causes import UNTRUSTED, tls_problem
from newscrawler.downloads.compat import (
    HttpHandler,
    drop_environments_proxy,
    remember_host_spellings,
)
from newscrawler.downloads.leniency import read_responses_leniently
from newscrawler.downloads.responses import content_type
from newscrawler.downloads.rule_options import with_rule_options
from newscrawler.downloads.streaming import download_to_stream
from newscrawler.downloads.tls import TrustPolicy
from newscrawler.errors import Failed, Refused, Stopped
from newscrawler.extensions.cluster import Cluster
from newscrawler.extensions.hosts import Host, Hosts
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.extensions.rules import Rules
from newscrawler.rules.requesting import (
    RequestOptions,
    for_strangers,
    request_options,
    without_secret_headers,
)

# In a request's meta as "sent_by": what sends it in another way, once it has passed the guards.
SentBy = Callable[[HttpHandler, Request], Awaitable[Response]]

_PRIVATE = "a private address, on a host that no seed names"
_UNKNOWN = "a name that only the proxy could resolve, which may be a private address"
_NOT_TEXT = ("audio/", "video/", "image/", "font/", *MEDIA_TYPES)


class GuardedHandler(HttpHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # A watch of many hosts would otherwise hold a socket for each, nearly all the time.
        self.limit_idle_connections(30, 2 * crawler.settings.getint("CONCURRENT_REQUESTS") or 512)
        # A page in one or two reads, in place of a turn of the reactor for each 64 kB.
        tcp.Client.bufferSize = 2**18
        read_responses_leniently()
        remember_host_spellings()
        self._trust = TrustPolicy(self.tls_policy)
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self.tls_policy = self._trust
        self._rules = extension(crawler, Rules)
        self._longest_url = crawler.settings.getint("URLLENGTH_LIMIT")
        self._lifecycle = extension(crawler, Lifecycle)
        self._hosts = extension(crawler, Hosts)
        self._cluster = extension(crawler, Cluster)
        crawler.signals.connect(_refuse_other_media, signals.headers_received)
        for name in ("core.downloader.handlers.http11", "downloadermiddlewares.httpcompression"):
            logging.getLogger(f"scrapy.{name}").addFilter(_is_unrecorded)

    @cached_property
    def _resolver(self) -> PublicOnlyResolver:
        return PublicOnlyResolver.installed()

    async def download_request(self, request: Request) -> Response:
        if 0 < self._longest_url < len(request.url):
            raise Refused(f"a URL of more than {self._longest_url} characters")
        return await self._lifecycle.unless_stopped(self._download_in_turn(request))

    async def _download_in_turn(self, request: Request) -> Response:
        if (pause := request.meta.pop("not_before", 0) - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        host = self._hosts.of(request.url)
        _require_wanted(request)
        options = self._options_for(request)
        async with self._cluster.turn_at(request.url, host) as make_sure:
            await host.take_turn(options and options.delay)
            await make_sure()
            _require_wanted(request)
            name = urlparse_cached(request).hostname or ""
            self._trust.trust(name, options and options.ca_certificate)
            has_secret = "Authorization" in request.headers or (options and options.has_secret)
            is_in_the_clear = has_secret and request.url.startswith("http:")
            if is_in_the_clear and "proxy" in request.meta and await self._is_private(name):
                drop_environments_proxy(request)
            with with_rule_options(request, options) if options else nullcontext():
                return await self._download_and_note(request, host)

    def _options_for(self, request: Request) -> RequestOptions | None:
        """Matched anew for each redirect, so that nothing follows one to another host."""
        # robots.txt needs the proxy and the certificate of the page that it is read for.
        on_behalf_of = None if "redirect_times" in request.meta else request.meta.get("read_for")
        rule = self._rules.book.match(on_behalf_of or request.url)
        if page_url := _strangers_page(request):
            rule = for_strangers(rule, self._rules.book.match(page_url))
        if not (rule and any(rule.request)):
            return None
        if not self._hosts.may_get_secrets(request.url):
            rule = without_secret_headers(rule)
        try:
            return request_options(rule)
        except Refused as refusal:
            # The link is not to blame, and works once the variable is set.
            raise Failed(str(refusal), transient=True) from None

    async def _download_and_note(self, request: Request, host: Host) -> Response:
        request.meta.pop("download_latency", None)
        try:
            response = await self._download_if_allowed(request)
        except DownloadTimeoutError:
            if "download_latency" not in request.meta:
                host.note_silence()
            raise
        except DownloadFailedError as error:
            if tls_problem(error) == UNTRUSTED:
                name = urlparse_cached(request).hostname
                request.meta["broken_chain"] = self._trust.broken_chains.get(name or "")
            raise
        host.note_response(response)
        request.meta["fetched_at"] = self._hosts.note_time(response)
        if response.status == 206 and "Range" not in request.headers:
            raise Failed("the server sent only a part of the page", 206, transient=True)
        return response

    async def _download_if_allowed(self, request: Request) -> Response:
        url = urlparse_cached(request)
        name = url.hostname or ""
        if self._hosts.is_named_by_a_seed(name):
            if await self._is_trespass(request):
                raise Refused("a private address, which another site's script asked for")
            return await self._send(request)
        if request.meta.get("proxy"):
            await self._judge_for_proxy(url)
            return await self._send(request)
        with self._resolver.guarding(
            name, url.port or (443 if url.scheme == "https" else 80)
        ) as guard:
            try:
                return await self._send(request)
            except CannotResolveHostError:
                if guard.refused:
                    raise Refused(_PRIVATE) from None
                raise

    async def _is_trespass(self, request: Request) -> bool:
        """A seed opens its private host to the crawl, but not to the scripts of public sites."""
        page_url, name = _strangers_page(request), urlparse_cached(request).hostname or ""
        if not page_url or "read_for" in request.meta or is_plainly_private(host_of(page_url)):
            return False
        return await self._is_private(name)

    async def _is_private(self, name: str) -> bool:
        return is_plainly_private(name) or bool(await self._resolver.is_private(name))

    async def _judge_for_proxy(self, url: ParseResult) -> None:
        """The proxy resolves the name for itself, so this machine's answer is the evidence."""
        name = url.hostname or ""
        if is_private := is_plainly_private(name) or await self._resolver.is_private(name):
            raise Refused(_PRIVATE)
        if is_private is not None:
            return
        # No server inside has a certificate for a stranger's name.
        if url.scheme == "https" and self.tls_policy is self._trust:
            return
        # Only where this machine knows no seed either is the proxy its one way to the web.
        seed = self._hosts.a_seeds_name
        if url.port not in (None, 80) or (seed and await self._resolver.is_private(seed) is False):
            raise Failed(_UNKNOWN, transient=True)

    async def _send(self, request: Request) -> Response:
        if sent_by := request.meta.get("sent_by"):
            return await cast(SentBy, sent_by)(self, request)
        if "stream" in request.meta:
            return await download_to_stream(self, request)
        return await super().download_request(request)


def _strangers_page(request: Request) -> str | None:
    """The page of another site whose script makes the request. It is trusted with nothing."""
    page_url: str | None = request.meta.get("on_page")
    return None if not page_url or is_same_site(page_url, request.url) else page_url


def _require_wanted(request: Request) -> None:
    """Its seed may have been removed, or have gone to another node, while it was queued."""
    if (task := request.meta.get("task")) and task.is_cancelled:
        raise Stopped


def _refuse_other_media(headers: Headers, body_length: object, request: Request) -> None:
    """End the download of a PDF or a video as soon as its headers say what it is.

    A request with `takes_files` gets a document's headers, and its body if it has no more bytes.
    """
    kind, most = content_type(headers).lower(), request.meta.get("takes_files")
    if most is not None and is_declared_document(
        request.url, kind, headers.get("Content-Disposition")
    ):
        if not (isinstance(body_length, int) and 0 <= body_length <= most):
            raise StopDownload(fail=False)
    elif request.meta.get("expects_text") and kind.startswith(_NOT_TEXT):
        raise StopDownload


def _is_unrecorded(record: logging.LogRecord) -> bool:
    """Scrapy warns of oversized and cut-off responses, which are recorded failures here."""
    return record.levelno != logging.WARNING
