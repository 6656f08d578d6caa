"""Whatever a list answers for a while, and however it is sorted, no story is missed for good."""

import asyncio
import time
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from random import Random

import pytest

from newscrawler.core.entries import ListPage
from newscrawler.errors import Failed
from newscrawler.storage.links import State
from newscrawler.storage.memories import Floor, SeedMemory
from newscrawler.storage.records import adder, now_text
from newscrawler.storage.schema import articles
from tests.support import clock
from tests.support.archive import story
from tests.support.model import HOUR, ORIGIN, START, Indexed, Paged, entry


def notice(site, path):
    return ListPage(ORIGIN + path, "page", [entry("/help/pages/9001")], None, [], [])


def notice_with_stories(site, path):
    return ListPage(ORIGIN + path, "page", site.entries(site.stories[-3:]), None, [], [])


def home_page(site, path):
    others = site.entries(range(9100, 9130))
    return ListPage(f"{ORIGIN}/", "page", others, f"{ORIGIN}/list/99", [], [], is_detour=True)


def top_page(site, path):
    return site.page("/list/1")


def cut_off(site, path):
    page = site.page(path)
    return replace(page, entries=page.entries[:6], next_page=None, is_cut_off=True)


MISHAPS = [200, 403, 404, 503, notice, notice_with_stories, home_page, top_page, cut_off]


def sort(site, order):
    if order == "oldest":
        site.listed = lambda: site.stories
    elif order == "popular":
        old = len(site.stories)
        site.listed = lambda: Random(1).sample(site.stories[:old], old) + site.stories[old:]
    return site


def missing(site):
    return sorted(set(site.stories) - set(site.collected))


def day(number):
    return datetime.fromtimestamp(START + number * HOUR, UTC).date()


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.slow
def test_a_gap_in_the_news_is_reported_until_it_is_filled(mishap):
    site = Paged(10)
    site.visit()
    site.publish(60)
    site.broken["/list/3"] = mishap
    for _ in range(5):
        site.visit()
    assert site.gaps() == [("unread", "/list/3")]
    site.broken.clear()
    site.visit()
    assert sorted(site.collected) == site.stories
    assert not site.gaps()


@pytest.mark.slow
def test_rows_that_stood_in_for_the_list_leave_no_lasting_gap():
    site = Paged(8)
    site.visit()
    parked = ListPage(f"{ORIGIN}/list/1", "page", site.entries(range(9100, 9108)), None, [], [])
    site.broken["/list/1"] = lambda site, path: parked
    site.visit()
    site.broken.clear()
    site.publish(3)
    for _ in range(2):
        clock.jump(hours=25)
        site.visit()
    assert not missing(site) and not site.gaps()


def test_a_list_whose_links_all_take_another_form_is_read_to_its_end():
    site = Paged(15)
    site.visit()
    site.entries = lambda numbers: [entry(f"/news/{n + 100}", START + n * HOUR) for n in numbers]
    for _ in range(2):
        site.visit()
        clock.jump(hours=25)
    assert 100 in site.collected and not site.gaps()


@pytest.mark.parametrize("page", [1, 3])
@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.slow
def test_a_first_visit_is_made_good_and_goes_no_deeper(mishap, page):
    site = Paged(200)
    site.broken[f"/list/{page}"] = mishap
    for _ in range(4):
        site.visit()
    site.broken.clear()
    clock.jump(hours=2)
    site.visit()
    assert missing(site) in (site.stories[:140], site.stories[:150])
    assert not site.gaps()
    assert site.visit() == ["/list/1"]


def test_a_first_visit_that_fails_halfway_reads_on_as_far_as_it_meant_to():
    site = Paged(100)
    site.broken["/list/3"] = 503
    site.visit()
    site.broken.clear()
    site.publish(20)
    site.visit()
    assert sorted(site.collected) == site.stories[50:]


@pytest.mark.parametrize("transactions", [4, 9, 14])
def test_a_first_visit_that_is_killed_is_made_good(transactions):
    site = Paged(100)
    site.visit(killed_after=transactions)
    assert len(site.collected) < 50
    site.visit()
    assert set(site.collected) == set(site.stories[50:])


def test_a_challenge_at_first_does_not_turn_a_section_into_the_whole_site():
    site = Indexed(100)
    site.seed_path, site.broken["/sport/"] = "/sport/", 200
    site.visit()
    assert not (site.collected or site.readable)
    for _ in range(2):
        clock.jump(hours=4)
        site.visit()
    assert len(site.collected) == 100


@pytest.mark.parametrize("dated", [True, False])
def test_a_long_list_that_is_oldest_first_is_followed_at_its_far_end(dated):
    site = sort(Paged(200, dated), "oldest")
    site.visit()
    assert site.visit() == ["/list/1"]
    for _ in range(2):
        site.publish(15)
        clock.jump(hours=1)
        assert len(site.visit()) <= 4
    assert missing(site) == list(range(50, 190))


def by_popularity(site, random, unrest):
    """Each story has its score, and `unrest` of them get another one each day."""
    scores = {}

    def next_day():
        clock.jump(days=1)
        for number in site.stories:
            if number not in scores or random.random() < unrest:
                scores[number] = random.random()

    site.listed = lambda: sorted(site.stories, key=scores.get)
    site.dates_by_clock = True
    next_day()
    return next_day


@pytest.mark.parametrize(("dated", "unrest"), [(True, 0), (True, 0.3), (False, 0), (False, 0.3)])
@pytest.mark.slow
def test_news_are_found_at_any_depth_of_a_list_sorted_by_popularity(dated, unrest):
    site = Paged(300, dated)
    next_day = by_popularity(site, Random(1), unrest)
    assert len(site.visit()) == 5 and site.visit() == ["/list/1"]
    for _ in range(3):
        site.publish(10)
        next_day()
        site.visit()
        assert max(missing(site)) < 300 and site.visit() == ["/list/1"]
    assert len(site.collected) < 200


def by_names(site):
    """Its links have no numbers."""
    names, letters = Random(1).sample(range(10**9), 300), str.maketrans("0123456789", "abcdefghij")
    site.entries = lambda numbers: [
        entry(f"/{str(names[n]).translate(letters)}", None, f"{n}") for n in numbers
    ]
    return site


@pytest.mark.parametrize("are_pages_dated", [True, False])
def test_a_list_with_no_dates_or_numbers_is_swept_though_its_order_stays(are_pages_dated):
    site = by_names(Paged(120, dated=False))
    order = Random(1).sample(site.stories, 120)
    site.listed, site.dates_by_clock, site.dates_pages = lambda: order, True, are_pages_dated
    site.visit()
    for places in ([90] * are_pages_dated, [25, 70, 110]):
        clock.jump(days=1)
        for place in places:
            site.publish()
            order.insert(place, site.stories[-1])
        site.visit()
        assert max(missing(site)) < 120 and len(site.collected) < 60


def test_a_list_whose_stories_own_dates_are_newest_first_is_not_swept():
    site = by_names(Paged(120, dated=False))
    site.dates_pages = True
    site.visit()
    clock.jump(days=1)
    assert len(site.visit()) == 5


def test_a_sweep_goes_on_behind_a_page_whose_rows_have_all_passed():
    site = Paged(100)
    order = Random(1).sample(site.stories, 100)
    site.listed, site.dates_by_clock = lambda: order, True
    site.visit()
    clock.jump(days=1)
    site.publish()
    order.append(100)
    site.page = lambda path: replace(
        page := Paged.page(site, path),
        entries=site.entries(order[15:25]) if path == "/list/8" else page.entries,
    )
    site.visit()
    assert 100 in site.collected


@pytest.mark.parametrize("seed", range(4))
def test_a_list_with_no_dates_or_numbers_is_swept_once_its_rows_change_places(seed):
    site = by_names(Paged(200, dated=False))
    next_day, collect = by_popularity(site, Random(seed), 0.5), site.collect

    async def collect_unless_too_old(seed, queued):
        is_too_old = queued.since and int(queued.link.title) < 200
        return State.SKIPPED if is_too_old else await collect(seed, queued)

    site.collect = collect_unless_too_old
    for news in (0, 10, 10, 10):
        site.publish(news)
        next_day()
        site.visit()
    assert max(missing(site)) < 200 and len(site.collected) < 180


def test_a_sweep_goes_on_the_next_day_and_finds_what_is_backdated_on_its_next_round():
    site = sort(Paged(700), "oldest")
    site.stories.remove(650)
    site.visit()
    pages = []
    for number in range(4):
        site.stories = sorted({*site.stories, 650 if number == 2 else 0})
        clock.jump(days=1)
        pages.append(len(site.visit()))
    assert missing(site) == [number for number in range(50, 690) if number != 650]
    assert max(pages) <= 5 + 50 + 1


@pytest.mark.parametrize("dated", [True, False])
def test_a_list_that_is_newest_first_is_not_swept_for_its_suggestions(dated):
    site, random = Paged(300, dated), Random(1)

    def page(path):
        site.below = random.sample(range(300), 4)
        return Paged.page(site, path)

    site.page = page
    site.visit()
    clock.jump(days=1)
    assert len(site.visit()) <= 7


def test_a_list_is_read_deep_once_a_day_though_its_top_is_unchanged():
    site = Paged(200)
    site.stories.remove(165)
    site.visit()
    site.stories.insert(165, 165)
    assert site.visit() == ["/list/1"]
    clock.jump(days=1)
    assert len(site.visit()) == 5
    assert sorted(site.collected) == site.stories[149:]
    assert site.visit() == ["/list/1"]


@pytest.mark.parametrize("is_upgraded", [True, False])
def test_a_pager_that_is_found_late_does_not_lead_through_the_whole_archive(is_upgraded):
    site = Paged(300, dated=False)
    site.broken["/list/1"] = lambda site, path: replace(site.page(path), next_page=None)
    site.visit()
    if is_upgraded:
        site.remember(SeedMemory(Floor()))
    site.broken.clear()
    for _ in range(3):
        site.publish(3)
        site.visit()
        clock.jump(days=1)
    assert 240 <= min(site.collected) <= 253
    assert missing(site) == site.stories[: min(site.collected)]


class Feed(Paged):
    def page(self, path):
        page = super().page(path)
        return replace(page, kind="feed", next_page=None, older_page=page.next_page)


@pytest.mark.parametrize("news", [9, 10, 25])
def test_a_feed_is_paged_only_as_far_as_it_has_overflowed(news):
    site = Feed(100)
    assert site.visit() == ["/list/1"]
    site.publish(news)
    assert len(site.visit()) == news // 10 + 1
    assert sorted(site.collected) == site.stories[90:]
    assert not site.gaps()


@pytest.mark.parametrize("kind", ["paged", "feed", "page"])
def test_a_pinned_row_hides_no_overflow(kind):
    def page(path):
        own = Feed.page(site, path)
        own.entries.insert(0, entry("/story/95", START + 95 * HOUR))
        return own if kind == "paged" else replace(own, kind=kind, older_page=None)

    site = Feed(100)
    site.stories.remove(95)
    site.page = page
    for news in (0, 0, 9, 25):
        assert not site.gaps()
        site.publish(news)
        site.visit()
    assert (set(site.stories[90:]) <= set(site.collected)) == (kind == "paged") != bool(site.gaps())


def test_a_feed_that_repeats_itself_under_new_links_is_not_paged_on():
    site, tokens = Feed(3), count()

    def page(path):
        rows = [entry(f"/r{next(tokens)}x/{n}", START + n, f"Story {n}") for n in site.stories]
        older = f"{ORIGIN}/list/{len(site.requests) + 1}"
        return ListPage(ORIGIN + path, "feed", rows, None, [], [], older_page=older)

    site.page = page
    site.visit()
    assert site.visit() == ["/list/1", "/list/2", "/list/3"]


@pytest.mark.parametrize(
    ("kind", "gap"), [("feed", "overflow"), ("sitemap", "overflow"), ("page", "no_pager")]
)
def test_a_list_with_no_older_pages_reports_that_it_has_overflowed(kind, gap):
    site = Paged(100)
    site.page = lambda path: replace(Paged.page(site, path), kind=kind, next_page=None)
    for news, gaps in ((0, []), (9, []), (15, [(gap, "/list/1")])):
        site.publish(news)
        site.visit()
        assert site.gaps() == gaps
    clock.jump(days=31)
    site.visit()
    assert not site.gaps()


@pytest.mark.parametrize("skew", [20 * 24, -20 * 24])
def test_a_sitemap_gives_its_new_entries_whatever_their_dates(skew):
    site, now = Indexed(170), time.time()
    site.entries = lambda numbers: [
        entry(f"/story/{n}", now + (n - 170 + (skew if (n < 170) == (skew > 0) else 0)) * HOUR)
        for n in numbers
    ]
    site.visit()
    site.publish(5)
    site.visit()
    assert sorted(site.collected) == site.stories[70:]


@pytest.mark.slow
def test_a_dead_link_is_tried_daily_for_two_weeks_while_it_is_listed():
    site = Paged(300)
    site.broken_stories = {50: 404, 295: 404, 296: 503}
    site.visit(max_pages=0)
    for day in range(20):
        clock.jump(days=1)
        before = len(site.tried)
        site.visit()
        site.visit()
        assert day >= 14 or {295, 296} <= set(site.tried[before:])
    assert 15 <= site.tried.count(295) <= 17
    assert site.tried.count(50) == 3


def test_only_so_many_dead_links_are_tried_again(monkeypatch):
    monkeypatch.setattr("newscrawler.frontier.visit.MAX_RELISTED", 20)
    site = Indexed(70)
    site.broken_stories = dict.fromkeys(site.stories, 404)
    site.visit(max_pages=0)
    for _ in range(4):
        site.tried.clear()
        clock.jump(days=1)
        site.visit()
    assert len(site.tried) == 20


@pytest.mark.parametrize("kind", [Paged, Indexed])
@pytest.mark.parametrize("is_followed", [True, False])
def test_until_takes_its_days_and_leaves_the_news_to_ordinary_visits(kind, is_followed):
    site = kind(600)
    if is_followed:
        site.visit()
        site.publish(30)
    before = len(site.collected)
    site.visit(since=day(150), until=day(200))
    assert set(range(150, 201)) <= set(site.collected[before:]) <= set(range(100, 260))
    site.visit()
    newest = sorted(number for number in site.collected if number > 260)
    assert newest == site.stories[550 if kind is Paged else 500 :]


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    "link",
    ["/story/{n}?sid={t}", "/s;k={t}?id={n}", "/(S({t}))/story/{n}", "/a{t}/story/{n}?b=x{t}"],
)
@pytest.mark.parametrize("news", [2, 14])
@pytest.mark.slow
def test_a_token_in_the_links_costs_no_second_request(link, dated, news):
    site, random = Paged(100, dated), Random(1)
    site.entries = lambda numbers: [
        entry(link.format(n=n, t=f"f{random.getrandbits(90):x}"), e.time, f"Story {n}")
        for n, e in zip(numbers, Paged.entries(site, numbers), strict=True)
    ]
    for _ in range(3):
        site.visit()
        site.publish(news)
    site.visit()
    assert sorted(set(site.collected)) == site.stories[50:]
    assert len(site.collected) == len(site.stories[50:])
    assert site.visit() == ["/list/1"]


class Sessions(Paged):
    """Its top page opens a session, whose token its pager hands on. Older ones have expired."""

    rows_have_it = is_per_page = False
    token = 0

    def page(self, path):
        path, _, given = path.partition("?s=")
        self.token += not given or self.is_per_page
        token = f"?s={Random(self.token).getrandbits(64):x}f"
        if given and not self.is_per_page and token != f"?s={given}":
            return replace(Paged.page(self, "/list/1"), next_page=None)
        if status := self.broken.get(path):
            raise Failed(f"HTTP {status}", status, transient=True)
        page = super().page(path)
        tail = token * bool(given and self.rows_have_it)
        rows = [
            entry(e.link.url.removeprefix(ORIGIN) + tail, e.time, e.link.url) for e in page.entries
        ]
        onward = page.next_page and page.next_page + token
        return replace(page, url=page.url + token * bool(given), entries=rows, next_page=onward)


@pytest.mark.parametrize("is_per_page", [True, False])
@pytest.mark.parametrize("news", [0, 1, 14])
def test_a_token_that_only_the_pager_hands_on_costs_no_second_request(news, is_per_page):
    site = Sessions(100, dated=False)
    site.rows_have_it, site.is_per_page = True, is_per_page
    for _ in range(3):
        site.visit()
        site.publish(news)
        clock.jump(days=1)
    assert len(site.visit()) <= 6
    assert sorted(site.collected) == site.stories[50:]


def test_a_list_page_that_fails_is_one_failure_whatever_its_token():
    site = Sessions(10)
    site.publish(10)
    site.visit()
    site.publish(40)
    site.broken["/list/3"] = 503
    for _ in range(4):
        site.visit()
    assert site.recorded_failures() == ["/list/3"]
    site.broken.clear()
    site.visit()
    assert not (missing(site) or site.recorded_failures())


def test_the_far_end_of_a_list_is_asked_for_with_todays_token():
    site = sort(Sessions(200), "oldest")
    site.visit()
    site.publish(15)
    clock.jump(hours=1)
    site.visit()
    assert max(missing(site)) < 200


def test_a_cursor_is_not_taken_for_a_token():
    site = Paged(100)

    def page(path):
        page = Paged.page(site, path.partition("?")[0])
        cursor = f"?after={int(page.entries[-1].time)}"
        return replace(page, next_page=page.next_page and page.next_page + cursor)

    site.page = page
    for news in (0, 3, 14):
        site.publish(news)
        site.visit()
    assert not site.memory().tokens


@pytest.mark.parametrize("dated", [True, False])
def test_a_parameter_that_is_the_id_is_kept_though_the_titles_come_back(dated):
    site = Paged(4)
    site.entries = lambda numbers: [
        entry(f"/column-{n % 4}?id={n}", START + n // 4 * 24 * HOUR if dated else None, f"{n % 4}")
        for n in numbers
    ]
    site.listed = lambda: site.stories[:-5:-1]
    for _ in range(3):
        site.visit()
        site.publish(4)
    assert sorted(site.collected) == list(range(12))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_calm_days_after_a_week_of_mishaps_and_kills_leave_no_story_out(seed):
    random = Random(seed)
    site = Paged(random.randint(4, 50), dated=random.random() < 0.7)
    sort(site, order := random.choice(["newest", "newest", "oldest", "popular"]))
    old, site.dates_by_clock = set(site.stories), True
    for _ in range(7):
        site.broken = {f"/list/{random.randint(1, 6)}": random.choice(MISHAPS) for _ in range(2)}
        for _ in range(random.choice([1, 1, 4])):
            site.visit(killed_after=random.choice([None, None, random.randint(2, 25)]))
        # A first visit's five pages are all that it owes: news wait until it has a foothold,
        # and on a list in no order until it has seen the end.
        taken = set(site.collected)
        if old <= taken if order == "popular" else taken.intersection(site.listed()[3:-3]):
            site.publish(random.choice([0, 3, 12, 35]))
        clock.jump(hours=random.choice([1, 5, 30]))
    site.broken = {}
    for _ in range(3):
        site.visit()
        clock.jump(days=1)
    site.visit()
    assert not missing(site)
    assert not site.gaps()
    assert site.visit() == ["/list/1"]


def test_a_stale_copy_of_a_feed_is_no_overflow():
    site = Feed(100)
    site.page = lambda path: replace(Feed.page(site, path), older_page=None)
    stale = site.page("/list/1")
    for news in (0, 6, 6):
        site.publish(news)
        site.visit()
    site.broken["/list/1"] = lambda site, path: stale
    site.visit()
    site.broken.clear()
    site.visit()
    assert not site.gaps()


@pytest.mark.parametrize("was_empty", [True, False])
def test_a_sitemap_that_was_empty_or_is_cut_off_has_not_overflowed(was_empty):
    site = Paged(3)
    site.page = lambda path: replace(Paged.page(site, path), kind="sitemap", next_page=None)
    site.visit()
    if was_empty:  # as one of the last two days' news is after a weekend
        site.broken["/list/1"] = lambda site, path: replace(site.page(path), entries=[])
        site.visit()
        site.broken.clear()
        site.publish(10)
    else:
        site.broken["/list/1"] = cut_off
        site.publish(7)
    site.visit()
    site.broken.clear()
    site.visit()
    assert not site.gaps() and not missing(site)


@pytest.mark.parametrize(("kind", "first"), [(Paged, 50), (Feed, 80)])
def test_a_stale_second_page_is_not_taken_for_known_ground(kind, first):
    site = kind(100)
    site.visit()
    stale = site.page("/list/2")
    site.broken["/list/2"] = lambda site, path: stale
    site.publish(16)
    for _ in range(2):
        site.visit()
        # The feed's old rows were never read, so it is the next page that gives the copy away.
        assert site.gaps() == [("unread", "/list/2" if kind is Paged else "/list/3")]
    site.broken.clear()
    site.publish(60)
    site.visit()
    assert missing(site) == site.stories[:first] and not site.gaps()


def test_a_top_page_whose_rows_were_all_withdrawn_is_missed_for_a_day():
    site = Paged(100)
    site.visit()
    site.publish(10)
    del site.stories[90:100]
    for _ in range(3):
        site.visit()
        site.publish(10)
        clock.jump(hours=13)
    assert not site.gaps()


@pytest.mark.parametrize(("kind", "first"), [(Paged, 50), (Feed, 100)])
def test_a_first_visit_that_comes_late_takes_what_appeared_meanwhile(kind, first):
    site = kind(100)
    site.dates_by_clock, site.broken["/list/1"] = True, 403
    site.visit()
    site.publish(65)
    clock.jump(hours=20)
    site.broken.clear()
    site.visit()
    assert set(site.stories[first:]) <= set(site.collected) <= set(site.stories[first - 10 :])
    assert not site.gaps()


@pytest.mark.parametrize("kind", [Paged, Feed])
def test_a_rebuilt_archive_is_continued_from_its_last_story(kind):
    site = kind(100)
    site.dates_by_clock = True
    stored = story(seed_url=ORIGIN + site.seed_path, stored_at=now_text())
    asyncio.run(site.write(adder(articles), stored))
    site.publish(65)
    clock.jump(hours=20)
    site.visit()
    assert set(site.stories[100:]) <= set(site.collected) and not site.gaps()


@pytest.mark.parametrize("mishap", [200, 403, 503, cut_off])
def test_a_page_at_which_a_sweep_is_stopped_is_a_gap(mishap):
    site = sort(Paged(90), "popular")
    site.dates_by_clock = True
    site.visit()
    site.publish(3)
    site.broken["/list/8"] = mishap
    for gaps in ([("unread", "/list/8")], []):
        clock.jump(hours=25)
        site.visit()
        assert site.gaps() == gaps
        site.broken.clear()
    assert set(site.stories[-3:]) <= set(site.collected)


def test_a_late_first_visit_pages_a_young_feed_no_further_than_its_news():
    site = Feed(0)
    site.dates_by_clock, site.broken = True, {"/list/1": 403, "/list/4": 404}
    site.page = lambda path: replace(
        Feed.page(site, path), older_page=f"{ORIGIN}/list/{int(path[-1]) + 1}"
    )
    site.publish(10)
    clock.jump(hours=1)
    site.visit()
    site.publish(15)
    clock.jump(hours=1)
    del site.broken["/list/1"]
    site.visit()
    assert set(site.stories[10:]) <= set(site.collected) and not site.gaps()


def test_the_daily_reading_covers_all_the_rows_that_came_since_the_last():
    site = Paged(100)
    site.visit()
    site.publish(90)
    # Withdrawn while page 7 is on its way, so that its first row slips up to page 6.
    site.broken["/list/7"] = lambda site, path: site.stories.pop() and site.page(path)
    site.visit()
    site.broken.clear()
    for pages in (11, 5):
        clock.jump(hours=25)
        assert len(site.visit()) <= pages
    assert missing(site) == site.stories[:50]


def test_a_gap_at_a_lists_end_closes_when_the_list_has_grown_past_it():
    site = Paged(20)
    site.repeats_last_page, site.broken = True, {"/list/3": 200}
    site.visit()
    site.publish(3)
    site.broken = {"/list/4": 200}
    for _ in range(2):
        clock.jump(hours=1)
        site.visit()
    assert not (missing(site) or site.gaps())


def test_news_that_a_look_at_the_lists_end_runs_into_leave_no_hole():
    site = Paged(15)
    site.dates_by_clock = True
    site.visit()
    stale = site.page("/list/1")
    site.broken["/list/1"] = lambda site, path: stale
    site.publish(100)
    for hours in (1, 1, 25, 25):
        clock.jump(hours=hours)
        site.visit()
        site.broken.clear()
    assert not (missing(site) or site.gaps())


def test_the_older_pages_of_a_feed_that_has_overflowed_are_read_again_the_next_day():
    site = Feed(8)
    site.dates_by_clock = True
    site.visit()
    site.publish(4)
    stale = site.page("/list/2")
    site.publish(17)
    site.broken["/list/2"] = lambda site, path: stale
    site.visit()
    site.broken = {}
    for _ in range(3):
        clock.jump(hours=25)
        asked = site.visit()
    assert not missing(site)
    assert asked == ["/list/1"]


def test_a_pager_that_is_known_to_point_past_its_end_leaves_no_gap_at_a_full_page():
    site = sort(Paged(15), "oldest")
    site.repeats_last_page, site.broken = True, {"/list/3": 404, "/list/4": 404}
    site.visit()
    site.publish(15)
    del site.broken["/list/3"]
    clock.jump(hours=1)
    assert "/list/4" in site.visit() and not site.gaps()


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("past_the_end", [404, 200, "last page", "no more"])
@pytest.mark.parametrize("stories", [34, 40, 50, 124])
def test_an_oldest_first_list_whose_pager_overshoots_has_its_last_page_read_again(
    stories, past_the_end, dated
):
    site = sort(Paged(stories, dated), "oldest")
    page, site.dates_by_clock = site.page, True

    def with_endless_pager(path):
        number = int(path.rpartition("/")[2])
        if (number - 1) * 10 < len(site.stories) or past_the_end == "last page":
            return replace(page(path), next_page=f"{ORIGIN}/list/{number + 1}")
        if past_the_end == 404:
            raise Failed("HTTP 404", 404)
        return ListPage(ORIGIN + path, "page", [], None, [], [], is_past_end=past_the_end != 200)

    site.page = with_endless_pager
    for _ in range(2):
        site.visit()
    for _ in range(12):
        clock.jump(hours=1)
        site.publish(3)
        assert len(site.visit()) <= 5
        assert set(site.stories[stories:]) <= set(site.collected)


@pytest.mark.parametrize("dated", [True, False])
def test_an_oldest_first_list_that_has_shrunk_is_followed_at_its_new_end(dated):
    site = sort(Paged(120, dated), "oldest")
    site.dates_by_clock = True
    site.visit()
    del site.stories[:60]
    site.broken = {f"/list/{number}": 404 for number in range(8, 14)}
    for _ in range(4):
        clock.jump(hours=1)
        site.publish(2)
        requests = site.visit()
    assert set(range(120, 128)) <= set(site.collected)
    assert requests == ["/list/1", "/list/7"] and not site.gaps()


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("calm_visits", [1, 5])
@pytest.mark.parametrize("news", [1, 4, 12])
def test_an_oldest_first_list_that_shrank_to_one_page_grows_again_with_no_gap(
    dated, calm_visits, news
):
    site = sort(Paged(35, dated), "oldest")
    site.dates_by_clock = True

    def page(path):
        if (int(path.rpartition("/")[2]) - 1) * 10 >= len(site.stories):
            raise Failed("HTTP 404", 404)
        return Paged.page(site, path)

    site.page = page
    site.visit()
    del site.stories[:-7]
    for added in [0] * calm_visits + [news] * 6:
        clock.jump(hours=1)
        site.publish(added)
        site.visit()
        assert not (site.gaps() or missing(site))


def test_an_index_whose_lastmods_never_move_has_its_unread_files_read_in_turn():
    site = Indexed(420)
    site.dates_by_clock = True

    def by_section(path):
        if path == "/index.xml":
            listed = [entry(f"/part-{number}.xml", START) for number in range(7)]
            return ListPage(ORIGIN + path, "sitemap", [], None, [], listed)
        own = site.stories[int(path.removeprefix("/part-").removesuffix(".xml")) :: 7]
        return ListPage(ORIGIN + path, "sitemap", site.entries(own), None, [], [])

    site.page = by_section
    assert len(site.visit()) < 8
    for _ in range(3):
        clock.jump(hours=1)
        site.publish(7)
        site.visit()
    assert set(range(420, 441)) <= set(site.collected)


@pytest.mark.parametrize("pauses", [[25], [7, 7, 7, 4]])
@pytest.mark.parametrize("answer", [404, top_page])
def test_no_page_behind_a_full_last_one_is_a_gap_for_a_day_and_no_longer(answer, pauses):
    site = Paged(20)
    site.repeats_last_page, site.broken = True, {"/list/3": answer}
    site.visit()
    for hours in pauses:
        assert site.gaps()
        clock.jump(hours=hours)
        site.visit()
    assert not site.gaps()


@pytest.mark.parametrize("count", [10, 200])
def test_a_feed_whose_links_all_take_another_form_is_not_paged_to_its_end(count):
    site = Feed(count)
    site.repeats_last_page, site.broken = True, {f"/list/{count // 10 + 1}": 404}
    site.visit()
    site.entries = lambda numbers: [entry(f"/story/{n}?new", START + n * HOUR) for n in numbers]
    site.collect = lambda *_: asyncio.sleep(0, State.DONE)
    for hours in (1, 13, 13):
        clock.jump(hours=hours)
        assert len(site.visit()) <= 5
    assert not site.gaps()
