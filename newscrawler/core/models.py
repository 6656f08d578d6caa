"""The plain values that pass between discovery, extraction and the crawl."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, NamedTuple

# A bare date where only the day is known; a naive datetime where the zone is not.
Moment = datetime | date
# Of a date in numbers: day first, or month first.
Order = Literal["dmy", "mdy"]
Unsettled = Literal["order", "zone", "month"] | None
# The text of linked style sheets, by their addresses. None for one that could not be had.
KnownSheets = Mapping[str, str | None]


def moment_from_iso(text: str | None) -> Moment | None:
    if text is None:
        return None
    return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)


def typed_day(text: str) -> date | None:
    """A day as users type it, or None for other text. Raises ValueError if there is no such day."""
    found = re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d{4})(\d\d)(\d\d)", text)
    return date(*(int(part) for part in found.groups() if part)) if found else None


@dataclass(frozen=True, slots=True)
class Link:
    """A URL with whatever the list, feed or sitemap showed beside it."""

    url: str
    title: str | None = None
    published_at: Moment | None = None
    published_text: str | None = None
    image_url: str | None = None
    # A sitemap's lastmod orders entries, but is no publication time. Nor is an unsure Hijri day.
    modified_at: Moment | None = None
    # A feed's own text of the story, which is not sanitised, and whether it is only a summary.
    html: str | None = field(default=None, compare=False, repr=False)
    is_summary: bool = field(default=False, compare=False, repr=False)


@dataclass(slots=True)
class Listing:
    """What a list page, feed, sitemap or robots.txt points at, in the order it gives."""

    kind: Literal["page", "feed", "sitemap"]
    articles: list[Link] = field(default_factory=list)
    next_page: str | None = None
    # The feeds that a page advertises, the likeliest first.
    feeds: list[str] = field(default_factory=list)
    # The children of a sitemap index, or the Sitemap lines of a robots.txt.
    sitemaps: list[Link] = field(default_factory=list)
    # Where this section's script loads its list from. That page is read in place of this one,
    # whose links are only for when that fails.
    list_url: str | None = None
    # By a rule: a later page that is empty, because the list ended before it.
    is_past_end: bool = False
    # A feed's archive, or its second page by WordPress's convention.
    older_page: str | None = None
    # It says that it is the first of several pages, and no link to the next was found.
    has_missed_pager: bool = False
    # The rule's keys that found nothing usable, such as "list.articles".
    missed: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class DateHabits:
    """How one page, or a site's pages, wrote times that left no doubt. See `dates.habits`."""

    orders: tuple[Order, ...] = ()
    # Publication times with an offset that the page gave.
    stamps: tuple[datetime, ...] = ()
    # Those of the pages that gave them. An edition in another language may keep another clock.
    languages: tuple[str, ...] = ()
    # The days on which Hijri months began.
    month_starts: tuple[date, ...] = ()


class RawValue(NamedTuple):
    """What an extra field's selector found, and the type that the rule gives it."""

    type: str
    texts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file that belongs to a story."""

    url: str
    # What the page calls it.
    name: str | None = None
    # The page says that it is attached, or shows it. Any other may be one of the site's own.
    is_certain: bool = False
    # Once it is saved.
    path: str | None = None


@dataclass(slots=True)
class Article:
    """One story. What the page does not say is None or empty."""

    url: str
    title: str | None = None
    published_at: Moment | None = None
    published_text: str | None = None
    authors: list[str] = field(default_factory=list)
    body: str = ""
    body_html: str = ""
    language: str | None = None
    source: str | None = None
    tags: list[str] = field(default_factory=list)
    # Likeliest first: a later one stands in when an earlier one turns out to be a spacer.
    image_urls: list[str] = field(default_factory=list)
    canonical_url: str | None = None
    # Where the same story goes on, when it is split over pages.
    next_page: str | None = None
    # A rule's extra fields, for `rules.values.convert_all`.
    extra: dict[str, RawValue] = field(default_factory=dict)
    # The rule's keys that found nothing usable, such as "article.title".
    missed: list[str] = field(default_factory=list)
    updated_at: Moment | None = None
    # Why the body is not the whole story, such as "a paywall".
    partial: str | None = None
    # What this page settled, for reading the site's other pages.
    date_habits: DateHabits = DateHabits()
    # What it left to them to settle.
    unsettled: Unsettled = None
    # Which of "title" and "published_at" the page itself does not give.
    from_list: frozenset[str] = frozenset()
    has_ruled_body: bool = False
    # Its tags are only keywords in the page's data, which a site may set alike for all pages.
    has_keywords: bool = False
    attachments: list[Attachment] = field(default_factory=list)
    # The page's linked style sheets, if they could hide a part of this body.
    sheet_urls: list[str] = field(default_factory=list)
    # The selectors in those that did.
    hidden_by: frozenset[str] = frozenset()
    # Of a story that was joined: the lines that open and close each of its pages.
    page_edges: frozenset[str] = field(default=frozenset(), compare=False)
    # Words and rows of links by their slot in the template. Other stories show what each slot is.
    possible_names: dict[str, str] = field(default_factory=dict)
    possible_tags: dict[str, list[str]] = field(default_factory=dict)

    @property
    def is_file(self) -> bool:
        """Whether the story's own address is that of a file, and it has no page."""
        return not self.body and [file.url for file in self.attachments] == [self.url]

    @property
    def front_image_url(self) -> str | None:
        return self.image_urls[0] if self.image_urls else None
