"""A list in a JSON or JSONP reply, read by a rule's JMESPath expressions."""

import json
import re
from itertools import islice
from typing import Any

import jmespath  # type: ignore[import-untyped]

from newscrawler.core.models import Listing
from newscrawler.core.urls import absolute_url, host_of
from newscrawler.discovery.outline import MAX_LINKS
from newscrawler.discovery.values import Clock, distinct, json_text, make_link, unescaped
from newscrawler.errors import Refused
from newscrawler.rules import ListRule, Rule
from newscrawler.rules.book import site_of
from newscrawler.rules.paging import is_later_page

# After "callback(" or "var list =".
_VALUE_START = re.compile(r"(?:^|[(=])\s*+(?=[\[{])")
_WRAPPER_CHARACTERS = 500
_INLINE_TAG = re.compile(r"</?(?:a|b|br|em|font|i|mark|span|strong)\b[^<>]*>", re.IGNORECASE)
_LONGEST_VALUE = 4000

Row = tuple[Any, Any, Any]


def load_reply(text: str) -> Any:
    """The data, or None if this is no JSON. A wrapper is passed over, never run."""
    wrapper = text[:_WRAPPER_CHARACTERS].partition("<")[0]
    for start in islice(_VALUE_START.finditer(wrapper), 5):
        try:
            return json.JSONDecoder(strict=False).raw_decode(text, start.end())[0]
        except (ValueError, RecursionError):
            continue
    return None


def read_reply(data: Any, url: str, clock: Clock, rule: Rule) -> Listing:
    keys = rule.list
    rows = _rows(data, keys)
    if len(rows) > MAX_LINKS:
        raise Refused(f"a reply with more than {MAX_LINKS:,} links")
    # A script resolves links against its page, which need not be on the reply's host.
    is_own = site_of(host_of(url)) == rule.host
    base = url if is_own else f"{url.partition(':')[0]}://{rule.host}{rule.path}"
    clock = clock.on_site(None, base)
    links = distinct(
        make_link(target, _title(title), clock.read_field(time))
        for link, title, time in rows
        if (target := absolute_url(base, _text(link) or None))
    )
    if not links:
        if not rows and is_later_page(keys, url):
            return Listing("page", is_past_end=True)
        return Listing("page", missed=["list.items" if keys.items and not rows else "list.link"])
    found = {
        "list.title": not keys.title or any(link.title for link in links),
        "list.time": not keys.time or any(link.published_text for link in links),
    }
    following = absolute_url(url, _text(_search(keys.next_link, data)) or None)
    missed = [key for key, is_found in found.items() if not is_found]
    return Listing("page", links, following if following != url else None, missed=missed)


def _rows(data: Any, keys: ListRule) -> list[Row]:
    """Without `items`, the reply is itself the array, or each expression gives an array."""
    if not keys.items and isinstance(links := _search(keys.link, data), list):
        # JMESPath leaves nulls out, after which nothing says which title is whose.
        titles, times = (
            it if isinstance(it, list) and len(it) == len(links) else [None] * len(links)
            for it in (_search(keys.title, data), _search(keys.time, data))
        )
        return list(zip(links, titles, times, strict=True))
    items = _search(keys.items, data) if keys.items else data
    return [
        (_search(keys.link, item), _search(keys.title, item), _search(keys.time, item))
        for item in (items[: MAX_LINKS + 1] if isinstance(items, list) else [])
    ]


def _search(expression: str | None, data: Any) -> Any:
    """None too where a function is given a value of the wrong type, as for a row with no id."""
    try:
        return jmespath.search(expression, data) if expression else None
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return None


def _text(value: Any) -> str:
    return text.strip() if len(text := json_text(value)) <= _LONGEST_VALUE else ""


def _title(value: Any) -> str:
    return unescaped(_INLINE_TAG.sub("", _text(value)))
