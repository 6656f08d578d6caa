"""What stands in each slot of a site's template, where nothing on the page says what it is.

The site's other stories do: a slot that holds their authors holds this one's, and a row of short
links that changes from story to story holds tags. `core.recurring` weighs that evidence.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from turbohtml import Element

from newscrawler.core.plain_text import width
from newscrawler.core.urls import absolute_url, host_of
from newscrawler.extraction.metadata.given_names import has_given_name
from newscrawler.extraction.metadata.lines import AUTHOR_PAGE, Line, Surroundings
from newscrawler.extraction.metadata.names import split_names
from newscrawler.extraction.page import Page

PARTS = re.compile(r" ?[|•·] ?|(?:^| )[/–—-] ")
_NAME = re.compile(
    r"((?i:(?:\w+ )?by) )?([^\W\d_][\w.'’-]{1,19}(?: [^\W\d_][\w.'’-]{0,19}){0,3})[,，]?"
)
_FOLDER = re.compile(r"(.*?[/=#])[^/=#.]+(?:/|\.html?|/index\.html)?")
_NO_TAGS = re.compile(r"\d|categor|[?&]cat=")
_MOST_SLOTS = 8


def slot_of(element: Element) -> str:
    outer = (it for it in (element.parent, element) if isinstance(it, Element))
    return " ".join(f"{it.tag}.{(it.attr('class') or '')[:80]}" for it in outer)


def possible_names(around: Surroundings, authors: list[str], *, at_foot: bool) -> dict[str, str]:
    """Of a story whose authors are known, only the slots that these stand in."""
    sides = {"under": _head(around), "over": around.above[:2]}
    sides |= {"foot": around.foot[:6]} if at_foot else {}
    alike: dict[str, list[str]] = defaultdict(list)
    for side, lines in sides.items():
        if authors and not any(authors[0] in line.text for line in lines):
            continue
        for index, line in enumerate(lines):
            named = [] if line.is_prose else list(_names_in(line))
            if named and not around.in_teaser(lines, index):
                for element, by, name in named:
                    alike[f"{side} {slot_of(element)} {by}"].append(name)
    # Where a story has no author, the next words that are set alike take the slot.
    return {
        f"{slot} {at}/{len(names)}": name
        for slot, names in list(alike.items())[:_MOST_SLOTS]
        for at, name in enumerate(names[:4])
        if (name in authors if authors else split_names(name))
    }


def unmarked_rows(page: Page, around: Surroundings, authors: list[str]) -> dict[str, list[str]]:
    """Short links under the headline into a folder that is not for stories, writers or sections."""
    rows: dict[str, list[str]] = defaultdict(list)
    for piece in (piece for line in _head(around) for piece in line.pieces[:20]):
        text, link = piece.text, piece.element
        if link.tag != "a" or not 1 < width(text) <= 30 or text in authors:
            continue
        target = absolute_url(page.base_url, link.attr("href")) or ""
        if host_of(target) != host_of(page.url) or has_given_name(text):
            continue
        path = "/" + target.split("/", 3)[-1]
        if not (found := _FOLDER.fullmatch(path[:300])) or AUTHOR_PAGE.search(path):
            continue
        is_above_story = page.url.startswith(target.removesuffix(path) + found[1].rstrip("#"))
        if not (is_above_story or _NO_TAGS.search(found[1])) and any(map(str.isalpha, text)):
            rows[f"{slot_of(link)} {re.split('[/=#]', path)[1]}"].append(text)
    return dict(list(rows.items())[:_MOST_SLOTS])


def _head(around: Surroundings) -> list[Line]:
    return list(takewhile(lambda it: not it.is_prose, around.below[:6]))


def _names_in(line: Line) -> Iterator[tuple[Element, str, str]]:
    for piece in line.pieces[:12]:
        for part in PARTS.split(piece.text) if len(piece.text) < 100 else ():
            if found := _NAME.fullmatch(part):
                yield piece.element, found[1] or "", found[2]
