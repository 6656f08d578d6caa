"""What a page says about its story: title, time, authors, source, tags, language, address."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from turbohtml import Element

from newscrawler.dates import find_moment
from newscrawler.extraction.page import Page
from newscrawler.locales import page_language
from newscrawler.models import Link, Moment


@dataclass(slots=True)
class Metadata:
    title: str | None = None
    headline: Element | None = None
    published_at: Moment | None = None
    published_text: str | None = None
    authors: list[str] = field(default_factory=list)
    language: str | None = None
    source: str | None = None
    tags: list[str] = field(default_factory=list)
    canonical_url: str | None = None


def read_metadata(
    page: Page, *, zone: tzinfo | None = None, now: datetime | None = None, hint: Link | None = None
) -> Metadata:
    headline = page.document.select_one("h1")
    written = page.article_node.get("datePublished") or page.meta("article:published_time")
    found = find_moment(str(written), zone=zone, now=now)
    return Metadata(
        title=headline.text.strip() if headline else hint and hint.title,
        headline=headline,
        published_at=found and found.moment,
        published_text=found and found.text,
        language=page_language(page.document),
    )
