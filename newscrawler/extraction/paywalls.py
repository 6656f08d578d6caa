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
    LETTERS,
    PRICE,
    READ_ON,
    SIGN_IN,
    SUBSCRIPTION,
    TO_READ,
    has_control,
    has_priced_control,
    has_terms,
    lets_in,
    sells,
)
from newscrawler.extraction.page import Page

PAYWALL = "a paywall"
# The most text that sites give away, and the most that is surely no whole story if it is not free.
_LONGEST_PREVIEW = 3500
_PREVIEW = 700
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
    start = _offer_start(body, title or "")
    if start is None and size < _PREVIEW and _is_only_offer(body, title or ""):
        start = 0
    if start is not None:
        return replace(body, lines=body.lines[:start]), True
    body = _without_sales_box(body, title or "")
    if (size := body.size) > _LONGEST_PREVIEW:
        return body, False
    trails_off = _trails_off(body.lines[-1])
    declared = str(page.article_node.get("isAccessibleForFree")).lower() == "false" or (
        page.meta("article:content_tier") == "locked"
    )
    if declared and (trails_off or size < _PREVIEW):
        return body, True
    likely = declared or trails_off or size < 2 * _PREVIEW
    after = islice(_blocks_after(body), _BLOCKS_AFTER)
    return body, any(_is_gate(block, likely=likely, is_cut=trails_off) for block in after)


def _without_sales_box(body: Body, title: str) -> Body:
    """It is the site's, whether or not the story goes on behind it."""
    first, last = body.lines[0], body.lines[-1]
    for box in (it for it in last.box.lineage() if it.start > first.index):
        if box is last.box or box.end - box.start < 2:
            continue
        inside = [line for line in body.lines if box.holds(line.index)]
        text = " ".join(line.text for line in inside).lower()
        if len(text) > _PREVIEW or echo(title, text) > 0.15 or is_reported(text):
            break
        if has_terms(box.element) or (re.search(READ_ON, text) and has_control(box.element)):
            return replace(body, lines=body.lines[: -len(inside)])
    return body


def _trails_off(line: Line) -> bool:
    return line.text.rstrip("])").endswith(("…", "..."))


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
        is_cut = told or (_trails_off(lines[start - 1]) and not LETTERS.search(text))
        return start if is_cut or (named and PRICE.search(text)) else None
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
    is_prompt = has_priced_control(box) or (is_asked and has_control(box))
    return has_terms(box) or bool(title and is_prompt)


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
    offers = SUBSCRIPTION.search(text) or SIGN_IN.search(text)
    if not (offers or (sells(block) if named else has_terms(block))) or is_hidden(block):
        return False
    # A teaser's "read on" is a link to another story.
    teasers = len(block.select("article, li:has(a), img")) >= 3
    told = bool(re.search(READ_ON, text)) and (named or not teasers)
    is_barred = is_cut or (PRICE.search(text) and lets_in(block))
    is_for_sale = bool(is_barred) and not (teasers or LETTERS.search(text)) and sells(block)
    return told or (named and likely) or is_for_sale
