"""What each host has asked for: Crawl-delay and Retry-After."""

import asyncio
import math
import time
from collections.abc import Sequence
from itertools import filterfalse
from urllib.parse import urlsplit

from cachetools import LRUCache
from scrapy.http import Response
from w3lib.url import safe_url_string

from newscrawler.core.addresses import is_plainly_private
from newscrawler.core.seeds import Seed
from newscrawler.core.server_time import CheckedClock, http_date, retry_after
from newscrawler.core.sites import site_of
from newscrawler.core.urls import ascii_host, host_of, origin_of
from newscrawler.errors import Failed

# A longer wait is not sat out: the URL stays queued for a later visit.
LONGEST_WAIT = 300
LONGEST_PAUSE = 7 * 86400
PAUSE_AFTER_BARE_429 = 5
# A host that has only timed out or asked for pauses for this long is given a rest, or each of its
# queued links would sit through the same.
DEAD_AFTER_SECONDS = 120
DEAD_AFTER_TIMEOUTS = 8
DEAD_AFTER_PAUSES = 3
DEAD_REST = LONGEST_WAIT * 2


class Host:
    def __init__(self) -> None:
        self._crawl_delay = 0.0
        self._free_at = 0.0
        self._why: tuple[str, int | None] = ("", None)
        self._setbacks: list[float] = []

    async def take_turn(self, ruled_delay: float | None = None) -> None:
        while (wait := self._free_at - time.monotonic()) > 0:
            if wait > LONGEST_WAIT:
                raise Failed(*self._why, transient=True, wait=wait)
            await asyncio.sleep(wait)
        self._pause(self._crawl_delay, "put off by the Crawl-delay in robots.txt")
        self._pause(ruled_delay or 0, "put off by the delay in the site's rule")

    def pause_left(self) -> float:
        return self._free_at - time.monotonic()

    def inherit_pause(self, seconds: float) -> None:
        self._pause(seconds, "put off: the host is still owed a pause")

    def set_crawl_delay(self, seconds: float) -> None:
        self._crawl_delay = min(seconds, LONGEST_PAUSE) if math.isfinite(seconds) else 0
        # Reading robots.txt was a request too, but must not use up a whole visit's turn.
        if seconds <= LONGEST_WAIT:
            self._pause(seconds, "put off by the Crawl-delay in robots.txt")

    def note_response(self, response: Response) -> None:
        if not (asked := _pause_asked(response)):
            self._setbacks.clear()
            return
        if self._is_hopeless(DEAD_AFTER_PAUSES):
            asked = max(asked, DEAD_REST)
        reason = f"put off: the site asked for a pause (HTTP {response.status})"
        self._pause(min(asked, LONGEST_PAUSE), reason, response.status)

    def note_silence(self) -> None:
        if self._is_hopeless(DEAD_AFTER_TIMEOUTS):
            self._pause(DEAD_REST, "put off: the host has stopped answering")

    def _is_hopeless(self, enough: int) -> bool:
        """Count one more setback in a row."""
        self._setbacks.append(now := time.monotonic())
        hopeless = len(self._setbacks) >= enough and now - self._setbacks[0] > DEAD_AFTER_SECONDS
        if hopeless:
            self._setbacks.clear()
        return hopeless

    def _pause(self, seconds: float, reason: str, status: int | None = None) -> None:
        if (until := time.monotonic() + seconds) > self._free_at:
            self._free_at, self._why = until, (reason, status)


def _pause_asked(response: Response) -> float | None:
    if response.status < 400:
        return None
    asked = retry_after(response.headers.get("Retry-After"), response.headers.get("Date"))
    return PAUSE_AFTER_BARE_429 if asked is None and response.status == 429 else asked


class Hosts:
    def __init__(self) -> None:
        self._hosts: LRUCache[str, Host] = LRUCache(200_000)
        self._seed_hosts: set[str] = set()
        self._plain_sites: set[str] = set()
        self._clock = CheckedClock()
        self._has_heard = asyncio.Event()

    def note_time(self, response: Response) -> float:
        """Take in the server's Date. Returns the time that the response is to be dated by."""
        headers = response.headers
        if date := http_date((headers.get("Date") or b"").decode("latin-1")):
            age = (headers.get("Age") or b"")[:10]
            site = site_of(host_of(origin_of(response.url)))
            self._clock.note(site, date, int(age) if age.isdigit() else 0)
            self._has_heard.set()
        return self._clock.now()

    def servers_time(self) -> float | None:
        return self._clock.of_servers()

    async def sure_time(self) -> float:
        """A time that has surely come. Waits for a server to vouch for one."""
        while (reached := self._clock.surely_reached()) is None:
            self._has_heard.clear()
            await self._has_heard.wait()
        return reached

    def of(self, url: str) -> Host:
        key = origin_of(url).partition("//")[2].lower()
        if key not in self._hosts:
            self._hosts[key] = Host()
        return self._hosts[key]

    def name_seeds(self, seeds: Sequence[Seed]) -> None:
        """These hosts may be at private addresses, whichever node follows their seeds."""
        self._seed_hosts = {ascii_host(urlsplit(seed.url).hostname or "") for seed in seeds}
        plain = (safe_url_string(seed.url) for seed in seeds if seed.url.startswith("http:"))
        self._plain_sites = set(map(host_of, plain))

    def add_seed(self, url: str) -> None:
        """A start request of a user's own spider."""
        self._seed_hosts.add(ascii_host(urlsplit(url).hostname or ""))
        if url.startswith("http:"):
            self._plain_sites.add(host_of(url))

    def may_get_secrets(self, url: str) -> bool:
        """A link or a redirect must not bring a secret into the clear."""
        return url.startswith("https:") or host_of(url) in self._plain_sites

    @property
    def a_seeds_name(self) -> str | None:
        """One that the public DNS should know."""
        names = (name for name in self._seed_hosts if not name[-1:].isdigit())
        return next(filterfalse(is_plainly_private, names), None)

    def is_named_by_a_seed(self, name: str) -> bool:
        return ascii_host(name) in self._seed_hosts
