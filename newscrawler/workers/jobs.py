"""The calls that run in a worker. Each imports its library there, and not in the crawl."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from newscrawler.core.attached import added_files
from newscrawler.core.cut_pages import Cut, breaks_off, end_key, is_cut_off, stops_after_its_footer
from newscrawler.core.documents import format_of, is_declared_document
from newscrawler.core.edits import Difference, difference
from newscrawler.core.entries import DAY, Entry, ListPage, epoch
from newscrawler.core.kept import Dictionary, KeptPage, pack
from newscrawler.core.models import Article, Attachment, DateHabits, KnownSheets, Link
from newscrawler.core.server_time import http_date
from newscrawler.core.sheet_keys import sheet_key
from newscrawler.core.traits import Fit, Traits, is_beside_the_point, said_nothing, traits_of
from newscrawler.core.urls import clean_url, story_anchor, url_id, with_story_fragment
from newscrawler.errors import NotAnArticle, Refused
from newscrawler.rules import ListRule, Rule

if TYPE_CHECKING:
    from newscrawler.discovery.pages import Reading as ListReading
    from newscrawler.discovery.shells import Scripted

_MOUNT_POINT = re.compile(
    rb"""(?:\sid=["']?(?:app|root|__next|__nuxt)\b|<app-root)[^<>]{0,200}>\s*</"""
)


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
    # False if only the closing of the connection ended it.
    has_length: bool = True

    @property
    def is_detour(self) -> bool:
        """Whether a temporary redirect led to it."""
        return not {302, 303, 307}.isdisjoint(self.redirects)


def read_list(page: Fetched, rule: Rule | None) -> ListPage:
    from newscrawler.discovery import formats
    from newscrawler.discovery.fingerprints import fingerprint_of
    from newscrawler.discovery.values import Clock

    readings: list[ListReading] = []
    clock = Clock(page.zone, page.at)
    found = formats.read_list(page.body, page.url, page.content_type, clock, rule, readings)
    entries, sitemaps = _entries(found.articles), _entries(found.sitemaps, are_stories=False)
    listed = ListPage(page.url, found.kind, entries, found.next_page, found.feeds, sitemaps)
    listed.older_page, listed.is_cut_off = found.older_page, _is_cut_off(page)
    if listed.is_cut_off and found.kind == "page" and stops_after_its_footer(page.body):
        listed.is_cut_off = False
    listed.is_detour, listed.has_missed_pager = page.is_detour, found.has_missed_pager
    listed.is_shell = not entries and bool(_MOUNT_POINT.search(page.body))
    # A rule's selectors may take what no reading looked at.
    unruled = readings if not rule or rule.list == ListRule() else []
    listed.fingerprint = fingerprint_of(page.body, page.url, found, unruled)
    return replace(
        listed, list_url=found.list_url, is_past_end=found.is_past_end, missed=found.missed
    )


def read_list_if_changed(
    page: Fetched, rule: Rule | None, fingerprint: str | None
) -> ListPage | None:
    """None if the list is still the one that had this fingerprint."""
    from newscrawler.discovery.fingerprints import is_unchanged

    if fingerprint and is_unchanged(page.body, page.url, page.content_type, fingerprint):
        return None
    return read_list(page, rule)


def _entries(links: Iterable[Link], are_stories: bool = True) -> list[Entry]:
    from newscrawler.core.dates import date_in_url

    entries = []
    for link in links:
        # Discovery has left only the fragments that tell stories apart.
        url = clean_url(with_story_fragment(link.url) if "#" in link.url else link.url)
        # Sitemaps list the home page too.
        if are_stories and url.count("/") == 3 and is_home_page(url):
            continue
        moment = link.published_at or link.modified_at or (are_stories and date_in_url(url))
        cleaned = link if url == link.url else replace(link, url=url)
        entries.append(Entry(url_id(url), cleaned, epoch(moment) if moment else None))
    return entries


def redirect_target(
    body: bytes, url: str, content_type: str, refresh: str, longest_delay: float
) -> str | None:
    from newscrawler.core import page_redirects

    return page_redirects.redirect_target(body, url, content_type, refresh, longest_delay)


def scripted(page: Fetched) -> "Scripted":
    from newscrawler.core.markup import parse
    from newscrawler.discovery import shells

    return shells.scripted(parse(page.body, page.url, page.content_type))


def frames(page: Fetched) -> list[str]:
    from newscrawler.core.markup import parse
    from newscrawler.discovery import shells

    return shells.frames(parse(page.body, page.url, page.content_type), page.url)


def _is_cut_off(page: Fetched) -> bool:
    return is_cut_off(page.body, has_length=page.has_length)


def is_home_page(url: str) -> bool:
    return not clean_url(url).split("/", 3)[-1]


@dataclass(frozen=True)
class Reading:
    """A story's page as it was read, and as it is kept."""

    result: Article | NotAnArticle
    packed: bytes | None
    traits: Traits | None = None
    cut: Cut = Cut.NONE
    # Of a page that lacks its end.
    end_key: str = ""


def read_story(
    page: Fetched,
    hint: Link | None,
    rule: Rule | None,
    habits: DateHabits | None = None,
    sheets: KnownSheets | None = None,
) -> Article:
    from newscrawler.extraction import read_article

    if hint and hint.title and is_file(page):
        return file_story(hint)
    options: dict[str, Any] = {"content_type": page.content_type, "zone": page.zone}
    options |= {"habits": habits, "sheets": sheets}
    read = partial(read_article, page.body, page.url, hint=hint, rule=rule, **options)
    if anchor := story_anchor(page.url):
        from newscrawler.extraction.parts import read_part

        whole = partial(read_article, url=page.url, now=page.at, hint=hint, **options)
        row = replace(hint, url=page.url) if hint else Link(page.url)
        return read_part(page.body, page.content_type, row, anchor, whole)
    article = read(now=page.at)
    served_at = http_date(page.headers.get("Date", "")) or 0
    if not article.published_at and DAY < served_at - page.at.timestamp() < 36_500 * DAY:
        # It was the server's word against the machine's, and the story's own date may settle it.
        return read(now=datetime.fromtimestamp(served_at, UTC))
    return article


def is_file(page: Fetched) -> bool:
    """A download may have been ended at its headers."""
    if page.body:
        return format_of(page.body[:1024]) is not None
    disposition = page.headers.get("Content-Disposition", "").encode("latin-1")
    return is_declared_document(page.url, page.content_type or "", disposition)


def file_story(row: Link) -> Article:
    """A row that links straight to a file. This needs no worker."""
    url = clean_url(row.url)
    return Article(
        *(url, row.title, row.published_at, row.published_text),
        attachments=[Attachment(url, is_certain=True)],
        from_list=frozenset({"title", "published_at"}),
    )


def read_later_page(page: Fetched, rule: Rule | None, sheets: KnownSheets | None = None) -> Article:
    from newscrawler.extraction import read_continuation

    return read_continuation(
        page.body, page.url, content_type=page.content_type, sheets=sheets, rule=rule
    )


def read_sheet(sheet: Fetched) -> str:
    from newscrawler.core.css import visibility_rules
    from newscrawler.core.markup import decode

    return visibility_rules(decode(sheet.body, sheet.url, sheet.content_type))


def read_feed_text(link: Link) -> tuple[Article, Traits]:
    """The story as its feed tells it. Raises `NotAnArticle`."""
    from newscrawler.extraction import read_continuation

    article = replace(
        read_continuation(f"<article>{link.html}</article>", link.url),
        title=link.title,
        published_at=link.published_at,
        published_text=link.published_text,
        next_page=None,
        canonical_url=None,
        from_list=frozenset(),
        partial="only the feed's summary" if link.is_summary else None,
    )
    article.image_urls = article.image_urls or list(filter(None, [link.image_url]))
    return article, traits_of(article, link)


def read_and_pack(
    read: Callable[[Fetched], Article],
    page: Fetched,
    row: Link | None,
    packs: bool,
    dictionary: Dictionary | None = None,
) -> Reading:
    packed = pack(page.body, dictionary) if packs and not is_file(page) else None
    cut = Cut.POSSIBLE if _is_cut_off(page) else Cut.NONE
    try:
        article = read(page)
    except NotAnArticle as refusal:
        return Reading(refusal, packed, None, cut)
    if cut is Cut.POSSIBLE and breaks_off(page.body, article.body[-100:]):
        cut = Cut.SURE
    end = end_key(page.body) if cut is Cut.POSSIBLE else ""
    return Reading(article, packed, traits_of(article, row), cut, end)


def read_each_kept(
    kept: Sequence[tuple[KeptPage, Rule | None]],
    hint: Link,
    zone: tzinfo | None,
    habits: DateHabits | None,
    sheets: KnownSheets | None,
) -> list[Article]:
    """As far as each leads to the next."""
    read: list[Article] = []
    for each, rule in kept:
        page = Fetched(
            each.body(), each.url, each.headers.get("Content-Type"), zone, each.fetched_at
        )
        if read:
            read.append(read_later_page(page, rule, sheets))
        else:
            read.append(read_story(page, hint, rule, habits, sheets))
        if not read[-1].next_page:
            break
    return read


def read_kept(
    kept: Sequence[tuple[KeptPage, Rule | None]],
    hint: Link,
    zone: tzinfo | None,
    habits: DateHabits | None = None,
    sheets: KnownSheets | None = None,
) -> tuple[Article, int]:
    """The story, and how many of the pages it has.

    `next_page` is set if the story now goes on to a page that was not kept.
    """
    read = read_each_kept(kept, hint, zone, habits, sheets)
    return _join_kept(read), len(read)


def _join_kept(read: list[Article]) -> Article:
    onward = read[-1].next_page
    if onward and url_id(onward) in {url_id(page.url) for page in read}:
        onward = None
    return replace(join(read), next_page=onward)


def join(pages: list[Article]) -> Article:
    from newscrawler.extraction.joining import join_pages

    return join_pages(pages) if len(pages) > 1 else pages[0]


class Comparison(NamedTuple):
    old: Traits
    difference: Difference
    added_files: list[Attachment]
    # Whether the new text is the story that the old one's row named, and the old one is not.
    is_set_right: bool
    # Whether the old text only held the new one's place.
    said_nothing: bool
    # Whether the old text had nothing to do with the headline or with the new one.
    was_beside_the_point: bool


def compare(
    old: Article, new: Article, old_row: Link | None, others: Sequence[str] | None = None
) -> Comparison:
    """`others` are texts of the site, if the new one has taken the old one's place altogether."""
    files = added_files(new.attachments, old.attachments)
    before = traits_of(old, old_row)
    is_set_right = (
        traits_of(new, old_row).fit is Fit.SAME_TITLE and before.fit is not Fit.SAME_TITLE
    )
    was_empty = said_nothing(old, before, new)
    was_astray = others is not None and is_beside_the_point(old, before, new, others)
    return Comparison(before, difference(old, new), files, is_set_right, was_empty, was_astray)


def compare_pages(pairs: Sequence[tuple[Article, Article]]) -> Difference:
    """Some of a story's pages, each as it was and as it is."""
    from newscrawler.extraction.joining import join_pages

    old, new = map(join_pages, zip(*pairs, strict=True))
    return difference(old, new, are_whole=False)


def compare_with_kept(
    new: Article, kept: Sequence[tuple[KeptPage, Rule | None]], row: Link, zone: tzinfo | None
) -> Comparison:
    return compare_with_read(new, read_each_kept(kept, row, zone, None, None), row, None, {})


def compare_with_read(
    new: Article, kept: list[Article], row: Link, others: Sequence[str] | None, sheets: KnownSheets
) -> Comparison:
    """Raises `Refused` if the kept pages could not be read as the new ones were."""
    old = _join_kept(kept)
    if new.hidden_by and any(sheet_key(url) not in sheets for url in old.sheet_urls):
        raise Refused("its style sheets are not known")
    return compare(old, new, row, others)


def is_part_of(text: str, other: str) -> bool:
    """Whether leaving some of the other's letters out gives the text."""
    letters = iter(other)
    return all(letter in letters for letter in "".join(text.split()))
