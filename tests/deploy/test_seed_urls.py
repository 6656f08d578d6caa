"""`-a seeds=URL`."""

import base64
import itertools
import time

import pytest

from newscrawler.core import seed_urls
from newscrawler.core.redaction import origin_only
from newscrawler.errors import Fatal
from tests.support.mysql import free_port
from tests.support.runner import PATIENCE, story_urls, wait_until
from tests.support.server import Reply, Site, redirect
from tests.support.sites import Blog

PATH = "/d/secret1/seeds.txt?token=secret2"


def with_login(site):
    return site.origin.replace("://", "://editor:secret3@") + PATH


def drip():
    while True:
        yield b"#"
        time.sleep(0.1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=403), "status 403"),
        (Reply(b"<!doctype html><a href='https://example.org/'>Log in</a>"), "a web page"),
        (Reply(b"no URL here", "text/plain"), "line 1"),
        (Reply(b"", "text/plain"), "no seeds for news"),
        (Reply(b"plain", headers={"Content-Encoding": "gzip"}), "damaged"),
        (Reply(stream=lambda: itertools.repeat(b"#" * 2**20)), "larger than 50 MB"),
        (redirect(PATH), "redirects"),
        (redirect("file:///seeds.txt"), "must start with http"),
    ],
)
def test_a_bad_answer_gets_one_sentence_without_the_secrets(reply, cause):
    site = Site()
    site.routes[PATH] = reply
    with pytest.raises(Fatal, match=cause) as raised:
        seed_urls.read_seeds(with_login(site), "news")
    assert site.origin in str(raised.value)
    assert "secret" not in str(raised.value)


def test_a_server_that_is_slow_or_away_is_given_up_on(monkeypatch):
    monkeypatch.setattr(seed_urls, "TIME_LIMIT", 0.5)
    site = Site()
    site.routes[PATH] = Reply(stream=drip)
    with pytest.raises(Fatal, match="took more than"):
        seed_urls.read_seeds(with_login(site), "news")
    with pytest.raises(Fatal, match="refused"):
        seed_urls.read_seeds(f"http://127.0.0.1:{free_port()}/", "news")


@pytest.mark.parametrize(
    "url", ["http://me:secret/1@a.example/", "http://me:1@secret@a.example/", "http://a/@secret"]
)
def test_an_odd_url_shows_no_secret(url):
    assert "secret" not in origin_only(url)


@pytest.mark.slow
def test_a_watch_follows_edits_and_outlasts_the_server(crawler):
    first, second, lists = Blog(2), Blog(2), Site()
    lists.routes[PATH] = Reply(first.seed.encode(), "text/plain")
    with crawler.watching(f"seeds={with_login(lists)}", LOG_LEVEL="DEBUG") as watch:
        wait_until(lambda: len(crawler.lines()) == 2)
        lists.routes[PATH] = Reply(status=503)
        wait_until(lambda: "The seeds stay as they were" in watch.log.read_text())
        lists.routes[PATH] = Reply(f"{first.seed}\n{second.seed}".encode(), "text/plain")
        wait_until(lambda: len(crawler.lines()) == 4)
        watch.terminate()
        assert watch.wait(PATIENCE) == 0
    crawler.assert_holds(story_urls(first, second))
    login = base64.b64encode(b"editor:secret3").decode()
    assert lists.hits[0].headers["Authorization"] == f"Basic {login}"
    for file in (watch.log, *crawler.data.iterdir()):
        assert not [n for n in "123" if f"secret{n}".encode() in file.read_bytes()]


def test_a_login_may_come_from_netrc(monkeypatch, tmp_path):
    site = Site()
    site.routes["/seeds"] = Reply(site.seed.encode(), "text/plain")
    (tmp_path / "netrc").write_text(f"machine {site.host} login editor password word\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert [seed.url for seed in seed_urls.read_seeds(f"{site.origin}/seeds", "news")] == [
        site.seed
    ]
    assert site.hits[0].headers["Authorization"].split()[1] == "ZWRpdG9yOndvcmQ="
