"""When two pages are the same story."""

import re

from newscrawler.loaders import iso_text, one_line, writable
from newscrawler.models import Article
from newscrawler.storage.connection import Row
from newscrawler.urls import clean_url, host_of

_EDITION = re.compile(r"^(?:m|mobile|wap|amp|3g)\.")


def is_same_story(stored: Row | None, article: Article) -> bool:
    """In doubt, no: a story stored twice can be mended, and a lost one cannot."""
    if not stored:
        return False
    when = iso_text(article.published_at) if article.published_at else None
    shared = _shared_text(stored["body"], writable(article.body))
    if when and stored["published_at"] and when[:10] != stored["published_at"][:10]:
        return shared == 1
    if stored["title"] and stored["title"] == one_line(writable(article.title or "")):
        same_minute = when and len(when) > 10 and when == stored["published_at"]
        return bool(same_minute) or shared >= 0.7
    return shared >= 0.9


def _shared_text(one: str, other: str) -> float:
    """The share of the longer text that lies in paragraphs which both have."""
    ones, others = set(one.split("\n")), set(other.split("\n"))
    longer = max(sum(map(len, lines)) for lines in (ones, others))
    return sum(map(len, ones & others)) / max(longer, 1)


def canonical_of(article: Article) -> str | None:
    """Only on the same site: no page gets to speak for another publisher's address."""
    if not article.canonical_url:
        return None
    sites = {_EDITION.sub("", host_of(url)) for url in (article.url, article.canonical_url)}
    return clean_url(article.canonical_url) if len(sites) == 1 else None
