"""What a linked style sheet hides for good is left out. What a reader can get to see is kept."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler import extract_article
from newscrawler.core.css import visibility_rules
from newscrawler.core.sheet_keys import sheet_key
from newscrawler.errors import Refused
from tests.support.sites import story_page

URL = "https://example.org/news/ferry"
SHEET = "https://example.org/site.css"
LINK = '<link rel="stylesheet" href="/site.css?ver=3">'
WORDS = "The crew went home."
SPAN = f'<p>The old boat is sound again. <span class="k">{WORDS}</span></p>'
BLOCK = f'<p class="k">{WORDS}</p>'
HIDE = ".k{display:none}"


def read(markup, sheets=None, head=LINK):
    page = story_page("The ferry is back", head).body.decode()
    return extract_article(page.replace("</p>", f"</p>{markup}", 1), URL, sheets=sheets)


@pytest.mark.parametrize(
    ("css", "markup"),
    [
        (HIDE, SPAN),
        (HIDE, BLOCK),
        (HIDE, f'<p><span class="k">{WORDS}</span>The old boat is sound again.</p>'),
        ("span,p{display:inline}\narticle  p>.k,\n.j { display : none !important }", SPAN),
        (".k{DISPLAY: none}", SPAN),
        (".k{position:absolute;left:-9999px}", SPAN),
        (".k{visibility:hidden;display:block} p:hover .k{visibility:visible}", SPAN),
        (".k::after{display:block} .menu span{display:block}" + HIDE, SPAN),
        ("#k7{font-size:0}", SPAN.replace('class="k"', 'id="k7"')),
    ],
)
def test_hidden(css, markup):
    assert WORDS in read(markup).body
    for sheet in (css, visibility_rules(css)):
        article = read(markup, {SHEET: sheet})
        assert WORDS not in article.body + article.body_html
        assert article.hidden_by


@pytest.mark.parametrize(
    "css",
    [
        '/* } */ .a::before{content:"{"} .b\\"{color:red}' + HIDE,
        f"@layer base{{{HIDE}}}",
        f"@media screen{{{HIDE}}}",
        "article{color:red;.k{display:none}}",
    ],
)
def test_rules_that_take_a_parser(css):
    assert WORDS not in read(SPAN, {SHEET: visibility_rules(css)}).body


@pytest.mark.parametrize(
    ("css", "markup"),
    [
        (f"@media print{{{HIDE}}}", SPAN),
        (f"@media screen and (max-width:40em){{{HIDE}}}", SPAN),
        (f"@supports not (display:grid){{{HIDE}}}", SPAN),
        (f"/* {HIDE} */", SPAN),
        (HIDE + "@media (min-width:40em){.k{display:inline}}", SPAN),
        (HIDE + "article .k{display:inline}", SPAN),
        (HIDE + ".k.x7{display:inline}", SPAN),
        (HIDE + ".k:target{display:inline}", SPAN),
        (HIDE + ":is(.j,.k):not(.a,.b){display:inline}", SPAN),
        (HIDE + "article.is-open > *{display:block}", BLOCK),
        (HIDE + "ARTICLE P { DISPLAY: block }", BLOCK),
        (HIDE + "article p{display:block}", BLOCK),
        (HIDE + ".j{display:inline}", SPAN.replace('"k"', '"k j"')),
        (HIDE, SPAN.replace('"k"', '"k md:inline"')),
        (HIDE, SPAN.replace('"k"', '"k" style="display:inline"')),
        (".k{backface-visibility:hidden;--x-display:none}", SPAN),
        (".k::before{display:none} .k:empty{display:none} .kk{display:none}", SPAN),
        (".k{opacity:0}", SPAN),
        (".k{visibility:hidden}", BLOCK),
        (".k{height:0;overflow:hidden} .x7 .k{height:auto}", BLOCK),
        (".k{color:transparent} .k:hover{color:inherit}", SPAN),
        (".k{color:transparent} .j{background-clip:text}", SPAN.replace('"k"', '"k j"')),
        (".no-js .k{display:none}", f'<div class="no-js">{SPAN}</div>'),
        (".moreText{display:none}", SPAN.replace('"k"', '"moreText"')),
        (HIDE, SPAN.replace("again.", "again…")),
        (HIDE, SPAN + "<button>Go on</button>"),
        (HIDE, SPAN.replace("</p>", '<a href="/ferry?all">Read more</a></p>')),
        (HIDE, SPAN + "<script>$('.k').show()</script>"),
        (
            HIDE,
            SPAN.replace('"k"', '"k" id="t2"')
            + '<p>See below.</p><p>Or <a href="#t2">here</a>.</p>',
        ),
        (HIDE, BLOCK + f'<p class="k">{"It was a long day on the water. " * 5}</p>'),
    ],
)
def test_seen(css, markup):
    assert WORDS in read(markup, {SHEET: visibility_rules(css)}).body


def test_a_nested_rule_shows_it_again():
    css = ".k{display:none;@media (width>=48rem){display:inline}}"
    assert WORDS in read(SPAN, {SHEET: visibility_rules(css)}).body


@pytest.mark.parametrize(
    "head",
    [
        LINK.replace(">", ' media="print">'),
        LINK.replace(">", ' media="(max-width: 40em)">'),
        LINK.replace("stylesheet", "alternate stylesheet"),
        f"<noscript>{LINK}</noscript>",
        LINK + "<noscript><style>.k{display:inline}</style></noscript>",
        LINK + '<link rel="stylesheet" href="/wide.css" media="(min-width: 40em)">',
        LINK + '<link rel="stylesheet" href="/failed.css">',
        "<style>@import url(/site.css) print;</style>",
    ],
)
def test_sheets_that_do_not_hold_for_all(head):
    others = {
        "https://example.org/wide.css": ".k{display:inline}",
        "https://example.org/failed.css": None,
    }
    assert WORDS in read(SPAN, {SHEET: HIDE} | others, head).body


def test_sheets_are_named_only_where_they_can_matter():
    assert read(SPAN).sheet_urls == [f"{SHEET}?ver=3"]
    assert read("<p>The old boat is <em>sound</em> again.</p>").sheet_urls == []
    assert read(f"</article><footer>{SPAN}</footer><article>").sheet_urls == []


def test_one_sheet_under_many_versions():
    assert sheet_key("http://a.org/s.css?x=1") == sheet_key("https://a.org/s.css?8f3a")
    assert sheet_key("https://a.org/load?m=a&ver=1") == sheet_key("https://a.org/load?m=a&ver=2")
    assert sheet_key("https://a.org/load?m=a") != sheet_key("https://a.org/load?m=b")


def test_little_is_kept_of_a_large_sheet():
    filler = "".join(f".m{n}{{margin:{n}px;color:red}}" for n in range(2000))
    assert visibility_rules(filler + HIDE) == HIDE


@pytest.mark.parametrize("opening", ["a{display:none;", "a,b{display:none;"])
def test_a_sheet_that_is_nested_without_end(opening):
    with pytest.raises(Refused):
        visibility_rules(opening * 2000)


PIECES = [*"{};,:()\"'\\>& \n", "/*", "*/", ".j", "p", "display:none", "@media print", "color:red"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_no_sheet_takes_text_whose_class_it_does_not_name(css):
    try:
        kept = visibility_rules(css)
    except Refused:
        kept = None
    for sheet in (css, kept):
        assert WORDS in read(SPAN, {SHEET: sheet}).body


RULES = [HIDE, ".k{display:inline}", "p .k{font-size:0}", ".j{display:none}", "p{margin:0}"]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(RULES), st.booleans()), max_size=4))
def test_what_is_kept_of_a_sheet_hides_what_the_sheet_does(rules):
    css = "".join(f"@media print{{{rule}}}" if is_nested else rule for rule, is_nested in rules)
    assert read(SPAN, {SHEET: visibility_rules(css)}).body == read(SPAN, {SHEET: css}).body
