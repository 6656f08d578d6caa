"""A page that gives its story a section of its own is read only there, with nothing lost."""

import pytest

from newscrawler.core.markup import parse
from newscrawler.errors import NotAnArticle
from newscrawler.extraction import read_article
from newscrawler.extraction.body.layout import lay_out

URL = "https://courier.example/ferry/"
TITLE = "Harbour ferry returns after two years"
HEAD = f'<title>{TITLE}</title><meta property="article:published_time" content="2024-05-06">'
TEXT = [
    f"On day {day} the harbour ferry carried more passengers than the council had expected, and"
    " the queue ran the whole length of the north quay."
    for day in range(1, 25)
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(inside, after=""):
    return f"{HEAD}<div>Weather</div><article><h1>{TITLE}</h1>{paragraphs(inside)}</article>{after}"


def test_what_stands_around_the_section_is_passed_over():
    document = parse(page(TEXT, "<div>Crossword</div>"), URL)
    layout = lay_out(document, document.select_one("h1"), story_only=True)
    assert [line.text for line in layout.lines] == [TITLE, *TEXT]


def test_a_story_is_found_outside_a_section_that_holds_only_its_opening():
    html = page(TEXT[:1], f"<div>{paragraphs(TEXT[1:])}</div>")
    assert read_article(html, URL).body.endswith("\n".join(TEXT[1:]))


@pytest.mark.parametrize("label", ["2", "Next »", "Nächste Seite", "下一页"])
def test_a_pager_under_the_section_is_followed(label):
    html = page(TEXT, f'<div><a href="/city/">City</a></div><div><a href="2/">{label}</a></div>')
    assert read_article(html, URL).next_page == f"{URL}2/"


def test_a_pager_under_comments_is_not_followed():
    comments = f'<div id="comments">{paragraphs(["Good.", "At last.", "Too dear."])}</div>'
    html = page(TEXT, f'{comments}<div><a href="?page=2">2</a></div>')
    assert read_article(html, URL).next_page is None


def test_a_front_page_of_whole_posts_is_still_a_list():
    posts = "".join(
        f'<article><h1><a href="/{n}/">{TITLE} {n}</a></h1>{paragraphs(texts)}</article>'
        for n, texts in enumerate([TEXT[:15], TEXT[15:18], TEXT[18:21], TEXT[21:]])
    )
    with pytest.raises(NotAnArticle, match="list"):
        read_article(HEAD + posts, "https://courier.example/")


@pytest.mark.parametrize(
    "nest", ["<b><div><i></b>", "<a><table><td>", "<font><p>", "<span>", "<b>"]
)
def test_misnested_markup_does_not_exhaust_the_stack(nest):
    document = parse(nest * 1500 + "ferry", URL)
    assert [line.text for line in lay_out(document).lines] == ["ferry"]
