"""Pagers made of links: where they are, and which of their links leads on."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice, pairwise

from newscrawler.discovery.addresses import Address
from newscrawler.discovery.outline import Anchor, Box, Outline
from newscrawler.discovery.pager.calls import PageCalls
from newscrawler.discovery.pager.numbering import (
    is_first_page_of,
    is_paged,
    is_same_list,
    numbering_of,
    step,
)
from newscrawler.discovery.pager.words import Role, number_in, role_of
from newscrawler.discovery.wording import width

_PAGER_NAME = re.compile(
    r"pag(?:er|in|ing|enav|es|e[-_]?(?:nav|num|list|bar|box|link))|fenye|fanye"
)
_NOT_PAGER_NAME = re.compile(
    r"calendar|datepicker|kalender|comments?[-_](?:nav|pag)|post-navigation"
)
_CURRENT_NAME = re.compile(
    r"(?<![a-z])(?:active|current\w*|curr?|on|selected|this-?(?:class|page)|now|act|hover)(?![a-z])"
)
_POSITION = re.compile(
    r"(?<![\d/-])(\d{1,5}) ?[页頁]? ?(?:/|of|von|из|de|sur|di) ?共? ?"
    r"(\d{1,5})(?![\d/-])(?! ?[条筆件])"
)
_MOST_BOXES = 200


@dataclass(slots=True, eq=False)
class Control:
    anchor: Anchor
    target: Address | None
    number: int | None
    role: Role | None


@dataclass(slots=True, eq=False)
class Pager:
    box: Box
    anchors: list[Anchor]
    next_page: str | None
    # Whether it shows that no page follows, as against not saying where that page is.
    has_ended: bool = False
    # Whether its URLs are plainly pages of this very list.
    is_own: bool = True


def link_pagers(outline: Outline, calls: PageCalls) -> list[Pager]:
    groups: dict[Box, list[Control]] = defaultdict(list)
    for anchor in outline.anchors:
        number = number_in(anchor.text)
        role = role_of(anchor) if number is None else None
        if number is not None or (role and not _is_row_link(outline, anchor)):
            control = Control(anchor, anchor.address, number, role)
            groups[_pager_box(outline, anchor)].append(control)
    pagers = []
    # Rows have counters and "more" links of their own; a real pager is near an end of these.
    boxes = list(groups)
    for box in boxes if len(boxes) < _MOST_BOXES else boxes[:20] + boxes[20 - _MOST_BOXES :]:
        controls = groups[box]
        for control in controls:
            control.target = control.target or calls.target(control.anchor, control.number)
        if _is_pager(outline, box, controls):
            pagers.append(_read(outline, box, controls))
    return pagers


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


def _is_pager(outline: Outline, box: Box, controls: list[Control]) -> bool:
    here = outline.address
    above = " ".join(
        each.names for each in islice(controls[0].anchor.box.upwards(), 6) if each.depth > 1
    )
    targets = [it.target for it in controls if it.target and it.target.key != here.key]
    own = [it for it in targets if is_same_list(here, it) or is_first_page_of(here, it)]
    if _NOT_PAGER_NAME.search(above) and not any(map(is_paged, own)):
        return False
    if targets and all(it.site != here.site or _is_other_month(here, it) for it in targets):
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
    if len(numbers) > 1 and any(abs(a - b) == 1 for a, b in pairwise(numbers)):
        # A slider numbers its slides, each of which leads to a story or nowhere.
        counted = [it for it in controls if it.target and f"{it.number}" in it.target.key[-12:]]
        return bool(own or _PAGER_NAME.search(above) or len(counted) > len(numbers) / 2)
    return roles != {Role.MORE} and bool(own or (targets and _PAGER_NAME.search(above)))


def _may_be_page(here: Address, there: Address) -> bool:
    in_folder = there.path.startswith(here.path.rpartition("/")[0] + "/")
    return is_paged(there) or (in_folder and bool(there.query or numbering_of(there)))


def _is_other_month(here: Address, there: Address) -> bool:
    return there.is_calendar and not (is_paged(there) and is_same_list(here, there))


def _is_row_link(outline: Outline, anchor: Anchor) -> bool:
    """Words such as "Weiter" also stand for "read more", and then lead where the headline does."""
    target = anchor.address
    if not target or (is_paged(target) and "p=" not in target.query):
        return False
    return any(
        it.address == target and width(it.text) > 12 and not role_of(it) and not number_in(it.text)
        for it in outline.anchors[max(0, anchor.index - 8) : anchor.index]
    )


def _read(outline: Outline, box: Box, controls: list[Control]) -> Pager:
    here = outline.address
    numbered = [it for it in controls if it.number is not None]
    current = _current_number(outline, box, numbered)
    direction = _direction(numbered)
    passed = {here.key}
    following = None
    if current is not None:
        for control in numbered:
            assert control.number is not None
            ahead = (control.number - current) * direction
            if control.target and ahead <= 0:
                passed.add(control.target.key)
            elif control.target and ahead == 1 and control.target.key != here.key:
                following = following or control.target
    position = _position(outline, box)
    at_end = bool(position and position[0] == position[1] and direction > 0)
    if not following and not at_end:
        following = _by_role(outline, controls, passed)
    # Controls that run a script lead on to somewhere unknown.
    unknown = any(not it.target and (it.number or 0) > (current or 1) for it in numbered)
    targets = [it.target for it in controls if it.target]
    return Pager(
        box,
        [control.anchor for control in controls],
        following.url if following else None,
        has_ended=not following and not unknown and (at_end or bool(targets)),
        is_own=any(is_same_list(here, it) or is_first_page_of(here, it) for it in targets),
    )


def _direction(numbered: list[Control]) -> int:
    """-1 where the labels count down, the newest page having the highest."""
    numbers = [it.number for it in numbered if it.number is not None]
    return -1 if len(numbers) > 1 and all(a > b for a, b in pairwise(numbers)) else 1


def _position(outline: Outline, box: Box) -> tuple[int, int] | None:
    """From a text such as "Page 3 of 18" or "3/18"."""
    if outline.headlines(box):
        return None
    text = outline.text(box)[:400]
    found = _POSITION.search(text)
    # "41 - 60 of 60" counts stories.
    if not found or text[: found.start()].rstrip().endswith(("-", "–", "to")):
        return None
    return (int(found[1]), int(found[2])) if int(found[1]) <= int(found[2]) else None


def _current_number(outline: Outline, box: Box, numbered: list[Control]) -> int | None:
    if not numbered:
        return None
    here = outline.address
    marked = [it for it in numbered if _is_marked_current(it.anchor)]
    if len({it.number for it in marked}) == 1:
        return marked[0].number
    if (plain := _unlinked_number(outline, box, numbered)) is not None:
        return plain
    dead = [it for it in numbered if not it.target or it.target.key == here.key]
    if len({it.number for it in dead}) == 1:
        return dead[0].number
    if position := _position(outline, box):
        return position[0]
    steps = [(it, step(here, it.target)) for it in numbered if it.target]
    for control, ahead in steps:
        if ahead in (1, -1) and control.number is not None:
            return control.number - ahead
    lowest = min(it.number or 0 for it in numbered)
    return 1 if lowest <= 2 and not any(ahead for _, ahead in steps) else None


def _is_marked_current(anchor: Anchor) -> bool:
    parent = anchor.box.parent
    boxes = [anchor.box, parent] if parent and parent.links == 1 else [anchor.box]
    return any(
        _CURRENT_NAME.search(box.names)
        or box.element.attr("aria-current") in ("page", "true")
        or "selected" in box.element.attrs
        for box in boxes
    )


def _unlinked_number(outline: Outline, box: Box, numbered: list[Control]) -> int | None:
    """The one number among the links that is no link, and has a linked neighbour."""
    linked = {it.number for it in numbered}
    start = max(box.first_text, numbered[0].anchor.box.first_text - 2)
    end = min(box.end_text, numbered[-1].anchor.box.end_text + 2)
    found = []
    for index in range(start, end):
        number = number_in(outline.texts[index])
        if number is not None and number not in linked and {number - 1, number + 1} & linked:
            # A total, as in "共 9 页", follows a word.
            is_total = index and re.search(r"(?:[共/]|of)$", outline.texts[index - 1][-3:])
            found += [] if is_total else [number]
    return found[0] if found else None


def _by_role(outline: Outline, controls: list[Control], passed: set[str]) -> Address | None:
    here = outline.address
    numbering = numbering_of(here)
    options = [
        (control.role, control.target, step(here, control.target))
        for control in controls
        if control.role and control.target and control.target.key not in passed
        if control.target.site == here.site and not is_first_page_of(here, control.target)
        if not _is_other_month(here, control.target)
    ]
    counts_down = any(role is Role.LAST and (ahead or 0) < 0 for role, _, ahead in options)
    if numbering and numbering.named and not counts_down:
        # The URL knows better than the label: blogs call the newer page "next".
        if following := next((target for _, target, ahead in options if ahead == 1), None):
            return following
        options = [option for option in options if option[2] is None or option[2] > 0]
    for role, target, _ in sorted(options, key=lambda option: option[0].value):
        if role in (Role.OLDER, Role.NEXT):
            return target
        is_page = is_same_list(here, target) or is_paged(target)
        if role not in (Role.BACK, Role.LAST) and (is_page or len(controls) > 2):
            return target
    return None
