"""The part of a list that belongs to one link."""

from dataclasses import dataclass
from itertools import islice, pairwise

from turbohtml import Element

from newscrawler.core.page_addresses import UrlType
from newscrawler.discovery.names import names_title
from newscrawler.discovery.outline import HEADINGS, Anchor, Box, Outline, common_box
from newscrawler.discovery.wording import (
    HEADLINE_WIDTH,
    is_dated_name,
    label_width,
    says_something,
)

_TEXT_TAGS = ("p", "blockquote")
# How far into a row its title and time are looked for.
MOST_TEXTS = 30


@dataclass(slots=True, eq=False)
class Row:
    anchor: Anchor
    box: Box
    # The few texts on either side of the box that belong to no other row, nearest first.
    before: range = range(0)
    after: range = range(0)
    title: str = ""


def is_heading(box: Box) -> bool:
    """Whether a link is, is in, or holds a heading."""
    if box.headings:
        return True
    for above in box.upwards(3):
        if above.tag in HEADINGS or (above.names and above.links < 3 and names_title(above.names)):
            return True
    return False


def is_worded(anchor: Anchor) -> bool:
    """Whether a link's text could be a title: it is no date, "Read more" or way to the comments."""
    if anchor.width < HEADLINE_WIDTH and "#" in (anchor.box.element.attr("href") or ""):
        return False
    return says_something(anchor.text) or is_dated_name(anchor.text)


def is_in_prose(outline: Outline, anchor: Anchor) -> bool:
    """Whether the link is a phrase in a sentence."""
    box = anchor.box
    if not anchor.text or not box.first_text or not box.parent:
        return False
    owner, before = outline.owners[box.first_text - 1], outline.texts[box.first_text - 1]
    if owner is not box.parent and owner is not box.parent.parent:
        return False
    if outline.is_time(box.first_text - 1) or _starts_line(box):
        return False
    in_paragraph = owner.tag in _TEXT_TAGS and outline.characters(owner) > len(anchor.text) + 30
    return label_width(before[:50]) > 40 or (in_paragraph and any(map(str.isalpha, before)))


def _starts_line(box: Box) -> bool:
    for node in islice(box.element.previous_siblings, 2):
        if isinstance(node, Element):
            return node.tag == "br"
        if len(node.text.strip()) > 3:  # more than a bullet
            break
    return False


def rows_of(outline: Outline, anchors: list[Anchor]) -> list[Row]:
    """Each link's row: the largest box that holds none of the slot's other links."""
    runs: list[list[Anchor]] = []
    for anchor in anchors:
        if runs and _same_row(outline, runs[-1][-1], anchor):
            runs[-1].append(anchor)
        else:
            runs.append([anchor])
    shared = [-1, *(common_box(a[-1].box, b[0].box).depth for a, b in pairwise(runs)), -1]
    rows = []
    for run, depths in zip(runs, pairwise(shared), strict=False):
        anchor = run[0]
        if len(run) > 1:
            anchor = max(
                run, key=lambda each: (is_heading(each.box), is_worded(each), min(each.width, 30))
            )
        box = _row_box(outline, anchor, max(depths))
        rows.append(Row(anchor, box))
    _add_gaps(outline, rows)
    return rows


def _same_row(outline: Outline, one: Anchor, other: Anchor) -> bool:
    assert one.address and other.address
    if one.address.key != other.address.key:
        return False
    return other.index - one.index < 3 or outline.headlines(common_box(one.box, other.box)) == 1


def _row_box(outline: Outline, anchor: Anchor, shared_depth: int) -> Box:
    alone = shared_depth < 0
    # A story may have links in its summary; a heading over a whole list is no row of it.
    most_headlines = 1 if alone or anchor.width < HEADLINE_WIDTH else 4
    box = anchor.box
    outermost = max(shared_depth + 1, 2, box.depth - 8)
    while (parent := box.parent) and parent.depth >= outermost:
        if alone and (box.tag in ("li", "tr", "article") or parent.links > 12):
            break
        if parent.links > box.links and parent.tag != "article" and "hentry" not in parent.names:
            is_crowded = outline.headlines(parent) > most_headlines
            # A card may have its headline beside a link that says nothing.
            is_crowded = is_crowded or (alone and parent.headings > box.headings > 0)
            if is_crowded or _holds_peer(outline, parent, box, anchor):
                break
        box = parent
    return box


def _holds_peer(outline: Outline, parent: Box, box: Box, anchor: Anchor) -> bool:
    """Whether another story stands right beside this one, as in a grid of left and right cards."""
    own = anchor.address
    before = outline.anchors[max(parent.first_anchor, box.first_anchor - 8) : box.first_anchor]
    after = outline.anchors[box.end_anchor : min(parent.end_anchor, box.end_anchor + 8)]
    return any(
        (it.width >= HEADLINE_WIDTH or (it.text and is_heading(it.box)))
        and it.address.shape == own.shape
        and it.address.url_type in (UrlType.STORY, UrlType.PLAIN)
        and not is_in_prose(outline, it)
        for it in before + after
        if own and it.address and it.address.key != own.key
    )


def _add_gaps(outline: Outline, rows: list[Row]) -> None:
    """Note the texts between rows: a list without a box for each row has its times there."""
    for index, row in enumerate(rows):
        box, parent = row.box, row.box.parent or row.box
        if box.tag in ("li", "article"):
            continue
        start = max(parent.first_text, rows[index - 1].box.end_text if index else 0)
        end = parent.end_text
        if index + 1 < len(rows):
            end = min(end, rows[index + 1].box.first_text)
        if start < box.first_text:
            row.before = _loose_texts(outline, range(box.first_text - 1, start - 1, -1), parent)
        if box.end_text < end:
            row.after = _loose_texts(outline, range(box.end_text, end), parent)


def _loose_texts(outline: Outline, indexes: range, parent: Box) -> range:
    """The first few of these texts, up to the next box that has a headline."""
    for count, index in enumerate(indexes[:4]):
        owner = outline.owners[index]
        for box in owner.upwards(max(0, min(5, owner.depth - parent.depth))):
            if box.links and outline.headlines(box):
                return indexes[:count]
    return indexes[:4]
