"""Section pages and home pages."""

import re
from itertools import islice
from typing import NamedTuple

from turbohtml import Document

from newscrawler.discovery.blocks import Block, blocks_of
from newscrawler.discovery.choice import choose
from newscrawler.discovery.embedded import hidden_markup, listed_in_json_ld, with_records_shown
from newscrawler.discovery.feed_links import feeds_of
from newscrawler.discovery.outline import MAX_ELEMENTS, Outline, outline_of
from newscrawler.discovery.pager import next_page, pagers_of
from newscrawler.discovery.pictures import thumbnails_of
from newscrawler.discovery.regions import OFF_STAGE, places_of
from newscrawler.discovery.times import times_of
from newscrawler.discovery.values import Clock, distinct, make_link
from newscrawler.errors import Refused
from newscrawler.locales import page_language
from newscrawler.markup import parse
from newscrawler.models import Link, Listing

_START_TAG = re.compile("<[A-Za-z]")


class _Reading(NamedTuple):
    links: list[Link]
    next_page: str | None
    has_pager: bool
    # No list, or only one in a sidebar or the frame.
    is_doubtful: bool


def read_page(text: str, url: str, clock: Clock) -> Listing:
    document = _parse(with_records_shown(text), url)
    clock = clock.on_site(page_language(document), url)
    outline = outline_of(document, url)
    shown = _read_outline(document, outline, clock)
    links, following = shown.links, shown.next_page
    if (shown.is_doubtful or not shown.has_pager) and (markup := hidden_markup(document)):
        fragment = _parse(markup, url)
        hidden = _read_outline(fragment, outline_of(fragment, url, outline.base), clock)
        links = (shown.is_doubtful and hidden.links) or links
        following = following if shown.has_pager else following or hidden.next_page
    links = links or listed_in_json_ld(document, outline.base, clock)
    feeds = feeds_of(document, outline)
    return Listing("page", distinct(links), following if links else None, feeds)


def _parse(text: str, url: str) -> Document:
    # Counted beforehand, since the parse itself would take the time and memory.
    if next(islice(_START_TAG.finditer(text), MAX_ELEMENTS, None), None):
        raise Refused(f"a page with more than {MAX_ELEMENTS:,} elements")
    return parse(text, url)


def _read_outline(document: Document, outline: Outline, clock: Clock) -> _Reading:
    pagers = pagers_of(document, outline)
    places = places_of(outline, (pager.box for pager in pagers if pager.leads_somewhere))
    controls = {anchor for pager in pagers for anchor in pager.anchors}
    blocks = choose(outline, blocks_of(outline, places, controls), pagers)
    return _Reading(
        _links(outline, blocks, clock),
        next_page(document, outline, pagers, blocks[0].box if blocks else None),
        has_pager=any(pager.is_own for pager in pagers),
        is_doubtful=not blocks or bool(blocks[0].region & OFF_STAGE),
    )


def _links(outline: Outline, blocks: list[Block], clock: Clock) -> list[Link]:
    by_position = {}
    for block in blocks:
        rows = [entry.row for entry in block.entries]
        times = times_of(outline, rows, clock)
        pictures = thumbnails_of([row.box.element for row in rows], outline.base)
        for entry, time, picture in zip(block.entries, times, pictures, strict=True):
            link = make_link(entry.address.url, entry.title, time, picture)
            by_position[entry.row.anchor.index] = link
    return [by_position[position] for position in sorted(by_position)]
