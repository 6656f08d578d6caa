"""A secret reaches the server that it is for, and no other."""

import asyncio
import base64
import os
import shutil
import socket
import subprocess
import sys

import pytest

from newscrawler.core.seed_urls import read_seeds
from newscrawler.monitor.alerts import posting
from newscrawler.monitor.alerts.delivery import deliver_alone
from newscrawler.monitor.alerts.destinations import Destination
from tests.support.repositories import Repository
from tests.support.runner import ROOT, story_urls
from tests.support.server import Reply, Site, png, redirect
from tests.support.sites import Blog

EVENT = {"id": "1", "url": "http://a.example/", "title": "A", "state": "failing"}
EVENT |= {"code": "dns", "values": {}}
SEEDS = Reply(b"http://a.example/", "text/plain")


def basic(login):
    return f"Basic {base64.b64encode(login.encode()).decode()}"


@pytest.fixture
def proxy(monkeypatch):
    server = Site()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", server.origin.replace("//", "//ann:p%40ss@"))
    return server


def test_scrapyds_password_goes_past_the_proxy_and_arrives_whole(proxy, needs):
    needs(None if shutil.which("curl") else "curl is not installed")
    scrapyd = Site()
    script = (ROOT / "deploy/schedule.sh").read_text()
    script = script.replace("http://127.0.0.1:6800", scrapyd.origin)
    login = {"SCRAPYD_USERNAME": "deploy", "SCRAPYD_PASSWORD": 'a"b\\n&c'}
    subprocess.run(["sh", "-c", script], env=os.environ | login, check=True, capture_output=True)
    assert not proxy.hits
    assert scrapyd.hits[0].headers["Authorization"] == basic(":".join(login.values()))


def test_make_deploy_goes_past_the_proxy(proxy, needs, tmp_path):
    needs(None if shutil.which("make") else "make is not installed")
    scrapyd, client = Site(), tmp_path / "scrapyd-deploy"
    # Like the real one, it takes its proxy from the environment.
    client.write_text(f"#!{sys.executable}\nimport requests\nrequests.get('{scrapyd.origin}')")
    client.chmod(0o700)
    command = ["make", "--old-file=setup", "deploy", f"BIN={tmp_path}"]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    assert (len(scrapyd.hits), len(proxy.hits)) == (1, 0)


def test_a_webhook_and_a_seeds_url_get_no_default_login_and_no_proxy(proxy, monkeypatch, tmp_path):
    named, other = Site(), Site()
    named.routes["/seeds"] = redirect(f"{other.origin}/seeds")
    other.routes |= {"/seeds": SEEDS, "/hook": Reply()}
    netrc = tmp_path / "netrc"
    netrc.write_text(f"machine {named.host} login me password mine\ndefault login a password b\n")
    monkeypatch.setenv("NETRC", str(netrc))
    read_seeds(f"{named.origin}/seeds", "news")
    for url in (other.origin, other.origin.replace("http", "json")):  # ours, and Apprise's
        to = Destination.parse(f"{url}/hook", None, "en", ())
        assert asyncio.run(deliver_alone(EVENT, to)) is None
    assert named.hits[0].headers["Authorization"] == basic("me:mine")
    assert [hit.headers["Authorization"] for hit in other.hits] == [None] * 3
    assert not proxy.hits


def test_a_secret_for_a_name_with_a_private_address_goes_past_the_proxy(proxy, monkeypatch):
    inside, real = Site(), socket.getaddrinfo
    inside.routes |= {"/seeds": SEEDS, "/hook": Reply()}
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: real(inside.host, *a, **k))
    assert read_seeds(f"http://tools.example:{inside.port}/seeds", "news")
    to = Destination.parse(f"http://tools.example:{inside.port}/hook", None, "en", ())
    assert posting.post(to, "1", {}, 60) is None
    assert inside.paths() == ["/seeds", "/hook"]


def test_a_public_seeds_url_still_goes_through_the_proxy(proxy):
    proxy.routes["http://lists.example/seeds"] = SEEDS
    assert read_seeds("http://lists.example/seeds", "news")
    assert proxy.hits[0].headers["Proxy-Authorization"] == basic("ann:p@ss")


def test_a_public_webhook_goes_through_the_proxy_with_its_own_login(proxy, monkeypatch, tmp_path):
    proxy.routes["http://hooks.example/a%20%C3%A9"] = Reply()
    (tmp_path / "netrc").write_text("machine hooks.example login me password mine\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for login in ("", "bo:b%40b@"):
        to = Destination.parse(f"http://{login}hooks.example/a é", None, "en", ())
        assert posting.post(to, "1", {}, 60) is None
    assert [hit.headers["Authorization"] for hit in proxy.hits] == [
        basic("me:mine"),
        basic("bo:b@b"),
    ]
    assert {hit.headers["Proxy-Authorization"] for hit in proxy.hits} == {basic("ann:p@ss")}


def test_a_proxy_reads_no_login_for_a_private_repository(crawler):
    repository, proxy = Repository(), Site()
    repository.add("org/example/lib/1.0/lib-1.0.jar")
    crawler.environment |= {"http_proxy": proxy.origin}
    crawler.environment |= {"MAVEN_USERNAME": "me", "MAVEN_PASSWORD": "mine"}
    crawler.crawl(f"url={repository.seed}", spider="maven_jars")
    assert len(crawler.lines("jars")) == 1
    assert not proxy.hits


def test_a_proxy_reads_no_cookie_of_a_rule_for_a_private_site(crawler):
    site, proxy = Blog(2), Site()
    variable = f"NEWSCRAWLER_COOKIE_{site.host.replace('.', '_')}"
    crawler.environment |= {"http_proxy": proxy.origin, variable: "id=1"}
    crawler.says(
        "rules", "add", crawler.rule(site, f'[request.headers]\nCookie.env = "{variable}"')
    )
    crawler.seeds(site).crawl("images=false")
    crawler.assert_holds(story_urls(site))
    assert not proxy.hits


def test_an_aggregators_feed_gives_the_publishers_urls_and_keeps_its_key(crawler):
    aggregator, publisher = Site(), Blog(3)
    items = ""
    for number, story in enumerate(publisher.stories):
        aggregator.routes[f"/out/{number}"] = redirect(publisher.origin + story.path + "?utm_id=1")
        items += f"<item><title>{story.title}</title><link>/out/{number}</link></item>"
    feed = f"<rss><channel>{items}</channel></rss>"
    aggregator.routes["/feed?key=secret"] = Reply(feed.encode(), "application/rss+xml")
    # Only a seed lets the crawler reach a loopback address.
    publisher.routes["/empty"] = Reply(b"<rss><channel></channel></rss>", "application/rss+xml")
    crawler.seeds(f"{aggregator.origin}/feed?key=secret", f"{publisher.origin}/empty").crawl()
    crawler.assert_holds(story_urls(publisher))
    assert "secret" not in "".join(str(hit.headers) for hit in publisher.hits)
    publisher.hits.clear()
    crawler.crawl()
    assert not set(publisher.paths()) & set(publisher.by_path)


def test_a_pictures_host_does_not_learn_the_key_in_a_pages_address(crawler):
    site = Site()
    site.routes |= {"/?key=secret": Reply(b'<img src="/a.png">'), "/a.png": png("a")}
    crawler.seeds("[images]", f"{site.seed}?key=secret").crawl(spider="images")
    assert [hit.headers["Referer"] for hit in site.hits if hit.path == "/a.png"] == [site.seed]
