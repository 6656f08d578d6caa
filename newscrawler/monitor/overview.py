"""The overview, and each seed's own page."""

from collections import Counter
from typing import Any

from flask import Blueprint, Response, abort, request
from sqlalchemy import Connection

from newscrawler.monitor import charts, parameters, seed_names
from newscrawler.monitor.archive import archive
from newscrawler.monitor.health import reports
from newscrawler.monitor.rendering import page
from newscrawler.storage import runs, schema, statistics

routes = Blueprint("overview", __name__)

SEEDS_A_PAGE = 50
TROUBLE_SHOWN = 6
RUNS_SHOWN = 3


@routes.get("/")
def overview() -> Response:
    with archive().reading() as connection:
        now = runs.clock(connection)
        seeds = archive().summary(connection, reports.seed_reports)
        total = statistics.total(connection, schema.articles)
        jobs = runs.recent(connection, RUNS_SHOWN)
        if not (seeds or total.count or jobs):
            return page("welcome.html", detail=None)
        delays = statistics.delays(connection)
        trouble = [seed for seed in seeds if seed.verdict.needs_attention]
        return page(
            "overview.html",
            now=now,
            total=total,
            last_day=statistics.published_in_last_day(connection, int(now)),
            last_stored=statistics.last_stored(connection),
            timed=len(delays),
            delay=[statistics.quantile(delays, share) for share in (0.5, 0.9) if delays],
            delay_bars=charts.delay_bars(delays),
            jobs=jobs,
            names=archive().summary(connection, seed_names.of_all_spiders),
            unsent=reports.unsent_alerts(connection),
            states=Counter(seed.verdict.state for seed in seeds),
            trouble=trouble[:TROUBLE_SHOWN],
            troubled=len(trouble),
            seeds=parameters.sheet(_asked_for(seeds), SEEDS_A_PAGE),
            **_timeline(connection, now),
        )


def _asked_for(seeds: list[reports.SeedReport]) -> list[reports.SeedReport]:
    if state := request.args.get("state"):
        seeds = [seed for seed in seeds if seed.verdict.state == state]
    if text := request.args.get("find", "").strip().casefold():
        seeds = [seed for seed in seeds if text in f"{seed.title or ''} {seed.url}".casefold()]
    return seeds


def _timeline(connection: Connection, now: float, seed_url: str | None = None) -> dict[str, Any]:
    key = request.args.get("period", "")
    if key not in charts.PERIODS:
        key = charts.fitting_period(statistics.last_published(connection, seed_url), now)
    period = charts.PERIODS[key]
    edges = period.edges(now)
    chart = charts.timeline(period, edges, statistics.counts_between(connection, edges, seed_url))
    return {"chart": chart, "period": key, "periods": charts.PERIODS, "seed_url": seed_url}


@routes.get("/seeds/<seed_id>")
def seed(seed_id: str) -> Response:
    with archive().reading() as connection:
        seeds = archive().summary(connection, reports.seed_reports)
        found = next((seed for seed in seeds if seed.seed_id == seed_id), None) or abort(404)
        now = runs.clock(connection)
        return page(
            "seed.html",
            now=now,
            seed=found,
            visits=reports.recent_visits(connection, seed_id),
            **(_timeline(connection, now, found.url) if found.spider == "news" else {}),
        )
