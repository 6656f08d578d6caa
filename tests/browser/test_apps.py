"""Sites that scripts draw are collected with no rule."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from newscrawler.downloads.browser import installed
from tests.support import clock
from tests.support.apps import SOURCES, App, BuiltApp, PostingApp, assert_collected, built
from tests.support.runner import story_urls
from tests.support.server import Reply
from tests.support.sites import story_page

pytestmark = [pytest.mark.usefixtures("browser", "one_tab"), pytest.mark.slow]


@pytest.mark.parametrize("name", ["vue", "react", "vue-cards"])
def test_a_real_build_is_collected_and_its_scripts_are_fetched_once(crawler, name):
    site = BuiltApp(7, name)
    crawler.seeds(site).crawl(CONCURRENT_REQUESTS_PER_DOMAIN=2)
    assert_collected(crawler, site)
    scripts = [path for path in site.paths() if path.startswith("/assets/")]
    assert len(scripts) == len(set(scripts))
    assert (site.count("/api/list"), site.count("/api/story")) == (3, 7)


def test_a_row_is_followed_though_its_click_has_to_wait_for_a_script(crawler):
    site = BuiltApp(3, "vue-cards")
    [script] = (file.name for file in built().glob("vue-story*"))
    # Longer than one row's click is waited for, and shorter than two.
    site.routes[f"/assets/{script}"] = lambda: time.sleep(0.6)
    crawler.seeds(site).crawl()
    assert_collected(crawler, site)
    assert site.count("/api/story") == 3


def test_an_app_that_routes_by_fragment_and_posts_its_queries(crawler):
    site = PostingApp(5)
    crawler.seeds(site).crawl()
    assert_collected(crawler, site)


def test_playwrights_own_chromium_serves_where_the_system_has_none(crawler):
    crawler.environment |= {"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": str(crawler.folder)}
    asking = "print(sync_playwright().start().chromium.executable_path)"
    command = [sys.executable, "-c", f"from playwright.sync_api import sync_playwright; {asking}"]
    own = Path(subprocess.check_output(command, env=crawler.environment, text=True).strip())
    own.parent.mkdir(parents=True)
    own.write_text(f'#!/bin/sh\nPATH=/usr/bin:/bin exec "{installed.system_chromium()}" "$@"\n')
    own.chmod(0o755)
    crawler.seeds(site := App(1)).crawl()
    assert_collected(crawler, site)


def test_other_ways_to_page_and_to_open_a_story(crawler):
    sites = {kind: App(4) for kind in ("numbers", "window", "counted", "virtual", "framed")}
    sites |= {kind: App(2) for kind in ("cards", "form", "anchors")}
    for story in sites["anchors"].stories:
        story.path = f"/#story={story.number}:~:"
    # Nothing but an empty box says that a script is at work.
    sites["form"].body = '<h2>Desk</h2><div id="out"></div>'
    for kind, site in sites.items():
        site.script = (SOURCES / "small-apps.js").read_text().replace("KIND", kind)
    # The server sends this one's menu and footer, and the footer is all the text that it has.
    footer = "All rights reserved. No part of this site may be copied without our written leave."
    sites["framed"].body = f'<h2>Desk</h2><div class="news_list"></div><div><p>{footer}</p></div>'
    # There are more lists than tabs, so some have to find their place again in another.
    crawler.seeds(*sites.values()).crawl()
    assert_collected(crawler, *sites.values())


def test_a_plain_list_is_paged_by_a_button_that_only_a_script_can_work(crawler):
    site = App(5)
    rows = "".join(
        f'<li><h2><a href="{story.path}">{story.title}</a></h2></li>'
        for story in site.stories[:1:-1]
    )
    site.body = f'<div id="app"><ul>{rows}</ul><button onclick="more(2)">Load more</button></div>'
    site.routes["/"] = site.shell()
    site.body = App.body
    crawler.seeds(site).crawl()
    assert_collected(crawler, site)


def test_max_pages_counts_presses_and_a_later_backfill_goes_further(crawler):
    site = App(7)
    crawler.seeds(site).crawl("max_pages=2")
    assert crawler.urls() == story_urls(site)[1:]
    crawler.crawl("max_pages=0")
    assert_collected(crawler, site)
    assert not any("pressed" in path for path in site.paths())


def test_an_unchanged_list_costs_its_data_request_and_no_browser(crawler):
    site = App(2)
    crawler.seeds(site).crawl("recheck=false")
    site.hits.clear()
    crawler.crawl("recheck=false", BROWSER_PATH="/no/browser/is/needed")
    assert site.paths() == ["/robots.txt", "/api/list?page=1"]
    assert not crawler.reasons()

    site.publish()
    crawler.crawl("recheck=false")
    assert_collected(crawler, site)

    site.hits.clear()
    clock.jump(hours=25)
    crawler.crawl("recheck=false")
    assert "/app.js" in site.paths()


def test_a_rendered_story_is_explained_replayed_and_rechecked(crawler):
    site = App(2)
    story = site.stories[0]
    crawler.seeds(site).crawl()
    assert story.paragraphs[0] in crawler.says("explain", site.origin + story.path, "--json")
    assert story.path in crawler.says("explain", site.seed, "--json")

    crawler.says("rules", "add", crawler.rule(site, '[article.extra]\nhead = "article h1"'))
    site.hits.clear()
    crawler.says("replay", site.host)
    assert {row["extra"]["head"] for row in crawler.table()} == {s.title for s in site.stories}
    assert not site.hits

    # The shell and its ETag stay the same.
    story.paragraphs[1] = "The council has since withdrawn the plan, and apologised to all of them."
    for _ in range(2):
        clock.jump(hours=5)
        crawler.crawl()
    assert {row["title"]: row["revision"] for row in crawler.table()}[story.title] == 2


def test_a_story_whose_data_fails_is_tried_again(crawler):
    site = App(2)
    site.routes["/api/story/1000"] = Reply(status=503)
    crawler.seeds(site).crawl(RETRY_TIMES=0)
    assert list(crawler.reasons().values()) == ["a request of its scripts failed: HTTP 503"]
    site.routes.clear()
    clock.jump(hours=2)
    crawler.crawl()
    assert_collected(crawler, site)


def test_a_list_that_was_drawn_in_vain_is_left_without_the_browser_for_a_week(crawler):
    site, drawn = App(0), []
    site.script = ""
    for days in (0, 1, 7):
        clock.jump(days=days)
        site.body = f'<h1>Desk</h1><p>Nothing to say for {days} days.</p><div id="out"></div>'
        crawler.seeds(site).attempt()
        drawn.append(site.count("/app.js"))
    assert drawn == [1, 1, 2]


def test_a_site_that_no_longer_needs_the_browser_goes_without_it(crawler):
    site = App(2)
    crawler.seeds(site).crawl("recheck=false")
    for _ in range(3):
        site.publish()
    rows = "".join(f'<li><a href="{it.path}">{it.title}</a>' for it in site.stories[::-1])
    site.routes["/"] = Reply(f"<title>Courier</title><ul>{rows}</ul>".encode())
    for story in site.stories:
        site.routes[story.path] = story_page(story.title, texts=story.paragraphs)
    clock.jump(hours=25)
    crawler.crawl("recheck=false", BROWSER_PATH="/no/browser/is/needed")
    assert crawler.urls() == sorted(story_urls(site))
    assert not crawler.reasons()


def test_a_brief_that_was_drawn_in_vain_costs_no_story_that_needs_the_browser(crawler, monkeypatch):
    monkeypatch.setattr("newscrawler.frontier.rendering._STORY_TRIES", 1)
    site, title = App(1), "The harbour office closes on Friday"
    crawler.seeds(site).crawl("recheck=false")
    extra = f'<time>{clock.now():%Y-%m-%d}</time><script src="/counter.js"></script>'
    site.routes["/brief"] = story_page(title, "", extra, [f"{title}, the council said today."] * 3)
    row = f"<item><title>{title}</title><link>{site.origin}/brief</link></item>"
    site.routes["/feed"] = Reply(f"<rss><channel>{row}</channel></rss>".encode(), "text/xml")
    crawler.seeds(f"{site.origin}/feed").crawl("recheck=false")
    assert site.count("/counter.js")
    site.publish()
    crawler.seeds(site).crawl("recheck=false")
    assert set(story_urls(site)) <= set(crawler.urls())


def test_another_seeds_brief_does_not_leave_a_teaser_undrawn(crawler, monkeypatch):
    monkeypatch.setattr("newscrawler.frontier.rendering._STORY_TRIES", 1)
    site, rest = App(1), "The rest of the report came only with its script. " * 12
    adds = f"document.querySelector('p').append('{rest}')"
    crawler.seeds(site).crawl("recheck=false")
    for name, script in (("brief", "0"), ("teaser", adds)):
        title = f"The harbour office puts out a {name}"
        text = f"{title}, the council said today. " * 3
        dated = f"<time>{clock.now():%Y-%m-%d}</time>"
        head = f"<script>onload = () => {script}</script>"
        site.routes[f"/{name}"] = story_page(title, head, dated, [text])
        row = f"<item><title>{title}</title><link>{site.origin}/{name}</link></item>"
        feed = f"<rss><channel>{row}</channel></rss>"
        site.routes[f"/{name}.xml"] = Reply(feed.encode(), "text/xml")
        crawler.seeds(f"{site.origin}/{name}.xml").crawl("recheck=false")
    assert rest.strip() in crawler.lines()[-1]["body"]
