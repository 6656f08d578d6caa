import pytest
from PIL import Image

from newscrawler.storage import records, schema
from tests.support.archive import connected, record, store, story
from tests.support.browser import ENTER, TAB
from tests.support.monitor import monitoring
from tests.support.runner import wait_until
from tests.support.server import Site
from tests.support.sites import Blog

FOCUS = "document.activeElement"


def arrive(chromium, ending):
    loaded = "document.readyState == 'complete' && decodeURI(location.href)"
    wait_until(lambda: ending in (chromium.evaluate(loaded) or ""))


def test_searching_and_reading_by_keyboard_on_a_phone(chromium, crawler):
    crawler.images.mkdir()
    Image.new("RGB", (900, 600), "teal").save(crawler.images / "front.png")
    found = story(
        "北京迎来初雪",
        "今天，北京下雪了。\n" + "long" * 200,
        language="zh",
        front_image_path="front.png",
        extra={"comments": 42, "desks": ["City", "Weather"]},
    )
    with connected(crawler) as connection:
        store(connection, found, story("مرحبا بالعالم", "نص", language="ar"))
    with monitoring(crawler) as monitor:
        chromium.open(monitor.origin)
        chromium.press(TAB)
        assert chromium.evaluate(f"{FOCUS}.innerText") == "Skip to the content"
        assert chromium.evaluate(f"getComputedStyle({FOCUS}).outlineStyle") == "solid"
        chromium.press(TAB * 8 + "北京" + ENTER)
        arrive(chromium, "q=北京")
        assert chromium.texts("mark") == ["北京", "北京"]
        wait_until(
            lambda: chromium.evaluate("document.querySelector('main img').naturalWidth == 360")
        )
        chromium.click(".stories h2 a")
        arrive(chromium, found["url_id"])
        assert chromium.texts(".record dd")[:2] == ["42", "City, Weather"]
        assert chromium.evaluate("document.querySelector('.facts a').href") == found["url"]

        chromium.click(".language")
        arrive(chromium, "lang=zh")
        colours = set()
        for scheme in ("light", "dark"):
            chromium.emulate(360, 700, scheme)
            for path in (
                "",
                "alerts",
                "mentions",
                "failures",
                "jars",
                "pictures",
                f"articles/{found['url_id']}",
                "articles",
            ):
                chromium.open(f"{monitor.origin}/{path}")
                assert chromium.texts(".sections a")[0] == "概览"
                root = "document.documentElement"
                assert chromium.evaluate(f"{root}.scrollWidth <= {root}.clientWidth"), path
            colours.add(chromium.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(colours) == 2
        assert chromium.evaluate("document.querySelector('h2:lang(ar)').matches(':dir(rtl)')")

        chromium.emulate(scripts=False)
        chromium.open(monitor.origin)
        chromium.click("noscript a")
        arrive(chromium, "reload=1")
        chromium.click("[name=q]")
        chromium.press("初雪" + ENTER)
        arrive(chromium, "q=初雪")
        assert chromium.texts("mark") == ["初雪"]


def test_the_overview_follows_a_crawl_and_disturbs_nothing(chromium, crawler):
    def refresh_until(condition):
        chromium.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        wait_until(condition)

    site = Blog(3)
    with monitoring(crawler) as monitor:
        chromium.emulate(height=400)
        chromium.open(monitor.origin)
        assert chromium.texts("h1") == ["The archive is empty"]
        crawler.seeds(site).crawl()
        # This time by its own timer.
        wait_until(lambda: chromium.texts(".tiles .big")[:1] == ["3"])
        assert chromium.texts("#seeds .state") == ["Healthy"]

        chromium.click("summary")
        chromium.click("[name=find]")
        chromium.press("half a wo")
        chromium.evaluate(f"{FOCUS}.scrollIntoView({{block: 'center'}})")
        place = f"{FOCUS}.getBoundingClientRect().top"
        before = chromium.evaluate(place)
        crawler.seeds(site, f"Gone {site.origin}/gone/").crawl()
        refresh_until(lambda: chromium.texts("h1") == ["1 seed needs attention"])
        chromium.press("rd")
        assert chromium.evaluate(f"{FOCUS}.value") == "half a word"
        assert chromium.evaluate(place) == pytest.approx(before, abs=2)
        assert chromium.evaluate("document.querySelector('details').open")
        assert chromium.texts("#seeds .state") == ["Failing", "Healthy"]
    refresh_until(lambda: not chromium.evaluate("document.getElementById('stale').hidden"))


def test_a_hostile_article_runs_nothing_and_calls_nobody(chromium, crawler):
    publisher = Site()
    away, run = publisher.origin, "document.title='ran'"
    text = f"\"'></title></option><img src=x onerror={run}><script>{run}</script>{{{{7*7}}}}"
    html = f"""<p onclick="{run}" style="background:url({away}/css)" id="live">Kept</p>
        <script>{run}</script><img src="{away}/pixel" onerror="{run}"><img src="/metrics">
        <a href="javascript:{run}">a</a><a href=" java\tscript:{run}">b</a>
        <a href="data:text/html,x">c</a><svg onload="{run}"><image href="{away}/svg"/></svg>
        <iframe src="{away}/frame"></iframe><link rel=stylesheet href="{away}/sheet">
        <meta http-equiv=refresh content="0;{away}/moved"><base href="{away}/">
        <form action="{away}"><input autofocus onfocus="{run}"></form></div></article>
        <math><mtext><table><mglyph><style><!--</style><img title="--><img src=x onerror={run}>">"""
    crawler.images.mkdir()
    (crawler.images / "a.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90" onload="{run}">'
        f'<script>fetch("{away}/script")</script><image href="{away}/inner"/></svg>'
    )
    link = f"javascript:{run}"
    texts = dict.fromkeys(("title", "body", "source", "language", "seed_title"), text)
    hostile = story(**texts, body_html=html, url=link, front_image_path="a.svg")
    hostile |= {"authors": [text], "tags": [text], "extra": {text: link, "more": {"a": text}}}
    with connected(crawler) as connection:
        store(connection, hostile)
        store(
            connection, record(url=link, path="a.svg", alt=text, page_url=link), table=schema.images
        )
        store(connection, record(url=link, artifact_id=text, group_id=text), table=schema.jars)
        failure = {"url": link, "url_id": "0" * 32, "reason": text, "referrer": link}
        records.add_failures(connection, [failure | {"status": None, "seed_url": None}])
        connection.commit()
    dangers = """main :is(script, iframe, link, meta, base, style, math, [onerror], [onclick],
        [style], [href^=j i], [href^=' '], [href^=data], .text form, .text svg, .text img)"""
    with monitoring(crawler) as monitor:
        reading = f"/articles/{hostile['url_id']}"
        artifact = monitor.get("/jars").values(".lead a")[0]
        assert "script-src 'self';" in monitor.get(reading).headers["Content-Security-Policy"]
        # The markup has to be harmless even where the policy is not in force.
        for bypass in (False, True):
            chromium.devtools("Page.setBypassCSP", enabled=bypass)
            for path in (
                "/articles?q=script",
                "/failures",
                "/jars",
                artifact,
                "/pictures",
                reading,
            ):
                asked = chromium.requests_of(monitor.origin + path)
                assert all(url.startswith((monitor.origin, "data:image")) for url in asked), asked
                assert chromium.evaluate("document.title").endswith("newscrawler")
                assert chromium.texts(dangers) == [], path
        assert chromium.texts("h1") == [text]
        assert chromium.texts(".text p")[0] == "Kept"
        assert chromium.evaluate("document.querySelector('.front').naturalWidth") == 90

        chromium.devtools("Page.setBypassCSP", enabled=False)
        chromium.devtools("Browser.setDownloadBehavior", behavior="deny")
        for path in ("/images/a.svg", "/thumbnails/a.svg"):
            assert "sandbox" in monitor.get(path).headers["Content-Security-Policy"]
            chromium.requests_of(monitor.origin + path)
            assert chromium.evaluate("location.href") == "about:blank"
        assert publisher.connections == 0

        chromium.open(monitor.origin + reading)
        chromium.click(".held a")
        wait_until(lambda: publisher.connections)
