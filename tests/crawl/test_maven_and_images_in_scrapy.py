"""The maven_jars and images spiders with a user's components, and with Scrapy's own tools."""

import json
from typing import NamedTuple

import pytest

from tests.support.repositories import Repository
from tests.support.server import Reply, Site, png
from tests.support.warm import ForkingRunner

COMPONENTS = """
import scrapy

class Choosy:
    async def process_spider_output(self, response, result):
        async for each in result:
            if not isinstance(each, scrapy.Request):
                each["extra"] = {"seen": True}
            elif "/3/" in each.url:
                continue
            yield each

class DropFive:
    def process_item(self, item):
        if "/5/" in item["url"]:
            raise scrapy.exceptions.DropItem("not wanted")
        return item
"""


class Source(NamedTuple):
    spider: str
    table: str
    site: Site
    # The records, each of which is in a folder named by its number.
    urls: list[str]

    def crawl(self, crawler, **settings):
        (crawler.folder / "own_parts.py").write_text(COMPONENTS)
        crawler.environment["PYTHONPATH"] += f":{crawler.folder}"
        return crawler.crawl(f"url={self.site.seed}", spider=self.spider, **settings)

    def without(self, number):
        return [url for url in self.urls if f"/{number}/" not in url]


def repository(count):
    site = Repository()
    urls = [site.add(f"org/acme/kiln/{n}/kiln-{n}.jar") for n in range(count)]
    return Source("maven_jars", "jars", site, urls)


def gallery(count):
    site, paths = Site(), [f"/p/{n}/a.png" for n in range(count)]
    site.routes |= {path: png(path) for path in paths}
    site.routes |= {f"/{n}/": Reply(f'<img src="{paths[n]}">'.encode()) for n in range(count)}
    links = "".join(f'<a href="/{n}/">Page</a>' for n in range(count))
    site.routes["/"] = Reply(f'{links}<img src="{paths[3 % count]}" alt="Pier">'.encode())
    return Source("images", "images", site, [site.origin + path for path in paths])


each_source = pytest.mark.parametrize("make", [repository, gallery])


@each_source
def test_a_spider_middleware_sees_the_items_and_the_requests(crawler, make):
    source = make(6)
    source.crawl(crawler, SPIDER_MIDDLEWARES=json.dumps({"own_parts.Choosy": 500}))

    crawler.assert_holds(source.without(3), source.table)
    assert all(row["extra"] == {"seen": True} for row in crawler.lines(source.table))
    assert not any("/3/" in path for path in source.site.paths())
    assert not crawler.failures()


@each_source
def test_a_dropped_item_is_no_failure(crawler, make):
    source = make(6)
    output = source.crawl(crawler, ITEM_PIPELINES=json.dumps({"own_parts.DropFive": 500}))

    assert "5 new, 0 known, 0 failed, 1 dropped" in output
    crawler.assert_holds(source.without(5), source.table)
    assert not crawler.failures()


@each_source
@pytest.mark.slow
def test_closespider_ends_a_run_that_the_next_one_finishes(crawler, make):
    source = make(150)
    source.site.latency = 0.05
    output = source.crawl(crawler, CLOSESPIDER_ITEMCOUNT=5)

    assert 5 <= len(crawler.lines(source.table)) < 150
    assert "ERROR" not in output and not crawler.failures()
    source.site.latency = 0
    source.crawl(crawler)
    crawler.assert_holds(source.urls, source.table)


@pytest.mark.slow
def test_parse_shows_a_listings_jars_and_stores_nothing(tmp_path):
    # `parse` keeps what it has found in its class.
    crawler, site = ForkingRunner(tmp_path), repository(1).site
    words = ("parse", "--spider", "maven_jars", "-c", "parse_listing", "-a", "download=true")
    output = crawler.says(*words, "-a", f"url={site.seed}", "-d", 2, site.url("org/acme/kiln/"))

    assert "pkg:maven/org.acme/kiln@0" in output
    assert not crawler.data.exists() and not site.jar_requests()


@pytest.mark.slow
def test_parse_shows_a_pages_requests_and_a_picture_and_stores_nothing(tmp_path):
    crawler, source = ForkingRunner(tmp_path), gallery(1)
    seed, [picture] = source.site.seed, source.urls
    parse = ("parse", "--spider", "images", "-a", f"url={seed}", "-c")
    output = crawler.says(*parse, "parse_page", seed)
    assert f"<GET {picture}>" in output and f"<GET {seed}0/>" in output
    assert "'alt': 'Pier'" in crawler.says(*parse, "parse_page", "-d", 2, seed)
    assert "'format': 'png'" in crawler.says(*parse, "parse_picture", picture)
    assert not crawler.data.exists() and not crawler.images.exists()
