"""Small conversions that pages, feeds and sitemaps share."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import Any

from newscrawler.core.dates import FoundTime, find_moment, read_stamp
from newscrawler.core.dates.days import OrderSource
from newscrawler.core.locales import implied_zone
from newscrawler.core.models import Link
from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import url_key, with_story_fragment

_DOT_NET_TIME = re.compile(r"/Date\((\d+)(?:[+-]\d{4})?\)/")
_REFERENCE = re.compile(r"&#\w+;?|&\w+;|&nbsp|&(?:amp|quot|lt|gt)\b")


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

    def read_field(self, value: Any) -> FoundTime | None:
        """A JSON value that is known to be a time, which may be a number."""
        is_number = type(value) in (int, float) and 0 < value < 10**15
        text = str(int(value)) if is_number else _DOT_NET_TIME.sub(r"\1", json_text(value)[:200])
        return read_stamp(text, zone=self.zone, now=self.now, language=self.language)


def make_link(
    url: str,
    title: str | None = None,
    published: FoundTime | None = None,
    image_url: str | None = None,
    modified: FoundTime | None = None,
) -> Link:
    is_sure = published and published.is_sure
    modified = modified or (None if is_sure else published)
    return Link(
        url,
        tidy(title) or None,
        published.moment if published and is_sure else None,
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
    return json_text(value) or None


def json_text(value: Any) -> str:
    """Empty for what is no string. JSON can spell half a surrogate pair, which cannot be stored."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def unescaped(title: str) -> str:
    """For text that may or may not be HTML: `html.unescape` would find a "¬" in "Tips&notes"."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), title)
