import itertools
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.model import HOUR, START, Paged


def pages(*numbers):
    return [f"/list/{number}" for number in numbers]


@pytest.mark.parametrize("dated", [True, False])
def test_later_visits_stop_at_known_links_and_never_go_older(dated):
    site = Paged(200, dated)
    assert site.visit() == pages(1, 2, 3, 4, 5)
    assert site.visit() == pages(1)
    site.publish(25)
    assert site.visit() == pages(1, 2, 3, 4)
    assert sorted(site.collected) == list(range(150, 225))


@pytest.mark.parametrize("news", [1, 3, 9, 10, 14])
def test_one_page_read_at_first_stays_the_floor(news):
    site = Paged(100, dated=False)
    site.visit(max_pages=1)
    for _ in range(2):
        site.publish(news)
        site.visit()
    assert sorted(site.collected) == site.stories[90:]


@pytest.mark.parametrize("place", ["above", "below"])
def test_pinned_stories_do_not_end_a_visit(place):
    site = Paged(200)
    setattr(site, place, [3, 2, 1, 0])
    site.visit()
    site.publish(35)
    site.visit()
    assert sorted(site.collected) == [0, 1, 2, 3, *range(150, 235)]


def test_a_pager_that_repeats_itself_ends_the_walk():
    site = Paged(25)
    site.repeats_last_page = True
    assert site.visit(max_pages=0) == pages(1, 2, 3, 4)
    assert sorted(site.collected) == site.stories


class Featuring(Paged):
    """Its top page also shows all the stories of the second."""

    def page(self, path):
        page = super().page(path)
        if path == "/list/1":
            page.entries += super().page("/list/2").entries
        return page


def test_a_page_whose_rows_were_all_featured_on_top_does_not_end_the_walk():
    site = Featuring(45)
    assert site.visit() == pages(1, 2, 3, 4, 5)
    assert sorted(site.collected) == site.stories
    site.publish(35)
    site.visit()
    assert sorted(site.collected) == site.stories
    assert not site.gaps()


def test_a_backfill_goes_on_where_it_was_cut_short():
    site = Paged(100)
    site.broken["/list/7"] = 503
    site.visit(max_pages=0)
    assert site.readable
    site.broken.clear()
    assert site.visit() == pages(1, 7, 8, 9, 10)
    assert site.visit() == pages(1)
    assert sorted(site.collected) == site.stories


def test_a_gap_is_filled_although_the_top_page_is_known_and_unchanged():
    site = Paged(30)
    site.visit()
    site.publish(40)
    site.broken["/list/2"] = 503
    site.visit()
    site.broken.clear()
    site.visit()
    assert sorted(site.collected) == site.stories


@pytest.mark.parametrize("hiccup", [200, 404])
def test_a_page_that_is_empty_or_missing_for_a_while_is_not_the_end(hiccup):
    site = Paged(100)
    site.broken["/list/4"] = hiccup
    site.visit(max_pages=0)
    assert "/list/4" in site.failures
    site.broken.clear()
    site.visit()
    site.publish(40)
    site.broken["/list/2"] = hiccup
    site.visit()
    site.broken.clear()
    site.visit()
    assert sorted(site.collected) == site.stories


def test_a_page_past_the_end_is_asked_for_three_times():
    site = Paged(30)
    site.repeats_last_page, site.broken["/list/4"] = True, 404
    asked = [site.visit(), site.visit(), site.visit(), site.visit()]
    assert asked == [pages(1, 2, 3, 4), pages(1, 4), pages(1, 4), pages(1)]


@pytest.mark.parametrize("max_pages", [None, 0])
def test_suggestions_that_change_on_every_page_do_not_lead_a_visit_on(max_pages):
    site, elsewhere = Paged(300, dated=False), itertools.count(10_000)

    def page(path):
        site.below = [next(elsewhere) for _ in range(4)]
        return Paged.page(site, path)

    site.page = page
    site.visit(max_pages)
    oldest = min(site.collected)
    site.publish(12)
    assert len(site.visit()) <= 5
    assert sorted(number for number in site.collected if number < 10_000) == site.stories[oldest:]


def test_a_backfill_tries_failed_stories_again_but_not_missing_ones():
    site = Paged(10)
    site.broken_stories = {3: 403, 4: 404}
    site.visit()
    site.broken_stories = {}
    site.visit()
    assert len(site.tried) == 10
    site.visit(max_pages=0)
    assert site.tried[10:] == [3]


def test_one_blank_answer_does_not_turn_a_section_into_the_whole_site():
    site = Paged(10)
    site.visit()
    site.broken["/list/1"] = 200
    assert [site.visit() for _ in range(4)] == [pages(1)] * 4
    assert not site.readable


def test_a_limited_run_leaves_the_rest_of_the_news_to_the_next():
    site = Paged(30)
    site.visit()
    site.publish(40)
    assert site.visit(max_pages=1) == pages(1)
    site.visit()
    assert sorted(site.collected) == site.stories


def test_since_ends_the_walk_whatever_is_pinned():
    site = Paged(500)
    site.above, site.below = [0], [1]
    since = datetime.fromtimestamp(START + 400 * HOUR, UTC).date()
    assert len(site.visit(since=since)) < 17
    assert set(range(400, 500)) <= set(site.collected) <= set(range(350, 500))


RUNS = st.tuples(
    st.integers(0, 45),
    st.none() | st.integers(0, 25),
    st.none() | st.integers(1, 6),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.booleans(), st.sampled_from([None, 0, 2]), st.lists(RUNS, max_size=5))
@pytest.mark.slow
def test_no_run_of_news_kills_and_errors_loses_a_story_or_goes_older(dated, max_pages, runs):
    site = Paged(90, dated)
    site.visit(max_pages)
    oldest = min(site.collected)
    for news, killed_after, broken in runs:
        site.publish(news)
        site.broken = {f"/list/{broken}": 500}
        site.visit(killed_after=killed_after)
    site.broken = {}
    site.visit()
    assert sorted(set(site.collected)) == site.stories[oldest:]
    assert site.visit() == pages(1)
