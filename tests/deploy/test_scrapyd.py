"""The egg, in a stock Scrapyd that has only the project's dependencies."""

import json
import os
import subprocess
import threading
import zipfile

import pytest

import newscrawler
from tests.support import apps, scrapyd
from tests.support.mysql import PASSWORD
from tests.support.repositories import Repository
from tests.support.runner import PATIENCE, ROOT, story_urls, wait_until
from tests.support.server import Reply, Site, png
from tests.support.sites import Blog, Portal
from tests.support.warm import WarmRunner


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_every_spider_runs_from_the_egg_and_data_outlives_a_redeploy(tmp_path):
    portal, repository, gallery = Portal(8), Repository(), Site()
    jar = repository.add("org/example/tool/1.0/tool-1.0.jar")
    gallery.routes |= {"/": Reply(b'<img src="/a.png">'), "/a.png": png("a")}
    project, node = scrapyd.checkout(tmp_path / "project"), tmp_path / "node"
    (project / "seeds.txt").write_text(f"国内 {portal.seed}\n[maven_jars]\n{repository.seed}\n")
    (project / "newscrawler/search/assets").mkdir()
    (project / "newscrawler/search/assets/any.kind").write_text("package data")
    before = files_in(project)

    with scrapyd.running(node, {"FORCE_COLOR": "1"}, items_dir="items") as daemon:
        alone = subprocess.run(
            [node / "venv/bin/python", "-I", "-c", "import newscrawler"], capture_output=True
        )
        assert b"ModuleNotFoundError" in alone.stderr
        daemon.deploy(project, "1")
        egg = node / "eggs/newscrawler/1.egg"
        assert {name for name in files_in(project) if "__pycache__" not in name} == before
        packaged = {name for name in before if name.startswith("newscrawler/")}
        assert packaged <= set(zipfile.ZipFile(egg).namelist())
        assert daemon.get("listspiders")["spiders"] == ["images", "maven_jars", "news"]

        (node / "galleries.txt").write_text(gallery.seed)
        jobs = [
            daemon.schedule("news", {"WORKERS": 2}, max_pages=0),
            daemon.schedule("maven_jars", download="true", _version="1"),
            daemon.schedule("images", {"IMAGES_STORE": "art"}, seeds="galleries.txt"),
        ]
        logs = [daemon.finish(job) for job in jobs]
        for log in logs:
            assert log.startswith(f"newscrawler {newscrawler.__version__} from {egg}\n")
            assert f"Data      {node / 'data'}\n" in log
            assert not [mark for mark in ("\x1b", "Traceback", "WARNING") if mark in log], log
        assert "tool" in logs[1].partition("Downloads")[2]
        assert "Process died" not in daemon.own_log()
        stored = daemon.runner
        stored.assert_holds(story_urls(portal))
        stored.assert_holds([jar], "jars")
        assert (node / "art" / stored.lines("images")[0]["path"]).read_bytes() == png("a").body
        items = (node / f"items/newscrawler/news/{jobs[0]}.jl").read_text().splitlines()
        assert sorted(json.loads(line)["url"] for line in items) == stored.urls()

        daemon.deploy(project, "2", "--egg", egg)
        portal.publish()
        log = daemon.finish(daemon.schedule("news"))
        assert "2.egg\n" in log
        assert "\n1 new, " in log
        stored.assert_holds(story_urls(portal))

        assert "max_pages must be" in daemon.finish(daemon.schedule("news", max_pages="many"))
        assert "WORKERS must be" in daemon.finish(daemon.schedule("news", {"WORKERS": "many"}))


@pytest.fixture(scope="module")
def mysql_daemon(tmp_path_factory, mysql_server):
    """It has the egg, and a database in its environment."""
    folder = tmp_path_factory.mktemp("scrapyd")
    with scrapyd.running(folder / "node", mysql_server.new_database()) as daemon:
        daemon.deploy(scrapyd.checkout(folder / "project"), "1")
        yield daemon


def test_a_cancelled_watch_loses_nothing_and_logs_no_secret(mysql_daemon):
    daemon = mysql_daemon
    site, lists = Blog(30), Site()
    site.latency = 0.2
    lists.routes["/seeds?token=t0ken"] = Reply(site.seed.encode(), "text/plain")
    seeds = lists.origin.replace("://", "://editor:pa55word@") + "/seeds?token=t0ken"
    settings = {"LOG_LEVEL": "DEBUG", "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "MAIL_PASS": "m4il"}

    job = daemon.schedule("news", settings, seeds=seeds, watch="true")
    wait_until(lambda: len(daemon.runner.lines()) >= 3)
    assert daemon.post("cancel", job=job)["prevstate"] == "running"
    log = daemon.finish(job)
    assert len(daemon.runner.lines()) < 30
    daemon.runner.assert_holds(daemon.runner.urls())

    site.latency = 0
    daemon.runner.crawl(f"seeds={seeds}")
    daemon.runner.assert_holds(story_urls(site))

    assert "Overridden settings" in log
    assert "Scrapyd has copied MAIL_PASS" in log
    assert not [secret for secret in (PASSWORD, "pa55word", "t0ken", "m4il") if secret in log]
    assert PASSWORD not in daemon.own_log()
    assert "Process died" not in daemon.own_log()


def test_a_job_says_so_when_another_copy_shadows_the_egg(crawler):
    crawler.environment["PYTHONPATH"] += f"{os.pathsep}{crawler.folder / '1.egg'}"
    output = crawler.seeds(Blog(1)).crawl("_job=1")
    assert f"The copy in {ROOT} runs in place of the deployed" in output


@pytest.mark.slow
def test_two_nodes_render_from_the_egg_into_one_database(mysql_daemon, mysql_server, needs):
    needs(apps.whats_missing())
    daemon, sites = mysql_daemon, [apps.App(2), apps.App(2)]
    database = {"MYSQL_DBNAME": mysql_server.new_database()["MYSQL_DBNAME"]}
    is_shared = threading.Event()
    for site in sites:  # or the first node would be done before the second has started
        site.routes["/robots.txt"] = lambda: is_shared.wait(PATIENCE) and None
    daemon.runner.seeds(*sites)
    jobs = [
        daemon.schedule("news", database | {"DATA_DIR": name, "USER_AGENT": name})
        for name in ("one", "two")
    ]
    wait_until(lambda: len({hit.headers["User-Agent"] for it in sites for hit in it.hits}) == 2)
    is_shared.set()
    for log in map(daemon.finish, jobs):
        assert "1.egg\n" in log and "\n2 new, " in log, log
    reader = WarmRunner(daemon.runner.folder, daemon.runner.environment | database)
    rows = {row["url"]: row["body"].split("\n") for row in reader.table()}
    assert rows == {
        it.origin + story.path: story.paragraphs for it in sites for story in it.stories
    }
