"""Microdata properties of the page's own story."""

import re
from itertools import islice

from turbohtml import Element, Node

from newscrawler.core.plain_text import tidy
from newscrawler.extraction.metadata.lines import is_elsewhere, short_text
from newscrawler.extraction.page import Page

_STORY = re.compile(r"article|posting|page|creativework|blog|^$", re.IGNORECASE)


def own_properties(page: Page, headline: Node | None, name: str) -> list[Element]:
    """The elements with this itemprop, but not those of teasers, comments and videos."""
    if not (elements := [it for it in page.microdata if it.matches(f"[itemprop~={name} i]")][:20]):
        return []
    around: set[Node] = set(headline.ancestors) if headline else set()
    own = [element for element in elements if _is_own(element, around)]
    own = [element for element in own if _scope(element) == _scope(own[0])]
    if len(own) > 1 and _scope(own[0]) is None:
        # With no item to hold them together, only nearness tells co-authors from teasers' authors.
        near = set(islice(own[0].ancestors, 3))
        own = [element for element in own if not near.isdisjoint(islice(element.ancestors, 3))]
    return own


def property_value(element: Element) -> str:
    written = element.attr("content") or element.attr("datetime")
    return tidy(written[:500] if written else "".join(short_text(element) or ()))


def _scope(element: Element) -> Element | None:
    parent = element.parent
    return parent.closest("[itemscope], [itemtype]") if parent else None


def _is_own(element: Element, around: set[Node]) -> bool:
    scope = _scope(element)
    if scope and not _STORY.search(scope.attr("itemtype") or ""):
        return False
    for ancestor in islice(element.ancestors, 20):
        if ancestor in around or not isinstance(ancestor, Element):
            break
        if ancestor.tag == "aside" or is_elsewhere(ancestor):
            return False
    # An item with a headline of its own, away from the page's, is another story.
    return not (around and scope and scope not in around and scope.select_one("h2 a, h3 a, h4 a"))
