"""Links that one template repeats, without the labels and adverts among them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from newscrawler.core.plain_text import strip_punctuation
from newscrawler.discovery.addresses import UrlType
from newscrawler.discovery.entries import Entry, entry_of
from newscrawler.discovery.outline import Anchor, Box, Outline, common_box
from newscrawler.discovery.regions import OFF_STAGE, Place, Region
from newscrawler.discovery.rows import rows_of
from newscrawler.discovery.wording import ADVERT_LABEL, HEADLINE_WIDTH, PAID_LABEL, label_width

_ADVERT = "an advert"
_NOT_STORY_RELATIONS = re.compile(r"\b(?:tag|category|author|sponsored)\b")


@dataclass(slots=True, eq=False)
class Block:
    entries: list[Entry]
    # The innermost box around all of its rows.
    box: Box
    kind: int
    region: Region
    merit: float = field(init=False)

    def __post_init__(self) -> None:
        self.merit = fmean(entry.merit for entry in self.entries)


def blocks_of(
    outline: Outline, places: dict[Box, Place], pagers: set[Anchor], left: dict[Anchor, str]
) -> list[Block]:
    """`left` is filled with why each link that is in no block was left."""
    slots: dict[tuple[int, Region], list[Anchor]] = defaultdict(list)
    for anchor in outline.anchors:
        place = places[anchor.box]
        if (
            fault := "part of a pager"
            if anchor in pagers
            else _fault(outline, anchor, place.region)
        ):
            left[anchor] = fault
        else:
            slots[place.kind, place.region & OFF_STAGE].append(anchor)
    blocks = []
    for (kind, _), anchors in slots.items():
        unindexed = _without_indexes(anchors)
        unlabelled = _without_labels(unindexed)
        once = _first_of_each([entry_of(outline, row) for row in rows_of(outline, unlabelled)])
        entries = [entry for entry in once if not _is_advert(outline, entry)]
        if len(entries) < len(anchors):
            left |= dict.fromkeys(anchors, "leads to a tag, category, author or other index")
            left |= dict.fromkeys(unindexed, "a label beside a headline")
            left |= dict.fromkeys(unlabelled, "repeated in several rows")
            left |= dict.fromkeys((entry.row.anchor for entry in once), _ADVERT)
            for entry in entries:
                del left[entry.row.anchor]
        if entries:
            box = common_box(entries[0].row.box, entries[-1].row.box)
            region = places[anchors[0].box].region & places[anchors[-1].box].region
            blocks.append(Block(entries, box, kind, region))
    return blocks


def _fault(outline: Outline, anchor: Anchor, region: Region) -> str | None:
    address = anchor.address
    if not address or address.key == outline.address.key:
        return "leads to this page"
    if address.url_type is UrlType.NEVER:
        return "leads to a home page, login, share button, feed or picture"
    if region & Region.ADVERT:
        return _ADVERT
    if anchor.box.tag == "option":
        return "a choice in a menu"
    if _NOT_STORY_RELATIONS.search(anchor.box.element.attr("rel") or ""):
        return "marked as a tag, category, author or sponsor"
    return None


def _without_indexes(anchors: list[Anchor]) -> list[Anchor]:
    """Some sites do keep their stories under /category/ or at list.php: the texts then tell."""
    indexes = {it for it in anchors if it.address and it.address.url_type is UrlType.INDEX}
    short = {it for it in indexes if label_width(it.text) < 1.25 * HEADLINE_WIDTH}
    if len(indexes) - len(short) > len(anchors) / 2:
        return anchors
    return [anchor for anchor in anchors if anchor not in short]


def _without_labels(anchors: list[Anchor]) -> list[Anchor]:
    """Without the category or author that stands, set the same way, beside each headline."""
    labels = set()
    for one, other in pairwise(anchors):
        label, headline = sorted((one, other), key=lambda anchor: label_width(anchor.text))
        if _is_label_of(label, headline):
            labels.add(label)
    return [anchor for anchor in anchors if anchor not in labels]


def _is_label_of(label: Anchor, headline: Anchor) -> bool:
    assert label.address and headline.address
    if (
        not label.text
        or label_width(label.text) >= HEADLINE_WIDTH
        or label.address == headline.address
    ):
        return False
    shared = common_box(label.box, headline.box)
    if shared.links > 5 or shared.tag in ("ul", "ol", "dl", "tbody"):
        return False
    if label.text[0] in "[【〔" and label.text[-1] in "]】〕":
        return True
    if label_width(label.text) <= 16 and label_width(headline.text) >= HEADLINE_WIDTH:
        return label.address.shape != headline.address.shape
    return (
        headline.address.url_type is UrlType.STORY and label.address.url_type is not UrlType.STORY
    )


def _first_of_each(entries: list[Entry]) -> list[Entry]:
    """One entry for each page. A short link that several rows repeat is no story."""
    counts = Counter(entry.address.key for entry in entries)
    first: dict[str, Entry] = {}
    for entry in entries:
        most = 2 if entry.url_type is UrlType.STORY else 1
        if counts[entry.address.key] <= most or entry.fullness > 0.6:
            first.setdefault(entry.address.key, entry)
    return list(first.values())


def _is_advert(outline: Outline, entry: Entry) -> bool:
    box = entry.row.box
    outside = entry.address.site != outline.address.site
    texts = outline.texts[box.first_text : min(box.end_text, box.first_text + 12)]
    labels = (strip_punctuation(text) for text in texts if len(text) < 24)
    return any(
        PAID_LABEL.fullmatch(it) or (outside and ADVERT_LABEL.fullmatch(it)) for it in labels
    )
