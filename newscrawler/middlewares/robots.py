"""robots.txt as RFC 9309 has it, with Crawl-delay.

Scrapy's middleware reads each file once for good, and allows everything when that reading fails.
"""

import asyncio
import re
import time
from dataclasses import dataclass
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

    def __init__(self, text: str, product: str) -> None:
        def renamed(line: re.Match[str]) -> str:
            if line[2].split()[:1] in ([], ["*"]):
                return line[0]
            return line[1] + (self.agent if product_token(line[2]) == product else "another")

        self.file = Protego.parse(_AGENT_LINE.sub(renamed, text.replace("\r", "\n")))


@dataclass
class _Reading:
    rules: asyncio.Task[_Rules | Failed | Stopped]
    expires_at: float = float("inf")


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._obey = settings.getbool("ROBOTSTXT_OBEY")
        agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
        self._product = product_token(agent) or settings["BOT_NAME"].lower()
        self._readings: LRUCache[str, _Reading] = LRUCache(20_000)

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
        listed = (await self._rules(url)).file.sitemaps
        return [found for sitemap in listed if (found := absolute_url(url, sitemap))]

    async def _rules(self, url: str, on_page: str | None = None) -> _Rules:
        origin = origin_of(url)
        reading = self._readings.get(origin)
        if not reading or reading.expires_at < time.monotonic():
            reading = self._readings[origin] = _Reading(
                asyncio.create_task(self._read(origin, url, on_page))
            )
        rules = (
            reading.rules.result() if reading.rules.done() else await asyncio.shield(reading.rules)
        )
        kept = _KEPT_SECONDS if isinstance(rules, _Rules) else _FAILURE_KEPT_SECONDS
        reading.expires_at = min(reading.expires_at, time.monotonic() + kept)
        if isinstance(rules, _Rules):
            return rules
        raise rules.with_traceback(None)

    async def _read(
        self, origin: str, page_url: str, on_page: str | None
    ) -> _Rules | Failed | Stopped:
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
            return failure if failure.transient else _Rules("", self._product)
        if response.status >= 400 and status_failure(response).transient:
            reason = f"robots.txt answered HTTP {response.status}"
            return Failed(reason, response.status, transient=True)
        content = response.body[:_PARSED_BYTES] if 200 <= response.status < 300 else b""
        text = content.decode("utf-8-sig", "replace")
        rules = await asyncio.to_thread(_Rules, text, self._product)
        if self._obey:
            host = extension(self._crawler, Hosts).of(origin)
            host.set_crawl_delay(rules.file.crawl_delay(rules.agent) or 0)
        return rules
