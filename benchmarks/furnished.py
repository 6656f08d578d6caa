"""An archive with some of everything. All but its seeds and saved searches grow with its size."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from sqlalchemy import Connection, select

from benchmarks import synthetic
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.monitor.alerts import searches
from newscrawler.monitor.alerts.destinations import Destination
from newscrawler.monitor.health.observations import Reporter
from newscrawler.monitor.health.recording import enrol
from newscrawler.storage import attachments, changes, listings, records, schema
from newscrawler.storage.connection import Row, batches
from newscrawler.storage.links import State
from newscrawler.storage.ordering import seed_id
from tests.support import prose
from tests.support.archive import connected, record
from tests.support.runner import Runner
from tests.support.server import Reply, png
from tests.support.sites import Blog

SEEDS = 500
# One article in so many. They are primes, so that no kind falls to one seed or language.
_EDITED, _REMOVED, _PARTIAL, _WITH_FILE, _LISTED_TWICE, _REPRINTED = 47, 101, 53, 43, 11, 13
# For so many articles there is one failure, jar and picture; and one kept page.
_OTHER_RECORDS, _KEPT_PAGES = 5, 200
_COPIES, _VERSIONS_OF_A_JAR = 4, 10
STEADY_STORIES = 40
PICTURE = "full/picture.png"
_FILE = b"Minutes of the meeting."
_FILE_PATH = attachments.path_for(hashlib.sha256(_FILE).hexdigest(), "txt")
_SAVED = ("council", "城市发展", '"council budget"', "river OR bridge", *synthetic.RARE_WORDS)


@dataclass(frozen=True)
class Furnished:
    crawler: Runner
    size: int
    # Sites that were really crawled: one of the same size in any archive, and one that grows.
    steady: Blog
    growing: Blog


def furnish(crawler: Runner, size: int) -> Furnished:
    steady, growing = Blog(STEADY_STORIES), Blog(max(1, size // _KEPT_PAGES))
    steady.routes["/hook"] = Reply(b"ok")
    for path, content in (
        (crawler.images / PICTURE, png("").body),
        (crawler.data / _FILE_PATH, _FILE),
    ):
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    seeds = [Seed(synthetic.seed_url(n, SEEDS), f"Paper {n}") for n in range(SEEDS)]
    synthetic.store(crawler, _articles(size))
    with connected(crawler) as connection:
        enrol(connection, seeds, Reporter("0" * 32, "elsewhere", "seeds.txt", has_webhook=False))
        _add_history(connection, seeds)
        _add_other_records(connection, seeds, size // _OTHER_RECORDS)
        connection.commit()
    crawler.seeds(steady, growing).crawl("images=false", "max_pages=0")
    with connected(crawler) as connection:
        to = Destination.parse(f"{steady.origin}/hook", None, "en", ())
        for query in _SAVED:
            searches.save(connection, query, {"q": query}, to, None)
        connection.commit()
    synthetic.catch_up(crawler)
    return Furnished(crawler, size, steady, growing)


def _articles(size: int) -> Iterator[Row]:
    for number, row in enumerate(synthetic.articles(size, seeds=SEEDS)):
        row |= {"front_image_url": f"{row['url']}.png", "front_image_path": PICTURE}
        if number % _REPRINTED == 0:
            rng = Random(number // _REPRINTED // _COPIES)
            body = "\n".join(prose.paragraph(rng, "en") for _ in range(2))
            row |= {"body": body, "body_html": f"<p>{body}</p>", "language": "en"}
        if number % _REMOVED == 0:
            row["removed_at"] = row["stored_at"]
        if number % _PARTIAL == 0:
            row["partial"] = "a paywall"
        if number % _WITH_FILE == 0:
            row["attachments"] = [{"url": f"{row['url']}.txt", "name": "Notes", "path": _FILE_PATH}]
        yield row


def _add_history(connection: Connection, seeds: Sequence[Seed]) -> None:
    """The links that led to the articles, their second listings, edits and files' texts."""
    query = select(*schema.articles.c["url", "url_id", "title"]).order_by(schema.articles.c.id)
    rows = connection.execute(query).all()
    own = [(seeds[n % SEEDS].id, row.url_id) for n, row in enumerate(rows)]
    second = [(seeds[(n + 1) % SEEDS].id, row.url_id) for n, row in enumerate(rows)]
    _add_links(connection, own + second[::_LISTED_TWICE], State.DONE)
    listings.list_linked(connection, second[::_LISTED_TWICE])
    for row in rows[::_EDITED]:
        edit = changes.change("revision", row.url, row.url_id, {"title": f"{row.title} (updated)"})
        changes.make(connection, None, edit)
    for number in range(0, len(rows), _WITH_FILE):
        (file,) = attachments.readable(rows[number].url_id, [{"path": _FILE_PATH}])
        attachments.save_text(connection, file, _FILE.decode())


def _add_links(connection: Connection, links: Sequence[tuple[str, str]], state: State) -> None:
    closed = {"state": int(state), "settled": True}
    for batch in batches(sorted(links), 5000):
        rows = [closed | {"seed_id": seed, "url_id": key} for seed, key in batch]
        connection.execute(schema.links.insert(), rows)


def _add_other_records(connection: Connection, seeds: Sequence[Seed], count: int) -> None:
    for numbers in batches(range(count), 5000):
        failures = [_failure(number, seeds[number % SEEDS]) for number in numbers]
        records.add_failures(connection, failures)
        links = [(seed_id(each["seed_url"]), each["url_id"]) for each in failures]
        _add_links(connection, links, State.FAILED)
        records.adder(schema.jars)(connection, [_jar(number) for number in numbers])
        pictures = [record(path=PICTURE, width=480, height=320, format="png") for _ in numbers]
        records.adder(schema.images)(connection, pictures)


def _failure(number: int, seed: Seed) -> Row:
    url, status = f"{seed.url}gone/{number}", (404, 404, 404, 403, 410, 500, 503)[number % 7]
    where = {"url": url, "url_id": url_id(url), "seed_url": seed.url, "referrer": seed.url}
    return where | {"status": status, "reason": f"HTTP {status}", "is_transient": status >= 500}


def _jar(number: int) -> Row:
    artifact, version = divmod(number, _VERSIONS_OF_A_JAR)
    names = {"group_id": f"org.example{artifact // 20}", "artifact_id": f"part{artifact}"}
    return record(**names, version=f"1.{version}", size=1000 + number)
