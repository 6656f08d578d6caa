"""An archive that a released version wrote opens whole, and goes on."""

import json
from hashlib import sha256

import pytest

from newscrawler.search import index, queries
from newscrawler.storage.filters import Filters
from newscrawler.storage.reading import open_archive
from tests.support import released
from tests.support.archive import place_of
from tests.support.repositories import Repository
from tests.support.runner import story_urls
from tests.support.server import Reply
from tests.support.sites import Blog, Desk, Portal, Wire, story_page


@pytest.fixture(params=released.COMMITS.values())
def old(request, any_crawler, needs):
    needs(released.whats_missing(request.param))
    return released.runner_like(any_crawler, request.param)


def one_jar():
    repository = Repository()
    repository.add("org/example/lib/1.0/lib-1.0.jar")
    return repository


def as_before(rows, before):
    return [{name: row[name] for name in before[0]} for row in rows] == before


def test_a_released_archive_opens_whole_and_goes_on(old, any_crawler):
    new, sites = any_crawler, [Portal(8), Wire(4)]
    repository = one_jar()
    late = sites[1].stories[0]
    sites[1].routes[late.path] = Reply(status=503)
    old.seeds(*sites).says("rules", "add", old.rule(sites[0], '[article]\nremove = ".advert"'))
    old.crawl(RETRY_TIMES=0)
    old.crawl(f"url={repository.seed}", spider="maven_jars")
    articles, jars = old.lines(), old.lines("jars")
    assert (len(articles), len(jars)) == (11, 1)
    assert "extra" not in jars[0], "the released code did not run"

    # A command that only reads comes first, and has to upgrade it too.
    found = json.loads(new.says("search", "--json", sites[1].stories[-1].title))
    assert story_urls(sites[1])[-1] in [row["url"] for row in found]
    by_url = {row["url"]: row for row in new.table()}
    assert as_before([by_url[row["url"]] for row in articles], articles)
    for row in by_url.values():
        assert row["body_sha256"] == sha256(row["body"].encode()).hexdigest()
        assert row["crawler_version"] == "0.1.0"
    assert by_url[story_urls(sites[1])[-1]]["published_utc"].endswith("+00:00")
    assert as_before(new.table("jars"), jars) and new.table("jars")[0]["extra"] == {}
    assert sites[0].host in new.says("rules", "list")
    assert "8 unchanged" in new.says("replay", sites[0].host, "--dry-run")

    del sites[1].routes[late.path]
    fresh = sites[0].publish()
    for site in sites:
        site.hits.clear()
    new.crawl()
    new.assert_holds(story_urls(*sites))
    fetched = [path for site in sites for path in site.paths() if path in site.by_path]
    assert sorted(fetched) == sorted([fresh.path, late.path])
    assert not new.failures()
    new.says("status")


def test_a_released_archive_has_each_story_under_all_its_seeds(old, any_crawler):
    home, section = Desk(), Desk()
    shared = [home.add(f"/{name}") for name in ("flood", "storm", "fair")][:2]
    section.add(shared[0])
    section.add("/moved", Reply(status=301, headers={"Location": shared[1]}))
    for site in (home, section):
        site.add(f"{home.origin}/gone")
    old.seeds(home).crawl()
    old.seeds(home, section).crawl()
    lines = any_crawler.says("export", "articles", "--seed", section.seed).splitlines()
    assert sorted(json.loads(line)["url"] for line in lines) == shared
    assert "/gone" in any_crawler.says("export", "failures", "--seed", section.seed)
    seeds = json.loads(any_crawler.says("status", "--json"))["seeds"]
    counts = {seed["url"]: (seed["stored"], sum(seed["daily"]), seed["failed"]) for seed in seeds}
    assert counts == {home.seed: (3, 3, 1), section.seed: (2, 2, 1)}


def test_a_released_search_index_is_built_anew(old, any_crawler):
    old.seeds(site := Wire(3)).crawl()
    old.says("search", "--index")
    with open_archive(place_of(any_crawler)) as connection:
        query = Filters(f'title:"{site.stories[0].title}"')
        for waiting in (len(site.stories), 0):
            assert index.waiting(connection) == waiting
            assert story_urls(site)[0] in [
                hit.article["url"] for hit in queries.search(connection, query).hits
            ]
            index.catch_up(connection)


def test_a_released_archive_is_grouped_by_the_next_crawl(old, any_crawler):
    sites, texts = [Desk(), Desk()], Blog(1).stories[0].paragraphs
    for site in sites:
        site.add("/copy", story_page(f"As {site.origin} has it", texts=texts))
    old.seeds(*sites).crawl()
    any_crawler.seeds(*sites).crawl()
    with open_archive(place_of(any_crawler)) as connection:
        rows = connection.exec_driver_sql("SELECT original_url, url FROM articles").all()
    assert len({original or url for original, url in rows}) == 1 < len(rows)


def test_a_database_is_rebuilt_from_the_files_of_a_release(crawler, needs):
    needs(released.whats_missing())
    site, repository = Wire(3), one_jar()
    old = released.runner_like(crawler).seeds(site)
    old.crawl()
    old.crawl(f"url={repository.seed}", spider="maven_jars")
    for file in crawler.data.glob("*.sqlite3*"):
        file.unlink()
    crawler.crawl()
    crawler.crawl(f"url={repository.seed}", spider="maven_jars")
    crawler.assert_holds(story_urls(site))
    assert as_before(crawler.table("jars"), old.lines("jars"))


def test_the_daily_reading_of_a_released_archive_fetches_no_story(crawler, needs):
    needs(released.whats_missing())
    site = Blog(70)
    released.runner_like(crawler).seeds(site).crawl("max_pages=2", "images=false")
    site.hits.clear()
    crawler.crawl("images=false")
    assert len([path for path in site.paths() if path.startswith(site.seed_path)]) == 2
    assert not [path for path in site.paths() if path in site.by_path]
