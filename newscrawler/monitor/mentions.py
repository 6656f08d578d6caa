"""For any search: its mentions by day and by seed, as a page and as CSV."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from io import BytesIO
from itertools import chain

from flask import Blueprint, Response, send_file
from sqlalchemy import Connection

from newscrawler.monitor import charts, parameters
from newscrawler.monitor.archive import archive
from newscrawler.monitor.rendering import page
from newscrawler.monitor.seed_names import SeedNames
from newscrawler.search.mentions import Mentions
from newscrawler.storage.exports.spreadsheet import write_rows
from newscrawler.storage.filters import StoredSeed, article_seeds
from newscrawler.storage.known_seeds import followed_seeds

routes = Blueprint("mentions", __name__)

SEEDS_A_PAGE = 50
# Further back than this, the CSV has only the days with a mention.
FILLED_DAYS = 36_525


@routes.get("/mentions")
def mentions() -> Response:
    filters = parameters.filters()
    with archive().reading() as connection:
        found = Mentions(connection, filters)
        days, seeds = found.by_day(), _ranked_seeds(connection, found)
    return page(
        "mentions.html",
        written=parameters.written_filters(),
        filters=filters,
        total=days.total(),
        chart=charts.by_day(days) if days else None,
        seeds=parameters.sheet(seeds, SEEDS_A_PAGE),
        names=SeedNames(seed for seed, _ in seeds if seed),
    )


@routes.get("/mentions/days.csv")
def days_csv() -> Response:
    parameters.allow_only(*parameters.FILTERS)
    with archive().reading() as connection:
        counts = Mentions(connection, parameters.filters()).by_day()
    rows = ((day.isoformat(), counts[day]) for day in _every_day(counts))
    return _download("mentions-by-day.csv", ("day", "articles"), rows)


@routes.get("/mentions/seeds.csv")
def seeds_csv() -> Response:
    parameters.allow_only(*parameters.FILTERS)
    with archive().reading() as connection:
        seeds = _ranked_seeds(connection, Mentions(connection, parameters.filters()))
    rows = ((seed and seed.title, seed and seed.url, count) for seed, count in seeds)
    return _download("mentions-by-seed.csv", ("seed_title", "seed_url", "articles"), rows)


def _every_day(counts: Counter[date]) -> list[date]:
    if not counts:
        return []
    last = max(counts)
    span = min((last - min(counts)).days, FILLED_DAYS)
    return sorted({*counts, *(last - timedelta(back) for back in range(span))})


def _ranked_seeds(connection: Connection, found: Mentions) -> list[tuple[StoredSeed | None, int]]:
    """None stands for no seed, and for those of which the archive no longer has a name."""
    known = chain(article_seeds(connection), followed_seeds(connection, ["news"]))
    seeds = {seed.id: seed for seed in known}
    counts: Counter[StoredSeed | None] = Counter()
    for key, count in found.by_seed().items():
        counts[seeds.get(key)] += count
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0].url if pair[0] else "~"))


def _download(name: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    file = BytesIO()
    write_rows(head, rows, file)
    file.seek(0)
    return send_file(file, "text/csv", as_attachment=True, download_name=name)
