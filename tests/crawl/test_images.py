"""`scrapy crawl images`, against local sites."""

import hashlib
import signal
import threading
from io import BytesIO

import pytest
from PIL import Image

from newscrawler.core.markup import parse
from newscrawler.gallery.names import page_file
from tests.support import browser
from tests.support.runner import PATIENCE, wait_until
from tests.support.server import NOT_FOUND, Reply, Site, png, redirect

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60"><rect width="9"/>{}</svg>'


class Exhibition(Site):
    """Serves its routes, and a picture of its own for every path under /p/."""

    def __init__(self, pages):
        super().__init__()
        self.routes |= {path: Reply(html.encode()) for path, html in pages.items()}

    def get(self, path):
        return png(path) if path.startswith("/p/") else NOT_FOUND


def encoded(kind, **options):
    Image.new("RGB", (90, 60), "teal").save(file := BytesIO(), kind, **options)
    return file.getvalue()


def saved_page(crawler, url):
    return crawler.data / "pages" / page_file(url)


def shown(crawler, url):
    """The bytes of the files that a saved page's images point at."""
    file = saved_page(crawler, url)
    images = parse(file.read_text("utf-8"), url).select("img[src]")
    return [(file.parent / image.attr("src")).read_bytes() for image in images]


def test_every_format_is_kept_as_it_is_and_a_second_run_fetches_none_again(any_crawler):
    formats = {kind: encoded(kind) for kind in ("jpeg", "png", "webp", "avif")}
    formats["gif"] = encoded("gif", save_all=True, append_images=[Image.new("RGB", (90, 60))])
    formats["svg"] = SVG.format("").encode()
    images = "".join(f'<img src="/f/{kind}" alt="图 {kind}">' for kind in formats)
    site = Exhibition({"/b": '<img src="/f/png"><img src="/twin.png"><img src="/down.png">'})
    home = f"""<meta charset="gb2312"><link rel="stylesheet" href="/a.css"><h1>图片集</h1>{images}
        <img src="/dot"><img src="/error.jpg"><img src="/down.png"><a href="/b">More</a>
        <a href="/download?id=1">Original</a><a href="/film">Film</a>"""
    site.routes |= {f"/f/{kind}": Reply(body, "text/plain") for kind, body in formats.items()}
    site.routes |= {
        "/": Reply(home.encode("gbk"), "text/html"),
        "/a.css": Reply(b'@import "b.css";', "text/css"),
        "/b.css": Reply(b'@import "a.css"; p { background: url(p/css.png) }', "text/css"),
        "/twin.png": redirect("/f/png"),
        "/dot": png("dot", 1, 1),
        "/error.jpg": Reply(b"<!doctype html><h1>Sorry</h1>"),
        "/down.png": Reply(status=503),
        "/download?id=1": png("original"),
        "/film": Reply(b"film", "video/mp4"),
    }
    any_crawler.seeds("[images]", site).crawl(spider="images", RETRY_TIMES=0)

    wanted = [*(f"/f/{kind}" for kind in formats), "/twin.png", "/p/css.png", "/download?id=1"]
    rows = {row["url"].removeprefix(site.origin): row for row in any_crawler.lines("images")}
    assert sorted(rows) == sorted(wanted)
    for kind, body in formats.items():
        row = rows[f"/f/{kind}"]
        assert (any_crawler.images / row["path"]).read_bytes() == body
        assert (row["format"], row["width"], row["height"]) == (kind, 90, 60)
        assert (row["page_url"], row["alt"], row["size"]) == (site.seed, f"图 {kind}", len(body))
        assert row["checksum"] == hashlib.sha256(body).hexdigest()
    assert rows["/twin.png"]["path"] == rows["/f/png"]["path"]
    assert len(list(any_crawler.images.rglob("*.*"))) == len(wanted) - 1
    assert shown(any_crawler, site.seed) == list(formats.values())
    assert "<h1>图片集</h1>" in saved_page(any_crawler, site.seed).read_text("utf-8")
    assert site.paths().count("/down.png") == 1
    assert {hit.headers["Referer"] for hit in site.hits if hit.path == "/f/gif"} == {site.seed}
    lasting = {
        f"{site.origin}/error.jpg": "a web page, not a picture",
        f"{site.origin}/film": "not a web page",
    }
    assert any_crawler.reasons() == lasting | {f"{site.origin}/down.png": "HTTP 503"}

    site.hits.clear()
    site.routes["/down.png"] = png("up")
    any_crawler.crawl(spider="images")
    assert not set(site.paths()) & {*wanted, "/dot"}
    any_crawler.assert_holds([site.origin + path for path in [*wanted, "/down.png"]], "images")
    assert shown(any_crawler, f"{site.origin}/b") == [formats["png"]] * 2 + [png("up").body]
    assert any_crawler.reasons() == lasting


def test_pages_stay_within_the_seed_but_pictures_come_from_anywhere(crawler):
    held = threading.Event()
    # The other host is a seed too, for as long as it is held, since it has a private address.
    cdn = Exhibition({"/page": ""})
    cdn.routes["/"] = lambda: held.wait(PATIENCE) and Reply(b'<img src="/p/shared.png">')
    cdn.routes["/p/shared.png"] = lambda: held.set()
    links = ["/other", f"{cdn.origin}/page", "leaves", "again", "gone", "./File:Pier.jpg", "a.pdf"]
    home = "".join(f'<a href="{link}">Link</a>' for link in links)
    site = Exhibition(
        {
            "/art/": f"""{home}<img src="{cdn.origin}/p/shared.png"><img src="/private/a.png">
                <img src="/p/small.png" srcset="/large.png 2x">""",
            "/art/File:Pier.jpg": '<img src="/p/pier.png">',
            "/outside": '<img src="/p/outside.png">',
        }
    )
    site.routes |= {"/art": redirect("/art/"), "/art/leaves": redirect("/outside")}
    site.routes["/art/again"] = redirect("/art/")
    output = crawler.seeds("[images]", f"{site.origin}/art", cdn).crawl(spider="images")

    own = [f"{site.origin}/p/{name}.png" for name in ("pier", "small")]
    assert crawler.urls("images") == sorted([*own, f"{cdn.origin}/p/shared.png"])
    assert sorted(cdn.paths()) == ["/", "/p/shared.png", "/robots.txt"]
    assert not {"/other", "/art/a.pdf", "/private/a.png"} & set(site.paths())
    assert shown(crawler, f"{site.origin}/art/") == [
        png(f"/p/{n}.png").body for n in ("shared", "small")
    ]
    assert len(list(crawler.data.glob("pages/*/*.html"))) == 3
    assert "page: HTTP 404" in output
    assert "out of the seed's" in crawler.reasons()[f"{site.origin}/art/leaves"]
    assert "page limit" not in output


@pytest.mark.parametrize(("priority", "order"), [(1, "/ /a /b /aa"), (-1, "/ /a /aa /aaa")])
def test_the_order_the_pause_and_the_page_limit(crawler, priority, order):
    paths = ["/", "/a", "/b", "/aa", "/ab", "/aaa"]
    site = Exhibition({path: f'<a href="{path}a"></a><a href="{path}b"></a>' for path in paths})
    site.routes["/b"] = Reply(b'<img src="/p/1.png"><img src="/p/2.png">')
    slow = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "DOWNLOAD_DELAY": 4, "DOWNLOAD_DELAY_JITTER": 0}
    output = crawler.seeds("[images]", site).crawl(
        "max_pages=4", spider="images", DEPTH_PRIORITY=priority, **slow
    )

    assert [path for path in site.paths() if "." not in path] == order.split()
    assert site.hits[-1].at - site.hits[0].at > 3 * (len(site.hits) - 1)
    assert f"Reached the page limit of 4 for {site.seed}" in output


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.slow
def test_a_run_that_is_ended_loses_and_repeats_nothing(crawler, ending):
    pictures = {page: [f"/p/{page}-{n}.png" for n in range(8)] for page in range(12)}
    site = Exhibition(
        {
            f"/{page or ''}": "".join(f'<img src="{path}">' for path in paths)
            + f'<a href="/{(page + 1) % 12 or ""}">Next</a>'
            for page, paths in pictures.items()
        }
    )
    ended = threading.Event()
    site.routes["/p/5-3.png"] = site.routes["/p/9-0.png"] = lambda: ended.wait(PATIENCE) and None
    with crawler.seeds("[images]", site).running(spider="images") as process:
        wait_until(lambda: len(crawler.lines("images")) >= 20 or process.poll() is not None)
        process.send_signal(ending)
        assert process.wait(PATIENCE) == (0 if ending == signal.SIGTERM else -ending)
    ended.set()
    assert "Traceback" not in process.log.read_text()
    before = crawler.urls("images")
    site.hits.clear()
    crawler.crawl(spider="images")

    urls = [site.origin + path for paths in pictures.values() for path in paths]
    crawler.assert_holds(urls, "images")
    assert not {site.origin + path for path in site.paths()} & set(before)
    assert len(list(crawler.images.rglob("*.*"))) == len(urls)
    assert not list(crawler.folder.rglob("*.part"))
    for page, paths in pictures.items():
        assert shown(crawler, f"{site.origin}/{page or ''}") == [png(path).body for path in paths]


RESTLESS = """
import asyncio
from newscrawler.spiders import images

class Restless(images.ImagesSpider):
    name = "restless"

    def __init__(self, **given):
        self.name = "images"
        super().__init__(**given)

    async def follow(self, seed):
        stats = self.crawler.stats.get_stats()
        for count in range(3, 70, 11):
            walk = asyncio.create_task(super().follow(seed))
            while not walk.done() and stats.get("downloader/response_count", 0) < count:
                await asyncio.sleep(0.002)
            walk.cancel()
            await asyncio.wait([walk])
        await super().follow(seed)
"""


@pytest.mark.slow
def test_a_seed_that_is_cancelled_and_followed_again_gives_each_picture_once(crawler):
    paths = [f"/p/{number}.png" for number in range(60)]
    site = Exhibition({"/": "".join(f'<img src="{path}">' for path in paths)})
    site.latency = 0.03
    (crawler.folder / "restless.py").write_text(RESTLESS)
    output = crawler.crawl(f"url={site.seed}", spider="restless", SPIDER_MODULES="restless")

    assert "ERROR" not in output
    assert site.paths().count("/") > 2
    assert crawler.urls("images") == sorted(site.origin + path for path in paths)
    assert shown(crawler, site.seed) == [png(path).body for path in paths]


def test_a_seed_or_a_folder_that_cannot_be_used_ends_the_run_with_one_sentence(crawler):
    site = Exhibition({"/": '<img src="/p/a.png">'})
    crawler.data.mkdir()
    (crawler.data / "pages").write_text("in the way")
    for url, settings, sentence in [
        (f"{site.origin}/gone", {}, "No seed could be read"),
        (site.seed, {"IMAGES_STORE": "nowhere://a/"}, "IMAGES_STORE must be a folder"),
        (site.seed, {}, f"Cannot write to {crawler.data / 'pages'}"),
    ]:
        result = crawler.attempt(f"url={url}", spider="images", **settings)
        assert result.status != 0
        assert sentence in result.output
        assert "Traceback" not in result.output


def test_a_saved_hostile_page_shows_its_pictures_runs_nothing_and_asks_for_nothing(crawler, needs):
    needs(browser.whats_missing())
    site = Exhibition({})
    run, here = "top.document.title='ran'", site.origin
    hostile = f"""<title>Quiet</title><base href="{here}/"><meta http-equiv="refresh" content="600">
        <link rel="stylesheet" href="{here}/a.css"><link rel="prefetch" href="{here}/soon">
        <style>@import "{here}/b.css";</style><script src="{here}/a.js"></script>
        <body onload="{run}"><script>{run}</script><img src="/p/plain.png" onload="{run}">
        <img src="{here}/gone.png" onerror="{run}"><img src="{here}/seen" width="1" height="1">
        <picture><source srcset="{here}/p/wide.png 900w"><img src="/p/narrow.png"></picture>
        <img data-src="/p/lazy.png"><p style="background:url({here}/p/back.png)">Text</p>
        <a href="/active.svg"><img src="/active.svg"></a><a href="jav&#x09;ascript:{run}">Go</a>
        <iframe srcdoc="<script>{run}</script>"></iframe><iframe src="{here}/frame"></iframe>
        <object data="{here}/object"></object><embed src="{here}/embed"><audio src="{here}/a.mp3">
        </audio><video src="{here}/a.mp4" autoplay></video><svg onload="{run}">
        <use href="{here}/u#a"/></svg>
        <form action="{here}/post"><input autofocus onfocus="{run}"></form>
        <details open ontoggle="{run}"></details>
        <noscript><p title="</noscript><img src=x onerror={run}>"></noscript>
        <math><mtext><table><mglyph><style><img src=x onerror="{run}"></style></table></math>"""
    active = SVG.format(f'<script>{run}</script><image href="{here}/inner.png"/>')
    site.routes |= {"/": Reply(hostile.encode())}
    site.routes["/active.svg"] = Reply(active.encode(), "image/svg+xml")
    crawler.seeds("[images]", site).crawl(spider="images", IMAGES_STORE="图 #1 100%")

    saved = saved_page(crawler, site.seed)
    # The cleaning has to hold without the page's Content-Security-Policy too.
    unguarded = saved.with_name("unguarded.html")
    unguarded.write_text(saved.read_text().replace("Content-Security-Policy", "none", 1))
    with browser.opened(crawler.folder / "profile") as chromium:
        assert f"{here}/a.js" in chromium.requests_of(site.seed)
        assert chromium.evaluate("document.title") == "ran"
        for file in (saved, unguarded):
            requests = chromium.requests_of(file.as_uri())
            assert len(requests) == 6
            assert all(url.startswith(crawler.folder.as_uri()) for url in requests)
            assert chromium.evaluate("document.title") == "Quiet"
            widths = "[...document.querySelectorAll('img[src]')].map(image => image.naturalWidth)"
            assert chromium.evaluate(widths) == [480, 480, 480, 480, 90]
            links = "[...document.links].map(link => link.href)"
            assert chromium.evaluate(links) == [f"{here}/active.svg"]
    assert "/inner.png" not in site.paths()
