"""The fields that only a site's rule knows of."""

from datetime import datetime

from newscrawler.core.models import RawValue
from newscrawler.core.plain_text import tidy
from newscrawler.extraction.metadata.applied_rule import AppliedRule
from newscrawler.extraction.metadata.selected import read_time
from newscrawler.extraction.metadata.site_clock import SiteClock
from newscrawler.extraction.page import Page
from newscrawler.rules import Extra
from newscrawler.rules.selecting import select
from newscrawler.rules.values import convert

MOST_VALUES = 200
# Of one field's values together.
_MOST_CHARACTERS = 20_000


def read_extras(applied: AppliedRule, clock: SiteClock) -> dict[str, RawValue]:
    """Every field that the rule names, found or not."""
    extras = {}
    for name, extra in applied.rule.extra:
        extras[name] = RawValue(extra.type, _within_limits(_texts(applied.page, extra, clock)))
        if convert(extras[name]) is None:
            applied.missed.append(f"article.extra.{name}")
    return extras


def _texts(page: Page, extra: Extra, clock: SiteClock) -> list[str]:
    matches = select(page.document, extra.selector)[:MOST_VALUES]
    if extra.type == "url":
        return [url for match in matches if (url := match.url(page.base_url))]
    if extra.type == "time":
        if not (moment := clock.sure_moment(read_time(matches, clock, page.url))):
            return []
        return [
            moment.isoformat(timespec="seconds") if isinstance(moment, datetime) else str(moment)
        ]
    return [tidy(match.text) for match in matches]


def _within_limits(texts: list[str]) -> tuple[str, ...]:
    room = _MOST_CHARACTERS
    return tuple(text for text in texts if (room := room - len(text)) >= 0)
