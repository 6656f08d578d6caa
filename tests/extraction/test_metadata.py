import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.core.markup import parse
from newscrawler.extraction.metadata import read_metadata
from newscrawler.extraction.page import Page

SITE = "https://example.org"
TITLE = "Ferry returns to the harbour"
seeded = settings(derandomize=True, max_examples=150, deadline=None)


def page(html, path="/story/1234"):
    return Page(parse(f"<title>{TITLE}</title>{html}", SITE + path), SITE + path)


def script(source):
    return f'<script type="application/ld+json">{source}</script>'


def canonical(path, href):
    return read_metadata(page(f'<link rel="canonical" href="{href}">', path)).canonical_url


@pytest.mark.parametrize(
    ("path", "href"),
    [
        ("/story/1234", "/story/1234"),
        ("/about-the-ferry?page=2", "/about-the-ferry"),
        ("/story/1234?share=x", "/story/1234"),
        ("/story/1234/amp/", "/story/1234"),
        ("/ferry/amp/", "/ferry/"),
        ("/ferry?share=x", "/ferry"),
        ("/gn/t20240506_1234_2.htm", "/gn/t20240506_1234.htm"),
        ("/?p=1234", "/2024/05/ferry-returns-to-harbour/"),
        ("/city/1234.html", "/transport/1234.html"),
        ("/story/1234/old-words", "/story/1234"),
        ("/show.php?id=7&cat=3", "/show.php?id=7"),
        ("/wire/abc", "https://other.example/news/ferry-returns-to-harbour"),
    ],
)
def test_a_credible_canonical_url(path, href):
    assert canonical(path, href) == (href if "://" in href else SITE + href)


@pytest.mark.parametrize(
    ("path", "href"),
    [
        ("/story/1234", "/"),
        ("/story/1234", "/index.html"),
        ("/story/1234", "https://other.example/"),
        ("/story/1234", "https://other.example/en/"),
        ("/story/1234", "/story/"),
        ("/story/1234", "/category/city-and-county-news/"),
        ("/story/1234", "/story/1001"),
        ("/story/12", "/story"),
        ("/city-and-county-news/ferry", "/city-and-county-news/"),
        ("/gn/202405/t20240506_1234.htm", "/gn/202405/"),
        ("/info/1011/1234.htm", "/info/1011/"),
        ("/show.php?id=7", "/show.php"),
        ("/show.php?story=ferry", "/show.php"),
        ("/news-and-events-detail.php?id=7", "/news-and-events-detail.php"),
        ("/?p=1234", "/"),
        ("/2024/05/ferry-is-back-today/", "/2023/01/hello-new-readers/"),
        ("/story/1234", "javascript:void(0)"),
        ("/story/1234", "http://[broken"),
    ],
)
def test_a_canonical_url_that_other_stories_may_share_is_ignored(path, href):
    assert canonical(path, href) is None


@pytest.mark.parametrize(
    "html",
    [
        (
            '<meta property="article:tag" content="Ferries">'
            '<meta property="article:tag" content="港口">'
        ),
        f'<meta name="keywords" content="{TITLE}, Ferries，港口, ferries, example.org">',
        script('{"@type": "Article", "keywords": ["Ferries", "港口"]}'),
        (
            f'<a rel="tag">Cloud</a><article><h1>{TITLE}</h1>'
            '<a rel="tag">Ferries</a><a rel="tag">#港口</a>'
        ),
    ],
)
def test_tags(html):
    assert read_metadata(page(html)).tags == ["Ferries", "港口"]


def test_the_base_url():
    assert page("").base_url == f"{SITE}/story/1234"
    assert page('<base href="/static/">').base_url == f"{SITE}/static/"


def test_the_article_node_is_the_pages_own():
    nodes = [
        {"@type": "NewsArticle", "headline": "Other", "url": f"{SITE}/story/9"},
        {
            "@type": ["NewsArticle"],
            "headline": TITLE,
            "mainEntityOfPage": {"@id": f"{SITE}/story/1234"},
        },
    ]
    assert page(script(json.dumps(nodes))).article_node["headline"] == TITLE


def test_broken_json_ld_still_gives_its_plain_fields():
    source = """{"@type": "NewsArticle", "description": "He said "at last"",
        "headline": "Caf\\u00e9",
        "datePublished": "2024-05-06", "author": {"@type": "Person", "name": "Ann Reed"},}"""
    found = read_metadata(page(script(source)))
    assert (str(found.published_at), found.authors) == ("2024-05-06", ["Ann Reed"])


KEYS = [
    "@id",
    "@graph",
    "author",
    "name",
    "headline",
    "datePublished",
    "keywords",
    "publisher",
    "url",
]
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.fixed_dictionaries(
            {"@type": st.just("Article") | inner}, optional=dict.fromkeys(KEYS, inner)
        )
    ),
    max_leaves=12,
)


@seeded
@given(JSON)
def test_json_ld_of_any_shape(value):
    found = read_metadata(page(script(json.dumps(value))))
    assert all(
        isinstance(text, str) and text for text in [found.title, *found.authors, *found.tags]
    )


PARTS = [
    *(
        "<h1>",
        "</h1>",
        "<p>",
        "<br>",
        "<b>",
        "</b>",
        "<td>",
        "<div class=author>",
        "</div>",
        "<a href=/x>",
    ),
    *(
        "<time datetime=2024-05-06>",
        "<time>",
        "<title>",
        "</title>",
        "<i itemprop=author>",
        "\u200b",
    ),
    *(
        "By ",
        "Ann Reed",
        " and ",
        "作者：",
        "来源：",
        "记者 ",
        "王明",
        "（",
        "）",
        "2024-05-06 ",
        "10:20",
    ),
    *(" | ", " - ", "_", "…", ",", TITLE, "The crossing was closed all winter. " * 6),
]


@seeded
@given(st.lists(st.sampled_from(PARTS), max_size=30).map("".join))
def test_any_markup_is_read_and_left_unchanged(html):
    document = parse(html, SITE)
    before = document.html
    assert read_metadata(Page(document, SITE)).title != ""
    assert document.html == before
