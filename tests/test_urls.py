import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.core.markup import decode
from newscrawler.core.urls import absolute_url, ascii_host, clean_url, url_id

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


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("c//d.html", "http://example.org/a//b/c//d.html"),
        ("../c", "http://example.org/a//c"),
        ("//faß.de/", "http://xn--fa-hia.de/"),
        ("..\\..\\..\\news\\1.html", "http://example.org/news/1.html"),
        ("HTTP://Example.org:80/x/../y/%2e%2e/z#top", "http://example.org/z"),
        (" /新闻 1\n.html?q=中 ", "http://example.org/%E6%96%B0%E9%97%BB%201.html?q=%E4%B8%AD"),
        ("https:///other.example", "https://other.example/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
    ],
)
def test_links_resolve_as_in_a_browser(href, url):
    assert absolute_url("http://example.org/a//b/index.html", href) == url


@pytest.mark.parametrize(
    ("url", "released"),
    [
        ("http://faß.de/a", "ba059715c0c8397ea678811fffe53429"),
        ("http://例子.cn/a", "1b46ab6363c16b73849d009eb4ead944"),
    ],
)
def test_an_international_host_keeps_the_id_that_was_released(url, released):
    assert url_id(absolute_url("", url)) == released


def test_a_host_has_the_name_that_its_requests_have():
    assert ascii_host("Faß.de") == "xn--fa-hia.de"


@pytest.mark.parametrize(
    "written",
    ["http://例子.cn/新闻/a b.html?q=中&x='|'", "HTTP://A.org:80/{a}^`[1]?b=<2>", "http://a.org"],
)
def test_resolving_changes_no_id(written):
    assert url_id(absolute_url("", written)) == url_id(written)


@pytest.mark.parametrize(
    ("link", "sent"),
    [
        ('href="/新?c=新闻&amp;d=1#中"', 'href="/新?c=%D0%C2%CE%C5&amp;d=1#中"'),
        ("HREF=/a?c=&#26032;&copy=1 title=新", "HREF=/a?c=%D0%C2&copy=1 title=新"),
        ("onclick=\"location.href = 'a?c=新'\"", "onclick=\"location.href = 'a?c=%D0%C2'\""),
        ('src="a?c=&#54620;"', 'src="a?c=%26%2354620%3B"'),
        ('href="a" title="a?新"', 'href="a" title="a?新"'),
    ],
)
def test_a_query_is_in_the_encoding_of_its_page(link, sent):
    page = "<a {}>a?c=新</a>".format
    assert decode(page(link).encode("gbk"), STORY, "text/html; charset=gb2312") == page(sent)
    assert decode(page(link).encode(), STORY, "text/html; charset=utf-8") == page(link)


PLAIN_PIECES = st.sampled_from(
    [
        *"///.a-_~Z7?=&:%,@#",
        "..",
        "../",
        "%2e",
        "?id=",
        "&a=",
        "&a1=",
        "?utm_a=",
        "&ref=rss",
        "//b.cn/",
    ]
)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.sampled_from(["http://example.org", "https://www.example.org:443", "http://example.org:81"]),
    st.lists(PLAIN_PIECES, max_size=8).map("".join),
)
def test_the_shortcuts_for_plain_urls_change_nothing(origin, rest):
    url = f"{origin}/{rest}"
    # A leading space and a host in capitals mean nothing, and rule the shortcuts out.
    for href in (url, rest):
        assert absolute_url(f"{origin}/a/b?c", href) == absolute_url(f"{origin}/a/b?c", f" {href}")
    shouted = url.replace("example", "EXAMPLE")
    assert clean_url(url) == clean_url(shouted).replace("EXAMPLE", "example")
    assert url_id(url) == url_id(shouted)
