"""The calls that run in a worker. Each imports its library there, and not in the crawl."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from urllib.parse import urlsplit

from newscrawler.errors import NotAnArticle
from newscrawler.models import Article, Link
from newscrawler.urls import clean_url, url_id
from newscrawler.visits.entries import Entry, ListPage, epoch


@dataclass(frozen=True)
class Fetched:
    body: bytes
    url: str
    content_type: str | None
    zone: tzinfo | None
    at: datetime


def read_list(page: Fetched) -> ListPage:
    from newscrawler.discovery import discover

    found = discover(
        page.body, page.url, content_type=page.content_type, zone=page.zone, now=page.at
    )
    # Sitemaps list the home page too.
    stories = (link for link in found.articles if not is_home_page(link.url))
    entries, sitemaps = _entries(stories), _entries(found.sitemaps, by_url=False)
    return ListPage(page.url, found.kind, entries, found.next_page, found.feeds, sitemaps)


def _entries(links: Iterable[Link], by_url: bool = True) -> list[Entry]:
    from newscrawler.dates import date_in_url

    entries = []
    for link in links:
        moment = link.published_at or link.modified_at or (by_url and date_in_url(link.url))
        cleaned = replace(link, url=clean_url(link.url))
        entries.append(Entry(url_id(link.url), cleaned, epoch(moment) if moment else None))
    return entries


def is_home_page(url: str) -> bool:
    parts = urlsplit(clean_url(url))
    return parts.path == "/" and not parts.query


def read_story(page: Fetched, hint: Link) -> Article:
    from newscrawler.extraction import read_article

    if page.body.startswith(b"%PDF-") or _is_binary(page.body):
        raise NotAnArticle("not a web page")
    return read_article(
        page.body, page.url, content_type=page.content_type, zone=page.zone, now=page.at, hint=hint
    )


def _is_binary(body: bytes) -> bool:
    # UTF-16 is the one kind of text that is full of zero bytes.
    return body.count(0, 0, 1024) > 2 and not body.startswith((b"\xff\xfe", b"\xfe\xff"))


def read_later_page(page: Fetched) -> Article:
    from newscrawler.extraction import read_continuation

    return read_continuation(page.body, page.url, content_type=page.content_type)


def join(pages: list[Article]) -> Article:
    from newscrawler.extraction.joining import join_pages

    return join_pages(pages)
