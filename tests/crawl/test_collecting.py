"""The main path: from a seed file to articles, pictures, JSON lines and the database."""

import hashlib
import json
import re
import time
from datetime import datetime
from random import Random

import pytest

from tests.support import prose
from tests.support.runner import story_urls
from tests.support.server import NOT_FOUND, Reply, png, redirect
from tests.support.sites import Blog, Bulletin, Desk, Flaky, Portal, Shell, Wire, story_page


def test_six_kinds_of_site_give_every_story_once_and_right(any_crawler, short_lists):
    flaky = Flaky(20)
    flaky.pause = 1
    sites = [kind(9) for kind in (Portal, Bulletin, Blog, Wire, Shell)] + [flaky]
    output = any_crawler.seeds(*sites).crawl("max_pages=0")

    any_crawler.assert_holds(story_urls(*sites))
    rows = {row["url"]: row for row in any_crawler.lines()}
    assert {row["url"]: row for row in any_crawler.table()} == rows
    for site in sites:
        for story in site.live():
            row = rows[site.origin + story.path]
            assert row["title"] == story.title
            assert row["published_at"] == story.published_at.isoformat()
            assert row["body"].split("\n") == story.paragraphs
            assert (row["seed_title"], row["seed_url"]) == ("站点", site.seed)
            shown = story.image and story.image not in getattr(site, "broken_images", ())
            saved = row["front_image_path"] and any_crawler.images / row["front_image_path"]
            assert (saved and saved.read_bytes()) == (
                png(site.salt + story.image).body if shown else None
            )
        assert not [path for path in site.paths() if re.match("/(private|calendar|tag)/", path)]
    assert re.search(r"站点 +18 +0 +\d+ .*2 × HTTP 404", output)
    assert str(any_crawler.data / "articles.jsonl") in output


def test_the_file_is_unescaped_utf8_and_grows_across_runs(crawler):
    site = Portal(2)
    crawler.seeds(site).crawl()
    before = (crawler.data / "articles.jsonl").read_bytes()
    newest = site.publish()
    crawler.crawl()

    after = (crawler.data / "articles.jsonl").read_bytes()
    assert after.startswith(before)
    assert newest.title.encode() in after[len(before) :]
    row = crawler.lines()[-1]
    assert re.fullmatch("[0-9a-f]{32}", row["url_id"])
    assert (row["source"], row["extra"]) == ("示例日报", {})
    assert row["language"].startswith("zh")
    assert f"{newest.published_at:%Y-%m-%d %H:%M}" in row["published_text"]
    assert datetime.fromisoformat(row["stored_at"]).tzinfo


def test_404s_are_counted_and_recorded_with_the_page_that_linked_to_them(any_crawler):
    site = Desk()
    site.add("/alive")
    dead = site.add("/dead", NOT_FOUND)
    output = any_crawler.seeds(site).crawl(LOG_LEVEL="INFO")

    assert "'failed_url': 1," in output
    assert f"'failed_urls': ['{dead}']" in output
    [row] = any_crawler.table("failures")
    assert (row["url"], row["status"], row["referrer"]) == (dead, 404, site.seed)
    assert row["attempts"] == 1


def test_a_page_with_no_links_falls_back_on_its_feed(crawler):
    site = Desk()
    stories = [site.add("/one"), site.add("/two")]
    link = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
    site.routes["/"] = Reply(f'<html><head>{link}</head><div id="app"></div></html>'.encode())
    crawler.crawl(f"url={site.origin}/")
    assert crawler.urls() == stories

    stories.append(site.add("/up-later"))
    crawler.crawl(f"url={site.origin}/")
    assert crawler.urls() == stories
    assert [hit.status for hit in site.hits if hit.path == "/"] == [200, 304]


def test_a_feeds_entries_may_be_on_another_host(crawler):
    feed, other = Desk(), Desk()
    story = feed.add(other.add("/story"))
    other.items.clear()
    crawler.seeds(feed, other).crawl()
    assert crawler.urls() == [story]
    assert [hit.headers["Referer"] for hit in other.hits if hit.path == "/story"] == [
        f"{feed.origin}/"
    ]


def test_the_feed_gives_what_the_page_lacks(crawler):
    site = Desk()
    site.routes["/thumb.png"] = png("thumb")
    text = b"<p>The council met on the bridge, and talked for a long while about the river.</p>"
    details = f"""<title>Council meets on the bridge</title>
        <pubDate>Tue, 05 Mar 2024 09:30:00 +0100</pubDate>
        <enclosure url="{site.origin}/thumb.png" type="image/png"/>"""
    site.add("/bare", Reply(b"<html><body><div>" + text * 4 + b"</div></body></html>"), details)
    crawler.seeds(site).crawl()

    [row] = crawler.lines()
    assert row["title"] == "Council meets on the bridge"
    assert row["published_at"] == "2024-03-05T09:30:00+01:00"
    assert (crawler.images / row["front_image_path"]).read_bytes() == png("thumb").body


def test_a_time_with_no_zone_takes_the_seeds(crawler):
    zoned, plain = Desk(), Desk()
    head = '<meta property="article:published_time" content="2024-07-01T10:20:00">'
    urls = [site.add("/a", story_page("Harbour reopens", head)) for site in (zoned, plain)]
    crawler.seeds(f"{zoned.seed} timezone=America/Chicago", plain).crawl()

    times = {row["url"]: row["published_at"] for row in crawler.lines()}
    assert [times[url] for url in urls] == ["2024-07-01T10:20:00-05:00", "2024-07-01T10:20:00"]


@pytest.mark.slow
def test_a_higher_priority_goes_first(crawler):
    site = Desk()
    for name in ("low", "high"):
        site.items.clear()
        for number in range(4):
            site.add(f"/{name}/{number}")
        site.routes[f"/{name}.xml"] = site.get("/feed.xml")
    site.latency = 0.1
    crawler.seeds(f"{site.origin}/low.xml", f"{site.origin}/high.xml priority=5")
    crawler.crawl(CONCURRENT_REQUESTS_PER_DOMAIN=1, DOWNLOAD_DELAY=5)

    order = [path.split("/")[1] for path in site.paths()]
    assert order.index("high.xml") < order.index("low.xml")
    assert [name for name in order if name in ("low", "high")][-3:] == ["low"] * 3


def test_one_story_under_many_addresses_is_stored_once(any_crawler):
    site, other_section = Desk(), Desk()
    canonical = f'<link rel="canonical" href="{site.origin}/2024/03/bridge-opens">'
    page = story_page("The new bridge opens", canonical)
    story = site.add("/2024/03/bridge-opens", page)
    site.add(f"{story}?utm_source=rss#comments")
    site.add("/go/17", redirect(story))
    site.add("/2024/03/bridge-opens/amp", page)
    other_section.add(story)
    any_crawler.seeds(site, other_section).crawl()
    any_crawler.assert_holds([story])

    other_section.add(f"{site.origin}/go/17")
    other_section.add(story.replace("http:", "https:"))
    site.hits.clear()
    any_crawler.crawl()
    any_crawler.assert_holds([story])
    assert site.paths() == ["/robots.txt", "/feed.xml"]
    assert not any_crawler.failures()


def test_a_canonical_link_that_every_story_shares_merges_nothing(crawler):
    site = Desk()
    for target in ("/", "/2024/03/some-other-story"):
        head = f'<link rel="canonical" href="{site.origin}{target}">'
        for name in ("river", "school", "market"):
            title = f"News of the {name}, number {len(target)}"
            site.add(f"/2024/03/{name}-news-{len(target)}", story_page(title, head))
    crawler.seeds(site).crawl()
    assert len({row["title"] for row in crawler.lines()}) == 6
    assert f"{site.origin}/" not in crawler.urls()


def test_a_column_with_one_title_and_one_canonical_link_keeps_every_edition(crawler):
    site = Desk()
    head = f'<link rel="canonical" href="{site.origin}/2024/03/the-weather-today">'
    notice = "This forecast is brought to you by the weather desk, every day of the year. " * 3
    for day in range(3):
        texts = [notice, *(prose.paragraph(Random(f"{day} {n}"), "en") for n in range(3))]
        site.add(f"/2024/03/weather-of-day-{day}", story_page("The weather", head, texts=texts))
    crawler.seeds(site).crawl()
    assert len({row["body"] for row in crawler.lines()}) == 3


@pytest.mark.slow
def test_a_link_that_two_seeds_share_outlasts_the_first_of_them(crawler):
    site, other = Desk(), Desk()
    story = other.add(site.add("/story", lambda: time.sleep(1.5) or Reply(status=503)))
    other.latency = 0.2
    crawler.seeds(site, other).crawl(RETRY_TIMES=0)
    site.routes["/story"] = story_page("Back again")
    crawler.seeds(other, f"{site.origin}/another-list").crawl()
    assert crawler.urls() == [story]


def test_a_wrong_canonical_link_does_not_take_the_place_of_another_story(crawler):
    site = Desk()
    harbour = f"{site.origin}/features/how-the-harbour-was-rebuilt"
    site.routes[harbour.removeprefix(site.origin)] = story_page("How the harbour was rebuilt")
    head = f'<link rel="canonical" href="{harbour}">'
    budget = site.add("/news/council-approves-budget", story_page("Council approves budget", head))
    site.add("/reprint/77", story_page("How the harbour was rebuilt", head))
    crawler.seeds(site).crawl()
    assert {row["url"]: row["title"] for row in crawler.lines()} == {
        budget: "Council approves budget",
        harbour: "How the harbour was rebuilt",
    }


def test_stories_behind_a_notice_of_maintenance_are_fetched_once_it_is_gone(crawler):
    site = Desk()
    site.routes["/notice.html"] = story_page("We are moving to new servers")
    urls = [site.add(f"/news/{number}", redirect("/notice.html")) for number in range(3)]
    crawler.seeds(site).crawl()
    assert crawler.lines() == []
    site.routes |= {f"/news/{number}": story_page(f"Story {number}") for number in range(3)}
    crawler.crawl()
    crawler.assert_holds(urls)


def test_a_redirect_back_to_the_same_url_with_a_cookie_is_followed(crawler):
    site = Desk()

    def gate():
        if site.hits[-1].headers["Cookie"]:
            return story_page("Let in at last")
        return Reply(status=302, headers={"Location": "/gated", "Set-Cookie": "seen=1"})

    story = site.add("/gated", gate)
    crawler.seeds(site).crawl()
    assert crawler.urls() == [story]


def test_a_seed_may_be_a_meta_refresh_to_its_list(crawler):
    site = Blog(3)
    site.routes["/old"] = Reply(b'<meta http-equiv="refresh" content="0; url=/category/city/">')
    crawler.crawl(f"url={site.origin}/old", "images=false")
    assert crawler.urls() == sorted(story_urls(site))
    assert not [path for path in site.paths() if path.startswith("/media/")]


def test_what_is_no_article_is_a_recorded_failure(crawler):
    site, blog = Desk(), Blog(20)
    story = site.add("/story")
    section = site.add("/section", blog.get(blog.seed_path))
    gone = site.add("/gone", redirect("/"))
    site.routes["/"] = story_page("Welcome to the home page")
    crawler.seeds(site).crawl()

    crawler.assert_holds([story])
    assert crawler.reasons() == {section: "a list page", gone: "a redirect to the home page"}


def test_a_story_waits_for_a_later_page_that_fails_for_a_while(crawler):
    site = Portal(1)
    [story] = site.stories
    second = story.path.replace(".htm", "_1.htm")
    site.routes[second] = Reply(status=503)
    crawler.seeds(site).crawl()
    assert crawler.lines() == []

    del site.routes[second]
    crawler.crawl()
    assert [row["body"].split("\n") for row in crawler.lines()] == [story.paragraphs]
    assert not crawler.failures()


def test_a_story_whose_later_page_is_gone_is_kept_without_it(crawler):
    site = Portal(1)
    [story] = site.stories
    second = story.path.replace(".htm", "_1.htm")
    site.routes[second] = NOT_FOUND
    crawler.seeds(site).crawl()

    assert [row["body"].split("\n") for row in crawler.lines()] == [story.paragraphs[:2]]
    assert crawler.failures()[site.origin + second]["referrer"] == site.origin + story.path


def test_front_images(crawler):
    site, cdn = Desk(), Desk()
    picture, cut = png("harbour"), Reply(png("cut").body[:-200], "image/png")
    cdn.routes |= {"/moved.png": redirect("/harbour.png"), "/harbour.png": picture}
    site.routes |= {"/dot.png": png("dot", 8, 8), "/cut.png": cut, "/same.png": picture}

    def add(name, first, extra=""):
        head = f'<meta property="og:image" content="{first}">'
        return site.add(f"/{name}", story_page(f"A story about {name}", head, extra))

    on_cdn = add("cdn", f"{cdn.origin}/moved.png")
    second_choice = add("second", "/dot.png", '<img src="/same.png">')
    spacer, broken, missing = add("dot", "/dot.png"), add("cut", "/cut.png"), add("no", "/no.png")
    crawler.seeds(site, cdn).crawl()

    rows = {
        row["url"]: (row["front_image_url"], row["front_image_path"]) for row in crawler.lines()
    }
    path = rows[on_cdn][1]
    assert path.replace("/", "").startswith(hashlib.sha256(picture.body).hexdigest()[:40])
    assert rows == {
        on_cdn: (f"{cdn.origin}/moved.png", path),
        second_choice: (f"{site.origin}/same.png", path),
        spacer: (None, None),
        broken: (f"{site.origin}/cut.png", None),
        missing: (f"{site.origin}/no.png", None),
    }
    assert [file.read_bytes() for file in crawler.images.rglob("*.*")] == [picture.body]
    assert {hit.headers["Referer"] for hit in cdn.hits if hit.path.endswith("png")} == {on_cdn}
    failures = crawler.failures()
    assert failures[f"{site.origin}/cut.png"]["reason"] == "a damaged picture"
    assert failures[f"{site.origin}/no.png"]["referrer"] == missing


def test_awkward_text_survives(any_crawler):
    site = Desk()
    title = "Émoji 😀 and 𠮷, '); DROP TABLE articles; -- %s \\ too"
    texts = [f"Paragraph {n} of a very long report, which goes on. " * 40 for n in range(600)]
    long = site.add("/long/" + "x" * 2000, story_page(title, texts=texts))
    facts = {"@type": "NewsArticle", "author": {"name": "Ann \ud83d\0Lee"}}
    head = f'<script type="application/ld+json">{json.dumps(facts)}</script>'
    odd = site.add("/odd", story_page("Half a surrogate\u2028in the byline", head))
    any_crawler.seeds(site).crawl()

    rows = {row["url"]: row for row in any_crawler.table()}
    assert rows == {row["url"]: row for row in any_crawler.lines()}
    assert rows.keys() == {long, odd}
    assert rows[long]["title"] == title
    assert len(rows[long]["body"]) > 1_000_000


def test_scrapys_own_feed_export_works_beside_the_pipelines(crawler):
    site = Desk()
    story = site.add("/story")
    assert crawler.seeds(site).run("crawl", "news", "-o", "out.json").status == 0
    assert [row["url"] for row in json.loads((crawler.folder / "out.json").read_text())] == [story]
