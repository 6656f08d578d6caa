"""Markup that widely used editors, themes and proxies give to a story."""

from base64 import b64encode

import pytest

from newscrawler import discover
from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, TITLE, URL, around, between, page, paragraphs

SAID = "The islanders welcomed the decision, though some fear for the winter timetable."
ADDRESS = "desk@example.org"
HEX = bytes([7, *(byte ^ 7 for byte in ADDRESS.encode())]).hex()


@pytest.mark.parametrize(
    "markup",
    [
        f'<a href="/cdn-cgi/l/email-protection" data-cfemail="{HEX}">[email protected]</a>',
        f'<a href="/cdn-cgi/l/email-protection#{HEX}"><span data-cfemail="{HEX}">[…]</span></a>',
        f'<joomla-hidden-mail text="{b64encode(ADDRESS.encode()).decode()}">Protected.'
        "</joomla-hidden-mail>",
        '<span id="cloak4f">Protected.</span><script>'
        "var addy_text4f = 'd&#101;sk' + '&#64;' + 'example.org';document.write(1)</script>",
        '<span id="cloak4f">Protected.</span><script>'
        "var addy4f = 'desk' + '&#64;';addy4f = addy4f + 'example' + '.org';</script>",
    ],
)
def test_a_scrambled_email_address_is_read_as_a_browser_shows_it(markup):
    said = "Whoever saw the first crossing may write to {} before Friday."
    assert between(f"<p>{said.format(markup)}</p>") == [said.format(ADDRESS)]


@pytest.mark.parametrize(
    "markup",
    [
        '<span data-cfemail="7">us</span>',
        '<span data-cfemail="">us</span>',
        '<joomla-hidden-mail text="é">us</joomla-hidden-mail>',
        '<span id="cloak4f">us</span>',
    ],
)
def test_a_broken_one_stays_as_it_is(markup):
    said = "Whoever saw the first crossing may write to {} before Friday."
    assert between(f"<p>{said.format(markup)}</p>") == [said.format("us")]


@pytest.mark.parametrize(
    "block",
    [
        '<div class="elementor-icon-box-wrapper"><h3>On the island</h3><p>{}</p></div>',
        '<div class="wp-block-uagb-info-box"><h3>On the island</h3><p>{}</p></div>',
        '<div class="wp-block-group is-style-card"><h3>On the island</h3><p>{}</p></div>',
        '<figure class="wp-block-pullquote"><blockquote><p>{}</p></blockquote></figure>',
        '<div class="ce-textpic"><img src="/quay.jpg"><div><p>{}</p></div></div>',
        '<p id="4ad7">{}</p>',
        '<div id="text-77123456ad"><p>{}</p></div>',
        '<p><span class="NormalTextRun CommentStart">{}</span></p>',
        '<div class="adn ads"><div>{}</div></div>',
    ],
)
def test_an_editors_block_is_the_storys_whatever_its_name(block):
    assert SAID in between(block.format(SAID))


@pytest.mark.parametrize("anchor", ["toc1", "Public_comments"])
def test_a_subheading_keeps_its_text_under_any_anchor(anchor):
    assert between(f'<h2><span id="{anchor}">Public comments</span></h2>') == ["Public comments"]


@pytest.mark.parametrize(
    "block",
    [
        f'<div class="w-condition-invisible"><div>{SAID}</div></div>',
        f'<div class="brlbs-cmpnt-content-blocker"><div>{SAID}</div></div>',
        "<p>1,204 total views, 3 views today</p>",
    ],
)
def test_what_a_plugin_hides_or_adds_is_left_out(block):
    assert between(block) == []


def test_an_opening_subheading_in_bare_sections_stays():
    head = "<section><section><strong>On the island</strong></section></section>"
    html = page(f'<div class="story-body">{head}{paragraphs(TEXT)}</div>', dated=False)
    assert read_article(html, URL).body.split("\n") == ["On the island", *TEXT]


def test_a_subtitle_may_be_named_in_two_words():
    head = f'<header><h1>{TITLE}</h1><p class="td-post-sub-title">Evening boats follow</p></header>'
    html = f"<title>{TITLE}</title><article>{head}<div>{paragraphs(TEXT)}</div></article>"
    assert read_article(html, URL).body.split("\n") == ["Evening boats follow", *TEXT]


def read(facts, box="node"):
    story = f'<div class="{box}"><div>{facts}</div><div>{paragraphs(TEXT)}</div></div>'
    return read_article(f"<title>{TITLE}</title><h1>{TITLE}</h1>{story}", "https://a.example/n/4")


@pytest.mark.parametrize("box", ["node node-promoted", "node node--promoted"])
def test_a_story_that_is_promoted_to_the_front_page_keeps_its_facts(box):
    article = read("Submitted by Ann Reed on 6 May 2024", box)
    assert (article.authors, str(article.published_at)) == (["Ann Reed"], "2024-05-06")


def test_a_hidden_time_of_update_is_not_that_of_publication():
    hidden = '<span class="updated rich-snippet-hidden">2024-08-01T10:00:00+00:00</span>'
    assert read(hidden).published_at is None


def test_a_clock_may_have_a_space_after_its_colon():
    assert str(read("发布日期：2024-05-06 09: 30").published_at).startswith("2024-05-06 09:30")


@pytest.mark.parametrize(
    ("facts", "names"),
    [
        ("<p>By Ann Reed</p><p>Last Updated on May 8, 2024 by Tom Okafor</p>", ["Ann Reed"]),
        ("<p>Last Updated on May 8, 2024 by Tom Okafor</p>", []),
        ("原创文章，作者：王明，如若转载，请注明出处", ["王明"]),
    ],
)
def test_who_last_saved_a_story_and_its_reprint_notice_are_no_authors(facts, names):
    assert read(facts).authors == names


def test_an_optimisers_lazy_picture_is_found():
    picture = '<p><img nitro-lazy-src="/2024/quay.jpg" src="data:image/gif;base64,R0"></p>'
    assert around(picture).image_urls == ["https://courier.example/2024/quay.jpg"]


@pytest.mark.parametrize(
    ("facts", "names"),
    [
        ("本报记者：王明", ["王明"]),
        ("全媒体记者/王明 通讯员：李华", ["王明", "李华"]),
        ("采写：王明", ["王明"]),
        ("摄影记者：王明", []),
        ("记者：目前，渡轮每天开几班？", []),
        ("2024-05-06 09:30 来源：海港日报 记者 王明", ["王明"]),
        ("김민수 기자 입력 2024.05.06 09:30", ["김민수"]),
        ("取材・文＝山田花子", ["山田花子"]),
    ],
)
def test_reporters_as_east_asian_newsrooms_credit_them(facts, names):
    assert read(facts).authors == names


@pytest.mark.parametrize(
    "opening",
    ['<div class="callout" data-callout="important">', '<div class="callout callout-info">'],
)
def test_a_callout_keeps_its_title_and_text(opening):
    parts = f'<div class="callout-title">Tides</div><div class="callout-body"><p>{SAID}</p></div>'
    assert between(f"{opening}{parts}</div>") == ["Tides", SAID]


@pytest.mark.parametrize(
    "code",
    [
        '<pre><span style="user-select:none">1</span>make plan\n'
        '<span style="user-select:none">2</span>make ferry</pre>',
        "<pre><table><tr><td>1</td><td>make plan</td></tr>"
        "<tr><td>2</td><td>make ferry</td></tr></table></pre>",
        '<table><tr><td class="nums"><div>1</div><div>2</div></td>'
        "<td><pre>make plan\nmake ferry</pre></td></tr></table>",
    ],
)
def test_code_loses_its_line_numbers(code):
    assert between(code) == ["make plan", "make ferry"]


def test_any_sign_may_link_to_a_subheading():
    assert between('<h2 id="tides">Tides<a href="#tides">⌗</a></h2>') == ["Tides"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<p>本文最后更新于 412 天前，其中的信息可能已经改变。</p>", ""),
        ("<p>김민수 기자 kim@example.org</p>", ""),
        ("", "<p>PDFをご覧いただくには、Adobe Readerが必要です。</p>"),
    ],
)
def test_a_themes_own_first_and_last_lines_are_left_out(before, after):
    text = f'<div class="story-body">{before}{paragraphs(TEXT)}{after}</div>'
    html = page(text, head='<meta name="author" content="김민수">', dated=False)
    assert read_article(html, URL).body.split("\n") == TEXT


def test_a_link_to_a_years_archive_is_no_story():
    rows = "".join(
        f'<li><h3><a href="/blog/2024/ferry-{n}/">{TITLE}, part {n}</a></h3><p>{SAID}</p>'
        f'<p><a href="/blog/{2020 + n}">{2020 + n}</a></p></li>'
        for n in range(5)
    )
    found = discover(f"<ul>{rows}</ul>", "https://a.example/blog/").articles
    assert [link.url[-8:] for link in found] == [f"ferry-{n}/" for n in range(5)]
