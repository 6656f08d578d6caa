import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.core.urls import absolute_url, clean_url, url_id

STORY = "http://example.org/news/a?id=7&p=2"


@pytest.mark.parametrize(
    "other",
    [
        "https://www.EXAMPLE.org:443/news/a?p=2&id=7#comments",
        "http://example.org/news/%61?id=7&utm_source=x&p=2&fbclid=1&spm=a.b",
        "http://example.org/news/a;jsessionid=0A1B?id=7&p=2&ref=rss&from=timeline",
    ],
)
def test_spellings_of_one_page_share_an_id(other):
    assert url_id(other) == url_id(STORY)


@pytest.mark.parametrize(
    "other",
    [
        "http://example.org/news/a?id=8&p=2",
        "http://example.org/news/A?id=7&p=2",
        "http://example.org:8080/news/a?id=7&p=2",
        "http://example.org/news/a?id=7&p=2&ref=4411",
        "http://example.org/news/a?id=7&p=2&source=reuters",
    ],
)
def test_other_pages_do_not(other):
    assert url_id(other) != url_id(STORY)


def test_cleaning_leaves_the_rest_as_written():
    assert (
        clean_url("http://a.cn/s?q=%D6%D0&utm_medium=rss&b&a=#x") == "http://a.cn/s?q=%D6%D0&b&a="
    )


@pytest.mark.parametrize(
    "href", ["javascript:go(2)", "file:///etc/hosts", "http://[", "//a:b/", None]
)
def test_only_web_links_resolve(href):
    assert absolute_url("http://example.org/", href) is None


PIECES = st.sampled_from(
    ["http://", "//", "[", "]", ":", "@", "%", "?", "&", "#", ".", "utm_a=1", "\ud83d"]
)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(PIECES | st.text(max_size=3), max_size=8))
def test_whatever_resolves_has_a_stable_id(pieces):
    if url := absolute_url("http://example.org/a/", "".join(pieces)):
        assert clean_url(clean_url(url)) == clean_url(url)
        assert url_id(clean_url(url)) == url_id(url)
        assert url.encode()
