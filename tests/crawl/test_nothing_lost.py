"""Kills, outages, full disks and meddling: nothing is lost and nothing is stored twice."""

import json
import sqlite3
import subprocess
import threading
from contextlib import closing, suppress

import pytest

from tests.support import clock
from tests.support.runner import PATIENCE, story_urls, wait_until
from tests.support.server import png
from tests.support.sites import Blog, Desk, Portal, Shell, story_page
from tests.support.warm import WarmRunner

pytestmark = pytest.mark.slow


def test_sigkill_at_any_moment_and_then_an_ordinary_run(any_crawler, short_lists):
    sites = [Portal(50), Blog(20), Shell(20)]
    for site in sites:
        site.latency = 0.1
    # So that no run ends before it is killed.
    are_kills_over = threading.Event()
    sites[0].routes[sites[0].stories[0].path] = lambda: are_kills_over.wait(PATIENCE) and None

    def requests():
        return sum(len(site.hits) for site in sites)

    def stories():
        return len(any_crawler.lines())

    any_crawler.seeds(*sites)
    # Among the lists, among the first stories, and twice while stories are being stored.
    for count, further in ((requests, 6), (requests, 25), (stories, 1), (stories, 10)):
        goal = count() + further
        with any_crawler.running("max_pages=0", CONCURRENT_REQUESTS_PER_DOMAIN=2) as process:
            wait_until(lambda count=count, goal=goal: count() >= goal)
            assert process.poll() is None
    are_kills_over.set()
    for site in sites:
        site.latency = 0
    any_crawler.crawl()

    any_crawler.assert_holds(story_urls(*sites))
    seeds = json.loads(any_crawler.run("status", "--json").output)["seeds"]
    assert sorted(seed["stored"] for seed in seeds) == [20, 20, 50]
    pictures = {row["front_image_path"] for row in any_crawler.lines()} - {None}
    files = {str(file.relative_to(any_crawler.images)) for file in any_crawler.images.rglob("*.*")}
    assert files == pictures


def test_lines_that_the_database_missed_are_stored_and_a_torn_one_is_dropped(any_crawler):
    site = Desk()
    first = site.add("/first")
    any_crawler.seeds(site).crawl()
    missed = any_crawler.lines()[0] | {"url": "http://a.test/missed", "url_id": "1" * 32}
    with (any_crawler.data / "articles.jsonl").open("a") as file:
        file.write(json.dumps(missed) + '\n{"url": "http://a.test/to')
    second = site.add("/second")
    any_crawler.crawl()
    any_crawler.assert_holds([first, missed["url"], second])


def test_the_file_may_be_moved_edited_or_put_back_between_runs(any_crawler):
    site, path = Desk(), any_crawler.data / "articles.jsonl"
    urls = [site.add(f"/{number}") for number in range(3)]
    any_crawler.seeds(site).crawl()
    old = path.read_bytes()
    path.unlink()
    urls.append(site.add("/3"))
    any_crawler.crawl()
    assert any_crawler.urls() == urls[3:]

    first, _, last = old.splitlines()
    path.write_bytes(b"\r\n".join([first, b"a note to self", last]))
    urls.append(site.add("/4"))
    assert "a note to self" in any_crawler.crawl()
    assert path.read_bytes().splitlines()[2] == last
    assert sorted(row["url"] for row in any_crawler.table()) == urls


def test_the_file_may_be_rotated_under_a_watch(crawler):
    site = Desk()
    site.add("/before")
    with crawler.seeds(site).watching():
        wait_until(crawler.lines)
        (crawler.data / "articles.jsonl").rename(crawler.data / "older.jsonl")
        after = site.add("/after")
        wait_until(crawler.lines)
    crawler.crawl()
    assert crawler.urls() == [after]
    assert len(crawler.table()) == 2


def test_a_new_database_is_filled_from_the_file(crawler, mysql_server):
    site = Desk()
    urls = [site.add(f"/{number}") for number in range(3)]
    crawler.seeds(site).crawl()
    site.hits.clear()
    moved = WarmRunner(crawler.folder, mysql_server.new_database())
    moved.crawl()
    moved.assert_holds(urls)
    assert site.paths() == ["/robots.txt", "/feed.xml"]


def test_a_second_run_on_the_same_folder_is_turned_away(crawler):
    site = Desk()
    urls = [site.add("/0")]
    with crawler.seeds(site).watching():
        wait_until(crawler.lines)
        second = crawler.attempt()
        urls.append(site.add("/1"))
        wait_until(lambda: len(crawler.table()) == 2)
    assert second.status == 1
    assert second.output.startswith("Another run is already writing")
    crawler.assert_holds(urls)


def test_one_bad_row_does_not_lose_its_batch(crawler):
    site = Desk()
    crawler.seeds(site).crawl()
    with closing(sqlite3.connect(crawler.data / "newscrawler.sqlite3")) as database:
        database.execute(
            """CREATE TRIGGER fussy BEFORE INSERT ON articles WHEN NEW.url LIKE '%/5'
            BEGIN SELECT RAISE(ABORT, 'not this one'); END"""
        )
    urls = [site.add(f"/{number}") for number in range(8)]
    crawler.crawl(DATABASE_FLUSH_INTERVAL=1)

    assert crawler.urls() == urls
    assert crawler.reasons() == {urls.pop(5): "the database refused it: not this one"}
    assert sorted(row["url"] for row in crawler.table()) == urls


def test_a_row_too_large_for_mysql_is_a_failure_until_the_server_has_room(
    mysql_crawler, mysql_server
):
    site = Desk()
    texts = [f"Paragraph {n} of a very long report, which goes on. " * 40 for n in range(600)]
    small, large = site.add("/small"), site.add("/large", story_page("A long report", texts=texts))
    mysql_server.execute("SET GLOBAL max_allowed_packet = 1048576")
    try:
        for _ in range(2):  # its link is tried again, and does not pass for stored
            mysql_crawler.seeds(site).attempt("recheck=false")
            assert [row["url"] for row in mysql_crawler.table()] == [small]
            assert "max_allowed_packet" in mysql_crawler.reasons()[large]
            clock.jump(hours=2)
    finally:
        mysql_server.execute("SET GLOBAL max_allowed_packet = 16777216")
    del site.routes["/large"], site.items[1]
    mysql_crawler.crawl("recheck=false")
    mysql_crawler.assert_holds([small, large])
    assert not mysql_crawler.reasons()


def slow_backfill(crawler, site):
    """With one request at a time, only a few links are taken from the database at once."""
    site.latency = 0.1
    arguments = "max_pages=0", "images=false"
    return crawler.seeds(site).running(*arguments, CONCURRENT_REQUESTS_PER_DOMAIN=1)


def test_a_run_waits_while_mysql_is_away_and_carries_on(mysql_crawler, mysql_server, short_lists):
    site = Blog(50)
    with slow_backfill(mysql_crawler, site) as process:
        wait_until(mysql_crawler.lines)
        mysql_server.kill()
        try:
            wait_until(lambda: "Waiting for MySQL database" in process.log.read_text())
            assert len(mysql_crawler.lines()) < 50
            site.latency = 0
        finally:
            mysql_server.start()
        assert process.wait(PATIENCE) == 0
    mysql_crawler.assert_holds(story_urls(site))
    assert "is back" in process.log.read_text()
    assert "Traceback" not in process.log.read_text()


def test_a_stop_while_mysql_is_away_loses_nothing(mysql_crawler, mysql_server, short_lists):
    site = Blog(40)
    with slow_backfill(mysql_crawler, site) as process:
        wait_until(mysql_crawler.lines)
        mysql_server.stop()
        try:
            wait_until(lambda: "Waiting for MySQL database" in process.log.read_text())
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            mysql_server.start()
    assert "Traceback" not in process.log.read_text()
    site.latency = 0
    mysql_crawler.crawl("images=false")
    mysql_crawler.assert_holds(story_urls(site))


def test_a_dropped_connection_is_opened_again_without_a_word(mysql_crawler, mysql_server):
    from MySQLdb import OperationalError

    site = Desk()
    urls = [site.add("/0")]
    with mysql_crawler.seeds(site).watching() as process:
        wait_until(mysql_crawler.lines)
        name = mysql_crawler.environment["MYSQL_DBNAME"]
        connections = [row[0] for row in mysql_server.execute("SHOW PROCESSLIST") if row[3] == name]
        assert connections
        for connection in connections:
            with suppress(OperationalError):  # it has closed by itself
                mysql_server.execute(f"KILL {connection}")
        urls.append(site.add("/1"))
        wait_until(lambda: len(mysql_crawler.table()) == 2)
    mysql_crawler.assert_holds(urls)
    assert "WARNING" not in process.log.read_text()


def test_a_run_waits_while_another_program_locks_sqlite(crawler):
    site = Desk()
    urls = [site.add("/0")]
    with crawler.seeds(site).watching() as process:
        wait_until(crawler.lines)
        with closing(sqlite3.connect(crawler.data / "newscrawler.sqlite3", timeout=60)) as other:
            other.execute("BEGIN IMMEDIATE")
            urls.append(site.add("/1"))
            wait_until(lambda: "database is locked" in process.log.read_text())
            assert len(crawler.table()) <= 1
        wait_until(lambda: len(crawler.table()) == 2)
    crawler.assert_holds(urls)


@pytest.fixture
def small_disk(needs):
    """Run a crawler with a folder on a disk of its own, and keep what it leaves there."""
    can_mount = subprocess.run("unshare -rm mount -t tmpfs none /mnt", shell=True).returncode == 0
    needs(None if can_mount else "this user cannot mount a tmpfs in a namespace of its own")

    def attempt(crawler, folder, size, *arguments):
        script = f"""mkdir -p {folder} left && mount -t tmpfs -o size={size} none {folder} || exit 9
            "$@"; status=$?; cp -a {folder}/. left && exit $status"""
        crawler.prefix = ["unshare", "-rm", "sh", "-c", script, "sh"]
        result = crawler.attempt(*arguments, WORKERS=1)
        crawler.prefix = []
        (crawler.folder / "left").replace(crawler.folder / folder)
        return result

    return attempt


@pytest.mark.parametrize("folder", ["data", "images"])
def test_a_full_disk_stops_the_run_and_the_next_one_recovers(any_crawler, small_disk, folder):
    site, size = Blog(24), "24k"
    if folder == "data" and "MYSQL_HOST" not in any_crawler.environment:
        size = "1m"  # SQLite's empty tables take most of it
    result = small_disk(any_crawler.seeds(site), folder, size, "max_pages=0")

    assert result.status == 1, result.output
    assert "disk is full" in result.output.splitlines()[-1]
    assert "Traceback" not in result.output
    assert (any_crawler.data / "articles.jsonl").read_bytes()[-1:] in (b"", b"\n")
    whole = {png(site.salt + story.image).body for story in site.stories if story.image}
    assert {file.read_bytes() for file in any_crawler.images.rglob("*.*")} <= whole

    any_crawler.crawl()
    any_crawler.assert_holds(story_urls(site))
    assert sum(bool(row["front_image_path"]) for row in any_crawler.lines()) == len(whole)
