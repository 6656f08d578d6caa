"""RSS, RDF, Atom and JSON feeds."""

import html
import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import turbohtml
from w3lib.url import add_or_replace_parameter, url_query_parameter

from newscrawler.core.locales import east_asian_language
from newscrawler.core.models import Link, Listing
from newscrawler.core.urls import absolute_url
from newscrawler.discovery.content import NOT_A_LIST
from newscrawler.discovery.fragments import keep_entries_apart, written_fragment
from newscrawler.discovery.pictures import pictures_in
from newscrawler.discovery.values import Clock, distinct, make_link, string_in, unescaped
from newscrawler.errors import Refused

MAX_TAGS = 300_000
MAX_ENTITIES = 1_500_000
_CDATA = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_CATEGORY = re.compile(rb"(</?)(?:\w{1,12}:)?(?:category|subject|keywords|tags)\b", re.IGNORECASE)
_CDATA_OR_BARE_AMPERSAND = re.compile(rb"(%b)|&(?!#?\w{1,32};)" % _CDATA.pattern, re.DOTALL)
_OPAQUE_GUID = re.compile(rb"""(?i)<guid\s+isPermaLink\s*=\s*["']false["']\s*>""")
_PAGE_TYPES = ("text/html", "application/xhtml")
_MARKUP = re.compile(r"</[A-Za-z]\w*>|<(?:br|img)\b")
_PICTURE_FILE = re.compile(r"(?i)\.(?:jpe?g|png|webp|gif|avif)(?:\?|$)")
# Many sites hide their generator.
_WP = re.compile(r"/feed/(?:(?:rss2?|atom)/)?(?:\?|$)|[?&]feed=(?:rss2?|atom)\b")
_PAGE = re.compile(r"[0-9]{1,6}$")
# A summary's first picture is near its start.
_SUMMARY_CHARACTERS = 8_000
_LONGEST_TEXT = 500_000
# An ellipsis, perhaps with a link to the rest.
_BREAKS_OFF = re.compile(
    r"(?:…|\.{3}|&#8230;|&hellip;)\]?\s*(?:<a\b.*?</a>|</?\w+>|\s)*$", re.DOTALL
)

_PATH_IN_ATTRIBUTE = re.compile(
    rb"((?:<(?:\w{1,20}:)?link\b[^<>]{0,500}?\shref|\sxml:base)="
    rb"""["'](?:(?:\w{1,5}:)?//[^/"'?#<>]{0,300})?/?)([^"'?#<>]{0,2000})"""
)


def read_xml_feed(content: bytes, url: str, clock: Clock) -> Listing:
    import feedparser

    markup = _CDATA.sub(b"", content)
    if markup.count(b"<") > MAX_TAGS:
        raise Refused(f"a feed with more than {MAX_TAGS:,} tags")
    if markup.count(b"&") > MAX_ENTITIES:
        raise Refused(f"a feed with more than {MAX_ENTITIES:,} character references")
    # The parser takes quadratic time over an entry's categories, which are of no use here.
    content = _CATEGORY.sub(rb"\1unused", content)
    # Whatever it looks like, such a guid is no address. The parser does not always say which it is.
    content = _OPAQUE_GUID.sub(b"<guid>urn:", content)
    # One bare "&" would send the whole feed to the lenient parser, which garbles URLs.
    content = _CDATA_OR_BARE_AMPERSAND.sub(_escaped_once, content)
    if b"xml:base" in content:
        # The parser joins each link to its base and drops empty steps. A browser reads \ as /.
        content = _PATH_IN_ATTRIBUTE.sub(lambda it: it[1] + it[2].replace(b"//", b"\\/"), content)
    try:
        parsed = feedparser.parse(
            io.BytesIO(content),
            response_headers={"content-type": "text/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (
        ValueError,
        OverflowError,
        LookupError,
        AssertionError,
        AttributeError,
        TypeError,
    ) as error:
        raise Refused("a feed too broken to read") from error
    clock = clock.on_site(_language(parsed.feed, parsed.entries), url)
    links = (_xml_entry(dict(entry), url, clock) for entry in parsed.entries)
    following = (it.get("href") for it in _links(parsed.feed, "next"))
    listing = _listing(links, url, next(following, None))
    listing.older_page = _older_page(parsed.feed, url)
    return listing


def _language(feed: dict[str, Any], entries: list[dict[str, Any]]) -> str | None:
    """Many feeds name none, or the English that their template came with."""
    declared = string_in(feed, "language")
    if declared and not declared.lower().startswith("en"):
        return declared
    titles = " ".join((string_in(entry, "title") or "")[:200] for entry in entries[:20])
    return east_asian_language(titles) or declared


def _older_page(feed: dict[str, Any], url: str) -> str | None:
    if archives := _links(feed, "prev-archive"):
        return absolute_url(url, archives[0].get("href") or None)
    if "wordpress" not in (string_in(feed, "generator") or "").lower() and not _WP.search(url):
        return None
    page = url_query_parameter(url, "paged") or "1"
    return add_or_replace_parameter(url, "paged", str(int(page) + 1)) if _PAGE.match(page) else None


def _escaped_once(found: re.Match[bytes]) -> bytes:
    if not (cdata := found[1]):
        return b"&amp;"
    # Many feeds escape an address even in CDATA. In markup, the escape is the markup's own.
    return cdata if cdata.count(b"<") > 1 else cdata.replace(b"&amp;", b"&")


def _listing(links: Iterator[Link | None], url: str, following: str | None) -> Listing:
    next_page = absolute_url(url, following or None)
    return Listing(
        "feed",
        distinct(keep_entries_apart(list(filter(None, links)))),
        next_page if next_page != url else None,
    )


def _xml_entry(entry: dict[str, Any], base: str, clock: Clock) -> Link | None:
    if not (url := absolute_url(base, written := _entry_url(entry))):
        return None
    title = string_in(entry, "title") or ""
    published, updated = (clock.read(string_in(entry, it)) for it in ("published", "updated"))
    link = make_link(
        url + written_fragment(written),
        turbohtml.parse(title[:2000]).text if _MARKUP.search(title) else unescaped(title),
        # RDF's dc:date, and Atom's only required time, both arrive as "updated".
        published or updated,
        _entry_picture(entry, url),
        updated if published else None,
    )
    return _with_text(link, string_in(entry, "content", "value"), string_in(entry, "summary"))


def _with_text(link: Link, content: str | None, summary: str | None) -> Link:
    """Many feeds put the whole story in the summary, and some put a teaser in the content."""
    text = content or summary
    if not text or len(text) > _LONGEST_TEXT:
        return link
    is_short = len(text) < _SUMMARY_CHARACTERS // 4 and text.count("</p>") < 3
    is_summary = (is_short and not content) or bool(_BREAKS_OFF.search(text[-300:]))
    return replace(link, html=text, is_summary=is_summary)


def _objects(holder: dict[str, Any], name: str) -> list[dict[str, Any]]:
    # The parser files an unknown element under its own name, whatever was there before.
    value = holder.get(name)
    return [it for it in value if isinstance(it, dict)] if isinstance(value, list) else []


def _links(holder: dict[str, Any], relation: str) -> list[dict[str, Any]]:
    return [link for link in _objects(holder, "links") if link.get("rel") == relation]


def _entry_url(entry: dict[str, Any]) -> str | None:
    kinds = ((it.get("href"), it.get("type") or "text/html") for it in _links(entry, "alternate"))
    pages = (href for href, kind in kinds if kind.startswith(_PAGE_TYPES))
    # A guid stands in for the link only if it is an address: "1234" would pass for a relative one.
    written: str | None = string_in(entry, "feedburner_origlink") or next(filter(None, pages), None)
    guid = string_in(entry, "id") or ""
    return written or (guid if guid.startswith(("http://", "https://")) else None)


def _entry_picture(entry: dict[str, Any], base: str) -> str | None:
    for media in (*_objects(entry, "media_content"), *_links(entry, "enclosure")):
        written = media.get("url") or media.get("href") or ""
        kind = media.get("medium") or media.get("type") or ""
        if written and (kind.startswith("image") or _PICTURE_FILE.search(written)):
            return absolute_url(base, written)
    if written := string_in(entry, "media_thumbnail", "url") or string_in(entry, "image", "href"):
        return absolute_url(base, written)
    return _first_picture(base, string_in(entry, "summary"), string_in(entry, "content", "value"))


def _first_picture(base: str, *fragments: str | None) -> str | None:
    for fragment in filter(None, fragments):
        if (start := fragment.find("<img")) >= 0:
            root = turbohtml.parse(fragment[start : start + _SUMMARY_CHARACTERS]).root
            if root and (pictures := pictures_in(root, base, 1)):
                return pictures[0]
    return None


def names_json_feed(content: bytes) -> bool:
    return b"//jsonfeed.org/" in content[:500].replace(b"\\", b"")


def has_too_many_objects(content: bytes) -> bool:
    return content.count(b"{") + content.count(b"[") > MAX_TAGS


def read_json_feed(content: bytes, url: str, clock: Clock) -> Listing:
    if has_too_many_objects(content):
        raise Refused(f"JSON with more than {MAX_TAGS:,} objects")
    try:
        feed = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        raise Refused(f"{NOT_A_LIST}: broken JSON") from error
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise Refused(f"{NOT_A_LIST}: JSON that is no JSON Feed")
    clock = clock.on_site(string_in(feed, "language"), url)
    links = (_json_entry(item, url, clock) for item in feed["items"] if isinstance(item, dict))
    return _listing(links, url, string_in(feed, "next_url"))


def _json_entry(item: dict[str, Any], base: str, clock: Clock) -> Link | None:
    written = string_in(item, "url") or string_in(item, "external_url")
    if not (url := absolute_url(base, written or _entry_url({"id": string_in(item, "id")}))):
        return None
    image = absolute_url(url, string_in(item, "image") or string_in(item, "banner_image"))
    link = make_link(
        url + written_fragment(written),
        string_in(item, "title"),
        clock.read(string_in(item, "date_published")),
        image or _first_picture(url, string_in(item, "content_html")),
        clock.read(string_in(item, "date_modified")),
    )
    plain = html.escape(string_in(item, "content_text") or "").replace("\n", "<br>")
    summary = html.escape(string_in(item, "summary") or "")
    return _with_text(link, string_in(item, "content_html") or plain, summary)
