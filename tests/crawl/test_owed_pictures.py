"""A front image that fails for a transient reason is filled in later."""

import pytest

from tests.support.server import Reply, png
from tests.support.sites import Desk, story_page
from tests.support.warm import hurry_until


def add(site, name, picture):
    head = f'<meta property="og:image" content="{picture}">'
    return site.add(f"/{name}", story_page(f"A story about {name}", head))


def pictures(crawler):
    paths = {row["url"]: row["front_image_path"] for row in crawler.table()}
    return {url: path and (crawler.images / path).read_bytes() for url, path in paths.items()}


def test_the_next_run_fills_it_in_without_fetching_or_writing_the_article_again(any_crawler):
    site = Desk()
    sharing = [add(site, name, "/busy.png") for name in ("harbour", "bridge")]
    missing, down = add(site, "market", "/missing.png"), add(site, "school", "/down.png")
    site.routes["/busy.png"] = site.routes["/down.png"] = Reply(status=503)
    any_crawler.seeds(site).crawl(RETRY_TIMES=0)
    lines = any_crawler.lines()
    assert [row["front_image_path"] for row in lines] == [None] * 4

    site.routes["/busy.png"] = png("busy")
    site.hits.clear()
    any_crawler.crawl(RETRY_TIMES=0)
    assert pictures(any_crawler) == dict.fromkeys(sharing, png("busy").body) | {
        missing: None,
        down: None,
    }
    assert any_crawler.lines() == lines
    assert set(site.paths()) == {"/robots.txt", "/feed.xml", "/busy.png", "/down.png"}
    assert set(any_crawler.failures()) == {f"{site.origin}/{n}.png" for n in ("missing", "down")}

    # One is paid, and the other waits out its pause.
    site.hits.clear()
    any_crawler.crawl()
    assert site.paths() == ["/robots.txt", "/feed.xml"]


@pytest.mark.slow
def test_a_watch_fills_it_in(crawler):
    site = Desk()
    story = add(site, "harbour", "/busy.png")
    site.routes["/busy.png"] = Reply(status=503)
    with crawler.seeds(site).watching(RETRY_TIMES=0):
        hurry_until(lambda: site.paths().count("/busy.png") > 1)
        assert crawler.urls() == [story]
        site.routes["/busy.png"] = png("busy")
        hurry_until(lambda: list(crawler.images.rglob("*.png")))
        hurry_until(lambda: pictures(crawler) == {story: png("busy").body})
    assert crawler.urls() == [story]
