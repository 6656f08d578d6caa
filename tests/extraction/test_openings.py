"""What stands between the headline and the story's first paragraph."""

import pytest

from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, TITLE, URL, page, paragraphs

BODY = f'<div class="story-body">{paragraphs(TEXT)}</div>'
SUBTITLE = "Evening crossings may follow in June"
DESCRIBED = f'<meta name="description" content="{SUBTITLE}">'
POINTS = [
    "The refit cost the council twice its budget",
    "First crossings sold out in minutes",
    "An evening service needs a second crew",
]


def opening(under, head=""):
    """The lines that stay of what stands under the headline."""
    html = page(BODY, head, dated=False).replace("</h1>", f"</h1>{under}")
    lines = read_article(html, URL).body.split("\n")
    assert lines[-len(TEXT) :] == TEXT
    return lines[: -len(TEXT)]


def listed(items, each="<li>{}</li>"):
    return f"<ul>{''.join(each.format(item) for item in items)}</ul>"


@pytest.mark.parametrize(
    "markup", ["<h2>{}</h2>", '<p class="subtitle">{}</p>', '<div class="deck"><p>{}</p></div>']
)
def test_a_short_subtitle(markup):
    assert opening(markup.format(SUBTITLE)) == [SUBTITLE]


def test_an_unmarked_subtitle_is_told_by_the_pages_description():
    under = f'<div class="k1">6 May 2024</div><div class="k2">{SUBTITLE}</div>'
    assert opening(under, DESCRIBED) == [SUBTITLE]
    assert opening(under) == []


@pytest.mark.parametrize(
    "under",
    [
        f"<h2>Transport: {TITLE}</h2>",
        "<h3>发布单位：港务管理处 点击：128</h3>",
        "<h2>Annabel Reed-Okafor Lindqvist</h2>",
        '<h3 class="subtitle">By Ann Reed, harbour correspondent</h3>',
        '<h2><a href="/cranes">Cranes come down on the north quay</a></h2>',
        '<div class="k1"><h3>Have this story read to you</h3><span>4:10</span></div>',
        f'<figure><img src="/a.jpg"><figcaption>{SUBTITLE}</figcaption></figure>',
    ],
)
def test_what_is_no_subtitle(under):
    assert opening(under, DESCRIBED) == []


@pytest.mark.parametrize(
    "markup",
    [
        "{}",
        '<div class="k1"><b>In short</b>{}</div>',
        '<div class="factbox">{}</div>',
        '<aside class="key-points"><h2>Key points</h2>{}</aside>',
    ],
)
def test_key_points(markup):
    assert opening(markup.format(listed(POINTS))) == POINTS


@pytest.mark.parametrize(
    "under",
    [
        listed(["Unlimited access on every device", "Puzzles, podcasts and the weekly magazine"]),
        listed(POINTS, '<li><a href="/other">{}</a></li>'),
        listed(POINTS, '<li><img src="/a.jpg"><figcaption>{}</figcaption></li>'),
        f'<div class="modal">{listed(POINTS)}</div>',
    ],
)
def test_what_are_no_key_points(under):
    assert opening(under) == []


def test_a_lead_that_only_shares_a_phrase_with_the_story():
    lead = "The harbour ferry carried its first passengers safely, though a gale was blowing up."
    assert opening(f'<p class="standfirst">{lead}</p>') == [lead]
    assert opening(f'<p class="standfirst">{TEXT[0][:90]}…</p>') == []


def test_a_subtitle_does_not_cost_a_gallery_its_captions():
    captions = [f"Picture {n} of the day. {text}" for n, text in enumerate(TEXT * 3)]
    figures = "".join(
        f'<figure><img src="/p/{n}.jpg"><figcaption>{text}</figcaption></figure>'
        for n, text in enumerate(captions)
    )
    intro = "Our photographer spent the first day on board, from dawn until dusk. " * 4
    text = f'<div class="story-body"><p>{intro}</p><p>So: {intro}</p></div>'
    subtitle = f"<h2>{SUBTITLE}, once there are hands enough</h2>"
    html = page(text + figures, dated=False).replace("</h1>", f"</h1>{subtitle}")
    assert read_article(html, URL).body.split("\n")[-len(captions) :] == captions
