"""What the readers of stories, lists and pictures share."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from newscrawler import discover
from newscrawler.core.css import MOST_DECLARATIONS, pictures_in_style, read_css
from newscrawler.core.decoration import is_decoration
from newscrawler.core.markup import parse
from newscrawler.core.paging.fields import is_page_field, is_plain_page_field
from newscrawler.core.paging.labels import continues_story
from newscrawler.core.plain_text import tidy, width
from newscrawler.core.visibility import is_hidden
from newscrawler.errors import Refused

SITE = "https://courier.example"
seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def test_tidy_drops_what_shows_nothing_but_keeps_joiners():
    assert tidy(" \ue601 Har\xadbour\n\u200b ferry\0\u3000新\u200b闻 ") == "Harbour ferry 新闻"
    assert tidy("می\u200cرود") == "می\u200cرود"


@seeded
@given(st.text(" \t\n\xa0\xad\u200b\ue000a新"))
def test_tidy_text_has_single_spaces_and_all_its_letters(text):
    result = tidy(text)
    assert result == " ".join(result.split())
    assert result.replace(" ", "") == "".join(filter(str.isalpha, text))


@pytest.mark.parametrize(
    ("text", "expected"), [("“Fähre”", 7), ("паром", 5), ("เรือ", 4), ("渡轮，a", 10), ("の배", 6)]
)
def test_only_east_asian_characters_are_wide(text, expected):
    assert width(text) == expected


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ("hidden", True),
        ('style="color:red; DISPLAY : None"', True),
        ('style="visibility:hidden"', True),
        ('class="box d-none"', True),
        ('class="govuk-visually-hidden"', True),
        ('class="screenReaderText"', True),
        ('style="overflow:hidden"', False),
        ('class="hidden md:block"', False),
        ('class="overflow-hidden not-sr-only md:sr-only screen-reader-friendly"', False),
    ],
)
def test_hidden_elements(attributes, expected):
    element = parse(f"<p {attributes}>", SITE).select_one("p")
    assert is_hidden(element) is expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/i/new.gif", True),
        ("/i/no_thumb.jpg", True),
        ("/i/bullet_2.png", True),
        ("/i/bullet-train.jpg", False),
        ("/i/new_20240506.png", False),
        ("/i/phone-pixel-9.jpg", False),
    ],
)
def test_decoration(path, expected):
    assert is_decoration(SITE + path) is expected


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("background:url(a.jpg", ["a.jpg"]),
        ("*zoom:1;;oops;background:URL('a (1).jpg')!important", ["a (1).jpg"]),
        ("background:-webkit-image-set(url(l.png) 2x, url('s.png') 1x)", ["l.png"]),
        ("background:var(--hero, url(a.jpg))", ["a.jpg"]),
        ("cursor:url(hand.png);/* background:url(a.jpg) */", []),
    ],
)
def test_pictures_in_a_style_attribute(style, expected):
    assert pictures_in_style(style) == expected


def test_css_may_be_nested_to_any_depth():
    assert read_css("a{" * 3000 + "background:" + "f(" * 3000 + "url(a)").pictures == ["a"]


def test_too_much_css_is_refused():
    with pytest.raises(Refused, match="CSS declarations"):
        read_css("a{b:url(c)}" * (MOST_DECLARATIONS + 1))


CSS = [*"{}();:'\"\\, \n", "url(", "image-set(", "background:", "@import ", "2x", "/*", "\\d800 "]


@seeded
@given(st.lists(st.sampled_from(CSS), max_size=30).map("".join))
@example("\\d800 url(")
@example("\\00DFFFurl(")
def test_no_css_costs_the_picture_before_it(rest):
    assert read_css("a{background:url(a.jpg)}" + rest).pictures[0] == "a.jpg"
    assert pictures_in_style("background:url(a.jpg);" + rest)[0] == "a.jpg"


def test_a_story_is_not_continued_by_the_next_post_or_by_more_comments():
    assert all(map(continues_story, ["next »", "»", "nästa sida", "next page: the verdict"]))
    assert not any(map(continues_story, ["next post", "nächster artikel", "下一篇", "«", ""]))
    assert is_page_field("comment_page")
    assert not is_plain_page_field("comment_page")


def test_a_list_is_read_from_json_ld_as_leniently_as_a_story():
    data = '{"@type": "ItemList", "itemListElement": [{"url": "/2024/05/06/ferry-returns"}]};'
    listing = discover(f'<script type="application/LD+JSON">{data}</script>', f"{SITE}/news/")
    assert [link.url for link in listing.articles] == [f"{SITE}/2024/05/06/ferry-returns"]
