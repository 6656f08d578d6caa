"""However long a section shows a challenge, its seed does not become the whole site."""

import pytest

from tests.support import clock
from tests.support.runner import story_urls
from tests.support.server import Reply
from tests.support.sites import Blog, story_page

CHALLENGE = Reply(b"<title>One moment</title><h1>Checking your browser</h1><p>Please wait.</p>")


@pytest.mark.parametrize("was_read", [True, False])
def test_a_challenge_that_lasts_all_day_brings_in_no_other_section(crawler, was_read):
    site = Blog(3)
    site.robots = f"Sitemap: {site.origin}/all.txt\n"
    site.routes["/all.txt"] = Reply(f"{site.origin}/sport/7/\n".encode(), "text/plain")
    site.routes["/sport/7/"] = story_page("United win the cup at last")
    crawler.seeds(site)
    if was_read:
        crawler.crawl()
    site.routes[site.seed_path] = CHALLENGE
    for _ in range(3):
        clock.jump(hours=8)
        crawler.attempt()
    del site.routes[site.seed_path]
    for _ in ("changed", "unchanged"):
        crawler.crawl()
        clock.jump(hours=1)
    assert crawler.urls() == sorted(story_urls(site))


def test_a_section_that_is_empty_for_days_does_not_take_the_sites_feed_or_sitemap(crawler):
    site = Blog(3)
    other = f"{site.origin}/sport/7/"
    site.robots = f"Sitemap: {site.origin}/all.txt\n"
    site.routes["/all.txt"] = Reply(other.encode(), "text/plain")
    site.routes["/feed/"] = Reply(
        f"<rss><channel><item><link>{other}</link></item></channel></rss>".encode()
    )
    site.routes["/sport/7/"] = story_page("United win the cup at last")
    crawler.seeds(site).crawl()
    feed = '<link rel="alternate" type="application/rss+xml" href="/feed/">'
    stories, site.stories = site.stories, []
    site.routes[site.seed_path] = site.frame("City", "<h1>Nothing found</h1>", feed)
    for _ in range(5):
        clock.jump(hours=8)
        crawler.attempt()
    site.stories = stories
    site.publish()
    del site.routes[site.seed_path]
    crawler.crawl()
    assert crawler.urls() == sorted(story_urls(site))


@pytest.mark.parametrize("path", ["/city/rss.xml", "/taxonomy/term/3/feed"])
def test_a_section_that_has_lost_its_rows_takes_its_own_feed(crawler, path):
    site = Blog(3)
    crawler.seeds(site).crawl()
    site.publish()
    items = "".join(f"<item><link>{url}</link></item>" for url in story_urls(site)[::-1])
    site.routes[path] = Reply(f"<rss><channel>{items}</channel></rss>".encode())
    feed = f'<link rel="alternate" type="application/rss+xml" href="{path}">'
    site.routes[site.seed_path] = site.frame("City", "<h1>City</h1><p>All our news.</p>", feed)
    for _ in range(4):
        clock.jump(hours=8)
        crawler.attempt()
    assert crawler.urls() == sorted(story_urls(site))
