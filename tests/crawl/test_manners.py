"""What the crawler owes the sites that it visits."""

import asyncio
import itertools
from contextlib import suppress
from email.utils import formatdate
from pathlib import Path
from unittest.mock import Mock

import pytest
from scrapy.http import Response

from newscrawler.core.server_time import retry_after
from newscrawler.errors import Failed
from newscrawler.extensions.hosts import Host
from tests.support import clock
from tests.support.runner import wait_until
from tests.support.server import Reply, Site
from tests.support.sites import Desk, story_page
from tests.support.tls import tls_site
from tests.support.warm import hurry_until

pytestmark = pytest.mark.slow


def gaps(hits):
    return [later.at - earlier.at for earlier, later in itertools.pairwise(hits)]


def in_turn(*replies):
    """A route that gives these replies, and then the last one for ever."""
    queue = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda: next(queue)


def test_robots_txt_is_obeyed_and_the_user_agent_is_honest(crawler):
    site = Desk()
    site.robots = "User-agent: newscrawler\nDisallow: /private/\n\nUser-agent: *\nDisallow: /\n"
    story, private = site.add("/story"), site.add("/private/draft")
    crawler.seeds(site).crawl()

    assert crawler.urls() == [story]
    assert crawler.reasons() == {private: "forbidden by robots.txt"}
    assert "/private/draft" not in site.paths()
    assert all(hit.headers["User-Agent"].startswith("newscrawler/") for hit in site.hits)


def test_a_group_for_a_crawler_with_a_similar_name_is_not_ours(crawler):
    site = Desk()
    site.robots = "User-agent: news\nAllow: /\n\nUser-agent: *\nDisallow: /private/\n"
    private = site.add("/private/draft")
    crawler.seeds(site).crawl()
    assert crawler.reasons() == {private: "forbidden by robots.txt"}


def test_a_host_that_only_ever_asks_for_pauses_is_given_a_rest(monkeypatch):
    host, times = Host(), itertools.count(0, 50)
    monkeypatch.setattr("newscrawler.extensions.hosts.time", Mock(monotonic=lambda: next(times)))
    for _ in range(3):
        host.note_response(Response("http://a.test/", status=503, headers={"Retry-After": "60"}))
    with pytest.raises(Failed, match="asked for a pause"):
        asyncio.run(host.take_turn())


def test_seeds_that_start_together_all_wait_for_robots_txt(crawler):
    site = Desk()
    site.latency = 0.3
    result = crawler.seeds(*(f"{site.origin}/private/{n}" for n in range(6))).attempt()
    assert site.paths() == ["/robots.txt"]
    assert result.status == 1
    assert "forbidden by robots.txt" in result.output.splitlines()[-1]


def test_nothing_is_fetched_while_robots_txt_fails(crawler):
    site = Desk()
    site.routes["/robots.txt"] = Reply(status=503)
    result = crawler.seeds(site).attempt()
    assert set(site.paths()) == {"/robots.txt"}
    assert "robots.txt answered HTTP 503" in result.output.splitlines()[-1]


def test_crawl_delay_spaces_the_requests(crawler):
    site = Desk()
    site.robots = "User-agent: *\nCrawl-delay: 1\n"
    stories = [site.add(f"/{n}") for n in range(3)]
    crawler.seeds(site).crawl()
    assert crawler.urls() == stories
    assert site.hits[-1].at - site.hits[0].at > 3.9


def test_retry_after_pauses_the_whole_host(crawler):
    site = Desk()
    limited = Reply(status=429, headers={"Retry-After": "2"})
    stories = [site.add("/0", in_turn(limited, story_page("Worth the wait")))]
    stories += [site.add(f"/{n}") for n in range(1, 4)]
    crawler.seeds(site).crawl(CONCURRENT_REQUESTS_PER_DOMAIN=1)

    assert crawler.urls() == stories
    assert site.hits[2].status == 429
    assert gaps(site.hits)[2] >= 2


def test_a_long_retry_after_puts_the_rest_off_to_a_later_run(crawler):
    site = Desk()
    site.add("/0", Reply(status=429, headers={"Retry-After": "86400"}))
    waiting = site.add("/1")
    crawler.seeds(site).crawl(CONCURRENT_REQUESTS_PER_DOMAIN=1)
    crawler.crawl()

    assert [path for path in site.paths() if path[1].isdigit()] == ["/0"]
    assert crawler.reasons()[waiting] == "put off: the site asked for a pause (HTTP 429)"


@pytest.mark.parametrize(
    ("header", "seconds"),
    [(b"120", 120), (b" 1.5", 1.5), (formatdate(1030, usegmt=True).encode(), 30), (b"soon", None)],
)
def test_retry_after_is_seconds_or_a_date_on_the_servers_clock(header, seconds):
    assert retry_after(header, formatdate(1000, usegmt=True).encode()) == seconds


def test_5xx_and_time_outs_are_retried_with_a_growing_pause(crawler):
    site, slow = Desk(), Desk()
    errors = (Reply(status=status) for status in (500, 502, 503))
    story = site.add("/story", in_turn(*errors, story_page("Fourth time lucky")))

    def hang_once():
        if slow.paths().count("/story") == 1:
            wait_until(crawler.lines)  # so that nothing else is under way
            clock.jump(31)
            wait_until(lambda: slow.paths().count("/story") > 1)
        return story_page("Second time lucky")

    late = slow.add("/story", hang_once)
    crawler.seeds(site, slow).crawl(RETRY_DELAY=0.3, DOWNLOAD_TIMEOUT=30)

    assert crawler.urls() == sorted([story, late])
    assert slow.paths().count("/story") == 2
    pauses = gaps([hit for hit in site.hits if hit.path == "/story"])
    assert [pause >= least for pause, least in zip(pauses, (0.3, 0.6, 1.2), strict=True)] == [
        True
    ] * 3


def test_by_default_requests_are_spaced_and_no_port_is_open(crawler):
    site = Desk()
    for number in range(5):
        site.add(f"/{number}")
    crawler.settings.clear()
    with crawler.seeds(site).running("watch=true") as process:
        hurry_until(lambda: len(crawler.lines()) == 5)
        sockets = set()
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):  # it has just been closed
                sockets.add(link.readlink().name)
        tables = (Path("/proc/net", name).read_text().splitlines()[1:] for name in ("tcp", "tcp6"))
        rows = [row.split() for table in tables for row in table]
    assert not [row for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]
    assert site.hits[-1].at - site.hits[0].at > 1.4


def test_certificates_are_verified(crawler):
    site, certificate = tls_site(crawler.folder)
    story = site.add("/story")
    assert "its certificate is not trusted" in crawler.seeds(site).attempt().output
    assert not site.hits

    crawler.environment["SSL_CERT_FILE"] = certificate
    crawler.crawl()
    assert crawler.urls() == [story]


def test_a_certificate_for_another_host_is_refused(crawler):
    site, crawler.environment["SSL_CERT_FILE"] = tls_site(crawler.folder, "127.255.255.1")
    assert "its certificate is for another host" in crawler.seeds(site).attempt().output
    assert not site.hits


@pytest.mark.parametrize(
    ("agent", "group"),
    [
        ("newscrawler/0.1", "NewsCrawler/0.1 # any version"),
        ("Mozilla/5.0 (compatible; PressBot/2.1; +https://example.org/bot)", "pressbot"),
        ("Mozilla/5.0 (X11) AppleWebKit/537.36 (KHTML, like Gecko) PressBot/2", "PressBot/1"),
    ],
)
def test_the_group_is_chosen_by_the_product_token(crawler, agent, group):
    site = Site()
    site.robots = (
        f"User-agent: Mozilla\nUser-agent: *\nAllow: /\n\nUser-agent: {group}\nDisallow: /"
    )
    assert "forbidden by robots.txt" in crawler.seeds(site).attempt(USER_AGENT=agent).output
    assert site.paths() == ["/robots.txt"]
