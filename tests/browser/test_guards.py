"""A page's scripts get no further than a link on it would."""

import os
import signal
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks.processes import family
from tests.support.apps import SOURCES, App
from tests.support.runner import is_running, story_urls, wait_until
from tests.support.server import Reply, Site, redirect
from tests.support.sockets import SocketApp

pytestmark = [pytest.mark.usefixtures("browser"), pytest.mark.slow]

FAKE_RESOLVER = "tests.support.resolver.FakeResolver"
EVERY_WAY_OUT = (SOURCES / "every-way-out.js").read_text("utf-8")
OUTSIDE_THE_PAGE = """
    fetch(`/dialogs/${confirm("Subscribe?")}/${prompt("Your name?", "a default")}`);
    const element = (tag, values) => Object.assign(document.createElement(tag), values);
    const href = URL.createObjectURL(new Blob(["saved by a page"]));
    element("a", {href, download: "a.txt"}).click();
    document.head.append(element("script", {src: "LOCAL"}));
    fetch("LOCAL").then(() => fetch("/read-a-local-file"), () => {})
        .then(() => fetch("/one")).then(() => fetch("/two")).then(() => fetch("/done"));
"""


def test_scripts_obey_the_address_guard_robots_txt_and_the_limits(crawler):
    site, neighbour = App(1), Site()
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind((neighbour.host, 0))
        stun.setblocking(False)
        site.extra = EVERY_WAY_OUT.replace("NEIGHBOUR", neighbour.origin).replace(
            "STUN", "{}:{}".format(*stun.getsockname())
        )
        site.routes["/bounce/x"] = redirect(neighbour.origin)
        site.routes["/large"] = Reply(b"x" * 200_000, "text/plain")
        crawler.seeds(site).crawl(DOWNLOAD_MAXSIZE=100_000)
        with pytest.raises(BlockingIOError):
            stun.recv(1)
    assert crawler.urls() == story_urls(site)
    assert site.count("/bounce/x") and site.count("/done")
    assert neighbour.connections == 0
    assert not site.count("/private") and not site.count("/media") and not site.count("/got-large")
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in site.hits} == {"newscrawler"}


def test_there_are_no_dialogs_downloads_or_local_files(crawler):
    site = App(1)
    # Not under the test's own folder, which the browser's user could not enter anyway.
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o777)
        (local := folder / "local.js").write_text("fetch('/ran-a-local-file')")
        site.extra = OUTSIDE_THE_PAGE.replace("LOCAL", local.as_uri())
        crawler.environment |= {"HOME": name, "TMPDIR": name}
        saved = []
        site.routes["/done"] = lambda: saved.extend(files_with(folder, b"saved by")) or Reply(b"")
        crawler.seeds(site).crawl()
        assert saved + files_with(folder, b"saved by") == []
    assert crawler.urls() == story_urls(site)
    told = {
        path for path in site.paths() if path.startswith(("/dialogs", "/ran", "/read", "/done"))
    }
    assert told == {"/dialogs/false/null", "/done"}


def files_with(folder, start):
    found = []
    for file in folder.rglob("*"):
        with suppress(OSError):  # a socket, or a file that the browser has just removed
            found += [file] if file.is_file() and file.read_bytes().startswith(start) else []
    return found


def test_scripts_keep_to_the_hosts_pace(crawler):
    site = App(1)
    site.robots += "Crawl-delay: 0.3\n"
    site.extra = "if (id) for (const n of [1, 2, 3, 4]) fetch('/n' + n)"
    crawler.seeds(site).crawl()
    times = [hit.at for hit in site.hits if hit.path.startswith(("/n", "/story"))]
    # Only the pauses between the four are sure to come after the story's request has arrived.
    assert len(times) == 5
    assert times[-1] - times[0] >= 0.9


def test_no_more_pages_are_at_work_than_allowed(crawler):
    site = App(3)
    site.latency = 0.1
    site.extra = "if (id) fetch('/began').then(() => fetch('/ended'))"
    crawler.seeds(site).crawl(BROWSER_PAGES=1)
    assert [it for it in site.paths() if it in ("/began", "/ended")] == ["/began", "/ended"] * 3


def test_a_script_gets_neither_another_sites_cookies_nor_its_private_address(crawler):
    one, two = App(1), App(1)
    one.extra = "document.cookie = 'own=one; path=/'; fetch('/mine')"
    two.extra = f"fetch('{one.origin}/stolen', {{mode: 'no-cors', credentials: 'include'}});"
    two.extra += f"new WebSocket('ws://{one.host}:{one.port}/stolen')"
    crawler.environment["FAKE_DNS"] = f"{one.host}={one.host} public.example={two.host}"
    crawler.seeds(one, f"http://public.example:{two.port}/")
    crawler.crawl(TWISTED_DNS_RESOLVER=FAKE_RESOLVER)
    assert len(crawler.urls()) == 2
    assert all(hit.headers["Cookie"] == "own=one" for hit in one.hits if hit.path == "/mine")
    assert not any(hit.headers["Cookie"] for hit in two.hits)
    # That a seed names a private host opens it to the crawl, but not to other sites' scripts.
    assert one.count("/mine") and not one.count("/stolen")


def test_a_rules_proxy_carries_all_that_the_page_asks_for(crawler):
    class Proxy(SocketApp):
        def _reply(self, path):
            return super()._reply("/" + path.split("/", 3)[3])

    proxy = Proxy(1)
    proxy.extra = "fetch('http://other.example/data', {mode: 'no-cors'})"
    rule = f'host = "app.example"\n[request]\nproxy = "{proxy.origin}"\nuser_agent = "mine"'
    (crawler.folder / "rule.toml").write_text(rule)
    crawler.says("rules", "add", "rule.toml")
    crawler.environment["FAKE_DNS"] = f"{proxy.host}={proxy.host}"
    crawler.seeds("http://app.example/").crawl(TWISTED_DNS_RESOLVER=FAKE_RESOLVER)
    assert crawler.urls() == ["http://app.example/story/1000"]
    agents = {hit.path: hit.headers["User-Agent"] for hit in proxy.hits}
    assert agents["http://app.example/live"] == agents["http://app.example/app.js"] == "mine"
    assert "mine" not in (agents[f"http://other.example/{it}"] for it in ("data", "robots.txt"))


def test_a_challenge_is_not_solved(crawler):
    site = App(2)
    challenge = "<script>document.cookie = 'passed=' + 6 * 7; location.reload()</script>"
    site.routes[site.stories[0].path] = Reply(challenge.encode())
    crawler.seeds(site).crawl()
    assert site.count(site.stories[0].path) == 1
    assert list(crawler.reasons().values()) == ["a bot challenge, or a page that reloads itself"]


def test_a_page_that_loops_or_eats_memory_costs_only_that_page(crawler):
    site = App(3)
    site.extra = """
        if (id == 1002) for (;;);
        if (id == 1001) for (const kept = []; ; ) kept.push(new Array(1e7).fill(0.5));
    """
    crawler.seeds(site).crawl(BROWSER_TIMEOUT=6)
    assert crawler.urls() == story_urls(site)[:1]
    assert crawler.reasons()[story_urls(site)[2]] == "its scripts ran for more than 6 s"
    assert len(crawler.reasons()) == 2


def _about(process_id, name):
    """Nothing for one that has just ended, as a tab's does."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{process_id}/{name}").read_bytes()
    return b""


def _chromiums(crawl):
    found = {}
    for each in family(crawl.pid):
        words = _about(each, "cmdline").replace(b"\0", b" ")
        if b"chrom" in words.partition(b" ")[0]:
            found[each] = words
    return found


@pytest.mark.process
def test_the_browser_is_confined_is_restarted_and_ends_with_a_killed_crawl(crawler):
    site = App(1)
    with crawler.seeds(site).watching(WORKERS=1) as crawl:
        wait_until(crawler.lines)
        first = _chromiums(crawl)
        main = next(each for each, words in first.items() if b"--type=" not in words)
        assert not any(b"--no-sandbox" in words for words in first.values())
        assert not any(b"Uid:\t0\t" in _about(each, "status") for each in first)
        assert Path(f"/proc/{main}/ns/net").readlink() != Path("/proc/self/ns/net").readlink()

        os.kill(main, signal.SIGKILL)
        site.publish()
        wait_until(lambda: len(crawler.lines()) == 2)
        second = family(crawl.pid)
        assert _chromiums(crawl)
        crawl.kill()
        wait_until(lambda: not any(map(is_running, [*first, *second])))
