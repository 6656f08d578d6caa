"""The index behind the crawl: several indexers, kills, changed texts and users who only read."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, func, select

from newscrawler.search import index, queries, terms
from newscrawler.storage import attachments, records, schema
from newscrawler.storage.filters import Filters
from newscrawler.storage.reading import open_archive
from tests.support.archive import connected, place_of, store, story
from tests.support.sites import Blog
from tests.support.warm import hurry_until


def ids(connection, q):
    found = list(queries.matching_ids(connection, Filters(q)))
    assert queries.search(connection, Filters(q)).total == len(found)
    return found


def write(connection, batch):
    index.write_batch(connection, batch, terms.documents(batch.texts, connection.dialect.name))


def documents(connection):
    connection.rollback()
    return connection.scalar(select(func.count()).select_from(schema.search_documents))


def test_indexers_that_overlap_or_die_skip_and_double_nothing(any_crawler):
    def catch_up(_):
        with connected(any_crawler) as own:
            return index.catch_up(own)

    with connected(any_crawler) as connection:
        store(connection, *(story("News", f"number {n}") for n in range(1200)))
        overtaken = index.read_batch(connection, 10)
        write(connection, overtaken)
        connection.invalidate()  # as a kill does, before the commit
        connection.rollback()
        assert index.waiting(connection) == 1200
        with ThreadPoolExecutor(3) as threads:
            assert index.Outcome.LEVEL in set(threads.map(catch_up, range(3)))
        write(connection, overtaken)
        connection.commit()
        assert (documents(connection), index.waiting(connection)) == (1200, 0)
        assert ids(connection, "news") == list(range(1, 1201))
        assert ids(connection, "777") == [778]


def test_a_search_is_whole_while_mysql_moves_its_terms_from_memory(mysql_crawler):
    def search_until_done():
        with connected(mysql_crawler) as own:
            while not is_done:
                expected = list(stored)
                found = queries.matching_ids(own, Filters("otter OR (stoat weasel marten mink)"))
                misses.append(set(expected) - set(found))

    stored, misses, is_done = [], [], False
    with connected(mysql_crawler) as connection, ThreadPoolExecutor(2) as pool:
        searches = [pool.submit(search_until_done) for _ in range(2)]
        try:
            for number in range(1, 41):
                # So many new terms are more than a stock server keeps in memory.
                words = " ".join(f"w{number}x{n}" for n in range(4200))
                store(connection, story("An otter", body=words))
                stored.append(number)
                index.catch_up(connection)
        finally:
            is_done = True
        for search in searches:
            search.result()
    assert len(misses) > 40 and not any(misses)


@pytest.mark.parametrize("is_level", [True, False], ids=["just written", "being written"])
def test_a_search_waits_for_the_end_of_a_long_move(mysql_crawler, is_level):
    def find_nothing(_connection, _cursor, statement, values, *_):
        if "AGAINST" in statement and next(blind, False):
            statement = statement.replace("AGAINST (%s", "AGAINST (LEFT(%s, 0)")
        return statement, values

    with connected(mysql_crawler) as connection:
        store(connection, story("An otter"))
        index.catch_up(connection)
        if not is_level:
            connection.execute(schema.search_progress.update().values(written_at=0))
            store(connection, story("A stoat"))
        event.listen(connection, "before_cursor_execute", find_nothing, retval=True)
        for ask in (queries.search, queries.newest, queries.arrived):
            blind = iter([True] * 4)
            found = ask(connection, Filters("otter"))
            assert len(found.hits if ask is queries.search else found.articles) == 1
            assert not list(blind)


def test_a_changed_text_is_found_by_its_new_words_alone(any_crawler):
    with connected(any_crawler) as connection:
        store(connection, story(body="old"), story(body="old"))
        index.catch_up(connection)
        store(connection, story(body="old"))
        # An indexer has read the third one's old text just before it changes.
        under_way = index.read_batch(connection)
        for article_id in (1, 3):
            records.update_article(connection, article_id, {"body": "new"})
        write(connection, under_way)
        connection.commit()
        for waiting in (2, 0):
            assert index.waiting(connection) == waiting
            assert (ids(connection, "old"), ids(connection, "new")) == ([2], [1, 3])
            index.catch_up(connection)
        index.clear(connection)
        connection.commit()
        assert index.waiting(connection) == 3
        index.catch_up(connection)
        assert (ids(connection, "old"), ids(connection, "new")) == ([2], [1, 3])


def test_changed_credits_and_deleted_articles_reach_the_index(any_crawler):
    with connected(any_crawler) as connection:
        store(connection, *(story(body="news") for _ in range(4)))
        for name in ("first", "second"):
            index.catch_up(connection)
            for article_id, changes in enumerate(
                ({"authors": [name]}, {"source": name}, {"tags": [name]}), 1
            ):
                records.update_article(connection, article_id, changes)
            connection.commit()
        connection.execute(schema.articles.delete().where(schema.articles.c.id == 4))
        records.reindex(connection, [4])
        connection.commit()
        for _ in ("queued", "indexed"):
            assert ids(connection, "author:second | source:second | tag:second") == [1, 2, 3]
            assert ids(connection, "author:first | source:first | tag:first") == []
            assert ids(connection, "news") == [1, 2, 3]
            index.catch_up(connection)
        assert documents(connection) == 3


@pytest.mark.slow
def test_an_article_too_long_for_the_index_is_still_found(any_crawler):
    with connected(any_crawler) as connection:
        store(connection, story(body="长" * terms.LONGEST_INDEXED + "结尾"), story(body="结尾"))
        assert index.catch_up(connection) is index.Outcome.LEVEL
        assert (ids(connection, "结尾"), documents(connection)) == ([1, 2], 1)
        records.update_article(connection, 1, {"body": "短"})
        connection.commit()
        index.catch_up(connection)
        assert (ids(connection, "结尾"), ids(connection, "短")) == ([2], [1])
        assert not connection.execute(select(schema.search_queue)).all()


@pytest.mark.slow
def test_long_files_are_found_alike_at_each_stage_of_their_indexing(any_crawler, monkeypatch):
    monkeypatch.setattr(terms, "LONGEST_INDEXED", 60)
    book = story("Yearbook", "See the file.", language="en")
    parts = [
        "The harbour budget",
        "Tenders for 橋樑",
        "Nothing",
        "More of it",
        "budget for tenders",
    ]
    expected = {
        "yearbook harbours 桥梁": [2],
        "budget -tender": [1, 3],
        "-harbour": [1, 3],
        '"budget for" OR title:桥梁': [2],
        '"budget tenders" OR title:budget': [],
        "budg*": [1, 2, 3],
    }

    def check():
        assert {q: ids(connection, q) for q in expected} == expected
        hits = queries.search(connection, Filters("yearbook OR budget")).hits
        assert [hit.article["id"] for hit in hits] == [2, 3, 1]
        (hit,) = queries.search(connection, Filters("yearbook 桥梁")).hits
        assert hit.snippet == [("Tenders for ", False), ("橋樑", True)]

    with connected(any_crawler) as connection:
        store(connection, story(body="budget"), book, story(body="budget"))
        file = attachments.Readable(book["url_id"], "a" * 64, "")
        for number, text in enumerate(parts):
            attachments.save_text(connection, file, text, number)
        connection.commit()
        for changes in ({"body": "Edited"}, {"language": "en-GB"}):
            check()
            while batch := index.read_batch(connection):
                assert index.waiting(connection)
                write(connection, batch)
                connection.commit()
                check()
            assert (documents(connection), index.waiting(connection)) == (3 + len(parts), 0)
            with monkeypatch.context() as patch:
                patch.setattr("newscrawler.search.matches.leaves_in", None)  # nothing is read
                check()
            records.update_article(connection, 2, changes)
            connection.commit()
        index.catch_up(connection)
        check()
        records.update_article(connection, 2, {"attachments": []})
        connection.commit()
        index.catch_up(connection)
        assert (ids(connection, "harbour"), documents(connection)) == ([], 3)


def half_indexed(crawler):
    with connected(crawler) as connection:
        store(connection, story("北京"))
        index.catch_up(connection)
        store(connection, *(story("北京") for _ in range(450)))


def assert_only_reads(crawler):
    assert "The best 10 of 451 articles" in crawler.run("search", "北京").output
    refused = crawler.run("search", "--index")
    assert (refused.status, "may only read" in refused.output) == (1, True)


def test_a_read_only_connection_finds_the_backlog(any_crawler):
    half_indexed(any_crawler)
    with open_archive(place_of(any_crawler), read_only=True) as connection:
        assert index.catch_up(connection) is index.Outcome.READ_ONLY
        assert ids(connection, "北京") == list(range(1, 452))


def test_a_mysql_user_who_may_only_select_finds_everything(mysql_crawler, mysql_server):
    half_indexed(mysql_crawler)
    mysql_server.execute("CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'eyes'")
    name = mysql_crawler.environment["MYSQL_DBNAME"]
    mysql_server.execute(f"GRANT SELECT ON {name}.* TO reader@'127.0.0.1'")
    mysql_crawler.environment |= {"MYSQL_USER": "reader", "MYSQL_PASSWORD": "eyes"}
    assert_only_reads(mysql_crawler)


@pytest.mark.slow
def test_a_user_who_may_only_read_the_folder_finds_everything(crawler):
    half_indexed(crawler)
    place_of(crawler).path.chmod(0o444)
    crawler.data.chmod(0o555)
    if os.geteuid() == 0:
        crawler.prefix = ["setpriv", "--bounding-set=-dac_override"]
    assert_only_reads(crawler)


@pytest.mark.slow
def test_a_watch_indexes_what_it_stores(any_crawler):
    site = Blog(3)
    with connected(any_crawler) as connection, any_crawler.seeds(site).watching() as process:
        hurry_until(lambda: documents(connection) == 3 or "Traceback" in process.log.read_text())
        title = any_crawler.lines()[0]["title"]
        assert queries.search(connection, Filters(f'"{title}"')).hits[0].article["title"] == title
        process.terminate()
        assert process.wait() == 0
        assert "Traceback" not in process.log.read_text()
