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


def test_a_hijri_day_is_settled_only_by_stories_of_its_own_month(crawler):
    site = Desk()
    for name in ("bridge", "market", "school", "harbour", "museum", "station", "forest"):
        add(site, name, "الجمعة 8 رجب 1445")
    settled = add(site, "ferry", "15 رجب 1445")
    crawler.seeds(site).crawl()
    unsure = add(site, "library", "15 شعبان 1445")
    crawler.crawl()
    stored = {row["url"]: (row["published_at"], row["published_text"]) for row in crawler.table()}
    assert stored[settled] == ("2024-01-26", "15 رجب 1445")
    assert stored[unsure] == (None, "15 شعبان 1445")
