"""Each kind of inset, in every mixture of the ways that sites mark up its parts."""

from itertools import product

import pytest

from newscrawler.errors import NotAnArticle
from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, URL, around, between, page, paragraphs

GROUPS = ["Lifeboat Station Supporters Club", "Saltmarsh Civic Society", "North Bank Traders Guild"]
FOLDED = [
    ("Where can I park?", "In the field behind the lifeboat station, free of charge."),
    ("The slipway", "It stays open, except for two weeks in October."),
]
LISTS = [("<ul>{}</ul>", "<li>{}</li>"), ("<ol>{}</ol>", "<li><p>{}</p></li>"), ("{}", "<p>{}</p>")]


def links(shape, address, names):
    outer, item = shape
    items = (f'<a href="{address.format(n)}">{name}</a>' for n, name in enumerate(names))
    return outer.format("".join(map(item.format, items)))


@pytest.mark.parametrize(
    "question",
    [
        "<button>{}</button>",
        '<div onclick="fold(this)">{}</div>',
        '<a href="#">{}</a>',
        '<p><a href="javascript:void(0)">{}</a></p>',
        '<div role="button"><span>{}</span></div>',
        "<h4>{}</h4>",
    ],
)
def test_a_row_of_questions_and_answers(question):
    answers = ["<div hidden><p>{}</p></div>", '<div style="display:none">{}</div>', "<div>{}</div>"]
    for answer, name in product(answers, ["item", "toggle-box"]):
        pair = f'<div class="{name}">{question}{answer}</div>'
        inset = "".join(pair.format(*it) for it in FOLDED)
        assert between(inset) == [text for it in FOLDED for text in it], inset


def test_one_hidden_box_after_a_label_is_no_fold():
    assert FOLDED[0][1] not in between(f"<div><b>Parking</b><p hidden>{FOLDED[0][1]}</p></div>")


@pytest.mark.parametrize(
    "lead_in",
    [
        "<p>The following groups objected</p>",
        "<p><strong>Objectors:</strong></p>",
        "<h3>Who objected</h3>",
    ],
)
def test_links_to_things_stay_and_links_to_stories_go(lead_in):
    for shape, address in product(LISTS, ["https://group{}.example/", "/groups/{}"]):
        inset = lead_in + links(shape, address, GROUPS)
        assert between(inset)[1:] == GROUPS, inset
    for shape in LISTS if "<h3>" in lead_in else ():
        assert between(lead_in + links(shape, "/2024/05/1{}/a-story-of-the-quay/", GROUPS)) == []


def test_links_in_a_block_of_their_own():
    block = f'<div class="list"><p>Who objected</p>{links(LISTS[2], "/groups/{}", GROUPS)}</div>'
    assert between(block) == ["Who objected", *GROUPS]


def test_calls_to_read_or_buy_are_no_things():
    calls = ["Read the full ferry review", "Compare new boat deals"]
    assert between(links(LISTS[2], "/boats/{}", calls)) == []


@pytest.mark.parametrize("name", ["teaser", "latest", "text-widget"])
def test_a_subheading_in_a_wrapper_with_a_vague_name(name):
    assert between(f'<div class="{name}"><h2>Crews gain an hour</h2></div>') == [
        "Crews gain an hour"
    ]


@pytest.mark.parametrize(
    "byline",
    [
        '<ul class="authors"><li><a href="/author/ov">{}</a></li><li><a href="/c">{}</a></li></ul>',
        '<div class="author-card"><div>{}</div><div><a href="/c">{}</a></div></div>',
        '<p class="byline">By {} | <a href="/c">{}</a></p>',
        '<p class="byline">By <a href="/author/ov">{}</a>, <a href="/c">{}</a></p>',
    ],
)
def test_a_control_that_has_the_form_of_a_name(byline):
    for writer, control in product(["Oriel Vantongeren", "Ned Carrow"], ["Full Bio", "Tip Jar"]):
        html = page(byline.format(writer, control) + f"<div>{paragraphs(TEXT)}</div>")
        assert read_article(html, URL).authors == [writer]


def with_last_box(heading, text):
    box = f'<div class="x"><h2>{heading}</h2><p>{text}</p><a href="/go">Go</a></div>'
    return read_article(page(f"<div>{paragraphs(TEXT[:2])}{box}</div>"), URL)


@pytest.mark.parametrize(
    "heading", ["This story is for our supporters", "Members only", "本文为付费内容"]
)
def test_an_unnamed_box_that_says_whom_the_story_is_for(heading):
    article = with_last_box(heading, "Three months cost £3.")
    assert (article.body.split("\n"), article.partial) == (TEXT[:2], "a paywall")


@pytest.mark.parametrize(
    "text",
    ["A season costs £40 a month.", "The lounge is members only, so bring your card with you."],
)
def test_a_last_section_on_prices_or_members_is_the_storys(text):
    article = with_last_box("If you go", text)
    assert (article.body.split("\n")[-1], article.partial) == (text, None)


@pytest.mark.parametrize(
    "player",
    [
        '<div class="player" data-video-url="/v/a.mp4"></div>',
        '<amp-video src="/v/a.mp4"></amp-video>',
        '<p><script>showVideo("/v/a.mp4?e=.mp4")</script></p>',
    ],
)
def test_a_player_that_a_script_has_yet_to_draw(player):
    html = page(f"{player}<p>Watch the harbour ferry return.</p>")
    assert "https://courier.example/v/a.mp4" in read_article(html, URL).body_html


@pytest.mark.parametrize("style", ["color:rgba(0,0,0,0)", "left:-200vw", "font:0/0 a"])
def test_more_ways_to_make_words_unreadable(style):
    inset = f'<p>The old boat has new piles<span style="{style}">stolen</span> under it.</p>'
    assert "stolen" not in around(inset).body


def test_an_undated_name_over_a_few_teasers_is_a_list():
    card = '<article><h2><a href="/2024/05/0{0}/story-{0}/">Cranes come down on quay {0}</a></h2>'
    cards = "".join(f"{card.format(n)}<p>{text}</p></article>" for n, text in enumerate(TEXT))
    html = f"<title>Harbour</title><main><h1>Harbour</h1>{paragraphs([FOLDED[0][1] * 5])}{cards}"
    with pytest.raises(NotAnArticle, match="a list page"):
        read_article(html, "https://courier.example/harbour")


@pytest.mark.parametrize(
    "post",
    [
        '<blockquote><a href="https://social.example/ned/1">{}</a></blockquote>',
        "<aside><blockquote><p>{}</p></blockquote></aside>",
        '<div class="x"><blockquote>{}</blockquote><button>Load the post</button></div>',
    ],
)
def test_the_words_that_a_sentence_leads_in_to(post):
    said = "Thirty years I have tied up at that quay, and I will miss every plank."
    assert between("<p>One skipper wrote:</p>" + post.format(said)) == ["One skipper wrote:", said]


def test_an_appeal_that_comes_between_a_sentence_and_its_quotation():
    appeal = '<div class="promo"><p>We would love you to have the Courier every morning.</p></div>'
    assert between(f"<p>One skipper wrote:</p>{appeal}") == ["One skipper wrote:"]


def test_the_story_goes_on_after_a_pulled_quote():
    rest = f"<blockquote>A difference already</blockquote><div><p>{TEXT[3]}</p></div>"
    html = page(f'<div class="text">{paragraphs(TEXT[:3])}</div>{rest}')
    assert read_article(html, URL).body.split("\n") == TEXT


NOTICE = [
    "城东客运站将于下月一日起迁至新址，原站点同时停止售票，周边三条公交线路随之调整。",
    "新站位于滨河路与兴业大道交叉口，设有十二个发车位，候车厅可同时容纳八百名旅客。",
]


def notice(last):
    html = page(f'<div class="nr">{paragraphs(NOTICE)}{last}</div>', title="城东客运站迁至新址")
    return read_article(html, URL).body.split("\n")[len(NOTICE) :]


@pytest.mark.parametrize("line", ["青禾市交通运输局", "二〇二四年五月十三日"])
def test_a_notices_signature_in_the_editors_own_boxes(line):
    assert notice(f'<div style="text-align:right">{line}</div>') == [line]
    assert notice(f"<section><section>{line}</section></section>") == [line]
    assert notice(f'<div class="ft" style="text-align:right">{line}</div>') == []


@pytest.mark.parametrize(
    "line",
    [
        "（编辑 赵雨）",
        "（实习编辑：赵雨）",
        "【我要纠错】 责任编辑：赵雨",
        "分享到：微信 微博",
        "打印 | 收藏 | 关闭",
    ],
)
def test_chinese_credits_and_controls_that_are_set_as_paragraphs(line):
    assert notice(f"<p>{line}</p>") == []
