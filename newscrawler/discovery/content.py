"""What a response holds, and whether it is within the limits."""

import codecs
import gzip
import io
import re
import zlib
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import urlsplit

from newscrawler.core.markup import decode
from newscrawler.errors import Refused

MB = 1024 * 1024
MAX_PAGE_BYTES = 10 * MB
MAX_SITEMAP_BYTES = 50 * MB
_HEAD_BYTES = 64 * 1024
NOT_A_LIST = "not a page, feed or sitemap"


class Format(Enum):
    PAGE = auto()
    XML_FEED = auto()
    JSON_FEED = auto()
    XML_SITEMAP = auto()
    TEXT_SITEMAP = auto()
    ROBOTS = auto()
    # JSON inside a call or an assignment.
    JSONP = auto()


class Content(NamedTuple):
    format: Format
    source: bytes | str
    # Of XML's root, so that no DTD is read.
    start: int

    def utf8(self) -> bytes:
        return _in_utf8(self.source)[self.start :]

    def text(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.decode(errors="replace")


_XML_ROOTS = {
    b"rss": Format.XML_FEED,
    b"rdf": Format.XML_FEED,
    b"feed": Format.XML_FEED,
    b"urlset": Format.XML_SITEMAP,
    b"sitemapindex": Format.XML_SITEMAP,
}
_BINARY = re.compile(rb"%PDF-|%!PS|\{\\rtf|\x89PNG|GIF8[79]a|\xff\xd8\xff|RIFF|PK\x03\x04|ID3|OggS")
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a]")
# Comments and quoted declarations may hold tags that are not the root.
_FIRST_TAG = re.compile(
    rb"""<!--.*?(?:-->|\Z) | <!ENTITY(?>(?:[^<>"']++|"[^"]*+"|'[^']*+')*)
    | <(?:[\w.-]{1,30}:)?(?P<name>[a-z][\w.-]*+)(?=[\s/>])""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
# PHP prints its warnings, in these tags, ahead of the feed that it was asked for.
_WARNING_TAGS = {b"br", b"b"}
_JSONP = re.compile(rb"\s*+(?![\[{#]|https?:|(?i:user-agent|sitemap))[^<]{1,300}?[(=]\s*+[\[{]")
_LINE_START = rb"(?i)(?<![^\r\n])[ \t]*+"
_ROBOTS_LINE = re.compile(_LINE_START + rb"(?:user-agent|sitemap|disallow)[ \t]*+:")
ROBOTS_SITEMAP = re.compile(_LINE_START + rb"sitemap[ \t]*+:[ \t]*+([^\s#]{1,8000}+)(?![^\s#])")
URL_LINE = re.compile(_LINE_START + rb"(https?://[^\r\n]{1,8000}+)(?![^\r\n])")


def identify(
    body: bytes | str, url: str, content_type: str | None, *, jsonp: bool = False
) -> Content:
    """Only a rule can read JSONP, so it is told only where `jsonp` asks for it."""
    content = _in_utf8(body) if isinstance(body, str) else _unpack(body)
    if len(content) > MAX_SITEMAP_BYTES:
        raise Refused(f"larger than {MAX_SITEMAP_BYTES // MB} MB, the limit for a sitemap")
    if _BINARY.match(content):
        raise Refused(f"{NOT_A_LIST}: a document, picture or other binary file")
    too_large_for_a_page = len(content) > MAX_PAGE_BYTES
    # Only a sitemap may be that large, and its protocol prescribes UTF-8.
    if isinstance(body, bytes) and not too_large_for_a_page:
        source: bytes | str = decode(content, url, content_type).removeprefix("\ufeff")
    else:
        source = content.removeprefix(codecs.BOM_UTF8)
    head = _in_utf8(source[:_HEAD_BYTES])
    form, start = (Format.JSONP, 0) if jsonp and _JSONP.match(head) else _format_of(head, url)
    if too_large_for_a_page and form not in (Format.XML_SITEMAP, Format.TEXT_SITEMAP):
        raise Refused(f"larger than {MAX_PAGE_BYTES // MB} MB, the limit for a page or feed")
    return Content(form, source, start)


def _in_utf8(source: bytes | str) -> bytes:
    return source.encode(errors="replace") if isinstance(source, str) else source


def _unpack(body: bytes) -> bytes:
    # Twice, because servers also compress a file that is already a .gz.
    for _ in range(2):
        if body.startswith(b"\x1f\x8b"):
            try:
                body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_SITEMAP_BYTES + 1)
            except (OSError, EOFError, zlib.error) as error:
                raise Refused("a damaged or incomplete gzip file") from error
    return body


def _format_of(head: bytes, url: str) -> tuple[Format, int]:
    opening = head.lstrip()[:1024]
    if len(_CONTROL.findall(opening)) > max(2, len(opening) // 50):
        raise Refused(f"{NOT_A_LIST}: a binary file")
    if opening.startswith((b"{", b"[")) and not re.search(rb"(?i)<!doctype|<html", opening[:200]):
        return Format.JSON_FEED, 0
    if not opening.startswith(b"<") and _ROBOTS_LINE.search(head):
        return Format.ROBOTS, 0
    tags = (tag for tag in _FIRST_TAG.finditer(head) if tag["name"])
    if root := next((tag for tag in tags if tag["name"].lower() not in _WARNING_TAGS), None):
        name = root["name"].lower()
        if name == b"svg" and not re.search(rb"(?i)<(?:html|body|div|ul)\b|<!doctype html", head):
            raise Refused(f"{NOT_A_LIST}: a picture")
        return (_XML_ROOTS[name], root.start()) if name in _XML_ROOTS else (Format.PAGE, 0)
    if opening.startswith(b"<") or any(tag["name"] for tag in _FIRST_TAG.finditer(head)):
        return Format.PAGE, 0
    # A robots.txt may rightly be empty, or all comments.
    if urlsplit(url).path == "/robots.txt":
        return Format.ROBOTS, 0
    if URL_LINE.search(head):
        return Format.TEXT_SITEMAP, 0
    if opening:
        raise Refused(f"{NOT_A_LIST}: plain text")
    return Format.PAGE, 0
