"""Read a web server's directory listing."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from functools import lru_cache
from urllib.parse import urlsplit

from turbohtml import TokenType, tokenize
from w3lib.url import safe_url_string

from newscrawler.core.dates import find_moment
from newscrawler.core.markup import decode
from newscrawler.core.models import Moment
from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import absolute_url, clean_url
from newscrawler.maven.checksums import ALGORITHMS
from newscrawler.maven.jars import Jar, Listing
from newscrawler.maven.paths import METADATA, above, decoded, files_view

_PLAIN_NAME = re.compile(r"\w[\w.+~-]*/?", re.ASCII)
_HEADING = re.compile(r"<(?:title|h1)>\s{0,99}(?:Index of|Directory)", re.IGNORECASE)
_ROW_ENDS = {"tr", "li", "pre", "br", "hr", "table", "address"}
_LONGEST_ROW = 200
_SIZE = re.compile(
    r"(?<!\S)(\d{1,15}|\d{1,3}(?:,\d{3}){1,4})(\.\d{1,3})? ?([KMG]?)(?:i?B|bytes?)?(?!\S)", re.I
)
_TIMESTAMP = re.compile(r"\d{8}\.\d{6}-\d+/$")


def read_listing(
    body: bytes, folder: str, content_type: str | None = None, zone: tzinfo | None = None
) -> Listing:
    """What the page at `folder` shows below itself. Every URL is on that page's host."""
    html = decode(body, folder, content_type)
    rows: dict[str, list[str]] = {}
    has_parent = False
    for href, texts in _links(html):
        has_parent |= href in ("..", "../")
        if url := _target(href, folder):
            is_folder = not url.endswith("/") and bool(texts) and texts[0].strip().endswith("/")
            # The last link wins: an icon's comes before the name's, which the details follow.
            rows[url + "/" * is_folder] = texts
    listing = Listing(has_metadata=files_view(folder) + METADATA in rows)

    def checksums(url: str) -> tuple[str, ...]:
        return tuple(name for name in ALGORITHMS if f"{url}.{name}" in rows)

    poms = {decoded(url.rpartition("/")[2]): checksums(url) for url in rows if url.endswith(".pom")}
    for url, texts in rows.items():
        if url.endswith("/"):
            if not _is_reached_later(url, folder, rows):
                listing.folders.append(url)
        elif url[-4:].lower() == ".jar" and not _is_reached_later(url, folder, rows):
            listing.jars.append(Jar(url, *_details(texts[1:], zone), checksums(url), poms=poms))
    signs = listing.folders or listing.jars or listing.has_metadata or has_parent
    listing.recognised = bool(signs or _HEADING.search(html) or poms)
    return listing


def _links(html: str) -> Iterator[tuple[str, list[str]]]:
    """Each link with its text and the texts that follow in its row. Anchors may be left open."""
    href: str | None = None
    texts: list[str] = []
    for token in tokenize(html):
        tag = token.tag
        if tag is None:
            if href and token.type is TokenType.TEXT:
                texts.append(token.data or "")
        elif tag in _ROW_ENDS or (tag == "a" and token.type is TokenType.START_TAG):
            if href:
                yield href, texts
            href, texts = token.attr("href") if tag == "a" else None, []
    if href:
        yield href, texts


def _target(href: str, folder: str) -> str | None:
    # Bintray put a colon before each name, to keep crawlers out of its folders.
    href = href.removeprefix(":")
    if _PLAIN_NAME.fullmatch(href):
        return folder + href
    if href == "../" or href.startswith(("?", "#")) or not (url := absolute_url(folder, href)):
        return None
    # Only the path counts: behind a reverse proxy, a server writes its inner host name in links.
    path = safe_url_string(f"http://host{urlsplit(clean_url(url)).path}")
    names = path.split("/")[3:]
    files = files_view(folder)
    if files != folder and _TIMESTAMP.search(files):
        files = above(files, 1)  # Nexus 3 shows each build of a snapshot as a folder
    for base in (folder,) if path.endswith("/") else (folder, files):
        start = base.split("/")[3:-1]
        rest = names[len(start) :]
        if list(map(decoded, names[: len(start)])) == list(map(decoded, start)) and _descends(rest):
            return base + "/".join(rest)
    return None


def _descends(names: list[str]) -> bool:
    """Hidden names, `..` among them, hold a server's own files and never artifacts."""
    names = names[:-1] if names[-1:] == [""] else names
    return bool(names) and not any(
        not name or re.search(r"^(?:\.|%2e)|%2f|%5c|\\", name, re.IGNORECASE) for name in names
    )


def _is_reached_later(url: str, folder: str, rows: dict[str, list[str]]) -> bool:
    """A link that skips levels, past a folder that is listed too."""
    first, _, rest = url[len(folder) :].partition("/")
    return bool(rest) and f"{folder}{first}/" in rows


def _details(texts: list[str], zone: tzinfo | None) -> tuple[int | None, Moment | None]:
    row = tidy(" ".join(texts))[:_LONGEST_ROW]
    # The files of a version mostly share their time, so the size is kept out of the cache's key.
    start, _, last = row.rpartition(" ")
    written, moment = _time_in(start if last.isdecimal() and len(last) != 4 else row, zone)
    rest = row.replace(written, " ") if written else row
    # With a time that could not be read, any number may be a part of it.
    found = (_SIZE.search if moment else _SIZE.fullmatch)(rest)
    if not found:
        return None, moment
    whole, fraction, unit = found.groups("")
    scale = 1024 ** " KMG".index(unit.upper() or " ")
    return round(float(whole.replace(",", "") + fraction) * scale), moment


@lru_cache(64)
def _time_in(text: str, zone: tzinfo | None) -> tuple[str, Moment | None]:
    found = find_moment(text, zone=zone)
    return (found.text, found.moment) if found and found.absolute else ("", None)
