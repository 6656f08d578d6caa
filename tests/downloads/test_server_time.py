"""A wrong clock, the machine's or a server's, costs no date and no kept page."""

import time
from email.utils import formatdate

import pytest

from newscrawler.core.server_time import CheckedClock, machines_jump
from tests.support import clock
from tests.support.server import NOT_FOUND
from tests.support.sites import Blog

DAY = 86400


@pytest.mark.parametrize(
    ("machine", "servers", "reached"),
    [
        (0, [(0, 0)], 0),
        (0, [(400, 0)], 0),
        (0, [(-400, 0)], -400),
        (0, [(400, 0), (0, 0), (-9000, 0)], 0),
        (0, [(-3, 3), (-3, 3)], 0),
        (0, [(0, 3), (0, 3)], 0),
        (400, [(0, 0), (0, 0), (400.5, 0)], 0),
        (-9000, [(0, 0)], 0),
    ],
)
def test_the_clocks_outvote_a_wrong_one(machine, servers, reached):
    """In days from the true time: the machine's clock, and each server's Date and Age."""
    true = time.time()
    clock.misset(days=machine)
    checked = CheckedClock()
    assert checked.surely_reached() is None
    for number, (date, age) in enumerate(servers):
        checked.note(str(number), true + date * DAY, age * DAY)
    assert checked.now() == pytest.approx(true, abs=60)
    assert checked.surely_reached() == pytest.approx(true + reached * DAY, abs=60)


def test_nothing_is_sure_after_a_jump():
    checked = CheckedClock()
    checked.note("a", time.time(), 0)
    clock.misset(days=400)
    assert checked.surely_reached() is None


def with_its_own_clock(site):
    ahead = time.time() - time.monotonic()
    site.date = lambda: formatdate(time.monotonic() + ahead, usegmt=True)
    return site


@pytest.mark.parametrize("installed", ["since", "long before"])
def test_a_machine_that_is_behind_dates_its_stories(crawler, monkeypatch, installed):
    if installed == "long before":
        monkeypatch.setattr("newscrawler.core.server_time._installed_at", lambda: 0)
    site = with_its_own_clock(Blog(3))
    clock.misset(days=-5000)
    crawler.seeds(site).crawl("images=false")
    days = sorted(story.published_at.date().isoformat() for story in site.stories)
    assert sorted(row["published_at"][:10] for row in crawler.lines()) == days


def test_a_machine_that_is_ahead_keeps_its_pages(crawler):
    site = with_its_own_clock(Blog(3))
    crawler.seeds(site).crawl("images=false")
    clock.misset(days=400)
    crawler.crawl("images=false")
    clock.misset(days=-400)
    assert "3 unchanged" in crawler.says("replay", site.host, "--dry-run")


def test_a_link_that_failed_while_the_machine_was_ahead_is_tried_again(crawler):
    site = with_its_own_clock(Blog(3))
    site.routes[site.stories[0].path] = NOT_FOUND
    clock.misset(days=400)
    crawler.seeds(site).crawl("images=false")
    clock.misset()
    site.routes.clear()
    crawler.crawl("images=false")
    assert len(crawler.lines()) == 3


@pytest.mark.parametrize(
    ("lag", "servers", "uptime", "jump"),
    [
        (0, 3 * DAY, 60, 0),
        (0, DAY, 60, 2 * DAY),
        (0, 1, 60, 0),  # a cache repeats its Date
        (0, 3600, 7200, 0),  # less than the machine has been up
        (7200, DAY, 60, 0),  # its Date was stale before
    ],
)
def test_a_stale_date_after_a_reboot_is_no_jump_of_the_machines_clock(lag, servers, uptime, jump):
    before = (0, -lag, 9 * DAY)
    assert machines_jump(before, (3 * DAY, servers - lag, uptime)) == jump
