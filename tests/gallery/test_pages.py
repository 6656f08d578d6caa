"""Finding a page's pictures and links, and the copy that is saved."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.core.markup import parse
from newscrawler.errors import Refused
from newscrawler.gallery.pages import read_page, read_style_sheet
from newscrawler.gallery.scope import Scope
from newscrawler.workers.picture_jobs import read_plain_page

SITE = "http://site.test"
URL = f"{SITE}/art/page.html"
DOT = "data:image/gif;base64,R0lGOD"


def read(html):
    return read_page(parse(html, URL), URL, Scope.of(URL))


def paths(found):
    return [each.url.removeprefix(SITE) for each in found]


def saved(html, missing=()):
    findings, copy = read(html)
    candidates = [each for first in findings.pictures for each in (first, first.fallback) if each]
    files = {
        each.url_id: f"..{path}" for each, path in zip(candidates, paths(candidates), strict=True)
    }
    kept = {key: file for key, file in files.items() if file[2:] not in missing}
    return parse(copy.filled(kept), URL)


@pytest.mark.parametrize(
    "html",
    [
        '<img src=" ../a.jpg#top ">',
        '<base href="/"><img src="a.jpg">',
        '<img src="/wait.gif" data-original="/a.jpg" width="1" height="1">',
        f'<img src="{DOT}" data-url="/story" data-lazy-src="/a.jpg">',
        f'<img src="{DOT}" own-loader="/a.jpg" alt="b.jpg">',
        '<img src="/s.jpg" srcset="/w_1,h_1/s.jpg 320w, /a.jpg 1200w,/m.jpg 640w">',
        '<img src="/s.jpg" srcset="/m.jpg 1.25x, /a.jpg 1.5x" width="0" height="0">',
        '<img srcset="/wait.jpg" data-src="/a.jpg">',
        '<img srcset="/wait.jpg 9w" data-src="/s.jpg" data-srcset="/s.jpg 9w, /a.jpg 99w">',
        '<picture><source srcset="/s.webp 400w"><source srcset="/a.jpg 900w"><img src="/m.jpg">',
        '<picture><source media="(max-width: 600px)" srcset="/s.jpg"><img src="/a.jpg">',
        '<picture><source media="(min-width:600px)" srcset="/m.jpg">'
        '<source media="(min-width:900px)" srcset="/a.jpg"><img src="/s.jpg">',
        '<picture><source type="image/jxl" srcset="/b.jxl 2x"><img src="/a.jpg">',
        '<noscript><img src="/a.jpg"></noscript>',
        '<amp-img src="/a.jpg"></amp-img>',
        '<a href="/a.jpg">Full size</a>',
        '<span data-zoom-image="/a.jpg"></span>',
        "<p style='color:red;BACKGROUND: #fff URL( \"/a.jpg\" ) no-repeat'>",
        '<div data-bg="url(/a.jpg)" data-background="rgba(0,0,0,.5)"></div>',
        '<table background="/a.jpg"></table>',
        '<video poster="/a.jpg" src="/film.mp4"></video>',
        "<style>a:hover { background: url(/a.jpg) }</style>",
        '<meta property="og:image" content="/a.jpg"><meta property="og:image:width" content="9.0">',
        '<svg><image href="/a.jpg"/></svg>',
    ],
)
def test_each_way_to_show_a_picture_gives_its_largest_version(html):
    assert paths(read(html)[0].pictures) == ["/a.jpg"]


@pytest.mark.parametrize(
    "html",
    [
        '<img src="/seen?page=1" width="1" height="1">',
        '<img src="/a.gif" style="width:0px">',
        '<img src="/img/spacer.gif" width="300" height="20">',
        '<img src="/stats/matomo.php?idsite=1">',
        '<body><noscript><img src="/hit?js=no"></noscript>',
        '<img src=""><img src="#"><img src="/{{image}}"><img src="file:///a.jpg">',
        '<script src="/a.js" data-src="/a.jpg">"<img src=b.jpg>"</script><!--<img src=c.jpg>-->',
    ],
)
def test_trackers_spacers_and_what_is_not_shown_are_not_asked_for(html):
    assert read(html)[0].pictures == []


@pytest.mark.parametrize(
    "script",
    [
        "var photos = ['/a.jpg', /* '/old.jpg', */ '../b.jpg']; show(photos, '/wait.jpg')",
        'p = []; p.push("/a.jpg"); p[1] = "/b.jpg"; ads[0] = "/c.jpg"; new Image().src = "/d.jpg"',
        "run({logo: '/l.jpg', items: [{thumb: '/s.jpg', big: '/a.jpg'}, {u: '/b.jpg'}]})",
        r'{"list": [{"src": "\/a.jpg", "name": "a.jpg", "user": {"avatar": "/u.jpg"}}, "/b.jpg"]}',
        r'push([1, "7:{\"photos\":[\"/a.jpg\",\"/b.jpg\"],\"sponsors\":[\"/c.jpg\"]}"])',
        """s = ['<img src="/a.jpg">', '/b.jpg', '/icons/x.png', '/ping.gif', n + '.jpg']""",
        "trackingPixels = ['/t.gif']; o = {closeImage: '/x.png'}; g = ['/a.jpg', '/b.jpg']",
    ],
)
def test_a_scripts_data_gives_its_pictures_and_nothing_else(script):
    html = f"<body><script>{script}</script>"
    assert paths(read(html)[0].pictures) == ["/a.jpg", "/b.jpg"]
    assert [image.attr("src") for image in saved(html).select("img")] == ["../a.jpg", "../b.jpg"]


def test_data_has_captions_and_addresses_with_no_ending():
    data = '[{"image": "/i?id=1", "url": "/photo/1", "caption": "Pier"}]'
    (found,) = read(f"<div data-items='{data}'></div>")[0].pictures
    assert (paths([found]), found.alt) == (["/i?id=1"], "Pier")


APP, THREE = '<script src="/app.js"></script>', "".join(f'<img src="/{n}.jpg">' for n in "abc")
TEXT = f'<h1>About</h1><p>{"Some words. " * 99}</p><a href="b.html">Next</a>'


@pytest.mark.parametrize(
    ("html", "needs_browser"),
    [
        (f'<div id="app"></div>{APP}', True),
        (f'{TEXT}<img src="/a.jpg"><div class="photo-grid"></div>{APP}', True),
        ("<h1>Pier</h1><script>f = '/p/'; for (n of ['a.jpg']) show(f + n)</script>", True),
        ("<h1>Pier</h1><script>for (n of [1, 2]) show(`/p/${n}.jpg`)</script>", True),
        (f"{THREE}<button>Load more</button>{APP}", True),
        ('<div id="gallery"></div><script>show(["/a.jpg", "/b.jpg"])</script>', False),
        (f'{THREE}<div id="gallery"></div><button class="next">Next</button>{APP}', False),
        (f'{TEXT}<div id="app"></div>{APP}', False),
        (f'<a href="b.html">Albums</a>{APP}', False),
        (f'<img src="/a.jpg">{APP}', False),
        ('<div id="gallery"></div>', False),
    ],
)
def test_only_a_page_that_leaves_its_pictures_to_scripts_needs_the_browser(html, needs_browser):
    assert read_plain_page(html.encode(), URL, "text/html", Scope.of(URL))[2] is needs_browser


def test_a_picture_is_found_once_with_the_first_description_that_it_has():
    html = """<meta property="og:image" content="/a.jpg"><img src="/a.jpg" alt=" The\n pier ">
        <a href="/full.png"><img src="/thumb.png" alt="A boat"></a>"""
    pictures = read(html)[0].pictures
    assert paths(pictures) == ["/a.jpg", "/full.png", "/thumb.png"]
    assert [each.alt for each in pictures] == ["The pier", "A boat", "A boat"]


def test_style_sheets():
    css = r"""@import "base.css"; @import url(/more.css) screen;
        @font-face { src: url(font.svg) } /* a { background: url(old.png) } */
        a { cursor: url(hand.png); background: url(data:image/png;base64,AA), url(a\ b.png) }
        b::after { content: "url(text.png)"; background-image: image-set("s.png" 1x, "l.png" 2x) }
        @media (min-width: 9px) { i { --hero: url('../hero(1).jpg') } }"""
    findings = read_style_sheet(css, f"{SITE}/css/site.css")
    assert paths(findings.pictures) == ["/css/a%20b.png", "/css/l.png", "/hero(1).jpg"]
    assert paths(findings.style_sheets) == ["/css/base.css", "/more.css"]


def test_links_stay_within_the_seeds_host_and_path():
    inside = ["b.html?utm_source=x#top", "/art", "//www.site.test/art/c/"]
    outside = ["/artists/", "../", f"{SITE}/art/%2e%2e/x", "//site.test:81/art/", "//b.test/art/"]
    html = "".join(f'<a href="{href}">' for href in [*inside, *outside, "a.pdf", "mailto:a@b"])
    links = read(html + '<iframe src="frame.html"></iframe>')[0].links
    assert paths(links) == ["/art/b.html", "/art", "http://www.site.test/art/c/", "/art/frame.html"]


def test_a_redirected_seed_moves_its_scope_but_never_upwards():
    assert "http://new.test/b/1" in Scope.of(f"{SITE}/a/", "http://new.test/b/")
    assert f"{SITE}/b/" not in Scope.of(f"{SITE}/a/", f"{SITE}/login.php")


def test_the_copy_shows_saved_files_and_nothing_else():
    html = f"""<html lang="zh"><title>图 &lt;集&gt;</title><a href="/full.jpg">
        <img data-src="/a.jpg" width="1"></a><noscript><img src="/a.jpg"></noscript>
        <img src="{DOT}">
        <img src="/s.jpg" srcset="/gone.jpg 2x"><img src="/lost.jpg" alt="Lost">
        <p style="background:url(/back.jpg)"><a href="/plan.svg">Plan</a><a href="b#c">B</a>"""
    page = saved(html, missing=("/gone.jpg", "/lost.jpg"))
    sources = [image.attr("src") for image in page.select("img")]
    assert sources == ["../a.jpg", DOT, "../s.jpg", None, "../back.jpg"]
    links = [link.attr("href") for link in page.select("a")]
    assert links == ["../full.jpg", f"{SITE}/plan.svg", f"{SITE}/art/b#c"]
    assert (page.select_one("title").text, page.root.attr("lang")) == ("图 <集>", "zh")
    assert not page.select("[width]")


def test_a_long_base_cannot_fill_the_memory():
    with pytest.raises(Refused, match="characters of addresses"):
        read(f'<base href="/{"a" * 1_000_000}/">' + "<a href=b></a>" * 30)


PIECES = [
    *(f"<{tag}>" for tag in "svg math style script noscript template table select title p".split()),
    *("</style>", "</noscript>", "</svg>", "<mtext>", "<foreignObject>", "<xmp>", "<frameset>"),
    *("<img ", "<a ", "<image ", "<source ", "<picture>", "<link ", "<base ", "<meta ", "<body "),
    *("src=", "href=", "srcset=", "style=", "onload=", "data-src=", "background=", "poster="),
    *("/a.png ", "//[", "javascript:x ", "background:url(", "\\d800 ", "2x,", "http://b.test/c "),
    *(">", ">", '"', "'", "<!--", "-->", "\0"),
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_no_markup_leaves_anything_that_runs_or_loads(pieces):
    page = parse(read("".join(pieces))[1].filled({}), URL)
    assert not page.select("script, style, link, base, svg, math, body meta, [src], [srcset]")
    for element in page.iter_elements():
        assert not [name for name in element.attrs if name.startswith(("on", "style", "back"))]
        assert (element.attr("href") or "#").startswith(("#", "http"))
