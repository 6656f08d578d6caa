"""Prometheus's view. The number of series grows with the seeds, and not with the archive."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response, g
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from sqlalchemy import Connection
from werkzeug.exceptions import ServiceUnavailable

from newscrawler.core.seeds import SECTIONS
from newscrawler.monitor.archive import archive
from newscrawler.monitor.health import reports
from newscrawler.monitor.health.verdicts import STATES
from newscrawler.search import index
from newscrawler.storage import browsing, runs, schema, statistics

routes = Blueprint("metrics", __name__)

_FAILURE_KINDS = ("404", "4xx", "5xx", "other")
_OUTCOMES = {
    "listed": "What the seed has listed: stored, waiting and failed together.",
    "stored": "What the archive holds of it.",
    "waiting": "What is queued, or held up by something that is likely to pass.",
    "failed": "What could not be had.",
}


@dataclass(frozen=True)
class _Collected:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


@routes.get("/metrics")
def metrics() -> Response:
    try:
        with archive().reading() as connection:
            found = [*_of_records(connection), *_of_seeds(connection), *_of_runs(connection)]
    except ServiceUnavailable:
        found = []
    up = _gauge("archive_up", "Whether the archive can be read.", {(): bool(found)})
    content_type = "text/plain; version=0.0.4; charset=utf-8"
    return Response(generate_latest(_Collected([up, *found])), content_type=content_type)


def _gauge(name: str, meaning: str, values: Mapping[Any, float | None], *labels: str) -> Metric:
    family = GaugeMetricFamily(f"newscrawler_{name}", meaning, labels=labels)
    for key, value in values.items():
        if value is not None:
            family.add_metric(key, value)
    return family


def _row_counts(connection: Connection) -> dict[str, int]:
    tables = schema.articles, schema.jars, schema.images
    return {table.name: statistics.count_rows(connection, table) for table in tables}


def _failure_kind(status: int | None) -> str:
    return next(
        (k for k in (str(status), f"{(status or 0) // 100}xx") if k in _FAILURE_KINDS), "other"
    )


def _of_records(connection: Connection) -> Iterator[Metric]:
    for name, count in archive().summary(connection, _row_counts).items():
        yield _gauge(name, f"The {name} stored.", {(): count})
    failed: Counter[str] = Counter()
    for cause in archive().summary(connection, browsing.causes):
        failed[_failure_kind(cause.status)] += cause.count
    by_kind: dict[tuple[str, ...], int] = {(kind,): failed[kind] for kind in _FAILURE_KINDS}
    yield _gauge("failures", "URLs whose last attempt failed.", by_kind, "kind")
    last = statistics.last_stored(connection)
    yield _gauge("last_article_timestamp_seconds", "When the last article was stored.", {(): last})
    delays = statistics.delays(connection)
    for name, share in (("median", 0.5), ("p90", 0.9)):
        delay = statistics.quantile(delays, share) if delays else None
        meaning = "From publication to storage, among the latest articles."
        yield _gauge(f"delay_{name}_seconds", meaning, {(): delay})
    waiting = archive().summary(connection, index.waiting)
    yield _gauge("unindexed_articles", "Articles that the search index lacks.", {(): waiting})


def _of_seeds(connection: Connection) -> Iterator[Metric]:
    seeds = archive().summary(connection, reports.seed_reports)
    counts: dict[tuple[str, ...], int] = {(s, state): 0 for s in SECTIONS for state in STATES}
    counts |= Counter((seed.spider, seed.verdict.state) for seed in seeds)
    yield _gauge("seeds", "Seeds in each state.", counts, "spider", "state")
    troubled = sum(seed.verdict.needs_attention for seed in seeds)
    yield _gauge("seeds_needing_attention", "Seeds that are in trouble.", {(): troubled})
    named = [] if g.get("is_stranger") else seeds
    active = {(seed.spider, seed.url): seed for seed in named if seed.verdict.state != "retired"}
    for name, meaning in _OUTCOMES.items():
        numbers = {key: getattr(seed.counts, name) for key, seed in active.items()}
        yield _gauge(f"seed_{name}", meaning, numbers, "spider", "seed")
    gaps = {key: len(seed.gaps) for key, seed in active.items()}
    yield _gauge("seed_gaps", "Unread stretches of the seed's lists.", gaps, "spider", "seed")
    unsent = reports.unsent_alerts(connection)
    yield _gauge("unsent_alerts", "Alerts that are waiting to be sent.", {(): unsent})


def _of_runs(connection: Connection) -> Iterator[Metric]:
    jobs = runs.recent(connection, limit=None)
    of: dict[tuple[str, ...], Sequence[runs.Run]] = {
        (spider,): [job for job in jobs if job.spider == spider] for spider in SECTIONS
    }
    running = {key: sum(job.is_running for job in own) for key, own in of.items()}
    yield _gauge("running_jobs", "Crawls that are running, on all nodes.", running, "spider")
    alive = {key: max((job.alive_at for job in own), default=None) for key, own in of.items()}
    yield _gauge("last_alive_timestamp_seconds", "A crawl's last sign of life.", alive, "spider")
