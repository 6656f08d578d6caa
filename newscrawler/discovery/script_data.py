"""A list that the page holds as JSON, for a script to draw."""

import json
import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Document

from newscrawler.core.models import Link
from newscrawler.core.page_addresses import UrlType, address_of
from newscrawler.core.urls import absolute_url
from newscrawler.discovery.outline import MAX_ELEMENTS, MAX_LINKS
from newscrawler.discovery.values import Clock, make_link, string_in
from newscrawler.discovery.wording import HEADLINE_WIDTH, label_width

_ARRAY = re.compile(r'\[\s{0,80}\{\s{0,80}"')
_TITLE_KEY = re.compile(r"(?:doc|post|article|news)?_?(?:title|headline)s?", re.IGNORECASE)
_URL_KEY = re.compile(
    r"(?:canonical|docpub|doc|web(?:site)?|page|link|article|share)?_?url|(?:perma)?link|href|uri|path",
    re.IGNORECASE,
)
_TIME_KEY = re.compile(
    r"(?:first_?|date_?)?(?:pub(?:lish(?:ed)?)?|display|release)_?(?:at|date|time)?|date|time",
    re.IGNORECASE,
)
_SIDE_LIST = re.compile(
    r"(?i)popular|trending|most_?(?:read|viewed)|related|recommend|rank|(?<![ps])hot"
    r"|menu|nav|footer|side_?bar|ticker|banner|promo|sponsor"
)
_FEWEST_STORIES = 5
# A failed attempt may have read on to the script's end.
_MOST_FAILURES = 20


def listed_in_scripts(document: Document, base: str, clock: Clock) -> list[Link]:
    """The longest array of this site's headlines and addresses, a dated one before any other."""
    site = address_of(base).site
    best: tuple[bool, int, list[Link]] = (False, 0, [])
    for script in document.select('script:not([src], [type*="ld+json" i])'):
        for rows in _arrays_in(script.text):
            links = [link for row in rows[:MAX_LINKS] if (link := _link(row, base, site, clock))]
            headlines = sum(label_width(link.title or "") >= HEADLINE_WIDTH for link in links)
            if len(links) >= _FEWEST_STORIES and 2 * headlines > len(rows):
                is_dated = any(link.published_text for link in links)
                best = max(best, (is_dated, len(links), links), key=lambda it: it[:2])
    return best[2]


def _arrays_in(script: str) -> Iterator[list[Any]]:
    """Each JSON array at any depth, but not those that are named as a side list or a menu."""
    if script.count("{") + script.count("[") > MAX_ELEMENTS:
        return
    position = failures = 0
    while failures < _MOST_FAILURES and (found := _ARRAY.search(script, position)):
        start = found.start()
        try:
            data, end = json.JSONDecoder(strict=False).raw_decode(script, start)
        except (ValueError, RecursionError):
            position, failures = found.end(), failures + 1
            continue
        name = re.split(r"[,;\]}]", script[max(position, start - 60) : start])[-1]
        position = end
        pending = [] if _SIDE_LIST.search(name) else [data]
        while pending:
            value = pending.pop()
            if isinstance(value, dict):
                inner = ((key, it) for key, it in value.items() if isinstance(it, dict | list))
                pending += (it for key, it in inner if not _SIDE_LIST.search(key))
            elif isinstance(value, list):
                pending += reversed(value)
                if len(value) >= _FEWEST_STORIES:
                    yield value


def _link(row: Any, base: str, site: str, clock: Clock) -> Link | None:
    # GraphQL wraps each row in a node.
    facts = row.get("node", row) if isinstance(row, dict) else None
    if not isinstance(facts, dict):
        return None
    title = _value(facts, _TITLE_KEY)
    url = absolute_url(base, _value(facts, _URL_KEY)) if title else None
    if (
        not url
        or (address := address_of(url)).url_type is not UrlType.STORY
        or address.site != site
    ):
        return None
    times = (clock.read_field(facts[key]) for key in facts if _TIME_KEY.fullmatch(key))
    return make_link(url, title, next(filter(None, times), None))


def _value(facts: dict[str, Any], keys: re.Pattern[str]) -> str | None:
    # Arc keeps a headline under "basic".
    values = (string_in(facts, key, "basic") for key in facts if keys.fullmatch(key))
    return next(filter(None, values), None)
