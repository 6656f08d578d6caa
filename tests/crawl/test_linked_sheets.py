"""A site's linked style sheets are fetched once, and what they hide is no part of its stories."""

import sqlite3
import threading
from contextlib import closing
from random import Random

import pytest

from newscrawler.frontier import sheets
from tests.support import clock, prose
from tests.support.runner import PATIENCE, wait_until
from tests.support.server import Reply, redirect
from tests.support.sites import Desk, story_page

JUNK = "Copied from the Courier"
CSS = Reply(b"p{margin:0} .k{display:none}", "text/css")


def page(name, *hrefs, more=()):
    rng = Random(name)
    texts = [prose.paragraph(rng, "en") for _ in range(4)]
    texts[1] = texts[1].replace(". ", f'. <span class="k">{JUNK} </span>', 1)
    head = "".join(f'<link rel="stylesheet" href="{href}">' for href in hrefs)
    return story_page(f"The story of the {name}", head, texts=[*texts, *more])


def add(site, name, *hrefs):
    return site.add(f"/{name}", page(name, *hrefs))


def sheets_asked(site):
    return [path.partition("?")[0] for path in site.paths() if ".css" in path]


def with_junk(crawler):
    return [JUNK in row["body"] + row["body_html"] for row in crawler.table()]


def test_a_sheet_is_fetched_once_for_all_stories_and_runs(crawler):
    site = Desk()
    for number, name in enumerate(["ferry", "bridge", "market", "library"]):
        site.routes[f"/site.css?t={number}"] = Reply(b'@import url("base.css");', "text/css")
        url = add(site, name, f"/site.css?t={number}")
    site.routes["/base.css"] = CSS
    crawler.seeds(site).crawl()
    add(site, "school", "/site.css?t=9")
    clock.jump(hours=2)
    crawler.crawl()
    assert with_junk(crawler) == [False] * 5
    assert sheets_asked(site) == ["/site.css", "/base.css"]
    assert "0 changed" in crawler.says("replay", site.host)
    assert "span" not in crawler.says("explain", url) and not crawler.failures()


def test_no_sheet_is_fetched_for_plain_text(crawler):
    site = Desk()
    site.add("/ferry", story_page("The ferry", '<link rel="stylesheet" href="/site.css">'))
    crawler.seeds(site).crawl()
    assert len(crawler.table()) == 1 and not sheets_asked(site)


def test_a_later_page_is_read_with_the_sheet_too(crawler):
    site = Desk()
    site.routes |= {"/site.css": CSS, "/ferry?page=2": page("ferry ", "/site.css")}
    pager = '<a rel="next" href="/ferry?page=2">Next page</a>'
    site.add("/ferry", page("ferry", "/site.css", more=[pager]))
    crawler.seeds(site).crawl()
    assert "/ferry?page=2" in site.paths() and with_junk(crawler) == [False]


def test_sheets_pass_the_guards_and_their_failures_are_recorded(crawler):
    site, other = Desk(), Desk()
    site.routes |= {"/away.css": redirect(f"{other.origin}/a.css"), "/page.css": Reply(b"<html>")}
    add(site, "ferry", "/private/a.css", "/away.css", "/page.css", "/gone.css")
    crawler.seeds(site).crawl()
    assert with_junk(crawler) == [True] and not other.hits
    assert {url.removeprefix(site.origin): why for url, why in crawler.reasons().items()} == {
        "/private/a.css": "forbidden by robots.txt",
        "/away.css": "a private address, on a host that no seed names",
        "/page.css": "not a style sheet",
        "/gone.css": "HTTP 404",
    }


@pytest.mark.parametrize(("reply", "asked"), [(CSS, 7), (None, 5)])
def test_a_site_has_only_so_many_sheets_fetched(crawler, monkeypatch, reply, asked):
    monkeypatch.setattr(sheets, "MOST_SHEETS", 7)
    site = Desk()
    for name in ("ferry", "bridge", "market"):
        hrefs = [f"/{name}{number}.css" for number in range(4)]
        site.routes |= dict.fromkeys(hrefs if reply else (), reply)
        add(site, name, *hrefs)
    crawler.seeds(site).crawl()
    assert len(crawler.table()) == 3 and len(sheets_asked(site)) == asked


def test_stories_do_not_wait_long_for_a_sheet(crawler, monkeypatch):
    monkeypatch.setattr(sheets, "LONGEST_WAIT", 0.1)
    site, ended = Desk(), threading.Event()
    site.routes["/site.css"] = lambda: ended.wait(PATIENCE) and CSS
    urls = [add(site, name, "/site.css") for name in ("ferry", "bridge")]
    crawler.seeds(site).crawl()
    ended.set()
    crawler.assert_holds(urls)
    assert crawler.reasons() == {f"{site.origin}/site.css": "not there after 0.1 s"}


@pytest.mark.parametrize("days_kept", [30, 0])
def test_a_sheet_that_comes_later_corrects_a_story_and_is_no_edit(crawler, days_kept):
    site = Desk()
    site.routes["/site.css"] = Reply(status=503)
    add(site, "ferry", "/site.css")
    crawler.seeds(site).crawl(KEEP_PAGES_DAYS=days_kept)
    assert with_junk(crawler) == [True]
    site.routes["/site.css"] = CSS
    clock.jump(hours=2)
    crawler.crawl(KEEP_PAGES_DAYS=days_kept)
    assert with_junk(crawler) == [False] and not crawler.failures()
    assert crawler.table()[0]["revision"] == 1

    site.routes["/ferry"] = page("ferry", "/site.css", more=["The mayor has since resigned."])
    clock.jump(days=1)
    crawler.crawl(KEEP_PAGES_DAYS=days_kept)
    assert with_junk(crawler) == [False] and crawler.table()[0]["revision"] == 2


@pytest.mark.parametrize("is_its_own", [True, False])
def test_an_old_story_gets_a_look_if_its_sites_own_sheet_was_down(crawler, is_its_own):
    site, other = Desk(), Desk()
    holder = site if is_its_own else other
    holder.routes["/site.css"] = Reply(status=503)
    dated = "<pubDate>Mon, 06 Jan 2020 10:00:00 GMT</pubDate>"
    site.add("/ferry", page("ferry", f"{holder.origin}/site.css"), dated)
    crawler.seeds(site, other).crawl()
    holder.routes["/site.css"] = CSS
    for hours in (2, 24):
        clock.jump(hours=hours)
        crawler.crawl()
    assert with_junk(crawler) == [not is_its_own]
    assert site.paths().count("/ferry") == 1 + is_its_own


def test_an_edit_is_still_one_when_the_sheet_comes_with_it(crawler):
    site = Desk()
    site.routes["/site.css"] = Reply(status=503)
    add(site, "ferry", "/site.css")
    crawler.seeds(site).crawl()
    site.routes["/site.css"] = CSS
    site.routes["/ferry"] = page("ferry", "/site.css", more=["The mayor has since resigned."])
    clock.jump(hours=2)
    crawler.crawl()
    assert with_junk(crawler) == [False] and crawler.table()[0]["revision"] == 2


def test_a_late_sheet_serves_the_stories_that_follow(crawler, monkeypatch):
    monkeypatch.setattr(sheets, "LONGEST_WAIT", 0.1)
    site, slow, is_stored = Desk(), Desk(), threading.Event()
    site.routes["/site.css"] = lambda: is_stored.wait(PATIENCE) and CSS
    add(site, "ferry", "/site.css")

    def has_failures():
        with closing(sqlite3.connect(crawler.data / "newscrawler.sqlite3")) as archive:
            return archive.execute("SELECT 1 FROM failures").fetchall()

    def keep_the_crawl_going():
        wait_until(crawler.lines)
        wait_until(has_failures)
        is_stored.set()
        wait_until(lambda: not has_failures())

    slow.routes[slow.seed_path] = keep_the_crawl_going
    crawler.seeds(site, slow).attempt()
    add(site, "bridge", "/site.css")
    crawler.seeds(site).crawl()
    assert with_junk(crawler) == [True, False] and sheets_asked(site) == ["/site.css"]
