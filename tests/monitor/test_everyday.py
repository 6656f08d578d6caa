"""Everyday jobs in a browser, while a crawl writes."""

import csv
import io
import re
from base64 import b64encode

import pytest
from PIL import Image

from newscrawler.storage import changes
from tests.support.archive import connected
from tests.support.browser import ENTER
from tests.support.monitor import monitoring
from tests.support.repositories import Repository
from tests.support.runner import wait_until
from tests.support.server import Reply, Site
from tests.support.sites import Desk, story_page
from tests.support.warm import hurry_until

SHADE = """(canvas => {
    canvas.drawImage(document.querySelector('main img'), 0, 0);
    return canvas.getImageData(9, 9, 1, 1).data[0];
})(document.createElement('canvas').getContext('2d'))"""

FETCH = """void (window.answer = null, fetch('/', {
    credentials: 'omit', headers: {'Authorization': 'Basic %s', 'Accept-Language': 'zh-CN'},
}).then(async reply => { window.answer = [reply.status, await reply.text()]; }))"""


def test_a_reader_finds_pages_and_compares_while_a_crawl_writes(chromium, any_crawler):
    def after(action, *arguments):
        chromium.evaluate("document.body.dataset.left = 'yes'")
        action(*arguments)
        wait_until(
            lambda: chromium.evaluate(
                "document.readyState == 'complete' && !document.body.dataset.left"
            )
        )

    def search(words):
        chromium.evaluate("document.querySelector('[name=q]').select()")
        after(chromium.press, words + ENTER)

    def titles():
        return chromium.texts(".stories h2")

    def publish(*names):
        return [home.add(f"/{name}", story_page(f"Harbour report {name}")) for name in names]

    crawler, home, section = any_crawler, Desk(), Desk()
    names = [first + second for first in ("ka", "lo", "mi", "nu", "po") for second in "bdfghjklm"]
    urls = publish(*names)
    for url in urls[:22]:
        section.add(url)
    dead = home.add(f"{home.origin}/gone")
    section.add(dead)
    section.add(f"{section.origin}/lost")
    crawler.seeds(f"News {home.seed}", f"News {section.seed}")
    with crawler.watching("images=false"), monitoring(crawler) as monitor:
        hurry_until(lambda: len(crawler.lines()) == 45)
        hurry_until(
            lambda: monitor.get("/").texts("[data-label=Stored]") in (["45", "22"], ["22", "45"])
        )
        hurry_until(
            lambda: sorted(monitor.get("/").texts("#seeds [data-label=Failed]")) == ["1", "2"]
        )
        chromium.open(f"{monitor.origin}/articles")
        search("harbour")
        seen = titles()
        publish("late", "later")
        hurry_until(lambda: monitor.get("/articles").texts(".summary p")[0].startswith("47"))
        for _ in range(2):
            after(chromium.click, "[rel=next]")
            seen += titles()
        assert sorted(seen) == [f"Harbour report {name}" for name in names]

        search("later")
        chromium.evaluate("history.back()")
        wait_until(lambda: len(titles()) == 5)
        assert chromium.evaluate("document.body.dataset.left"), "it was loaded anew"
        wait_until(
            lambda: chromium.evaluate("document.querySelector('[name=q]').value") == "harbour"
        )
        chromium.open(f"{monitor.origin}/articles?q=harbour&page=9")
        assert (len(titles()), chromium.texts(".pager span")) == (7, ["Page 3 of 3"])

        chromium.open(f"{monitor.origin}/articles")
        assert len(set(chromium.texts("[name=seed] option"))) == 3
        chromium.click(f"option[value='{section.seed}']")
        after(chromium.click, ".filters button")
        assert chromium.texts(".summary p")[0].startswith("22 articles match")
        first = titles()
        after(chromium.click, "[rel=next]")
        both = first + titles()
        after(chromium.click, "[rel=prev]")
        assert titles() == first
        link = chromium.evaluate("document.querySelector('[href*=csv]').getAttribute('href')")
        rows = csv.DictReader(io.StringIO(monitor.get(link).content.decode("utf-8-sig")))
        assert sorted(row["title"] for row in rows) == sorted(both)
        chromium.click(f".more option[value='{home.seed}']")
        after(chromium.click, ".filters button")
        assert chromium.texts(".summary p")[0].startswith("47 articles match")
        chromium.open(f"{monitor.origin}/articles?since=2025-01-01&until=2024-01-01")
        assert "“From” must not be later than “To”." in chromium.texts(".notice")[0]

        chromium.open(f"{monitor.origin}/failures")
        assert (len(chromium.texts(".lead")), len(chromium.texts(".why a"))) == (2, 3)
        chromium.click(f"option[value='{home.seed}']")
        after(chromium.click, ".filters button")
        assert chromium.texts(".lead > a") == [dead.removeprefix("http://")]
        crawler.seeds(f"News {home.seed}")
        hurry_until(lambda: monitor.get("/failures").texts("h1 .count") == ["1"])

        stored = crawler.lines()[0]
        edit = {"title": stored["title"] + " revised", "body": "三人受伤", "partial": "a paywall"}
        edits = [("revision", edit), ("revision", edit | {"body": "五人受伤"})]
        edits.append(("removal", {"removed_at": "2026-01-02T12:00:00+00:00"}))
        with connected(crawler) as connection:
            changes.apply(
                connection, [changes.change(k, "", stored["url_id"], f) for k, f in edits]
            )
            connection.commit()
        chromium.emulate(360, 700)
        chromium.open(f"{monitor.origin}/articles?lang=zh")
        for mark in ("edited", "removed", "partial"):
            chromium.click(f"[name={mark}]")
        after(chromium.click, ".filters button")
        assert titles() == [edit["title"]]
        after(chromium.click, ".stories h2 a")
        assert (chromium.texts("del")[0], chromium.texts("ins")[:2]) == ("三", ["五", "revised"])
        removed, partial = chromium.texts(".notice")
        assert ("已删除" in removed, "付费墙" in partial) == (True, True)
        for path in (f"articles/{stored['url_id']}", "", "failures", f"articles?seed={home.seed}"):
            chromium.open(f"{monitor.origin}/{path}")
            root = "document.documentElement"
            assert chromium.evaluate(f"{root}.scrollWidth <= {root}.clientWidth"), path


def test_jars_pictures_reasons_and_passwords_on_a_phone_while_a_crawl_writes(chromium, any_crawler):
    crawler, desk, repository, gallery = any_crawler, Desk(), Repository(), Site()
    versions = ["2.0-sp1", "2.0.Final", "2.0-rc1", "1.10", "1.9"]
    for version in versions:
        repository.add(f"com/google/guava/guava/{version}/guava-{version}.jar")
    Image.new("I;16", (500, 500), 0x4000).save(deep := io.BytesIO(), "png")
    gallery.routes = {
        "/": Reply(b"<img src=/a.png>"),
        "/a.png": Reply(deep.getvalue(), "image/png"),
    }
    desk.add("/story")
    desk.add(f"{desk.origin}/gone")
    desk.add("/barred", Reply(status=403))
    crawler.seeds(desk, "[maven_jars]", repository, "[images]", gallery)
    for spider in ("news", "maven_jars", "images"):
        crawler.crawl(spider=spider)
    chromium.emulate(360, 700)
    desk.add("/later")
    with crawler.watching("images=false"), monitoring(crawler) as monitor:
        hurry_until(lambda: monitor.get("/").texts(".tiles .big")[0] == "2")
        chromium.open(monitor.origin)
        assert chromium.texts(".tiles .big")[0] == "2"
        assert sorted(chromium.texts("#seeds [data-label=Stored]")) == ["1", "2", "5"]
        kinds = sorted(text.partition(" · ")[0] for text in chromium.texts("#seeds .address"))
        assert kinds[1:] == ["Jars", "Pictures"]
        label = (
            "getComputedStyle(document.querySelector('[data-label=Stored]'), '::before').content"
        )
        assert "Stored" in chromium.evaluate(label)

        for typed in ("com.google.guava:guava:1.9", "guava-1.9"):
            chromium.open(f"{monitor.origin}/jars?find={typed}")
            assert chromium.texts(".lead a") == ["guava"]
        chromium.open(chromium.evaluate("document.querySelector('.lead a').href"))
        assert chromium.texts("td:nth-child(2)") == versions

        chromium.open(f"{monitor.origin}/pictures")
        wait_until(lambda: chromium.evaluate("document.querySelector('main img').naturalWidth"))
        assert chromium.evaluate(SHADE) == pytest.approx(0x40, abs=3)

        chromium.open(f"{monitor.origin}/failures?find=404")
        assert chromium.texts(".lead > a") == [f"{desk.host}:{desk.port}/gone"]
        chromium.open(f"{monitor.origin}/articles?q=(a&lang=zh")
        assert not re.search("[a-z]{3}", chromium.texts(".notice")[0])

        def shown(password):
            chromium.evaluate(FETCH % b64encode(f"reader:{password}".encode()).decode())
            return wait_until(lambda: chromium.evaluate("window.answer"))

        with monitoring(crawler, log="locked.log", MONITOR_PASSWORD="right") as locked:
            chromium.open(locked.origin.replace("//", "//reader:right@"))
            chromium.open(locked.origin)
            assert chromium.texts(".tiles .big")[0] == "2"
            assert "密码" in shown("wrong")[1]
            assert [shown(number)[0] for number in range(10)] == [401] * 9 + [429]
