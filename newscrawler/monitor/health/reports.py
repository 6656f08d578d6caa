"""Health as `status` and the monitor show it. All of this only reads, and none of it an article."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, func, select

from newscrawler.core.seeds import MAX_FILE_BYTES, parse_seeds
from newscrawler.core.typed_files import typed_text
from newscrawler.errors import Fatal
from newscrawler.monitor.health.habit import DAY, HOUR
from newscrawler.monitor.health.verdicts import STATES, Verdict, of_gap, with_gaps, with_waiting
from newscrawler.storage import runs
from newscrawler.storage.connection import Row
from newscrawler.storage.coverage import open_gaps
from newscrawler.storage.memories import Gap
from newscrawler.storage.schema import alerts, seed_health, visits
from newscrawler.storage.seed_counts import SeedCounts, seed_counts

# How late a visit may be: after its watch died, was stopped, or while one runs.
LEAST_GRACE, RESTART_GRACE, RUNNING_GRACE = 60, 600, HOUR
ONE_OFF_SECONDS = 3 * DAY

_UNSHOWN = ("evidence", "last_visit", "token", "daily")


@dataclass(frozen=True, slots=True)
class SeedReport:
    """Times are seconds since 1970."""

    seed_id: str
    spider: str
    url: str
    title: str | None
    verdict: Verdict
    since: float
    visited_at: float | None
    counts: SeedCounts
    gaps: Sequence[Gap]
    # None unless the seed is watched.
    due_at: float | None
    # Records stored on each UTC day, ending with today.
    daily: list[int]

    @property
    def story_at(self) -> float | None:
        return self.counts.last_stored_at

    @property
    def findings(self) -> list[Verdict]:
        """The verdict, and each open gap that it does not name."""
        return [self.verdict, *(each for each in map(of_gap, self.gaps) if each != self.verdict)]


class Watches:
    """What no crawl can record about a seed: that nothing attends to it any more."""

    def __init__(self, connection: Connection) -> None:
        self.now = runs.clock(connection)
        self._runs = {run.id: run for run in runs.recent(connection, limit=None)}
        self._running = [run for run in self._runs.values() if run.is_running and run.is_watch]
        self._host = socket.gethostname()
        self._files: dict[tuple[str, str], set[str] | bool] = {}

    def overdue(self, seed: Row) -> Verdict | None:
        if (due_at := seed["due_at"]) is None or self.now < due_at + LEAST_GRACE:
            return None
        last = self._runs.get(seed["run_id"])
        if watch := next((run for run in self._running if _covers(run, seed, last)), None):
            # It may have been started with longer intervals than those behind this time.
            interval = max(watch.arguments.get(f"{end}_interval", 0) for end in ("min", "max"))
            code, limit = "watch_behind", max(due_at, watch.started_at) + interval + RUNNING_GRACE
        elif last and last.state in ("died", "failed"):
            code, limit = "watch_died", due_at
        else:
            code, limit = "watch_stopped", max(due_at, last.alive_at if last else 0) + RESTART_GRACE
        late = {"late": round(self.now - due_at)}
        return Verdict("overdue", code, late) if self.now > limit else None

    def retired(self, seed: Row) -> Verdict | None:
        """Reads the seed file, so that a seed is let off as soon as the user has removed it."""
        listed: set[str] | bool = bool(seed["seed_file"])
        if listed and seed["host"] == self._host:
            key = seed["seed_file"], seed["spider"]
            if key not in self._files:
                self._files[key] = _listed_in(*key)
            listed = self._files[key]
        if isinstance(listed, set):
            return None if seed["seed_id"] in listed else Verdict("retired", "removed")
        last = seed["due_at"] or seed["visited_at"] or seed["since"]
        is_stale = not listed and self.now - last > ONE_OFF_SECONDS
        return Verdict("retired", "one_off") if is_stale else None


def _covers(watch: runs.Run, seed: Row, last: runs.Run | None) -> bool:
    if watch.spider != seed["spider"]:
        return False
    if watch.seed_file:
        return bool(watch.seed_file == seed["seed_file"])
    return last is not None and watch.arguments.get("url") == last.arguments.get("url")


def _listed_in(file: str, spider: str) -> set[str] | bool:
    """The ids of its seeds; or where it cannot be read, whether it exists."""
    path = Path(file)
    try:
        if not path.is_absolute() or not 0 < path.stat().st_size <= MAX_FILE_BYTES:
            return True
        text = typed_text(path.read_bytes())
        return {seed.id for seed in parse_seeds(text, file, spider).get(spider, ())}
    except (OSError, ValueError, Fatal) as error:
        return not isinstance(error, FileNotFoundError)


def seed_reports(connection: Connection, days: int = 14) -> list[SeedReport]:
    """Every seed, the worst first."""
    watches = Watches(connection)
    today = int(watches.now // DAY)
    shown_days = range(today - days + 1, today + 1)
    query = select(*(column for column in seed_health.columns if column.name not in _UNSHOWN))
    seeds = {row["seed_id"]: dict(row) for row in connection.execute(query).mappings()}
    counts, gaps = seed_counts(connection, list(seeds), shown_days[0]), open_gaps(connection, seeds)
    reports = [
        _report(seed, watches, counts[key], gaps.get(key, ()), shown_days)
        for key, seed in seeds.items()
    ]
    return sorted(reports, key=lambda r: (STATES.index(r.verdict.state), r.title or r.url))


def _report(
    seed: Row, watches: Watches, counts: SeedCounts, gaps: Sequence[Gap], days: range
) -> SeedReport:
    verdict, since = Verdict(seed["state"], seed["reason"], seed["reason_values"]), seed["since"]
    if seed["retired_at"]:
        verdict, since = Verdict("retired", "removed"), seed["retired_at"]
    elif overdue := watches.overdue(seed):
        verdict, since = overdue, seed["due_at"]
    elif (uncovered := with_gaps(verdict, gaps)) is not verdict:
        # The crawl that found the gap was killed before it had judged the seed.
        verdict, since = uncovered, gaps[0].since
    verdict = with_waiting(verdict, counts.waiting)
    if verdict.needs_attention:
        verdict = watches.retired(seed) or verdict
    return SeedReport(
        **{n: seed[n] for n in ("seed_id", "spider", "url", "title", "visited_at")},
        verdict=verdict,
        since=since,
        counts=counts,
        gaps=gaps,
        due_at=None if verdict.state == "retired" else seed["due_at"],
        daily=[counts.by_day.get(day, 0) for day in days],
    )


def recent_visits(connection: Connection, seed_id: str) -> list[Row]:
    """Newest first, each with `at`, `run_id`, `problem`, `stored`, `known` and `failed`."""
    query = select(*visits.c["at", "run_id", "problem", "stored", "known", "failed"])
    query = query.where(visits.c.seed_id == seed_id).order_by(visits.c.at.desc())
    return [dict(row) for row in connection.execute(query).mappings()]


def unsent_alerts(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(alerts)).scalar_one()
