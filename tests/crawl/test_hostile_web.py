"""Guards and limits. Every address here is a server of the test's own, on loopback."""

import gzip
import itertools
import os
import select
import signal
import struct
import threading
import time
import zlib
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from newscrawler.core.addresses import is_plainly_private, is_public
from newscrawler.downloads import addresses
from newscrawler.search import index, reprints
from tests.support import clock
from tests.support.archive import connected
from tests.support.runner import PATIENCE, child_ids, is_running, wait_until
from tests.support.server import Reply, png, redirect
from tests.support.sites import SITEMAP_NS, Desk, story_page

PRIVATE = "a private address, on a host that no seed names"


def with_picture(url):
    return story_page(f"A story with {url}", f'<meta property="og:image" content="{url}">')


def sitemap(*urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    rows = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return Reply(f'<{root} xmlns="{SITEMAP_NS}">{rows}</{root}>'.encode(), "application/xml")


def test_no_kind_of_link_reaches_a_private_address_that_no_seed_names(crawler):
    site, inside = Desk(), Desk()
    secret = inside.add("/secret")
    as_number = f"http://{int(ip_address(inside.host))}:{inside.port}/by-number"
    refused = [site.add(secret), site.add(as_number), site.add("/go", redirect(secret))]
    story = site.add("/story", with_picture(f"{inside.origin}/camera.png"))
    site.routes["/index.xml"] = sitemap(f"{inside.origin}/map.xml", tag="sitemap")
    crawler.seeds(site, f"{site.origin}/index.xml").crawl()

    assert inside.connections == 0
    assert crawler.urls() == [story]
    refused += [f"{inside.origin}/camera.png", f"{inside.origin}/map.xml"]
    reasons = crawler.reasons()
    assert list(reasons.values()) == [PRIVATE] * len(refused), reasons


def test_a_name_is_judged_by_the_address_that_it_resolves_to(crawler):
    site, inside = Desk(), Desk()
    inside.add("/secret")
    disguised = site.add(f"http://innocent.test:{inside.port}/secret")
    site.add(f"http://named.test:{site.port}/story")
    site.routes["/story"] = story_page("Behind a name that a seed gives")
    crawler.environment["FAKE_DNS"] = f"innocent.test={inside.host} named.test={site.host}"
    crawler.crawl(
        f"url=http://named.test:{site.port}/feed.xml",
        TWISTED_DNS_RESOLVER="tests.support.resolver.FakeResolver",
    )

    assert inside.connections == 0
    assert crawler.reasons() == {disguised: PRIVATE}
    assert crawler.urls() == [f"http://named.test:{site.port}/story"]


class Proxy(Desk):
    def _reply(self, url):
        return super()._reply(urlsplit(url).path)


@pytest.mark.parametrize("knows_seed", [False, True])
def test_behind_a_proxy_a_name_is_judged_by_this_machines_answer(crawler, monkeypatch, knows_seed):
    proxy, inside = Proxy(), Desk()
    # The proxy's own address stands for the public web.
    monkeypatch.setattr(addresses, "is_public", lambda address: str(address) == proxy.host)
    hosts = "public.test", "unknown.test", "unknown.test:8080", "innocent.test", "nas.lan"
    for n in range(len(hosts)):
        proxy.routes[f"/{n}"] = story_page(f"By way of the proxy to {hosts[n]}")
    public, unknown, port, *private = (proxy.add(f"http://{h}/{n}") for n, h in enumerate(hosts))
    known = f"{proxy.host}={proxy.host} public.test={proxy.host} innocent.test={inside.host}"
    known += f" news.test={proxy.host}" * knows_seed
    crawler.environment |= {"http_proxy": proxy.origin, "FAKE_DNS": known}
    crawler.crawl(
        "url=http://news.test/feed.xml", TWISTED_DNS_RESOLVER="tests.support.resolver.FakeResolver"
    )

    assert crawler.urls() == [public] + [unknown] * (not knows_seed)
    reasons, unjudged = crawler.reasons(), [port] + [unknown] * knows_seed
    assert [reasons.pop(url) for url in private] == [PRIVATE] * 2
    assert all("only the proxy could resolve" in reasons[url] for url in unjudged)
    asked = {urlsplit(path).netloc for path in proxy.paths()}
    assert not asked & {urlsplit(url).netloc for url in (*private, *unjudged)}


def test_a_configured_proxy_keeps_working(crawler):
    proxy, inside = Proxy(), Desk()
    proxy.routes["/story"] = story_page("By way of the proxy")
    story, secret = proxy.add("http://elsewhere.test/story"), proxy.add(inside.add("/secret"))
    crawler.environment["http_proxy"] = proxy.origin
    crawler.crawl("url=http://news.test/feed.xml")

    assert crawler.urls() == [story]
    assert crawler.reasons() == {secret: PRIVATE}
    assert secret not in proxy.paths()


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.9 100.64.0.1 0.0.0.0 224.0.0.1 ::1 ::
    fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:7f00:1:: ::127.0.0.1""".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))
    assert is_plainly_private(address)


@pytest.mark.parametrize("address", ["8.8.8.8", "2606:4700::1", "64:ff9b::808:808", "198.18.0.5"])
def test_addresses_that_are_public(address):
    assert is_public(ip_address(address))


def test_only_http_and_https_are_fetched(crawler):
    secret = crawler.folder / "secret.html"
    secret.write_bytes(story_page("A private file").body)
    site = Desk()
    site.add(secret.as_uri())
    to_file = site.add("/go", redirect(secret.as_uri()))
    crawler.seeds(site).crawl()
    assert crawler.lines() == []
    assert crawler.reasons() == {to_file: "a redirect to no http or https address"}


def test_broken_answers_are_recorded_in_plain_words(crawler):
    site = Desk()
    expected = {
        site.add(f"/to/{number}", redirect(target)): "a redirect to no valid address"
        for number, target in enumerate(["http://[broken/", f"http://{site.host}:port/"])
    }
    for coding in ("br", "zstd", "gzip"):
        reply = Reply(b"not what it says" * 9, headers={"Content-Encoding": coding})
        expected[site.add(f"/{coding}", reply)] = "a damaged response"
    site.routes["/story"] = story_page("Linked with a name and a password")
    site.add(site.origin.replace("//", "//ann:hunter2@") + "/story")
    crawler.seeds(site).crawl()
    assert crawler.reasons() == expected
    assert crawler.urls() == [f"{site.origin}/story"]


@pytest.mark.process
def test_each_limit_is_a_recorded_refusal_while_the_crawl_goes_on(crawler):
    site = Desk()
    bomb = gzip.compress(bytes(2**20)) * 400
    header = struct.pack(">IIBBBBB", 40000, 40000, 8, 0, 0, 0, 0)
    chunk = b"IHDR" + header + struct.pack(">I", zlib.crc32(b"IHDR" + header))
    site.routes["/vast.png"] = Reply(png("a").body[:12] + chunk + png("a").body[33:], "image/png")
    site.routes["/heavy.png"] = Reply(png("b").body + bytes(21 * 2**20), "image/png")
    site.routes["/bomb.xml.gz"] = Reply(bomb, "application/x-gzip")

    def endless():
        return itertools.repeat(bytes(2**16), 2**12)

    expected = {
        site.add("/big", Reply(b"x" * 11 * 2**20)): "larger than 10 MB",
        site.add("/endless", Reply(stream=endless)): "larger than 10 MB",
        site.add("/bomb", Reply(bomb, headers={"Content-Encoding": "gzip"})): "larger than 10 MB",
        site.add("/loop", redirect("/loop")): "too many redirects",
        site.add("/film", Reply(kind="video/mp4", stream=endless)): "not a web page",
        site.add("/report", Reply(b"%PDF-1.7 " + b"text " * 500)): "not a web page",
        site.add("/deep", Reply(b"<div>" * 500_000 + b"text")): "tags",
        site.add("/" + "x" * 21_000): "a URL of more than 20000 characters",
        f"{site.origin}/vast.png": "a picture of more than 64 megapixels",
        f"{site.origin}/heavy.png": "larger than 20 MB",
        f"{site.origin}/bomb.xml.gz": "50 MB",
    }
    stories = [site.add(f"/{name}", with_picture(f"/{name}.png")) for name in ("heavy", "vast")]
    output = crawler.seeds(site, f"{site.origin}/bomb.xml.gz").crawl()

    assert crawler.urls() == stories
    reasons = crawler.reasons()
    assert reasons.keys() == expected.keys()
    assert {url: reason for url, reason in reasons.items() if expected[url] not in reason} == {}
    assert "WARNING" not in output


def test_a_page_that_comes_too_slowly_is_a_recorded_refusal_while_the_crawl_goes_on(crawler):
    def drip():
        for number in range(10**4):
            yield b"<p>more"
            time.sleep(0.01)
            clock.jump(4 * (number < 8))

    site = Desk()
    slow, story = site.add("/drip", Reply(stream=drip)), site.add("/story")
    # One at a time, since the time that the drip takes passes for all.
    output = crawler.seeds(site).crawl(DOWNLOAD_TIMEOUT=30, CONCURRENT_REQUESTS_PER_DOMAIN=1)

    assert crawler.urls() == [story]
    assert crawler.reasons() == {slow: "timed out: the response came too slowly"}
    assert "WARNING" not in output


def test_an_article_with_no_last_page_is_cut_at_the_limit(crawler):
    site = Desk()
    for number in range(1, 60):
        page = story_page(f"Part {number}").body.replace(f"Part {number}".encode(), b"A serial")
        pager = f'<div class="pages"><span>{number}</span> <a href="/serial?page={number + 1}">'
        pager += f'{number + 1}</a> <a href="/serial?page={number + 1}">Next page</a></div>'
        site.routes[f"/serial?page={number}"] = Reply(page.replace(b"</article>", pager.encode()))
    site.add("/serial", site.routes["/serial?page=1"])
    crawler.seeds(site).crawl()

    assert [len(row["body"].split("\n")) for row in crawler.lines()] == [50 * 4]
    assert crawler.reasons() == {
        f"{site.origin}/serial?page=51": "past the limit of 50 pages an article"
    }


def test_xml_entities_are_not_expanded(crawler):
    secret = crawler.folder / "secret.txt"
    secret.write_text("hunter2")
    site = Desk()
    site.routes["/story"] = story_page("An ordinary story")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE x [<!ENTITY e0 "ha">{laughs}<!ENTITY s SYSTEM "{secret.as_uri()}">]>'
    hostile = [f"{site.origin}/&e9;", f"{site.origin}/&s;"]
    items = "".join(f"<item><link>{url}</link></item>" for url in hostile)
    site.routes["/a.xml"] = Reply(doctype.encode() + sitemap(*hostile).body)
    site.routes["/b.xml"] = Reply(f"{doctype}<rss><channel>{items}</channel></rss>".encode())
    story = site.add(f"{site.origin}/story")
    crawler.seeds(site, f"{site.origin}/a.xml", f"{site.origin}/b.xml").crawl()

    assert crawler.urls() == [story]
    assert not [path for path in site.paths() if "hunter2" in path or "haha" in path]


@pytest.mark.slow
def test_a_host_that_hangs_holds_up_no_other(crawler):
    release = threading.Event()
    hung, pictured, cdn, quick = Desk(), Desk(), Desk(), Desk()
    padding = f"<!--{'x' * 200_000}-->"
    for number in range(40):
        hung.add(f"/{number}", lambda: release.wait() and None)
        cdn.routes[f"/{number}.png"] = lambda: release.wait() and None
        head = f'<meta property="og:image" content="{cdn.origin}/{number}.png">{padding}'
        pictured.add(f"/{number}", story_page(f"Pictured story {number}", head))
    stories = sorted(quick.add(f"/{number}") for number in range(40))
    quick.routes["/feed.xml"] = lambda: (
        wait_until(lambda: len(pictured.hits) > 17) and time.sleep(2)
    )
    limits = {"CONCURRENT_REQUESTS": 16, "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 3_000_000}
    crawler.settings |= {"CONCURRENT_REQUESTS_PER_DOMAIN": 2, "DOWNLOAD_TIMEOUT": 600}
    with crawler.seeds(hung, pictured, cdn, quick).running(**limits) as process:
        wait_until(lambda: set(stories) <= set(crawler.urls()))
        process.terminate()
        assert process.wait(PATIENCE) == 0
    release.set()
    assert "Traceback" not in process.log.read_text()


@pytest.mark.parametrize(
    ("fate", "reason"),
    [
        (signal.SIGKILL, "the worker process died"),
        (signal.SIGSTOP, "reading it took more than 8 s"),
    ],
)
@pytest.mark.process
def test_a_worker_that_dies_or_hangs_costs_one_page(crawler, fate, reason):
    site, stopped = Desk(), threading.Event()
    site.add("/first")
    with crawler.seeds(site).watching(WORKERS=1, WORKER_TIMEOUT=8) as process:
        # Once the story is grouped and indexed, the worker has no other job to lose.
        wait_until(crawler.lines)
        with connected(crawler) as connection:
            wait_until(lambda: connection.rollback() or index.indexed_up_to(connection))
            wait_until(lambda: connection.rollback() or not reprints.read_batch(connection))
        victim = site.add("/victim", lambda: stopped.wait() and story_page("Unlucky"))
        wait_until(lambda: "/victim" in site.paths())
        [worker] = child_ids(process.pid)
        os.kill(worker, signal.SIGSTOP)
        stopped.set()
        with Path(f"/proc/{worker}/fd/0").open("rb") as jobs:
            assert select.select([jobs], [], [], PATIENCE)[0]
        os.kill(worker, fate)
        later = site.add("/later")
        wait_until(lambda: later in crawler.urls())
    assert reason in crawler.reasons()[victim]
    assert len(crawler.lines()) == 2


@pytest.mark.process
def test_workers_do_not_outlive_a_killed_crawl(crawler):
    site = Desk()
    site.add("/story")
    with crawler.seeds(site).watching() as process:
        wait_until(crawler.lines)
        workers = child_ids(process.pid)
        assert workers
        # A frozen one stands for one that hangs on a page: it cannot notice its input closing.
        os.kill(workers[0], signal.SIGSTOP)
        process.kill()
        wait_until(lambda: not any(map(is_running, workers)))
