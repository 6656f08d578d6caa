"""What changes by the clock or by the site's template is no edit, and a wrong clock hides none."""

from dataclasses import replace
from datetime import UTC, timedelta
from email.utils import format_datetime

import pytest

from tests.support import clock
from tests.support.newsroom import Newsroom, faults
from tests.support.server import Reply

pytestmark = pytest.mark.slow


def visit(crawler, *pauses, **settings):
    """A crawl after each of these pauses, in hours."""
    for hours in pauses:
        clock.jump(hours=hours)
        crawler.crawl(RETRY_TIMES=0, **settings)


def revisions(crawler, site):
    by_url = {row["url"]: row["revision"] for row in crawler.table()}
    return [by_url[site.url(story)] for story in site.stories]


@pytest.mark.parametrize("days_kept", [30, 0])
def test_a_countdown_or_an_age_that_follows_the_clock_is_no_edit(crawler, days_kept):
    site = Newsroom(5)
    lines = [
        lambda days: f"Voters have {9 - days} days left to register at the town hall.",
        lambda days: f"距离报名截止还有{9 - days}天，请尚未提交材料的单位抓紧时间办理。",
        lambda days: f"The search began {2 + days} days ago, and the police have not given up.",
        # The deadline is moved, and the ban is made longer.
        lambda days: f"Traders have {9 if days < 7 else 20} days left to renew their permits.",
        lambda days: f"The court has closed the quarry for {3 if days < 1 else 4} days in all.",
    ]
    for story in site.stories:
        story.paragraphs.insert(1, "")
    crawler.seeds(site)
    for hours, days in ((0, 0), (1, 0), (23, 1), (24 * 6, 7)):
        for story, line in zip(site.stories, lines, strict=True):
            story.paragraphs[1] = line(days)
        visit(crawler, hours, KEEP_PAGES_DAYS=days_kept)
    assert revisions(crawler, site) == [1, 1, 1, 2, 2]


def dress_headlines(site, form):
    site.article = lambda story, part=0: Newsroom.article(
        site, replace(story, title=form.format(story.title)), part
    )


@pytest.mark.parametrize("form", ["Valley news: {}", "{} (Gazette Online)", "【本网讯】{}"])
def test_what_a_site_adds_to_all_its_headlines_is_no_edit(crawler, form):
    site = Newsroom(5)
    visit(crawler.seeds(site), 0)
    dress_headlines(site, form)
    site.correct(site.stories[0])
    site.stories[1].title += " again"
    visit(crawler, 1, 23, 24 * 6)
    assert revisions(crawler, site) == [2, 2, 1, 1, 1]


def test_nor_is_it_in_chinese_with_nothing_to_set_it_off(crawler):
    site = Newsroom(5, language="zh")
    visit(crawler.seeds(site), 0)
    dress_headlines(site, "本网讯{}")
    site.stories[1].title += "续报"
    visit(crawler, 1, 23)
    assert revisions(crawler, site) == [1, 2, 1, 1, 1]


@pytest.mark.parametrize(
    ("old", "new"),
    [("{} (Gazette Online)", "{}"), ("{} (3 Kommentare)", "{} (14 Kommentare)")],
    ids=["dropped", "counted"],
)
@pytest.mark.parametrize(("dressed", "expected"), [(5, [1] * 5), (2, [2, 2, 1, 1, 1])])
def test_a_change_to_what_all_headlines_have_had_is_no_edit(crawler, old, new, dressed, expected):
    site = Newsroom(5, "/map.xml")
    titles = [story.title for story in site.stories[:dressed]]
    crawler.seeds(site)
    for form, pauses in ((old, [0]), (new, [1, 23])):
        for story, title in zip(site.stories, titles, strict=False):
            story.title = form.format(title)
        visit(crawler, *pauses)
    assert revisions(crawler, site) == expected


@pytest.mark.parametrize("is_the_sites", [True, False])
def test_a_label_on_all_that_were_read_together_is_judged_by_the_next_story(crawler, is_the_sites):
    site = Newsroom(3, "/map.xml")
    visit(crawler.seeds(site), 0)
    for story in site.stories:
        story.title = f"Video: {story.title}"
    visit(crawler, 1)
    story = site.publish()
    story.title = "Video: " * is_the_sites + story.title
    visit(crawler, 2, 21, 24 * 6)
    assert revisions(crawler, site) == [1 if is_the_sites else 2] * 3 + [1]


def test_a_label_on_the_few_stories_whose_lastmods_have_moved_is_an_edit(crawler):
    site = Newsroom(8, "/map.xml")

    def list_them(moved):
        times = [story.published_at for story in site.stories]
        times[:moved] = [clock.now(site.zone)] * moved
        urls = "".join(
            f"<url><loc>{site.url(story)}</loc><lastmod>{at.isoformat()}</lastmod></url>"
            for story, at in zip(site.stories, times, strict=True)
        )
        site.routes["/map.xml"] = Reply(f"<urlset>{urls}</urlset>".encode(), "text/xml")

    list_them(0)
    visit(crawler.seeds(site), 0, 1)
    for story in site.stories[:3]:
        story.title = f"Video: {story.title}"
    list_them(3)
    visit(crawler, 2)
    assert revisions(crawler, site) == [2] * 3 + [1] * 5


def test_nor_is_it_where_the_rows_get_it_too(crawler):
    site = Newsroom(5)
    visit(crawler.seeds(site), 0)
    for story in site.stories:
        story.title = f"Valley news: {story.title}"
    visit(crawler, 1, 23)
    assert revisions(crawler, site) == [1] * 5


def test_nor_is_it_where_the_stories_are_looked_at_one_by_one(crawler):
    site = Newsroom(1)
    visit(crawler.seeds(site), 0)
    for _ in range(2):
        site.publish()
        visit(crawler, 0.2)
    dress_headlines(site, "Valley news: {}")
    visit(crawler, 0.55, 0.2, 0.2, 1, 24)
    assert revisions(crawler, site) == [1, 1, 1]


@pytest.mark.parametrize("etags", [True, False])
def test_a_label_that_only_some_headlines_get_is_an_edit(crawler, etags):
    site = Newsroom(5, "/map.xml")
    site.etags = etags
    visit(crawler.seeds(site), 0)
    for story in site.stories[:3]:
        story.title = f"Retracted: {story.title}"
    visit(crawler, 1)
    assert revisions(crawler, site) == [2, 2, 2, 1, 1]


def test_so_is_one_that_a_few_rows_get_at_once(crawler):
    site = Newsroom(6)
    visit(crawler.seeds(site), 0, 1)
    for story in site.stories[:3]:
        story.title = f"Retracted: {story.title}"
    visit(crawler, 2)
    assert revisions(crawler, site) == [2, 2, 2, 1, 1, 1]


@pytest.mark.parametrize("form", ["Retracted: {}", "更正：{}", "{} (corrected)"])
def test_so_is_an_editors_label_on_all_the_stories_that_are_looked_at(crawler, form):
    site = Newsroom(3, "/map.xml")
    visit(crawler.seeds(site), 0)
    dress_headlines(site, form)
    visit(crawler, 1)
    assert revisions(crawler, site) == [2, 2, 2]


def test_a_label_does_not_wait_for_a_look_that_is_days_away(crawler):
    site = Newsroom(1, "/map.xml")
    visit(crawler.seeds(site), 0)
    for revision, (hours, label) in enumerate([(1, "Video"), (22, "Map"), (24 * 6, "Closed")], 2):
        site.stories[0].title = f"{label}: {site.stories[0].title}"
        visit(crawler, hours, 1)
        assert revisions(crawler, site) == [revision]


@pytest.mark.parametrize("is_set_right", [True, False])
@pytest.mark.parametrize("days", [9, 400])
def test_a_clock_that_jumps_ahead_leaves_the_weeks_looks(any_crawler, days, is_set_right):
    site = Newsroom(2)
    visit(any_crawler.seeds(site), 0)
    clock.misset(days=days)
    site.publish()
    visit(any_crawler, 0.1, 1)
    if is_set_right:
        clock.misset()
    for revision, hours in ((2, 24), (3, 24 * 6)):
        for story in site.stories:
            site.correct(story)
            story.revision = revision
        visit(any_crawler, hours)
        assert not faults(any_crawler.table(), [site])


def fix_date(site, moment, under="/"):
    def answer(path, headers):
        reply = Newsroom.answer(site, path, headers)
        date = {"Date": format_datetime(moment, True)} if path.startswith(under) else {}
        return replace(reply, headers=reply.headers | date)

    site.answer = answer


@pytest.mark.parametrize("days", [-2000, 2000])
def test_a_server_whose_clock_jumps_moves_no_look(crawler, days):
    site = Newsroom(2)
    visit(crawler.seeds(site), 0)
    fix_date(site, clock.now() + timedelta(days=days))
    visit(crawler, 1)
    del site.answer
    visit(crawler, 1, 22, 24 * 6)
    assert [site.own_requests(story) for story in site.stories] == [4, 4]


def test_nor_does_a_cache_that_repeats_its_first_date(crawler):
    site = Newsroom(2)
    fix_date(site, clock.now())
    visit(crawler.seeds(site), 0)
    site.correct(site.stories[0])
    visit(crawler, 25)
    assert revisions(crawler, site) == [2, 1]


def test_an_old_story_that_was_cached_when_it_was_new_gets_no_looks(crawler):
    site, then = Newsroom(0), clock.now().replace(microsecond=0) - timedelta(days=20)
    for hours in (3, 2, 1):
        site.publish(then - timedelta(hours=hours))
    fix_date(site, then, under="/a/")
    visit(crawler.seeds(site), 0, 1)
    assert [site.own_requests(story) for story in site.stories] == [1, 1, 1]


def test_a_line_that_the_site_adds_to_every_story_is_in_none(crawler):
    site = Newsroom(12)
    visit(crawler.seeds(site), 0)
    for hours in (1, 23, 2, 24 * 6):
        site.publish().number = 1  # of one page
        site.feet = dict.fromkeys(site.by_path, "<p>The Gazette now has a channel as well.</p>")
        visit(crawler, hours)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize(("days", "is_taken"), [(-2, True), (1, False)])
def test_a_time_that_is_put_right_is_taken_and_one_that_is_moved_up_is_not(crawler, days, is_taken):
    site = Newsroom(3)
    visit(crawler.seeds(site), 0, 1)
    story = site.stories[1]
    times = story.published_at, story.published_at + timedelta(days=days)
    story.published_at = times[1]
    visit(crawler, 25)
    row = next(row for row in crawler.table() if row["url"] == site.url(story))
    assert (row["published_at"], row["revision"]) == (times[is_taken].isoformat(), 1)


def test_a_bare_local_day_does_not_replace_a_time_in_utc(crawler):
    site = Newsroom(0)
    evening = (clock.now(UTC) - timedelta(days=1)).replace(hour=3, minute=20, second=0)
    story = site.publish(evening.replace(microsecond=0))
    for _ in range(3):
        site.publish()
    visit(crawler.seeds(site), 0, 1)
    site.stamp = lambda it: f"<time>{it.published_at - timedelta(hours=8):%B %d, %Y}</time>"
    visit(crawler, 25)
    row = next(row for row in crawler.table() if row["url"] == site.url(story))
    assert row["published_at"] == story.published_at.isoformat()


def test_a_deadline_that_three_notices_move_stays_in_the_fourth(crawler):
    site, line = Newsroom(11), "Applications close on Friday {} January at noon."
    *moved, kept = [story for story in site.stories if story.number % 6][:4]
    for story in (*moved, kept):
        story.paragraphs.append(line.format(15))
    visit(crawler.seeds(site), 0, 1)
    for story in moved:
        story.paragraphs[-1] = line.format(22)
    visit(crawler, 23, 25, 24 * 6)
    bodies = {row["url"]: row["body"] for row in crawler.table()}
    assert bodies[site.url(kept)].endswith(line.format(15))


def test_a_story_keeps_a_fact_that_later_ones_repeat(crawler):
    site, fact = Newsroom(2), "The river is expected to peak at 4.2 metres on Thursday night."
    first = site.stories[-1]
    first.paragraphs.append(fact)
    visit(crawler.seeds(site), 0)
    for _ in range(7):
        site.publish().paragraphs.append(fact)
    visit(crawler, 1, 23, 24 * 6)
    assert fact in next(row["body"] for row in crawler.table() if row["url"] == site.url(first))
