"""Plain menus, which hold a third of a page's links and none of its stories, and are not walked."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from turbohtml import Element

from newscrawler.core.page_addresses import Address, link_address
from newscrawler.core.paging.labels import Role, number_in, role_of_sign, role_of_words
from newscrawler.core.plain_text import tidy
from newscrawler.discovery.outline import Outline
from newscrawler.discovery.wording import HEADLINE_WIDTH, label_width

_FEWEST_LINKS = 4
_DEEPEST = 12
_ONWARD = (Role.OLDER, Role.NEXT, Role.ARROW, Role.DOUBLE_ARROW)
# A list of dated rows is none, however it is named.
_DAY = re.compile(r"\d(?:[-/.:月]\d|\d?,? (?:19|20)\d\d)")
# A post's header may hold only a short title and its tags.
_NEEDED = (
    "h1, script, a img, [class*=crumb i], [class*=pag i], time, :is(article h2, article h3) > a"
)
_TRAIL_OR_PAGER = re.compile(r"(?i)crumb|pagin|pager|paging|page-?nav")


def plain_menus(frame: Element) -> Iterable[Element]:
    """In what is named as navigation, the largest boxes that hold nothing but short labels."""
    if len(links := frame.select("a")) < _FEWEST_LINKS:
        return ()
    others = [it for it in links if not _is_plain(it.text)]
    # An unclosed menu holds the rest of the page.
    if 3 * len(others) > len(links):
        return ()
    return _plain_parts(frame, {above for link in others for above in link.ancestors}, _DEEPEST)


def _is_plain(label: str) -> bool:
    """Neither a headline nor a page's number."""
    label = label.strip()
    is_short = len(label) < 10 or label_width(tidy(label)) < HEADLINE_WIDTH
    return is_short and not label[-1:].isdigit() and number_in(label) is None


@lru_cache(1024)
def _leads_on(label: str) -> bool:
    return (role_of_words(label) or role_of_sign(label)) in _ONWARD


def _plain_parts(box: Element, mixed: set[object], depth: int) -> Iterator[Element]:
    if box not in mixed:
        links = box.select("a")
        if len(links) < _FEWEST_LINKS or _TRAIL_OR_PAGER.search(box.attr("class") or ""):
            return
        # A card's link may lie over its headline.
        is_brief = len(text := tidy(box.text)) < HEADLINE_WIDTH * len(links)
        if is_brief and not _DAY.search(text) and not box.select_one(_NEEDED):
            # A pager may have no name and no numbers, but it has a "Next".
            if not any(_leads_on(it.text[:200].strip()) for it in links):
                yield box
            return
    for child in box if depth else ():
        if type(child) is Element:
            yield from _plain_parts(child, mixed, depth - 1)


def menu_links(outline: Outline) -> Iterator[tuple[Element, Address]]:
    for menu in outline.menus:
        for link in menu.iter_elements("a"):
            if address := link_address(outline.base, link.attr("href")):
                yield link, address
