"""`scrapy explain`, from the command line."""

import json

from tests.support.misread import RULE, Redesigned
from tests.support.server import Reply
from tests.support.sites import Blog, Desk, Portal, story_page


def test_an_article_and_a_list_are_explained_and_nothing_is_stored(crawler):
    site = Blog(25)
    story = site.stories[0]
    text = crawler.says("explain", site.origin + story.path)
    assert story.title in text
    assert "JSON-LD" in text
    listed = json.loads(crawler.says("explain", site.seed, "--json"))
    assert len(listed["taken"]) == 20
    assert listed["next_page"]["value"] == f"{site.seed}page/2/"
    assert not list(crawler.folder.iterdir())


def test_it_says_what_stops_a_fetch(crawler):
    site = Desk()
    for path, reason in [("/private/a", "forbidden by robots.txt"), ("/gone", "HTTP 404")]:
        result = crawler.run("explain", site.origin + path)
        assert (result.status, result.output) == (
            1,
            f"Cannot fetch {site.origin}{path}: {reason}.\n",
        )
    assert "/private/a" not in site.paths()


def test_a_rule_is_tried_and_a_stored_one_is_used(any_crawler):
    site = Redesigned(1)
    site.is_redesigned = True
    url = site.origin + site.stories[0].path

    def title(*options):
        explained = json.loads(any_crawler.says("explain", url, "--json", *options))
        return explained["fields"]["title"]["value"]

    assert title() != site.stories[0].title
    assert title("--rule", any_crawler.rule(site, RULE)) == site.stories[0].title
    any_crawler.says("rules", "add", "rule.toml")
    assert title() == site.stories[0].title
    elsewhere = any_crawler.rule(Desk(), RULE)
    assert "would not apply" in any_crawler.run("explain", url, "--rule", elsewhere).output


def test_a_saved_page_gives_a_rule_to_start_from(crawler):
    site = Portal(2)
    story = site.stories[1]
    (crawler.folder / "saved.html").write_bytes(site.get(story.path).body)
    assert story.title in crawler.says("explain", "saved.html")
    assert "--url" in crawler.run("explain", "saved.html", "--suggest").output
    rule = crawler.says("explain", "saved.html", "--suggest", "--url", site.origin + story.path)
    (crawler.folder / "rule.toml").write_text(rule, "utf-8")
    assert site.host in crawler.says("rules", "add", "rule.toml")
    assert not site.hits


def test_it_knows_what_the_list_showed_and_the_seeds_zone(crawler):
    site = Desk()
    head = '<meta property="article:published_time" content="2024-07-01T10:20:00">'
    text = b"<p>The council met on the bridge, and talked for a long while about the river.</p>"
    zoned = site.add("/zoned", story_page("Harbour reopens", head))
    bare = site.add("/bare", Reply(b"<div>" + text * 4), "<title>Council meets</title>")
    crawler.seeds(f"{site.seed} timezone=+09:00")
    assert "2024-07-01T10:20:00+09:00" in crawler.says("explain", zoned)
    crawler.crawl()
    assert "Council meets" in crawler.says("explain", bare)
