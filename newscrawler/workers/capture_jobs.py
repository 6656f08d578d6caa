"""The calls that read a page from a WARC record."""

import re
import zlib
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import NamedTuple

from newscrawler.core.cut_pages import lacks_its_end
from newscrawler.core.kept import HEADERS, Dictionary, KeptPage, pack, zstd
from newscrawler.core.models import Article, DateHabits
from newscrawler.core.traits import Traits, traits_of
from newscrawler.errors import NotAnArticle, Refused
from newscrawler.rules import Rule
from newscrawler.workers import jobs

CUT_OFF = "a page that is cut off"
NO_FIRST_PAGE = "a missing first page"

_CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\n]*)?\r?\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf|\s)*<[!?a-zA-Z]")


class Capture(NamedTuple):
    url: str
    at: datetime
    # By their names in lower case.
    headers: dict[str, str]
    # As it came over the wire, or already decoded: the headers may not say which.
    payload: bytes
    is_truncated: bool


class Undecodable(Refused):
    """The body is not what its Content-Encoding says."""


@dataclass(frozen=True)
class Page:
    kept: KeptPage
    is_cut_off: bool
    # With no story, why not.
    result: Article | str
    traits: Traits | None = None


def read_capture(
    capture: Capture,
    rule: Rule | None,
    zone: tzinfo | None,
    largest: int,
    dictionary: Dictionary | None,
) -> Page:
    body, is_whole = decoded(capture, largest)
    headers = {name: value for name in HEADERS if (value := capture.headers.get(name.lower()))}
    kept = KeptPage(capture.url, headers, capture.at, pack(body, dictionary), dictionary)
    is_cut_off = (capture.is_truncated or not is_whole) and lacks_its_end(body)
    return _read(Page(kept, is_cut_off, ""), body, rule, zone, None, is_later=False)


def read_again(
    page: Page, rule: Rule | None, zone: tzinfo | None, habits: DateHabits | None, is_later: bool
) -> Page:
    """With what the site's other pages have settled, or as a story's later page."""
    return _read(page, page.kept.body(), rule, zone, habits, is_later=is_later)


def _read(
    page: Page,
    body: bytes,
    rule: Rule | None,
    zone: tzinfo | None,
    habits: DateHabits | None,
    *,
    is_later: bool,
) -> Page:
    kept = page.kept
    fetched = jobs.Fetched(body, kept.url, kept.headers.get("Content-Type"), zone, kept.fetched_at)
    try:
        if is_later:
            article = jobs.read_later_page(fetched, rule)
        else:
            article = jobs.read_story(fetched, None, rule, habits)
    except NotAnArticle as refusal:
        return replace(page, result=str(refusal), traits=None)
    if not is_later and _has_earlier_pages(fetched):
        article.partial = NO_FIRST_PAGE
    article.partial = CUT_OFF if page.is_cut_off else article.partial
    return replace(page, result=article, traits=traits_of(article, None))


def _has_earlier_pages(page: jobs.Fetched) -> bool:
    """Whether it has a page number, and a pager that leads back to its address without one."""
    from newscrawler.core.markup import base_url, parse
    from newscrawler.core.page_addresses import UrlType, address_of, link_address
    from newscrawler.core.paging.labels import Role, number_in, role_of_words
    from newscrawler.core.paging.numbering import is_first_page_of, numbering_of

    here = address_of(page.url)
    if not (numbering := numbering_of(here)) or not 0 < numbering.number < 100:
        return False
    document = parse(page.body, page.url, page.content_type)
    base = base_url(document, page.url)
    for link in document.select("a[href]"):
        label = link.text.strip().lower()
        if len(label) < 30 and (number_in(label) == 1 or role_of_words(label) is Role.BACK):
            there = link_address(base, link.attr("href"))
            # A section's address is a story's without its number too, and "back" leads there.
            if there and there.url_type is UrlType.STORY and is_first_page_of(here, there):
                return True
    return False


def decoded(capture: Capture, largest: int) -> tuple[bytes, bool]:
    """The body, and whether it is whole. Some archivers decode it, and keep the headers."""
    headers, body = capture.headers, capture.payload
    length = headers.get("content-length", "")
    is_whole = not (re.fullmatch("[0-9]{1,18}", length) and len(body) < int(length))
    transfer = headers.get("transfer-encoding", "").lower()
    if "chunked" in transfer and _CHUNK.match(body):
        body, is_whole = _unchunked(body)
    codings = re.findall(
        r"gzip|deflate|br|zstd", f"{headers.get('content-encoding')} {transfer}".lower()
    )
    for coding in reversed(codings[:4]):
        if not body or _MARKUP.match(body) or (coding == "gzip" and body[:2] != b"\x1f\x8b"):
            continue
        body, has_ended = _unpacked(body, coding, largest + 1)
        is_whole = is_whole and has_ended
        if len(body) > largest:
            raise Refused("larger than DOWNLOAD_MAXSIZE")
    return body, is_whole


def _unchunked(payload: bytes) -> tuple[bytes, bool]:
    body, position = bytearray(), 0
    while chunk := _CHUNK.match(payload, position):
        if not (size := int(chunk[1], 16)):
            return bytes(body), True
        position = chunk.end() + size
        body += payload[chunk.end() : position]
    return bytes(body), False


def _unpacked(body: bytes, coding: str, most: int) -> tuple[bytes, bool]:
    import brotli

    try:
        if coding == "br":
            reader = brotli.Decompressor()
            return reader.process(body, output_buffer_limit=most), reader.is_finished()
        if coding == "zstd":
            frame = zstd.ZstdDecompressor()
            return frame.decompress(body, most), frame.eof
        # Servers send "deflate" both with zlib's header and without.
        is_bare = coding == "deflate" and body[0] & 0x0F != zlib.DEFLATED
        stream = zlib.decompressobj(-15 if is_bare else 47)
        return stream.decompress(body, most), stream.eof
    except (brotli.error, zstd.ZstdError, zlib.error):
        raise Undecodable(f"its body is not valid {coding}") from None
