"""The tables, on both databases, with no crawl."""

import time
from dataclasses import replace

import pytest
from sqlalchemy import select

from newscrawler.core.seeds import Seed
from newscrawler.monitor.health import announcing, recording, reports
from newscrawler.monitor.health.observations import Reporter, Shape
from newscrawler.monitor.health.pending import PendingObservations
from newscrawler.storage import memories, records, runs, schema
from tests.support.archive import SEED, connected, store, story

DESK = Seed(SEED, "Desk")


@pytest.fixture
def db(any_crawler):
    with connected(any_crawler) as connection:
        yield connection


@pytest.fixture
def notes():
    observations = PendingObservations()
    observations.reporter = Reporter("1" * 32, "elsewhere", "/seeds.txt", True)
    return observations


def verdict(db, notes=None):
    if notes:
        recording.record(db, notes.take())
    [report] = reports.seed_reports(db)
    return report.verdict


def sent(db):
    events = []
    for alert in db.execute(schema.alerts.select().order_by(schema.alerts.c.id)):
        events.append(alert.event["event"])
    db.execute(schema.alerts.delete())
    return events


def begin(db, name, **columns):
    row = {"id": name * 32, "place": name * 32, "spider": "news", "host": "h", "process_id": 1}
    runs.begin(db, row | {"arguments": {"watch": True}, "seed_file": "/seeds.txt"} | columns)


def test_history_is_bounded_and_a_repeated_write_counts_once(db, notes):
    for number in range(recording.VISITS_KEPT + 5):
        notes.visited(DESK, None, 1, None)
        notes.page(DESK).stored = 1
        recording.record(db, taken := notes.take())
        if number % 9 == 0:
            recording.record(db, taken)
    history = reports.recent_visits(db, DESK.id)
    assert [visit["stored"] for visit in history] == [1] * recording.VISITS_KEPT
    assert db.scalar(select(schema.seed_health.c.visit_count)) == recording.VISITS_KEPT + 5
    old = {"place": "", "spider": "news", "host": "h", "process_id": 1, "arguments": {}}
    rows = [old | {"id": str(n), "started_at": n, "alive_at": n} for n in range(600)]
    db.execute(schema.runs.insert(), rows)
    begin(db, "1")
    states = [run.state for run in runs.recent(db, None)]
    assert states == ["running"] + ["died"] * (runs.RUNS_KEPT - 1)


def test_a_seed_with_an_open_gap_is_incomplete_even_if_its_crawl_was_killed(db, notes):
    def visit_leaves(*gaps):
        memory = memories.SeedMemory(gaps=list(gaps))
        memories.save_seed(db, memories.seed_row(DESK.id, SEED, memory))
        notes.visited(DESK, None, 0, None)

    visit_leaves()
    assert verdict(db, notes).state == "healthy"
    visit_leaves(memories.Gap("unread", f"{SEED}?p=3", 20), memories.Gap("no_pager", SEED, 10))
    assert (verdict(db).state, verdict(db).code) == ("incomplete", "gap_no_pager")
    assert verdict(db, notes).values == {"url": SEED}
    assert [each.code for each in reports.seed_reports(db)[0].findings][1:] == ["gap_unread"]
    visit_leaves()
    assert verdict(db, notes).state == "healthy"
    assert sent(db) == ["trouble", "recovery"]


def test_a_rule_that_misses_is_reported_until_it_matches(db, notes):
    notes.visited(DESK, None, 0, None)
    for state in ("healthy", "changed"):
        notes.rule_applied(DESK, "article", ["article.title", "article.body", "article.tags"])
        assert verdict(db, notes).state == state
    assert verdict(db, notes).values == {"keys": ["article.body", "article.title"]}
    notes.rule_applied(DESK, "list", [])
    assert verdict(db, notes).code == "rule_missed"
    notes.rule_applied(DESK, "article", [])
    assert verdict(db, notes).state == "healthy"
    assert sent(db) == ["trouble", "recovery"]


def test_a_replay_heals_a_seed_only_if_it_has_repaired_the_articles(db, notes):
    notes.visited(DESK, None, 0, None)
    for titles in ([f"Story {n}" for n in range(30)], [None] * 8):
        for title in titles:
            store(db, article := story(title, "Text. " * 100))
            notes.article_stored(SEED, Shape.of(article))
            notes.followed(DESK, article["url_id"], None, True)
        notes.caught_up(DESK)
        recording.record(db, notes.take())
    assert recording.judge_afresh(db, SEED).code == "titles_missing"
    for number in range(31, 39):
        records.update_article(db, number, {"title": f"Mended {number}"})
    assert recording.judge_afresh(db, SEED).state == verdict(db).state == "healthy"
    assert sent(db) == ["trouble", "recovery"]
    assert recording.judge_afresh(db, "http://unknown.example/") is None


def test_the_seeds_of_a_dead_watch_become_overdue(db, notes):
    begin(db, "1")
    notes.visited(DESK, None, 0, time.time() - 300)
    assert verdict(db, notes).state == "healthy"
    db.execute(schema.runs.update().values(alive_at=time.time() - 300))
    assert verdict(db).code == "watch_died"
    # A look at this one URL is no watch.
    watch, notes.reporter = notes.reporter, Reporter("2" * 32, "elsewhere", None, True)
    notes.visited(DESK, None, 0, None)
    assert verdict(db, notes).code == "watch_died"
    for _ in range(2):
        announcing.announce_overdue(db)
    assert sent(db) == ["trouble"]
    begin(db, "3")
    assert verdict(db).state == "healthy"
    notes.reporter = watch._replace(run_id="3" * 32)
    notes.visited(DESK, None, 0, time.time() + 60)
    recording.record(db, notes.take())
    assert sent(db) == ["recovery"]


def test_only_its_own_file_retires_a_seed(db, notes):
    other = replace(DESK, url="http://other.example/")
    recording.enrol(db, [DESK], notes.reporter)
    for file in (None, "/other.txt"):
        recording.enrol(db, [other], notes.reporter._replace(seed_file=file))
    assert [report.verdict.state for report in reports.seed_reports(db)] == ["waiting"] * 2
    recording.enrol(db, [other], notes.reporter)
    assert {r.url: r.verdict.state for r in reports.seed_reports(db)}[SEED] == "retired"
    recording.enrol(db, [other, DESK], notes.reporter)
    assert [report.verdict.state for report in reports.seed_reports(db)] == ["waiting"] * 2
