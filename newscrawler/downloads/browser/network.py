"""Send a page's requests through Scrapy's downloader, where every guard and limit applies."""

import asyncio
import re
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http.request import NO_CALLBACK

from newscrawler.core.calls import Answer, Call
from newscrawler.core.sites import is_same_site, site_of_url
from newscrawler.downloads.browser.conversations import Conversation
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.downloads.handler import SentBy
from newscrawler.errors import Failed, Stopped

_CACHE_SECONDS, _CACHE_BYTES = 3600, 64 * 2**20
# Pages name trackers that cannot be reached from everywhere, and each would wait for them anew.
_ELSEWHERE_TIMEOUT, _UNREACHABLE_SECONDS = 10, 600
# An event stream is listened to for so long, and the page then gets what has come.
_EVENTS_SECONDS, _EVENTS_HEADERS = 1.5, [("Content-Type", "text/event-stream")]
# These are Scrapy's to say.
_NOT_SENT = ("user-agent", "accept-encoding", "accept-language", "content-length", "sec-ch-")
_NOT_PASSED = ("content-length", "content-encoding", "transfer-encoding", "content-disposition")


@dataclass
class _Cached:
    answer: asyncio.Task[Answer | Failed]
    expires_at: float
    size: int = 0


class Network:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        # By site and URL, the least recently used first.
        self._cache: dict[tuple[str, str], _Cached] = {}
        self._unreachable: LRUCache[str, tuple[float, Failed]] = LRUCache(10_000)

    async def send(
        self, call: Call, page_url: str, *, in_browser: bool = True, sent_by: SentBy | None = None
    ) -> Answer | Failed:
        """In the browser, it is Chromium that follows redirects and keeps cookies."""
        host, is_own = urlsplit(call.url).netloc, is_same_site(call.url, page_url)
        until, failure = self._unreachable.get(host, (0, None))
        if failure and not is_own and time.monotonic() < until:
            return failure
        try:
            request = self._request(call, page_url, in_browser)
        except ValueError:
            return Failed("not a valid URL")
        if sent_by:
            request.meta.update(sent_by=sent_by, dont_cache=True, dont_redirect=True)
        if call.is_for_events:
            request.meta.update(events=[], download_timeout=_EVENTS_SECONDS, max_retry_times=0)
            request.headers["Accept-Encoding"] = "identity"
            self._crawler.signals.connect(_keep_events, signals.bytes_received)
        try:
            response = await self._crawler.engine.download_async(request)
        except Stopped:
            return Failed("the crawl is ending", transient=True)
        except Exception as error:
            if call.is_for_events and isinstance(error, DownloadTimeoutError):
                return Answer(200, _EVENTS_HEADERS, b"".join(request.meta["events"]))
            failure = failure_of(error, request).detached()
            if failure.reason.startswith("could not be reached"):
                self._unreachable[host] = time.monotonic() + _UNREACHABLE_SECONDS, failure
            return failure
        if sent_by and response.status not in (101, 204):
            return status_failure(response)
        if response.status >= 400 and (failure := status_failure(response)).transient:
            return failure
        headers = [
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, values in response.headers.items()
            for value in values
            if name.decode("latin-1").lower() not in _NOT_PASSED
        ]
        return Answer(response.status, headers, response.body)

    async def ask_again(self, call: Call, page_url: str) -> Answer | Failed:
        """With no browser."""
        if not call.url.startswith("ws"):
            return await self.send(call, page_url, in_browser=False)
        failures = []

        async def send(each: Call, sent_by: SentBy) -> bool:
            answer = await self.send(each, page_url, in_browser=False, sent_by=sent_by)
            if isinstance(answer, Failed):
                failures.append(answer)
            return not failures

        answer = await Conversation(call, send, self.max_size).repeat()
        return failures[0] if failures else answer

    def _request(self, call: Call, page_url: str, in_browser: bool) -> Request:
        settings = self._crawler.settings
        meta = {
            "on_page": page_url,
            "expects_text": True,
            "allow_offsite": True,
            "download_maxsize": self.max_size,
            "dont_redirect": in_browser,
            "dont_merge_cookies": in_browser or not is_same_site(call.url, page_url),
        }
        if not is_same_site(call.url, page_url):
            timeout = min(_ELSEWHERE_TIMEOUT, settings.getfloat("DOWNLOAD_TIMEOUT"))
            meta |= {"download_timeout": timeout, "max_retry_times": 1}
        headers = {k: v for k, v in call.headers.items() if not k.lower().startswith(_NOT_SENT)}
        body = call.body.encode("latin-1")
        url = re.sub("^ws", "http", call.url)
        return Request(url, NO_CALLBACK, call.method, headers, body, meta=meta)

    async def send_once(self, call: Call, page_url: str) -> Answer | Failed:
        """For a script or style sheet, which all pages of a site share."""
        key = site_of_url(page_url), call.url
        cached = self._cache.pop(key, None)
        if not cached or cached.expires_at < time.monotonic():
            sending = asyncio.create_task(self.send(call, page_url))
            cached = _Cached(sending, time.monotonic() + _CACHE_SECONDS)
        self._cache[key] = cached
        answer = await asyncio.shield(cached.answer)
        if isinstance(answer, Failed) and answer.transient:
            cached.expires_at = 0
        if not cached.size:
            cached.size = 4096 + (0 if isinstance(answer, Failed) else len(answer.body))
            self._trim()
        return answer

    def _trim(self) -> None:
        excess = sum(cached.size for cached in self._cache.values()) - _CACHE_BYTES
        while excess > 0:
            excess -= self._cache.pop(next(iter(self._cache))).size

    def forget(self, url: str, page_url: str) -> bool:
        """Whether it was cached."""
        return self._cache.pop((site_of_url(page_url), url), None) is not None

    def cookies(self, url: str) -> list[tuple[str, str]]:
        """Those that came with the page itself, which Scrapy fetched."""
        request = Request(url)
        if jars := self._crawler.get_downloader_middleware(CookiesMiddleware):
            jars.process_request(request)
        pairs = (request.headers.get("Cookie") or b"").decode("latin-1").split("; ")
        return [(name, value) for name, _, value in (p.partition("=") for p in pairs) if name]


def _keep_events(data: bytes, request: Request) -> None:
    if "events" in request.meta:
        request.meta["events"].append(data)
