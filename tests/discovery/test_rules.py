import json
from datetime import UTC, date, datetime

import pytest

from newscrawler import discover
from newscrawler.errors import Refused
from tests.discovery.samples import NOW, SITE, headline, page, read, rows, stories
from tests.rules.samples import rule

MAIN = f'<ul>{rows()}</ul><div class="pager"><a href="?page=2">Next</a></div>'
JSON_RULE = """page_url = "/api?q=城市&page={page}&n=2"
    items = "data.list"
    link = "join('', ['/story/', to_string(id), '.html'])"
    title = "name"
    time = "at"
"""
API = "/api?q=%E5%9F%8E%E5%B8%82&page={}&n=2"


def ruled(body, toml, path="/city/"):
    url = path if "://" in path else SITE + path
    return discover(body, url, now=NOW, zone=UTC, rule=rule(f"[list]\n{toml}"))


def urls(listing):
    return [link.url for link in listing.articles]


@pytest.mark.parametrize(
    "selector", ["aside a", "aside li", "//aside//a/@href", "aside a::attr(href)"]
)
def test_a_rule_takes_other_links_with_their_titles_and_times(selector):
    side = f'<aside><ul>{rows(3, first=50)}</ul></aside><b><a href="/older">x</a></b>'
    listing = ruled(page(MAIN, side), f'articles = "{selector}"\nnext = "b"')
    assert urls(listing) == stories(3, 50)
    first = listing.articles[0]
    assert (first.title, first.published_at) == (headline(50), date(2024, 3, 5))
    assert (listing.next_page, listing.missed) == (f"{SITE}/older", [])


def test_links_in_any_attribute():
    listing = ruled('<div data-to="/a">One</div>', 'articles = "div::attr(data-to)"')
    assert [(link.url, link.title) for link in listing.articles] == [(f"{SITE}/a", "One")]


def test_what_finds_nothing_stays_automatic_but_a_last_page_is_no_miss():
    toml = 'articles = ".gone a"\nnext = ".gone"'
    listing = ruled(page(MAIN), toml)
    assert listing.missed == ["list.articles", "list.next"]
    assert (listing.articles, listing.next_page) == (
        read(page(MAIN)).articles,
        f"{SITE}/city/?page=2",
    )
    assert ruled(page(f"<ul>{rows()}</ul>"), 'next = ".gone"').missed == []


@pytest.mark.parametrize(
    ("toml", "pages"),
    [
        ('page_url = "page/{page}/"', ["/city/page/2/", "/city/page/3/"]),
        ('page_url = "i_{page}.htm"\nfirst_page = 0', ["/city/i_1.htm", "/city/i_2.htm"]),
        ('page_url = "?s={page}"\nfirst_page = 0\npage_step = 9', ["/city/?s=9", "/city/?s=18"]),
        ('page_url = "/{page}/{0}?p={page}"', ["/2/%7B0%7D?p=2", "/3/%7B0%7D?p=3"]),
        (
            'page_url = "{page}.htm"\nfirst_page = 11\npage_step = -1',
            ["/city/10.htm", "/city/9.htm"],
        ),
    ],
)
def test_a_template_numbers_the_pages(toml, pages):
    for here, following in zip(["/city/", *pages], pages, strict=False):
        listing = ruled(page(MAIN), toml, here)
        assert (listing.next_page, listing.list_url) == (SITE + following, None)


@pytest.mark.parametrize("wrapper", ["%s", "/**/ cb && cb(%s);", "var list = %s;", "try{a[0](%s)}"])
def test_a_list_that_a_script_loads(wrapper):
    assert ruled(page(""), JSON_RULE).list_url == f"{SITE}/api?q=%E5%9F%8E%E5%B8%82&page=1&n=2"
    times = [1709632800, 1709632800000, "1709632800", "2024-03-05T10:00:00Z", "2024年3月5日 10:00"]
    items = [{"id": 7000 + n, "name": "<em>A</em> &amp; B", "at": at} for n, at in enumerate(times)]
    listing = ruled(wrapper % json.dumps({"data": {"list": items}}), JSON_RULE, API.format(1))
    assert urls(listing) == stories(5)
    facts = {(link.title, link.published_at) for link in listing.articles}
    assert facts == {("A & B", datetime(2024, 3, 5, 10, tzinfo=UTC))}
    assert (listing.next_page, listing.missed) == (SITE + API.format(2), [])


def test_a_reply_that_has_changed_or_ended():
    empty = '{"data": {"list": []}}'
    assert ruled(empty, JSON_RULE, API.format(1)).missed == ["list.items"]
    ended = ruled(empty, JSON_RULE, API.format(4))
    assert (ended.is_past_end, ended.missed, ended.next_page) == (True, [], None)
    bare = ruled('{"data": {"list": [{"id": 7000}]}}', JSON_RULE, API.format(1))
    assert (urls(bare), bare.missed) == (stories(1), ["list.title", "list.time"])
    as_page = ruled(page(MAIN), JSON_RULE, API.format(1))
    assert (urls(as_page), as_page.missed) == (stories(8), ["list.link"])
    with pytest.raises(Refused, match="not valid JSON"):
        ruled('{"data": {"list": [{"id": 7000}, ', JSON_RULE, API.format(1))


def test_expressions_over_the_whole_reply_never_pair_a_link_with_anothers_title():
    reply = '{"r": [{"u": "/story/7000.html"}, {"u": "/story/7001.html", "t": "B"}], "on": "?c=x"}'
    toml = 'link = "r[].u"\ntitle = "r[].t"\nnext_link = "on"'
    listing = ruled(reply, toml, "https://api.example.org/list")
    assert [(it.url, it.title) for it in listing.articles] == [(url, None) for url in stories(2)]
    assert listing.next_page == "https://api.example.org/list?c=x"


def test_feeds_are_left_alone():
    url = stories(1)[0]
    json_feed = {"version": "https://jsonfeed.org/version/1", "items": [{"id": "1", "url": url}]}
    for feed in (
        f"<rss><channel><item><link>{url}</link></item></channel></rss>",
        json.dumps(json_feed),
    ):
        listing = ruled(feed, JSON_RULE + 'articles = "a"')
        assert (urls(listing), listing.missed, listing.list_url) == ([url], [], None)
