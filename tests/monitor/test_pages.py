import time
from datetime import UTC, datetime, timedelta

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.monitor import articles
from newscrawler.monitor.archive import Archive
from newscrawler.monitor.health.observations import Reporter
from newscrawler.monitor.health.recording import enrol
from newscrawler.search import index
from newscrawler.storage import records, schema, statistics
from tests.support.archive import connected, record, store, story


def walk(monitor, path, selector):
    """The texts on a page and on all that follow it."""
    reply = monitor.get(path.partition("#")[0])
    assert reply.status == 200
    following = reply.values("a[rel=next]")
    return reply.texts(selector) + (walk(monitor, following[0], selector) if following else [])


def test_the_overview_puts_trouble_first_and_counts_truly(served):
    connection, monitor = served
    seeds = [Seed(f"http://site{n}.example/", f"Site {n:02}") for n in range(60)]
    enrol(connection, seeds, Reporter("a" * 32, "node", None, False))
    blocked = {"state": "failing", "reason": "blocked", "reason_values": {"detail": "<i>403"}}
    health = schema.seed_health
    connection.execute(health.update().where(health.c.title == "Site 59").values(blocked))
    now = datetime.now(UTC).replace(microsecond=0)
    for hours, delay in ((2, 30), (3, 120), (75, 200), (24 * 40, 7200)):
        at = now - timedelta(hours=hours)
        stored = (at + timedelta(seconds=delay)).isoformat()
        store(connection, story("T", published_at=at.isoformat(), stored_at=stored))

    page = monitor.get("/")
    assert page.texts("h1") == ["1 seed needs attention"]
    assert page.texts(".trouble .why") == ["The site turns the crawler away (<i>403)."]
    assert page.texts(".tiles .big") == ["4", "2", "3 minutes", "0 / 60"]
    assert page.texts(".shares .number") == ["1", "2", "0", "0", "1", "0", "0"]
    names = [seed.title for seed in seeds]
    assert walk(monitor, "/", "#seeds .lead > a") == [names[-1], *names[:-1]]
    assert walk(monitor, "/?find=SITE7.&state=waiting", "#seeds .lead > a") == ["Site 07"]
    assert monitor.get(page.values(".trouble a")[0]).texts("h1") == ["Site 59"]
    for period, total in {"48h": 2, "14d": 3, "90d": 4, "3y": 4}.items():
        chart = monitor.get("/", period=period)
        counts = [int(text) for text in chart.texts(".figures td.number") if text != "0"]
        listed = [len(monitor.get(bar).texts(".stories li")) for bar in chart.values(".chart a")]
        assert sum(counts) == total
        assert listed == counts[::-1]

    for header, title in {"zh-TW,en;q=0.5": "概览", "de,en;q=0.8,zh;q=0.2": "Overview"}.items():
        assert monitor.get("/", {"Accept-Language": header}).texts(".sections a")[0] == title


def test_lists_are_whole_across_their_pages(served):
    connection, monitor = served
    titles = [f"River {n}" for n in range(45)]
    store(connection, *(story(title, published_at="2024-05-01") for title in titles))
    assert walk(monitor, "/articles", ".stories h2") == titles[::-1]
    for order in ("", "newest"):
        assert sorted(walk(monitor, f"/articles?q=river&sort={order}", "h2")) == sorted(titles)
    mistake = monitor.get("/articles", q="kept", since="soon")
    assert (mistake.status, mistake.values("[name=q]", "value")) == (400, ["kept"])
    for path in ("/articles/none", "/seeds/none", "/jars/artifact?name=x", "/none"):
        assert monitor.get(path).status == 404
    for path in ("/?page=x", "/pictures?before=-1", "/articles?q=a&page=501", "/articles?cursor=1"):
        assert monitor.get(path).status == 400

    dead = [f"desk.example/gone/{n}" for n in range(55)]
    rows = [(f"http://{url}", 404, "HTTP 404") for url in dead] + [
        ("http://x.example/", None, "odd")
    ]
    shared = {"referrer": "http://desk.example/list", "seed_url": None}
    records.add_failures(
        connection,
        [shared | {"url": u, "url_id": url_id(u), "status": s, "reason": r} for u, s, r in rows],
    )
    jars = [("Cli", v) for v in ("1.9", "2.0-rc1", "1.10", "2.0")] + [("cli", "1"), (None, None)]
    store(
        connection,
        *(record(group_id=a and "org", artifact_id=a, version=v, size=1500) for a, v in jars),
        table=schema.jars,
    )
    store(connection, *(record(path="a.png", alt=f"P{n}") for n in range(70)), table=schema.images)

    failures = monitor.get("/failures")
    assert failures.texts(".causes .number") == ["55", "1"]
    assert set(failures.texts(".why a")) == {"desk.example/list"}
    assert walk(monitor, "/failures", ".lead > a") == dead[::-1]
    assert walk(monitor, failures.values(".causes a")[1], ".lead > a") == ["x.example/"]
    artifacts = monitor.get("/jars")
    assert artifacts.texts(".lead a") == ["Without coordinates", "Cli", "cli"]
    assert artifacts.texts("td:nth-child(4)") == ["1.5 kB", "6 kB", "1.5 kB"]
    versions = [walk(monitor, path, "td:nth-child(2)") for path in artifacts.values(".lead a")]
    assert versions == [["–"], ["2.0", "2.0-rc1", "1.10", "1.9"], ["1"]]
    for typed in ("org:cli:1.9", "cli-1.9.jar", "pkg:maven/org/cli@1.9", "org/cli/1.9/", "CLI"):
        assert monitor.get("/jars", find=typed).texts(".lead a") == ["Cli", "cli"], typed
    for typed in ("org:cli-extras:1.9", "client-1.9", "com:cli:1.9"):
        assert monitor.get("/jars", find=typed).texts(".lead a") == [], typed
    assert monitor.get("/failures", find="ODD").texts(".lead > a") == ["x.example/"]
    assert walk(monitor, "/pictures", ".name") == [f"P{n}" for n in reversed(range(70))]


def test_a_backlog_is_named_and_left_alone(served):
    connection, monitor = served
    store(connection, story("Needle"), *(story("Hay") for _ in range(articles.NOTABLE_BACKLOG)))
    page = monitor.get("/articles", q="needle")
    assert page.texts("mark") == ["Needle"]
    assert page.texts(".notice code") == ["scrapy search --index"]
    assert index.waiting(connection) == articles.NOTABLE_BACKLOG + 1
    index.catch_up(connection)
    assert monitor.get("/articles", q="needle").texts(".notice") == []


def test_only_a_large_total_is_an_estimate(crawler, monkeypatch):
    with connected(crawler) as connection:
        store(connection, *(story() for _ in range(5)))
        connection.execute(schema.articles.delete().where(schema.articles.c.id == 3))
        assert statistics.total(connection, schema.articles) == statistics.Total(4, True)
        monkeypatch.setattr(statistics, "COUNTED_EXACTLY", 3)
        assert statistics.total(connection, schema.articles) == statistics.Total(5, False)


def test_only_a_slow_summary_is_used_again(monkeypatch):
    clock, archive = [0.0], Archive(None, "s3://bucket/")
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])

    def read(seconds):
        clock[0] += seconds
        return clock[0]

    assert archive.summary(0.125, read) < archive.summary(1, read) == archive.summary(1, read)
    clock[0] += 100
    assert archive.summary(1, read) > 100
