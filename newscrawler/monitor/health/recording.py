"""Fold what crawls observe into each seed's row. The row is all the state: any node can go on."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, select

from newscrawler.core.seeds import Seed
from newscrawler.monitor.health.announcing import announce
from newscrawler.monitor.health.evidence import (
    HEALTH_ATTEMPT,
    LEAST_MISSING,
    LINKS_WEIGHED,
    Evidence,
)
from newscrawler.monitor.health.habit import DAY
from newscrawler.monitor.health.observations import Observation, Reporter, Shape
from newscrawler.monitor.health.verdicts import Verdict, with_gaps, with_waiting
from newscrawler.storage import failed_urls
from newscrawler.storage.connection import Row, batches, upsert
from newscrawler.storage.coverage import open_gaps
from newscrawler.storage.memories import Gap
from newscrawler.storage.ordering import seed_key
from newscrawler.storage.schema import articles, seed_health, visits
from newscrawler.storage.seed_counts import HeldUp, first_endings, held_up, unstored

VISITS_KEPT = 50
RETIRED_DAYS_KEPT = 30
ARTICLES_JUDGED_AFRESH = 20
# Most real stories that are in doubt have been stored by then.
LONGEST_WAIT = 2 * DAY

_COUNTS = ("stored", "known", "failed")


def enrol(connection: Connection, seeds: Sequence[Seed], reporter: Reporter) -> None:
    """Make a run's seeds known, and retire those that its seed file used to list."""
    table, file = seed_health, reporter.seed_file
    if file is None:
        upsert(connection, table, [_new_row(seed, reporter) for seed in seeds], ["seed_id"])
        return
    of_file = table.c.spider == seeds[0].section, table.c.seed_file == file
    query = select(table.c.seed_id, table.c.title).where(*of_file, table.c.retired_at.is_(None))
    titles = {row.seed_id: row.title for row in connection.execute(query)}
    changed = [seed for seed in seeds if titles.pop(seed.id, "") != seed.title]
    for batch in batches(sorted(changed, key=lambda seed: seed.id)):
        rows = [_new_row(seed, reporter) for seed in batch]
        upsert(connection, table, rows, ["seed_id"], ["title", "seed_file", "host", "retired_at"])
        connection.commit()
    for gone in batches(sorted(titles)):
        retire = table.update().values(retired_at=time.time(), due_at=None)
        connection.execute(retire.where(table.c.seed_id.in_(gone)))
    _forget_retired(connection)


def _forget_retired(connection: Connection) -> None:
    is_old = seed_health.c.retired_at < time.time() - RETIRED_DAYS_KEPT * DAY
    for batch in batches(connection.scalars(select(seed_health.c.seed_id).where(is_old)).all()):
        for table in (visits, seed_health):
            connection.execute(table.delete().where(table.c.seed_id.in_(batch)))
        failed_urls.forget_seeds(connection, batch)


def _new_row(seed: Seed, reporter: Reporter) -> Row:
    return dict.fromkeys(seed_health.columns.keys()) | {
        "seed_id": seed.id,
        "spider": seed.section,
        "url": seed.url,
        "title": seed.title,
        "seed_file": reporter.seed_file,
        "host": reporter.host,
        "state": "waiting",
        "reason": "not_visited",
        "reason_values": {},
        "since": time.time(),
        "is_announced": False,
        "daily": {},
        "visit_count": 0,
    }


def record(connection: Connection, observations: Sequence[Observation]) -> None:
    rows = _locked(connection, sorted({seen.seed.id for seen in observations}))
    gaps, held = open_gaps(connection, rows), held_up(connection, list(rows), HEALTH_ATTEMPT)
    history: dict[tuple[str, int], Row] = {}
    for seen in observations:
        row = rows.get(seen.seed.id) or _new_row(seen.seed, seen.reporter)
        rows[seen.seed.id] = row
        if row["token"] == seen.token:
            continue
        row["token"] = seen.token
        # A node that handed the seed on half-way has seen only a part of it.
        if seen.totals and not seen.calls and row["run_id"] != seen.reporter.run_id:
            seen.totals = None
        _note_listing(row, seen)
        history |= {(visit["seed_id"], visit["slot"]): visit for visit in _note_visits(row, seen)}
        evidence = Evidence.load(row["evidence"])
        if seen.calls and evidence.has_room:
            endings = first_endings(connection, seen.seed.id, LINKS_WEIGHED)
            evidence.recall(endings, int(seen.at // DAY))
        evidence.note(seen)
        if any(evidence.latest.values()):
            evidence.keep_losses(unstored(connection, seen.seed.id, LINKS_WEIGHED))
        owed = gaps.get(seen.seed.id, ()), held.get(seen.seed.id)
        _judge(connection, row, evidence, *owed, seen.at, seen.reporter.has_webhook)
    _save(connection, list(rows.values()))
    replaced = [column.name for column in visits.columns if not column.primary_key]
    upsert(connection, visits, list(history.values()), ["seed_id", "slot"], replaced)


def judge_afresh(
    connection: Connection, seed_url: str, missed: Sequence[Sequence[str]] = ()
) -> Verdict | None:
    """After a replay, judge a news seed by its latest articles as they now are. Does not commit.

    `missed` has the rule's keys that missed on each. None for a seed that no crawl has recorded.
    """
    seed_id = Seed(seed_url).id
    if not (row := _locked(connection, [seed_id]).get(seed_id)):
        return None
    query = (
        select(articles.c.title, articles.c.published_at, articles.c.body)
        .where(articles.c.seed_key == seed_key(seed_url))
        .order_by(articles.c.id.desc())
        .limit(ARTICLES_JUDGED_AFRESH)
    )
    latest = [Shape.of(dict(article)) for article in connection.execute(query).mappings()]
    evidence = Evidence.load(row["evidence"])
    evidence.start_afresh(latest[::-1], missed)
    gaps = open_gaps(connection, [seed_id]).get(seed_id, ())
    held = held_up(connection, [seed_id], HEALTH_ATTEMPT).get(seed_id)
    verdict = _judge(connection, row, evidence, gaps, held, time.time(), has_webhook=False)
    _save(connection, [row])
    return verdict


def _locked(connection: Connection, seed_ids: Sequence[str]) -> dict[str, Row]:
    these = seed_health.c.seed_id.in_(seed_ids)
    if connection.dialect.name == "sqlite":
        # It has no FOR UPDATE: only a write takes the lock.
        connection.execute(seed_health.update().where(these).values(token=seed_health.c.token))
    query = select(seed_health).where(these).with_for_update()
    return {row["seed_id"]: dict(row) for row in connection.execute(query).mappings()}


def _save(connection: Connection, rows: Sequence[Row]) -> None:
    upsert(connection, seed_health, rows, ["seed_id"], seed_health.columns.keys()[1:])


def _note_listing(row: Row, seen: Observation) -> None:
    if not (seen.calls and seen.is_listed):
        return
    file, due_at = seen.reporter.seed_file, seen.calls[-1].due_at
    # A look at one URL leaves a seed in its file, and on its watch's schedule.
    if file or row["retired_at"]:
        row |= {"seed_file": file, "host": seen.reporter.host, "retired_at": None}
    if file or due_at or not row["seed_file"]:
        row |= {"due_at": due_at, "run_id": seen.reporter.run_id}
    elif not row["due_at"]:
        row["run_id"] = seen.reporter.run_id


def _note_visits(row: Row, seen: Observation) -> list[Row]:
    """The visits to write. Stories come in after their visit, and count towards the latest."""
    touched = [] if seen.calls or not row["last_visit"] else [row["last_visit"]]
    for call in seen.calls:
        visit = {
            "seed_id": row["seed_id"],
            "slot": row["visit_count"] % VISITS_KEPT,
            "run_id": seen.reporter.run_id,
            "at": call.at,
            "problem": call.problem.detail if call.problem else None,
        }
        touched.append(visit | dict.fromkeys(_COUNTS, 0))
        row |= {"visit_count": row["visit_count"] + 1, "visited_at": call.at}
    if touched:
        row["last_visit"] = touched[-1]
        touched[-1] |= {name: touched[-1][name] + getattr(seen, name) for name in _COUNTS}
    return touched


def _judge(
    connection: Connection,
    row: Row,
    evidence: Evidence,
    gaps: Sequence[Gap],
    held: HeldUp | None,
    now: float,
    has_webhook: bool,
) -> Verdict:
    verdict = with_gaps(evidence.verdict(), gaps)
    if held:
        # A watch forgives a hiccup. A run that ends after this visit gets no second look.
        number = held.tried_often if row["due_at"] else held.number
        if number >= LEAST_MISSING or now - held.since > LONGEST_WAIT:
            verdict = with_waiting(verdict, held.number, needs_attention=True)
    if verdict.state != row["state"]:
        row["since"] = now
    row |= {"state": verdict.state, "reason": verdict.code, "reason_values": verdict.values}
    row["evidence"] = evidence.dump()
    # Whoever sees a recovery queues it, even if another run has to send it.
    is_news = has_webhook if verdict.needs_attention else verdict.state == "healthy"
    if is_news and verdict.needs_attention != row["is_announced"] and not row["retired_at"]:
        announce(connection, row, verdict, now)
        row["is_announced"] = verdict.needs_attention
    return verdict
