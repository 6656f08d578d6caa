"""Tells where a story breaks off and the offer of a subscription begins."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from turbohtml import Element

from newscrawler.core.reporting import is_reported
from newscrawler.core.visibility import is_hidden
from newscrawler.extraction.body import Body
from newscrawler.extraction.body.blocks import Box, Line
from newscrawler.extraction.body.measures import echo
from newscrawler.extraction.offers import (
    PREVIEW,
    PRICE,
    READ_ON,
    SIGN_IN,
    SUBSCRIPTION,
    TO_READ,
    bars_the_rest,
    has_control,
    has_terms,
    sells,
)
from newscrawler.extraction.page import Page

PAYWALL = "a paywall"
# The most text that sites give away.
_LONGEST_PREVIEW = 3500
_LONGEST_OFFER = 1500
_BLOCKS_AFTER = 6

_GATE_NAME = re.compile(
    r"(?:pay|reg|reg\w+ion|login|sub\w+)[-_]?(?:wall|gate)|barrier|(?:content|article)[-_]?gate"
    r"|(?:subscribers?|members?)[-_]?only|post-upgrade|(?<![a-z])locked",
    re.IGNORECASE,
)


def without_offer(page: Page, body: Body, title: str | None) -> tuple[Body, bool]:
    """The story's own text, and whether a paywall has cut it short."""
    if not body.lines or (size := body.size) > _LONGEST_PREVIEW + _LONGEST_OFFER:
        return body, False
    start = _box_that_bars(body, title or "") or _offer_start(body, title or "")
    if start is None and size < PREVIEW and _is_only_offer(body, title or ""):
        start = 0
    if start is not None:
        return replace(body, lines=body.lines[:start]), True
    if size > _LONGEST_PREVIEW:
        return body, False
    trails_off = body.lines[-1].text.rstrip("])").endswith(("…", "..."))
    declared = str(page.article_node.get("isAccessibleForFree")).lower() == "false" or (
        page.meta("article:content_tier") == "locked"
    )
    if declared and (trails_off or size < PREVIEW):
        return body, True
    likely = declared or trails_off or size < 2 * PREVIEW
    after = islice(_blocks_after(body), _BLOCKS_AFTER)
    return body, any(_is_gate(block, likely=likely, is_cut=trails_off) for block in after)


def _box_that_bars(body: Body, title: str) -> int | None:
    """Where a last box begins that says whom the story is for, whatever else it says."""
    lines = body.lines
    for box in islice(lines[-1].box.lineage(), 1, 4):
        start = sum(line.index < box.start for line in lines)
        text = " ".join(line.text for line in lines[start:])
        if not start or len(text) > PREVIEW or echo(title, text) > 0.15 or is_reported(text):
            break
        if bars_the_rest(box.element):
            return start
    return None


def _offer_start(body: Body, title: str) -> int | None:
    """Where an offer begins that runs to the end. A story about subscriptions has none."""
    lines, start, offered, other = body.lines, None, 0.0, 0.0
    for at in range(len(lines) - 1, -1, -1):
        line = lines[at]
        if start is not None and echo(title, line.text) > 0.3:
            break
        if _is_offer(line):
            offered += line.size
            start = at if offered > other else start
        elif line.box.is_heading:  # it may be the offer's slogan
            continue
        elif line.size > 80 and (other := other + line.size) > offered:
            break
    if start is None:
        return None
    start = _start_of_its_box(lines, start, title)
    if start and lines[start - 1].box.is_heading:
        start -= 1
    text = " ".join(line.text for line in lines[start:]).lower()
    named = _gate_around(lines[start]) is not None
    told = bool(re.search(READ_ON, text))
    if start:
        return start if told or (named and PRICE.search(text)) else None
    if echo(title, text) > 0.15 and not (told and SUBSCRIPTION.search(title.lower())):
        return None
    is_sold = body.place is not None and sells(body.place.root.element)
    return start if told or named or is_sold else None


def _start_of_its_box(lines: list[Line], start: int, title: str) -> int:
    """An offer that has a box to itself may open with a heading, its benefits and its price."""
    apart = [box for box in lines[start].box.lineage() if box.start > lines[0].index]
    if not apart:
        return start
    before = [line for line in lines[:start] if apart[-1].holds(line.index)]
    is_told = any(line.size > 80 or echo(title, line.text) > 0.3 for line in before)
    return start if is_told else start - len(before)


def _is_only_offer(body: Body, title: str) -> bool:
    """A way to pay or to go on, and its terms, with nothing of what the headline tells."""
    text = body.text.lower()
    if not body.place or echo(title, text) or is_reported(text):
        return False
    box = body.place.root.element
    is_asked = bool(re.search(READ_ON, text)) or (TO_READ.search(text) and len(body.lines) < 4)
    return has_terms(box) or bars_the_rest(box) or bool(title and is_asked and has_control(box))


def _is_offer(line: Line) -> bool:
    text = line.text.lower()
    if len(text) > 400:
        return False
    signs_in = SIGN_IN.search(text) and (line.link_share or re.search(READ_ON, text))
    if signs_in or SUBSCRIPTION.search(text):
        return not is_reported(text)
    gate = _gate_around(line)
    if gate is None and len(text) < 120 and line.box.parent and line.box.parent.start == line.index:
        gate = line.box.parent if re.search(READ_ON, text) else None
    return gate is not None and sells(gate.element)


def _gate_around(line: Line) -> Box | None:
    around = islice(line.box.lineage(), 3)
    return next((box for box in around if _GATE_NAME.search(box.classes[:400])), None)


def _blocks_after(body: Body) -> Iterator[Element]:
    if body.place is None:
        return
    last = body.lines[-1].box.element
    for outer in (last, *islice(last.ancestors, 4)):
        yield from (x for x in outer.next_siblings if isinstance(x, Element) and _is_block(x))


def _is_block(element: Element) -> bool:
    return len(element) > 0 and element.tag not in ("script", "style", "footer", "nav", "noscript")


def _is_gate(block: Element, *, likely: bool, is_cut: bool) -> bool:
    """Metered sites carry a hidden gate on every page, so only one that shows counts."""
    named = bool(_GATE_NAME.search(f"{block.attr('class')} {block.attr('id')}"[:400]))
    if not (named or likely):
        return False
    text = " ".join(islice(block.stripped_strings, 20))[:600].lower()
    is_barred = bars_the_rest(block) or (is_cut and PRICE.search(text) and has_terms(block))
    offers = SUBSCRIPTION.search(text) or SIGN_IN.search(text) or (named and sells(block))
    if not (is_barred or offers) or is_hidden(block):
        return False
    # A teaser's "read on" is a link to another story.
    teasers = len(block.select("article, li:has(a), img")) >= 3
    told = bool(is_barred or re.search(READ_ON, text)) and (named or not teasers)
    return told or (named and likely)
