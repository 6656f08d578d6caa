"""The site's own words in a story's box, where no name marks them."""

import pytest

from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, URL, between, page, paragraphs


def body(before="", after=""):
    html = page(f'<div class="story-body">{before}{paragraphs(TEXT)}{after}</div>', dated=False)
    return read_article(html, URL).body.split("\n")


@pytest.mark.parametrize(
    "inset",
    [
        "<div><p>You have two stories left before you need a free account.</p></div>",
        "<div><h3>Members only</h3><p>Read the rest when you subscribe today.</p></div>",
        "<div>Hat Ihnen der Artikel geholfen? Dann stimmen Sie ab.</div>",
        '<div class="k2"><h4>Font size</h4><ul><li>smaller</li><li>larger</li></ul></div>',
    ],
)
def test_a_box_that_asks_something_of_the_reader_is_left_out(inset):
    assert between(inset) == []


@pytest.mark.parametrize(
    "told",
    [
        "“You have to sign in before boarding,” runs the sign at the gate.",
        "You can register for the opening crossing at the ticket office until Friday.",
        "We have corrected this article, which gave the wrong year for the refit.",
        "In this article you will learn what the new timetable means for commuters.",
        "The captain said that you must log in a day ahead for the first crossing.",
        "If you look north from the upper deck, you can see the old cranes being taken down.",
    ],
)
def test_a_paragraph_in_a_box_of_its_own_may_speak_to_the_reader(told):
    assert between(f"<div><p>{told}</p></div>") == [told]


def test_an_appeal_at_the_end_takes_its_heading_with_it():
    appeal = """<div class="k4"><img src="/heart.png"><div><h4>One last thing before you go.</h4>
        </div><div><p>We keep our reporting free for you, and we can only go on doing so with a
        little help from readers like you.</p><p>It takes a minute.</p><p>Every sum counts.</p>
        <p>Thank you from all of us.</p></div></div>"""
    assert body(after=appeal) == TEXT


@pytest.mark.parametrize(
    "closing",
    [
        "<p>Foto(s): Archiv der Stadt</p>",
        "<p>If you enjoyed this story, pass it on to a friend.</p>",
        "<p>Hat Ihnen der Beitrag gefallen? Dann werden Sie Mitglied.</p>",
        '<p>This text is under a <a href="https://creativecommons.org/licenses/by/4.0/">CC BY</a>'
        " licence, and its pictures are not.</p>",
        "<p>Our coverage of the harbour goes on in the live blog:</p><div><div>From the quay and"
        ' the two banks, all through the day</div><h3><a href="/live">Harbour live: every crossing'
        "</a></h3></div>",
    ],
)
def test_what_the_site_closes_with_is_left_out(closing):
    assert body(after=closing) == TEXT


@pytest.mark.parametrize(
    ("last", "stays"),
    [
        ("Ann Reed is a writer on ports and shipping, who lives on the south bank.", False),
        ("Ann Reed is managing editor of the paper, and lives on the south bank.", False),
        ("Ann Reed is standing for the harbour board in the election next May.", True),
        ("Ann Reed crossed on the first boat, and found the tea as weak as ever.", True),
        ("Tom Okafor is the only skipper who still knows the old channel by heart.", True),
    ],
)
def test_a_closing_note_on_the_writer_is_left_out(last, stays):
    text = f'<div class="story-body">{paragraphs([*TEXT, last])}</div>'
    html = page(text, head='<meta name="author" content="Ann Reed">')
    assert read_article(html, URL).body.split("\n") == TEXT + [last] * stays


def test_a_last_line_that_leads_to_a_picture_stays():
    said = "This is how the quay looked at dawn:"
    assert body(after=f'<p>{said}</p><p><img src="/quay.jpg"></p>') == [*TEXT, said]


@pytest.mark.parametrize(
    "opening",
    [
        "<div><p>Ann Reed</p><p>North Quay</p><div>06/05/2024 a las 15:10h.</div></div>",
        "<p>Estimated reading time: 4 minutes</p>",
        "<p>3 MIN. READ</p>",
        "<p>The Harbour Courier | 06.05.2024 at 09:00 • Updated on 07.05.2024 at 18:30 |"
        " By Ann Reed (with Tom Okafor and Beatrice van der Meulen)</p>",
        '<form><p class="description">This story can be yours for less than one euro.</p>'
        "<button>Buy</button></form>",
    ],
)
def test_what_the_site_opens_with_is_left_out(opening):
    assert body(before=opening) == TEXT


@pytest.mark.parametrize(
    ("line", "stays"),
    [
        ('[gallery ids="4,9" size="large"]', False),
        ("[/vc_column][/vc_row]", False),
        ('<code>[gallery ids="4,9"]</code>', True),
        ("[laughs]", True),
        ("[speaks in German]", True),
    ],
)
def test_a_shortcode_that_was_left_raw_is_no_text(line, stays):
    assert len(between(f"<p>{line}</p>")) == stays
