"""The calls that run in a worker. Each imports its library there, and not in the crawl."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from newscrawler.core.entries import DAY, Entry, ListPage, epoch
from newscrawler.core.kept import KeptPage, pack
from newscrawler.core.models import Article, Link
from newscrawler.core.server_time import http_date
from newscrawler.core.urls import clean_url, url_id
from newscrawler.errors import NotAnArticle
from newscrawler.rules import Rule

_MOUNT_POINT = re.compile(rb"""\sid=["']?(?:app|root|__next|__nuxt)["'\s>]|<app-root""")


@dataclass(frozen=True)
class Fetched:
    body: bytes
    url: str
    content_type: str | None
    zone: tzinfo | None
    at: datetime
    status: int = 200
    # Those that say something of the page, and not of its transfer. No cookies.
    headers: dict[str, str] = field(default_factory=dict)
    # The status of each redirect that led here, or another word for how it was asked for.
    redirects: tuple[int | str, ...] = ()
    # It came with no length, and its markup lacks its end. Some sites never write that end.
    is_cut_off: bool = False


def read_list(page: Fetched, rule: Rule | None) -> ListPage:
    from newscrawler.discovery import discover

    found = discover(
        page.body, page.url, content_type=page.content_type, zone=page.zone, now=page.at, rule=rule
    )
    # Sitemaps list the home page too.
    stories = (link for link in found.articles if not is_home_page(link.url))
    entries, sitemaps = _entries(stories), _entries(found.sitemaps, by_url=False)
    listed = ListPage(page.url, found.kind, entries, found.next_page, found.feeds, sitemaps)
    listed.older_page, listed.is_cut_off = found.older_page, page.is_cut_off
    listed.is_detour = not {302, 303, 307}.isdisjoint(page.redirects)
    listed.is_shell = not entries and bool(_MOUNT_POINT.search(page.body))
    return replace(
        listed, list_url=found.list_url, is_past_end=found.is_past_end, missed=found.missed
    )


def _entries(links: Iterable[Link], by_url: bool = True) -> list[Entry]:
    from newscrawler.core.dates import date_in_url

    entries = []
    for link in links:
        moment = link.published_at or link.modified_at or (by_url and date_in_url(link.url))
        cleaned = replace(link, url=clean_url(link.url))
        entries.append(Entry(url_id(link.url), cleaned, epoch(moment) if moment else None))
    return entries


def redirect_target(
    body: bytes, url: str, content_type: str, refresh: str, longest_delay: float
) -> str | None:
    from newscrawler.core import page_redirects

    return page_redirects.redirect_target(body, url, content_type, refresh, longest_delay)


def is_home_page(url: str) -> bool:
    parts = urlsplit(clean_url(url))
    return parts.path == "/" and not parts.query


@dataclass(frozen=True)
class Reading:
    """A story's page as it was read, and as it is kept."""

    result: Article | NotAnArticle
    packed: bytes | None


def read_story(page: Fetched, hint: Link | None, rule: Rule | None) -> Article:
    from newscrawler.extraction import read_article

    options: dict[str, Any] = {"content_type": page.content_type, "zone": page.zone}
    read = partial(read_article, page.body, page.url, hint=hint, rule=rule, **options)
    article = read(now=page.at)
    served_at = http_date(page.headers.get("Date", "")) or 0
    if not article.published_at and DAY < served_at - page.at.timestamp() < 36_500 * DAY:
        # It was the server's word against the machine's, and the story's own date may settle it.
        return read(now=datetime.fromtimestamp(served_at, UTC))
    return article


def read_later_page(page: Fetched, rule: Rule | None) -> Article:
    from newscrawler.extraction import read_continuation

    return read_continuation(page.body, page.url, content_type=page.content_type, rule=rule)


def read_and_pack(read: Callable[[Fetched], Article], page: Fetched, packs: bool) -> Reading:
    packed = pack(page.body) if packs else None
    try:
        return Reading(read(page), packed)
    except NotAnArticle as refusal:
        return Reading(refusal, packed)


def read_kept(
    kept: Sequence[tuple[KeptPage, Rule | None]], hint: Link, zone: tzinfo | None
) -> tuple[Article, int]:
    """The story, and how many of the pages it has.

    `next_page` is set if the story now goes on to a page that was not kept.
    """
    read: list[Article] = []
    for each, rule in kept:
        page = Fetched(
            each.body(), each.url, each.headers.get("Content-Type"), zone, each.fetched_at
        )
        read.append(read_later_page(page, rule) if read else read_story(page, hint, rule))
        if not read[-1].next_page:
            break
    onward = read[-1].next_page
    if onward and url_id(onward) in {url_id(page.url) for page in read}:
        onward = None
    return replace(join(read), next_page=onward), len(read)


def join(pages: list[Article]) -> Article:
    from newscrawler.extraction.joining import join_pages

    return join_pages(pages) if len(pages) > 1 else pages[0]
