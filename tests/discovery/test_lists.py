# One sample of markup a line reads better than a wrapped one.
# ruff: noqa: E501

import json

import pytest

from newscrawler import discover
from tests.discovery.samples import (
    CARD,
    MENU,
    ROW,
    SITE,
    found,
    headline,
    page,
    read,
    rows,
    stories,
    story,
)

LAST_PAGE = '<div><a href="/city/">1</a> <b>2</b></div>'
NEXT = '<div><a href="/city/?page=2">Next</a></div>'
LAYOUTS = {
    "list": ("<ul>{}</ul>", ROW),
    "cards": ("{}", CARD),
    "table": ("<table>{}</table>", '<tr><td>{n}<td><a href="/desk{n}/">Desk</a><td><a href="{url}">{title}</a><td>2024/03/05'),
    "breaks": ("<p>{}</p>", '· <a href="{url}">{title}</a> (2024-03-05)<br>'),
    "terms": ("<dl>{}</dl>", '<dt>2024.03.05</dt><dd><a href="{url}">{title}</a></dd>'),
    "flat": ("{}", '<h3><a href="{url}">{title}</a></h3><small>2024-03-05</small><p>In short.</p>'),
    "linked card": ("{}", '<a class="c" href="{url}"><span class="k">City</span><h3>{title}</h3><i>2024-03-05</i><p>The plan will go ahead in the spring, the council said.</p></a>'),
    "unmarked card": ("<ul>{}</ul>", '<li><a href="{url}"><span>2024-03-05</span><span>City</span><p>{title}</p></a>'),
    "read more": ("{}", '<div class="c"><h3>{title}</h3><p>2024-03-05</p><a href="{url}">Read more</a></div>'),
    "overlay": ("{}", '<div class="c"><a href="{url}"></a><h3>{title}</h3><p>2024-03-05</p></div>'),
    "click handler": ("<ul>{}</ul>", """<li onclick="window.open('{url}')"><p>{title}</p><p>2024-03-05</p>"""),
    "unclosed": ("{}", '<div class="row"><a href="{url}">{title}</a> <i>2024-03-05</i>'),
    "own classes": ("{}", '<div class="x{n} post-{n}"><h2><a href="{url}">{title}</a></h2>2024-03-05</div>'),
    "row header": ("{}", '<div class="post"><header><h2><a href="{url}">{title}</a></h2></header><footer>2024-03-05</footer></div>'),
}  # fmt: skip


@pytest.mark.parametrize("count", [1, 2, 3, 20])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_beside_a_longer_unnamed_sidebar(layout, count):
    frame, row = LAYOUTS[layout]
    side = f'<div class="b"><ul>{rows(25, first=100)}</ul></div>'
    main = f"<div>{frame.format(rows(count, row))}</div>{LAST_PAGE}"
    links = read(page(main, "" if layout == "unclosed" else side), "/city/?page=2").articles
    assert [(it.url, it.title, str(it.published_at)) for it in links] == [
        (story(n), headline(n), "2024-03-05") for n in range(count)
    ]


@pytest.mark.parametrize(
    "side",
    [
        "<aside><ul>{}</ul></aside>",
        '<div id="sideBar"><ul>{}</ul></div>',
        '<div class="news-ticker"><ul>{}</ul></div>',
        "<div><h3>Most read</h3><ul>{}</ul></div>",
        "<div><div><span>点击排行</span></div><div><ul>{}</ul></div></div>",
        "<div><p>Популярные новости</p><ol>{}</ol></div>",
        "<footer><ul>{}</ul></footer>",
    ],
)
def test_side_boxes_are_left_out_even_without_a_pager(side):
    box = side.format(rows(30, first=100))
    assert found(page(f"<ul>{rows(4)}</ul>", box)) == stories(4)
    assert found(page(f"{box}<ul>{rows(4)}</ul>")) == stories(4)
    assert found(page("<h1>About us</h1><p>We are a small newspaper.</p>", box)) == []


def test_a_section_may_have_the_name_of_a_side_box():
    assert found(page(f"<h1>Trending</h1><ul>{rows()}</ul>")) == stories(8)
    assert found(page(f"<h3>热点新闻</h3><ul>{rows()}</ul>{NEXT}")) == stories(8)
    assert found(page(f'<div class="has-sidebar"><ul>{rows()}</ul></div>')) == stories(8)


def test_a_list_in_several_parts_is_whole_and_in_order():
    lead = f'<div class="lead">{rows(1, CARD)}</div>'
    bold = rows(1, '<li class="top"><span><a href="{url}"><b>{title}</b></a></span></li>', 6)
    parts = f"<ul>{rows(5, first=1)}{bold}</ul><hr><ul>{rows(5, first=7)}</ul>"
    assert found(page(lead + parts + NEXT)) == stories(12)


def test_a_grid_in_a_table():
    cell = '<td><a href="{url}"><img src="/{n}.jpg"></a><br><a href="{url}">{title}</a></td>'
    grid = "".join(f"<tr>{rows(3, cell, first)}</tr>" for first in (0, 3, 6))
    assert found(page(f"<table>{grid}</table>")) == stories(9)


def test_the_other_links_of_a_row_are_left_out():
    row = """<article><a href="/category/city-and-region/">City and region news and analysis</a>
        <h2><a href="{url}">{title}</a></h2><a href="/people/writer-{n}">Writer {n}</a>
        <a href="/2024/03/05/">5 March 2024</a>
        <p>As <a href="/story/1{n}000.html">we reported at some length last autumn</a>, it is late.</p>
        <a href="/tag/bridges/">bridges</a> <a href="{url}#comments">3 comments</a>
        <a href="https://twitter.com/intent/tweet?url={url}">Share this story with your friends</a>
        <a href="/wp-login.php?redirect_to={url}">Log in to leave a comment here</a></article>"""
    assert found(page(rows(6, row) + NEXT)) == stories(6)


def test_adverts_and_more_links_among_the_rows_are_left_out():
    among = """<li class="ad"><a href="/offers/9001.html">Ten sofas that you will not believe</a>
        <li><a rel="sponsored" href="/offers/9002.html">Ten more sofas that you will love</a>
        <li><a href="https://shop.example.com/9003">The very last sofas of the year</a><i>广告</i>
        <li><a href="/city/archive/">More</a></li>"""
    assert found(page(f"<ul>{rows(3)}{among}{rows(3, first=3)}</ul>")) == stories(6)


def test_stories_on_other_hosts_count_within_the_list():
    others = [
        "https://sport.example.org/2024/0305/1.html",
        "https://mp.weixin.qq.com/s/" + "aB3" * 7,
    ]
    among = "".join(ROW.format(url=url, title=headline(99)) for url in others)
    friends = "".join(
        f'<li><a href="https://agency{n}.example.com/en/about">The National Agency of Topic {n}</a>'
        for n in range(20)
    )
    html = page(f"<ul>{rows(3)}{among}</ul>", f"<div><ol>{friends}</ol></div>")
    assert found(html) == stories(3) + others


def test_short_titles_and_plain_urls():
    names = ["hello", "spring", "moving", "notes"]
    posts = "".join(f'<li>2024-03-05 <a href="/{it}/">{it.title()}</a></li>' for it in names)
    assert found(page(f'<ul class="posts">{posts}</ul>')) == [f"{SITE}/{it}/" for it in names]


def test_a_chinese_list_beside_a_menu_of_numbered_pages():
    menu = "".join(f'<li><a href="/info/10{n}0.htm">学院简介</a></li>' for n in range(30))
    news = rows(6, '<li><a href="{url}">我校召开第{n}次工作会议</a></li>')
    html = f"<table><tr><td><ul>{menu}</ul><td><ul>{news}</ul></table>"
    assert found(html) == stories(6)


def test_a_home_page_gives_all_of_its_blocks():
    html = page(
        f'<div class="lead">{rows(1, CARD)}</div><section><ul>{rows(6, first=1)}</ul></section>'
        f'<div class="grid"><h2><a href="/sport/">Sport</a></h2>{rows(4, CARD, 7)}</div>',
        f"<aside><h3>Most read</h3><ul>{rows(5, first=9)}</ul></aside>",
    )
    assert found(html, "/") == stories(14)


def test_a_blogs_home_page_has_a_main_list():
    side = f"<aside><ul>{rows(9, first=50)}</ul></aside>"
    assert found(page(rows(5, CARD) + '<a href="/page/2/">Older posts</a>', side), "/") == stories(
        5
    )


def test_a_section_front_gives_each_subsection():
    boxes = "".join(
        f'<div class="{name}"><h2><a href="/city/{name}/">{name}</a></h2><ul>{rows(5, first=5 * n)}</ul></div>'
        for n, name in enumerate(["courts", "schools", "roads", "parks"])
    )
    assert found(page(boxes)) == stories(20)


@pytest.mark.parametrize("path", ["/", "/city/"])
@pytest.mark.parametrize(
    "html",
    [
        "",
        '<div id="app"></div><script src="/app.js"></script>',
        page('<div id="list"></div>' + NEXT),
        page(f"<ul>{MENU * 3}</ul>"),
        page('<p>Founded in 1901, we won <a href="/prizes/best-paper-of-1999">a prize for the best paper</a>.</p>'),
        page('<ul><li><a href="{{ item.url }}">{{ item.title }} and so on and so forth</a></ul>'),
        page("".join(f'<li><a href="/2023/{m:02}/">Month {m} 2023</a>' for m in range(1, 13))),
    ],
)  # fmt: skip
def test_a_page_without_a_list_gives_nothing(html, path):
    listing = read(html, path)
    assert (listing.kind, listing.articles, listing.next_page) == ("page", [], None)


def test_urls_are_absolute_and_each_page_comes_once():
    hrefs = [
        "a/7001.html#top",
        "a/7001.html?utm_source=x",
        " a/7002.html?utm_source=x\n",
        "ftp://x/7",
    ]
    items = "".join(ROW.format(url=href, title=headline(1)) for href in hrefs)
    html = page(f"<ul>{items}</ul>", head='<base href="/base/">')
    assert found(html) == [f"{SITE}/base/a/7001.html", f"{SITE}/base/a/7002.html?utm_source=x"]


def records(template):
    return rows(4, f"<record><![CDATA[{template}]]></record>")


@pytest.mark.parametrize(
    "carrier",
    [
        f'<script type="text/xml"><datastore><recordset>{records(ROW)}</recordset></datastore></script>',
        f"<datastore>{records(LAYOUTS['table'][1])}</datastore>",
        f"<textarea hidden>{rows(4)}</textarea>",
        f'<script type="text/template">{rows(4)}</script>',
        "<script>" + "".join(f"document.write({json.dumps(rows(1, first=n))});" for n in range(4)) + "</script>",
    ],
)  # fmt: skip
def test_lists_embedded_as_markup(carrier):
    links = read(page(carrier, f"<aside><ul>{rows(9, first=50)}</ul></aside>")).articles
    assert [(it.url, it.title) for it in links] == [(story(n), headline(n)) for n in range(4)]


def test_a_datastore_names_its_next_group():
    group = '<nextgroup><![CDATA[<a href="/proxy.jsp?page=2&columnid=5"></a>]]></nextgroup>'
    listing = read(f"<datastore>{group}{records(ROW)}</datastore>", "/proxy.jsp?page=1&columnid=5")
    assert listing.next_page == f"{SITE}/proxy.jsp?page=2&columnid=5"


def test_json_ld_counts_only_without_a_visible_list():
    items = [{"url": story(50)}, {"item": {"@id": story(51), "name": "Two"}}, {"item": story(52)}]
    graph = [
        {"@type": "BreadcrumbList", "itemListElement": [{"item": story(60)}]},
        {"@type": "CollectionPage", "mainEntity": {"@type": "ItemList", "itemListElement": items}},
    ]
    head = f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
    assert found(page("", head=head)) == stories(3, 50)
    assert found(page(f"<ul>{rows()}</ul>", head=head)) == stories(8)


def test_feeds_come_with_the_sections_own_first():
    head = "".join(
        f'<link rel="alternate" type="application/rss+xml" title="{title}" href="{href}">'
        for title, href in [
            ("Courier", "/feed/"),
            ("Courier » Comments Feed", "/comments/feed/"),
            ("Courier » City", "/city/feed/"),
        ]
    )
    head += '<link rel="alternate" type="application/json" href="/wp-json/wp/v2/categories/3">'
    links = '<a href="/rss/all.xml">RSS</a> <a href="https://other.example.com/feed/">A friend</a>'
    feeds = read(page(links, head=head)).feeds
    assert feeds == [f"{SITE}/city/feed/", f"{SITE}/feed/", f"{SITE}/rss/all.xml"]


def test_a_section_called_commentary_keeps_its_feed():
    head = '<link rel="alternate" type="application/rss+xml" title="时事评论" href="/pl/rss.xml">'
    assert read(page("", head=head), "/pl/").feeds == [f"{SITE}/pl/rss.xml"]


@pytest.mark.parametrize("count", [2, 6])
def test_cards_that_alternate_between_left_and_right(count):
    def card(side, n):
        return rows(1, f'<div class="{side}"><h3><a href="{{url}}">{{title}}</a></h3></div>', n)

    pairs = (f"<div>{card('left', n)}{card('right', n + 1)}</div>" for n in range(0, count, 2))
    assert found(page("".join(pairs) + NEXT)) == stories(count)


def test_a_front_pages_lead_stories_have_others_under_them():
    lead = '<h2><a href="{url}">{title}</a></h2>'
    groups = (f"<div>{rows(1, lead, n)}<ul>{rows(2, first=n + 1)}</ul></div>" for n in (0, 3, 6))
    assert found(page("".join(groups)), "/") == stories(9)


def test_stories_at_addresses_that_look_like_lists():
    titles = [headline(1), headline(2), "Snow", headline(3)]
    items = "".join(
        ROW.format(url=f"/newslist.asp?id={n}", title=it) for n, it in enumerate(titles)
    )
    assert len(found(page(f"<ul>{items}</ul>"))) == 4


def test_a_hash_in_a_rows_id_is_no_name():
    row = '<li id="r_{n}7ad4c19e"><a href="{url}">{title}</a></li>'
    assert found(page(f"<ul>{rows(5, row)}</ul>")) == stories(5)


def test_fields_that_share_their_first_class():
    row = """<div class="views-row"><div class="field field-title"><a href="{url}">{title}</a></div>
        <div class="field field-unit"><a href="/unit-{n}">Department of Roads and Bridges</a></div></div>"""
    assert found(page(rows(6, row) + NEXT)) == stories(6)


def test_stories_whose_addresses_look_like_page_numbers():
    row = '<div><h2><a href="/p/70{n}">{title}</a></h2><p><a href="/p/70{n}">More</a></p></div>'
    listing = read(page(rows(6, row)), "/")
    assert (len(listing.articles), listing.next_page) == (6, None)


@pytest.mark.parametrize("shown", ["放假通知", '<img src="/{n}.jpg">'])
def test_a_pager_vouches_for_rows_that_show_next_to_nothing(shown):
    items = rows(6, f'<li><a href="{{url}}">{shown}</a></li>')
    assert found(page(f"<ul>{items}</ul>{NEXT}")) == stories(6)


def test_a_lead_story_in_a_box_called_header():
    row = '<div class="page-header"><h2><a href="{url}">{title}</a></h2></div>'
    html = f'<div class="lead">{rows(1, row)}</div><div>{rows(4, row, 1)}</div>{NEXT}'
    assert found(page(html)) == stories(5)


@pytest.mark.parametrize(
    "main",
    [
        f'<h1>City</h1><div class="menu_list"><ul>{rows()}</ul></div>',
        f'<h1>City</h1><div><div class="breaking-news"><ul>{rows()}</ul></div></div>',
        f'<h1>City</h1><p>News.</p><div class="site sidebar-right"><ul>{rows()}</ul><aside>{rows(4, first=50)}</aside></div>',
        f'<h1>City</h1><p>News.</p><div class="right-rail-advanced__main"><ul>{rows()}</ul></div>',
    ],
)
def test_a_list_in_a_box_with_a_misleading_name(main):
    assert found(page(main)) == stories(8)


def test_a_sidebar_does_not_stand_in_for_a_list_that_is_yet_to_be_loaded():
    side = f'<div class="right-sidebar"><ul>{rows()}</ul></div>'
    assert found(page(f'<h1>City</h1><div id="list"></div>{side}')) == []


def test_a_lead_story_over_a_grid_of_columns():
    lead = f'<div><h2><a href="{story(0)}">{headline(0)}</a></h2></div>'
    grid = f'<div class="grid grid-cols-3">{rows(7, CARD, first=1)}</div>'
    assert found(page(f'{lead}{grid}<a href="?page=2">Next</a>')) == stories(8)


def test_a_paper_called_ad_is_no_advertiser():
    html = page(f"<ul>{rows()}</ul>").replace(SITE, "https://www.ad.example")
    assert len(discover(html, "https://www.ad.example/city/").articles) == 8


def test_a_home_pages_small_print_is_no_story():
    cards = rows(8, CARD.replace("{url}", "/harbour-bridge-reopens-{n}-times/"))
    footer = (
        '<footer><a href="/do-not-sell-my-data/">Do not sell my personal information</a></footer>'
    )
    assert len(found(page(cards) + footer, "/")) == 8


def test_what_stands_in_a_menu_is_still_found():
    pager = '<ul><li><a href="/city/">1</a><li><a href="?page=2">2</a><li><a href="?page=3">3</a><li><a href="?page=2">Next</a></ul>'
    notices = rows(5, '<li><a href="{url}">放假通知</a> 2024-03-05</li>')
    html = f"""<body><div><div class="menu"><ul>{MENU}<li><a href="/rss/all.xml">RSS</a></ul>
        <ul>{notices}</ul><nav>{pager}</nav>"""
    listing = read(html)
    assert [link.url for link in listing.articles] == stories(5)
    assert (listing.next_page, listing.feeds) == (f"{SITE}/city/?page=2", [f"{SITE}/rss/all.xml"])


def test_paths_in_gbk_are_different_stories():
    paths = [f"/news/%B0%A1%B0%{code}.html" for code in ("A2", "A3", "A4")]
    items = "".join(ROW.format(url=path, title=headline(1)) for path in paths)
    assert found(page(f"<ul>{items}</ul>")) == [SITE + path for path in paths]


BARE = '<li><a href="{url}">{title}</a></li>'
OVERLAY = LAYOUTS["overlay"][1]


@pytest.mark.parametrize("pager", ["", NEXT])
@pytest.mark.parametrize(
    "parts",
    [
        '<div class="lead">{0}<ul>{1}</ul></div><div><div><div><div class="river">{2}{3}</div></div></div></div>',
        '<header class="section-header">{0}<ul>{1}</ul></header><div class="river">{2}{3}</div>',
        '<div class="row"><div class="col-8">{0}</div><div class="col-4"><ul>{1}</ul></div></div><div>{2}{3}</div>',
        '<div class="col-12">{0}<ul>{1}</ul></div><div class="col-8">{2}{3}</div>',
        '{0}<div class="tabs"><ul hidden>{1}</ul><div class="shown">{2}</div>{3}</div>',
    ],
)
def test_leads_and_tabs_belong_to_the_list(parts, pager):
    html = parts.format(rows(1, CARD), rows(3, BARE, 1), rows(8, CARD, 4), pager)
    assert found(page(html)) == stories(12)


def test_a_lead_story_does_not_swallow_the_cards_beside_it():
    lead = f'<section>{rows(1, CARD)}<div class="grid">{rows(3, OVERLAY, 1)}</div></section>'
    assert found(page(f"{lead}<ul>{rows(8, first=4)}</ul>{NEXT}")) == stories(12)


def test_a_lead_may_have_another_kind_of_address_but_is_no_event():
    video, event = f"{SITE}/video/2024/03/ferry-is-back-in-service", f"{SITE}/events/70001.html"
    leads = "".join(CARD.format(url=url, title=headline(99), n=99) for url in (video, event))
    assert found(page(f'<div class="top">{leads}</div><ul>{rows()}</ul>{NEXT}')) == [
        video,
        *stories(8),
    ]


def test_after_the_pager_only_the_sections_own_stories_count():
    html = page(f'<ul>{rows()}</ul>{NEXT}<ol class="more">{rows(3, BARE, 8)}</ol>')
    assert found(html) == stories(8)
    assert len(found(html.replace("/story/", "/city/"))) == 11


def test_full_cards_that_fill_the_page_are_its_list_in_any_box():
    assert found(page(f"<h1>City</h1><aside>{rows(8, CARD)}</aside>")) == stories(8)


def test_further_stories_under_a_cards_headline_and_briefs_among_the_cards():
    cards = (
        rows(1, CARD.replace("</article>", f"<ul>{rows(2, BARE, n + 1)}</ul></article>"), n)
        for n in (0, 3, 6)
    )
    brief = f'<div class="brief"><a href="{story(9)}">Snow day</a></div>'
    assert found(page(f"{''.join(cards)}{brief}{rows(2, CARD, 10)}{NEXT}")) == stories(12)


@pytest.mark.parametrize("download", ["PDF", "Download PDF"])
def test_a_row_that_offers_its_story_as_a_page_and_as_a_file(download):
    row = '<div><h4>{title}</h4><em>5 March 2024</em><a href="{url}">Read more</a> <a href="/files/{n}.pdf">'
    assert found(page(rows(template=f"{row}{download}</a></div>"))) == stories(8)
