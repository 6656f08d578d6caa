"""A site's kept pages share one of them as their dictionary."""

from random import Random

from sqlalchemy import func, select

from newscrawler.core.urls import url_id
from newscrawler.storage import pages, schema
from tests.support import clock, prose
from tests.support.archive import connected
from tests.support.newsroom import Newsroom
from tests.support.warcs import response, saved


class Heavy(Newsroom):
    """With a long menu on every page, as real sites have."""

    def frame(self, title, main):
        random = Random(0)
        menu = "".join(
            f'<a href="/t/{random.random()}">{prose.headline(random, "en")}</a>' for _ in range(300)
        )
        return super().frame(title, f"{main}</div><nav>{menu}</nav><div>")


def count(crawler, table):
    with connected(crawler) as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_later_pages_are_small_and_their_dictionary_lives_as_long_as_they_do(any_crawler):
    site = Heavy(3)
    any_crawler.seeds(site).crawl()
    clock.jump(days=10)
    later = site.publish()
    any_crawler.crawl()
    [row] = [row for row in any_crawler.lines() if row["url"] == site.url(later)]

    clock.jump(days=25)
    any_crawler.crawl("recheck=false")
    with connected(any_crawler) as connection:
        [page] = pages.load(connection, row["url_id"]).pages
    assert count(any_crawler, schema.pages) == 1
    assert page.body() == site.page(later.path).body
    assert len(page.packed) < len(page.dictionary.packed) / 4

    clock.jump(days=25)
    any_crawler.crawl("recheck=false")
    assert count(any_crawler, schema.pages) == count(any_crawler, schema.page_dictionaries) == 0


def test_ingested_pages_share_one_too(any_crawler):
    site = Heavy(5)
    records = [response(site.url(it), site.get(it.path).body, clock.now()) for it in site.stories]
    any_crawler.says("ingest", saved(any_crawler, records))
    later = [site.publish() for _ in range(4)]
    records = [response(site.url(it), site.get(it.path).body, clock.now()) for it in later]
    any_crawler.says("ingest", saved(any_crawler, records))

    with connected(any_crawler) as connection:
        [page] = pages.load(connection, url_id(site.url(later[-1]))).pages
    assert page.body() == site.page(later[-1].path).body
    assert len(page.packed) < len(page.dictionary.packed) / 4
    assert count(any_crawler, schema.page_dictionaries) == 1
