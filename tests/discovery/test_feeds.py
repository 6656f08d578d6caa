import json

import pytest

from newscrawler import discover
from newscrawler.errors import Refused

URL = "https://example.org/feeds/city"


def rss(items, channel=""):
    return f"""<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"
        xmlns:atom="http://www.w3.org/2005/Atom"><channel><title>City</title>
        <link>https://example.org/</link>{channel}{items}</channel></rss>"""


def item(inner="", link="https://other.example.com/1"):
    return f"<item><title>Tea &amp; cake</title><link>{link}</link>{inner}</item>"


def facts(body, **options):
    listing = discover(body, URL, **options)
    assert listing.kind == "feed"
    return [
        (it.url, it.title, it.published_at and it.published_at.isoformat())
        for it in listing.articles
    ]


ENTRY = ("https://other.example.com/1", "Tea & cake", "2024-03-05T10:20:00+08:00")
DATED = item("<pubDate>Tue, 05 Mar 2024 10:20:00 +0800</pubDate>")
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="?page=2"/><entry>
    <title type="html">&lt;b>Tea&lt;/b> &amp;amp; cake</title><link rel="replies" href="/c/1"/>
    <link href="//other.example.com/1#top"/><updated>2024-04-01T00:00:00Z</updated>
    <published>2024-03-05T10:20:00+08:00</published></entry></feed>"""
RDF = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">
    {item("<dc:date>2024-03-05T10:20:00+08:00</dc:date>")}</rdf:RDF>"""
JSON = json.dumps(
    {
        "version": "https://jsonfeed.org/version/1.1",
        "next_url": "?page=2",
        "items": [
            dict(zip(("url", "title", "date_published"), ENTRY, strict=True)),
            {"id": "2", "title": "No address"},
            {"url": 3},
            None,
        ],
    }
)


@pytest.mark.parametrize("body", [rss(DATED), ATOM, RDF, JSON])
def test_formats_are_told_by_their_content(body):
    assert facts(body.encode(), content_type="text/html") == [ENTRY]


@pytest.mark.parametrize("body", [ATOM, JSON, rss(DATED, '<atom:link rel="next" href="?page=2"/>')])
def test_next_page(body):
    assert discover(body, URL).next_page == f"{URL}?page=2"


@pytest.mark.parametrize(
    "body",
    [
        '\ufeff\n\n<?xml version="1.0"?><!-- <html> -->' + rss(DATED),
        "<br />\n<b>Warning</b>: no such file in <b>feed.php</b><br />\n" + rss(DATED),
        rss(DATED.replace("&amp;", "&")),
        rss(DATED, "<description>a\x0bb&nbsp;<br></description>"),
        rss(DATED).removesuffix("</channel></rss>"),
        rss(DATED + DATED + "<item><title>No link</title><guid>1234</guid></item>"),
        rss(DATED.replace("link>", "guid>")),
        rss(DATED.replace("</item>", "<media_content>x</media_content></item>")),
    ],
)
def test_broken_feeds(body):
    assert facts(body.encode()) == [ENTRY]


@pytest.mark.parametrize("flaw", ["", "<description><br></description>"])
@pytest.mark.parametrize("written", ["{}", "<![CDATA[{}]]>"])
@pytest.mark.parametrize("ampersand", ["&", "&amp;"])
def test_ampersands_in_links(written, ampersand, flaw):
    url = "https://example.org/s?a=1&copy=2&id=3"
    assert facts(rss(item(link=written.format(url.replace("&", ampersand))), flaw))[0][0] == url


@pytest.mark.parametrize(
    ("declared", "encoding"), [("gb2312", "gbk"), ("big5", "big5"), ("utf-16", "utf-16")]
)
def test_encodings(declared, encoding):
    feed = f'<?xml version="1.0" encoding="{declared}"?>' + rss(item()).replace(
        "Tea &amp; cake", "今日的新聞"
    )
    assert facts(feed.encode(encoding))[0][1] == "今日的新聞"


@pytest.mark.parametrize(
    "inner",
    [
        '<media:thumbnail url="/p.jpg"/>',
        '<media:content url="/film.mp4" type="video/mp4"/><media:content url="/p.jpg"/>',
        '<enclosure url="https://other.example.com/p.jpg" type="image/jpeg"/>',
        '<description><![CDATA[<img src="/t.gif" width="1"><img src="/p.jpg">]]></description>',
    ],
)
def test_thumbnails(inner):
    assert (
        discover(rss(item(inner)), URL).articles[0].image_url == "https://other.example.com/p.jpg"
    )


@pytest.mark.parametrize("body", ['{"error": "not found"}', '{"items": [', "[1, 2]"])
def test_other_json_is_refused(body):
    with pytest.raises(Refused, match="not a page, feed or sitemap"):
        discover(body, URL)


def test_only_an_alternate_link_to_a_page_is_the_story():
    links = '<link rel="alternate" type="application/json" href="/1.json"/><link href="/1"/>'
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{links}</entry></feed>'
    assert [url for url, *_ in facts(feed)] == ["https://example.org/1"]


def test_a_guid_is_an_address_unless_it_says_otherwise():
    marks = ("", ' isPermaLink="true"', ' isPermaLink="false"')
    items = (item(f"<guid{it}>https://a.example/{n}</guid>", "") for n, it in enumerate(marks))
    assert [url[-1] for url, *_ in facts(rss("".join(items)))] == ["0", "1"]


@pytest.mark.parametrize(
    ("base", "link", "url"),
    [
        (
            "https://a.example/news/",
            "a//b.html?to=x//y",
            "https://a.example/news/a//b.html?to=x//y",
        ),
        ("https://a.example/news//", "b.html", "https://a.example/news//b.html"),
        ("https://a.example/news/", "//b.example/c//d", "https://b.example/c//d"),
    ],
)
def test_a_link_under_a_base_is_resolved_as_in_a_browser(base, link, url):
    entry = f'<entry><title>Ferry returns</title><link href="{link}"/></entry>'
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{base}">{entry}</feed>'
    assert [it.url for it in discover(feed, "https://a.example/feed").articles] == [url]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Tips&amp;notes on R&amp;D", "Tips&notes on R&D"),
        ("It&amp;#8217;s&amp;nbsptea &amp;amp; cake", "It’s tea & cake"),
    ],
)
def test_a_title_loses_its_escapes_and_keeps_its_ampersands(written, title):
    assert facts(rss(item().replace("Tea &amp; cake", written)))[0][1] == title


def test_markup_in_cdata_keeps_its_own_escapes():
    markup = "<p>Write &amp;lt; for the sign.</p>"
    feed = rss(item(f"<description><![CDATA[{markup}]]></description>"))
    assert discover(feed, URL).articles[0].html == markup


@pytest.mark.parametrize("channel", ["", "<language>en-us</language>"])
def test_a_feeds_headlines_tell_whose_clock_it_keeps(channel):
    def time_under(title):
        entry = item("<pubDate>Tue, 05 Mar 2024 10:20:00 CST</pubDate>")
        return facts(rss(entry.replace("Tea &amp; cake", title), channel))[0][2]

    assert time_under("市图书馆新馆今日起向读者开放") == "2024-03-05T10:20:00+08:00"
    assert time_under("The library opens") == "2024-03-05T10:20:00-06:00"
