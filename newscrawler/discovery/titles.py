"""The headline that a list shows for a link."""

import re
from collections.abc import Iterator
from itertools import chain

from newscrawler.core.plain_text import tidy
from newscrawler.discovery.names import names_title
from newscrawler.discovery.outline import HEADINGS, Anchor, Box, Outline
from newscrawler.discovery.rows import MOST_TEXTS, Row, is_heading, is_worded
from newscrawler.discovery.wording import (
    AGO,
    ATTACHED_DAY,
    HEADLINE_WIDTH,
    is_dated_name,
    is_time,
    label_width,
    says_something,
)

_INLINE_TAGS = {"b", "strong", "i", "em", "u", "font", "mark", "sub", "sup", "wbr"}
_SUMMARY_WIDTH = 60
_CLIPPED = re.compile(r"(?:\.{2,6}|[…⋯]{1,2}|。{3})$")


def title_of(outline: Outline, row: Row) -> str:
    """The row's headline, as it is shown. Empty if there is none."""
    box, text = row.anchor.box, row.anchor.text
    if twin := _titled_twin(outline, row.anchor):
        return _headline_in(outline, twin.box) or twin.text
    is_headed = row.box.headings and not is_heading(box) and outline.headlines(row.box) < 3
    if (
        is_headed
        and text
        and not is_worded(row.anchor)
        and (shown := _headline_in(outline, row.box))
    ):
        return shown
    if shown := _headline_in(outline, box):
        return shown
    is_dated = is_time(text) and not AGO.search(text)
    if is_dated and (is_dated_name(text) or (box.parent and box.parent.tag in HEADINGS)):
        return text
    if row.box is not box and outline.headlines(row.box) < 3:
        shown = _headline_in(outline, row.box)
    # A daily bulletin may have no name but its day.
    if is_dated and box.first_text == row.box.first_text and label_width(shown) < 12:
        shown = ""
    return shown or next(filter(says_something, _attribute_lines(row)), text if is_dated else "")


def _titled_twin(outline: Outline, anchor: Anchor) -> Anchor | None:
    """The row's link to the same story that has its title, however short, if this one has not.

    A row also links its date, its summary, its comments and "Read more" to the story.
    """
    is_summary = anchor.width >= _SUMMARY_WIDTH
    if not (anchor.text and anchor.address) or is_heading(anchor.box):
        return None
    if not is_summary and is_worded(anchor):
        return None
    near = outline.anchors[max(anchor.index - 12, 0) : anchor.index + 8]
    url = anchor.address.url
    twins = [it for it in near if it.address and it.address.url == url and is_worded(it)]
    plain = (it for it in twins if it.width < 2 * _SUMMARY_WIDTH and not is_summary)
    return next(chain((it for it in twins if is_heading(it.box)), plain), None)


def whole_title(row: Row) -> str:
    """An attribute has the whole of a clipped title, but may also hold a tooltip or a summary."""
    shown = row.title
    stem = _CLIPPED.sub("", shown).rstrip() if shown.endswith((".", "…", "⋯", "。")) else shown
    for line in _attribute_lines(row):
        # A text clipped by bytes may end in half a character.
        start = line.find(stem[:-1] or stem) if stem else -1
        if start < 0 or len(whole := line[start:]) <= len(stem):
            continue
        if stem != shown or (
            start == 0 and whole[len(stem)].isalnum() and len(whole) < 4 * len(stem)
        ):
            return whole
    return shown


def _attribute_lines(row: Row) -> Iterator[str]:
    element = row.anchor.box.element
    for holder in (element, *element.select("[title], [alt], [aria-label]")[:6], row.box.element):
        value = holder.attr("title") or holder.attr("alt") or holder.attr("aria-label") or ""
        if value and value != row.title:
            yield from map(tidy, value[:1000].splitlines())


def _headline_in(outline: Outline, box: Box) -> str:
    """A card holds a label, a time and a summary as well: pick the headline from among them."""
    if box.end_text - box.first_text < 2:
        text = outline.texts[box.first_text][:1000] if box.end_text > box.first_text else ""
        text = text and _without_day(text)
        return text if text and says_something(text) else ""
    parts: dict[Box, bool] = {}
    for index in range(box.first_text, min(box.end_text, box.first_text + MOST_TEXTS)):
        holder, marked = _holder(outline.owners[index], box)
        parts[holder] = marked
    for as_title in (True, False):
        short = []
        for holder in [it for it, marked in parts.items() if marked is as_title]:
            text = _part_text(outline, holder, holder is box)
            if says_something(text) or (as_title and is_dated_name(text)):
                if label_width(text) >= HEADLINE_WIDTH:
                    return _without_day(text)
                short.append(text)
        if short:
            return _without_day(max(short, key=label_width))
    return ""


def _without_day(text: str) -> str:
    may_have_day = text[-1] in "])）】" or text[0].isdigit()
    return ATTACHED_DAY.sub("", text).strip() if may_have_day else text


def _holder(owner: Box, limit: Box) -> tuple[Box, bool]:
    """The box that makes a text one part of a card, and whether it is marked as the title."""
    holder = None
    box, top = owner, max(limit.depth, owner.depth - 6)
    while box.parent and box.depth > top:
        if box.tag in HEADINGS or (box.names and names_title(box.names)):
            return box, True
        if not holder and (box.names or not _is_styling(box)):
            holder = box
        box = box.parent
    return holder or limit, False


def _is_styling(box: Box) -> bool:
    return box.tag in _INLINE_TAGS or box.element.attr("style") is not None


def _part_text(outline: Outline, holder: Box, own_only: bool) -> str:
    """The holder's text, without the times and (with `own_only`) the other parts around it."""
    indexes = range(holder.first_text, min(holder.end_text, holder.first_text + MOST_TEXTS))
    if len(indexes) == 1:
        return outline.texts[holder.first_text][:1000]
    if own_only:
        own = [index for index in indexes if _holder(outline.owners[index], holder)[0] is holder]
        indexes = range(own[0], own[-1] + 1)
    kept = [
        outline.texts[index][:1000]
        for index in indexes
        if outline.owners[index] is holder or not is_time(outline.texts[index])
    ]
    # A label that a class sets apart needs the space that the markup may lack.
    has_label = any(outline.owners[it].names for it in indexes if outline.owners[it] is not holder)
    is_whole = len(kept) == holder.end_text - holder.first_text
    if is_whole and not has_label and outline.characters(holder) < 1000:
        # Only the element knows where there were spaces between its texts.
        return tidy(holder.element.to_text() if holder.element.find("br") else holder.element.text)
    return " ".join(kept)
