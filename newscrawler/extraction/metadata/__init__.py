"""What a page says about its story: title, time, authors, source, tags, language, address.

Each field's module gathers candidates, each with its origin and weight, and the best one wins.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import chain
from typing import Any

from turbohtml import Element, Node

from newscrawler.core.locales import page_language
from newscrawler.core.models import DateHabits, Link, Moment, Unsettled
from newscrawler.extraction.metadata import selected
from newscrawler.extraction.metadata.applied_rule import AppliedRule
from newscrawler.extraction.metadata.authors import author_candidates
from newscrawler.extraction.metadata.candidates import Candidate, best
from newscrawler.extraction.metadata.canonical import canonical_candidates
from newscrawler.extraction.metadata.lines import Surroundings
from newscrawler.extraction.metadata.places import Places
from newscrawler.extraction.metadata.published import choose_time, time_candidates
from newscrawler.extraction.metadata.site import site_names
from newscrawler.extraction.metadata.site_clock import SiteClock
from newscrawler.extraction.metadata.slots import possible_names, unmarked_rows
from newscrawler.extraction.metadata.source import source_candidates
from newscrawler.extraction.metadata.tags import tag_candidates
from newscrawler.extraction.metadata.title import (
    Title,
    choose_title,
    title_candidates,
    unweighed_headings,
)
from newscrawler.extraction.metadata.updated import update_time
from newscrawler.extraction.page import Page
from newscrawler.rules import ArticleRule

# The candidates for each field, by its key in a rule.
Evidence = dict[str, list[Candidate[Any]]]


@dataclass(slots=True)
class Metadata:
    title: str | None
    # The element that shows the title.
    headline: Element | None
    published_at: Moment | None
    published_text: str | None
    updated_at: Moment | None
    date_habits: DateHabits
    unsettled: Unsettled
    authors: list[str]
    possible_names: dict[str, str]
    language: str | None
    source: str | None
    tags: list[str]
    has_keywords: bool
    possible_tags: dict[str, list[str]]
    canonical_url: str | None
    clock: SiteClock
    from_list: frozenset[str]

    @property
    def is_dated(self) -> bool:
        """Also if it is not known just which day its date is."""
        return self.published_at is not None or self.unsettled == "month"


def read_metadata(
    page: Page,
    *,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
    habits: DateHabits | None = None,
    applied: AppliedRule | None = None,
    evidence: Evidence | None = None,
) -> Metadata:
    """Read a page without changing it.

    `zone` is for times that name none, `now` is when the page was fetched, and `hint` is what the
    list or feed showed of it. `habits` are what the site's other pages settled. `evidence` is
    filled with each field's candidates.
    """
    ruled = (applied or AppliedRule(page, ArticleRule())).candidates
    language = page_language(page.document)
    code = (language or "").partition("-")[0]
    site = site_names(page)
    titles, ruled_titles = title_candidates(page, site, hint), ruled("title", selected.read_title)
    title = _title(best(ruled_titles), choose_title(titles))
    text, headline = (title.text, title.node) if title else (None, None)
    around = Surroundings(headline, text, page.document.root or page.document)
    places = Places(page, headline, around)
    clock = SiteClock(page, language, zone, now, habits or DateHabits())
    times = time_candidates(page, headline, around, places, clock, hint)
    ruled_times = ruled(
        "published_at", lambda it: selected.read_published(it, clock, page.url, times)
    )
    published = best(ruled_times) or choose_time(times, clock)
    published_at = clock.with_usual_zone(clock.sure_moment(published))
    authors = ruled("authors", selected.read_authors)
    authors += author_candidates(page, headline, around, places, site, code)
    # Data and labels give any name, but a place or a "by" only one that has a name's form.
    surest = max((it.weight for it in authors), default=0)
    writers = best(authors) or []
    names = possible_names(around, writers, at_foot=surest <= 2.9) if surest < 4.5 else {}
    sources = ruled("source", selected.read_source) + source_candidates(page, around, code)
    # These two come best first, so only an explanation needs more than one.
    tags: Iterable[Candidate[list[str]]]
    rows: dict[str, list[str]] = {}
    tags = chain(
        ruled("tags", selected.read_tags), tag_candidates(page, around, places, text, site, rows)
    )
    addresses: Iterable[Candidate[str]] = canonical_candidates(page, text)
    if evidence is not None:
        tags, addresses = list(tags), list(addresses)
        more_times = time_candidates(page, headline, around, places, clock, hint, thorough=True)
        more_authors = author_candidates(page, headline, around, places, site, code, thorough=True)
        evidence.update(
            title=ruled_titles + titles + unweighed_headings(page),
            published_at=ruled_times + times + more_times,
            authors=authors + more_authors,
            source=sources,
            tags=tags,
            canonical_url=addresses,
        )
    subjects = next((it for it in tags if it.weight), None)
    if subjects is None:
        rows |= unmarked_rows(page, around, writers)
    return Metadata(
        title=text,
        headline=_element(headline),
        published_at=published_at,
        updated_at=clock.with_usual_zone(update_time(page, headline, around, clock, published_at)),
        unsettled=clock.unsettled(published, published_at),
        date_habits=clock.habits_shown(published, times),
        published_text=(published and published.text) or None,
        authors=writers,
        possible_names=names,
        language=language,
        source=best(sources),
        tags=subjects.value if subjects else [],
        has_keywords=subjects is not None and "keywords" in subjects.origin,
        possible_tags=rows,
        canonical_url=next((it.value for it in addresses if it.weight), None),
        clock=clock,
        from_list=_from_list(title, ruled_titles + titles, ruled_times + times),
    )


def _element(headline: Node | None) -> Element | None:
    """A bare run of text has no element of its own, unless it is part of a heading."""
    if headline is None or isinstance(headline, Element):
        return headline
    return headline.parent.closest("h1, h2, h3") if headline.parent else None


def _from_list(
    title: Title | None, titles: list[Candidate[Title]], times: list[Candidate[Any]]
) -> frozenset[str]:
    """What only the list or the address says, and so is no sign that the page is the story."""
    borrowed = ("list page", "URL")
    is_own = {
        "title": any(
            title and c.value.text == title.text and c.origin not in borrowed for c in titles
        ),
        "published_at": any(c.weight and c.origin not in borrowed for c in times),
    }
    return frozenset(name for name, own in is_own.items() if not own)


def _title(ruled: Title | None, found: Title | None) -> Title | None:
    """A rule that corrects the title also shows where the story starts."""
    if ruled and found and (not ruled.node or (found.node and ruled.text == found.text)):
        return Title(ruled.text, found.node)
    return ruled or found
