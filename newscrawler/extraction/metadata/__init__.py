"""What a page says about its story: title, time, authors, source, tags, language, address.

Each field's module gathers candidates, each with its origin and weight, and the best one wins.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from itertools import chain
from typing import Any

from turbohtml import Element

from newscrawler.core.locales import implied_zone, page_language, site_country
from newscrawler.core.models import Link, Moment
from newscrawler.extraction.metadata import selected
from newscrawler.extraction.metadata.applied_rule import AppliedRule
from newscrawler.extraction.metadata.authors import author_candidates
from newscrawler.extraction.metadata.candidates import Candidate, best
from newscrawler.extraction.metadata.canonical import canonical_candidates
from newscrawler.extraction.metadata.lines import Surroundings
from newscrawler.extraction.metadata.published import SiteClock, choose_time, time_candidates
from newscrawler.extraction.metadata.site import site_names
from newscrawler.extraction.metadata.source import source_candidates
from newscrawler.extraction.metadata.tags import tag_candidates
from newscrawler.extraction.metadata.title import (
    Title,
    choose_title,
    title_candidates,
    unweighed_headings,
)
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
    authors: list[str]
    language: str | None
    source: str | None
    tags: list[str]
    canonical_url: str | None
    clock: SiteClock


def read_metadata(
    page: Page,
    *,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
    applied: AppliedRule | None = None,
    evidence: Evidence | None = None,
) -> Metadata:
    """Read a page without changing it.

    `zone` is for times that name none, `now` is when the page was fetched, and `hint` is what the
    list or feed showed of it. `evidence` is filled with each field's candidates.
    """
    ruled = (applied or AppliedRule(page, ArticleRule())).candidates
    language = page_language(page.document)
    code = (language or "").partition("-")[0]
    site = site_names(page)
    titles, ruled_titles = title_candidates(page, site, hint), ruled("title", selected.read_title)
    title = _title(best(ruled_titles), choose_title(titles))
    text, headline = (title.text, title.node) if title else (None, None)
    around = Surroundings(headline, text, page.document.root or page.document)
    clock = SiteClock(
        zone or implied_zone(language, page.url),
        (now or datetime.now(UTC)).astimezone(UTC),
        _date_locale(language, page.url),
    )
    times = time_candidates(page, headline, around, clock, hint)
    ruled_times = ruled(
        "published_at", lambda it: selected.read_published(it, clock, page.url, times)
    )
    published = best(ruled_times) or choose_time(times, clock)
    authors = ruled("authors", selected.read_authors)
    authors += author_candidates(page, headline, around, site, code)
    sources = ruled("source", selected.read_source) + source_candidates(page, around, code)
    # These two come best first, so only an explanation needs more than one.
    tags: Iterable[Candidate[list[str]]]
    tags = chain(ruled("tags", selected.read_tags), tag_candidates(page, headline, text, site))
    addresses: Iterable[Candidate[str]] = canonical_candidates(page, text)
    if evidence is not None:
        tags, addresses = list(tags), list(addresses)
        more_times = time_candidates(page, headline, around, clock, hint, thorough=True)
        more_authors = author_candidates(page, headline, around, site, code, thorough=True)
        evidence.update(
            title=ruled_titles + titles + unweighed_headings(page),
            published_at=ruled_times + times + more_times,
            authors=authors + more_authors,
            source=sources,
            tags=tags,
            canonical_url=addresses,
        )
    return Metadata(
        title=text,
        headline=headline if isinstance(headline, Element) else None,
        published_at=published.moment if published else None,
        published_text=(published and published.text) or None,
        authors=best(authors) or [],
        language=language,
        source=best(sources),
        tags=next((it.value for it in tags), []),
        canonical_url=next((it.value for it in addresses if it.weight), None),
        clock=clock,
    )


def _title(ruled: Title | None, found: Title | None) -> Title | None:
    """A rule that corrects the title also shows where the story starts."""
    if ruled and found and (not ruled.node or (found.node and ruled.text == found.text)):
        return Title(ruled.text, found.node)
    return ruled or found


def _date_locale(language: str | None, url: str) -> str | None:
    """English orders its dates by country, and a site's domain says more of that than `en-US`."""
    country = site_country(language, url)
    return f"en-{country}" if country and language in ("en", "en-US") else language
