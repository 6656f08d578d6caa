"""The fields by which a text is cited: its time in UTC, its digest, and the release."""

import hashlib
import json

import newscrawler
from newscrawler.storage import changes, records
from tests.support.archive import connected, store, story
from tests.support.sites import Wire


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def cited(row):
    return row["published_utc"], row["body_sha256"], row["crawler_version"]


def test_lines_exports_feeds_and_searches_agree(crawler):
    crawler.seeds(site := Wire(1)).says("crawl", "news", "-O", "feed.jsonl")
    (line,), (row,) = crawler.lines(), crawler.table()
    (hit,) = json.loads(crawler.says("search", "--json", site.stories[0].title))
    item = json.loads((crawler.folder / "feed.jsonl").read_text())
    assert cited(line) == cited(row) == cited(hit) == cited(item) and row["extra"] == {}
    assert row["published_utc"].endswith("+00:00") and row["published_at"].endswith("-05:00")
    assert cited(row)[1:] == (
        sha256("\n".join(site.stories[0].paragraphs)),
        newscrawler.__version__,
    )


def test_they_follow_every_change(any_crawler):
    # As the first release wrote them, with none of these fields.
    first = story("A", "旧", published_at="2024-05-03T01:20:00+08:00")
    others = [story(published_at=at) for at in ("2024-05-03", "2024-05-03T10:20:00", None)]
    with connected(any_crawler) as connection:
        store(connection, first, *others)
        old, *rest = any_crawler.table()
        assert cited(old) == ("2024-05-02T17:20:00+00:00", sha256("旧"), "0.1.0")
        assert [row["published_utc"] for row in rest] == [None] * 3

        edit = {"title": "A", "body": "新", "crawler_version": "0.2.0"}
        changes.apply(connection, [changes.change("revision", old["url"], old["url_id"], edit)])
        connection.commit()
        assert cited(any_crawler.table()[0]) == (old["published_utc"], sha256("新"), "0.2.0")
        assert cited(any_crawler.table("revisions")[0]) == cited(old)

        mended = {"body": "x", "published_at": "2024-05-03", "body_sha256": "stale"}
        records.update_article(connection, 1, mended)
        connection.commit()
        assert cited(any_crawler.table()[0]) == (None, sha256("x"), "0.2.0")
