"""One grammar, wherever a query can be typed."""

import csv
import io
import json

import feedparser
from sqlalchemy import select

from newscrawler.storage.schema import metadata
from tests.support.archive import connected, store, story
from tests.support.monitor import monitoring

QUERY = "(习近平 OR sanction OR author:lee) -title:weather"


def test_the_command_pages_api_feed_and_exports_agree_and_the_monitor_writes_nothing(any_crawler):
    def tables():
        connection.rollback()
        return [connection.execute(select(table)).all() for table in metadata.sorted_tables]

    with connected(any_crawler) as connection:
        wanted = store(
            connection,
            story("A visit", "習近平抵達。"),
            story("A vote", "New sanctions."),
            story("A column", "Nothing.", authors=["Ann Lee"]),
        )
        store(connection, story("Weather", "Sanctions."), story("Lee", "Nothing."))
        before = tables()
        with monitoring(any_crawler) as monitor:
            page = monitor.get("/articles", q=QUERY).text
            api = monitor.get("/api/articles", q=QUERY).json["articles"]
            feed = feedparser.parse(monitor.get("/feed.xml", q=QUERY).content).entries
            days, table = (
                list(csv.DictReader(io.StringIO(monitor.get(path, q=QUERY).text)))
                for path in ("/mentions/days.csv", "/articles.csv")
            )
        assert tables() == before
    titles = "A visit", "A vote", "A column", "Weather"
    assert [title in page for title in titles] == [True, True, True, False]
    assert sum(int(day["articles"]) for day in days) == len(table) == len(wanted)
    assert sorted(entry.link for entry in feed) == sorted(wanted)
    listed = json.loads(any_crawler.says("search", QUERY, "--json"))
    exported = map(json.loads, any_crawler.says("export", "articles", "-q", QUERY).splitlines())
    for found in (api, listed, exported):
        assert sorted(article["url"] for article in found) == sorted(wanted)
