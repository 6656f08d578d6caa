"""Rules are kept in the database, and a crawl reads and requests by them."""

import base64
import itertools
import json
import time
from urllib.parse import urlsplit

import pytest

from newscrawler.rules.requesting import variable_for
from tests.support.misread import RULE, Redesigned, assert_all_right
from tests.support.runner import story_urls
from tests.support.server import Reply, redirect
from tests.support.sites import Blog, Desk, story_page
from tests.support.tls import tls_site
from tests.support.warm import hurry_until

pytestmark = pytest.mark.slow


def test_a_rule_is_added_shown_used_and_removed(any_crawler):
    site = Redesigned(3)
    site.is_redesigned = True
    assert "Added" in any_crawler.says("rules", "add", any_crawler.rule(site, RULE))
    assert any_crawler.says("rules", "list").startswith(site.host)
    shown = any_crawler.says("rules", "show", site.origin)
    (any_crawler.folder / "shown.toml").write_text(shown)
    assert "Replaced" in any_crawler.says("rules", "add", "shown.toml")

    any_crawler.seeds(site).crawl()
    assert_all_right(any_crawler.lines(), site)
    assert [row["extra"] for row in any_crawler.table()] == [{"likes": 1200}] * 3

    any_crawler.says("rules", "remove", site.host)
    assert "There is no rule for" in any_crawler.run("rules", "show", site.host).output


def test_one_bad_file_adds_no_rule(crawler):
    good, bad = crawler.rule(Desk(), RULE), crawler.rule(Desk(), '[list]\nnext = "a["', "bad.toml")
    result = crawler.run("rules", "add", good, bad)
    assert result.status == 1
    assert result.output.startswith("bad.toml: list.next")
    assert not crawler.data.exists()


def test_a_running_watch_reads_an_unchanged_list_again_by_a_new_rule(crawler):
    site = Blog(4)
    site.routes["/extra/1"] = story_page("Linked from the footer only")
    page = site.get(site.seed_path).body.replace(
        b"<footer>", b'<footer><a id=x href="/extra/1">x</a>'
    )
    site.routes[site.seed_path] = Reply(page)
    with crawler.seeds(site).watching("images=false"):
        hurry_until(lambda: len(crawler.lines()) == 4 and site.hits[-1].status == 304)
        crawler.says("rules", "add", crawler.rule(site, '[list]\narticles = "h2 a, #x"'))
        hurry_until(lambda: f"{site.origin}/extra/1" in crawler.urls())


def test_a_seed_takes_the_rule_of_the_section_that_it_redirects_to(crawler):
    site = Blog(4)
    site.routes["/city"] = redirect(site.seed_path, 301)
    rule = f'path = "{site.seed_path}"\n[list]\narticles = "article:first-child h2 a"'
    crawler.says("rules", "add", crawler.rule(site, rule))
    for _ in range(2):
        crawler.crawl(f"url={site.origin}/city", "images=false")
    assert crawler.urls() == story_urls(site)[-1:]
    assert site.hits[-1].status == 304


def test_a_new_list_rule_does_not_lead_a_visit_through_the_whole_archive(crawler):
    site = Desk()
    for number in range(1, 16):
        links = (f"/{name}/a-story-of-the-day-{number}x{n}" for name in "ab" for n in range(6))
        rows = "".join(
            f'<li><a class={url[1]} href="{url}">A long title for {url}</a>' for url in links
        )
        pager = f'<a rel="next" href="/list?page={number + 1}">Next</a>'
        site.routes[f"/list?page={number}"] = Reply(f"<ul>{rows}</ul>{pager}".encode())
    crawler.says("rules", "add", crawler.rule(site, '[list]\narticles = ".a"'))
    crawler.seeds(f"{site.origin}/list?page=1").crawl()
    crawler.says("rules", "add", crawler.rule(site, '[list]\narticles = ".b"'))
    crawler.crawl()
    assert "/b/a-story-of-the-day-5x0" in site.paths()
    assert "/list?page=6" not in site.paths()


def test_a_list_that_a_script_loads(crawler):
    site = Blog(25)
    site.routes[site.seed_path] = Reply(b'<div id="app"></div>')

    def page(number):
        rows = [{"u": s.path, "t": s.title} for s in site.stories[::-1][number * 10 - 10 :][:10]]
        return Reply(f"show({json.dumps({'data': rows})});".encode(), "text/javascript")

    site.routes |= {f"/api?p={n}": lambda n=n: page(n) for n in range(1, 6)}
    rule = '[list]\npage_url = "/api?p={page}"\nitems = "data"\nlink = "u"\ntitle = "t"'
    explained = crawler.says("explain", site.seed, "--rule", crawler.rule(site, rule), "--json")
    assert len(json.loads(explained)["taken"]) == 10

    crawler.says("rules", "add", "rule.toml")
    crawler.seeds(site).crawl("images=false")
    site.publish()
    crawler.crawl("images=false")
    crawler.assert_holds(story_urls(site))
    assert not crawler.failures()
    assert "/api?p=5" not in site.paths()


def test_a_rules_headers_and_secrets_go_to_its_host_alone(crawler):
    site, other = Desk(), Desk()
    stories = [site.add("/own"), other.add("/moved")]
    site.add("/go", redirect(stories[1]))
    other.items.clear()
    cookie, token = (variable_for(site.host, word) for word in ("COOKIE", "TOKEN"))
    rule = f"""[request]\nuser_agent = "archive/2"\ncookie = {{ env = "{cookie}" }}\ndelay = 0.4
        headers = {{ Authorization = {{ env = "{token}" }} }}"""
    crawler.says("rules", "add", crawler.rule(site, rule))
    assert "needs the variable NEWSCRAWLER_" in crawler.seeds(site).attempt().output
    assert not site.hits

    crawler.environment |= {cookie: "member=hunter2", token: "Bearer hunter3"}
    started_at = time.monotonic()  # the first request may arrive late
    output = crawler.seeds(site, other).crawl(LOG_LEVEL="DEBUG", COOKIES_DEBUG=True)
    assert crawler.urls() == sorted(stories)
    names = ("User-Agent", "Cookie", "Authorization")
    sent = {tuple(hit.headers[name] for name in names) for hit in site.hits}
    assert sent == {("archive/2", "member=hunter2", "Bearer hunter3")}
    assert not [
        hit for hit in other.hits if "hunter" in str(hit.headers) or "archive/2" in str(hit.headers)
    ]
    assert site.hits[-1].at - started_at >= 1.2
    assert "hunter" not in output
    assert not [file for file in crawler.data.iterdir() if b"hunter" in file.read_bytes()]


def test_a_secret_for_an_https_site_never_goes_out_in_the_clear(crawler):
    site, crawler.environment["SSL_CERT_FILE"] = tls_site(crawler.folder)
    plain = Desk(host=site.host)
    site.add("/go", redirect(plain.add("/story")))
    crawler.environment[variable := variable_for(site.host, "COOKIE")] = "member=hunter2"
    crawler.says("rules", "add", crawler.rule(site, f'[request]\ncookie.env = "{variable}"'))
    crawler.seeds(site).crawl()
    assert {hit.headers["Cookie"] for hit in site.hits} == {"member=hunter2"}
    assert {hit.headers["Cookie"] for hit in plain.hits} == {None}


def test_a_rules_proxy_is_used_for_its_host_alone(crawler):
    class Proxy(Desk):
        def _reply(self, url):
            return site._reply(urlsplit(url).path)

    site, other, proxy = Desk(), Desk(), Proxy()
    stories = [site.add("/story"), other.add("/story")]
    site.add("/go", redirect(stories[1]))
    crawler.environment["NEWSCRAWLER_PROXY"] = proxy.origin.replace("//", "//ann:p%40ss@")
    crawler.says("rules", "add", crawler.rule(site, '[request]\nproxy.env = "NEWSCRAWLER_PROXY"'))
    crawler.seeds(site, other).crawl()

    assert crawler.urls() == sorted(stories)
    assert not site.hits
    assert all(path.startswith(site.origin) for path in proxy.paths())
    logins = {hit.headers["Proxy-Authorization"] for hit in itertools.chain(proxy.hits, other.hits)}
    assert logins == {f"Basic {base64.b64encode(b'ann:p@ss').decode()}", None}


def test_a_rules_authority_is_trusted_for_its_host_alone(crawler):
    (crawler.folder / "other").mkdir()
    (site, pem), (other, other_pem) = (tls_site(crawler.folder / name) for name in ("", "other"))
    story, _ = site.add("/story"), other.add("/story")
    certificates = (crawler.folder / file for file in (pem, other_pem))
    public = "".join(file.read_text().partition("-----BEGIN PRIVATE")[0] for file in certificates)
    (crawler.folder / "ca.pem").write_text(public)
    crawler.says("rules", "add", crawler.rule(site, '[request]\nca_certificate = "ca.pem"'))
    crawler.seeds(site, other).crawl()

    assert crawler.urls() == [story]
    assert crawler.reasons() == {other.seed: "its certificate is not trusted"}
