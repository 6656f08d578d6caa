"""Sites as plain lists of story numbers, for the visit logic on a real SQLite database."""

import asyncio
import re
import time
from datetime import UTC, datetime
from functools import cache

from sqlalchemy import create_engine, select

from newscrawler.core.entries import Entry, ListPage
from newscrawler.core.models import Link
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier.follower import Follower, Plan
from newscrawler.frontier.revisits import Bounds
from newscrawler.frontier.services import Services
from newscrawler.storage.coverage import open_gaps
from newscrawler.storage.links import State
from newscrawler.storage.memories import load_seed, save_seed, seed_row
from newscrawler.storage.migrations import migrate
from newscrawler.storage.records import add_failures, adder, now_text
from newscrawler.storage.schema import articles, failures

from .archive import story

ORIGIN = "http://news.example"
START, HOUR = 1_700_000_000, 3600
_url_id = cache(url_id)


class Killed(Exception):
    pass


def entry(path, time=None, title=None):
    return Entry(_url_id(ORIGIN + path), Link(ORIGIN + path, title), time)


@cache
def _empty_archive():
    with create_engine("sqlite://").connect() as connection:
        migrate(connection)
        return connection.connection.serialize()


class ModelSite:
    """Plays the web, the store and the reporter. Story N was published N hours after START."""

    seed_path = "/list/1"
    # Whether `publish` dates its stories now.
    dates_by_clock = False
    # Whether the stories' own pages have dates, with which they are stored.
    dates_pages = False

    def __init__(self, count, dated=True):
        self.stories = list(range(count))
        self.dated, self._times = dated, {}
        self.collected, self.tried, self.requests, self.failures = [], [], [], {}
        # By path: an HTTP status, 200 for a page with nothing on it, or what makes the page.
        self.broken = {}
        self.broken_stories = {}
        self.transactions_left = None
        self._connection = create_engine("sqlite://").connect()
        self._connection.connection.deserialize(_empty_archive())

    def publish(self, count=1):
        first = max(self.stories, default=-1) + 1
        self.stories += range(first, first + count)
        if self.dates_by_clock:
            self._times |= {first + n: time.time() + n for n in range(count)}

    def entries(self, numbers):
        times = ((n, self._times.get(n, START + n * HOUR)) for n in numbers)
        return [entry(f"/story/{n}", at if self.dated else None) for n, at in times]

    def visit(self, max_pages=None, since=None, killed_after=None, until=None):
        """One run. Returns the lists that it asked for."""
        self.requests, self.transactions_left = [], killed_after
        plan = Plan(max_pages, since, False, Bounds(60, 3600), 16, until)
        follower = Follower(Seed(ORIGIN + self.seed_path), Services(self, self, self), plan)
        try:
            asyncio.run(follower.run())
        except* Killed:
            pass
        return self.requests

    def remember(self, memory):
        seed = Seed(ORIGIN + self.seed_path)
        with self._connection.begin():
            save_seed(self._connection, seed_row(seed.id, seed.url, memory))

    def memory(self):
        with self._connection.begin():
            return load_seed(self._connection, Seed(ORIGIN + self.seed_path).id)

    def recorded_failures(self):
        with self._connection.begin():
            urls = self._connection.scalars(select(failures.c.url)).all()
        return [url.removeprefix(ORIGIN) for url in urls]

    def gaps(self):
        seed = Seed(ORIGIN + self.seed_path)
        with self._connection.begin():
            found = open_gaps(self._connection, [seed.id]).get(seed.id, [])
        return [(gap.kind, gap.url.removeprefix(ORIGIN)) for gap in found]

    def page(self, path):
        raise NotImplementedError

    async def read_list(self, seed, url, memory, *, fresh, unless):
        path = url.removeprefix(ORIGIN)
        self.requests.append(path)
        assert len(self.requests) < 1000
        if self.broken.get(path) == 200:
            return ListPage(url, "page", [], None, [], [])
        if callable(self.broken.get(path)):
            return self.broken[path](self, path)
        if status := self.broken.get(path):
            raise Failed(f"HTTP {status}", status, transient=status >= 500)
        page = self.page(path)
        page.etag = str(hash(repr(page)))
        return None if unless and unless.etag == page.etag else page

    async def wait_for_room(self):
        pass

    async def look_again(self, seed):
        return False

    async def rows_seen(self, seed, entries, sightings):
        pass

    async def site_sitemaps(self, seed, url):
        return [f"{ORIGIN}/index.xml"] if isinstance(self, Indexed) else []

    async def retry_owed(self, seed, only_late=False):
        pass

    async def publication_time(self, seed, link):
        return None

    async def collect(self, seed, queued):
        await asyncio.sleep(0)
        numbers = re.findall(r"(?:/|id=)(\d+)", queued.link.url) or [queued.link.title]
        number = int(numbers[-1])
        self.tried.append(number)
        if status := self.broken_stories.get(number):
            raise Failed(f"HTTP {status}", status, transient=status >= 500)
        if self.dates_pages:
            at = datetime.fromtimestamp(self._times.get(number, START + number * HOUR), UTC)
            if queued.since and at.date() < queued.since:
                return State.SKIPPED
            row = story(url=queued.link.url, url_id=queued.url_id, published_at=at.isoformat())
            await self.write(adder(articles), row | {"stored_at": now_text()})
        self.collected.append(number)
        return State.DONE

    async def run(self, work, *args):
        await asyncio.sleep(0)
        if self.transactions_left is not None:
            if self.transactions_left <= 0:
                raise Killed
            self.transactions_left -= 1
        with self._connection.begin():
            return work(self._connection, *args)

    async def write(self, work, row):
        with self._connection.begin():
            work(self._connection, [row])

    async def failed(self, seed, url, failure, referrer, *, kind="", key=""):
        self.failures[url.removeprefix(ORIGIN)] = failure.reason
        row = {"url": url, "url_id": key or url_id(url), "status": failure.status, "reason": "-"}
        await self.write(add_failures, row | {"referrer": referrer, "seed_url": seed.url})

    def known(self, seed, count):
        pass

    def followed(self, seed, url_id, failure, counts_for_health):
        pass

    def caught_up(self, seed):
        pass

    def visited(self, seed, failure, new_links, due_at):
        self.readable = failure is None


class Paged(ModelSite):
    """Ten stories a page, newest first, between whatever is pinned above and below them."""

    above = below = ()
    repeats_last_page = False

    def listed(self):
        return self.stories[::-1]

    def page(self, path):
        number, last = int(path.rpartition("/")[2]), max(1, -(-len(self.stories) // 10))
        shown = self.listed()[(min(number, last) - 1) * 10 :][:10]
        numbers = dict.fromkeys([*self.above, *shown, *self.below])
        onward = f"{ORIGIN}/list/{number + 1}" if number < last or self.repeats_last_page else None
        return ListPage(ORIGIN + path, "page", self.entries(numbers), onward, [], [])


class Indexed(ModelSite):
    """An index of sitemaps with 60 stories each, oldest first."""

    seed_path = "/index.xml"
    lastmods = True

    def page(self, path):
        files = [self.stories[start : start + 60] for start in range(0, len(self.stories), 60)]
        if path == "/index.xml":
            times = [START + file[-1] * HOUR if self.lastmods else None for file in files]
            listed = [entry(f"/part-{number}.xml", time) for number, time in enumerate(times)]
            return ListPage(
                ORIGIN + path, "sitemap", [], None, [], [*listed, entry("/tag-sitemap.xml")]
            )
        file = files[int(path.removeprefix("/part-").removesuffix(".xml"))]
        return ListPage(ORIGIN + path, "sitemap", self.entries(file), None, [], [])
