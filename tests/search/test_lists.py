"""Pages by publication and by arrival, and the filters."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from newscrawler.errors import Fatal
from newscrawler.search import index, queries
from newscrawler.storage import records, schema
from newscrawler.storage.filters import Filters, article_seeds
from tests.support.archive import connected, store, story

NEWEST_FIRST = [
    None,  # counts as published when it was stored, in June
    "2024-05-04T01:00:00+08:00",
    "2024-05-03T15:00:00",
    "2024-05-03",
    "2024-05-02T23:00:00-07:00",
    "2024-05-03T01:00:00+08:00",
    "1969-07-20",
]


def walk(read, connection, filters, cursor=None):
    """Every page's articles, and the last cursor."""
    articles = []
    while True:
        page = read(connection, filters, 2, cursor)
        articles, cursor = articles + page.articles, page.cursor
        if not page.more:
            return articles, cursor


def urls_of(articles):
    return [each["url"] for each in articles]


@pytest.mark.parametrize("q", [None, "news"])
def test_every_kind_of_time_sorts_and_filters(any_crawler, q):
    with connected(any_crawler) as connection:
        for place in (3, 0, 6, 1, 5, 2, 4):
            store(connection, story("News", published_at=NEWEST_FIRST[place]))
            if place == 1:
                index.catch_up(connection)

        def times(**filters):
            articles, _ = walk(queries.newest, connection, Filters.parse(q, **filters))
            arrived, _ = walk(queries.arrived, connection, Filters.parse(q, **filters))
            assert sorted(urls_of(articles)) == sorted(urls_of(arrived))
            return [NEWEST_FIRST.index(each["published_at"]) for each in articles]

        assert times() == [0, 1, 2, 3, 4, 5, 6]
        assert times(since="2024-05-03", until="2024年5月3日") == [2, 3, 5]
        assert times(since="2024-05-03T14:00") == [0, 1, 2]
        assert times(until="2024-05-03T14:00:00 08:00") == [4, 5, 6]


def test_each_seed_is_named_once_with_its_latest_title(any_crawler, monkeypatch):
    monkeypatch.setattr("newscrawler.storage.filters._SEEDS_AT_ONCE", 2)
    urls = [f"http://paper{number}.example/" for number in range(5)]
    with connected(any_crawler) as connection:
        assert not list(article_seeds(connection))
        store(connection, story(seed_url=None))
        for title in ("Old", "New"):
            store(connection, *(story(seed_url=url, seed_title=title) for url in urls))
        found = sorted((seed.url, seed.title) for seed in article_seeds(connection))
    assert found == [(url, "New") for url in urls]


def test_pages_pass_through_equal_times_and_keep_to_a_seed(any_crawler):
    other = {"seed_url": "http://other.example/", "seed_title": "国内"}
    with connected(any_crawler) as connection:
        future = store(connection, story(published_at="2099-01-01", stored_at="2020-01-01T00:00"))
        desk = store(connection, *(story(published_at="2024-05-03") for _ in range(5)))
        others = store(connection, *(story(published_at="2024-05-03", **other) for _ in range(3)))
        for seed, expected in {
            None: future + desk + others,
            "desk": future + desk,
            "国内": others,
            "https://www.other.example": others,
            "Nobody": [],
            "http://[\ud800": [],
        }.items():
            articles, _ = walk(queries.newest, connection, Filters(seed=seed))
            assert urls_of(articles) == expected[::-1]
        assert {seed.title for seed in article_seeds(connection)} == {"Desk", "国内"}
        for read in (queries.newest, queries.arrived):
            with pytest.raises(Fatal, match="cursor"):
                read(connection, Filters(), 2, "9" * 30)


@pytest.mark.parametrize("since", ["yesterday", "2024-13-01", "0001-01-01T00:00+08:00", "2031-1-1"])
def test_a_bad_time_is_refused(since):
    with pytest.raises(Fatal, match="since must"):
        Filters.parse(since=since, until="2030-01-01")


@pytest.mark.parametrize("q", [None, "news"])
def test_the_arrival_cursor_gives_what_is_new_once(any_crawler, q):
    with connected(any_crawler) as connection:
        cursor = None
        for turn in range(3):
            new = store(
                connection, *(story("News", published_at=f"200{9 - turn}-01-01") for _ in "abc")
            )
            if turn == 1:
                index.catch_up(connection)
            articles, cursor = walk(queries.arrived, connection, Filters(q), cursor)
            assert urls_of(articles) == new
            assert walk(queries.arrived, connection, Filters(q), cursor) == ([], cursor)
            # The id of an article that the user deletes is not given out again.
            connection.execute(schema.articles.delete().where(schema.articles.c.url == new[-1]))
            connection.commit()


def test_a_slow_commit_is_not_overtaken_by_another_node(any_crawler):
    def other_node():
        with connected(any_crawler) as connection:
            return store(connection, story())

    with connected(any_crawler) as slow, connected(any_crawler) as reader:
        first = story()
        records.adder(schema.articles)(slow, [first])
        with ThreadPoolExecutor(1) as thread:
            second = thread.submit(other_node)
            with pytest.raises(TimeoutError):
                second.result(0.5)
            early, cursor = walk(queries.arrived, reader, Filters())
            slow.commit()
        late, _ = walk(queries.arrived, reader, Filters(), cursor)
        assert urls_of(early + late) == [first["url"], *second.result()]
