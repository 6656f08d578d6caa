"""How well reprints are grouped, and what a new story costs in a small and a large archive."""

import time
from argparse import Namespace
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from math import comb
from pathlib import Path
from random import Random

from sqlalchemy import Connection, select

from benchmarks import synthetic
from benchmarks.accuracy.corpus import read_cases
from benchmarks.figures import Figure, at_least, at_most
from benchmarks.processes import scratch_crawler
from benchmarks.reprinted import Lines, Made, made_from
from newscrawler.core.edits import overlap
from newscrawler.core.urls import url_id
from newscrawler.search import reprints
from newscrawler.search.sketches import sketches
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import articles
from tests.support.archive import connected, store, story
from tests.support.prose import paragraph

SMALL = 2000
LIMIT = 2
# One draw has about 500 pairs, so a single wrong group moves its figures by a point or two.
DRAWS = 20
_START = datetime(2024, 1, 1, tzinfo=UTC)
# For round-ups of generated prose, all of which is on one subject.
_OTHER_NEWS = [
    "A teacher from the valley has won a baking prize with the plum tart that her grandmother "
    "used to make for weddings and christenings.",
    "省博物馆新馆昨天开门迎客，首批展出青铜器和古代书画三百余件，观众凭身份证即可免费入场参观。",
]


def texts_of(corpus: Path | None) -> list[Lines]:
    """A corpus's bodies of five paragraphs or more, each once; or else generated prose."""
    if not corpus:
        rng = Random(0)
        return [[paragraph(rng, code) for _ in range(12)] for code in ("en", "zh") * 150]
    bodies: list[str] = []
    for case in read_cases(corpus / "cases.jsonl"):
        body = case.get("body") or ""
        is_long = body.count("\n") >= 4 and len(body.encode()) >= 1000
        if is_long and all(overlap(body, other) < 0.3 for other in bodies):
            bodies.append(body)
    return [list(filter(str.strip, body.split("\n"))) for body in bodies]


def record_of(number: int, made: Made) -> Row:
    url = f"https://site{made.site}.example/{number}"
    when = (_START + timedelta(hours=made.hour)).isoformat(timespec="seconds")
    times = {"published_at": when, "stored_at": when}
    return story(None, "\n".join(made.lines), url=url, url_id=url_id(url), **times)


def group_all(connection: Connection) -> tuple[float, float]:
    """The seconds of processor time spent on sketches, and the seconds on all the rest."""
    sketching = rest = 0.0
    while True:
        started = time.process_time()
        if not (batch := reprints.read_batch(connection)):
            return sketching, rest
        connection.rollback()
        read = time.process_time()
        made = sketches(batch.texts)
        sketched = time.process_time()
        reprints.write_batch(connection, batch, made)
        connection.commit()
        sketching += sketched - read
        rest += time.process_time() - sketched + read - started


def pairs(groups: Iterable[Hashable]) -> int:
    return sum(comb(size, 2) for size in Counter(groups).values())


def grouped(made: list[Made], draw: int) -> list[tuple[Made, Hashable]]:
    """Each with its original. Groups and originals are told from those of other draws."""
    with scratch_crawler() as crawler, connected(crawler) as connection:
        store(connection, *(record_of(*each) for each in enumerate(made)))
        group_all(connection)
        rows = connection.execute(select(*articles.c["url", "original_url"]).order_by("id"))
        return [
            (replace(each, group=f"{draw} {each.group}"), (draw, original or url))
            for each, (url, original) in zip(made, rows, strict=True)
        ]


def accuracy(found: list[tuple[Made, Hashable]]) -> Iterator[Figure]:
    right = pairs((each.group, first) for each, first in found)
    wanted = pairs(each.group for each, _ in found)
    yield at_least(f"recall of {wanted:,} pairs", right / wanted, 0.97, "{:.3f}")
    for kind in ("story", "brief", "form", "notice"):
        own = [(each.group, first) for each, first in found if each.kind == kind]
        yield Figure(f"  {kind}", f"{pairs(own) / pairs(group for group, _ in own):.3f}")
    yield at_least("precision", right / pairs(first for _, first in found), 0.99, "{:.3f}")


def run(options: Namespace) -> Iterator[Figure]:
    texts, costs = texts_of(options.corpus), []
    other_news = None if options.corpus else [_OTHER_NEWS]
    draws = [made_from(texts, Random(draw), other_news) for draw in range(DRAWS)]
    yield Figure(f"stories made from {len(texts)} texts", f"{sum(map(len, draws)):,}")
    yield from accuracy([each for n, made in enumerate(draws) for each in grouped(made, n)])
    made = draws[0]
    sizes = SMALL, options.articles or synthetic.LARGE
    with synthetic.archives(*sizes, on_mysql=options.mysql) as crawlers:
        for size, crawler in zip(sizes, crawlers, strict=True):
            with connected(crawler) as connection:
                store(connection, *(record_of(*each) for each in enumerate(made)))
                sketching, rest = (1000 * each / len(made) for each in group_all(connection))
            costs.append(sketching + rest)
            yield Figure(f"a new story among {size:,}: its sketch", f"{sketching:.2f} ms")
            yield Figure("  finding and storing its group", f"{rest:.2f} ms")
    yield at_most("large over small", costs[1] / costs[0], LIMIT, "{:.2f}")
