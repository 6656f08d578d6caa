"""A whole repair, under a watch that is never restarted."""

import json

import pytest

from tests.support.misread import RULE, Redesigned, assert_all_right
from tests.support.warm import hurry_until


@pytest.mark.slow
def test_a_redesign_is_noticed_ruled_and_replayed(any_crawler):
    site = Redesigned(15)

    def seed():
        [report] = json.loads(any_crawler.run("status", "--json").output)["seeds"]
        return report

    def publish(count):
        for _ in range(count):
            site.publish()
        hurry_until(lambda: len(any_crawler.lines()) == len(site.stories))
        hurry_until(lambda: len(any_crawler.table()) == len(site.stories))

    with any_crawler.seeds(site).watching("images=false") as watch:
        publish(0)
        hurry_until(lambda: seed()["state"] == "healthy")

        site.is_redesigned = True
        publish(8)
        hurry_until(lambda: seed()["state"] == "changed")
        assert any_crawler.run("status").status == 3
        assert "garden sheds" in any_crawler.lines()[-1]["body"]

        any_crawler.says("rules", "add", any_crawler.rule(site, RULE))
        fetched = sum(path in site.by_path for path in site.paths())
        any_crawler.says("replay", site.host)
        assert sum(path in site.by_path for path in site.paths()) == fetched
        assert_all_right(any_crawler.table(), site)
        assert seed()["state"] == "healthy"

        polls = len(site.hits)
        hurry_until(lambda: len(site.hits) > polls + 10)
        publish(2)
        assert any_crawler.lines()[-1]["extra"] == {"likes": 1200}

        # The old design is back: the automatic reading stands in, and the rule is reported.
        site.is_redesigned = False
        publish(3)
        hurry_until(lambda: seed()["code"] == "rule_missed")
        assert_all_right(any_crawler.table(), site)
    assert "Traceback" not in watch.log.read_text()
