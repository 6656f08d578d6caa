import os
import subprocess
import sys

from demo import site
from tests.support.runner import PATIENCE, ROOT, Runner
from tests.support.server import Site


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
    crawler = Runner(folder)
    stored = {row["title"]: row for row in crawler.lines()}
    assert len(crawler.lines()) == len(site.stories()) == 12
    for story in site.stories():
        row = stored[story.title]
        assert row["url"].endswith(story.path)
        assert row["published_at"] == story.time.isoformat()
        assert row["authors"] == [story.desk]
        assert row["body"].split() == story.text.split()
        picture = row["front_image_path"]
        assert bool(picture and (crawler.images / picture).is_file()) == bool(story.scene)
        (shown,) = (line for line in done.stdout.splitlines() if f"  {story.title}  " in line)
        assert story.desk in shown
        assert f"{story.time:%Y-%m-%d %H:%M}" in shown
    (failure,) = crawler.table("failures")
    assert failure["url"].endswith(site.DEAD_LINK)
    assert failure["status"] == 404
