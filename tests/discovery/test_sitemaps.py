# One sample of markup a line reads better than a wrapped one.
# ruff: noqa: E501

import gzip
from datetime import date

import pytest

from newscrawler import discover
from newscrawler.errors import Refused

URL = "https://example.org/map"
URLSET = """<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="urn:news" xmlns:image="urn:image">
  <url><image:image><image:loc>/p.jpg</image:loc><image:title>A pot</image:title></image:image>
    <loc>
      https://example.org/1
    </loc><lastmod>2024-03-06</lastmod>
    <n:news><n:publication_date>2024-03-05T10:20:00+08:00</n:publication_date>
      <n:title><![CDATA[茶 & cake]]></n:title></n:news></url>
  <!-- <url><loc>https://example.org/gone</loc></url> -->
  <url><loc>https://example.org/2?a=1&amp;b=2&copy=3</loc></url>
  <url><loc>https://example.org/1#again</loc></url><url><loc>mailto:a@example.org</loc></url><url/>
</urlset>"""
PAGES = ["https://example.org/1", "https://example.org/2?a=1&b=2&copy=3"]


def urls(links):
    return [link.url for link in links]


@pytest.mark.parametrize(
    "body",
    [
        URLSET,
        URLSET.encode("utf-8-sig"),
        URLSET.replace("UTF-8", "GBK").encode("gbk"),
        gzip.compress(URLSET.encode()),
        gzip.compress(gzip.compress(URLSET.encode())),
        URLSET.replace(' xmlns:n="urn:news"', ""),
        URLSET.replace("</urlset>", "<url><loc>https://example.org/cut-of"),
        URLSET.replace("A pot", "A \x0b pot"),
        URLSET.replace("A pot", "A<br>pot"),
        URLSET.replace("A pot", "1 < 2"),
    ],
)
def test_urlset(body):
    listing = discover(body, URL)
    assert (listing.kind, urls(listing.articles)) == ("sitemap", PAGES)
    story, plain = listing.articles
    assert (story.title, story.image_url) == ("茶 & cake", "https://example.org/p.jpg")
    assert story.published_at.isoformat() == "2024-03-05T10:20:00+08:00"
    assert story.modified_at == date(2024, 3, 6)
    assert (plain.title, plain.published_at, plain.modified_at) == (None, None, None)


def test_index():
    child = "<sitemap><loc>/a.xml.gz</loc><lastmod>2024-03-06</lastmod></sitemap>"
    listing = discover(f"<sitemapindex>{child}</sitemapindex>", URL)
    assert (listing.articles, urls(listing.sitemaps)) == ([], ["https://example.org/a.xml.gz"])
    assert listing.sitemaps[0].modified_at == date(2024, 3, 6)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_plain_text(newline):
    assert urls(discover(newline.join(["", *PAGES, "", PAGES[0]]), URL).articles) == PAGES


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_robots(newline):
    lines = ["# <b>Hi</b>", "User-agent: *", "# Sitemap: /old.xml", "SITEMAP : /a.xml # news"]
    listing = discover(newline.join(lines).encode(), URL)
    assert (listing.kind, listing.articles) == ("sitemap", [])
    assert urls(listing.sitemaps) == ["https://example.org/a.xml"]


def test_an_empty_robots_file():
    assert discover(b"", "https://example.org/robots.txt").kind == "sitemap"


def test_a_cut_gzip_file_is_refused():
    with pytest.raises(Refused, match="gzip"):
        discover(gzip.compress(URLSET.encode())[:-30], URL)
