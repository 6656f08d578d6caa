import shutil
import sqlite3
import subprocess
from contextlib import closing
from xml.etree import ElementTree

import feedparser
import pytest
from prometheus_client.parser import text_string_to_metric_families

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.monitor.health.observations import Reporter
from newscrawler.monitor.health.recording import enrol
from newscrawler.search import index
from newscrawler.storage import records
from tests.support import clock
from tests.support.archive import SEED, connected, store, story
from tests.support.monitor import monitoring
from tests.support.runner import ROOT


def test_the_cursor_gives_everything_new_exactly_once(served):
    connection, monitor = served

    def drain(path):
        urls = []
        while True:
            page = monitor.get(path).json
            urls += [article["url"] for article in page["articles"]]
            path = page["next"]
            if not page["more"]:
                return urls, path

    paths = "/api/articles?limit=2", "/api/articles?limit=2&q=%E5%8C%97%E4%BA%AC"
    for year in (2024, 2020, 2022):
        bodies = ["北京下雪", "rain"] * 3
        urls = store(connection, *(story("T", b, published_at=f"{year}-01-01") for b in bodies))
        (everything, first), (matching, second) = map(drain, paths)
        assert (everything, matching) == (urls, urls[::2])
        paths = first, second
        index.catch_up(connection)
    assert [drain(path)[0] for path in paths] == [[], []]
    assert len(monitor.get("/api/articles", seed="desk", since="2022-01-01").json["articles"]) == 12
    assert monitor.get("/api/articles", q='"NEAR( * OR -').json["articles"] == []

    for query in ("cursor=x", "since=soon", "limit=0", "limit=1001", "limit=²", "sinse=2024"):
        reply = monitor.get("/api/articles", **dict([query.split("=")]))
        assert reply.status == reply.json["status"] == 400, query
    assert monitor.get("/api/nothing").json["status"] == 404


def test_the_feed_is_atom_with_full_text(served):
    connection, monitor = served
    assert not feedparser.parse(monitor.get("/feed.xml").content).bozo
    html = '<p>全文 ]]> <a href="javascript:go()">here</a></p><script>go()</script>'
    urls = store(
        connection,
        story("Day only", "1 < 2\nSecond", published_at="2024-05-02"),
        story(
            "<b>A & B</b>\x0b\uffff",
            "全文",
            body_html=html,
            published_at="2024-05-03T10:20:00+08:00",
            authors=["李\x01明"],
            tags=["城市"],
            language="zh",
        ),
        story(
            None,
            "Elsewhere",
            published_at="2024-05-01",
            seed_url="http://other.example/",
            seed_title="B",
        ),
    )
    reply = monitor.get("/feed.xml", seed=SEED)
    ElementTree.fromstring(reply.content)
    feed = feedparser.parse(reply.content, sanitize_html=False)
    assert (feed.bozo, feed.version, feed.feed.title) == (False, "atom10", "Desk")
    assert feed.feed.updated == "2024-06-01T00:00:00+00:00"
    exact, day_only = feed.entries
    assert (exact.link, exact.title, exact.author) == (urls[1], "<b>A & B</b>", "李明")
    assert exact.published == "2024-05-03T10:20:00+08:00"
    assert "全文" in exact.content[0].value
    assert "go()" not in reply.text
    assert day_only.content[0].value == "<p>1 &lt; 2</p><p>Second</p>"
    assert "published" not in day_only
    assert day_only.updated == "2024-06-01T00:00:00+00:00"
    assert [e.id for e in feedparser.parse(monitor.get("/feed.xml", q="全文").content).entries] == [
        exact.id
    ]

    conditions = [
        {"If-None-Match": reply.headers["ETag"]},
        {"If-Modified-Since": reply.headers["Last-Modified"]},
    ]
    assert [monitor.get("/feed.xml", each, seed=SEED).status for each in conditions] == [304, 304]
    store(connection, story("Late", published_at="2020-01-01", stored_at=records.now_text()))
    assert [monitor.get("/feed.xml", each, seed=SEED).status for each in conditions] == [200, 200]


@pytest.mark.slow
def test_a_real_feed_reader_gets_every_story_once(served, needs, tmp_path):
    needs(None if shutil.which("newsboat") else "Newsboat is not installed")

    def poll():
        files = ["-u", "urls", "-c", "cache.db", "-C", "/dev/null"]
        home = {"HOME": str(tmp_path), "LANG": "C.UTF-8"}
        command = [shutil.which("newsboat"), *files, "-x", "reload"]
        subprocess.run(command, cwd=tmp_path, env=home, check=True)
        with closing(sqlite3.connect(tmp_path / "cache.db")) as cache:
            return sorted(url for (url,) in cache.execute("SELECT url FROM rss_item"))

    connection, monitor = served
    (tmp_path / "urls").write_text(f"{monitor.origin}/feed.xml?seed={SEED}\n")
    urls = []
    # Each lot is dated before the last, and the third is more than one answer holds.
    for year, count in ((2024, 3), (2023, 80), (2022, 600)):
        # Long enough before the poll for the answer to have a time.
        now = records.now_text()
        clock.jump(minutes=1)
        lot = (
            story("T", "Text", published_at=f"{year}-01-01", stored_at=now) for _ in range(count)
        )
        urls += store(connection, *lot)
        if count > 500:
            assert len(poll()) < len(urls)
        assert poll() == sorted(urls)

    paged, address = [], "/feed.xml?limit=300"
    while address:
        feed = feedparser.parse(monitor.get(address.removeprefix(monitor.origin)).content)
        paged += [entry.link for entry in feed.entries]
        address = next((link.href for link in feed.feed.links if link.rel == "next"), None)
    assert paged == urls[::-1]


@pytest.mark.slow
def test_promtool_accepts_the_metrics(crawler, needs):
    promtool = shutil.which("promtool") or shutil.which("promtool", path=ROOT / ".tools/bin")
    needs(None if promtool else "promtool is not installed")
    with connected(crawler) as connection, monitoring(crawler) as monitor:
        seeds = [Seed(SEED), Seed('http://desk.example/国内?a="b\\')]
        enrol(connection, seeds, Reporter("a" * 32, "node", None, False))
        store(connection, story(published_at="2024-05-31T23:58:00+00:00"))
        metrics = monitor.get("/metrics")
    assert f'newscrawler_seed_stored{{seed="{SEED}",spider="news"}} 1' in metrics.text
    subprocess.run([promtool, "check", "metrics"], input=metrics.content, check=True)


def test_metrics_do_not_grow_with_the_archive(served):
    connection, monitor = served

    def add(numbers):
        for n in numbers:
            seed = f"http://site{n}.example/"
            store(connection, story(published_at="2024-05-31T23:58:00+00:00", seed_url=seed))
            failure = {"url": seed, "url_id": url_id(seed), "referrer": None, "seed_url": seed}
            records.add_failures(connection, [failure | {"status": 403 + n, "reason": f"odd {n}"}])
            connection.commit()
        families = text_string_to_metric_families(monitor.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    few, many = add([0]), add(range(1, 9))
    assert few.keys() == many.keys()
    assert many["newscrawler_archive_up",] == 1
    assert many["newscrawler_articles",] == 9
    assert many["newscrawler_delay_median_seconds",] == 120
    assert (many["newscrawler_failures", "404"], many["newscrawler_failures", "4xx"]) == (1, 8)
