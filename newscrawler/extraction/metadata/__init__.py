"""What a page says about its story: title, time, authors, source, tags, language, address.

Each field's module gathers candidates, each with its origin and weight, and the best one wins.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from turbohtml import Element

from newscrawler.extraction.metadata.authors import author_candidates
from newscrawler.extraction.metadata.candidates import best
from newscrawler.extraction.metadata.canonical import canonical_candidates
from newscrawler.extraction.metadata.lines import Surroundings
from newscrawler.extraction.metadata.published import SiteClock, choose_time, time_candidates
from newscrawler.extraction.metadata.site import site_names
from newscrawler.extraction.metadata.source import source_candidates
from newscrawler.extraction.metadata.tags import tag_candidates
from newscrawler.extraction.metadata.title import choose_title, title_candidates
from newscrawler.extraction.page import Page
from newscrawler.locales import implied_zone, page_language, site_country
from newscrawler.models import Link, Moment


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


def read_metadata(
    page: Page, *, zone: tzinfo | None = None, now: datetime | None = None, hint: Link | None = None
) -> Metadata:
    """Read a page without changing it.

    `zone` is for times that name none, `now` is when the page was fetched, and `hint` is what the
    list or feed showed of it.
    """
    language = page_language(page.document)
    code = (language or "").partition("-")[0]
    site = site_names(page)
    title = choose_title(title_candidates(page, site, hint))
    text, headline = (title.text, title.node) if title else (None, None)
    around = Surroundings(headline, text, page.document.root or page.document)
    clock = SiteClock(
        zone or implied_zone(language, page.url),
        (now or datetime.now(UTC)).astimezone(UTC),
        _date_locale(language, page.url),
    )
    published = choose_time(time_candidates(page, headline, around, clock, hint), clock)
    return Metadata(
        title=text,
        headline=headline if isinstance(headline, Element) else None,
        published_at=published.moment if published else None,
        published_text=(published and published.text) or None,
        authors=best(author_candidates(page, headline, around, site, code)) or [],
        language=language,
        source=best(source_candidates(page, around, code)),
        tags=best(tag_candidates(page, headline, text, site)) or [],
        canonical_url=best(canonical_candidates(page, text)),
    )


def _date_locale(language: str | None, url: str) -> str | None:
    """English orders its dates by country, and a site's domain says more of that than `en-US`."""
    country = site_country(language, url)
    return f"en-{country}" if country and language in ("en", "en-US") else language
