"""Links that one template repeats, without the labels and adverts among them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from newscrawler.core.documents import ending_of
from newscrawler.core.page_addresses import Shape, UrlType
from newscrawler.core.plain_text import strip_punctuation
from newscrawler.discovery.entries import Entry, entry_of
from newscrawler.discovery.outline import Anchor, Box, Outline, common_box
from newscrawler.discovery.regions import OFF_STAGE, Region
from newscrawler.discovery.rows import is_heading, rows_of
from newscrawler.discovery.wording import ADVERT_LABEL, HEADLINE_WIDTH, PAID_LABEL, is_read_more

_ADVERT = "an advert"
_NUMBER = re.compile(r"\d{1,9}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ANY_LABEL = re.compile(rf"\W*+(?:{PAID_LABEL.pattern}|{ADVERT_LABEL.pattern})\W*+")
_NOT_STORY_RELATIONS = re.compile(r"\b(?:tag|category|author|sponsored)\b")


@dataclass(eq=False)
class Block:
    entries: list[Entry]
    # The innermost box around all of its rows.
    box: Box
    kind: int
    region: int
    merit: float = field(init=False)

    def __post_init__(self) -> None:
        self.merit = sum([entry.merit for entry in self.entries]) / len(self.entries)

    @cached_property
    def shapes(self) -> set[Shape]:
        return {entry.address.shape for entry in self.entries}


def slots_of(outline: Outline, pagers: set[Anchor], left: dict[Anchor, str]) -> list[list[Anchor]]:
    """The links that stand in the same place of a template. `left` is told of the others."""
    slots: dict[tuple[int, int], list[Anchor]] = defaultdict(list)
    here = outline.address.key
    for anchor in outline.anchors:
        box = anchor.box
        if anchor in pagers:
            left[anchor] = "part of a pager"
        elif not anchor.address or anchor.address.key == here:
            left[anchor] = "leads to this page"
        elif box.region & Region.ADVERT:
            left[anchor] = _ADVERT
        elif box.tag == "option":
            left[anchor] = "a choice in a menu"
        else:
            slots[box.kind, box.region & OFF_STAGE].append(anchor)
    return [it for it in slots.values() if not _repeats_headlines(outline, it)]


def _repeats_headlines(outline: Outline, anchors: list[Anchor]) -> bool:
    """Whether these are the pictures or "read more" links of rows whose headlines are links."""
    for anchor in anchors:
        assert anchor.address
        key, region = anchor.address.key, anchor.box.region
        if anchor.width >= HEADLINE_WIDTH:
            return False
        least = HEADLINE_WIDTH if anchor.text else HEADLINE_WIDTH / 2
        for near in outline.anchors[max(0, anchor.index - 6) : anchor.index + 4]:
            is_twin = near.width >= least and near.address and near.address.key == key
            if is_twin and near.box.region == region:
                break
        else:
            return False
    return True


def block_of(outline: Outline, slot: list[Anchor], left: dict[Anchor, str]) -> Block | None:
    """`left` is told why each link that is not in the block was left."""
    anchors = []
    for anchor in slot:
        if fault := _fault(anchor):
            left[anchor] = fault
        else:
            anchors.append(anchor)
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
    if not entries:
        return None
    if _is_series(entries):
        entries = [replace(entry, dated=True) for entry in entries]
    first, last = anchors[0].box, anchors[-1].box
    box = common_box(entries[0].row.box, entries[-1].row.box)
    return Block(entries, box, first.kind, first.region & last.region)


def _fault(anchor: Anchor) -> str | None:
    assert anchor.address
    if anchor.address.url_type is UrlType.NEVER:
        return "leads to a home page, login, share button, feed or picture"
    if "#comment-" in (anchor.box.element.attr("href") or ""):
        return "leads to a reader's comment"
    relation = anchor.box.element.attr("rel")
    if relation and _NOT_STORY_RELATIONS.search(relation):
        return "marked as a tag, category, author or sponsor"
    return None


def _without_indexes(anchors: list[Anchor]) -> list[Anchor]:
    """Some sites do keep their stories under /category/ or at list.php: the texts then tell."""
    indexes = set(filter(_is_index, anchors))
    if not indexes:
        return anchors
    short = {it for it in indexes if it.width < 1.25 * HEADLINE_WIDTH}
    if len(indexes) - len(short) > len(anchors) / 2:
        return anchors
    return [anchor for anchor in anchors if anchor not in short]


def _is_index(anchor: Anchor) -> bool:
    """The number in "/blog/2024" could be a story's, unless the link says only that year."""
    assert anchor.address
    if _YEAR.fullmatch(anchor.text) and anchor.address.path.rstrip("/").endswith(f"/{anchor.text}"):
        return True
    return anchor.address.url_type is UrlType.INDEX


def _without_labels(anchors: list[Anchor]) -> list[Anchor]:
    """Without the category or author that stands, set the same way, beside each headline."""
    labels = set()
    for one, other in pairwise(anchors):
        label, headline = (one, other) if one.width <= other.width else (other, one)
        if not 0 < label.width < HEADLINE_WIDTH:
            continue
        if is_read_more(label.text) and _is_file(headline):
            label, headline = headline, label
        if _is_label_of(label, headline):
            labels.add(label)
    return [anchor for anchor in anchors if anchor not in labels]


def _is_label_of(label: Anchor, headline: Anchor) -> bool:
    assert label.address and headline.address
    if label.address.key == headline.address.key:
        return False
    shared = common_box(label.box, headline.box)
    if shared.links > 5 or shared.tag in ("ul", "ol", "dl", "tbody"):
        return False
    if is_heading(label.box) and shared.headings > 1:  # each heads a row of its own
        return False
    if label.text[0] in "[【〔" and label.text[-1] in "]】〕":
        return True
    if is_read_more(headline.text) and _is_file(label):  # the same story, as a download
        return not _is_file(headline)
    if label.width <= 16 and headline.width >= HEADLINE_WIDTH:
        return label.address.shape != headline.address.shape
    return (
        headline.address.url_type is UrlType.STORY and label.address.url_type is not UrlType.STORY
    )


def _is_file(anchor: Anchor) -> bool:
    """One that its link does not name, as "PDF" does not."""
    return anchor.width < HEADLINE_WIDTH and bool(anchor.address and ending_of(anchor.address.path))


def _first_of_each(entries: list[Entry]) -> list[Entry]:
    """One entry for each page. A short link that several rows repeat is no story."""
    if len({entry.address.key for entry in entries}) == len(entries):
        return entries
    counts = Counter(entry.address.key for entry in entries)
    first: dict[str, Entry] = {}
    for entry in entries:
        most = 2 if entry.url_type is UrlType.STORY else 1
        if counts[entry.address.key] <= most or entry.fullness > 0.6:
            first.setdefault(entry.address.key, entry)
    return list(first.values())


def _is_series(entries: list[Entry]) -> bool:
    """Titles such as "Week 12" or "3.5菜价" are told apart by a number, which stands for a date."""
    if (
        len(entries) < 3
        or entries[0].width >= HEADLINE_WIDTH
        or not _NUMBER.search(entries[0].title)
    ):
        return False
    titles = {entry.title for entry in entries}
    forms = {_NUMBER.sub("#", title) for title in titles}
    is_archive = all(_YEAR.search(it) and len(_NUMBER.findall(it)) < 3 for it in titles)
    is_named = any(map(str.isalpha, entries[0].title)) and not is_archive
    # Chapters and a paper's sheets count up.
    first, last = ([*map(int, _NUMBER.findall(entries[end].title))] for end in (0, -1))
    is_one_form = len(forms) == 1 and len(titles) == len(entries) and first > last
    return is_one_form and is_named and all(entry.has_own_title for entry in entries)


def _is_advert(outline: Outline, entry: Entry) -> bool:
    box = entry.row.box
    for text in outline.texts[box.first_text : min(box.end_text, box.first_text + 12)]:
        # A story may be called "Sponsored walk".
        if len(text) < 40 and text != entry.title and _is_advert_label(text):
            is_outside = entry.address.site != outline.address.site
            if is_outside or PAID_LABEL.fullmatch(strip_punctuation(text)):
                return True
    return False


@lru_cache(1024)
def _is_advert_label(text: str) -> bool:
    return bool(_ANY_LABEL.fullmatch(text.lower()))
