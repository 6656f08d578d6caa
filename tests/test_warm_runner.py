"""The tests' own runner and clock, on which the others rely."""

import os
import sys
import threading
import time
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path

import pytest

from newscrawler.storage import runs
from tests.support import clock
from tests.support.archive import connected
from tests.support.monitor import Client
from tests.support.runner import wait_until
from tests.support.server import Reply
from tests.support.sites import Blog, Desk, story_page

pytestmark = pytest.mark.slow

MINUTES = timedelta(minutes=10)


def test_a_jump_reaches_the_crawl_its_page_readers_the_database_and_the_sites(any_crawler):
    site, later = Desk(), datetime.now(UTC) + timedelta(days=30)
    # A time in the future would not be believed.
    day = (later - timedelta(days=1)).isoformat(timespec="seconds")
    head = f'<meta property="article:published_time" content="{day}">'
    site.add("/story", story_page("A month from now", head))
    clock.jump(days=30)
    any_crawler.seeds(site).crawl()

    [row] = any_crawler.table()
    assert row["published_at"] == day
    with connected(any_crawler) as connection:
        in_database = datetime.fromtimestamp(runs.clock(connection), UTC)
    in_header = parsedate_to_datetime(Client(site.origin).get("/").headers["Date"])
    in_crawl = datetime.fromisoformat(row["stored_at"])
    for seen in (in_crawl, in_database, in_header, Blog(0).publish().published_at):
        assert abs(seen - later) < MINUTES
    assert abs((date.today() - later.date()).days) <= 1


def test_a_jump_reaches_a_crawl_that_is_running(crawler):
    site = Desk()
    site.add("/first")
    with crawler.seeds(site).running("watch=true", "min_interval=3000", "max_interval=3600"):
        wait_until(crawler.lines)
        second = site.add("/second")
        wait_until(lambda: clock.jump(minutes=2) or second in crawler.urls())


def test_the_sites_keep_the_true_time_when_the_machine_is_misset():
    true = datetime.now(UTC)
    clock.misset(days=-400)
    assert abs(datetime.now(UTC) + timedelta(days=400) - true) < MINUTES
    assert (
        abs(parsedate_to_datetime(Client(Desk().origin).get("/").headers["Date"]) - true) < MINUTES
    )


def test_pauses_are_skipped_but_not_the_wait_for_a_slow_site(crawler):
    site = Desk()
    site.robots, site.latency = "User-agent: *\nCrawl-delay: 20\n", 0.1
    stories = [site.add(f"/{number}") for number in range(3)]
    ahead = time.monotonic() - time.perf_counter()
    crawler.seeds(site).crawl(RETRY_TIMES=0)
    assert crawler.urls() == stories
    assert time.monotonic() - time.perf_counter() - ahead > 20


def test_a_crawl_that_never_ends_fails_with_its_log_and_the_next_one_works(crawler):
    site = Desk()
    story = site.add("/story")
    with pytest.raises(AssertionError, match=r"(?s)it never ended.*Collecting into"):
        crawler.seeds(site).crawl("watch=true")
    crawler.crawl()
    crawler.assert_holds([story])


def test_a_wait_that_times_out_shows_the_log(crawler):
    with crawler.seeds(Desk()).watching() as watch:
        wait_until(lambda: "Collecting into" in watch.log.read_text())
        with pytest.raises(AssertionError, match=r"(?s)it never happened.*Collecting into"):
            wait_until(lambda: False, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="counts open files in /proc")
def test_hundreds_of_crawls_would_leave_nothing_behind(crawler):
    def held():
        return len(list(Path("/proc/self/fd").iterdir())) + threading.active_count()

    site = Desk()
    site.routes["/robots.txt"] = Reply(status=404)
    crawler.seeds(site).crawl()
    before, surroundings = held(), (Path.cwd(), dict(os.environ), sys.path[:])
    for number in range(5):
        site.add(f"/{number}")
        crawler.crawl()
    wait_until(lambda: held() <= before + 2)
    assert (Path.cwd(), dict(os.environ), sys.path) == surroundings
