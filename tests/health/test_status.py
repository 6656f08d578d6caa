"""Real crawls, `status` and the webhook."""

import json
import re
import signal
import socket

import pytest
from sqlalchemy import select

from newscrawler.monitor.health.evidence import Evidence
from newscrawler.monitor.health.reports import seed_reports
from newscrawler.storage import runs, schema
from tests.support import clock
from tests.support.archive import connected
from tests.support.newsroom import Newsroom
from tests.support.repositories import Repository
from tests.support.runner import PATIENCE
from tests.support.server import NOT_FOUND, Reply, Site, png
from tests.support.sites import Blog, Desk, story_page
from tests.support.warm import WarmRunner, hurry_until

pytestmark = pytest.mark.slow

FORBIDDEN = Reply(b"no", status=403)


def status(crawler, expected):
    result = crawler.run("status", "--json")
    assert result.status == expected, result.output
    return json.loads(result.output)


def codes(crawler):
    with connected(crawler) as connection:
        return {report.url: report.verdict.code for report in seed_reports(connection)}


def test_seeds_go_bad_and_recover_over_several_runs(any_crawler, receiver):
    crawler, well, blocked, redesigned = any_crawler, Blog(4), Blog(4), Blog(15)
    crawler.settings["WEBHOOK_URL"] = receiver.url
    crawler.seeds(well, f"\x1b[2J门户\x9b {blocked.seed}", redesigned).crawl("images=false")
    report = status(crawler, 0)
    assert sorted(sum(seed["daily"]) for seed in report["seeds"]) == [4, 4, 15]
    [run] = report["runs"]
    assert (run["state"], run["stored"], run["arguments"]) == ("finished", 23, {"images": False})

    blocked.routes[blocked.seed_path], receiver.status = FORBIDDEN, 503
    for story in (redesigned.publish() for _ in range(6)):
        redesigned.routes[story.path] = Reply(b"<html><body><div id=app></div></body></html>")
    log = crawler.crawl("images=false", LOG_LEVEL="DEBUG")
    assert "did not take an alert (HTTP 503)" in log
    assert "s3cr3t" not in log
    assert not any(b"s3cr3t" in file.read_bytes() for file in crawler.data.iterdir())
    shown = crawler.run("status")
    assert shown.status == 3
    assert shown.output.index("403") < shown.output.index("refused") < shown.output.index("healthy")
    assert not {"\x1b", "\x9b"} & set(shown.output)

    receiver.status = 200
    crawler.crawl(f"url={well.seed}")
    assert sorted(alert["code"] for alert in receiver.taken) == ["blocked", "stories_refused"]
    assert sorted(codes(crawler).values()) == ["blocked", "ok", "stories_refused"]

    for _ in range(3):
        redesigned.publish()
    crawler.seeds(well, redesigned)
    assert codes(crawler)[blocked.seed] == "removed"
    crawler.crawl("images=false")
    assert [seed["state"] for seed in status(crawler, 0)["seeds"]] == [*["healthy"] * 2, "retired"]
    assert [(a["event"], a["url"]) for a in receiver.taken[2:]] == [("recovery", redesigned.seed)]


def test_counts_come_from_the_archive_and_say_what_is_missing(crawler):
    def counts(exit_status):
        [seed] = status(crawler, exit_status)["seeds"]
        assert sum(seed["daily"]) == seed["stored"]
        assert seed["last_story"]
        return [seed[name] for name in ("listed", "stored", "waiting", "failed")]

    site = Blog(9)
    for number, story in enumerate(site.stories[2:]):
        site.routes[story.path] = Reply(status=404 if number < 5 else 503)
    crawler.seeds(site).crawl("images=false", RETRY_TIMES=0)
    assert counts(3) == [9, 2, 2, 5]
    assert "9 listed, 2 stored, 2 waiting, 5 failed" in crawler.run("status").output
    # As if the run had been killed before it could judge the seed.
    with connected(crawler) as connection:
        connection.execute(schema.seed_health.delete())
        connection.commit()
    crawler.crawl("images=false", RETRY_TIMES=0)
    assert counts(3) == [9, 2, 2, 5]
    for story in site.stories[2:]:
        del site.routes[story.path]
    clock.jump(hours=2)
    crawler.crawl("images=false")
    assert counts(0) == [9, 9, 0, 0]
    for file in crawler.data.glob("newscrawler.sqlite3*"):
        file.unlink()
    crawler.crawl("images=false")
    assert counts(0) == [9, 9, 0, 0]


def test_a_site_that_is_down_is_not_said_to_forbid_the_crawler(crawler):
    site = Blog(1)
    site.routes = dict.fromkeys(("/robots.txt", site.seed_path), Reply(status=503))
    crawler.seeds(site).attempt(RETRY_TIMES=0)
    [seed] = status(crawler, 3)["seeds"]
    assert seed["code"] == "http" and "503" in seed["reason"]


def test_a_seed_is_healthy_only_once_no_story_is_waiting(any_crawler, receiver):
    def states(exit_status, hours):
        clock.jump(hours=hours)
        crawler.crawl("images=false", RETRY_TIMES=0, WEBHOOK_URL=receiver.url)
        seeds = {seed["url"]: seed for seed in status(crawler, exit_status)["seeds"]}
        return [(seeds[site.seed]["state"], seeds[site.seed]["waiting"]) for site in sites]

    crawler, sites = any_crawler, (Blog(16), Blog(5))
    for site, count in zip(sites, (4, 1), strict=True):
        site.routes = {story.path: Reply(status=503) for story in site.stories[:count]}
    crawler.seeds(*sites)
    assert states(3, 0) == [("incomplete", 4), ("waiting", 1)]
    assert "Stories that are waiting for another try: 4." in crawler.run("status").output
    sites[0].routes = {}
    assert states(0, 1) == [("healthy", 0), ("waiting", 1)]
    assert states(3, 49) == [("healthy", 0), ("incomplete", 1)]
    assert [alert["event"] for alert in receiver.taken] == ["trouble", "recovery", "trouble"]


def test_a_dead_link_on_two_lists_is_one_failure_in_the_summary(crawler):
    sites = Desk(), Desk()
    for site in sites:
        site.add(f"{sites[0].origin}/gone")
    summary = crawler.seeds(*sites).crawl().splitlines()
    [line] = (line for line in summary if "failed_url" in line)
    assert ", 1 failed in" in line and line.endswith("(failed_url): 1")
    assert [seed["failed"] for seed in status(crawler, 0)["seeds"]] == [1, 1]


def test_nodes_tell_the_webhook_once(tmp_path, mysql_server, receiver):
    database, sites, nodes = mysql_server.new_database(), [Desk(), Desk()], []
    for number, site in enumerate(sites):
        site.add("/a", story_page("The council votes on the budget"))
        (tmp_path / str(number)).mkdir()
        nodes.append(WarmRunner(tmp_path / str(number), database).seeds(*sites))
        nodes[-1].settings |= {"WEBHOOK_URL": receiver.url, "WORKERS": 1}

    def run_states():
        with connected(nodes[0]) as connection:
            return sorted(run.state for run in runs.recent(connection))

    with nodes[0].watching() as first, nodes[1].watching():
        hurry_until(lambda: run_states() == ["running"] * 2)
        hurry_until(lambda: list(codes(nodes[0]).values()) == ["ok"] * 2)
        for site in sites:
            site.routes[site.seed_path] = FORBIDDEN
        hurry_until(lambda: len(receiver.taken) >= 2)
        first.send_signal(signal.SIGTERM)
        assert first.wait() == 0
        assert run_states() == ["running", "stopped"]
        for site in sites:
            del site.routes[site.seed_path]
        hurry_until(lambda: len(receiver.taken) >= 4)
    for site in sites:
        told = [alert["event"] for alert in receiver.taken if alert["url"] == site.seed]
        assert told == ["trouble", "recovery"]
    nodes[1].crawl()
    assert run_states() == ["died", "finished", "stopped"]


def test_jars_and_pictures(crawler):
    repository, gallery = Repository(), Site()
    repository.add("org/acme/tool/1.0/tool-1.0.jar")
    gallery.routes = {f"/{n}.png": png(str(n)) for n in range(3)}
    gallery.routes["/"] = Reply(b"<img src=/0.png><img src=/1.png><img src=/2.png>")
    crawler.seeds("[maven_jars]", repository, "[images]", gallery)
    for spider in ("maven_jars", "images") * 2:
        crawler.crawl(spider=spider)
        assert set(codes(crawler).values()) == {"ok"}
    stored = {seed["spider"]: seed["stored"] for seed in status(crawler, 0)["seeds"]}
    assert stored == {"maven_jars": 1, "images": 3}
    gallery.routes["/"] = Reply(b"<p>We have moved.</p>")
    crawler.crawl(spider="images")
    repository.routes[repository.seed_path] = Reply(status=401)
    assert crawler.attempt(spider="maven_jars").status == 1
    report = status(crawler, 3)
    assert [seed["code"] for seed in report["seeds"]] == ["blocked", "nothing_found"]
    assert report["runs"][0]["state"] == "failed"


def test_an_empty_archive_says_what_to_do(crawler):
    assert "run a crawl" in crawler.run("status").output
    assert not crawler.data.exists()
    with connected(crawler):
        result = crawler.run("status")
    assert (result.status, "scrapy crawl news" in result.output) == (0, True)


def test_a_watch_waits_out_a_hiccup_of_its_stories_but_not_a_lasting_failure(crawler):
    def stories_judged():
        with connected(crawler) as connection:
            return Evidence.load(connection.scalar(select(schema.seed_health.c.evidence))).measured

    site = Blog(30)
    with crawler.seeds(site).watching("images=false", RETRY_TIMES=0):
        hurry_until(lambda: len(crawler.lines()) == 30 and stories_judged() == 30)
        assert codes(crawler) == {site.seed: "ok"}
        site.article = lambda story: Reply(status=500)
        stories = [site.publish() for _ in range(6)]
        hurry_until(lambda: codes(crawler) == {site.seed: "stories_failing"})
        assert max(site.paths().count(story.path) for story in stories) >= 3
        del site.article
        hurry_until(lambda: codes(crawler) == {site.seed: "ok"})


def test_a_receiver_that_never_answers_holds_up_neither_the_crawl_nor_its_stop(crawler, receiver):
    blocked, well = Desk(), Desk()
    blocked.routes[blocked.seed_path] = FORBIDDEN
    well.add("/first")
    crawler.seeds(blocked, well)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        mute.settimeout(PATIENCE)
        url = f"http://127.0.0.1:{mute.getsockname()[1]}/"
        with crawler.watching(WEBHOOK_URL=url) as watch, mute.accept()[0]:
            late = well.add("/second")
            hurry_until(lambda: late in crawler.urls())
            watch.terminate()
            assert watch.wait(PATIENCE) == 0
    assert "Traceback" not in watch.log.read_text()
    crawler.crawl(WEBHOOK_URL=receiver.url)
    assert [alert["url"] for alert in receiver.taken] == [blocked.seed]


@pytest.mark.parametrize("script", ["", "<script>function turn() {}</script>"], ids=["plain", "js"])
def test_a_missed_pager_is_reported_from_the_first_visit_until_it_is_found(crawler, script):
    site = Newsroom(14)
    whole = site.page(site.seed_path)
    dead = f'Page 1 of 3 <a href="#" onclick="turn()">Next</a>{script}'
    body = re.sub(rb'<a rel="next".*?</a>', dead.encode(), whole.body)
    site.routes[site.seed_path] = Reply(body)
    crawler.seeds(site)
    for _ in range(2):
        crawler.crawl()
        assert codes(crawler) == {site.seed: "gap_no_pager"}
        clock.jump(hours=2)
    site.routes = {}
    for _ in range(2):
        crawler.crawl()
        clock.jump(hours=2)
    assert len(crawler.table()) == 14
    status(crawler, 0)


@pytest.mark.parametrize("mishap", ["404", "cut off", "cut off below a pager"])
def test_a_first_visit_that_left_stories_out_is_not_healthy(crawler, mishap):
    site = Newsroom(14)
    body = site.page(site.seed_path).body
    if mishap == "404":
        site.routes[f"{site.seed_path}?page=2"] = NOT_FOUND
    else:
        head = b'<link rel="next" href="?page=2">' * ("pager" in mishap)
        half = body[: body.index(site.stories[-5].path.encode())].replace(
            b"<title", head + b"<title"
        )
        site.routes[site.seed_path] = Reply(stream=lambda: [half])
    crawler.seeds(site)
    for _ in range(4):
        crawler.crawl()
        [seed] = status(crawler, 3)["seeds"]
        assert seed["state"] == "incomplete" and len(seed["gaps"]) == 1 and seed["stored"] < 14
        clock.jump(hours=1)
    site.routes = {}
    clock.jump(hours=1)
    crawler.crawl()
    assert [seed["stored"] for seed in status(crawler, 0)["seeds"]] == [14]


@pytest.mark.parametrize("habit", ["points past its end", "never closes its HTML"])
def test_what_a_whole_list_does_for_good_is_no_gap_after_a_day(crawler, habit):
    def top():
        body = site.page(site.seed_path).body
        if habit == "never closes its HTML":
            return Reply(stream=lambda: [body.partition(b"</div>")[0]])
        return Reply(body.replace(b"</ul>", b'</ul><a rel="next" href="?page=2">Older</a>'))

    site = Newsroom(5)
    site.routes[site.seed_path] = top
    crawler.seeds(site).crawl()
    for hours in (1, 24, 24):
        clock.jump(hours=hours)
        crawler.crawl()
        assert hours == 1 or codes(crawler) == {site.seed: "ok"}
