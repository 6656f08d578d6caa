"""Saved searches, and a search's mentions by day and by seed."""

import csv
from html import unescape
from re import findall

import pytest

from newscrawler.monitor.alerts import searches
from newscrawler.monitor.alerts.destinations import Destination
from tests.support.archive import SEED, store, story

OTHER = {"seed_url": "http://other.example/", "seed_title": "=cmd()"}


def table(monitor, path):
    return list(csv.reader(monitor.get(path).text.removeprefix("\ufeff").splitlines()))


@pytest.mark.slow
def test_mentions_are_counted_on_the_publishers_days_and_download_safely(served):
    connection, monitor = served
    store(
        connection,
        story("Otters return", published_at="2024-05-01T01:00:00+08:00"),
        story("An otter again", published_at="2024-05-03"),
        story("One more otter", published_at="2024-05-03T23:30:00-05:00", **OTHER),
        story("Beavers", published_at="1969-12-31T10:00:00"),
    )
    days = [["2024-05-01", "1"], ["2024-05-02", "0"], ["2024-05-03", "2"]]
    assert table(monitor, "/mentions/days.csv?q=otter") == [["day", "articles"], *days]
    seeds = [["Desk", SEED, "2"], ["'=cmd()", OTHER["seed_url"], "1"]]
    assert table(monitor, "/mentions/seeds.csv?q=otter")[1:] == seeds
    assert table(monitor, "/mentions/seeds.csv?seed=Desk")[1:] == [["Desk", SEED, "3"]]
    assert table(monitor, "/mentions/days.csv?until=2000-01-01")[1:] == [["1969-12-31", "1"]]
    page = monitor.get("/mentions?q=otter").text
    assert "3 articles match" in page
    [link, *_] = findall(r'href="([^"]*since=2024-05-03[^"]*)"', page)
    assert "2 articles match" in monitor.get(unescape(link)).text
    assert "No article matches" in monitor.get("/mentions?q=mink").text
    assert monitor.get("/mentions?q=(").status == 400


@pytest.mark.slow
def test_saved_searches_show_their_matches_and_a_feed_but_no_secret(served):
    connection, monitor = served
    assert "No alerts yet" in monitor.get("/alerts").text
    store(connection, story("Otters return"), story("Otters elsewhere", **OTHER), story("Beavers"))
    to = Destination.parse("https://hooks.slack.com/services/s3cr3t", None, "en", ())
    searches.save(connection, "<b>river", {"q": "otter", "seed": [SEED]}, to, 86400)
    connection.commit()
    page = monitor.get("/alerts").text
    assert "<mark>Otters</mark> return" in page
    assert not any(text in page for text in ("s3cr3t", "<b>river", "elsewhere", "Beavers"))
    feed = monitor.get(unescape(findall(r'href="(/feed.xml\?[^"]*)"', page)[0])).text
    assert (feed.count("<entry"), "Otters return" in feed) == (1, True)
