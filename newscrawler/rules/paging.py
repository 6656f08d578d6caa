"""A list's pages by number, from the rule's `page_url`."""

import re
from urllib.parse import unquote

from newscrawler.core.urls import absolute_url
from newscrawler.rules.model import ListRule

PAGE = "{page}"
_START = re.compile(r"^(?:https?:)?//(?:www\.)?|^(?:\.\.?/)+", re.IGNORECASE)


def first_page_url(rule: ListRule, section_url: str) -> str | None:
    return _page_url(rule, section_url, _first(rule))


def next_page_url(rule: ListRule, url: str) -> str | None:
    """A page that the template does not make, such as the section's own, counts as the first."""
    step = rule.page_step or 1
    found = _in_url(rule, url)
    number = int(found["page"]) + step if found else _first(rule) + step
    if number < 0:
        return None
    if not found:
        return _page_url(rule, url, number)
    # In place, since a relative template resolves differently from a later page.
    for name in sorted(found.groupdict(), key=found.start, reverse=True):
        url = f"{url[: found.start(name)]}{number}{url[found.end(name) :]}"
    return url


def page_number(rule: ListRule, url: str) -> int | None:
    """None for a URL that the template does not make."""
    return int(found["page"]) if (found := _in_url(rule, url)) else None


def is_later_page(rule: ListRule, url: str) -> bool:
    return page_number(rule, url) not in (None, _first(rule))


def _first(rule: ListRule) -> int:
    return 1 if rule.first_page is None else rule.first_page


def _page_url(rule: ListRule, base: str, number: int) -> str | None:
    return absolute_url(base, rule.page_url.replace(PAGE, str(number))) if rule.page_url else None


def _in_url(rule: ListRule, url: str) -> re.Match[str] | None:
    if not rule.page_url:
        return None
    first, *others = _START.sub("", rule.page_url).partition("#")[0].split(PAGE)
    pattern = ("" if first.startswith(("/", "?")) else r"(?<=[/.])") + _any_spelling(first)
    for index, text in enumerate(others):
        pattern += rf"(?P<page{index or ''}>\d{{1,9}}){_any_spelling(text)}"
    return re.search(f"{pattern}/?$", url, re.IGNORECASE)


def _any_spelling(text: str) -> str:
    """A request escapes some of the characters that the template has bare."""
    pattern = ""
    for char in unquote(text, errors="surrogateescape"):
        escaped = "".join(f"%{byte:02X}" for byte in char.encode(errors="surrogateescape"))
        pattern += f"(?:{re.escape(char)}|{escaped})"
    return pattern
