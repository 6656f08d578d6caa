# One sample of markup a line reads better than a wrapped one.
# ruff: noqa: E501

import contextlib
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler import discover
from newscrawler.core.urls import url_id
from newscrawler.errors import Refused
from tests.discovery.samples import ROW, SITE, page, read, rows

MB = 1024 * 1024
TOO_MUCH = {
    "gzip bomb": (lambda: gzip.compress(b"<urlset>") + gzip.compress(b" " * MB) * 400, "50 MB"),
    "large page": (lambda: b"<html>" + b"x" * 11 * MB, "10 MB"),
    "large feed": (lambda: b"<rss>" + b"x" * 11 * MB, "10 MB"),
    "many tags": (lambda: b"<div>" * 500_000, "elements"),
    "deep page": (lambda: b"<div>" * 5_000, "nested"),
    "deep feed": (lambda: b"<rss>" + b"<x>" * 500_000, "tags"),
    "tag sitemap": (lambda: b"<urlset>" + b"<x>" * 5_000_000, "tags"),
    "deep JSON": (lambda: b"[" * 100_000, "JSON"),
    "long sitemap": (lambda: b"https://example.org/1\n" * 200_001, "entries"),
    "PDF": (lambda: b"%PDF-1.7\n<html>", "not a page"),
    "PNG": (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a page"),
    "video": (lambda: b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(range(256)), "not a page"),
    "SVG": (lambda: b'<svg xmlns="http://www.w3.org/2000/svg"><g/></svg>', "not a page"),
    "plain text": (lambda: b"Too many requests", "not a page"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_refusals(name):
    make, reason = TOO_MUCH[name]
    with pytest.raises(Refused, match=reason):
        discover(make(), SITE)


def test_a_sitemap_may_be_larger_than_a_page():
    entry = "<url><loc>https://example.org/{}</loc><x>" + "y" * 20_000 + "</x></url>"
    body = f"<urlset>{''.join(map(entry.format, range(600)))}</urlset>".encode()
    assert len(body) > 10 * MB
    assert len(discover(body, SITE).articles) == 600


def test_a_long_list_is_read_whole():
    assert len(read(page(f"<ul>{rows(3000)}</ul>")).articles) == 3000


@pytest.mark.parametrize(
    "document",
    [
        "<rss><channel><item><link>https://example.org/1</link><title>{}</title></item></channel></rss>",
        "<urlset><url><loc>https://example.org/1</loc><news><title>{}</title></news></url></urlset>",
    ],
)
def test_entities_are_neither_expanded_nor_fetched(document, tmp_path):
    local = tmp_path / "local.txt"
    local.write_text("fetched")
    doctype = f'<!DOCTYPE x [<!ENTITY a "<p>expanded</p>"><!ENTITY b SYSTEM "{local.as_uri()}">]>'
    [link] = discover(doctype + document.format("&a; &b;"), SITE).articles
    assert "expanded" not in link.title
    assert "fetched" not in link.title


PIECES = [
    *("<ul>", "</ul>", "<li>", "<div class='pager'>", "</div>", "<aside>", "<table><td>", "<h1>"),
    *("<a href='", "'>", "</a>", "?page=", "/2024/", "http://[", "//x:y/", "%", "&#xD800;", "²", "٣"),
    *("1", "2", "02-29", "2024-13", "Next", "Most read", "<time>", "<img srcset=',' src='", "<base href='"),
    *("<script>", "</script>", "createPageHTML(", "document.write('", "\\ud800", ")", ",", "<form>"),
    *("<a href='javascript:go(2)'>2</a>", "<a href='?page=2'>2</a>", "<input name=page>", "<textarea>"),
    *("<item>", "</item>", "<link>", "</link>", "<entry>", "<url><loc>", "</loc></url>", "<![CDATA["),
    *("<datastore><record>", "&", "&#99999999999;", "\0", ROW.format(url="/7001.html", title="A" * 30)),
]  # fmt: skip


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.sampled_from(["", "<html>", "<rss>", "<feed>", "<urlset>", "Sitemap: ", '{"items": [']),
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40),
)
def test_any_input_gives_distinct_web_urls_or_a_refusal(opening, pieces):
    with contextlib.suppress(Refused):
        listing = discover((opening + "".join(pieces)).encode(), f"{SITE}/city/")
        urls = [link.url for link in listing.articles]
        assert len(set(map(url_id, urls))) == len(urls)
        for url in filter(None, [*urls, *listing.feeds, listing.next_page]):
            assert url.startswith(("http://", "https://"))
            assert "#" not in url
