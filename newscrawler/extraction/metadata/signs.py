"""What a page says an element is, in words that are not its text: a tooltip, or an icon."""

import re
from itertools import islice

from turbohtml import Element, Node

_ICONS = "i, svg, span, img, use"
_ICON_NAMES = ("class", "href", "xlink:href", "data-icon", "data-feather", "data-lucide", "name")
_PERSON = re.compile(
    r"[-_#:](?:user|person|account)\d?(?![a-z])(?!-(?:select|plus|add|group))|^user$"
)
_TAG = re.compile(r"[-_#:](?:price)?tags?(?![a-z])|^tags?$")


def tooltip(element: Element) -> str:
    return element.attr("aria-label") or element.attr("title") or ""


def is_person_icon(node: Node | None) -> bool:
    return _is_icon(node, _PERSON)


def is_tag_icon(node: Node | None) -> bool:
    return _is_icon(node, _TAG)


def _is_icon(node: Node | None, named: re.Pattern[str]) -> bool:
    if not isinstance(node, Element) or not node.matches(_ICONS) or node.text.strip():
        return False
    parts = (node, *(it for it in islice(node.descendants, 4) if isinstance(it, Element)))
    return any(named.search(it.attr(name) or "") for it in parts for name in _ICON_NAMES)


def picture_before(element: Element, text: str) -> Element | None:
    """The icon or portrait that stands right before this text of the element."""
    runs = (it for it in element.children[:20] if not isinstance(it, Element))
    node: Node | None = next((it for it in runs if " ".join(it.text.split()) == text), None)
    for _ in range(3):
        if node is None:
            break
        for before in islice(node.previous_siblings, 4):
            if before.text.strip():
                return None
            if isinstance(before, Element) and before.tag != "br":
                return before
        node = node.parent
    return None
