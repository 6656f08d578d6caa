"""A site's clear pages settle the times of its unclear ones."""

from tests.support.sites import Desk, story_page


def add(site, name, written):
    return site.add(f"/{name}", story_page(f"The story of the {name}", extra=f"<p>{written}</p>"))


def times(crawler):
    return {row["url"]: row["published_at"] for row in crawler.table()}


def test_pages_that_arrive_together_and_later_ones(crawler):
    site = Desk()
    early = add(site, "ferry", "03/04/2024 09:30")
    add(site, "bridge", "28/03/2024")
    add(site, "market", "2024-04-01T10:00:00+05:30")
    crawler.seeds(site).crawl()
    late = add(site, "library", "05/04/2024 11:00")
    crawler.crawl()
    stored = times(crawler)
    assert stored[early] == "2024-04-03T09:30:00+05:30"
    assert stored[late] == "2024-04-05T11:00:00+05:30"
    assert "0 changed" in crawler.says("replay", site.host)


def test_a_replay_fills_in_what_the_site_settled_later(crawler):
    site = Desk()
    unclear = add(site, "ferry", "03/04/2024")
    crawler.seeds(site).crawl()
    assert times(crawler) == {unclear: None}
    add(site, "bridge", "03/28/2024")
    crawler.crawl()
    assert "2024-03-04" in crawler.says("explain", unclear)
    crawler.says("replay", site.host)
    assert times(crawler)[unclear] == "2024-03-04"
