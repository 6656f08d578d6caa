"""A database that is rebuilt delivers what the lost one had not, and nothing that it had."""

from email.utils import format_datetime

import pytest
from sqlalchemy import event

from newscrawler.monitor.alerts import log, progress, searches
from newscrawler.monitor.alerts.destinations import Destination
from newscrawler.storage.schema import articles, unmatched_news
from tests.alerts.test_telling import otter, told, watching_for_otters
from tests.support import clock
from tests.support.archive import connected
from tests.support.sites import Blog, Desk, story_page
from tests.support.warm import WarmRunner, hurry_until

pytestmark = pytest.mark.slow


def rebuild(crawler):
    clock.jump(minutes=1)
    for file in crawler.data.glob("*.sqlite3*"):
        file.unlink()
    crawler.crawl("images=false")


def test_unsent_messages_a_digest_and_the_counts_survive_a_move(crawler, receiver, mysql_server):
    site = watching_for_otters(crawler, receiver)
    crawler.says("alerts", "add", "daily", "otter", "--to", receiver.url, "--every", "1d")
    sent = otter(site, "sent")
    crawler.crawl("images=false")
    unsent, receiver.status = otter(site, "unsent"), 503
    crawler.crawl("images=false")
    receiver.status, moved = 200, WarmRunner(crawler.folder, mysql_server.new_database())
    clock.jump(days=3)
    moved.crawl("images=false")
    assert told(receiver)[:2] == [sent, unsent]
    assert sorted(told(receiver)[2:]) == [sent, unsent]
    assert not any("may_be_repeat" in alert for alert in receiver.taken)
    rebuild(crawler)
    assert len(receiver.taken) == 3
    assert crawler.says("alerts", "list").count("2 told") == 2


def test_the_log_of_a_run_that_was_cut_short_loses_nothing(crawler, receiver):
    site, file = watching_for_otters(crawler, receiver), crawler.data / "alerts.secret"
    queued, receiver.status = otter(site, "queued"), 503
    crawler.crawl("images=false")
    late, logs = otter(site, "late"), []
    receiver.reply = lambda body: logs.append(file.read_bytes())
    crawler.crawl("images=false")
    file.write_bytes(logs[0])
    receiver.status = 200
    rebuild(crawler)
    assert told(receiver) == [queued, late]
    assert [alert.get("may_be_repeat") for alert in receiver.taken] == [True, None]


def test_a_kill_leaves_a_log_with_each_message_and_then_its_delivery(crawler, receiver):
    site, file = watching_for_otters(crawler, receiver), crawler.data / "alerts.secret"
    logs = []
    receiver.reply = lambda body: logs.append(file.read_bytes())
    url = otter(site, "upper")
    crawler.constants["newscrawler.extensions.alerting.LOGGING_SECONDS"] = 10**9
    with crawler.watching("images=false") as process:
        hurry_until(lambda: logs and b'"messages"' not in file.read_bytes())
        process.kill()
    rebuild(crawler)
    assert told(receiver) == [url]
    file.write_bytes(logs[0])  # as if it had been killed in the middle of the send
    rebuild(crawler)
    first, again = receiver.taken
    assert (again["id"], again["may_be_repeat"]) == (first["id"], True)


def test_news_that_was_still_to_be_matched_is_told_to_those_that_lack_it(crawler, receiver):
    site = watching_for_otters(crawler, receiver)
    url = otter(site, "upper")
    crawler.crawl("images=false")
    with connected(crawler) as connection:
        # As after an edit that brings the word for which another search waits.
        with log.logged(connection, crawler.data):
            to = Destination.parse(receiver.url, None, "en", ())
            searches.save(connection, "weirs", {"q": "weir"}, to, None)
        last = connection.execute(articles.select().where(articles.c.url == url)).one()
        connection.execute(unmatched_news.insert(), {"article_id": last.id, "new_at": 1e12})
        connection.commit()
        progress.log(connection, crawler.data / "articles.jsonl", None, is_last=True)
    rebuild(crawler)
    assert [alert["alert"] for alert in receiver.taken] == ["otters", "weirs"]
    assert told(receiver) == [url, url]


@pytest.mark.parametrize("is_early_first", [False, True])
def test_nodes_may_start_in_any_order(tmp_path, mysql_server, receiver, is_early_first):
    def nodes():
        database = mysql_server.new_database()
        return [WarmRunner(tmp_path / name, database).seeds(site) for name in "ab"]

    for name in "ab":
        (tmp_path / name).mkdir()
    site = Desk()
    site.add("/first")
    early, late = nodes()
    early.crawl("images=false")
    early.says("alerts", "add", "otters", "otter", "--to", receiver.url)
    early.says("alerts", "add", "daily", "otter", "--to", receiver.url, "--every", "1d")
    url, receiver.status = otter(site, "upper"), 503
    early.crawl("images=false")
    receiver.status = 200
    late.crawl("images=false")
    site.items.pop()
    clock.jump(days=1)
    if is_early_first:  # which knows neither of the digest nor of a story that is still listed
        late.crawl("images=false")
        when = format_datetime(clock.now())
        site.add("/dated", story_page("An otter is seen in town"), f"<pubDate>{when}</pubDate>")
        late.crawl("images=false")
        clock.jump(minutes=5)
    before, receiver.taken = receiver.taken, []
    early, late = nodes()
    for node in (early, late) if is_early_first else (late, early):
        node.crawl("images=false")
    clock.jump(days=1)
    late.crawl("images=false")
    if is_early_first:
        assert all(alert.get("may_be_repeat") for alert in receiver.taken)
        prompt = [
            {it["id"] for it in each if it["event"] == "match"} for each in (before, receiver.taken)
        ]
        assert len(prompt[0]) == 2 and prompt[0] == prompt[1]
    else:
        assert [alert["event"] for alert in before + receiver.taken] == ["match", "digest"]
        assert told(receiver) == [url]


def test_searches_are_read_again_only_once_one_has_changed(any_crawler):
    records, statements = any_crawler.data / "articles.jsonl", []
    to = Destination.parse("http://127.0.0.1:9/", None, "en", ())
    with connected(any_crawler) as connection:
        seen = None
        for words in ("otter", "beaver"):
            searches.save(connection, "one", {"q": words}, to, None)
            connection.commit()
            seen = log.catch_up(connection, records, seen)
            assert words in records.with_name("alerts.secret").read_text()
        event.listen(connection, "before_execute", lambda *given: statements.append(given[1]))
        log.catch_up(connection, records, seen)
    assert ["count(*)" in str(each) for each in statements] == [True]


def test_a_reprint_of_a_story_from_before_the_rebuilding_is_marked(crawler, receiver):
    sites, texts = [Desk(), Desk()], Blog(1).stories[0].paragraphs
    for site in sites:
        site.add("/old")
    crawler.seeds(*sites).crawl("images=false")
    crawler.says("alerts", "add", "otters", "otter", "--to", receiver.url)
    first = sites[0].add("/otter", story_page("An otter is seen", texts=texts))
    crawler.crawl("images=false")
    rebuild(crawler)
    copy = sites[1].add("/otter", story_page("An otter is back", texts=texts))
    other = sites[1].add("/another", story_page("Another otter has come"))
    crawler.crawl("images=false")
    marks = {it["url"]: m.get("may_be_repeat") for m in receiver.taken for it in m["stories"]}
    assert marks == {first: None, copy: True, other: None}
