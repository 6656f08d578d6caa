"""A story that is shut off or out of sight is removed only where nothing else explains it."""

from datetime import timedelta

import pytest

from tests.support import clock
from tests.support.newsroom import Newsroom
from tests.support.server import Reply, redirect
from tests.support.sites import Desk, paragraphs

pytestmark = pytest.mark.slow
LOGIN = "<h1>Log in</h1><form><input name=user><input type=password name=word></form>"


def removed_after(crawler, site, pauses, new_stories=2):
    for pause in pauses:
        for _ in range(new_stories):
            site.publish()
        for hours in (pause, 1):
            clock.jump(hours=hours)
            crawler.crawl(RETRY_TIMES=0)
    return [row["url"] for row in crawler.table() if row["removed_at"]]


def with_short_feed(site):
    def feed(path):
        items = "".join(f"<item><link>{site.url(it)}</link></item>" for it in site.live()[:-6:-1])
        return path == "/feed" and Reply(f"<rss><channel>{items}</channel></rss>".encode())

    site.trouble = feed
    return f"{site.origin}/feed"


def test_an_unpublished_story_may_lead_to_the_login_page(crawler):
    site = Newsroom(5)
    story = site.stories[2]
    removed_after(crawler.seeds(site), site, [0], new_stories=0)
    site.dead.add(story.path)
    site.routes |= {story.path: redirect("/user/login"), "/user/login": site.frame("Log in", LOGIN)}
    assert removed_after(crawler, site, [23, 25, 60, 60, 25]) == [site.url(story)]


def test_a_story_for_members_that_rolls_off_a_short_feed_is_not_removed(any_crawler):
    crawler, site = any_crawler, Newsroom(5)
    removed_after(crawler.seeds(with_short_feed(site)), site, [0], new_stories=0)
    site.routes[site.stories[1].path] = Reply(status=403)
    assert not removed_after(crawler, site, [23, 25, 60, 60, 25])


def test_a_paywall_by_age_removes_none_of_a_first_visits_stories(crawler):
    site = Newsroom(0)
    for days in range(5, 0, -1):
        site.publish(clock.now(site.zone).replace(microsecond=0) - timedelta(days=days))
    removed_after(crawler.seeds(site), site, [0], new_stories=0)
    oldest = site.stories[0]
    site.dead.add(oldest.path)
    site.routes[oldest.path] = Reply(status=403)
    assert not removed_after(crawler, site, [23, 25, 60, 60, 25], new_stories=1)


def test_a_notice_in_place_of_a_page_of_briefs_removes_none_of_them(crawler):
    site, briefs = Desk(), Newsroom(3).stories
    parts = (
        f'<section id="b{it.number}"><h2>{it.title}</h2>{paragraphs(it.paragraphs)}</section>'
        for it in briefs
    )
    items = "".join(
        f"<item><title>{it.title}</title><link>{site.origin}/briefs#b{it.number}</link></item>"
        for it in briefs
    )
    site.routes["/briefs"] = Reply(f"<title>Briefs</title>{''.join(parts)}".encode())
    site.routes["/feed"] = Reply(f"<rss><channel>{items}</channel></rss>".encode())
    crawler.seeds(f"{site.origin}/feed").crawl()
    assert len(crawler.table()) == 3
    notice = "<h1>Briefs</h1><p>We are updating this page. Please come back later.</p>"
    site.routes["/briefs"] = Reply(f"<title>Briefs</title>{notice}".encode())
    assert not removed_after(crawler, site, [1, 23, 25], new_stories=0)
