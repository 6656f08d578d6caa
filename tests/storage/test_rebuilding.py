"""What a deleted database gets back from the files, beside its articles: alerts and listings."""

import json
import stat

import pytest
from sqlalchemy import select

from newscrawler.monitor.alerts import searches
from newscrawler.monitor.alerts.destinations import Destination
from newscrawler.storage import change_log, changes, records, schema, shared_changes, versions
from tests.support import clock
from tests.support.archive import connected
from tests.support.newsroom import Newsroom
from tests.support.server import Reply
from tests.support.sites import Blog, Desk
from tests.support.warm import WarmRunner


def delete_database(crawler):
    for file in crawler.data.glob("*.sqlite3*"):
        file.unlink()


def add_alert(crawler, name, url, *options):
    crawler.says("alerts", "add", name, "otter", "--to", url, *options)


def alerts(crawler):
    listed = json.loads(crawler.says("alerts", "list", "--json"))
    return {it["name"]: (it["filters"], it["destination"], it["every"]) for it in listed}


def told(receiver):
    return [story["url"] for alert in receiver.taken for story in alert["stories"]]


def otter(site):
    clock.jump(hours=1)
    story = site.publish()
    story.title = f"An otter is seen at weir {len(site.stories)}"
    return site.origin + story.path


def files_with(crawler, secret):
    return [f for f in crawler.data.iterdir() if f.is_file() and secret in f.read_bytes()]


@pytest.mark.parametrize("is_command_first", [False, True])
def test_alerts_come_back_and_tell_only_of_new_stories(crawler, receiver, is_command_first):
    site = Blog(1)
    add_alert(crawler, "otters", "http://127.0.0.1:9/replaced")
    add_alert(crawler, "otters", receiver.url, "--language", "en")
    add_alert(crawler, "removed", receiver.url)
    crawler.says("alerts", "remove", "removed")
    add_alert(crawler, "weekly", receiver.url, "--every", "1w")
    before, old = alerts(crawler), otter(site)
    crawler.seeds(site).crawl("images=false")
    delete_database(crawler)
    new = otter(site)
    if is_command_first:  # so that the old stories are stored after the alerts are back
        crawler.says("alerts", "remove", "weekly")
        del before["weekly"]
    crawler.crawl("images=false")
    assert alerts(crawler) == before
    assert told(receiver) == [old, new]


def test_only_its_owner_can_read_a_destination(crawler, receiver):
    site = Blog(1)
    add_alert(crawler, "otters", receiver.url)
    otter(site)
    crawler.seeds(site).crawl("images=false")
    assert len(told(receiver)) == 1
    (file,) = files_with(crawler, b"s3cr3t")
    assert (file.name, stat.S_IMODE(file.stat().st_mode)) == ("alerts.secret", 0o600)
    assert "part of the archive" in crawler.run("export", "jars", "--format=csv", "-o", file).output
    crawler.says("alerts", "test", "otters")
    crawler.says("alerts", "remove", "otters")
    assert files_with(crawler, b"s3cr3t") == files_with(crawler, b"otters") == []


def test_an_alert_whose_file_is_lost_says_so_and_keeps_its_messages(crawler, receiver):
    site = Blog(1)
    add_alert(crawler, "otters", receiver.url)
    (crawler.data / "alerts.secret").unlink()
    new = otter(site)
    assert "alerts.secret" in crawler.seeds(site).crawl("images=false")
    assert "1 unsent (its address is not in alerts.secret" in crawler.says("alerts", "list")
    assert "alerts.secret" in crawler.run("alerts", "test", "otters").output
    add_alert(crawler, "otters", receiver.url)
    crawler.crawl("images=false")
    assert told(receiver) == [new]


def test_a_crawl_logs_the_alerts_that_only_the_database_has(crawler, receiver):
    with connected(crawler) as connection:
        to = Destination(receiver.url, "json", "en", 4000)
        searches.save(connection, "otters", {"q": "otter"}, to, None)
        connection.commit()
    crawler.seeds(Blog(1)).crawl("images=false")
    assert [file.name for file in files_with(crawler, b"s3cr3t")] == ["alerts.secret"]
    delete_database(crawler)
    crawler.crawl("images=false")
    crawler.says("alerts", "test", "otters")


@pytest.mark.parametrize("order", [1, -1])
def test_one_nodes_file_does_not_undo_what_another_did(tmp_path, mysql_server, order):
    def nodes():
        database = mysql_server.new_database()
        return [WarmRunner(tmp_path / name, database) for name in "ab"]

    for name in "ab":
        (tmp_path / name).mkdir()
    one, other = nodes()
    for name in ("removed", "replaced", "kept"):
        add_alert(one, name, "http://127.0.0.1:9/first")
    other.says("alerts", "remove", "removed")
    add_alert(other, "replaced", "http://127.0.0.1:7/second")
    before, site = alerts(one), Blog(1)
    for node in nodes()[::order]:
        node.seeds(site).crawl("images=false")
    assert alerts(node) == before and len(before) == 2


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_edits_that_several_nodes_found_come_back_in_their_order(tmp_path, mysql_server, order):
    def nodes():
        database = mysql_server.new_database()
        return {name: WarmRunner(tmp_path / name, database) for name in "ab"}

    def day_of(row):
        return row.get("replaced_at", "")[:10]

    def history(node):
        rows = sorted(node.table("revisions") + node.table(), key=lambda row: row["revision"])
        return [(row["revision"], row["body_sha256"], day_of(row)) for row in rows]

    for name in "ab":
        (tmp_path / name).mkdir()
    site, first = Newsroom(1), nodes()
    for name, hours in (("a", 0), ("b", 2), ("a", 25)):
        clock.jump(hours=hours)
        site.correct(site.stories[0])
        first[name].seeds(site).crawl()
    before, rebuilt = history(first["a"]), nodes()
    site.trouble = lambda path: Reply(status=503) if path.startswith("/a/") else None
    for name in order:
        rebuilt[name].crawl("recheck=false")
    assert history(rebuilt["a"]) == before and len(before) == 3


@pytest.mark.parametrize("order", ["abc", "cba", "acb"])
def test_each_nodes_changes_are_read_once_in_any_order(tmp_path, mysql_crawler, order):
    url, key = "http://news.example/a", "a" * 32
    story = {"url": url, "url_id": key, "body": "One", "seed_url": url, "revision": 1}
    story["stored_at"] = records.now_text()
    for name, kind, body in (("b", "revision", "Two"), ("b", "removal", ""), ("c", "return", "")):
        clock.jump(days=1)
        gone = {"removed_at": records.now_text() if kind == "removal" else None}
        changes.log(
            tmp_path / name, changes.change(kind, url, key, {"body": body} if body else gone)
        )
    with connected(mysql_crawler) as connection:
        for name in order:
            records.adder(schema.articles)(connection, [story] * (name == "a"))
            while change_log.catch_up(connection, tmp_path / name):
                pass
        stored = select(*schema.articles.c["body", "revision", "removed_at"])
        assert connection.execute(stored).all() == [("Two", 2, None)]
        assert not connection.execute(select(schema.waiting_changes)).all()


def test_a_change_that_waited_does_not_undo_a_story_that_was_fetched_anew(tmp_path, mysql_crawler):
    url, key = "http://news.example/a", "a" * 32
    for kind, fields in (("revision", {"body": "Old"}), ("removal", {"removed_at": "2026"})):
        changes.log(tmp_path, changes.change(kind, url, key, fields))
    with connected(mysql_crawler) as connection:
        change_log.catch_up(connection, tmp_path)
        clock.jump(days=1)
        story = {"url": url, "url_id": key, "body": "New", "seed_url": url, "revision": 1}
        records.adder(schema.articles)(connection, [story | {"stored_at": records.now_text()}])
        while change_log.catch_up(connection, tmp_path):
            pass
        known = versions.load(connection, key)
        assert [it["body"] for it in known] == ["Old", "New"] and not known[-1]["removed_at"]


@pytest.mark.parametrize(
    ("logged", "anew", "history"),
    [
        ([], "One", ["One"]),
        ([], "Two", ["One", "Two"]),
        ([("revision", "Two")], "Two", ["One", "Two"]),
        ([("revision", "Two")], "Three", ["One", "Two", "Three"]),
        ([("correction", "Two")], "Two", ["Two"]),
        ([("correction", "Two")], "Three", ["Two", "Three"]),
        ([("revision", "Two"), ("withdrawal", "One")], "Three", ["One", "Three"]),
        ([("revision", "Two"), ("deletion", "")], "Three", ["Three"]),
    ],
)
def test_a_story_that_was_fetched_anew_gets_its_earlier_versions(
    tmp_path, mysql_crawler, logged, anew, history
):
    url, key = "http://news.example/a", "a" * 32
    story = {"url": url, "url_id": key, "body": "One", "seed_url": url, "revision": 1}
    story["stored_at"] = records.now_text()
    for kind, body in logged:
        clock.jump(days=1)
        changes.log(tmp_path, changes.change(kind, url, key, {"body": body}))
    clock.jump(days=1)
    with connected(mysql_crawler) as connection:
        fetched = story | {"body": anew, "stored_at": records.now_text()}
        records.adder(schema.articles)(connection, [fetched])
        shared_changes.add_articles(connection, [story])
        while change_log.catch_up(connection, tmp_path):
            pass
        found = [(it["revision"], it["body"]) for it in versions.load(connection, key)]
    assert found == list(enumerate(history, 1))


def test_a_node_that_comes_late_to_a_rebuilt_database_brings_the_first_version(
    tmp_path, mysql_server
):
    site, rebuilt = Newsroom(1), mysql_server.new_database()
    story, first = site.stories[0], "\n".join(site.stories[0].paragraphs)
    for name in "ab":
        (tmp_path / name).mkdir()
    WarmRunner(tmp_path / "a", mysql_server.new_database()).seeds(site).crawl()
    site.correct(story)
    clock.jump(hours=2)
    for name in "ba":
        node = WarmRunner(tmp_path / name, rebuilt)
        node.seeds(site).crawl()
    assert [row["body"] for row in node.table("revisions")] == [first]
    assert [(row["revision"], row["body"]) for row in node.table()] == [
        (2, "\n".join(story.paragraphs))
    ]


def test_a_story_stays_under_a_seed_that_has_stopped_listing_it(crawler):
    def listed():
        with connected(crawler) as connection:
            counts = connection.execute(select(*schema.stored_counts.c["seed_id", "number"]))
            numbers = sorted(map(tuple, counts))
        lines = crawler.says("export", "articles", "--seed", "Section").splitlines()
        return {json.loads(line)["url"] for line in lines}, numbers

    home, section = Desk(), Desk()
    flood, _ = home.add("/flood"), home.add("/other")
    crawler.seeds(f"Home {home.seed}").crawl()
    section.add(flood)
    own = section.add("/own")
    crawler.seeds(f"Home {home.seed}", f"Section {section.seed}").crawl()
    before, log = listed(), crawler.lines("changes")
    assert before[0] == {flood, own}
    del section.items[:]
    section.add(own)
    delete_database(crawler)
    crawler.crawl()
    assert listed() == before
    assert crawler.lines("changes") == log


@pytest.mark.slow
def test_a_story_that_has_moved_is_not_stored_again(crawler):
    site = Newsroom(4)
    crawler.seeds(site).crawl()
    for story in site.stories:
        story.path = f"/{story.title.lower().replace(' ', '-')}/"
        story.number = 1  # of one page
        site.by_path[story.path] = story
    before = crawler.table()
    delete_database(crawler)
    for _ in range(2):
        crawler.crawl()
        clock.jump(hours=25)
    assert [row["url"] for row in crawler.table()] == [row["url"] for row in before]


@pytest.mark.slow
def test_a_story_that_has_left_its_list_still_gets_its_looks(crawler):
    site = Newsroom(3)
    crawler.seeds(site).crawl()
    delete_database(crawler)
    gone = site.stories[1]
    site.dead.add(gone.path)
    for hours in (2, 25):
        clock.jump(hours=hours)
        crawler.crawl()
    assert [row["url"] for row in crawler.table() if row["removed_at"]] == [site.url(gone)]
