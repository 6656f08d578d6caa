"""Scrapy's own tools, and the spider, pipeline and middleware that docs/extending.md shows."""

import json
import re
import subprocess

import pytest

from tests.support.runner import COMMAND, PATIENCE, ROOT, story_urls
from tests.support.server import NOT_FOUND, Reply, Site, png
from tests.support.sites import Blog, Desk, story_page

PAGE = (ROOT / "docs/extending.md").read_text("utf-8")
FILES = dict(re.findall(r"```\w+\n# ([\w.]+)\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture
def user(crawler):
    """A runner that can import what is written into its folder."""
    crawler.environment["PYTHONPATH"] += f":{crawler.folder}"
    return crawler


def write(runner, name, text=None):
    (runner.folder / name).write_text(text or FILES[name], "utf-8")
    return name


def spider_file(runner, url, body):
    head = "import scrapy\nfrom newscrawler.items import *\nclass Mine(scrapy.Spider):\n"
    return write(runner, "mine.py", f"{head} name = 'mine'\n start_urls = [{url!r}]\n{body}")


def test_the_spider_of_the_docs_gets_the_pipelines_the_guards_and_the_404_stats(user):
    site, neighbour = Site(), Site()
    links = ("/a", "/a?utm_source=x", "/gone", "/private/b", neighbour.origin + "/c")
    story = "<h1> Harbour\nreopens </h1><time>2024年5月3日 10:20</time><article><img src=p.png>"
    site.routes = {
        "/": Reply("".join(f"<h2><a href='{link}'>x</a></h2>" for link in links).encode()),
        "/p.png": png("p"),
        **dict.fromkeys(links[:2], Reply(f"{story}<p>One.</p> <p>Two.</p>".encode())),
    }
    write(user, "courier.py", FILES["courier.py"].replace("https://example.org/news/", site.seed))
    for _ in range(2):
        output = user.says("runspider", "courier.py", "-O", "out.jsonl", LOG_LEVEL="INFO")

    user.assert_holds([site.origin + "/a"])
    [row] = user.table()
    assert (row["title"], row["body"]) == ("Harbour reopens", "One.\nTwo.")
    assert (row["published_at"], row["published_text"]) == (
        "2024-05-03T10:20:00",
        "2024年5月3日 10:20",
    )
    assert (row["extra"], row["seed_url"], row["authors"]) == ({"desk": "city"}, site.seed, [])
    assert (user.images / row["front_image_path"]).read_bytes() == png("p").body
    assert len((user.folder / "out.jsonl").read_text().splitlines()) == 2
    assert "'failed_url': 1," in output and "0 new, 2 known, 3 failed" in output
    assert user.reasons() == {
        site.origin + "/gone": "HTTP 404",
        site.origin + "/private/b": "forbidden by robots.txt",
        links[-1]: "a private address, on a host that no seed names",
    }
    assert not neighbour.hits


def test_items_need_no_loader_and_others_only_reach_the_feed(user):
    site = Desk()
    body = """ def parse(self, response):
  import datetime
  class Dated(JarItem):
   seen = scrapy.Field()
  yield {"page": 1}
  yield ArticleItem(url=response.url, body_html="<p onclick=x>Hi<script>x</script>", published_at="soon")
  yield ArticleItem(title="Has no address")
  yield Dated(url=response.url + "a.jar", seen=datetime.date(2024, 5, 3))
"""  # noqa: E501
    site.add("/a")
    user.says("runspider", spider_file(user, site.seed, body), "-O", "out.json")

    [article], [jar] = user.table(), user.table("jars")
    assert (article["body_html"], article["body"]) == ("<p>Hi</p>", "")
    assert (article["published_at"], article["published_text"]) == (None, "soon")
    assert (jar["extra"], user.lines("jars")) == ({"seen": "2024-05-03"}, [jar])
    assert {"page": 1} in json.loads((user.folder / "out.json").read_text())
    assert user.reasons() == {site.seed: "it has no http or https url"}


def test_the_pipeline_and_the_middleware_of_the_docs_work_on_the_news_spider(user):
    site = Desk()
    kept, _ = site.add("/kept"), site.add("/rain", story_page("Weather for the week"))
    for name in ("choosy.py", "stamps.py", "newscrawler.toml"):
        write(user, name)
    assert "1 new, 0 known, 0 failed, 1 dropped" in user.seeds(site).crawl()
    user.crawl()

    user.assert_holds([kept])
    assert user.table()[0]["extra"]["server"].startswith("BaseHTTP")
    assert not user.failures()
    assert site.paths().count("/rain") == 1
    (user.folder / "newscrawler.toml").unlink()
    assert "1 new" in user.crawl("max_pages=0")


COMPONENTS = """
import scrapy
from newscrawler.items import ArticleItem

class Wider(ArticleItem):
    words = scrapy.Field()

class Widen:
    def process_item(self, item):
        return Wider(item, words=len(item["body"].split()))

class AsDict:
    def process_item(self, item):
        return dict(item) | {"mood": "calm"}

class Broken:
    def process_item(self, item):
        item["no such field"] = 1

class Swallow:
    async def process_spider_output(self, response, result):
        async for each in result:
            if not isinstance(each, ArticleItem):
                yield each
"""


def test_a_pipeline_may_return_a_wider_item_or_a_dict(user):
    site = Desk()
    site.add("/a")
    write(user, "parts.py", COMPONENTS)
    user.seeds(site).crawl(ITEM_PIPELINES='{"parts.Widen": 200, "parts.AsDict": 300}')
    [row] = user.table()
    assert row["extra"] == {"words": len(row["body"].split()), "mood": "calm"}


def test_a_run_whose_items_all_fail_says_so_and_loses_nothing(user):
    site = Desk()
    url = site.add("/a")
    write(user, "parts.py", COMPONENTS)
    result = user.seeds(site).attempt(ITEM_PIPELINES='{"parts.Broken": 200}')
    assert result.status == 1
    assert result.output.splitlines()[-1].startswith("Every item failed, 1 in all: a pipeline")
    user.crawl()
    user.assert_holds([url])
    assert not user.failures()


def test_an_item_that_a_middleware_swallows_is_dropped(user):
    site = Desk()
    site.add("/a")
    write(user, "parts.py", COMPONENTS)
    output = user.seeds(site).crawl(SPIDER_MIDDLEWARES='{"parts.Swallow": 500}')
    assert "0 new, 0 known, 0 failed, 1 dropped" in output


@pytest.mark.parametrize("limit", ["CLOSESPIDER_ITEMCOUNT", "CLOSESPIDER_PAGECOUNT"])
@pytest.mark.slow
def test_closespider_ends_a_run_that_the_next_one_finishes(any_crawler, short_lists, limit):
    site = Blog(38)
    site.latency = 0.02
    settings = {limit: 8, "CONCURRENT_REQUESTS_PER_DOMAIN": 2}
    any_crawler.seeds(site).crawl("max_pages=0", "images=false", **settings)
    assert 0 < len(any_crawler.lines()) < 38
    assert not any_crawler.failures()
    site.latency = 0
    any_crawler.crawl("images=false")
    any_crawler.assert_holds(story_urls(site))


@pytest.mark.process
def test_a_watch_ends_when_its_reader_does(user):
    site = Blog(3)
    words = [*COMMAND, "crawl", "news", "-a", "watch=true", "-a", f"url={site.seed}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(words, cwd=user.folder, env=user.environment, **pipes) as process:
        try:
            assert process.stdout.readline().startswith(b"Collecting into")
            process.stdout.close()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()


@pytest.mark.process
@pytest.mark.parametrize(
    "words",
    [
        ("fetch",),
        ("shell", "-c", "response.css('h1::text').get()"),
        ("parse", "--spider", "news", "-c", "parse_article"),
    ],
    ids=lambda words: words[0],
)
def test_scrapys_tools_show_a_page_and_store_nothing(user, words):
    site = Desk()
    url = site.add("/a", story_page("Harbour reopens"))
    shown = user.seeds(site).says(*words, url)
    assert "Harbour reopens" in shown and "DeprecationWarning" not in shown
    assert not user.data.exists() and not user.images.exists()


def test_fetch_says_why_it_got_nothing_and_records_no_failure(user):
    site = Desk()
    site.add("/a")
    site.routes["/gone"] = NOT_FOUND
    user.seeds(site).crawl()
    assert "forbidden by robots.txt" in user.says("fetch", site.origin + "/private/a")
    assert "Not found" in user.says("fetch", site.origin + "/gone")
    assert not user.failures()
