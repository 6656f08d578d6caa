"""Words together with filters and folding: the right articles, for work that fits the page."""

from collections import Counter
from contextlib import contextmanager
from itertools import product
from random import Random

import pytest

from newscrawler.search import arrivals, index, matches, queries, terms
from newscrawler.search.mentions import Mentions
from newscrawler.storage import records, scope
from newscrawler.storage.filters import MARKS, Filters
from newscrawler.storage.ordering import seed_id
from tests.support.archive import connected, store, story
from tests.support.prose import paragraph

QUERIES = {
    "otter": lambda title: "otter" in title,
    "ott* -mink": lambda title: "otter" in title and "mink" not in title,
    '"otter mink"': lambda title: "otter mink" in title,
    "stoat": lambda title: "stoat" in title,
}
FILTERS = [
    ({}, lambda row: True),
    ({"seed": "http://1.example/"}, lambda row: row["seed_url"] == "http://1.example/"),
    ({"seed": "Nobody"}, lambda row: False),
    ({"partial": True}, lambda row: row["partial"]),
    ({"since": "2024-05-10", "until": "2024-05-14"}, lambda row: 10 <= row["day"] <= 14),
]


def varied_stories(count):
    rng, texts = Random(1), [paragraph(Random(number), "en") * 2 for number in range(20)]
    for number in range(count):
        day, text = rng.randint(number // 4 + 1, number // 4 + 9), rng.randrange(len(texts))
        words = rng.choices(["otter", "mink", "vole"], k=2) + ["stoat"] * (number % 29 == 0)
        yield story(
            " ".join(words),
            texts[text],
            published_at=f"2024-05-{day:02}T12:00:00+00:00",
            seed_url=f"http://{number % 3}.example/",
            partial="cut" if number % 5 == 0 else None,
        ) | {"id": number + 1, "day": day}


def paged(read, connection, filters):
    pages = [read(connection, filters, 3)]
    while pages[-1].more:
        pages.append(read(connection, filters, 3, pages[-1].cursor))
    return [row["id"] for page in pages for row in page.articles]


def earliest_of_each_text(rows, originals, by="day"):
    firsts = {}
    for row in sorted(rows, key=lambda row: (row[by], row["id"])):
        firsts.setdefault(originals[row["id"]], row)
    return sorted(firsts.values(), key=lambda row: row["id"])


@pytest.mark.slow
def test_every_order_and_count_has_what_the_words_filters_and_folding_allow(
    any_crawler, monkeypatch
):
    monkeypatch.setattr(terms, "MYSQL_BLOCK", 16)
    monkeypatch.setattr(terms, "MYSQL_SLICE", 2)
    monkeypatch.setattr(matches, "_LIKELY", 2)
    monkeypatch.setattr(arrivals, "_FIRST_STRETCH", 7)
    rows = list(varied_stories(70))
    with connected(any_crawler) as connection:
        store(connection, *rows[:60])
        index.catch_up(connection)
        # Some are in the index, some wait for it, and some have changed since.
        for row in rows[3:60:9]:
            row["title"] = "vole" if "otter" in row["title"] else "otter mink"
            records.update_article(connection, row["id"], {"title": row["title"]})
        store(connection, *rows[60:])
        index.catch_up(connection, only_reprints=True)
        stored = queries.by_ids(connection, range(1, 71))
        originals = {row["id"]: row["original_url"] or row["url"] for row in stored}
        assert len(set(originals.values())) < 35
        for q, (typed, allows), fold in product(QUERIES, FILTERS, (False, True)):
            filters = Filters.parse(q, **typed, fold=fold)
            wanted = [row for row in rows if allows(row) and QUERIES[q](row["title"])]
            arrived = earliest_of_each_text(wanted, originals, by="id") if fold else wanted
            by_arrival = [row["id"] for row in arrived]
            wanted = earliest_of_each_text(wanted, originals) if fold else wanted
            ids = [row["id"] for row in wanted]
            by_day = [row["id"] for row in sorted(wanted, key=lambda row: row["day"])]
            best = queries.search(connection, filters, 70)
            latest = arrivals.Arrivals(connection, filters).before(None, 4)
            days = Mentions(connection, filters).by_day()
            assert (sorted(hit.article["id"] for hit in best.hits), best.total) == (ids, len(ids))
            assert queries.search(connection, filters, 2).hits == best.hits[:2]
            assert paged(queries.arrived, connection, filters) == by_arrival
            assert paged(queries.newest, connection, filters) == by_day[::-1]
            assert [each.article_id for each in latest] == by_arrival[::-1][:4]
            assert {day.day: n for day, n in days.items()} == Counter(r["day"] for r in wanted)


@pytest.mark.parametrize("few", [2, scope.FEW])
def test_mentions_count_those_with_and_without_each_mark(any_crawler, monkeypatch, few):
    monkeypatch.setattr(scope, "FEW", few)
    rows = list(varied_stories(40))
    for row in rows:
        row["revision"] = 1 if row["id"] % 4 else 2
        row["removed_at"] = None if row["id"] % 3 else row["stored_at"]
    with connected(any_crawler) as connection:
        store(connection, *rows)
        for marks in product((None, True, False), repeat=3):
            wanted = [
                row
                for row in rows
                for has in [(row["revision"] > 1, bool(row["removed_at"]), bool(row["partial"]))]
                if all(mark in (None, own) for mark, own in zip(marks, has, strict=True))
            ]
            found = Mentions(connection, Filters(**dict(zip(MARKS, marks, strict=True))))
            days = {day.day: count for day, count in found.by_day().items()}
            assert days == Counter(row["day"] for row in wanted)
            assert found.by_seed() == Counter(seed_id(row["seed_url"]) for row in wanted)


@contextmanager
def counting_work(connection):
    """Yields a list that gets the rows which MySQL has read, or the steps which SQLite took."""
    work = [0]
    if connection.dialect.name == "mysql":

        def rows_read():
            status = connection.exec_driver_sql("SHOW SESSION STATUS LIKE 'Handler_read%%'")
            return sum(int(count) for _, count in status)

        before = rows_read()
        yield work
        work[0] = rows_read() - before
        return

    def step():
        work[0] += 1

    connection.connection.set_progress_handler(step, 10)
    yield work
    connection.connection.set_progress_handler(None, 0)


def test_a_page_of_a_common_word_takes_no_more_work_as_other_matches_arrive(
    any_crawler, monkeypatch
):
    monkeypatch.setattr(terms, "MYSQL_BLOCK", 32)
    monkeypatch.setattr(arrivals, "_FIRST_STRETCH", 32)
    reads = {
        "folded": lambda: queries.arrived(connection, Filters("otter", fold=True), 5).articles,
        "marked": lambda: queries.search(connection, Filters("otter", partial=True)).hits,
        "dated": lambda: (
            queries.search(connection, Filters.parse("otter", until="2020-06-01")).hits
        ),
    }

    def work_of(read):
        with counting_work(connection) as work:
            assert len(read()) == 5
        return work[0]

    def add_matches(count):
        store(connection, *(story("Otter") for _ in range(count)))
        index.catch_up(connection)
        return {name: work_of(read) for name, read in reads.items()}

    with connected(any_crawler) as connection:
        store(
            connection,
            *(story("Otter", partial="cut", published_at="2020-05-01") for _ in range(5)),
        )
        few, many = add_matches(100), add_matches(900)
    assert {name: count for name, count in many.items() if count > 2 * few[name]} == {}


def test_a_page_of_a_common_word_reads_a_small_part_of_its_block(mysql_crawler, monkeypatch):
    monkeypatch.setattr(terms, "MYSQL_SLICE", 8)
    monkeypatch.setattr(matches, "_LIKELY", 2)
    with connected(mysql_crawler) as connection:
        times = (f"2024-05-01T{minute // 60:02}:{minute % 60:02}:00" for minute in range(600))
        store(connection, *(story("Otter", published_at=time) for time in times))
        index.catch_up(connection)
        for read, first in ((queries.arrived, 1), (queries.newest, 600)):
            with counting_work(connection) as rows_read:
                assert read(connection, Filters("otter"), 5).articles[0]["id"] == first
            assert rows_read[0] < 300
