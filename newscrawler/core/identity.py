"""When two pages are the same story, and when a page is not the one that was linked to."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from newscrawler.core.models import Article, Link
from newscrawler.core.text import iso_text, one_line, writable
from newscrawler.core.urls import clean_url, host_of

TO_THE_HOME_PAGE = "a redirect to the home page"

_FILLER = {"index", "htm", "html", "shtml", "php", "asp", "aspx", "jsp", "do"}
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_NOTICE = re.compile(
    r"notice|maint|error|sorry|busy|offline|unavail|upgrad|block|denied|wait|weihu|tips|[45]0\d",
    re.IGNORECASE,
)
_EDITION = re.compile(r"^(?:m|mobile|wap|amp|3g)\.")


def traits_of(article: Article) -> dict[str, Any]:
    """What `is_same_story` compares, as it would be stored."""
    return {
        "title": one_line(article.title or ""),
        "published_at": iso_text(article.published_at) if article.published_at else None,
        "body": writable(article.body),
    }


def is_same_story(stored: Mapping[str, Any] | None, article: Article) -> bool:
    """In doubt, no: a story stored twice can be mended, and a lost one cannot."""
    if not stored:
        return False
    read = traits_of(article)
    when, shared = read["published_at"], _shared_text(stored["body"], read["body"])
    if when and stored["published_at"] and when[:10] != stored["published_at"][:10]:
        return shared == 1
    if stored["title"] and stored["title"] == read["title"]:
        same_minute = when and len(when) > 10 and when == stored["published_at"]
        return bool(same_minute) or shared >= 0.7
    return shared >= 0.9


def _shared_text(one: str, other: str) -> float:
    """The share of the longer text that lies in paragraphs which both have."""
    ones, others = set(one.split("\n")), set(other.split("\n"))
    longer = max(sum(map(len, lines)) for lines in (ones, others))
    return sum(map(len, ones & others)) / max(longer, 1)


def is_spelling_of(url: str, other: str) -> bool:
    """Whether the address holds all that names the other's story, as /amp/123 does of /news/123."""
    parts = urlsplit(other)
    last = parts.path.strip("/").rpartition("/")[2]
    name = _words(last, *(value for _, value in parse_qsl(parts.query))) - _FILLER
    own = urlsplit(url)
    return bool(name) and name <= _words(own.path, own.query)


def is_detour(linked: Link, article: Article) -> bool:
    """Whether a temporary redirect has led to a notice, such as one of maintenance."""
    parts = urlsplit(article.url)
    path = unquote(parts.path)
    has_id = re.search(r"\d{4}", path) or any(v.isdecimal() for _, v in parse_qsl(parts.query))
    has_slug = len(_words(path) - _FILLER) > 2 or len(_NOT_ASCII.findall(path)) > 5
    if has_id or has_slug or is_spelling_of(article.url, linked.url):
        return False
    if not (linked.title and article.title):
        return bool(_NOTICE.search(path))
    listed, found = linked.title[:200].casefold(), article.title[:200].casefold()
    return SequenceMatcher(None, listed, found).ratio() < 0.6


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"[^\W_]+", unquote(text).lower())}


def canonical_of(article: Article) -> str | None:
    """Only on the same site: no page gets to speak for another publisher's address."""
    if not article.canonical_url:
        return None
    sites = {_EDITION.sub("", host_of(url)) for url in (article.url, article.canonical_url)}
    return clean_url(article.canonical_url) if len(sites) == 1 else None
