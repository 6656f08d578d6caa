"""What users ask of an archive, through its commands, its library and its monitor."""

import sys
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from enum import Enum
from functools import partial
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from sqlalchemy import Connection, select

from benchmarks import synthetic
from benchmarks.furnished import PICTURE, SEEDS, STEADY_STORIES, Furnished
from newscrawler.search import index, queries, reprints
from newscrawler.storage import records, schema
from newscrawler.storage.filters import Filters, article_seeds
from newscrawler.storage.ordering import seed_id
from tests.support import inprocess
from tests.support.monitor import Client
from tests.support.runner import Runner


class Growth(Enum):
    # It gives as much from any archive.
    NONE = "a page"
    # It gives, counts or works through a share of the archive.
    LINEAR = "bulk"


class Use(NamedTuple):
    name: str
    growth: Growth
    # Returns something false if it came back empty.
    act: Callable[[], object]


_SEED = synthetic.seed_url(1, SEEDS)
_RARE = synthetic.RARE_WORDS[0]
_PATIENCE = 3600
_YESTERDAY = date.today() - timedelta(1)
# As the monitor's parameters.
_FILTERS = {
    "one seed": f"seed={_SEED}",
    "a seed by its title": "seed=Paper%201",
    "two seeds": f"seed={_SEED}&seed={synthetic.seed_url(2, SEEDS)}",
    "one day": f"since={_YESTERDAY}&until={_YESTERDAY}",
    "a language": "language=zh",
    "edited": "edited=true",
    "not removed": "removed=false",
    "folded": "fold=true",
    "a rare word": f"q={_RARE}",
    "a common word": "q=council",
    "a common word, folded": "q=council&fold=true",
    "a common word, one seed": f"q=council&seed={synthetic.seed_url(13, SEEDS)}",
    "a common word, one day": f"q=council&since={_YESTERDAY}&until={_YESTERDAY}",
    "a Chinese phrase": f"q={quote('城市发展')}",
}
# A chart counts every match, and the archive keeps no running count of these.
_COUNTED_ONE_BY_ONE = ("folded", "a common word", "a common word, folded", "a Chinese phrase")


def _command(crawler: Runner, *words: str) -> bool:
    """In this process, since the time to start would hide the rest. `startup` measures that."""
    log = crawler.folder / "command.log"
    log.write_text("")
    flags = [f"-s{name}={value}" for name, value in crawler.settings.items()]
    if inprocess.run([*words, *flags], crawler.folder, crawler.environment, log, _PATIENCE, False):
        sys.exit(f"`{' '.join(words)}` failed:\n{log.read_text()[-2000:]}")
    with log.open("rb") as printed:
        opening = printed.read(200)
    return bool(opening) and b"No article matches" not in opening


def commands(archive: Furnished, connection: Connection) -> Iterator[Use]:
    crawler, steady, day = archive.crawler, archive.steady, str(_YESTERDAY)
    rule = crawler.rule(steady, '[article]\ntitle = "article h1"\n')
    shown = {
        steady.origin + steady.stories[0].path: "STORY",
        steady.seed: "LIST",
        steady.host: "HOST",
        archive.growing.host: "LARGE-HOST",
        _SEED: "SEED",
        day: "DAY",
    }
    story, *_ = shown
    pages = [
        ["status"],
        ["status", "--json"],
        ["status", "--all"],
        ["search", _RARE],
        ["search", "council"],
        ["search", "council", "--json", "--limit", "100"],
        ["search", "council", "--fold"],
        ["search", "council", "--since", day, "--until", day],
        ["search", "council", "--language", "en", "--no-removed"],
        ["search", "council", "--edited"],
        ["search", "城市发展"],
        ["export", "articles", "-q", _RARE],
        ["export", "articles", "--since", day, "--until", day],
        ["export", "articles", "--seed", steady.seed],
        ["export", "articles", "--seed", steady.seed, "--format", "warc"],
        ["alerts", "list"],
        ["alerts", "test", "council"],
        ["explain", story],
        ["explain", steady.seed, "--suggest"],
        ["replay", steady.host, "--dry-run", "--rule", rule],
        ["rules", "add", rule],
        ["rules", "list"],
        ["rules", "show", steady.host],
        ["replay", steady.host],
    ]
    formats = ("jsonl", "csv", "parquet", "markdown", "warc")
    bulk = [
        *(["export", "articles", "--format", name] for name in formats),
        *(["export", table] for table in ("revisions", "jars", "images", "failures")),
        ["export", "articles", "--fold"],
        ["export", "articles", "-q", "council"],
        ["export", "revisions", "-q", "council"],
        ["export", "failures", "--seed", _SEED],
        ["replay", archive.growing.host],
    ]
    for growth, lines in ((Growth.NONE, pages), (Growth.LINEAR, bulk)):
        for words in lines:
            name = " ".join(shown.get(word, word) for word in words)
            yield Use(name, growth, partial(_command, crawler, *words))
    name = f"crawl news, with {STEADY_STORIES} stories to recheck"
    yield Use(name, Growth.NONE, partial(_recheck, archive, connection))


def _recheck(archive: Furnished, connection: Connection) -> bool:
    steady, due = archive.steady, schema.rechecks.update().values(due_at=1)
    connection.rollback()
    connection.execute(due.where(schema.rechecks.c.seed_id == seed_id(steady.seed)))
    connection.commit()
    steady.hits.clear()
    _command(archive.crawler, "crawl", "news", "-aimages=false")
    return set(steady.paths()) >= set(steady.by_path)


def library(archive: Furnished, connection: Connection) -> Iterator[Use]:
    whole, common, middle = Filters(), Filters("council"), str(archive.size // 2)
    page = queries.arrived(connection, whole, 20, middle).articles
    cursor = queries.newest(connection, Filters.parse(until=page[0]["stored_at"]), 1).cursor

    def change() -> bool:
        connection.rollback()
        records.update_article(connection, page[0]["id"], {"body": page[1]["body"]})
        records.reindex(connection, [row["id"] for row in page])
        connection.commit()
        return index.catch_up(connection) is index.Outcome.LEVEL

    def rebuild(clear: Callable[[Connection], None]) -> bool:
        connection.rollback()
        clear(connection)
        connection.commit()
        return index.catch_up(connection) is index.Outcome.LEVEL

    pages: dict[str, Callable[[], object]] = {
        "search, a rare word": lambda: queries.search(connection, Filters(_RARE)).hits,
        "search, a common word": lambda: queries.search(connection, common).hits,
        "newest, deep in the list": lambda: queries.newest(connection, whole, 20, cursor).articles,
        "newest, a common word": lambda: queries.newest(connection, common).articles,
        "arrived, deep in the list": lambda: (
            queries.arrived(connection, whole, 20, middle).articles
        ),
        "arrived, a common word": lambda: queries.arrived(connection, common, 20).articles,
        "as_hits": lambda: queries.as_hits(page, common, connection),
        "article": lambda: queries.article(connection, page[0]["url_id"]),
        "article_seeds": lambda: list(islice(article_seeds(connection), SEEDS)),
        "update_article, reindex and catch_up": change,
    }
    bulk: dict[str, Callable[[], object]] = {
        "search, with its exact total": lambda: queries.search(connection, common).total,
        "catch_up, the index anew": partial(rebuild, index.clear),
        "catch_up, reprints anew": partial(rebuild, reprints.clear),
    }
    for growth, calls in ((Growth.NONE, pages), (Growth.LINEAR, bulk)):
        yield from (Use(f"library: {name}", growth, call) for name, call in calls.items())


def _answer(monitor: Client, path: str, sign: bytes) -> bool:
    reply = monitor.get(path)
    return reply.status == 200 and sign in reply.content


def requests(monitor: Client, connection: Connection) -> Iterator[Use]:
    # It is edited, reprinted and listed twice, and has a file.
    story = connection.scalar(select(schema.articles.c.url_id).where(schema.articles.c.id == 1))
    # Each with something that the answer must hold.
    pages = {
        "/": b"Paper 1",
        "/?period=3y&find=paper": b"Paper 1",
        f"/seeds/{seed_id(_SEED)}": b"Paper 1",
        "/articles": b"/thumbnails/",
        "/articles?q=council&sort=newest": b"<mark>",
        "/articles?q=council&page=5": b"<mark>",
        f"/articles/{story}": b"(updated)",
        f"/articles/{story}/files/1": b"Minutes",
        f"/images/{PICTURE}": b"PNG",
        f"/thumbnails/{PICTURE}": b"WEBP",
        "/alerts": b"<mark>",
        f"/failures?seed={_SEED}": b"/gone/",
        "/jars/artifact?group=org.example0&name=part1": b"1.9",
        "/pictures": b"/thumbnails/",
        "/mentions": b"bar",
        "/mentions/days.csv": b'"20',
        "/mentions/seeds.csv": b"Paper 1",
        "/api/articles": b"url_id",
        "/api/articles?limit=1000": b"url_id",
        "/feed.xml?limit=50": b"<entry",
        "/feed.xml": b"<entry",
        "/metrics": b"newscrawler_archive_up 1",
        f"/articles.csv?q={_RARE}": _RARE.encode(),
    }
    # The first three sum up a whole table.
    bulk = {
        "/failures": b"/gone/",
        "/jars": b"part1",
        "/jars?find=part7": b"part7",
        "/articles.csv?language=zh": b"Paper ",
        "/mentions/seeds.csv?q=council": b"Paper ",
    }
    for growth, signs in ((Growth.NONE, pages), (Growth.LINEAR, bulk)):
        for path, sign in signs.items():
            name = path.replace(story, "STORY").replace(seed_id(_SEED), "ID").replace(_SEED, "SEED")
            yield Use(name, growth, partial(_answer, monitor, path, sign))
    lists = {
        "/articles?": b"/articles/",
        "/api/articles?limit=20&": b"url_id",
        "/feed.xml?limit=20&": b"<entry",
        "/mentions?": b"bar",
    }
    for start, sign in lists.items():
        for name, query in _FILTERS.items():
            counts_all = start == "/mentions?" and name in _COUNTED_ONE_BY_ONE
            growth = Growth.LINEAR if counts_all else Growth.NONE
            act = partial(_answer, monitor, start + query, sign)
            yield Use(f"{start.partition('?')[0]}, {name}", growth, act)
