"""Sitemaps in XML and plain text, and the Sitemap lines of a robots.txt."""

import html
import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from newscrawler.discovery.values import Clock, distinct, make_link
from newscrawler.errors import Refused
from newscrawler.models import Link, Listing
from newscrawler.urls import absolute_url

# The protocol allows 50,000, and real sitemaps overstep that.
MAX_ENTRIES = 200_000
MAX_TAGS = 5_000_000
MAX_DEPTH = 100
_CHUNK_BYTES = 256 * 1024
_MAX_FIELD_CHARS = 10_000

# An entry's children and grandchildren, by their names without namespace.
_FIELDS = {
    ("loc",): "url",
    ("lastmod",): "modified",
    ("news", "title"): "title",
    ("news", "publication_date"): "published",
    ("news", "publication", "language"): "language",
    ("image", "loc"): "image",
}
_ENTITY = re.compile(r"&#?\w{1,32};")
_SITEMAP_LINE = re.compile(rb"(?:^|\r)[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)", re.I | re.M)
_URL_LINE = re.compile(rb"^[ \t]*(https?://[^\r\n]+)", re.I | re.M)


def read_xml_sitemap(content: bytes, url: str, clock: Clock) -> Listing:
    if content.count(b"<") > MAX_TAGS:
        raise Refused(f"a sitemap with more than {MAX_TAGS:,} tags")
    entries = _Entries(url, clock)
    parser = etree.XMLParser(target=entries, recover=True, resolve_entities=False, encoding="utf-8")  # type: ignore[arg-type]
    for start in range(0, len(content), _CHUNK_BYTES):
        # The parser sees no entity at all: it would drop the bare "&" that so many URLs hold.
        parser.feed(content[start : start + _CHUNK_BYTES].replace(b"&", _AMPERSAND.encode()))
    return Listing("sitemap", distinct(entries.pages), sitemaps=distinct(entries.sitemaps))


def read_text_sitemap(content: bytes, url: str) -> Listing:
    return Listing("sitemap", _links_in_lines(_URL_LINE.finditer(content), url))


def read_robots(content: bytes, url: str) -> Listing:
    return Listing("sitemap", sitemaps=_links_in_lines(_SITEMAP_LINE.finditer(content), url))


def _links_in_lines(lines: Iterator[re.Match[bytes]], base: str) -> list[Link]:
    written = [line[1] for line in islice(lines, MAX_ENTRIES + 1)]
    _check_count(len(written))
    urls = (absolute_url(base, line.decode(errors="replace")) for line in written)
    return distinct(Link(url) for url in urls if url)


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise Refused(f"a sitemap with more than {MAX_ENTRIES:,} entries")


# A private-use character stands in for "&" on the way through the parser.
_AMPERSAND = "\U0010fffd"


def _unescape(text: str) -> str:
    # Only entities that end in ";": "?a=1&copy=2" holds no copyright sign.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text.replace(_AMPERSAND, "&"))


class _Entries:
    """A parser target that keeps the links and builds no tree."""

    def __init__(self, url: str, clock: Clock) -> None:
        self.pages: list[Link] = []
        self.sitemaps: list[Link] = []
        self._url, self._clock = url, clock
        self._path: list[str] = []
        self._fields: dict[str, str] = {}
        self._text = ""

    def start(self, tag: str, attributes: object) -> None:
        self._path.append(tag.rpartition("}")[2].rpartition(":")[2].lower())
        self._text = ""
        if len(self._path) > MAX_DEPTH:
            raise Refused(f"a sitemap nested more than {MAX_DEPTH} deep")

    def data(self, text: str) -> None:
        if len(self._text) < _MAX_FIELD_CHARS:
            self._text += text

    def end(self, tag: str) -> None:
        if field := _FIELDS.get(tuple(self._path[2:])):
            self._fields.setdefault(field, _unescape(self._text).strip())
        name = self._path.pop()
        if len(self._path) == 1:
            if link := self._link():
                (self.sitemaps if name == "sitemap" else self.pages).append(link)
                _check_count(len(self.pages) + len(self.sitemaps))
            self._fields = {}

    def close(self) -> None:
        """Part of the parser's protocol."""

    def _link(self) -> Link | None:
        fields = self._fields
        if not (url := absolute_url(self._url, fields.get("url") or None)):
            return None
        clock = self._clock.on_site(fields.get("language"), self._url)
        return make_link(
            url,
            fields.get("title"),
            clock.read(fields.get("published")),
            absolute_url(self._url, fields.get("image") or None),
            clock.read(fields.get("modified")),
        )
