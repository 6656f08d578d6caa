import os
import pty
import re
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from demo import site
from newscrawler.downloads.browser import installed
from tests.support.monitor import Client
from tests.support.mysql import free_port
from tests.support.runner import PATIENCE, ROOT
from tests.support.server import Site
from tests.support.warm import WarmRunner


@pytest.mark.slow
def test_the_demo_collects_its_site_and_leaves_the_users_setup_alone(tmp_path):
    elsewhere, own = Site(), tmp_path / "own"
    own.mkdir()
    (own / "newscrawler.toml").write_text("DATA_DIR = 'mine'\n")
    users = {
        "DATA_DIR": str(own / "data"),
        "IMAGES_STORE": str(own / "images"),
        "MYSQL_HOST": elsewhere.host,
        "MYSQL_PORT": str(elsewhere.port),
        "MYSQL_DBNAME": "news",
        "http_proxy": elsewhere.origin,
        "no_proxy": "",
    }
    done = subprocess.run(
        [sys.executable, "-m", "demo"],
        cwd=own,
        env=os.environ
        | users
        | {"PYTHONPATH": str(ROOT), "TMPDIR": str(tmp_path), "COLUMNS": "160"},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert elsewhere.connections == 0
    assert [path.name for path in own.iterdir()] == ["newscrawler.toml"]

    (folder,) = tmp_path.glob("newscrawler-demo-*")
    assert str(folder) in done.stdout
    crawler = WarmRunner(folder)
    stored = {row["title"]: row for row in crawler.lines()}
    # The stories are dated from the minute in which the demo began.
    now = datetime.now(UTC)
    first = site.stories(now)[0]
    lag = first.time - datetime.fromisoformat(stored[first.title]["published_at"])
    assert timedelta(0) <= lag <= timedelta(seconds=2 * PATIENCE)
    has_browser = installed.is_at_hand()
    stories = [s for s in site.stories(now - lag) if has_browser or s.section != "night"]
    assert len(crawler.lines()) - 1 == len(stories) == 61 + 3 * has_browser
    for story in stories:
        row = stored[story.title]
        assert row["url"].endswith(story.path)
        assert row["published_at"] == story.time.isoformat()
        assert row["authors"] == [story.desk]
        assert row["body"].split() == story.text.split()
        picture = row["front_image_path"]
        assert bool(picture and (crawler.images / picture).is_file()) == bool(story.scene)
        files = [
            (file["name"], (crawler.data / file["path"]).is_file()) for file in row["attachments"]
        ]
        assert files == [(story.file, True)] * bool(story.file)
    assert "Hogmanay" in crawler.says("search", "hogmanay")
    for story in stories[:17]:
        (shown,) = (line for line in done.stdout.splitlines() if f"  {story.title}  " in line)
        assert story.desk in shown
        assert f"{story.time:%Y-%m-%d %H:%M}" in shown
    assert done.stdout.count("A reprint: ") == 1  # and none among the notices, which share a form
    assert "ran first as “Lighthouse keeps its red stripes" in done.stdout
    assert "newscrawler [seal] 1 new story\n• Seal wakes up" in done.stdout
    failures = {row["url"].split("/")[-1]: row["status"] for row in crawler.table("failures")}
    assert failures == {"pier-repairs.html": 404, "": 403}
    assert crawler.lines("images")
    assert "The monitor is at" not in done.stdout


@pytest.mark.slow
def test_on_a_terminal_the_demo_ends_in_the_monitor(tmp_path):
    ours, theirs = pty.openpty()
    command, environment = [sys.executable, "-m", "demo"], os.environ | {"TMPDIR": str(tmp_path)}
    port = free_port()
    environment |= {"MONITOR_HOST": "127.0.0.2", "MONITOR_PORT": str(port), "MONITOR_PASSWORD": "x"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, cwd=ROOT, env=environment, **streams) as demo:
        os.close(theirs)
        try:
            with os.fdopen(ours, errors="replace") as terminal:
                said = (re.search(r"The monitor is at (\S+)/", line) for line in terminal)
                monitor = Client(next(filter(None, said))[1])
                assert monitor.origin == f"http://127.0.0.2:{port}"
                assert monitor.get("/").status == 401
                overview = monitor.get("/", {"Authorization": "Bearer x"}).text
                demo.send_signal(signal.SIGINT)
                assert demo.wait(PATIENCE) == 0
        finally:
            demo.kill()
    assert "1 seed needs attention" in overview
    assert "乌有镇新闻" in overview
