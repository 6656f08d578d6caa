from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.core.entries import ListPage
from newscrawler.frontier import children
from newscrawler.storage.memories import Source
from tests.support import clock
from tests.support.model import HOUR, ORIGIN, START, Indexed, entry


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("lastmods", [True, False])
def test_a_first_visit_takes_the_newest_100_and_later_ones_only_news(dated, lastmods):
    site = Indexed(1790, dated)
    site.lastmods = lastmods
    requests = site.visit()
    assert len(requests) <= 11
    assert "/tag-sitemap.xml" not in requests
    assert sorted(site.collected) == site.stories[-100:]

    for news in (0, 5, 130, 0):
        site.publish(news)
        assert len(site.visit()) <= 15
    assert sorted(site.collected) == site.stories[1690:]


def test_a_child_is_polled_while_its_index_stays_the_same():
    site = Indexed(130)
    site.lastmods = False
    site.visit()
    site.publish(2)
    site.visit()
    assert site.collected[-2:] == [131, 130]


def test_a_backfill_takes_what_the_first_visit_left():
    site = Indexed(600)
    site.visit()
    since = datetime.fromtimestamp(START + 300 * HOUR, UTC).date()
    assert "/part-1.xml" not in site.visit(since=since)
    assert set(range(300, 600)) <= set(site.collected) <= set(range(250, 600))
    site.visit(max_pages=0)
    assert sorted(site.collected) == site.stories


def test_max_pages_counts_twenty_entries_and_leaves_other_news_to_the_next_run():
    site = Indexed(100)
    site.visit(max_pages=2)
    site.publish(70)
    site.visit(max_pages=1)
    assert sorted(site.collected) == [*range(60, 100), *range(150, 170)]
    site.visit()
    assert sorted(site.collected) == site.stories[60:]


def test_a_backfill_asks_again_only_for_the_child_that_failed():
    site = Indexed(1800)
    site.broken["/part-7.xml"] = 503
    site.visit(max_pages=0)
    site.broken.clear()
    assert len(site.visit()) < 15
    assert sorted(site.collected) == site.stories


@pytest.mark.parametrize("trouble", [200, 503])
def test_a_child_that_fails_on_the_first_visit_does_not_lift_its_limit(trouble):
    site = Indexed(120)
    site.broken["/part-0.xml"] = trouble
    site.visit()
    site.broken.clear()
    site.visit()
    assert sorted(site.collected) == site.stories[-100:]
    assert "/part-0.xml" in site.failures


@pytest.mark.parametrize("max_pages", [None, 0])
def test_a_section_is_told_from_the_site_whichever_file_comes_first(max_pages):
    site = Indexed(180)
    site.seed_path, site.broken["/sport/"] = "/sport/", 200
    site.entries = lambda numbers: [
        entry(f"/{'sport' if n < 30 else 'city'}/{n}", START + n * HOUR) for n in numbers
    ]
    site.visit(max_pages)
    assert sorted(site.collected) == site.stories[:30]


def test_an_index_whose_children_all_fail_is_not_readable():
    site = Indexed(10)
    site.broken["/part-0.xml"] = 403
    site.visit()
    assert not site.readable


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        *((name, False) for name in ("post_tag-sitemap", "wp-sitemap-users-1", "sitemap-pages")),
        *((name, True) for name in ("post-sitemap2", "sitemap-page-2", "category-politics")),
    ],
)
def test_sitemaps_of_tags_and_authors_are_left_out(name, wanted):
    assert (len(children.of_stories([entry("/news.xml"), entry(f"/{name}.xml")])) == 2) is wanted


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.booleans(),
    st.booleans(),
    st.integers(0, 30),
    st.lists(st.tuples(st.integers(0, 90), st.none() | st.integers(0, 20)), max_size=4),
)
@pytest.mark.slow
def test_no_run_of_news_and_kills_loses_a_story_of_a_full_backfill(dated, lastmods, cut, runs):
    site = Indexed(200, dated)
    site.lastmods = lastmods
    site.visit(max_pages=0, killed_after=cut)
    if not site.collected:
        site.visit(max_pages=0)
    for news, killed_after in runs:
        site.publish(news)
        site.visit(killed_after=killed_after)
    site.visit()
    assert sorted(set(site.collected)) == site.stories


def cut_off(site, path):
    page = site.page(path)
    return replace(page, entries=page.entries[:5], sitemaps=page.sitemaps[:2], is_cut_off=True)


@pytest.mark.parametrize("trouble", [200, 403, 404, 503, cut_off])
def test_a_sitemap_that_cannot_be_read_is_a_gap_until_it_can(trouble):
    site = Indexed(110)
    site.visit()
    site.publish(20)
    site.broken["/part-2.xml"] = trouble
    for _ in range(2):
        site.visit()
        assert site.gaps() == [("unread", "/part-2.xml")]
    site.broken.clear()
    site.visit()
    assert sorted(site.collected) == site.stories[10:] and not site.gaps()


@pytest.mark.parametrize(("trouble", "days"), [(404, 0), (503, 31)])
def test_a_sitemap_that_never_works_is_no_gap_for_ever(trouble, days):
    site = Indexed(110)
    site.broken["/part-0.xml"] = trouble
    site.visit()
    clock.jump(days=days)
    site.visit()
    assert not site.gaps()


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    ("path", "trouble"), [("/part-9.xml", 200), ("/part-9.xml", cut_off), ("/index.xml", cut_off)]
)
def test_a_first_visit_is_made_good_and_takes_no_archive(path, trouble, dated):
    site = Indexed(590, dated)
    site.broken[path] = trouble
    site.visit()
    taken = set(site.collected)
    site.broken.clear()
    site.publish(3)
    site.visit()
    assert set(site.collected) - taken == set(site.stories[-100:]) - taken
    assert not site.gaps()


def test_a_file_that_is_added_gives_its_entries_whatever_their_dates():
    site = Indexed(240)
    site.visit()
    site.publish(5)
    site._times |= dict.fromkeys(site.stories[-5:], START)
    site.visit()
    assert sorted(site.collected) == site.stories[140:]


def test_undated_files_are_compared_in_one_order_however_they_were_loaded():
    files = [Source(f"/part-{n}.xml", str(n), position=n) for n in range(4)]
    assert children.likeliest_first(files[::-1]) == children.likeliest_first(files)


@pytest.mark.parametrize(("per_file", "news"), [(15, 2), (15, 25), (150, 5)])
@pytest.mark.parametrize("lastmod", [START, None])
def test_news_are_found_in_an_unread_file_that_a_purge_has_made_the_last(lastmod, per_file, news):
    site = Indexed(30 * per_file - 5, dated=False)

    def page(path):
        starts = range(0, len(site.stories), per_file)
        files = {f"/part-{at}.xml": site.stories[at : at + per_file] for at in starts}
        listed = [entry(name, lastmod) for name in files if path == site.seed_path]
        return ListPage(
            ORIGIN + path, "sitemap", site.entries(files.get(path, [])), None, [], listed
        )

    site.page = page
    site.visit()
    del site.stories[: 14 * per_file + 3]
    site.publish(news)
    for _ in range(5):
        site.visit()
    assert set(site.stories[-news:]) <= set(site.collected)
