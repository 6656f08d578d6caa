"""Later runs and watches fetch only what is new."""

import os
import signal
from datetime import datetime, timedelta

import pytest

from tests.support import clock
from tests.support.newsroom import Newsroom
from tests.support.runner import PATIENCE, story_urls, wait_until
from tests.support.server import NOT_FOUND, Reply
from tests.support.sites import Blog, Bulletin, Desk, Portal, Shell, Wire, story_page
from tests.support.warm import hurry_until

pytestmark = pytest.mark.slow

KINDS = (Portal, Bulletin, Blog, Wire, Shell)


def test_a_second_run_asks_only_whether_the_lists_changed(any_crawler, short_lists):
    sites = [kind(7) for kind in KINDS]
    any_crawler.seeds(*sites).crawl("images=false")
    for site in sites:
        site.hits.clear()
    any_crawler.crawl()
    assert {hit.status for site in sites for hit in site.hits if hit.path != "/robots.txt"} == {304}

    for site in sites:
        for _ in range(14):
            site.publish()
    any_crawler.crawl("images=false")
    any_crawler.assert_holds(story_urls(*sites))
    fetched = [path for site in sites for path in site.paths() if path in site.by_path]
    assert len(fetched) == 14 * len(sites)


def test_last_modified_is_used_where_there_is_no_etag(crawler):
    site, stamp = Desk(), "Tue, 05 Mar 2024 09:30:00 GMT"
    site.etags = False
    site.add("/story")
    site.routes["/feed.xml"] = Reply(site.get("/feed.xml").body, headers={"Last-Modified": stamp})
    crawler.seeds(site).crawl()
    crawler.crawl()
    assert site.hits[-1].headers["If-Modified-Since"] == stamp


def test_an_unchanged_list_keeps_up_with_its_pages_etag(crawler):
    site = Blog(3)
    crawler.seeds(site).crawl("images=false")
    top = site.get(site.seed_path)
    site.routes[site.seed_path] = Reply(top.body + b"<!-- served at noon -->")
    statuses = []
    for _ in range(2):
        crawler.crawl()
        statuses.append([hit.status for hit in site.hits if hit.path == site.seed_path][-1])
    assert statuses == [200, 304]


def test_a_first_visit_reads_five_pages_and_a_backfill_the_rest(crawler, short_lists):
    pages, sitemap = Portal(38), Shell(38)
    crawler.seeds(pages, sitemap).crawl("images=false")
    newest = story_urls(pages)[-30:] + story_urls(sitemap)[-30:]
    assert crawler.urls() == sorted(newest)

    newest += [site.origin + site.publish().path for site in (pages, sitemap)]
    crawler.crawl("images=false")
    assert crawler.urls() == sorted(newest)

    crawler.crawl("images=false", "max_pages=0")
    crawler.assert_holds(story_urls(pages, sitemap))


def test_since_backfills_to_a_date_whether_or_not_the_list_shows_dates(crawler, short_lists):
    sites, wanted = [kind(0) for kind in KINDS], []
    for site in sites:
        noon = datetime(2024, 6, 30, 12, tzinfo=site.zone)
        for age in range(29, -1, -1):
            site.publish(noon - timedelta(days=age))
        wanted += story_urls(site)[-7:]
    crawler.seeds(*sites).crawl("since=2024-06-24", "images=false")
    crawler.crawl("images=false")

    assert crawler.urls() == sorted(wanted)
    assert "/category/city/page/4/" not in sites[2].paths()


def test_a_transient_failure_is_tried_again_with_a_growing_pause_and_a_404_is_not(any_crawler):
    site = Desk()
    soon, late = (site.add(path, Reply(status=503)) for path in ("/soon", "/late"))
    site.add("/gone", NOT_FOUND)
    any_crawler.seeds(site).crawl(RETRY_TIMES=0)
    site.routes["/soon"] = story_page("Back soon")
    any_crawler.crawl(RETRY_TIMES=0)
    any_crawler.crawl(RETRY_TIMES=0)

    assert [site.paths().count(path) for path in ("/soon", "/late", "/gone")] == [2, 2, 1]
    assert any_crawler.urls() == [soon]
    failures = any_crawler.failures()
    assert soon not in failures
    assert (failures[late]["status"], failures[late]["attempts"]) == (503, 2)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_watch_delivers_new_stories_and_stops_cleanly(crawler, stop):
    sites = [kind(3) for kind in KINDS]
    with crawler.seeds(*sites).watching() as process:
        for _ in range(3):
            for site in sites:
                site.publish()
            wait_until(lambda: crawler.urls() == sorted(story_urls(*sites)))
        os.killpg(process.pid, stop)
        assert process.wait(PATIENCE) == 0
    crawler.assert_holds(story_urls(*sites))
    assert "30 new" in process.log.read_text()
    assert "Traceback" not in process.log.read_text()


def test_a_stop_does_not_wait_out_the_pause_between_requests(crawler):
    site = Desk()
    for number in range(5):
        site.add(f"/{number}")
    with crawler.seeds(site).running(DOWNLOAD_DELAY=10 * PATIENCE) as process:
        wait_until(lambda: site.hits and site.hits[0].status)
        process.terminate()
        assert process.wait(PATIENCE) == 0
    crawler.crawl()
    assert len(crawler.lines()) == 5


def test_a_watch_retries_a_story_and_outlasts_a_failing_seed(crawler):
    site = Desk()
    story = site.add("/story", Reply(status=500))
    site.routes["/feed.xml"] = Reply(status=500)
    with crawler.seeds(site).watching(RETRY_TIMES=0):
        hurry_until(lambda: site.paths().count("/feed.xml") >= 2)
        del site.routes["/feed.xml"]
        hurry_until(lambda: site.paths().count("/story") >= 2)
        site.routes["/story"] = story_page("There at last")
        hurry_until(lambda: crawler.urls() == [story])


def test_fresh_stories_go_ahead_of_a_backfill(crawler):
    site = Blog(400)
    site.latency = 0.1
    crawler.settings["CONCURRENT_REQUESTS_PER_DOMAIN"] = 1
    with crawler.seeds(site).watching("max_pages=0", "images=false"):
        wait_until(crawler.lines)
        fresh = site.publish().path
        published = len(site.hits)
        wait_until(lambda: site.origin + fresh in crawler.urls())
    overtaking = site.paths()[published : site.paths().index(fresh)]
    assert sum(path in site.by_path for path in overtaking) < 40


def test_a_restarted_watch_remembers_when_a_seed_is_due(crawler):
    known, added = Desk(), Desk()
    known.add("/story")
    crawler.seeds(known).crawl()
    known.hits.clear()
    story = added.add("/story")
    with crawler.seeds(known, added).running("watch=true"):
        wait_until(lambda: story in crawler.urls())
    assert not known.hits


def test_a_watch_follows_edits_to_the_seed_file(crawler):
    first, second = Desk(), Desk()
    first.add("/one")
    with crawler.seeds(first).watching() as process:
        hurry_until(crawler.lines)
        crawler.seeds(second, "no address here")
        hurry_until(lambda: "line 2" in process.log.read_text())
        kept = first.add("/two")
        hurry_until(lambda: kept in crawler.urls())
        assert not second.hits

        crawler.seeds(second)
        added = second.add("/three")
        hurry_until(lambda: added in crawler.urls())
        first.add("/four")
        polls = len(second.hits)
        hurry_until(lambda: len(second.hits) > polls + 4)
    assert len(crawler.lines()) == 3


def test_a_seed_that_rests_between_visits_goes_on_from_what_it_knew(crawler):
    site = Blog(3)
    with crawler.seeds(site).running("watch=true", "min_interval=14", "max_interval=14"):
        for count in (3, 4):
            hurry_until(lambda count=count: len(crawler.lines()) == count)
            site.publish()
    assert all(site.paths().count(story.path) == 1 for story in site.stories[:4])


@pytest.mark.parametrize("count", [18, 38])
@pytest.mark.parametrize("rows", ["dated", "by the day", "undated"])
def test_short_pages_show_together_that_a_list_is_oldest_first(crawler, monkeypatch, rows, count):
    monkeypatch.setattr("tests.support.newsroom.PER_PAGE", 5)
    site = Newsroom(0)
    for age in range(count, 0, -1):
        site.publish(clock.now(site.zone) - timedelta(hours=12 * age))
    site.live = lambda: site.stories[::-1]
    if rows != "dated":
        site.stamp = lambda story: (
            f"<span>{story.published_at:%Y-%m-%d}</span>" * (rows != "undated")
        )
    crawler.seeds(site).crawl("recheck=false")
    for _ in range(2):
        new = [site.url(site.publish()) for _ in range(3)]
        clock.jump(minutes=20)
        crawler.crawl("recheck=false")
        assert set(new) <= set(crawler.urls())
