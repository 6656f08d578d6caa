"""Tells the lists, tables and quotations that a story cites from the ways to other stories."""

from newscrawler.core.page_addresses import UrlType, address_of
from newscrawler.core.urls import absolute_url
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.locating import Place
from newscrawler.extraction.body.measures import (
    PARAGRAPH,
    first_link,
    introduces,
    is_attachment,
    is_linked_sentence,
    leaves_site,
)
from newscrawler.extraction.body.phrases import (
    ends_sentence,
    invites_reading,
    is_whole_sentence,
)

POST = "blockquote:is([class*=tweet], [class*=embed], [class*=media], [class*=post], [cite])"
_QUOTATION = ":has(> blockquote):not(:has(input, h2, h3, h4))"
_MOST_ITEMS = 20


def first_items(box: Box, layout: Layout) -> list[Line]:
    return layout.lines[box.start : min(box.end, box.start + _MOST_ITEMS)]


def _line_above(box: Box, layout: Layout) -> Line:
    return layout.lines[max(box.start - 1, 0)]


def _is_lead_in(line: Line, place: Place) -> bool:
    return place.native[line.index] and introduces(line)


def is_introduced(box: Box, layout: Layout, place: Place) -> bool:
    """In a list that a sentence leads in to, "Print" is an item and no button."""
    above = _line_above(box, layout)
    is_plain = box.tag in ("ul", "ol") and box.parent is above.box.parent
    return is_plain and _is_lead_in(above, place)


def is_quoted(box: Box, layout: Layout, place: Place) -> bool:
    """Whether it holds the words that the sentence before it leads in to, as "She wrote:" does."""
    return _is_lead_in(_line_above(box, layout), place) and box.element.matches(_QUOTATION)


def is_cited(box: Box, layout: Layout, place: Place, url: str, *, goes_on: bool) -> bool:
    """For a box with links. `goes_on` if much of the story follows it."""
    items = first_items(box, layout)
    if box.tag == "blockquote":
        if len(items) == 1 and not leaves_site(url, first_link(items[0])):
            # What is embedded is another of the site's stories.
            return is_linked_sentence(items[0])
        is_said = len(items) == 1 and is_whole_sentence(items[0].text)
        return is_said or box.element.matches(POST) or any(map(is_linked_sentence, items))
    if box.tag == "table" and has_columns(box):
        return True
    if len(items) > 1 and sum(map(is_linked_sentence, items)) > len(items) / 2:
        return all(item.link_share < 0.95 for item in items)
    above = _line_above(box, layout)
    is_text = place.native[above.index]
    if introduces(above) or (above.text.endswith(":") and all(map(is_attachment, items))):
        return is_text
    is_remarked = sum(item.link_share < 0.95 for item in items) > len(items) / 2
    if is_remarked and is_text and _are_references(items, url):
        return True
    if above.link_share > 0.5 or invites_reading(above.text):
        return False
    is_headed = above.box.is_heading and above.box.parent is box.parent is place.core
    if is_headed and _are_references(items, url):
        return True
    is_led = is_headed or (is_text and (goes_on or above.text.endswith(":")))
    if is_led and lists_things(above, items, url):
        return True
    return goes_on and _are_names(above, items, url, is_text=is_text)


def _are_names(above: Line, items: list[Line], url: str, *, is_text: bool) -> bool:
    """Amid the text, whatever their addresses: other stories have long titles."""
    is_short = len(items) > 1 and all(item.size < PARAGRAPH for item in items)
    if not is_short or first_link(items[0]).startswith("#"):
        return False
    if above.box.is_heading:
        return all(leaves_site(url, first_link(item)) for item in items)
    return is_text and is_whole_sentence(above.text)


def lists_things(lead_in: Line, items: list[Line], url: str) -> bool:
    """Whether the links under a line are to firms, places or the like, and to no stories."""
    if len(items) < 2 or lead_in.link_share or invites_reading(lead_in.text):
        return False
    return all(_names_a_thing(item, url) for item in items)


def _names_a_thing(line: Line, url: str) -> bool:
    href, text = first_link(line), line.text
    if not 12 < line.size < 1.5 * PARAGRAPH or ends_sentence(text) or invites_reading(text):
        return False
    if not href or "#" in href or not (target := absolute_url(url, href)):
        return False
    address = address_of(target)
    return leaves_site(url, href) if address.is_home else address.url_type is UrlType.PLAIN


def _are_references(items: list[Line], url: str) -> bool:
    """Works on other sites, by their titles. A link to an account has only the service's name."""
    titled = sum(item.size > PARAGRAPH / 2 for item in items)
    return 2 * titled >= len(items) and all(leaves_site(url, first_link(it)) for it in items)


def has_columns(table: Box) -> bool:
    """A table of data, unlike one that sets links to other stories in rows."""
    element = table.element
    if element.attr("role") == "table":
        return element.select_one("[role=columnheader]") is not None
    rows = len(element.find_all("tr", limit=200))
    cells = element.find_all(["td", "th"], limit=3 * rows)
    if rows < 2 or len(cells) < 2 * rows or element.select_one("table"):
        return False
    return bool(element.select_one("th")) or sum(len(x.text) for x in cells) < 20 * len(cells)
