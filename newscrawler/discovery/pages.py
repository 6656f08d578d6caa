"""Section pages and home pages."""

import re
from itertools import islice

from turbohtml import Document

from newscrawler.discovery.blocks import Block, blocks_of
from newscrawler.discovery.choice import choose
from newscrawler.discovery.embedded import hidden_markup, listed_in_json_ld, with_records_shown
from newscrawler.discovery.feed_links import feeds_of
from newscrawler.discovery.outline import MAX_ELEMENTS, Outline, outline_of
from newscrawler.discovery.pager import Pager, next_page, pagers_of
from newscrawler.discovery.regions import places_of
from newscrawler.discovery.rows import thumbnails_of, times_of
from newscrawler.discovery.values import Clock, distinct, make_link
from newscrawler.errors import Refused
from newscrawler.locales import page_language
from newscrawler.markup import parse
from newscrawler.models import Link, Listing

_START_TAG = re.compile("<[A-Za-z]")


def read_page(text: str, url: str, clock: Clock) -> Listing:
    document = _parse(with_records_shown(text), url)
    clock = clock.on_site(page_language(document), url)
    outline = outline_of(document, url)
    pagers = pagers_of(document, outline)
    blocks = _story_blocks(outline, pagers)
    links = _links(outline, blocks, clock) or _embedded_links(document, outline, clock)
    following = next_page(document, outline, pagers, blocks[0].box if blocks else None)
    return Listing(
        "page", distinct(links), following if links else None, feeds_of(document, outline)
    )


def _parse(text: str, url: str) -> Document:
    # Counted beforehand, since the parse itself would take the time and memory.
    if next(islice(_START_TAG.finditer(text), MAX_ELEMENTS, None), None):
        raise Refused(f"a page with more than {MAX_ELEMENTS:,} elements")
    return parse(text, url)


def _story_blocks(outline: Outline, pagers: list[Pager]) -> list[Block]:
    places = places_of(outline, (pager.box for pager in pagers if pager.is_own))
    controls = {anchor for pager in pagers for anchor in pager.anchors}
    return choose(outline, blocks_of(outline, places, controls), pagers)


def _links(outline: Outline, blocks: list[Block], clock: Clock) -> list[Link]:
    by_position = {}
    for block in blocks:
        rows = [entry.row for entry in block.entries]
        shown = zip(times_of(outline, rows, clock), thumbnails_of(outline, rows), strict=True)
        for entry, (time, picture) in zip(block.entries, shown, strict=True):
            link = make_link(entry.address.url, entry.title, time, picture)
            by_position[entry.row.anchor.index] = link
    return [by_position[position] for position in sorted(by_position)]


def _embedded_links(document: Document, page: Outline, clock: Clock) -> list[Link]:
    if markup := hidden_markup(document):
        outline = outline_of(_parse(markup, page.base), page.address.url, page.base)
        if links := _links(outline, _story_blocks(outline, []), clock):
            return links
    return listed_in_json_ld(document, page.base, clock)
