"""The downloader, its guards and the image pipeline, under Scrapy's tools and a user's spider."""

import json
import threading

import pytest

from tests.support.runner import PATIENCE, wait_until
from tests.support.server import Reply, png, redirect
from tests.support.sites import Desk, story_page

HEAD = """
import scrapy
from newscrawler.items import ArticleItem

class Story(ArticleItem):
    desk = scrapy.Field()

class Mine(scrapy.Spider):
    name = "mine"
"""


def run_spider(crawler, start_url, body, **settings):
    """The items that come out, and what was printed."""
    (crawler.folder / "mine.py").write_text(f"{HEAD}    start_urls = [{start_url!r}]\n{body}")
    printed = crawler.says("runspider", "mine.py", "-O", "out.jsonl", **settings)
    lines = (crawler.folder / "out.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines], printed


@pytest.mark.process
def test_the_shell_reads_a_saved_page(crawler):
    (crawler.folder / "saved.html").write_bytes(story_page("A saved story").body)
    printed = crawler.says("shell", "./saved.html", "-c", "response.css('h1::text').get()")
    assert "A saved story" in printed
    assert not crawler.images.exists()


def test_fetch_follows_a_redirect_after_a_retry_and_opens_no_store(crawler):
    site, answers = Desk(), iter([Reply(status=503), redirect("/story")])
    site.add("/story", story_page("A fetched story"))
    assert "A fetched story" in crawler.says("fetch", site.add("/go", lambda: next(answers)))
    assert site.paths() == ["/robots.txt", "/go", "/go", "/story"]
    assert not crawler.images.exists()


def test_the_guards_hold_for_the_links_that_a_users_spider_follows(crawler):
    (secret := crawler.folder / "secret.html").write_bytes(story_page("A private file").body)
    site, other = Desk(), Desk()
    refused = {
        secret.as_uri(): "a local file that is no start URL",
        other.add("/inside"): "a private address, on a host that no seed names",
        site.add("/private/x"): "forbidden by robots.txt",
        site.add("/huge", Reply(b"x" * 200_000)): "larger than DOWNLOAD_MAXSIZE",
    }
    links = "".join(f'<a href="{url}">x</a>' for url in [*refused, site.add("/fine")])
    body = """
    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.page, errback=lambda failure: None)

    def page(self, response):
        yield {"read": response.url}
"""
    start = site.add("/start", Reply(links.encode()))
    items, _ = run_spider(crawler, start, body, DOWNLOAD_MAXSIZE=100_000)
    assert items == [{"read": f"{site.origin}/fine"}]
    assert other.hits == []
    assert crawler.reasons() == refused


def test_what_goes_wrong_after_a_response_has_come_is_recorded_for_a_users_spider(crawler):
    site = Desk()
    failing = {
        site.add("/loop", redirect("/loop")): "too many redirects",
        site.add("/nowhere", redirect("http://[")): "a redirect to no valid address",
        site.add("/faulty"): "unexpected error: a fault of the user's",
        site.add("/unread"): "unexpected error: 'unread'",
    }
    links = "".join(f'<a href="{url}">x</a>' for url in failing)
    body = """
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {"mine.Faulty": 500}}

    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.page, dont_filter=True)

    def page(self, response):
        raise KeyError("unread")

class Faulty:
    def process_response(self, request, response):
        if request.url.endswith("faulty"):
            raise ValueError("a fault of the user's")
        return response
"""
    start = site.add("/start", Reply(links.encode()))
    (crawler.folder / "mine.py").write_text(f"{HEAD}    start_urls = [{start!r}]\n{body}")
    crawler.run("runspider", "mine.py")
    assert crawler.reasons() == failing


def test_a_users_articles_get_their_front_images_and_other_items_pass(crawler):
    site = Desk()
    site.routes |= {"/a.png": png("a"), "/b.png": png("b"), "/dot.png": png("dot", 1, 1)}
    body = """
    def parse(self, response):
        url = response.urljoin
        yield Story(url=url("/a"), front_image_url=url("/a.png"), desk="city")
        urls = ["file:///none.png", url("/dot.png"), url("/gone.png"), url("/b.png")]
        yield ArticleItem(url=url("/b"), image_urls=urls, seed_url=None)
        yield {"url": url("/c"), "image_urls": [url("/c.png")]}
"""
    items, _ = run_spider(crawler, site.add("/start"), body)
    a, b, c = sorted(items, key=lambda item: item["url"])
    for item, name in (a, "a"), (b, "b"):
        assert item["front_image_url"] == f"{site.origin}/{name}.png"
        assert (crawler.images / item["front_image_path"]).read_bytes() == png(name).body
    assert c == {"url": f"{site.origin}/c", "image_urls": [f"{site.origin}/c.png"]}
    assert "/c.png" not in site.paths()
    assert crawler.reasons()[f"{site.origin}/gone.png"] == "HTTP 404"


def test_a_users_article_waits_for_a_slow_picture_on_another_host(crawler):
    site, cdn = Desk(), Desk()
    cdn.routes["/a.png"] = lambda: threading.Event().wait(0.3) or png("a")
    body = f"""
    start_urls += [{cdn.seed!r}]
    allowed_domains = [{site.host!r}]

    def parse(self, response):
        if response.url.endswith("start"):
            yield Story(url=response.url, front_image_url="{cdn.origin}/a.png")
"""
    [item], _ = run_spider(crawler, site.add("/start"), body, IMAGES_WAIT=0.01)
    assert (crawler.images / item["front_image_path"]).read_bytes() == png("a").body


def test_pictures_that_wait_for_a_hung_host_do_not_fill_the_downloader(crawler):
    site, cdn, last = Desk(), Desk(), threading.Event()
    for number in range(12):
        cdn.routes[f"/{number}.png"] = lambda: last.wait(PATIENCE) and png("a")
    # Any of them may be asked for first.
    site.routes["/then"] = lambda: wait_until(lambda: ".png" in str(cdn.paths())) and Reply(b"then")
    site.routes["/last"] = lambda: (
        at_once.append(str(cdn.paths()).count(".png")) or last.set() or Reply(b"last")
    )
    at_once = []
    body = f"""
    start_urls += [{cdn.seed!r}]

    def parse(self, response):
        if response.url.endswith("start"):
            yield response.follow("/then")
            for n in range(12):
                yield Story(url=f"{site.origin}/{{n}}", front_image_url=f"{cdn.origin}/{{n}}.png")
        elif response.url.endswith("then"):
            yield response.follow("/last")
"""
    limits = {"CONCURRENT_REQUESTS": 4, "CONCURRENT_REQUESTS_PER_DOMAIN": 2, "CONCURRENT_ITEMS": 50}
    items, _ = run_spider(crawler, site.add("/start"), body, **limits)
    assert len([item for item in items if item["front_image_path"]]) == 12
    # No more pictures than the host may have at once.
    assert at_once in ([1], [2])
