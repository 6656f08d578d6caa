"""A week of random mishaps and kills, after which the archive is whole and right."""

import os

import pytest

from tests.support.newsroom import faults, live_through
from tests.support.runner import wait_until

# WEEKS=20 tries more of them, and FIRST_WEEK=500 others.
FIRST_WEEK = int(os.environ.get("FIRST_WEEK", 0))
WEEKS = range(FIRST_WEEK, FIRST_WEEK + int(os.environ.get("WEEKS", 1)))


@pytest.mark.slow
@pytest.mark.parametrize("week", WEEKS)
def test_after_a_bad_week_every_story_is_there_once_and_right(any_crawler, week):
    def crawl(is_killed, sites):
        def requests():
            return sum(len(site.hits) for site in sites)

        if not is_killed:
            assert "Traceback" not in any_crawler.attempt().output
            return
        enough = requests() + 9
        with any_crawler.running() as process:
            wait_until(lambda: requests() >= enough or process.poll() is not None)

    seed = f"{week} {bool(any_crawler.environment.get('MYSQL_HOST'))}"
    sites, most_looks = live_through(any_crawler, seed, crawl)
    rows = any_crawler.table()
    assert not (found := faults(rows, sites)), "\n".join(found)
    assert most_looks <= 5
    assert len(rows) > 30 and any(row["revision"] > 1 for row in rows)
    assert len(any_crawler.table("revisions")) == sum(row["revision"] - 1 for row in rows)
