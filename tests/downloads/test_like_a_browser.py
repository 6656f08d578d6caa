"""Odd responses and redirects that a browser takes in its stride."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.core.page_redirects import redirect_target
from newscrawler.middlewares.redirects import might_redirect
from tests.support.server import Reply, redirect
from tests.support.sites import Blog

URL = "http://example.org/a/1"
TEXT = "<p>The council met on Tuesday and argued about the bridge for three hours.</p>" * 12
MENU = "<a href='/desk'>A desk of the paper</a>" * 40
META = '<meta http-equiv="refresh" content="0;url=/to">'
TRACKER = '<script src="/count.js"></script>'


def script(code):
    return f"<script>{code}</script>"


def target(page, header=None, encoding="utf-8"):
    body = page.encode(encoding)
    kind = f"text/html; charset={encoding}"
    return redirect_target(body, URL, kind, header, 100) if header or might_redirect(body) else None


@pytest.mark.parametrize(
    "page",
    [
        META + TEXT,
        f"<noscript>{META}</noscript>",
        f"<style>{'a{}' * 9000}</style><META CONTENT=\"5; URL='/to'\" HTTP-EQUIV=Refresh>{MENU}",
        '<meta http-equiv=refresh content="0,/to">',
        '<meta http-equiv=refresh content="0 url=/to">',
        "<body onload=\"location.replace('/to')\">Moved",
        script('location = "/to"'),
        script("<!--\nwindow.top.location.href='/to'\n//-->"),
        script(r'if (a) { b() } document.location.assign("\/to");'),
        script('var next = "/to"; location.replace(next)'),
        script('setTimeout(function () { location.href = "/to" }, 3000)'),
        script('setTimeout(() => location.assign("/to"), 10)'),
        script("setTimeout(\"location.href='/to'\", 10)"),
        script('function go() { self.location = "/to"; } setTimeout("go()", 10);'),
        script('addEventListener("load", function () { location = "/to" })'),
        script('(function () { location = "/to" })()'),
        script('location.replace("/to" + location.hash)'),
        script("window.location.href = '/to' + window.location.search + window.location.hash;"),
        script('var url = "/to"; if (url != "") { location.href = url }'),
        script('var t = 3; setInterval(function () { t--; if (t <= 0) { location = "/to" } }, 9)'),
        script(
            'function tick() { if (n > 0) { n -= 1 } else { location = "/to" } }'
            "var n = 5; setInterval(tick, 1000)"
        ),
        script('if (/iPhone/.test(navigator.userAgent)) { location = "/m" } location = "/to"'),
        script('window.open("/to", "_self")'),
        script("var to = '/to'; setTimeout(function () { open(to, '_top', '') }, 10)"),
        f"<noscript>{META}</noscript>{TRACKER}<div id=ad></div><a href=/to>Go on</a>",
    ],
)
def test_a_page_that_leads_on_is_followed(page):
    assert target(page) == "http://example.org/to"


@pytest.mark.parametrize(
    "page",
    [
        '<meta http-equiv="refresh" content="5">',
        '<meta http-equiv="refresh" content="0;url=/a/1#top">',
        '<meta http-equiv="refresh" content="60;url=/a/1?again">' + TEXT,
        f"<noscript>{META}</noscript>{TEXT}",
        f"<noscript>{META}</noscript><div id=app></div><script src=app.js></script>",
        f"<noscript>{META}</noscript><div id=app></div>{TRACKER}" + script("log(location.href)"),
        f"<noscript>{META}</noscript><div id=app></div>" + script("app.append(story)"),
        f"<body><noscript>{META}<a href=/to>Go on</a></noscript>{TRACKER}",
        f"<noscript>{META}</noscript><div id=app><a href=/to>Plain edition</a></div>{TRACKER}",
        f"<noscript>{META}</noscript>{TRACKER}" + script('state = {"is_top": 0, "to": "_self"}'),
        f"<noscript>{META}</noscript><div id=app></div>" + script("go = u => open(u, '_self')"),
        f"<noscript>{META}</noscript>{TRACKER}<header><a href=/to>Gazette</a></header>",
        f"<noscript>{META}</noscript>{TRACKER}<a href=/about>About</a><a href=/to>Lite</a>",
        script('window.open("/m")'),
        script('window.open("/m", "_blank"); request.open("/m", "_self")'),
        script('if (phone) window.open("/m", "_self")'),
        f"<!-- {META} -->",
        script('if (/Android/.test(navigator.userAgent)) location.href = "/m";') + TEXT,
        script('if (screen.width < 700) { track(); location.replace("/m") }'),
        script('isPhone() && (location = "/m")'),
        script('(function () { if (!isPhone()) return; location = "/m" })()'),
        script('function leave() { location.href = "/m" }'),
        script('function leave() { location.href = "/m" } if (phone) leave()'),
        script('button.addEventListener("click", () => { location.href = "/m" })'),
        script('location.href = "/m" + location.pathname'),
        script('var url = ""; if (url != "") { location = "/m" }'),
        script('var url = "/a/1"; if (url) { go() } else { location = "/m" }'),
        script('if (phone == 1) { location = "/m" }'),
        script('setInterval(function () { t--; if (t == 0) { if (phone) location = "/m" } }, 9)'),
        script('var location = "Leeds"; story.location = "York"; // location = "/m"'),
        script('location = "javascript:void(0)"'),
        "<script type=text/template>location = '/m'</script>",
    ],
)
def test_any_other_is_not(page):
    assert target(page) is None


@pytest.mark.parametrize(
    ("link", "body", "is_followed"),
    [
        ("/news/7041.html", "Redirecting…", True),
        ("/news/harbour-bridge-reopens/", "", True),
        ("/news/7041.html", "<div class=page><div id=view></div></div>", False),
        ("/news/7041.html", "<div id=root>Loading…</div>", False),
        ("/news/7041.html", "<story-view></story-view>", False),
        ("/a/1?nojs=1", "", False),
        ("/help/turn-on-javascript", "", False),
        ("/sorry.html", "", False),
        ("/errors/403.html", "<div id=view>Loading…</div>", False),
    ],
)
def test_a_stub_may_load_a_script_beside_its_noscript_redirect(link, body, is_followed):
    page = f"<noscript>{META.replace('/to', link)}</noscript>{TRACKER}<body>{body}"
    assert target(page) == (f"http://example.org{link}" if is_followed else None)


def test_a_script_hands_on_the_pages_query():
    page = script('location.replace("/to" + location.search)').encode()
    assert redirect_target(page, f"{URL}?id=7", None, None, 9) == "http://example.org/to?id=7"


def test_the_header_counts_as_the_tag_does():
    assert target("", "2; url=/to") == "http://example.org/to"
    assert target(TEXT, "300; url=/to") is None


def test_a_redirects_query_is_in_the_encoding_of_its_page():
    assert target(script('location.replace("/?c=新")'), encoding="gbk").endswith("/?c=%D0%C2")


def test_an_ordinary_page_is_not_sent_to_a_worker():
    head = '<meta http-equiv="refresh" content="300">' + script('if (a) location.href = "/m"')
    assert not might_redirect((head + MENU + TEXT).encode())


PIECES = """location = .href .replace( " ' ` \\ { } ( ) ; if function go setTimeout( "/to" "7"
    // /* => \\ud83d </script> <noscript> <meta http-equiv=refresh content= 0 . , >""".split()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, " ", "\n"]), max_size=25))
def test_no_page_breaks_the_reader(pieces):
    text = "".join(pieces)
    assert (target(script(text), text) or "http").startswith("http")


def test_a_crawl_gets_every_story(crawler):
    site = Blog(12)
    paths, moved = [story.path for story in site.stories], {}
    pages = [site.get(path) for path in paths]
    size = len(pages[2].body)
    oddities = [
        {"headers": {"X-Frame-Options ": "DENY", "Odd Name": "1", "": "2"}},
        {"headers": {"Content-Security-Policy": "a.example " * 10_000}},
        {"status": 206, "headers": {"Content-Range": f"bytes 0-{size - 1}/{size}"}},
        {"headers": {"Refresh": "600; url=/"}},
        {"status": 206, "headers": {"Content-Range": "bytes 0-99/99999"}},
    ]
    for path, page, oddity in zip(paths, pages, oddities, strict=False):
        site.routes[path] = replace(page, **oddity)
    stubs = {
        "/full/5": Reply(headers={"Refresh": "0; url=/full/5"}),
        "/full/6": Reply(script('location.assign("/full/6")').encode()),
        "/full//7": redirect("/full//7"),
        "/full/8?c=%D0%C2": redirect("/full/8?c=" + "新".encode("gbk").decode("latin-1")),
        "/full/9": Reply(script('window.open("/full/9", "_self")').encode()),
        "/full/10": Reply(
            f"<noscript>{META.replace('/to', '/full/10')}</noscript>{TRACKER}".encode()
        ),
    }
    for path, page, (to, stub) in zip(paths[5:], pages[5:], stubs.items(), strict=False):
        site.routes |= {path: stub, to: page}
        moved[path] = to
    crawler.seeds(site).crawl("images=false", RETRY_TIMES=0)
    assert crawler.reasons() == {site.origin + paths[4]: "the server sent only a part of the page"}
    titles = [story.title for story in site.stories if story.path != paths[4]]
    assert sorted(row["title"] for row in crawler.lines()) == sorted(titles)
    assert set(moved.values()) <= set(site.paths())
