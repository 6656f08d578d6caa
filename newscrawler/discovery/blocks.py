"""Links that one template repeats, each in its row, and how much they look like stories."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import fmean

from newscrawler.discovery.addresses import Address, Look, look_of
from newscrawler.discovery.outline import Anchor, Box, Outline, common_box
from newscrawler.discovery.regions import Place, Region
from newscrawler.discovery.rows import Row, is_heading, title_of
from newscrawler.discovery.wording import (
    ADVERT_LABEL,
    HEADLINE_WIDTH,
    PAID_LABEL,
    bare,
    width,
)

_NOT_STORY_RELATIONS = re.compile(r"\b(?:tag|category|author|sponsored)\b")
_SUMMARY_CHARACTERS = 50
_TEXT_TAGS = ("p", "blockquote")


@dataclass(slots=True, eq=False)
class Entry:
    """A link, with the signs that it leads to a story."""

    row: Row
    address: Address
    look: Look
    title: str
    dated: bool
    summarised: bool
    pictured: bool
    in_heading: bool
    in_prose: bool

    @property
    def fullness(self) -> float:
        """From 0 for a menu's word or two to 1 for a whole headline."""
        return min(1.0, max(0.0, (width(self.title) - 8) / 24))

    @property
    def merit(self) -> float:
        """Below 1 for a menu entry, 1.6 for a bare headline, nearly 4 for a full card."""
        merit = self.fullness + 0.6 * (self.look is Look.STORY) + 0.9 * self.dated
        merit += 0.5 * self.summarised + 0.3 * self.pictured + 0.4 * self.in_heading
        return merit * (0.4 if self.in_prose else 1) * (0.6 if self.look is Look.INDEX else 1)

    @property
    def is_convincing(self) -> bool:
        """Whether it is a story on its own showing, with no pager or neighbours to vouch for it."""
        if self.in_prose or not self.title:
            return False
        if self.look is Look.STORY:
            return self.dated or self.fullness > 0.55 or (self.in_heading and self.summarised)
        if self.dated:
            return self.fullness > 0.3 or self.in_heading
        return self.fullness > 0.8 and (self.in_heading or self.summarised or self.pictured)


@dataclass(slots=True, eq=False)
class Block:
    entries: list[Entry]
    # The innermost box around all of its rows.
    box: Box
    kind: int
    region: Region

    @property
    def merit(self) -> float:
        return fmean(entry.merit for entry in self.entries)


def blocks_of(outline: Outline, places: dict[Box, Place], pagers: set[Anchor]) -> list[Block]:
    slots: dict[tuple[int, Region], list[Anchor]] = defaultdict(list)
    looks: dict[str, Look] = {}
    for anchor in outline.anchors:
        address, place = anchor.address, places[anchor.box]
        if not address or anchor in pagers or address.key == outline.address.key:
            continue
        if address.key not in looks:
            looks[address.key] = look_of(address)
        if _may_be_story(anchor, looks[address.key], place.region):
            slots[place.kind, place.region & (Region.FRAME | Region.ASIDE)].append(anchor)
    blocks = []
    for (kind, _), anchors in slots.items():
        rows = _rows(outline, _without_labels(anchors))
        entries = _first_of_each([_entry(outline, row, looks) for row in rows])
        if entries := [entry for entry in entries if not _is_advert(outline, entry)]:
            box = common_box(entries[0].row.box, entries[-1].row.box)
            region = places[anchors[0].box].region & places[anchors[-1].box].region
            blocks.append(Block(entries, box, kind, region))
    return blocks


def _may_be_story(anchor: Anchor, look: Look, region: Region) -> bool:
    if look is Look.NEVER or region & Region.ADVERT or anchor.box.tag == "option":
        return False
    if _NOT_STORY_RELATIONS.search(anchor.box.element.attr("rel") or ""):
        return False
    # Some sites do keep their stories under /category/ or at list.php.
    return look is not Look.INDEX or width(anchor.text) >= 1.25 * HEADLINE_WIDTH


def _rows(outline: Outline, anchors: list[Anchor]) -> list[Row]:
    """Each link's row: the largest box that holds none of the slot's other links."""
    runs: list[list[Anchor]] = []
    for anchor in anchors:
        if runs and _same_row(outline, runs[-1][-1], anchor):
            runs[-1].append(anchor)
        else:
            runs.append([anchor])
    shared = [-1, *(common_box(a[-1].box, b[0].box).depth for a, b in pairwise(runs)), -1]
    rows = []
    for run, depths in zip(runs, pairwise(shared), strict=True):
        anchor = max(run, key=lambda each: (is_heading(each.box), min(width(each.text), 30)))
        box = _row_box(outline, anchor, max(depths))
        rows.append(Row(anchor, box, range(0), range(0)))
    _add_gaps(rows)
    return rows


def _same_row(outline: Outline, one: Anchor, other: Anchor) -> bool:
    assert one.address and other.address
    if one.address.key != other.address.key:
        return False
    return other.index - one.index < 3 or outline.headlines(common_box(one.box, other.box)) == 1


def _row_box(outline: Outline, anchor: Anchor, shared_depth: int) -> Box:
    alone = shared_depth < 0
    # A lead story may have links in its summary; a heading over a whole list is no row of it.
    most_headlines = 1 if alone or width(anchor.text) < HEADLINE_WIDTH else 4
    box = anchor.box
    for _ in range(8):
        parent = box.parent
        if not parent or parent.depth <= max(shared_depth, 1):
            break
        if alone and (box.tag in ("li", "tr", "article") or parent.links > 12):
            break
        if outline.headlines(parent) > most_headlines and parent.tag != "article":
            break
        box = parent
    return box


def _add_gaps(rows: list[Row]) -> None:
    """Note the texts between rows: a list without a box for each row has its times there."""
    for index, row in enumerate(rows):
        box, parent = row.box, row.box.parent or row.box
        start = max(parent.first_text, rows[index - 1].box.end_text if index else 0)
        end = parent.end_text
        if index + 1 < len(rows):
            end = min(end, rows[index + 1].box.first_text)
        if box.tag not in ("li", "article"):
            row.before = range(max(start, box.first_text - 4), box.first_text)
            row.after = range(box.end_text, min(end, box.end_text + 4))


def _entry(outline: Outline, row: Row, looks: dict[str, Look]) -> Entry:
    anchor, box = row.anchor, row.box
    assert anchor.address
    title = title_of(outline, row)
    in_heading = is_heading(anchor.box)
    times = outline.times(box.first_text, box.end_text)
    if anchor.box.end_text - anchor.box.first_text == 1:  # a date in the headline is none
        times -= outline.times(anchor.box.first_text, anchor.box.end_text)
    if box is anchor.box or box.tag in ("dt", "h2", "h3", "h4"):
        times += sum(outline.times(gap.start, gap.stop) for gap in (row.before, row.after) if gap)
    return Entry(
        row,
        anchor.address,
        looks[anchor.address.key],
        title,
        dated=times > 0,
        summarised=outline.characters(box) - len(title) > _SUMMARY_CHARACTERS,
        pictured=box.pictures > 0,
        in_heading=in_heading,
        in_prose=not in_heading and title == anchor.text and _is_in_prose(outline, anchor),
    )


def _is_in_prose(outline: Outline, anchor: Anchor) -> bool:
    """Whether the link is a phrase in a sentence."""
    box = anchor.box
    if not anchor.text or not box.first_text:
        return False
    owner = outline.owners[box.first_text - 1]
    if owner not in islice(box.upwards(), 1, 3):
        return False
    if owner.tag in _TEXT_TAGS and outline.characters(owner) > len(anchor.text) + 60:
        return owner.links < 3 or not outline.times(owner.first_text, owner.end_text)
    before = outline.texts[box.first_text - 1]
    return width(before) > 40 and not outline.times(box.first_text - 1, box.first_text)


def _without_labels(anchors: list[Anchor]) -> list[Anchor]:
    """Without the category or author that stands, set the same way, beside each headline."""
    labels = set()
    for one, other in pairwise(anchors):
        label, headline = sorted((one, other), key=lambda anchor: width(anchor.text))
        if _is_label_of(label, headline):
            labels.add(label)
    return [anchor for anchor in anchors if anchor not in labels]


def _is_label_of(label: Anchor, headline: Anchor) -> bool:
    assert label.address and headline.address
    if not label.text or width(label.text) >= HEADLINE_WIDTH or label.address == headline.address:
        return False
    shared = common_box(label.box, headline.box)
    if shared.links > 5 or shared.tag in ("ul", "ol", "dl", "tbody"):
        return False
    if label.text[0] in "[【〔" and label.text[-1] in "]】〕":
        return True
    return look_of(headline.address) is Look.STORY and look_of(label.address) is not Look.STORY


def _first_of_each(entries: list[Entry]) -> list[Entry]:
    """One entry for each page. A short link that several rows repeat is no story."""
    counts = Counter(entry.address.key for entry in entries)
    first: dict[str, Entry] = {}
    for entry in entries:
        most = 2 if entry.look is Look.STORY else 1
        if counts[entry.address.key] <= most or entry.fullness > 0.6:
            first.setdefault(entry.address.key, entry)
    return list(first.values())


def _is_advert(outline: Outline, entry: Entry) -> bool:
    box = entry.row.box
    outside = entry.address.site != outline.address.site
    texts = outline.texts[box.first_text : min(box.end_text, box.first_text + 12)]
    labels = (bare(text) for text in texts if len(text) < 24)
    return any(
        PAID_LABEL.fullmatch(it) or (outside and ADVERT_LABEL.fullmatch(it)) for it in labels
    )
