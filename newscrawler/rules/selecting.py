"""Runs a rule's selector on a parsed page."""

from collections.abc import Iterable
from typing import NamedTuple

from turbohtml import Element, Node, Text, XPathString

from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import absolute_url
from newscrawler.rules.model import OWN_TEXT, Selector

# Of one value. A selector that takes a whole page has gone wrong.
LONGEST_TEXT = 10_000
_MOST_NODES = 2_000
_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg"})
_SET_APART = frozenset(
    """address article blockquote br dd div dl dt figcaption footer h1 h2 h3 h4 h5 h6 header li
    ol p section table td th tr ul""".split()
)


class Match(NamedTuple):
    element: Element | None
    # Set where the selector itself gives text: an attribute, a text node or an XPath function.
    written: str | None = None

    @property
    def text(self) -> str:
        """On one line. Empty if there is too much of it."""
        text = self.written
        if text is None and self.element is not None:
            is_meta = self.element.tag == "meta"
            text = self.element.attr("content") if is_meta else _shown_text(self.element)
        text = tidy(text) if text and len(text) <= 10 * LONGEST_TEXT else ""
        return text if len(text) <= LONGEST_TEXT else ""

    @property
    def stamps(self) -> list[str]:
        """The texts that may hold a time, the one written for programs first."""
        if self.written is not None or self.element is None:
            return [self.text]
        timed = self.element.select_one("time[datetime]") or self.element
        return [timed.attr("datetime") or timed.attr("content") or "", self.text]

    @property
    def link(self) -> Element | None:
        """The link that the element is or stands in, else the wordiest one that it holds."""
        if (element := self.element) is None or element.attr("href"):
            return element
        if around := element.closest("a[href]"):
            return around
        inside = element.find_all("a", limit=20)
        return max(inside, key=lambda link: len(link.text.strip()), default=element)

    def url(self, base: str) -> str | None:
        href = self.written
        if href is None and (link := self.link) is not None:
            href = link.attr("href") or link.attr("src") or link.attr("content")
        href = (href or "").strip()
        return absolute_url(base, href) if href and not href.startswith("#") else None


def select(root: Node, selector: Selector) -> list[Match]:
    """In the page's order. An expression that cannot be worked out on this page finds nothing."""
    try:
        if selector.is_xpath:
            matches = _xpath_matches(root.xpath(selector.query, smart_strings=True))
        else:
            matches = [Match(element) for element in root.select(selector.query)]
    except (ValueError, TypeError, RecursionError):
        return []
    if not selector.attribute:
        return matches
    elements = [it.element for it in matches if it.element is not None]
    if selector.attribute == OWN_TEXT:
        return [Match(it, " ".join(n.data for n in it if type(n) is Text)) for it in elements]
    values = ((element, element.attr(selector.attribute)) for element in elements)
    return [Match(element, value) for element, value in values if value is not None]


def outermost(elements: Iterable[Element]) -> list[Element]:
    """Without those that stand in another one."""
    chosen = dict.fromkeys(elements)
    return [it for it in chosen if chosen.keys().isdisjoint(it.ancestors)]


def _xpath_matches(result: object) -> list[Match]:
    matches = []
    for found in result if isinstance(result, list) else [result]:
        if isinstance(found, Element):
            matches.append(Match(found))
        elif isinstance(found, str) and found:
            owner = found.getparent() if isinstance(found, XPathString) else None
            matches.append(Match(owner, str(found)))
        elif found is True:
            matches.append(Match(None, "true"))
        elif isinstance(found, float) and found == found:
            matches.append(Match(None, f"{found:f}".rstrip("0").removesuffix(".")))
    return matches


def _shown_text(element: Element) -> str:
    """Without scripts, and with a space where a line or a cell ends."""
    parts: list[str] = []
    pending: list[Node | str] = [*element.children[::-1]]
    for _ in range(_MOST_NODES):
        if not pending:
            return "".join(parts)
        node = pending.pop()
        if isinstance(node, str | Text):
            parts.append(node if isinstance(node, str) else node.data)
        elif isinstance(node, Element) and node.tag not in _UNSEEN:
            gap = " " if node.tag in _SET_APART else ""
            pending += [gap, *list(node)[::-1], gap] if gap else list(node)[::-1]
    return ""
