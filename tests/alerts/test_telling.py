"""Saved searches through real crawls: what is told, once, and what is not."""

import json
import os
import signal
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest

from newscrawler.core.urls import url_id
from newscrawler.extensions import alerting
from newscrawler.storage import changes
from tests.support import archive, clock
from tests.support.receivers import Mailbox
from tests.support.runner import child_ids, is_running, wait_until
from tests.support.server import Reply, redirect
from tests.support.sites import Blog, Desk, story_page
from tests.support.warm import WarmRunner, hurry_until

pytestmark = pytest.mark.slow


def told(receiver):
    return [story["url"] for alert in receiver.taken for story in alert["stories"]]


def otter(site, name, **options):
    """An undated story that the tests' searches match."""
    return site.add(f"/{name}", story_page(f"An otter is seen at the {name} weir", **options))


def watching_for_otters(crawler, receiver, *options):
    site = Desk()
    otter(site, "oldest")
    crawler.says("alerts", "add", "otters", "otter", "-beaver", "--to", receiver.url, *options)
    crawler.seeds(site).crawl("images=false")
    return site


def test_each_new_match_is_told_once_across_an_outage(any_crawler, receiver):
    crawler = any_crawler
    site = watching_for_otters(crawler, receiver)
    undated, late, moved = otter(site, "upper"), otter(site, "lower"), otter(site, "moved")
    site.items.pop()
    site.add("/short-link", redirect(moved))
    site.add("/both", story_page("An otter meets a beaver at the weir"))
    site.add("/other")
    page, site.routes["/lower"], receiver.status = site.routes["/lower"], Reply(status=503), 503
    log = crawler.crawl("images=false", RETRY_TIMES=0, LOG_LEVEL="DEBUG")
    listed = crawler.says("alerts", "list")
    assert "1 unsent (HTTP 503)" in listed
    assert "s3cr3t" not in log + listed + crawler.says("alerts", "list", "--json")
    assert not any(b"s3cr3t" in file.read_bytes() for file in crawler.data.glob("*.jsonl"))
    clock.jump(days=4)
    site.routes["/lower"], receiver.status = page, 200
    for _ in range(2):
        crawler.crawl("images=false")
        assert sorted(told(receiver)) == sorted([undated, moved, late])


def test_a_first_visit_and_a_backfill_tell_only_of_what_is_new(crawler, receiver):
    site = Blog(25)
    site.stories[-1].title = site.stories[0].title = "An otter of the time before the alert"
    crawler.says("alerts", "add", "otters", "otter", "--to", receiver.url)
    clock.jump(days=1)
    site.publish().title = "An otter that is no news by the time of the first visit"
    clock.jump(days=5)
    new = site.publish()
    new.title = "An otter of this very morning"
    crawler.seeds(site).crawl("images=false", "max_pages=1")
    site.publish(clock.now() - timedelta(days=400)).title = "An otter from the archive"
    crawler.crawl("images=false", "max_pages=0")
    assert len(crawler.lines()) == 28
    assert told(receiver) == [site.origin + new.path]


def test_an_import_tells_only_of_what_its_date_shows_to_be_new(crawler, receiver):
    watching_for_otters(crawler, receiver)
    times = None, (clock.now() - timedelta(days=30)).isoformat(), clock.now().isoformat()
    stored_at = clock.now().isoformat(timespec="seconds")
    stories = [archive.story("An otter", published_at=at, stored_at=stored_at) for at in times]
    with archive.connected(crawler) as connection:
        *_, new = archive.store(connection, *stories)
    crawler.crawl("images=false")
    assert told(receiver) == [new]


def test_a_backfill_tells_of_an_undated_story_at_the_top_of_its_list(crawler, receiver):
    site = watching_for_otters(crawler, receiver)
    new = otter(site, "upper")
    site.items.reverse()
    crawler.crawl("images=false", "max_pages=3")
    assert told(receiver) == [new]


def test_a_users_own_spider_tells_of_its_dated_stories_and_counts_reprints(crawler, receiver):
    site = Blog(1)
    crawler.says("alerts", "add", "otters", "otter", "--to", receiver.url)
    url, body = site.origin + site.publish().path, "\n".join(site.stories[0].paragraphs)
    (crawler.folder / "mine.py").write_text(f"""
import scrapy
from newscrawler.items import ArticleItem

class Mine(scrapy.Spider):
    name, start_urls = "mine", [{url!r}]

    def parse(self, response):
        when = {clock.now().isoformat()!r}
        for url in (response.url, "http://other.example/copy"):
            yield ArticleItem(url=url, title="An otter", body={body!r}, published_at=when)
""")
    crawler.says("runspider", "mine.py")
    (alert,) = receiver.taken
    assert [story["reprints"] for story in alert["stories"]] == [1]
    assert told(receiver)[0] in (url, "http://other.example/copy")


def test_reprints_are_counted_and_not_repeated(any_crawler, receiver):
    crawler, sites = any_crawler, [Desk(), Desk(), Desk()]
    texts = [text for story in Blog(2).stories for text in story.paragraphs]
    for site in sites:
        site.add("/first", story_page(f"The first story at {site.origin}"))
    crawler.says("alerts", "add", "otters", "otter", "--to", receiver.url)
    crawler.seeds(*sites).crawl("images=false")
    copies = [otter(sites[n], f"copy{n}", texts=texts[: len(texts) - n]) for n in (0, 1)]
    crawler.crawl("images=false")
    otter(sites[2], "copy2", texts=texts[1:])
    crawler.crawl("images=false")
    another = otter(sites[0], "another")
    crawler.crawl("images=false")
    first, second = receiver.taken
    assert [(s["url"] in copies, s["reprints"]) for s in first["stories"]] == [(True, 1)]
    assert (told(receiver)[1:], second["reprints"]) == ([another], 1)
    assert "2 told, 2 reprints" in crawler.says("alerts", "list")


def test_a_name_that_comes_with_later_text_is_told_once_while_the_story_is_news(
    any_crawler, receiver
):
    crawler, site = any_crawler, watching_for_otters(any_crawler, receiver)
    known, edited, stale = otter(site, "upper"), site.add("/edited"), site.add("/stale")
    crawler.crawl("images=false")

    def edit(*urls):
        with archive.connected(crawler) as connection:
            body = {"body": "It was an otter after all."}
            changes.apply(
                connection, [changes.change("revision", u, url_id(u), body) for u in urls]
            )
            connection.commit()
        crawler.crawl("images=false", "recheck=false")

    edit(known, edited, site.origin + "/oldest")
    clock.jump(days=3)
    edit(stale)
    assert told(receiver) == [known, edited]


def test_a_digest_comes_once_in_its_span_and_a_seed_narrows_it(crawler, receiver):
    site, other = Desk(), Desk()
    for each in (site, other):
        each.add("/first", story_page(f"The first story at {each.origin}"))
    crawler.seeds(site, other).crawl("images=false")
    options = "--to", receiver.url, "--every", "1d", "--seed", site.seed
    crawler.says("alerts", "add", "daily", "otter", *options)
    wanted = [otter(site, "upper")]
    otter(other, "elsewhere")
    crawler.crawl("images=false")
    assert not receiver.tries
    clock.jump(hours=25)
    wanted.append(otter(site, "lower"))
    crawler.crawl("images=false")
    otter(site, "tomorrow")
    crawler.crawl("images=false")
    assert ([alert["event"] for alert in receiver.taken], told(receiver)) == (["digest"], wanted)


def test_many_searches_let_their_matches_gather_and_lose_none(crawler, receiver):
    site = watching_for_otters(crawler, receiver)
    # As if this one search were hundreds.
    crawler.constants["newscrawler.extensions.alerting.SECONDS_A_SEARCH"] = 10_000
    crawler.constants["newscrawler.extensions.alerting.WATCH_GATHERS_SECONDS"] = 10_000
    crawler.constants["newscrawler.monitor.alerts.telling.GROUPING_SECONDS"] = 0
    with crawler.watching("images=false"):
        first = otter(site, "upper")
        hurry_until(lambda: receiver.taken)
        second = otter(site, "lower")
        stored_at = hurry_until(lambda: second in crawler.urls() and clock.now())
        hurry_until(lambda: clock.now() > stored_at + timedelta(seconds=10))
        assert told(receiver) == [first]
    crawler.crawl("images=false")
    assert told(receiver) == [first, second]


def test_a_refused_message_holds_up_no_other_and_a_pause_is_kept(crawler, receiver):
    site = watching_for_otters(crawler, receiver)
    refused = otter(site, "refused")
    receiver.reply = lambda body: refused in body["text"] and (400, {}, b"invalid_payload")
    crawler.crawl("images=false")
    taken = otter(site, "taken")
    crawler.crawl("images=false")
    assert told(receiver) == [taken]
    receiver.reply = lambda body: (429, {"Retry-After": "600"}, b"rate_limited")
    crawler.crawl("images=false")
    tries, receiver.reply = len(receiver.tries), lambda body: None
    crawler.crawl("images=false")
    assert len(receiver.tries) == tries
    clock.jump(601)
    crawler.crawl("images=false")
    assert told(receiver) == [taken, refused]


def test_a_chat_gets_messages_of_its_size_at_its_pace(crawler, receiver):
    site = watching_for_otters(crawler, receiver, "--to-format", "wecom")
    urls = [otter(site, f"{n}{'x' * 100}") for n in range(12)]
    crawler.crawl("images=false")
    texts = [alert["text"]["content"] for alert in receiver.taken]
    assert [sum(f"{url}\n" in f"{text}\n" for text in texts) for url in urls] == [1] * 12
    assert max(len(text.encode()) for text in texts) <= 2048
    assert receiver.tries[1] - receiver.tries[0] >= 3


def test_nodes_tell_once_also_when_one_is_killed(tmp_path, mysql_server, receiver):
    database, sites, nodes = mysql_server.new_database(), [Desk(), Desk()], []
    for number, site in enumerate(sites):
        site.add("/first", story_page(f"The first story at {site.origin}"))
        (tmp_path / str(number)).mkdir()
        nodes.append(WarmRunner(tmp_path / str(number), database).seeds(*sites))
    nodes[0].crawl("images=false")
    nodes[0].says("alerts", "add", "otters", "otter", "--to", receiver.url)
    with nodes[0].watching("images=false") as first, nodes[1].watching("images=false"):
        urls = [otter(site, f"early{n}") for n, site in enumerate(sites)]
        hurry_until(lambda: len(told(receiver)) >= 2)
        receiver.status, tries = 503, len(receiver.tries)
        urls += [otter(site, f"late{n}") for n, site in enumerate(sites)]
        hurry_until(lambda: len(receiver.tries) > tries)
        first.send_signal(signal.SIGKILL)
        first.wait()
        receiver.status = 200
        hurry_until(lambda: len(told(receiver)) >= 4, gain=120)
    assert sorted(told(receiver)) == sorted(urls)


@pytest.mark.process
@pytest.mark.parametrize(
    ("any_crawler", "stop", "way"),
    [("sqlite", "SIGKILL", "http"), ("mysql", "SIGKILL", "json"), ("sqlite", "SIGTERM", "http")],
    indirect=["any_crawler"],
)
def test_a_crawl_that_is_ended_in_mid_send_repeats_nothing(any_crawler, receiver, stop, way):
    crawler, warm = any_crawler, WarmRunner(any_crawler.folder, any_crawler.environment)
    to = SimpleNamespace(url=receiver.url.replace("http", way))
    site = watching_for_otters(warm, to, *["--to-format", "slack"] * (way == "http"))
    # The first in the background is slow to start, and a courier waits only so long.
    with warm.background("alerts", "list") as first:
        first.wait()
    url, answer = otter(site, "upper"), threading.Event()
    receiver.reply = lambda body: answer.wait() and None
    try:
        start = crawler.running if stop == "SIGKILL" else crawler.watching
        with start("images=false") as sender:
            wait_until(lambda: receiver.tries)
            workers = child_ids(sender.pid)
            os.killpg(sender.pid, signal.Signals[stop])
            if stop == "SIGTERM":
                threading.Timer(alerting.HURRIED_SECONDS + 1, answer.set).start()
            assert sender.wait() == (-signal.SIGKILL if stop == "SIGKILL" else 0)
        site.hits.clear()
        with warm.running("images=false") as following:
            # It finds the courier still waiting for its answer.
            wait_until(lambda: site.hits)
            threading.Timer(0.5, answer.set).start()
            assert following.wait() == 0
    finally:
        answer.set()
    wait_until(lambda: not any(map(is_running, workers)))
    assert [url in request.raw.decode() for request in receiver.requests] == [True]
    assert "unsent" not in warm.says("alerts", "list")


def test_a_power_cut_in_mid_send_loses_nothing_and_the_repeat_says_so(any_crawler, receiver):
    """Here the workers are threads, and so die with their crawl."""
    crawler, to = any_crawler, ("--to", receiver.url)
    site = watching_for_otters(crawler, receiver)
    crawler.says("alerts", "add", "weirs", "weir", *to)
    url = otter(site, "upper")
    with crawler.running("images=false") as sender:
        receiver.reply = lambda body: sender.kill()
        assert sender.wait() == -signal.SIGKILL
    receiver.reply = lambda body: None
    for _ in range(2):
        crawler.crawl("images=false")
    first, again, other = receiver.taken
    assert {first["alert"], other["alert"]} == {"otters", "weirs"}
    assert again == first | {"may_be_repeat": True, "text": again["text"]}
    assert ["may be a repeat" in each["text"] for each in receiver.taken] == [False, True, False]
    assert told(receiver) == [url] * 3
    keys = [request.headers["Idempotency-Key"] for request in receiver.requests]
    assert keys == [first["id"], first["id"], other["id"]] != [first["id"]] * 3


def test_a_mail_that_a_power_cut_left_unnoted_comes_again_with_its_message_id(crawler):
    server = Mailbox()
    server.start()
    try:
        site = watching_for_otters(crawler, server)
        url = otter(site, "upper")
        with crawler.running("images=false") as sender:
            server.before_answer = sender.kill
            assert sender.wait() == -signal.SIGKILL
        server.before_answer = lambda: None
        otter(site, "lower")
        clock.jump(minutes=1)
        crawler.crawl("images=false")
    finally:
        server.stop()
    [first], [again], [other] = (mail.get_all("Message-ID") for mail in server.mails)
    assert first == again != other
    assert [url in mail.get_content() for mail in server.mails] == [True, True, False]


@pytest.mark.process
def test_mail_goes_through_apprise(crawler):
    site, server = Desk(), Mailbox()
    site.add("/first")
    url = server.url
    log = crawler.says("alerts", "add", "水獭", "otter", "--to", url, "--to-language", "zh")
    crawler.seeds(site).crawl("images=false")
    story = site.add("/weir", story_page("An otter &lt;b&gt;at&lt;/b&gt; the weir, says AT&amp;T"))
    log += crawler.crawl("images=false", LOG_LEVEL="DEBUG")
    assert "mailto://... did not take an alert" in log
    assert "s3cr3t" not in log
    server.start()
    try:
        crawler.crawl("images=false")
    finally:
        server.stop()
    [mail] = server.mails
    assert (mail["Subject"], mail["To"]) == ("newscrawler [水獭] 1 篇新报道", "s3cr3t@example.org")
    assert mail.get_content_type() == "text/plain"
    assert story in mail.get_content()
    assert "AT&T" in mail.get_content()


def test_the_command(crawler, receiver):
    site = watching_for_otters(crawler, receiver)
    assert site.origin + "/oldest" in crawler.says("alerts", "test", "OTTERS")
    assert [alert["event"] for alert in receiver.taken] == ["test"]
    receiver.status = 404
    assert "did not take the test (HTTP 404)" in crawler.run("alerts", "test", "otters").output
    to = "--to", receiver.url
    for words, cause in [
        (("a", "(otter", *to), "is never closed"),
        (("a", "!!!", *to), "words to watch for"),
        (("a", "otter"), "Give one --to"),
        (("a", "otter", "--to", "hooks.example/s3cr3t"), "must be an http"),
        (("a", "otter", "--to", "nope://s3cr3t"), "Apprise cannot use"),
        (("a", "otter", *to, "--every", "0d"), "--every must be"),
    ]:
        result = crawler.run("alerts", "add", *words)
        assert (result.status, cause in result.output) == (1, True), result.output
        assert "s3cr3t" not in result.output
    assert "Replaced" in crawler.says("alerts", "add", "otters", "mink", *to, "--language", "en")
    [listed] = json.loads(crawler.says("alerts", "list", "--json"))
    assert listed["filters"] == {"q": "mink", "language": ["en"]}
    crawler.says("alerts", "remove", "otters")
    assert "There are no alerts" in crawler.says("alerts", "list")
    assert not any(b"s3cr3t" in file.read_bytes() for file in crawler.data.glob("*.*"))
