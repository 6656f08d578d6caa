"""Sitemaps in XML and plain text, and the Sitemap lines of a robots.txt."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice

from newscrawler.core.models import Link, Listing, Moment
from newscrawler.core.urls import absolute_url, story_fragment
from newscrawler.discovery.content import ROBOTS_SITEMAP, URL_LINE
from newscrawler.discovery.values import Clock, distinct, make_link
from newscrawler.errors import Refused

# The protocol allows 50,000, and real sitemaps overstep that.
MAX_ENTRIES = 200_000
MAX_TAGS = 4_000_000
_MAX_FIELD_BYTES = 10_000

# Scanned, not parsed: an XML parser's recovery drops the bare "&" that so many URLs hold, and
# can lose every entry after one stray "<". This way no tree is built and no entity is expanded.
_CDATA = rb"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_HINTS = rb"(?>(?:<(?:changefreq|priority)>[^<]*+</(?:changefreq|priority)>\s*+)*)"
# The first branch takes the usual entry whole: an address, and perhaps a time.
_TAG = re.compile(
    rb"""<url>\s*+<loc>([^<&\s]{1,8000}+)</loc>\s*+%b(?:<lastmod>([^<&]{1,80}+)</lastmod>\s*+%b)?</url>
    | <!--.*?(?:-->|\Z) | %b
    | <(/?)(?:[\w.-]{1,30}+:)?(url|sitemap|image|video|news|loc|lastmod|title|publication_date
        |language)(?:\s[^<>]*+)?(?<!/)>((?>(?:[^<]++|%b)*))"""
    % (_HINTS, _HINTS, _CDATA, _CDATA),
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_ENTRIES = (b"url", b"sitemap")
_EXTENSIONS = (b"image", b"video", b"news")
_FIELDS = {
    (b"", b"loc"): "url",
    (b"", b"lastmod"): "modified",
    (b"news", b"title"): "title",
    (b"news", b"publication_date"): "published",
    (b"news", b"language"): "language",
    (b"image", b"loc"): "image",
}
# Only entities that end in ";": "?a=1&copy=2" holds no copyright sign.
_ESCAPE = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|&#?\w{1,32};", re.DOTALL)


def read_xml_sitemap(content: bytes, url: str, clock: Clock) -> Listing:
    if content.count(b"<") > MAX_TAGS:
        raise Refused(f"a sitemap with more than {MAX_TAGS:,} tags")
    pages: list[Link] = []
    sitemaps: list[Link] = []
    fields: dict[str, str] = {}
    extension, count = b"", 0
    site_clock = clock.on_site(None, url)
    modified_at = lru_cache(1024)(partial(_moment, site_clock))
    for tag in _TAG.finditer(content):
        location, modified, closing, name, text = tag.groups(b"")
        if location:
            count += 1
            if target := absolute_url(url, written := location.decode(errors="replace")):
                target += story_fragment(written) if "#" in written else ""
                pages.append(Link(target, modified_at=modified_at(modified)))
        elif (name := name.lower()) in _EXTENSIONS:
            extension = b"" if closing else name
        elif name in _ENTRIES:
            count += bool(closing)
            if closing and (link := _link(fields, url, clock, site_clock)):
                (sitemaps if name == b"sitemap" else pages).append(link)
            fields, extension = {}, b""
        elif not closing and (field := _FIELDS.get((extension, name))) and field not in fields:
            fields[field] = _text(text) if len(text) <= _MAX_FIELD_BYTES else ""
        if count > MAX_ENTRIES:
            break
    _check_count(count)
    return Listing("sitemap", distinct(pages), sitemaps=distinct(sitemaps))


def _moment(clock: Clock, written: bytes) -> Moment | None:
    found = clock.read(written.decode(errors="replace"))
    return found.moment if found else None


def _text(written: bytes) -> str:
    text = written.decode(errors="replace")
    if "&" not in text and "<" not in text:
        return text.strip()
    return _ESCAPE.sub(lambda it: html.unescape(it[0]) if it[1] is None else it[1], text).strip()


def _link(fields: dict[str, str], base: str, clock: Clock, site_clock: Clock) -> Link | None:
    if not (url := absolute_url(base, fields.get("url") or None)):
        return None
    clock = clock.on_site(fields["language"], base) if "language" in fields else site_clock
    return make_link(
        url + story_fragment(fields["url"]),
        fields.get("title"),
        clock.read(fields.get("published")),
        absolute_url(base, fields.get("image") or None),
        clock.read(fields.get("modified")),
    )


def read_text_sitemap(content: bytes, url: str) -> Listing:
    return Listing("sitemap", _links_in_lines(URL_LINE.finditer(content), url))


def read_robots(content: bytes, url: str) -> Listing:
    return Listing("sitemap", sitemaps=_links_in_lines(ROBOTS_SITEMAP.finditer(content), url))


def _links_in_lines(lines: Iterator[re.Match[bytes]], base: str) -> list[Link]:
    written = [line[1] for line in islice(lines, MAX_ENTRIES + 1)]
    _check_count(len(written))
    urls = (absolute_url(base, line.decode(errors="replace")) for line in written)
    return distinct(Link(url) for url in urls if url)


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise Refused(f"a sitemap with more than {MAX_ENTRIES:,} entries")
