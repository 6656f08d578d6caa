"""What keeps a watch of thousands of hosts small. `benchmarks/watch.py` weighs it."""

import asyncio
import socket
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from scrapy.settings import Settings

from newscrawler.core.seeds import Seed
from newscrawler.extensions.workers import Workers
from newscrawler.frontier import lists
from newscrawler.storage.memories import SeedMemory
from tests.support import clock
from tests.support.runner import wait_until
from tests.support.sites import Desk


def open_connections(sites):
    """As the kernel lists those that are established, by the server's end."""
    ends = {f"{socket.inet_aton(s.host)[::-1].hex()}:{s.port:04x}".upper() for s in sites}
    rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines()[1:])
    return sum(row[2] in ends and row[3] == "01" for row in rows)


@pytest.mark.slow
def test_robots_txt_holds_for_its_day_when_other_hosts_have_taken_its_place(crawler):
    sites = [Desk() for _ in range(3)]
    stories = [site.add("/story") for site in sites]
    for site in sites:
        site.add("/private/draft")
    crawler.constants["newscrawler.middlewares.robots._PARSED_FILES"] = 2
    with crawler.seeds(*sites).watching():
        wait_until(lambda: crawler.urls() == sorted(stories))
        fetched, visits = [site.paths().count("/robots.txt") for site in sites], len(sites[0].hits)
        late = [site.add("/private/late") for site in sites]
        wait_until(lambda: set(late) <= set(crawler.reasons()) and len(sites[0].hits) > visits + 3)
        assert [site.paths().count("/robots.txt") for site in sites] == fetched
        assert not any("/private/" in path for site in sites for path in site.paths())

        for site in sites:
            site.robots = "User-agent: *\nAllow: /\n"
        clock.jump(25 * 3600)
        allowed = [site.add("/private/later") for site in sites]
        wait_until(lambda: set(allowed) <= set(crawler.urls()))


@pytest.mark.slow
def test_few_idle_connections_stay_open(crawler):
    sites = [Desk() for _ in range(8)]
    stories = [site.add("/story") for site in sites]
    with crawler.seeds(*sites).running("watch=true", "min_interval=600", CONCURRENT_REQUESTS=1):
        wait_until(lambda: crawler.urls() == sorted(stories))
        # Sooner than their time-out would close them.
        wait_until(lambda: open_connections(sites) == 2, 15)


@pytest.mark.parametrize(("is_watch", "asked", "size"), [(True, 0, 3), (True, 5, 5), (False, 0, 9)])
def test_a_watch_on_a_large_machine_has_few_workers_unless_told(monkeypatch, is_watch, asked, size):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8))
    settings = Settings({"WORKERS": asked})
    crawler = Mock(settings=settings, spidercls=None, spider=Mock(watching=is_watch))

    async def size_of_pool():
        return Workers(crawler)._pool._size

    assert asyncio.run(size_of_pool()) == size


def test_no_seed_wakes_while_lists_pile_up_for_the_workers():
    async def scene():
        workers_are_free = asyncio.Event()

        async def run_for(job, url):
            await workers_are_free.wait()

        async def fetch(url, referrer, unless, parse):
            return await parse(SimpleNamespace(status=200, url=url))

        tools = Mock(workers=Mock(run_for=run_for), rules=Mock(for_reading=lambda url: None))
        tools.servers_time.return_value = None
        reader, readings = lists.Lists(tools), []
        for number in range(lists._BACKLOG):
            await asyncio.wait_for(reader.catch_up(), 60)
            seed = Seed(f"http://127.0.0.1/{number}")
            readings.append(
                asyncio.create_task(reader.read(seed, seed.url, None, SeedMemory(), fetch))
            )
            await asyncio.sleep(0)
        waking = asyncio.create_task(reader.catch_up())
        await asyncio.sleep(0.01)
        assert not waking.done()
        workers_are_free.set()
        await asyncio.wait_for(asyncio.gather(waking, *readings), 60)

    asyncio.run(scene())
