"""Every private name of Scrapy's and Twisted's that the project needs, and no logic of its own.

tests/downloads/test_compat.py lists them, and says which one has moved in a new release.
"""

# ruff: noqa: E402
import inspect
import sys
from importlib import import_module
from types import SimpleNamespace

from scrapy.utils import deprecate

# To name the module of each deprecated class, Scrapy looks up the source of the whole stack, and
# the real path of every module. That is a tenth of a short crawl, and the frame knows the name.
_by_frame = {
    "stack": lambda: [None, [sys._getframe(2)]],
    "getmodule": lambda frame: sys.modules[frame.f_globals["__name__"]],
}
vars(deprecate)["inspect"] = SimpleNamespace(**vars(inspect) | _by_frame)
try:
    import_module("scrapy.core.downloader.contextfactory")
finally:
    vars(deprecate)["inspect"] = inspect

from collections.abc import Callable, Coroutine
from functools import lru_cache
from typing import Any, Protocol, TypeVar

from scrapy import Request
from scrapy.core import scraper
from scrapy.core.downloader import Downloader, Slot
from scrapy.core.downloader.handlers.http11 import (
    HTTP11DownloadHandler,
    _LenientHTTPClientParser,
    _ScrapyAgent,
)
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.http import Response
from scrapy.pipelines.images import ImagesPipeline
from scrapy.utils._download_handlers import wrap_twisted_exceptions
from twisted.internet._sslverify import ClientTLSOptions, IOpenSSLTrustRoot
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import HostnameEndpoint
from twisted.internet.ssl import CertificateOptions
from zope.interface import implementer

Agent = TypeVar("Agent", bound=_ScrapyAgent)

# A context manager that turns Twisted's download errors into Scrapy's.
as_scrapy_errors = wrap_twisted_exceptions


def skip_download_delays(downloader: Downloader) -> None:
    """For a stop, which requests that wait out DOWNLOAD_DELAY would hold up, one delay each."""
    downloader._delay = 0
    for slot in downloader.slots.values():
        slot.delay, slot.concurrency = 0, sys.maxsize
        slot.close()
        downloader._process_queue(slot)


class StrictDownloader(Downloader):
    """Keeps to a host's concurrency also when there is no delay."""

    def _wait_for_download(
        self, slot: Slot, request: Request, queue_dfd: Deferred[Response]
    ) -> Coroutine[Any, Any, None]:
        # Scrapy 2.19 counts a request once its task runs, and by then has let the whole queue go.
        slot.transferring.add(request)
        return super()._wait_for_download(slot, request, queue_dfd)


def hand_on_outputs_with(hand_on: Callable[..., Coroutine[Any, Any, None]]) -> None:
    """It gets a callback's output, CONCURRENT_ITEMS, what to call for each, and its arguments."""
    scraper._parallel_asyncio = hand_on  # type: ignore[attr-defined]


_spell_host = lru_cache(1024)(HostnameEndpoint._hostAsBytesAndText)


def remember_host_spellings() -> None:
    """Twisted checks a name against IDNA for each request, also on a connection that is open."""
    HostnameEndpoint._hostAsBytesAndText = staticmethod(_spell_host)  # type: ignore[method-assign]


def split_cookie_domains_with(split: Callable[[str], Any]) -> None:
    cookies._split_domain = split  # type: ignore[assignment]


def drop_environments_proxy(request: Request) -> None:
    """Undo what HttpProxyMiddleware took from `http_proxy`. A spider's own choice stays."""
    if request.meta.pop("_scheme_proxy", False):
        request.meta.pop("proxy", None)
        request.headers.pop("Proxy-Authorization", None)


class Redirecting(BaseRedirectMiddleware):
    """For a middleware that finds redirects of its own."""

    def get_instead(self, request: Request, response: Response, url: str) -> Request:
        return self._redirect_request_using_get(request, response, url)

    def counted(self, redirected: Request, request: Request, reason: str) -> Request:
        """Raises `IgnoreRequest` after too many."""
        return self._redirect(redirected, request, reason)


def response_parser() -> Any:
    """The class that reads a response's head, which Scrapy has no setting for."""
    return _LenientHTTPClientParser


class StorelessImagesPipeline(ImagesPipeline):
    """Opens no store as it is built, which would create a folder or connect to a bucket."""

    def _get_store(self, uri: str) -> Any:
        return SimpleNamespace()


def certificate_options(scrapys_policy: Any) -> dict[str, Any]:
    """The ciphers and TLS versions in the settings, as arguments for `CertificateOptions`."""
    chosen: dict[str, Any] = scrapys_policy._get_cert_options_kwargs()
    return chosen


@implementer(IOpenSSLTrustRoot)
class _NoAuthorities:
    """Turns verification on, and leaves the store for its owner to fill."""

    def _addCACertsToContext(self, context: Any) -> None:
        pass


NO_AUTHORITIES: Any = _NoAuthorities()


def verifying(host: str, options: CertificateOptions, on_fault: Callable[[Any, int], None]) -> Any:
    """What `optionsForClientTLS` returns, but from options that were built before.

    `on_fault` gets the certificate that failed, and OpenSSL's code for why.
    """

    def connect(protocol: Any) -> Any:
        connection: Any = options.clientConnectionForTLS(protocol)

        def set_verify(mode: int, twisteds: Callable[..., bool]) -> None:
            def verify(peer: Any, certificate: Any, code: int, depth: int, ok: bool) -> bool:
                if not ok:
                    on_fault(certificate, code)
                return twisteds(peer, certificate, code, depth, ok)

            del connection.set_verify
            connection.set_verify(mode, verify)

        connection.set_verify = set_verify
        return connection

    return ClientTLSOptions(connect, host)


class Transfer:
    """A body that is arriving."""

    def __init__(self, reader: Any, timer: Any) -> None:
        self._reader, self._timer = reader, timer

    @property
    def is_over(self) -> bool:
        return bool(self._reader._finished.called)

    def abort(self) -> None:
        self._reader._finished.cancel()

    def pause(self) -> None:
        self._reader.transport.pauseProducing()

    def resume(self) -> None:
        self._reader.transport.resumeProducing()

    def time_out_in(self, seconds: float) -> None:
        self._timer.reset(seconds)


class Sink(Protocol):
    """Takes the body of a 200. The last three methods stand in for those of Scrapy's buffer."""

    max_size: int

    def begin(self, content_encoding: bytes) -> None: ...
    def attach(self, transfer: Transfer) -> None: ...
    def write(self, data: bytes) -> None: ...
    def getvalue(self) -> bytes: ...
    def truncate(self, size: int) -> None: ...


class _DivertingAgent(_ScrapyAgent):
    sink: Sink

    def _cb_bodyready(self, txresponse: Any, request: Request, *buffer: Any) -> Any:
        if txresponse.code != 200:
            return super()._cb_bodyready(txresponse, request, *buffer)
        self.sink.begin(b",".join(txresponse.headers.getRawHeaders(b"Content-Encoding", [])))
        txresponse.headers.removeHeader(b"Content-Encoding")
        deliver = txresponse.deliverBody

        def deliver_to_sink(reader: Any) -> None:
            reader._bodybuf = self.sink
            self.sink.attach(Transfer(reader, self._timeout_cl))
            deliver(reader)

        txresponse.deliverBody = deliver_to_sink
        limits = {"download_maxsize": self.sink.max_size, "download_warnsize": 0}
        request = request.replace(meta=request.meta | limits)
        return super()._cb_bodyready(txresponse, request, *buffer)


class HttpHandler(HTTP11DownloadHandler):
    """Scrapy's handler, with ways in for what it has no setting for."""

    def limit_idle_connections(self, seconds: int, count: int) -> None:
        """Past the count, the one that has been idle for longest is closed."""
        pool: Any = self._pool
        pool.cachedConnectionTimeout, put = seconds, pool._putConnection

        def put_within_limit(key: object, connection: object) -> None:
            put(key, connection)
            if len(pool._timeouts) > count:
                timer = next(iter(pool._timeouts.values()))
                closing = timer.args
                timer.cancel()
                pool._removeConnection(*closing)

        pool._putConnection = put_within_limit

    @property
    def tls_policy(self) -> Any:
        return self._contextFactory

    @tls_policy.setter
    def tls_policy(self, policy: Any) -> None:
        self._contextFactory = policy

    def download_over(self, pool: Any, request: Request) -> Deferred[Response]:
        """With other connections than the handler's. Fails as `download_into` does."""
        return self._agent(_ScrapyAgent, pool).download_request(request)

    def _agent(self, kind: type[Agent], pool: Any) -> Agent:
        return kind(
            contextFactory=self._contextFactory,
            bindAddress=self._bind_address,
            pool=pool,
            crawler=self.crawler,
        )

    def download_into(self, sink: Sink, request: Request) -> Deferred[Response]:
        """Fails with Twisted's errors: see `as_scrapy_errors`."""
        agent = self._agent(_DivertingAgent, self._pool)
        agent.sink = sink
        return agent.download_request(request)
