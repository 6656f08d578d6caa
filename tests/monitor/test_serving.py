import base64
import os
import signal
import socket
import subprocess
import sys
import zipfile
from io import BytesIO
from urllib.parse import urlsplit

import pytest
from PIL import Image

from newscrawler.monitor.thumbnails import thumbnail_of
from newscrawler.storage import schema
from tests.support import clock
from tests.support.archive import connected, record, store, story
from tests.support.monitor import monitoring
from tests.support.runner import PATIENCE, ROOT
from tests.support.sites import Desk

PAGES = ("/", "/articles", "/failures", "/jars", "/pictures")
OUTPUTS = ("/api/articles", "/feed.xml", "/metrics")


def basic(password):
    return {"Authorization": "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()}


def test_it_refuses_to_start_in_one_sentence(crawler):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for option, words in {
            f"--port={port}": f"Port {port} is in use",
            "--port=70000": "up to 65535",
            "--host=0.0.0.0": "set MONITOR_PASSWORD",
            "-sMONITOR_ALLOWED_HOSTS=https://news.example/": "takes names",
        }.items():
            result = crawler.run("monitor", option)
            assert result.status == 1
            assert words in result.output
            assert result.output.count("\n") == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_it_waits_for_an_archive_without_making_one_and_stops_cleanly(crawler, stop):
    with monitoring(crawler) as monitor:
        for path in PAGES:
            reply = monitor.get(path)
            assert (reply.status, reply.texts("h1")) == (200, ["The archive is empty"])
            assert "scrapy crawl news" in reply.texts("code")
        assert "no archive" in monitor.get("/api/articles").json["error"]
        assert "newscrawler_archive_up 0" in monitor.get("/metrics").text
        assert not crawler.data.exists()
        with connected(crawler) as connection:
            assert all(monitor.get(path).status == 200 for path in PAGES + OUTPUTS)
            store(connection, story("First"))
        assert monitor.get("/articles").texts(".stories h2") == ["First"]
        monitor.process.send_signal(stop)
        assert monitor.process.wait(PATIENCE) == 0


def test_it_outlasts_a_database_that_is_away(mysql_crawler, mysql_server):
    with connected(mysql_crawler) as connection:
        store(connection, story("Kept"))
    with monitoring(mysql_crawler) as monitor:
        mysql_server.stop()
        try:
            for path in ("/", "/api/articles", "/feed.xml"):
                reply = monitor.get(path)
                assert reply.status == 503
                assert reply.text.count("the host does not answer") == 1
            assert "newscrawler_archive_up 0" in monitor.get("/metrics").text
            late = mysql_crawler.run("monitor", "--port=0")
            assert (late.status, late.output.count("\n")) == (1, 1)
        finally:
            mysql_server.start()
        assert "Kept" in monitor.get("/articles").text


def test_the_password_and_the_host_name_guard_everything(crawler):
    password = "sésame: 芝麻"
    crawler.images.mkdir()
    Image.new("RGB", (80, 80)).save(crawler.images / "a.png")
    with connected(crawler) as connection:
        store(connection, story("Private"))
    settings = {"MONITOR_PASSWORD": password, "MONITOR_ALLOWED_HOSTS": "News.Example,other.example"}
    with monitoring(crawler, **settings) as monitor:
        for path in (*PAGES, *OUTPUTS, "/images/a.png", "/thumbnails/a.png"):
            for wrong in ({}, basic(""), basic(password[:-1]), {"Authorization": "Basic ?"}):
                refusal = monitor.get(path, wrong)
                assert refusal.status == 401
                assert refusal.headers["WWW-Authenticate"].startswith("Basic")
            assert monitor.get(path, basic(password)).status == 200
            assert monitor.get(path, basic(password) | {"Host": "rebound.example"}).status == 400
        assert monitor.get("/", {"Authorization": f"Bearer {password}".encode()}).status == 200
        for host, status in {
            "localhost:8787": 200,
            "[::1]:8787": 200,
            "news.example": 200,
            "localhost.rebound.example": 400,
            "127.0.0.1.rebound.example": 400,
            "rebound.example@localhost": 400,
            "": 400,
        }.items():
            assert monitor.get("/", basic(password) | {"Host": host}).status == status, host
        proxied = basic(password) | {"Host": "news.example", "X-Forwarded-Proto": "https"}
        assert "https://news.example/feed.xml" in monitor.get("/feed.xml", proxied).text
        assert monitor.get("/articles", basic(password), "POST").status == 405
    assert "sésame" not in (crawler.folder / "monitor.log").read_text()


def test_with_no_password_nothing_is_served_through_a_proxy(crawler):
    with monitoring(crawler, MONITOR_ALLOWED_HOSTS="news.example") as monitor:
        assert monitor.get("/").status == 200
        for sign in ("Host", "X-Forwarded-For", "Forwarded", "Via"):
            refusal = monitor.get("/feed.xml", {sign: "news.example"})
            assert (refusal.status, "set MONITOR_PASSWORD" in refusal.text) == (403, True), sign
        with socket.create_connection(("127.0.0.1", urlsplit(monitor.origin).port)) as nginx:
            nginx.sendall(b"GET / HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            assert nginx.recv(12) == b"HTTP/1.0 403"


def test_with_no_password_a_proxy_that_leaves_no_trace_is_known_by_its_account(crawler):
    if os.geteuid():  # who cannot become another user
        crawler.constants["newscrawler.monitor.peers.SERVICE_ACCOUNTS"] = [os.geteuid()]
        crawler.constants["os.geteuid"] = int
    crawler.seeds(site := Desk()).attempt()

    def as_www_data(*request, user=33):
        usual = os.geteuid()
        os.seteuid(usual or user)
        try:
            return monitor.get(*request)
        finally:
            os.seteuid(usual)

    with monitoring(crawler) as monitor:
        assert os.geteuid() or site.seed in monitor.get("/metrics").text
        for path in (*PAGES, "/api/articles", "/feed.xml"):
            refusal = as_www_data(path)
            assert (refusal.status, "set MONITOR_PASSWORD" in refusal.text) == (403, True)
        for nobody_or_a_dynamic_user in (65534, 61200):
            assert as_www_data("/", user=nobody_or_a_dynamic_user).status == 403
        numbers = as_www_data("/metrics").text
        assert "newscrawler_archive_up 1" in numbers
        assert site.seed not in numbers
    with monitoring(crawler, "again.log", MONITOR_PASSWORD="right") as monitor:
        assert site.seed in as_www_data("/metrics", basic("right")).text


def test_guessing_the_password_is_limited_and_refusals_are_in_the_readers_language(crawler):
    with monitoring(crawler, MONITOR_PASSWORD="right") as monitor:
        assert "密码" in monitor.get("/", {"Accept-Language": "zh-CN"}).text
        assert {monitor.get("/", basic("outdated")).status for _ in range(15)} == {401}
        assert monitor.get("/", basic("right")).status == 200
        assert [monitor.get("/", basic(n)).status for n in range(10)] == [401] * 9 + [429]
        refusal = monitor.get("/", basic("right"))
        assert (refusal.status, refusal.headers["Retry-After"]) == (429, "300")
        clock.jump(seconds=301)
        assert monitor.get("/", basic("right")).status == 200


def test_a_picture_of_sixteen_bits_keeps_its_shade(tmp_path):
    Image.new("I;16", (500, 500), 0x4000).save(tmp_path / "deep.png")
    small = Image.open(BytesIO(thumbnail_of(tmp_path / "deep.png", "")))
    assert small.convert("L").getpixel((9, 9)) == pytest.approx(0x40, abs=3)


def test_only_the_stores_own_pictures_are_served(crawler):
    folder, outside = crawler.images, crawler.folder / "outside.png"
    folder.mkdir()
    Image.new("RGB", (80, 80)).save(outside)
    Image.effect_noise((3000, 2000), 60).save(folder / "photo.jpg")
    Image.new("1", (6000, 6000)).save(folder / "vast.png")
    (folder / "cut.jpg").write_bytes((folder / "photo.jpg").read_bytes()[:900])
    (folder / "notes.txt").write_text("no picture")
    (folder / "link.png").symlink_to(outside)
    (folder / "loop.png").symlink_to("loop.png")
    (folder / "up").symlink_to(crawler.folder)
    os.mkfifo(folder / "pipe.png")
    hostile = ["../outside.png", str(outside), "link.png", "up/outside.png", "loop.png", "pipe.png"]
    hostile += ["notes.txt", "..%2foutside.png", "photo.jpg%00", "a" * 5000 + ".png"]
    with connected(crawler) as connection:
        store(connection, *(story("Story", front_image_path=p) for p in [*hostile, "photo.jpg"]))
        store(connection, *(record(path=path) for path in hostile), table=schema.images)
    with monitoring(crawler) as monitor:
        for path in hostile:
            for route in ("images", "thumbnails", "assets"):
                assert monitor.get(f"/{route}/{path}").status in (308, 404), path
        assert monitor.get(f"/images{outside}").status == 404
        assert monitor.get("/articles").values("main img", "src") == ["/thumbnails/photo.jpg"]
        assert monitor.get("/pictures").values("a.frame") == []
        assert monitor.get("/images/photo.jpg").content == (folder / "photo.jpg").read_bytes()

        small = monitor.get("/thumbnails/photo.jpg")
        assert Image.open(BytesIO(small.content)).size == (360, 240)
        assert len(small.content) < 30_000
        assert "max-age" in small.headers["Cache-Control"]
        again = monitor.get("/thumbnails/photo.jpg", {"If-None-Match": small.headers["ETag"]})
        assert again.status == 304
        for name in ("vast.png", "cut.jpg"):
            assert "no-picture" in monitor.get(f"/thumbnails/{name}").headers["Location"]
    with monitoring(crawler, IMAGES_STORE="s3://bucket/pictures") as monitor:
        assert monitor.get("/articles").values("main img", "src") == []
        assert "in a bucket" in monitor.get("/pictures").text
        assert monitor.get("/images/photo.jpg").status == 404


@pytest.mark.slow
def test_templates_and_assets_load_from_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for file in (ROOT / "newscrawler").rglob("*.*"):
            if "__pycache__" not in file.parts:
                egg.write(file, file.relative_to(ROOT))
    program = """
import pathlib, sys
sys.path.insert(0, "project.egg")
from newscrawler.monitor import app
from newscrawler.storage.connection import SQLite
assert "project.egg" in app.__file__
here = pathlib.Path()
client = app.create_app(app.Archive(SQLite(here / "none"), here), app.Guard()).test_client()
assert "The archive is empty" in client.get("/").text
assert "--accent" in client.get("/assets/monitor.css").text
assert "scrapy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
