"""When the browser is asked for, and what is said where there is none. None is started here."""

import json
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscrawler.core.calls import Answer, Call
from newscrawler.core.markup import parse
from newscrawler.core.paging.controls import Control, leading_on
from newscrawler.core.seeds import parse_seed
from newscrawler.discovery.shells import scripted
from newscrawler.rules import RuleBook
from newscrawler.rules.parsing import parse_rule
from newscrawler.rules.requesting import for_strangers
from newscrawler.rules.writing import to_toml
from newscrawler.workers.browser_jobs import gist, probes
from tests.support.apps import App, assert_collected
from tests.support.runner import story_urls
from tests.support.server import Reply
from tests.support.sites import Blog, Portal, paragraphs, story_page

NO_BROWSER = {"BROWSER_PATH": "/no/such/chromium"}


@pytest.mark.process
@pytest.mark.slow
def test_plain_sites_import_nothing_of_the_browser(crawler):
    sites = Blog(3), Portal(3)
    crawler.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    imports = crawler.seeds(*sites).crawl("images=false", WORKERS=1)
    assert crawler.urls() == sorted(story_urls(*sites))
    assert "newscrawler.frontier.rendering" in imports
    assert not re.search(r"playwright|downloads\.browser|drawn_lists|browser_jobs", imports)


@pytest.mark.slow
def test_without_a_browser_the_summary_and_health_say_what_to_install(crawler):
    pytest.importorskip("playwright")
    crawler.environment |= {
        "PATH": "",
        "PLAYWRIGHT_BROWSERS_PATH": str(crawler.folder),
        "COLUMNS": "300",
    }
    advice = "needs a browser: install one with `playwright install --with-deps chromium`"
    assert advice in crawler.seeds(App(2)).attempt().output
    assert advice in crawler.run("status").output


@pytest.mark.parametrize("way", ["argument", "seed", "rule"])
def test_never_leaves_a_shell_alone_and_stores_no_placeholder(crawler, way):
    site = App(2)
    rows = "".join(
        f"<item><title>{s.title}</title><link>{site.origin}{s.path}</link></item>"
        for s in site.stories
    )
    site.routes["/"] = Reply(f"<rss><channel>{rows}</channel></rss>".encode(), "application/xml")
    crawler.seeds(site.seed + " render=never" * (way == "seed"))
    if way == "rule":
        crawler.says("rules", "add", crawler.rule(site, 'render = "never"'))
    crawler.crawl(*["render=never"] * (way == "argument"), **NO_BROWSER)
    assert not crawler.lines()
    assert set(crawler.reasons().values()) == {"no article text"}


def test_always_asks_for_the_browser_on_a_plain_site(crawler):
    pytest.importorskip("playwright")
    assert "needs a browser" in crawler.seeds(Blog(2)).attempt("render=always", **NO_BROWSER).output


def test_a_shell_with_a_feed_needs_no_browser(crawler):
    site, blog = App(0), Blog(2)
    rows = "".join(f"<item><link>{url}</link></item>" for url in story_urls(blog))
    site.routes["/feed"] = Reply(
        f"<rss><channel>{rows}</channel></rss>".encode(), "application/xml"
    )
    site.head = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    assert "browser" not in crawler.seeds(site, blog).crawl(**NO_BROWSER).replace(
        str(crawler.folder), ""
    )
    assert site.count("/feed") and not crawler.reasons()


def test_shells_with_embedded_data_need_no_browser(crawler):
    site = App(5)

    def shell(data):
        state = json.dumps({"props": {"pageProps": data}}).replace("</", "<\\/")
        embedded = f'<script id="__NEXT_DATA__" type="application/json">{state}</script>'
        return site.shell(f'{embedded}<script src="/app.js"></script>')

    rows = [
        {"title": it.title, "url": it.path, "date": site.facts(it)["at"]} for it in site.stories
    ]
    site.routes["/"] = shell({"articles": rows[::-1]})
    for row, story in zip(rows, site.stories, strict=True):
        site.routes[story.path] = shell(
            {"article": row | {"content": paragraphs(story.paragraphs)}}
        )
    crawler.seeds(site).crawl(**NO_BROWSER)
    assert_collected(crawler, site)


def test_a_button_that_names_its_url_needs_no_browser(crawler):
    site = App(6)
    rows = [f'<li><h2><a href="{it.path}">{it.title}</a></h2></li>' for it in site.stories[::-1]]
    site.body = f'<ul>{"".join(rows[:3])}</ul><button hx-get="/rows/2/">Load more</button>'
    site.routes["/rows/2/"] = Reply("".join(rows[3:]).encode())
    for story in site.stories:
        site.routes[story.path] = story_page(story.title, texts=story.paragraphs)
    crawler.seeds(site).crawl(**NO_BROWSER)
    crawler.assert_holds(story_urls(site))
    assert not crawler.reasons()


def test_a_paywall_is_not_rendered_to_get_behind_it(crawler):
    site = App(3)
    rows = [f'<li><h2><a href="{it.path}">{it.title}</a></h2></li>' for it in site.stories]
    site.routes["/"] = Reply(f"<title>Courier</title><ul>{''.join(rows)}</ul>".encode())
    offer = '<div class="paywall"><p>Subscribe to continue reading this article.</p></div>'
    for story in site.stories:
        teaser = f"<h1>{story.title}</h1><p>{story.paragraphs[0]}</p>"
        site.body = f'<article>{teaser}{offer}<div id="app"></div></article>'
        site.routes[story.path] = site.shell()
    crawler.seeds(site).crawl(**NO_BROWSER)
    assert [row["partial"] for row in crawler.table()] == ["a paywall"] * 3
    assert not crawler.reasons()


def test_a_list_in_a_frame_is_read_and_watched_with_no_browser(crawler):
    site = Blog(3)
    frames = f'<frameset><frame src="/menu"><frame src="{site.seed}"></frameset>'
    site.routes["/frames"] = Reply(frames.encode())
    crawler.seeds(f"{site.origin}/frames").crawl(**NO_BROWSER)
    site.publish()
    crawler.crawl(**NO_BROWSER)
    crawler.assert_holds(story_urls(site))


def test_a_bad_mode_is_named(crawler):
    assert "must be auto, never or always" in crawler.attempt("render=yes").output
    with pytest.raises(ValueError, match="render must be auto, never or always"):
        parse_seed("http://example.org/ render=yes", "news")
    assert parse_seed("http://example.org/a,render = Always", "news").render == "always"


def test_a_rules_mode_is_kept_and_inherited():
    wide = parse_rule('host = "example.org"\nrender = "always"', "rule")
    narrow = parse_rule('host = "example.org"\npath = "/a/"\n[article]\ntitle = "h1"', "rule")
    assert parse_rule(to_toml(wide), "rule") == wide
    assert RuleBook([wide, narrow]).match("http://example.org/a/1").render == "always"


def test_another_sites_script_gets_no_header_and_keeps_its_pages_proxy():
    target = parse_rule('host = "a.org"\n[request]\nuser_agent = "mine"\ndelay = 2.0', "rule")
    page = parse_rule(
        'host = "b.org"\n[request]\nproxy = "http://proxy:1"\nuser_agent = "b"', "rule"
    )
    assert for_strangers(target, None).request == target.request._replace(headers=())
    assert for_strangers(None, page).request == page.request._replace(headers=())


@pytest.mark.parametrize(
    ("markup", "signs"),
    [
        ('<div id="root">Loading…</div>', {"is_bare", "has_hole", "has_room"}),
        ('<h1>News</h1><ul id="newsList"></ul>', {"has_hole", "has_room"}),
        ('<h1>News</h1><div hx-get="/rows" hx-trigger="load"></div>', {"has_hole"}),
        ('<h1>News</h1><table id="t1"></table><div class="clear"></div>', {"has_room"}),
        ('<h1>Our town</h1><h2 id="bt"></h2>', {"has_gap"}),
        ('<h1>News</h1><ul><li v-for="row in rows">{{ row.title }}</li></ul>', {"has_hole"}),
        ('<h1>News</h1><div class="news-list"></div>', {"has_gap", "has_room"}),
        ('<h1>News</h1><a href="javascript:;">加载更多</a>', {"has_more"}),
        ('<h1>News</h1><a href="javascript:;">下一页</a><button>More</button>', set()),
        ("<h1>A film</h1><main><video></video></main>", set()),
    ],
)
def test_signs_of_scripts_at_work(markup, signs):
    found = scripted(parse(f'{markup}<script src="a.js"></script>', "http://example.org/"))
    assert {name for name, holds in found._asdict().items() if holds} == signs
    assert not any(scripted(parse(markup, "http://example.org/")))


def test_the_lists_own_button_is_pressed_first():
    controls = [
        Control(("Next",), "swiper-button-next"),
        Control(("Load more",), "btn"),
        Control(("3",), "pagination"),
        Control(("Show more",), "btn", is_aside=True),
        Control(("Subscribe",), "btn"),
    ]
    assert leading_on(controls, 3) == [1, 2, 3]
    bare = [Control((label,), "") for label in ("3", "Share", "1", "2", "3")]
    assert leading_on([*bare, Control(("»",), "pagination"), Control(("»",), "")], 3) == [4, 5]


def _exchange(path, value):
    return Call(f"http://example.org/{path}"), Answer(200, [], json.dumps(value).encode())


def test_a_list_is_polled_by_its_titles_and_by_what_named_it():
    titles = ["港口吞吐量再创新高", "Ferry arrives early"]
    rows = [{"headline": title, "views": 1} for title in titles]
    asked = [
        _exchange("ids", [4711, 4712]),
        _exchange("ads", {}),
        _exchange("rows?ids=4711,4712", rows),
    ]
    listed, ids = probes(asked, titles)
    assert (listed.call, ids.call) == (asked[2][0], asked[0][0])
    assert gist(_exchange("", [row | {"views": 2} for row in rows])[1], listed.key) == listed.gist
    assert gist(_exchange("", [{"headline": "New"}, *rows])[1], listed.key) != listed.gist
    assert not probes([_exchange(time.strftime("rows?day=%Y-%m-%d"), rows)], titles)


def test_a_poll_asks_for_what_came_before_now():
    call = Call("http://example.org/?before=1700000000123&id=1234567890", body='{"t":1700000001}')
    moved = call.moved(1_700_000_000, 1_800_000_000)
    assert moved == Call(
        "http://example.org/?before=1800000000000&id=1234567890", body='{"t":1800000000}'
    )


@given(
    st.binary(max_size=60) | st.text('[]{}":,\\ud8a0(); ', max_size=40).map(str.encode),
    st.text(max_size=9),
)
def test_any_answer_can_be_polled(body, title):
    answer = Answer(200, [], body)
    assert all(
        gist(answer, each.key) == each.gist
        for each in probes([(Call("http://a/"), answer)], [title])
    )
