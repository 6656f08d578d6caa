"""Pagers made of links, told from calendars, sliders and counters."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

from newscrawler.core.page_addresses import Address
from newscrawler.core.paging.labels import Role, number_in
from newscrawler.core.paging.numbering import (
    is_first_page_of,
    is_following,
    is_other_month,
    is_paged,
    is_same_list,
    list_stem,
    numbering_of,
    step,
)
from newscrawler.discovery.outline import Anchor, Box, Outline
from newscrawler.discovery.pager.calls import PageCalls
from newscrawler.discovery.pager.places import Control, Pager, own_boxes, pager_in
from newscrawler.discovery.pager.words import role_of
from newscrawler.discovery.wording import HEADLINE_WIDTH

_PAGER_NAME = re.compile(
    r"pag(?:er|in|ing|enav|es|e[-_]?(?:nav|num|list|bar|box|link))|fenye|fanye"
)
_NOT_PAGER_NAME = re.compile(
    r"calendar|datepicker|kalender|comments?[-_](?:nav|pag)|post-navigation"
)
_DISABLED = re.compile(r"(?<!\S)(?:(?:[\w-]*[-_])?disabled|(?:is-)?invisible(?!.*:visible))(?!\S)")
_TO_COMMENTS = re.compile(r"#(?:comment|respond|disqus|reply)")
_LIST_FILE = re.compile(r"/(?:index|list)[_-](\d{1,4})\.s?html?$")
_DIGIT = re.compile(r"\d")
_PAGE_NUMBER = re.compile(r"\d(?<!\d{6})(?:/index)?(?:\.\w+|/)?\?$|=\d")
_MOST_BOXES = 200


def link_pagers(outline: Outline, calls: PageCalls) -> list[Pager]:
    groups: dict[Box, list[Control]] = defaultdict(list)
    for control in _controls(outline):
        if not _is_row_link(outline, control.anchor):
            groups[_pager_box(outline, control.anchor)].append(control)
    pagers = []
    # Rows have counters and "more" links of their own; a real pager is near an end of these.
    boxes = list(groups)
    for box in boxes if len(boxes) < _MOST_BOXES else boxes[:20] + boxes[20 - _MOST_BOXES :]:
        controls = _without_size_menu(groups[box])
        for control in controls:
            target = control.target or calls.target(control.anchor, control.number)
            control.target = None if control.role and _is_disabled(control.anchor) else target
        if controls and _is_pager(outline, controls):
            pagers.append(pager_in(outline, box, controls))
    return pagers


def _controls(outline: Outline) -> Iterator[Control]:
    here = outline.address
    stem, longest = here.host + list_stem(here), len(here.key) + 40
    stories = {
        it.address.key for it in outline.anchors if it.width >= HEADLINE_WIDTH and it.address
    }
    for anchor in outline.anchors:
        there, text, number, role = anchor.address, anchor.text, None, None
        is_near = may_be_page = False
        if there is None or here.key.startswith(there.key[:-1]):
            may_be_page = True  # the first page's address is a part of the others'
        elif there.site != here.site or (not text and there.key in stories):
            continue
        elif anchor.width < HEADLINE_WIDTH or "pag" in there.key.lower():
            may_be_page = bool(there.query or _DIGIT.search(there.path))
            is_near = may_be_page and there.key.startswith(stem) and len(there.key) < longest
        if len(text) <= 40 and anchor.width <= 48:
            # A menu may list its pages as "2/9".
            number = number_in(text.split("/")[0] if anchor.box.tag == "option" else text)
            # Markup speaks for a sign or a picture, and for a word only where the address does.
            by_markup = may_be_page and (
                is_near or not there or len(text) < 4 or "pag" in there.key
            )
            role = role_of(anchor, by_markup) if number is None else None
        if number is not None or role:
            yield Control(there, number, role, anchor=anchor)
        elif is_near and _leads_on(here, anchor):
            yield Control(there, None, Role.UNKNOWN, anchor=anchor)


def controls_of(outline: Outline, pagers: list[Pager]) -> set[Anchor]:
    """With the link to the first page beside them, whose word often also means "home"."""
    controls = {anchor for pager in pagers for anchor in pager.anchors}
    firsts = (it.anchors[0].index for it in pagers if it.anchors and it.anchors[0].index)
    before = (outline.anchors[index - 1] for index in firsts)
    return controls | {
        it for it in before if it.address and is_first_page_of(outline.address, it.address)
    }


def _leads_on(here: Address, anchor: Anchor) -> bool:
    """A label in any language will do where the URL is plainly that of the following page."""
    there = anchor.address
    if not there or not _PAGE_NUMBER.search(there.key):
        return False
    if is_following(here, there):
        return True
    if any(map(str.isalnum, anchor.text)) or not is_same_list(here, there):
        return False
    # A sign or a picture of an arrow. After index.html comes index_1.html or index_2.html.
    numbering, ahead = numbering_of(there), step(here, there)
    lowest = 1 if _LIST_FILE.search(there.path) else 2
    return bool(numbering and lowest <= numbering.number <= 2) if ahead is None else ahead == 1


def _without_size_menu(controls: list[Control]) -> list[Control]:
    """A menu of pages counts 1, 2, 3; one of page sizes does not."""
    options = {it.number for it in controls if it.anchor.box.tag == "option"}
    if any(number + 1 in options for number in options if number):
        return controls
    return [it for it in controls if it.anchor.box.tag != "option"]


def _is_disabled(anchor: Anchor) -> bool:
    return any(
        _DISABLED.search(box.names) or box.element.attr("aria-disabled") == "true"
        for box in own_boxes(anchor)
    )


def _pager_box(outline: Outline, anchor: Anchor) -> Box:
    """The largest box around a control that holds little else."""
    box = anchor.box
    for parent in islice(box.upwards(), 1, 5):
        if outline.headlines(parent) > outline.headlines(anchor.box) or parent.depth < 2:
            # Controls may stand right beside the rows, with no box of their own.
            return parent if box is anchor.box else box
        if outline.characters(parent) > 150 + 6 * parent.links and box is not anchor.box:
            break
        box = parent
        if box.links > 1 and _PAGER_NAME.search(box.names) and box.tag not in ("li", "span"):
            break
    return box


def _is_pager(outline: Outline, controls: list[Control]) -> bool:
    here = outline.address
    above = " ".join(
        each.names for each in islice(controls[0].anchor.box.upwards(), 6) if each.depth > 1
    )
    targets = [it.target for it in controls if it.target and it.target.key != here.key]
    own = [it for it in targets if is_same_list(here, it) or is_first_page_of(here, it)]
    if _NOT_PAGER_NAME.search(above) and not any(map(is_paged, own)):
        return False
    if targets and all(it.site != here.site or is_other_month(here, it) for it in targets):
        return False
    numbers = [it.number for it in controls if it.number is not None]
    if numbers and all(1990 < number < 2100 for number in numbers) and not any(map(is_paged, own)):
        return False
    roles = {control.role for control in controls}
    if any(map(is_paged, own)) and (roles != {Role.MORE} or len(controls) < 3):
        return True
    if roles & {Role.OLDER, Role.NEXT} and (targets or _PAGER_NAME.search(above)):
        if own or roles & {None, Role.BACK, Role.LAST} or _PAGER_NAME.search(above):
            return True
        # A site may have a section called "Next".
        return any(_may_be_page(here, it) for it in targets)
    if len(numbers) > 1 and any(abs(a - b) in (1, 2) for a, b in pairwise(numbers)):
        # A slider numbers its slides, each of which leads to a story or nowhere.
        counted = [
            it
            for it in controls
            if it.target and (it.target.path == here.path or f"{it.number}" in it.target.key[-12:])
        ]
        return bool(own or _PAGER_NAME.search(above) or len(counted) > len(numbers) / 2)
    return roles != {Role.MORE} and bool(own or (targets and _PAGER_NAME.search(above)))


def _may_be_page(here: Address, there: Address) -> bool:
    in_folder = there.path.startswith(here.path.rpartition("/")[0] + "/")
    return is_paged(there) or (in_folder and bool(there.query or numbering_of(there)))


def _is_row_link(outline: Outline, anchor: Anchor) -> bool:
    """Words such as "Weiter" also stand for "read more", and then lead where the headline does."""
    target = anchor.address
    if _TO_COMMENTS.search(anchor.box.element.attr("href") or ""):
        return True
    return target is not None and any(
        it.address
        and it.address.url == target.url
        and it.width > 12
        and not role_of(it)
        and not number_in(it.text)
        for it in outline.anchors[max(0, anchor.index - 8) : anchor.index + 2 * (not anchor.text)]
    )
