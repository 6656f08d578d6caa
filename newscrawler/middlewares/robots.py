"""robots.txt as RFC 9309 has it, with Crawl-delay.

Scrapy's middleware reads each file once for good, and allows everything when that reading fails.
"""

import asyncio
import re
import time
import weakref
import zlib
from dataclasses import dataclass, field
from typing import Self

from cachetools import LRUCache
from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from newscrawler.core.urls import absolute_url, origin_of
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.errors import Failed, Refused, Stopped
from newscrawler.extensions.hosts import Hosts
from newscrawler.extensions.lifecycle import extension

_KEPT_SECONDS = 24 * 3600
# Long enough for all that is queued for a dead host to fail at once.
_FAILURE_KEPT_SECONDS = 3
_PARSED_BYTES = 500 * 1024
_PARSED_FILES = 500
_TIMEOUT = 15
_AGENT_LINE = re.compile(r"(?im)^([ \t]*user[- ]?agent[: \t]+)([^\n#]*)")
_TOKEN = re.compile(r"[\w-]+(?:\.[a-z][\w-]*)*", re.IGNORECASE)
_BROWSERS = {"mozilla", "applewebkit", "chrome", "safari", "gecko", "firefox", "version", "mobile"}
_BROWSERS |= {"edg", "edge", "msie"}


def product_token(agent: str) -> str:
    """The crawler's name, in lower case, also from among those of a browser that it poses as."""
    named = re.findall(r"compatible;([^;)]*)", agent) + re.sub(r"\([^()]*\)", " ", agent).split()
    tokens = (found[0].lower() for word in named if (found := _TOKEN.search(word)))
    return next((token for token in tokens if token not in _BROWSERS), "")


class _Rules:
    # Protego matches any part of a name, so that a group for "news" would be ours, and one for
    # "newscrawler/0.1" not. It is given the file with each group already called ours or another's.
    agent = "ours"

    def __init__(self, content: bytes, product: str) -> None:
        def renamed(line: re.Match[str]) -> str:
            if line[2].split()[:1] in ([], ["*"]):
                return line[0]
            return line[1] + (self.agent if product_token(line[2]) == product else "another")

        text = content.decode("utf-8-sig", "replace").replace("\r", "\n")
        self.file = Protego.parse(_AGENT_LINE.sub(renamed, text))
        # Its groups point back at it, so it would lie about until the next full collection.
        weakref.finalize(self, vars(self.file).clear)


@dataclass(slots=True)
class _File:
    packed: bytes
    expires_at: float


@dataclass
class _Reading:
    rules: asyncio.Task[_Rules | Failed | Stopped] = field(init=False)
    expires_at: float = float("inf")


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._obey = settings.getbool("ROBOTSTXT_OBEY")
        agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
        self._product = product_token(agent) or settings["BOT_NAME"].lower()
        self._files: LRUCache[str, _File] = LRUCache(100_000)
        # Parsed, a file of 2 kB takes 30, so only those of the latest hosts stay that way.
        self._readings: LRUCache[str, _Reading] = LRUCache(_PARSED_FILES)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        is_web = request.url.startswith(("http:", "https:"))
        if self._obey and is_web and not request.meta.get("dont_obey_robotstxt"):
            rules = await self._rules(request.url, request.meta.get("on_page"))
            if not rules.file.can_fetch(request.url, rules.agent):
                self._crawler.stats.inc_value("robotstxt/forbidden")
                raise Refused("forbidden by robots.txt")

    async def sitemaps(self, url: str) -> list[str]:
        rules = await self._rules(url)
        return [found for sitemap in rules.file.sitemaps if (found := absolute_url(url, sitemap))]

    async def _rules(self, url: str, on_page: str | None = None) -> _Rules:
        origin = origin_of(url)
        reading = self._readings.get(origin)
        if not reading or reading.expires_at < time.monotonic():
            reading = self._readings[origin] = _Reading()
            reading.rules = asyncio.create_task(self._read(reading, origin, url, on_page))
        rules = (
            reading.rules.result() if reading.rules.done() else await asyncio.shield(reading.rules)
        )
        if isinstance(rules, _Rules):
            return rules
        raise rules.with_traceback(None)

    async def _read(
        self, reading: _Reading, origin: str, page_url: str, on_page: str | None
    ) -> _Rules | Failed | Stopped:
        file = self._files.get(origin)
        if file and file.expires_at >= time.monotonic():
            reading.expires_at = file.expires_at
            return await asyncio.to_thread(self._unpack, file.packed)
        content = await self._fetch(origin, page_url, on_page)
        if not isinstance(content, bytes):
            reading.expires_at = time.monotonic() + _FAILURE_KEPT_SECONDS
            return content
        rules, packed = await asyncio.to_thread(self._read_and_pack, content)
        reading.expires_at = time.monotonic() + _KEPT_SECONDS
        self._files[origin] = _File(packed, reading.expires_at)
        if self._obey:
            host = extension(self._crawler, Hosts).of(origin)
            host.set_crawl_delay(rules.file.crawl_delay(rules.agent) or 0)
        return rules

    def _read_and_pack(self, content: bytes) -> tuple[_Rules, bytes]:
        return _Rules(content, self._product), zlib.compress(content)

    def _unpack(self, packed: bytes) -> _Rules:
        return _Rules(zlib.decompress(packed), self._product)

    async def _fetch(
        self, origin: str, page_url: str, on_page: str | None
    ) -> bytes | Failed | Stopped:
        settings = self._crawler.settings
        meta = {
            "allow_offsite": True,
            "dont_obey_robotstxt": True,
            "read_for": page_url,
            "on_page": on_page,
            "download_timeout": min(_TIMEOUT, settings.getfloat("DOWNLOAD_TIMEOUT")),
            "download_maxsize": settings.getint("DOWNLOAD_MAXSIZE"),
            "max_retry_times": min(2, settings.getint("RETRY_TIMES")),
        }
        request = Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except Stopped as stop:
            return stop
        except Exception as error:
            failure = failure_of(error, request)
            return failure if failure.transient else b""
        if response.status >= 400 and status_failure(response).transient:
            reason = f"robots.txt answered HTTP {response.status}"
            return Failed(reason, response.status, transient=True)
        return response.body[:_PARSED_BYTES] if 200 <= response.status < 300 else b""
