"""Pages whose markup does not say what its parts are."""

import pytest

from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, TITLE, URL, between, page, paragraphs

MORE = [
    f"On day {number} of the service the queue reached the fish market, and stewards were sent"
    " to hand out water and timetables to those who waited."
    for number in range(12)
]


def lines(main):
    return read_article(page(main, dated=False), URL).body.split("\n")


def test_paragraphs_with_a_wrapper_less_than_the_others():
    text = f'<div class="a"><div class="b">{paragraphs(MORE)}</div></div>'
    last = ["Tickets", "Fares stay as they were"]
    assert lines(f'<div class="c">{text}{paragraphs([TEXT[0], *last])}</div>')[-2:] == last


def test_a_short_last_part_in_a_wrapper_of_its_own():
    picture = "<figure><img src=a.jpg><figcaption>" + "<p>The quay</p>" * 4 + "</figure>"
    first = f'<div class="a"><div>{paragraphs(MORE)}{picture}</div></div>'
    last = f'<div class="b"><div>{paragraphs(TEXT[:1])}</div></div>'
    assert lines(f'<div class="c">{first}{last}</div>') == [*MORE, TEXT[0]]


def test_each_paragraph_in_a_wrapper_with_a_name_of_its_own():
    text = [*MORE, "We asked what you thought of it, and most of you were glad.", TEXT[0]]
    cells = (f'<div class="x{chr(97 + at)}"><p>{it}</p></div>' for at, it in enumerate(text))
    assert lines(f"<div>{''.join(cells)}</div>") == text


def test_we_and_you_in_a_quotation_are_not_the_sites():
    last = 'The skipper was brief: "We kept our word, and you have your ferry."'
    assert lines(f"<div>{paragraphs(MORE)}<div><p>{last}</p></div></div>")[-1] == last


def test_short_lines_in_a_story_that_is_typed_in_divs():
    text = "".join(f"<div>{it}</div>" for it in TEXT)
    last = "<div><div>Harbour Office</div><div>Quay 4</div></div>"
    assert lines(f'<div class="story-body">{text}{last}</div>')[-2:] == ["Harbour Office", "Quay 4"]


@pytest.mark.parametrize("heading", ["<div>12 Comments</div>", "<h3>Komentarze (12)</h3>"])
def test_comments_are_known_by_their_heading(heading):
    said = [
        f"Reader {at} thinks that it was high time, and is glad of it. " * 6 for at in range(30)
    ]
    story = [*TEXT, *MORE[:3]]
    assert lines(f"<div>{paragraphs(story)}</div><div>{heading}{paragraphs(said)}</div>") == story


def test_a_heading_of_comments_ends_a_short_story():
    said = paragraphs(it * 3 for it in MORE)
    html = f"<div>{paragraphs(TEXT[:3])}</div><div><h2>12 comments on “Ferry”</h2>{said}</div>"
    assert lines(html) == TEXT[:3]


def test_a_subheading_like_the_others_opens_no_comments():
    parts = {"The refit": MORE[:8], "Comments": TEXT}
    html = "".join(f"<div><h2>{name}</h2>{paragraphs(it)}</div>" for name, it in parts.items())
    assert lines(html)[-4:] == TEXT


def test_a_long_text_far_under_a_short_story_and_off_its_subject():
    terms = "Whoever goes on agrees that data are kept and shared, as these terms set out. " * 9
    menu = "".join(f'<li><a href="/{at}">Desk {at}</a></li>' for at in range(30))
    html = f"""<title>{TITLE}</title><div><h1>{TITLE}</h1>{paragraphs(TEXT[:2])}</div>
        <ul>{menu}</ul><section>{paragraphs(f"{terms}Clause {at}." for at in range(5))}</section>"""
    assert read_article(html, URL).body.split("\n") == TEXT[:2]


@pytest.mark.parametrize("tag", ["div", "h4"])
def test_a_count_of_comments_under_the_lead_does_not_end_the_story(tag):
    lead = " ".join(TEXT)
    html = f"<p>{lead}</p><{tag}>12 comments</{tag}><div>{paragraphs(MORE)}</div>"
    assert [line for line in lines(html) if line != "12 comments"] == [lead, *MORE]


@pytest.mark.parametrize(
    "last",
    [
        '<p>Topics <a href="/topic/sea">Sea</a> <a href="/topic/town">Town</a></p>',
        "<p>This post has affiliate links.</p>",
    ],
)
def test_the_sites_last_line(last):
    assert lines(f"<div>{paragraphs(MORE)}{last}</div>") == MORE


def test_a_date_between_the_lead_and_the_text():
    top = f"<div><div>{TEXT[0]}</div><div>06.05.2024</div></div>"
    assert lines(f"<div>{top}{paragraphs(MORE)}</div>") == [TEXT[0], *MORE]


def test_an_adverts_label_of_two_parts():
    assert between("<p>Advertisement - story continues below</p>") == []


def test_paragraphs_with_a_picture_are_no_caption():
    steps = ["First, buy a ticket.", "Then join the queue.", "Mind the gap.", "Take a seat."]
    assert between(f'<div class="x"><img src="/a.jpg">{paragraphs(steps)}</div>') == steps


def test_the_items_of_a_story_that_link_to_shops_are_no_teasers():
    items = [
        (f"The Quayside Raincoat Number {at}", f"It kept us dry for {at} days on the open deck.")
        for at in "234"
    ]
    boxes = (
        f'<section><h2><a href="https://shop.example/">{name}</a></h2><div>{verdict}</div></section>'
        for name, verdict in items
    )
    assert between("".join(boxes)) == [line for item in items for line in item]


def test_the_buttons_of_a_menu_make_no_wall_of_a_short_post():
    menu = '<nav><a class="button" href="#">Close</a><a class="button" href="#menu">Menu</a></nav>'
    html = f"""<title>Frost</title>{menu}<header><h1>Frost</h1>6 May 2024</header>
        <article>{paragraphs(TEXT[:2])}</article>"""
    url = "https://courier.example/cold-morning-notes"
    assert read_article(html, url).body.split("\n") == TEXT[:2]


LONG_NAME = 'By <a href="/writer/7">Ann Reed, of the Harbour Press Agency</a>'
ROW = '<nav><a href="/tag/sea">Sea</a> <a href="/tag/town">Town</a></nav>'


@pytest.mark.parametrize(
    ("after", "tags"),
    [
        (ROW.replace("nav", "div"), ["Sea", "Town"]),
        (ROW.replace("<nav", '<nav class="article-tags"'), ["Sea", "Town"]),
        (ROW, []),
        (f"<div><h3>All tags</h3>{ROW.replace('nav', 'div')}</div>", []),
    ],
)
def test_tags_at_the_foot_of_a_text_that_stands_apart_from_its_headline(after, tags):
    html = f"<title>{TITLE}</title><div><h1>{TITLE}</h1></div><div>{paragraphs(TEXT)}</div>{after}"
    assert read_article(html, URL).tags == tags


def test_a_sidebars_cloud_in_the_storys_box_is_not_its_tags():
    items = (
        f'<li><span><a href="/tags/{it}/">{it}</a></span></li>' for it in ("ice", "rain", "sun")
    )
    side = f'<div class="sidebar"><ul>{"".join(items)}</ul></div>'
    story = f"<h1>{TITLE}</h1>{side}<div>{paragraphs(TEXT)}</div>"
    for foot, tags in (("", []), (ROW.replace("nav", "div"), ["Sea", "Town"])):
        assert read_article(f"<title>{TITLE}</title><div>{story}{foot}</div>", URL).tags == tags


def test_a_sidebar_that_only_its_id_names_has_no_tags_of_the_story():
    side = '<div id="sidebar"><ul><li><a rel="tag" href="/tag/sea">Sea</a></ul></div>'
    story = f"<div><article><h1>{TITLE}</h1>{paragraphs(TEXT)}</article></div>"
    assert read_article(f"<title>{TITLE}</title><div>{side}{story}</div>", URL).tags == []


@pytest.mark.parametrize(
    ("under", "after", "day"),
    [
        ('<div class="text-caption">6 May 2024</div>', "", "2024-05-06"),
        ('<span class="date updated"><a href="/2024/05/">6 May 2024</a></span>', "", "2024-05-06"),
        (f"<p>Town</p><ul><li>{LONG_NAME}</li><li>6 May 2024</li></ul>", "", "2024-05-06"),
        ("", '<p><a href="/notes">Our notes of 4 March 2021</a></p>', "None"),
    ],
)
def test_a_date_by_its_surroundings(under, after, day):
    html = page(f"{under}<div>{paragraphs(TEXT)}</div>{after}", dated=False)
    assert str(read_article(html, "https://courier.example/ferry").published_at) == day


@pytest.mark.parametrize(("top", "is_shown"), [("", True), ("<h1>Town desk</h1>", False)])
def test_an_h2_is_the_headline_of_a_page_without_an_h1(top, is_shown):
    shown = "At last, the harbour ferry is back after two long years"
    html = f"""<meta property="og:title" content="{TITLE}">{top}
        <div><h2>{shown}</h2>{paragraphs(TEXT)}</div>"""
    assert read_article(html, URL).title == (shown if is_shown else TITLE)
