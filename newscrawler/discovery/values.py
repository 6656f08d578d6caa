"""Small conversions that pages, feeds and sitemaps share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import Any

from newscrawler.core.dates import FoundTime, find_moment
from newscrawler.core.dates.days import OrderSource
from newscrawler.core.locales import implied_zone
from newscrawler.core.models import Link
from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import url_key, with_story_fragment


@dataclass(frozen=True, slots=True)
class Clock:
    """What it takes to read one site's times."""

    zone: tzinfo | None
    now: datetime | None
    language: str | None = None
    order: OrderSource | None = None

    def on_site(self, language: str | None, url: str) -> "Clock":
        return replace(self, zone=self.zone or implied_zone(language, url), language=language)

    def read(self, text: str | None) -> FoundTime | None:
        if not text:
            return None
        return find_moment(
            text, zone=self.zone, now=self.now, language=self.language, order=self.order
        )


def make_link(
    url: str,
    title: str | None = None,
    published: FoundTime | None = None,
    image_url: str | None = None,
    modified: FoundTime | None = None,
) -> Link:
    return Link(
        url,
        tidy(title) or None,
        published.moment if published else None,
        published.text if published else None,
        image_url,
        modified.moment if modified else None,
    )


def distinct(links: Iterable[Link]) -> list[Link]:
    """The first link to each page, or to each of its stories."""
    first: dict[str, Link] = {}
    for link in links:
        try:
            first.setdefault(url_key(with_story_fragment(link.url)), link)
        except ValueError:  # not an address that anything could fetch
            continue
    return list(first.values())


def string_in(facts: dict[str, Any], name: str, inner: str = "") -> str | None:
    """A string from JSON, which may come as the first of a list or as `inner` of an object."""
    value = facts.get(name)
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, dict):
        value = value.get(inner)
    # JSON can spell half a surrogate pair, which nothing can store.
    return value.encode(errors="replace").decode() or None if isinstance(value, str) else None
