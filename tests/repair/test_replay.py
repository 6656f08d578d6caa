"""Kept pages are read again, with no request, and the archive is mended."""

import json
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from warcio import ArchiveIterator

from tests.support.misread import RULE, Redesigned, assert_all_right
from tests.support.runner import COMMAND, child_ids, story_urls, wait_until
from tests.support.server import Reply, png
from tests.support.sites import Blog, Desk, Portal, story_page

pytestmark = pytest.mark.slow


def misread(crawler, count):
    site = Redesigned(count)
    site.is_redesigned = True
    crawler.seeds(site).crawl("max_pages=0", "images=false")
    site.hits.clear()
    return site


def sql(crawler, statement):
    with (
        closing(sqlite3.connect(crawler.data / "newscrawler.sqlite3", timeout=60)) as database,
        database,
    ):
        return database.execute(statement).fetchall()


def test_a_dry_run_shows_what_a_replay_then_corrects(any_crawler):
    site = misread(any_crawler, 3)
    before, first_arrivals = any_crawler.table(), any_crawler.lines()
    assert len(json.loads(any_crawler.says("search", "sheds", "--json"))) == 3

    shown = any_crawler.says(
        "replay", site.host, "--dry-run", "--rule", any_crawler.rule(site, RULE)
    )
    assert "- Our sponsor makes" in shown
    assert site.stories[0].published_at.isoformat() in shown
    assert any_crawler.table() == before

    any_crawler.says("rules", "add", "rule.toml")
    assert "3 changed" in any_crawler.says("replay", site.host)
    assert_all_right(any_crawler.table(), site)
    assert json.loads(any_crawler.says("search", "sheds", "--json")) == []
    assert any_crawler.lines() == first_arrivals
    assert "0 changed" in any_crawler.says("replay", site.host)
    assert not site.hits


def test_with_no_new_rule_nothing_changes_and_pages_stay_joined(crawler):
    sites = [Portal(6), Blog(6)]
    crawler.seeds(*sites).crawl()
    before = crawler.table()
    for site in sites:
        assert "6 unchanged" in crawler.says("replay", site.origin)
    assert crawler.table() == before


def test_a_value_is_never_replaced_with_nothing(crawler):
    site = Redesigned(1)
    site.is_redesigned = True
    crawler.says("rules", "add", crawler.rule(site, RULE))
    crawler.seeds(site).crawl()
    crawler.says("rules", "add", crawler.rule(site, '[article.extra]\nlikes = ".nowhere"'))
    crawler.says("replay", site.host)
    [row] = crawler.table()
    assert row["published_at"] == site.stories[0].published_at.isoformat()
    assert row["extra"] == {"likes": 1200}


def test_a_rule_for_a_later_design_leaves_earlier_stories_alone(crawler):
    site = misread(crawler, 2)
    for rule in (RULE, '[article]\ntitle = ".m1"\nbody = ".m3"'):
        crawler.says("rules", "add", crawler.rule(site, rule))
        output = crawler.says("replay", site.host)
        assert_all_right(crawler.table(), site)
    assert "article.body 2, article.title 2" in output


def test_a_story_that_was_joined_to_another_is_given_back(crawler):
    site = Desk()
    site.routes["/second"] = story_page("The second story")
    first = site.add("/first", story_page("The first story", extra='<a id=n href="/second">→</a>'))
    crawler.says("rules", "add", crawler.rule(site, '[article]\nnext = "#n"'))
    crawler.seeds(site).crawl()
    second = site.add(f"{site.origin}/second")
    crawler.crawl()
    assert crawler.urls() == [first]

    crawler.says("rules", "remove", site.host)
    crawler.says("replay", site.host)
    crawler.crawl()
    assert {row["url"]: row["body"].count("\n") for row in crawler.table()} == {first: 3, second: 3}


def test_a_corrected_timezone_is_replayed(crawler):
    site = Desk()
    head = '<meta property="article:published_time" content="2024-07-01T10:20:00">'
    site.add("/story", story_page("Harbour reopens", head))
    crawler.seeds(f"{site.seed} timezone=Asia/Shanghai").crawl()
    crawler.seeds(f"{site.seed} timezone=America/Chicago").says("replay", site.host)
    assert crawler.table()[0]["published_at"] == "2024-07-01T10:20:00-05:00"


def test_a_refused_page_becomes_an_article_and_gets_its_picture_from_the_next_crawl(any_crawler):
    site = Desk()
    site.routes["/map.png"] = png("map")
    page = b'<title>Road</title><nav id=t>The road is closed.<img id=p src="/map.png"></nav>'
    story = site.add("/story", Reply(page))
    any_crawler.seeds(site).crawl()
    assert list(any_crawler.failures()) == [story]

    any_crawler.says(
        "rules", "add", any_crawler.rule(site, '[article]\nbody="#t"\nfront_image="#p"')
    )
    assert "1 recovered" in any_crawler.says("replay", site.host)
    assert not any_crawler.failures()
    site.hits.clear()
    any_crawler.crawl("max_pages=0")
    [row] = any_crawler.table()
    assert (row["url"], row["body"]) == (story, "The road is closed.")
    assert (any_crawler.images / row["front_image_path"]).read_bytes() == png("map").body
    assert "/story" not in site.paths()


def test_a_wrong_picture_is_swapped_by_the_next_crawl(crawler):
    site = Desk()
    site.routes |= {"/p.png": png("wrong"), "/p.png?w=900": png("right")}
    head = '<meta property="og:image" content="/p.png">'
    site.add(
        "/story", story_page("A story with two pictures", head, '<img id=p src="/p.png?w=900">')
    )
    crawler.seeds(site).crawl()
    crawler.says("rules", "add", crawler.rule(site, '[article]\nfront_image = "#p"'))
    assert "front_image_url 1" in crawler.says("replay", site.host)
    assert "0 changed" in crawler.says("replay", site.host)
    crawler.crawl()
    [row] = crawler.table()
    assert row["front_image_url"] == f"{site.origin}/p.png?w=900"
    assert (crawler.images / row["front_image_path"]).read_bytes() == png("right").body


def test_pages_are_kept_for_thirty_days(crawler):
    site = misread(crawler, 3)
    sql(crawler, "UPDATE pages SET fetched_at = fetched_at - 86400 * (27.5 + id)")
    crawler.crawl()
    assert "1 too old to replay" in crawler.says("replay", site.host)
    site.publish()
    crawler.crawl(KEEP_PAGES_DAYS=0)
    assert "2 too old to replay" in crawler.says("replay", site.host)
    assert "Nothing is stored from other.test" in crawler.run("replay", "other.test").output


def test_an_interrupted_replay_is_finished_by_the_next(crawler, monkeypatch):
    site = misread(crawler, 5)
    crawler.says("rules", "add", crawler.rule(site, RULE))
    mended = "SELECT count(*) FROM articles WHERE extra != '{}'"
    options = {"cwd": crawler.folder, "env": crawler.environment, "stderr": subprocess.PIPE}
    with closing(sqlite3.connect(crawler.data / "newscrawler.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")  # so that it cannot be done before the signal comes
        with subprocess.Popen([*COMMAND, "replay", site.host, "-sWORKERS=1"], **options) as replay:
            wait_until(lambda: child_ids(replay.pid))
            replay.send_signal(signal.SIGINT)
            other.rollback()
            assert replay.stderr.read().startswith(b"The replay was interrupted.")
    assert 0 < sql(crawler, mended)[0][0] < 5
    monkeypatch.setattr("newscrawler.explaining.replay.run._AT_ONCE", 2)
    crawler.says("replay", site.host)
    assert_all_right(crawler.table(), site)


def test_kept_pages_are_exported_as_warc(any_crawler):
    site, desk = Portal(3), Desk()
    empty = desk.add("/empty", Reply(b"<p>", headers={"Set-Cookie": "member=hunter2"}))
    any_crawler.seeds(site, desk).crawl("images=false")

    def exported(table, name):
        any_crawler.says("export", table, "-o", name)
        with (any_crawler.folder / name).open("rb") as file:
            records = (r for r in ArchiveIterator(file, check_digests="raise") if r.http_headers)
            return {r.rec_headers["WARC-Target-URI"]: r.content_stream().read() for r in records}

    pages = exported("articles", "out.warc.gz")
    assert set(story_urls(site)) < pages.keys()
    assert pages == {url: site.get(url.removeprefix(site.origin)).body for url in pages}
    assert exported("failures", "out.warc") == {empty: b"<p>"}
    assert b"hunter2" not in (any_crawler.folder / "out.warc").read_bytes()
