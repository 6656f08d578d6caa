"""Section pages and home pages."""

import re
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import islice
from typing import NamedTuple

from turbohtml import Document

from newscrawler.core.dates.order import order_on_page
from newscrawler.core.locales import page_language
from newscrawler.core.markup import parse
from newscrawler.core.models import Link, Listing
from newscrawler.core.paging.pager import counts_more_pages
from newscrawler.discovery.blocks import Block, slots_of
from newscrawler.discovery.choice import choose
from newscrawler.discovery.embedded import (
    as_page,
    hidden_markup,
    listed_in_json_ld,
    with_records_shown,
)
from newscrawler.discovery.entries import links_of
from newscrawler.discovery.feed_links import feeds_of
from newscrawler.discovery.outline import MAX_ELEMENTS, Anchor, Box, Outline, common_box
from newscrawler.discovery.pager import controls_of, next_list_page, pagers_of
from newscrawler.discovery.regions import OFF_STAGE, mark_places
from newscrawler.discovery.script_data import listed_in_scripts
from newscrawler.discovery.selected import selected_links, targets_of
from newscrawler.discovery.units import next_unit_url, unit_url
from newscrawler.discovery.values import Clock, distinct
from newscrawler.discovery.walk import outline_of
from newscrawler.errors import Refused
from newscrawler.rules import ListRule
from newscrawler.rules.paging import next_page_url

_START_TAG = re.compile("<[A-Za-z]")
_PAGER_TEXTS = 15


class Reading(NamedTuple):
    """Of a page, or of the markup that it keeps for its scripts."""

    links: list[Link]
    next_page: str | None
    has_pager: bool
    # No list, or only one in a sidebar or the frame.
    is_doubtful: bool
    outline: Outline
    # Why a link could be in no list. The others that were left lost to the lists in `chosen`.
    left: dict[Anchor, str]
    chosen: list[Block]

    def box_of_rows(self) -> Box:
        """The innermost box around all that the chosen rows' titles and times were read from."""
        rows = [entry.row for block in self.chosen for entry in block.entries]
        around = reduce(common_box, (row.box for row in rows))
        return around.parent if around.parent and len(rows) == 1 else around

    def text_under_rows(self) -> str:
        ends = [entry.row.box.end_text for block in self.chosen[:1] for entry in block.entries]
        return " ".join(self.outline.texts[max(ends) : max(ends) + _PAGER_TEXTS]) if ends else ""


def read_page(
    text: str, url: str, clock: Clock, rule: ListRule, readings: list[Reading]
) -> Listing:
    """`readings` is filled with what the result was chosen from, the page's own first."""
    document = parse_page(text, url)
    outline = outline_of(document, url)
    clock = clock.on_site(page_language(document, outline.texts), url)
    clock = replace(clock, order=cache(partial(order_on_page, document)))
    readings.append(shown := _read_outline(document, outline, clock))
    links, following = shown.links, shown.next_page
    is_incomplete = shown.is_doubtful or not shown.has_pager
    if (is_incomplete or rule.articles) and (markup := hidden_markup(document)):
        fragment = _parse(markup, url)
        hidden = _read_outline(fragment, outline_of(fragment, url, outline.base), clock)
        readings.append(hidden)
        links = (shown.is_doubtful and hidden.links) or links
        following = following if shown.has_pager else following or hidden.next_page
    links = links or listed_in_json_ld(document, outline.base, clock)
    if not (links or rule.page_url):  # a rule knows better where a script's list comes from
        links = listed_in_scripts(document, outline.base, clock)
    following = next_unit_url(document, url) or following
    listing = Listing("page", distinct(links), following, feeds_of(document, outline))
    if not (shown.has_pager or rule.page_url or rule.articles):
        listing.list_url = unit_url(document, url, shows_list=not shown.is_doubtful)
    _apply(rule, listing, [reading.outline for reading in readings], clock)
    listing.next_page = listing.next_page if listing.articles else None
    listing.has_missed_pager = not listing.next_page and counts_more_pages(shown.text_under_rows())
    return listing


def _apply(rule: ListRule, listing: Listing, outlines: list[Outline], clock: Clock) -> None:
    if rule.articles:
        found = (selected_links(outline, rule.articles, clock) for outline in outlines)
        if links := next(filter(None, found), None):
            known = {link.url: link for link in listing.articles}
            listing.articles = distinct(known.get(link.url, link) for link in links)
        else:
            listing.missed.append("list.articles")
    targets = [it for each in outlines for it in targets_of(each, rule.next)] if rule.next else []
    if targets:
        listing.next_page = targets[0][0]
    elif rule.page_url:
        listing.next_page = next_page_url(rule, outlines[0].address.url)
    # The last page has no such link, so it is a miss only where there seems to be one.
    elif rule.next and listing.next_page and listing.articles:
        listing.missed.append("list.next")


def parse_page(text: str, url: str) -> Document:
    return _parse(as_page(with_records_shown(text)), url)


def _parse(text: str, url: str) -> Document:
    # Counted beforehand, since the parse itself would take the time and memory.
    is_long = len(text) > 2 * MAX_ELEMENTS and text.count("<") > MAX_ELEMENTS
    if is_long and next(islice(_START_TAG.finditer(text), MAX_ELEMENTS, None), None):
        raise Refused(f"a page with more than {MAX_ELEMENTS:,} elements")
    return parse(text, url)


def _read_outline(document: Document, outline: Outline, clock: Clock) -> Reading:
    pagers = pagers_of(document, outline)
    mark_places(outline, (pager.box for pager in pagers if pager.verdict.leads_somewhere))
    controls = controls_of(outline, pagers)
    left: dict[Anchor, str] = {}
    blocks = choose(outline, slots_of(outline, controls, left), pagers, left)
    return Reading(
        _links(outline, blocks, clock),
        next_list_page(document, outline, pagers, blocks[0].box if blocks else None),
        has_pager=any(pager.verdict.is_own for pager in pagers),
        is_doubtful=not blocks or bool(blocks[0].region & OFF_STAGE),
        outline=outline,
        left=left,
        chosen=blocks,
    )


def _links(outline: Outline, blocks: list[Block], clock: Clock) -> list[Link]:
    by_position = {}
    for block in blocks:
        for entry, link in zip(block.entries, links_of(outline, block.entries, clock), strict=True):
            by_position[entry.row.anchor.index] = link
    return [by_position[position] for position in sorted(by_position)]
