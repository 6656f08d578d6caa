import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest

from demo import __main__ as demo
from demo import site
from newscrawler.downloads.browser import installed
from tests.support.monitor import Client
from tests.support.mysql import free_port
from tests.support.runner import PATIENCE, ROOT
from tests.support.server import Site
from tests.support.warm import WarmRunner


@contextmanager
def demo_on_a_terminal(folder, environment):
    """Yields the process once it has opened the monitor, and its output without the styles."""
    ours, theirs = pty.openpty()
    environment = os.environ | environment | {"PYTHONPATH": str(ROOT), "TERM": "xterm"}
    options = {"env": environment | {"COLUMNS": "160"}, "cwd": folder}
    options |= dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with (
        subprocess.Popen([sys.executable, "-m", "demo"], **options) as process,
        os.fdopen(ours, encoding="utf-8", errors="replace") as terminal,
    ):
        os.close(theirs)
        try:
            said = ""
            with suppress(OSError):  # which is how a terminal ends
                while "The monitor is at" not in said and (line := terminal.readline()):
                    said += re.sub(r"\x1b\[[\d;?]*\w", "", line)
            assert "The monitor is at" in said, said
            yield process, said
        finally:
            process.kill()


@pytest.mark.slow
def test_the_demo_collects_its_site_ends_in_the_monitor_and_leaves_the_users_setup_alone(tmp_path):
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
    port = free_port()
    users |= {"MONITOR_HOST": "127.0.0.2", "MONITOR_PORT": str(port), "MONITOR_PASSWORD": "x"}
    with demo_on_a_terminal(own, users | {"TMPDIR": str(tmp_path)}) as (process, said):
        monitor = Client(re.search(r"The monitor is at (\S+)/", said)[1])
        assert monitor.origin == f"http://127.0.0.2:{port}"
        assert monitor.get("/").status == 401
        overview = monitor.get("/", {"Authorization": "Bearer x"}).text
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 0
    assert "1 seed needs attention" in overview
    assert "乌有镇新闻" in overview
    assert elsewhere.connections == 0
    assert [path.name for path in own.iterdir()] == ["newscrawler.toml"]

    (folder,) = tmp_path.glob("newscrawler-demo-*")
    assert str(folder) in said
    crawler = WarmRunner(folder)
    stored = {row["title"]: row for row in crawler.lines()}
    # The stories are dated from the minute in which the demo began.
    now = datetime.now(UTC)
    first = site.stories(now)[0]
    lag = first.time - datetime.fromisoformat(stored[first.title]["published_at"])
    assert timedelta(0) <= lag <= timedelta(seconds=2 * PATIENCE)
    has_browser = installed.is_at_hand()
    stories = [s for s in site.stories(now - lag) if has_browser or s.section != "night"]
    assert len(crawler.lines()) - 1 == len(stories) == 61 + 3 * has_browser, crawler.reasons()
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
        (shown,) = (line for line in said.splitlines() if f"  {story.title}  " in line)
        assert story.desk in shown
        assert f"{story.time:%Y-%m-%d %H:%M}" in shown
    assert said.count("A reprint: ") == 1  # and none among the notices, which share a form
    assert "ran first as “Lighthouse keeps its red stripes" in said
    assert "newscrawler [seal] 1 new story\n• Seal wakes up" in said
    failures = {row["url"].split("/")[-1]: row["status"] for row in crawler.table("failures")}
    assert failures == {"pier-repairs.html": 404, "": 403}
    assert crawler.lines("images")


@pytest.mark.slow
def test_into_a_pipe_and_with_no_browser_the_demo_ends_by_itself(tmp_path, monkeypatch, capsys):
    def scrapy(console, folder, *words):
        WarmRunner(folder).says(*words)

    monkeypatch.setattr(demo, "scrapy", scrapy)
    monkeypatch.setattr(demo, "monitor", lambda *_: pytest.fail("it has opened the monitor"))
    monkeypatch.setattr(installed, "is_at_hand", lambda: False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    demo.main()
    said = capsys.readouterr().out
    assert "Of 61 articles" in said and "Seal wakes up" in said
    assert "\x1b" not in said
