"""Tells the boxes that sites set inside a story from the story's own."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice, takewhile

from newscrawler.core.wordlists import words
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.citing import (
    POST,
    first_items,
    has_columns,
    is_cited,
    is_introduced,
    is_quoted,
    lists_things,
)
from newscrawler.extraction.body.folds import heads_answer, holds_folds, is_fold
from newscrawler.extraction.body.locating import Place, is_small_print
from newscrawler.extraction.body.measures import (
    PARAGRAPH,
    Totals,
    first_link,
    is_linked_title,
    leaves_site,
)
from newscrawler.extraction.body.phrases import (
    addresses_reader,
    is_advert,
    is_label,
    is_notice,
    is_stamp,
    solicits,
)
from newscrawler.extraction.body.roles import FOREIGN

_TEXT_PARTS = words("p li tr td th tbody thead dd dt h1 h2 h3 h4 h5 h6")
_STRUCTURES = words("ul ol dl table blockquote pre")
_NOTE_TAGS = words("div aside section blockquote")
_PANEL = re.compile(
    r"(?:side|note|help|context|expandable)[-_]?(?:box|card)"
    r"|callout|(?<![a-z])(?:box|inset|note|card|kasten|encadre)(?![a-z])",
    re.IGNORECASE,
)
# Blocks of the editor in which the story was written, whatever else their names say.
_EDITORS_BLOCK = re.compile(r"is-style-|(?:icon|info)-box|cap_box")
_NOTE = re.compile(
    r"admonition|(?:foot|end)note|(?<![a-z])(?:note|tip|hint|warning|caution|danger)(?![a-z])"
)
# A box with one of the kinds that an editor offers the writer.
_KIND_OF_NOTE = re.compile(
    r"(?:callout[- ]|(?<!\S)box )(?:note|tip|info|important|warning|caution|danger|success)(?!\S)"
)
_BESIDE_PICTURE = re.compile(
    r"(?:media|image)-text|text(?:pic|media)|columns|(?<![a-z])steps?(?![a-z])"
    r"|balloon|(?<!to-)speech[-_]?(?:wrap|bubble)"
)
_DRAWN_POST = re.compile(r"(?<![a-z])(?<!to-)(?:tweet|toot|skeet)(?![a-z]|.?(?:feed|list))")
# An inset is short; more text than this is a part of the story in its own wrapper.
_SHORT = 500
# No fault, and none is looked for in what it holds.
CITED = ""


def find_insets(layout: Layout, place: Place, url: str) -> dict[Box | None, str | None]:
    """For the root and each box in it: why it is no part of the story, or None.

    A list or table that the story cites is `CITED`: it stays, links and all.
    """
    judge = _Judge(layout, place, url)
    verdicts: dict[Box | None, str | None] = {place.root: None}
    for box in layout.boxes:
        if box.parent in verdicts:
            outer = verdicts[box.parent]
            verdicts[box] = outer if outer is not None else judge.fault(box)
    return verdicts


class _Judge:
    def __init__(self, layout: Layout, place: Place, url: str) -> None:
        self.layout, self.url = layout, url
        lines = self.lines = layout.lines
        self.place = place
        self.spine = set(place.core.lineage())
        self.wrappers = {(box.tag, box.classes, box.role) for box in self.spine if box.classes}
        self.size = Totals([line.size for line in lines])
        self.linked = Totals([line.size * line.link_share for line in lines])
        self.prose = Totals(place.prose)
        self.native = Totals([line.size * place.native[line.index] for line in lines])

    @cached_property
    def count(self) -> Counter[int]:
        return Counter([box.path for box in self.layout.boxes])

    @cached_property
    def alike(self) -> Counter[tuple[Box | None, str]]:
        root = self.place.root
        return Counter([(x.parent, x.classes) for x in self.layout.boxes if root.holds(x.start)])

    @cached_property
    def pictured(self) -> set[Box]:
        return _with_ancestors([picture.box for picture in self.layout.pictures])

    @cached_property
    def structured(self) -> set[Box]:
        boxes = [box for box in self.layout.boxes if box.tag in ("blockquote", "pre", "th", "tr")]
        # A row of data, unlike the one-cell rows that set a caption under a picture.
        return _with_ancestors([box for box in boxes if box.tag != "tr" or box.end - box.start > 1])

    def fault(self, box: Box) -> str | None:
        if box in self.spine or (box.tag, box.classes, box.role) in self.wrappers:
            return None
        is_wrapper = box.tag in ("div", "aside", "figure") and box.role in (None, "extra")
        is_said = is_wrapper and is_quoted(box, self.layout, self.place)
        if is_said or self.is_note(box):
            return None
        if box.role in FOREIGN and not self.belies_its_name(box):
            return box.role
        size = self.size.within(box)
        if not size or box.tag in _TEXT_PARTS:
            return None
        if box.tag in _STRUCTURES:
            linked = self.linked.within(box) / size
            if self.is_cited(box) if linked else is_introduced(box, self.layout, self.place):
                return CITED
            return "links" if linked > 0.7 else None
        is_last = box.end == self.place.root.end and size < 2 * _SHORT
        if is_last and is_small_print(self.lines[box.start : box.end], self.layout):
            return "disclaimer"
        if box in self.place.cards:
            return None if self.native.within(box) else "teaser"
        return None if self.native.within(box) else self.fault_by_content(box, size)

    def is_note(self, box: Box) -> bool:
        """A tip, a warning or a footnote, which is set apart but is still the writer's."""
        if box.role not in (None, "extra") or box.tag not in _NOTE_TAGS:
            return False
        names = f"{box.classes[:400]} {box.element.attr('role')}"
        has_kind = _KIND_OF_NOTE.search(names) or box.element.attr("data-callout")
        if not (has_kind or _NOTE.search(names)) or box in self.pictured:
            return False
        size, lines = self.size.within(box), self.lines[box.start : box.end]
        # Under the story, the site has notes of its own.
        is_writers = "footnote" in names or "admonition" in names
        is_own = has_kind and box.parent is self.place.core and not self.is_appeal(box)
        is_writers = is_writers or bool(is_own and "callout" in names)
        if not (is_writers or self.native.between(box.end, self.place.root.end)):
            return False
        is_told = self.prose.within(box) > 0.6 * size and self.linked.within(box) < 0.3 * size
        return is_told and not any(is_notice(line.text) for line in lines[:6])

    def is_cited(self, box: Box) -> bool:
        goes_on = self.native.between(box.end, self.place.root.end) > 2 * PARAGRAPH
        return is_cited(box, self.layout, self.place, self.url, goes_on=goes_on)

    def belies_its_name(self, box: Box) -> bool:
        """Whether a box that is named as something else holds a part of the story."""
        if box.is_heading and box.role != "hidden" and self.size.within(box):
            line = self.lines[box.start]
            return not line.link_share and heads_text(line, self.layout, self.place)
        if box.role == "comments":
            return False
        size, native = self.size.within(box), self.native.within(box)
        if native > 0.5 * self.native.within(self.place.root):
            return True
        if box.role == "hidden" and native > max(0.6 * size, 1.5 * PARAGRAPH) and box.tag != "p":
            return True  # a slide that waits for its turn
        if box.role == "caption" and box.tag == "table" and box not in self.pictured:
            return has_columns(box)  # the name says where the table's own caption goes
        if box.role == "caption" and box.tag != "p":
            # Set as the story's paragraphs are, or far too long for a caption.
            told = self.prose.within(box)
            is_long = told > max(2 * _SHORT, 0.5 * self.prose.within(self.place.root))
            # Or a section beside its picture, with a subheading and paragraphs.
            tags = [line.box.tag for line in self.lines[box.start : box.end][:3]]
            is_long = is_long or tags in (["h2", "p", "p"], ["h3", "p", "p"])
            if native > max(0.8 * size, 1.5 * PARAGRAPH) or (is_long and told > 0.7 * size):
                return True
        if (
            box.role == "extra"
            and native > max(0.8 * size, _SHORT / 2)
            and not self.linked.within(box)
        ):
            return not self.is_appeal(box)
        framed = box.role == "extra" and box in self.structured
        if framed and ("embed" in box.classes or box.element.select_one(f"{POST}, pre")):
            return True
        if box.role == "extra" and box.tag in _STRUCTURES and not self.linked.within(box):
            is_told = self.prose.within(box) > 0.8 * size
            return box.tag == "ol" or (box.tag == "ul" and is_told) or has_columns(box)
        is_more = "more" in f"{box.classes} {box.element.attr('id')}"
        if box.role == "hidden" or (is_more and self.linked.within(box) < 0.1 * size):
            # The rest of the story, folded away behind a "show more" button.
            paragraphs = [x for x in self.lines[box.start : box.end][:3] if x.link_share < 1][:2]
            is_text = self.prose.within(box) > max(0.8 * size, _SHORT / 3)
            tags = [line.box.tag for line in paragraphs]
            is_rest = (
                is_more
                and box.role == "hidden"
                and tags == ["p"]
                and self.prose.within(box) > max(0.9 * size, 80)
            )
            return (is_rest or (is_text and tags == ["p", "p"])) and not self.is_appeal(box)
        # The free paragraphs above a paywall.
        return "teaser" in box.classes and box.end - box.start > 1 and native > 0.9 * size

    def is_appeal(self, box: Box) -> bool:
        lines = self.lines[box.start : min(box.end, box.start + 6)]
        return sum(addresses_reader(line.text) for line in lines) > len(lines) / 3

    def is_caption(self, box: Box, size: float) -> bool:
        """For a short box with a picture. The items of a list have headings, and are many."""
        lines = self.lines[box.start : box.end]
        if lines[0].box.is_heading and self.count[box.path] >= 3:
            return False
        if sum(x.box.tag == "p" and self.place.prose[x.index] > 0 for x in lines) > 3:
            return False
        if _BESIDE_PICTURE.search(box.classes[:400]) and self.prose.within(box) > 0.7 * size:
            return False
        return bool(box.classes) and not (
            len(lines) == 1 and lines[0].box.tag == "p" and size > 250
        )

    def instructs(self, box: Box, size: float) -> bool:
        """Steps to follow, answers to questions, or the summary that closes each section."""
        if any("faq" in outer.classes for outer in islice(box.lineage(), 2)):
            return True
        if "recipe" in box.classes and box.element.select_one("li + li"):
            return True
        if box.end - box.start < 3 or self.linked.within(box) > 0.2 * size:
            return False
        if self.prose.within(box) > 0.7 * size and box.element.select_one("ol > li + li"):
            return True
        return self.lines[box.start].box.is_heading and self.alike[box.parent, box.classes] >= 3

    def fault_of_plain_box(self, box: Box, size: float) -> str | None:
        """For a small one with no picture. One of its lines may tell what the others are."""
        lines = self.lines[box.start : box.end]
        if sum(x.size for x in lines if is_notice(x.text) or solicits(x.text)) > size / 3:
            return "appeal"
        # An offer, or a request for consent to show an embedded post.
        if box.element.select_one("input, button"):
            return "widget"
        if len(lines) > 1 and is_label(lines[0].text) and size < _SHORT / 2:
            return "label"
        # Each entry of a live blog opens with its time.
        is_entry = self.count[box.path] >= 3 and lines[-1].box.is_heading
        if is_entry or len(lines) > 4 or self.native.between(self.place.root.start, box.start):
            return None
        rest = [x.size for x in lines if not is_stamp(x.text)]
        return "byline" if len(rest) < len(lines) and max(rest, default=0) < PARAGRAPH else None

    def unfolds(self, box: Box) -> bool:
        """A box of facts may unfold too, but it stands alone."""
        head = box.element.select_one("*")
        is_one_of_many = self.count[box.path] > 1 and not self.linked.within(box)
        if head is not None and is_one_of_many and heads_answer(head):
            return True
        return "box" not in box.classes and holds_folds(box.element)

    def fault_of_panel(self, box: Box) -> str | None:
        """One line amid the text is the writer's aside, and an accordion's card is an answer."""
        worded = sum(any(map(str.isalnum, x.text)) for x in self.lines[box.start : box.end])
        if worded < 2 and box.end != self.place.root.end:
            return None
        # The parts of a note are named after it.
        if any(self.is_note(it) for it in islice(box.lineage(), 1, 4) if it not in self.spine):
            return None
        near = (it for it in islice(box.lineage(), 2) if it not in self.spine)
        return None if any(is_fold(it.element) for it in near) else "panel"

    def fault_of_links(self, box: Box) -> str | None:
        if box.end - box.start == 1:
            return "caption" if box.tag == "figure" and box in self.pictured else None
        first, *items = first_items(box, self.layout)
        goes_on = self.native.between(box.end, self.place.root.end)
        if goes_on and first.box.tag == "p" and lists_things(first, items, self.url):
            return CITED
        return CITED if box.element.select_one("ul, ol") and self.is_cited(box) else "links"

    def fault_by_content(self, box: Box, size: float) -> str | None:
        if self.linked.within(box) > 0.5 * size and box not in self.structured:
            return self.fault_of_links(box)
        is_post = self.prose.within(box) > PARAGRAPH and _DRAWN_POST.search(box.classes[:400])
        if is_post or box in self.structured:
            return None
        if self.unfolds(box):
            return None
        if box.tag == "figure" and not ("embed" in box.classes and box not in self.pictured):
            return "caption"
        minor = size < self.native.within(self.place.root)
        may_be_panel = minor and (size < 2 * _SHORT or "box" in box.classes)
        if self.instructs(box, size):
            return None
        may_be_panel = may_be_panel and not _EDITORS_BLOCK.search(box.classes[:400])
        if may_be_panel and (box.tag == "article" or _PANEL.search(box.classes[:400])):
            return self.fault_of_panel(box)
        is_plain = minor and size < 2 * _SHORT and box not in self.pictured
        if is_plain and (fault := self.fault_of_plain_box(box, size)):
            return fault
        if size > _SHORT or not (minor or box.end - box.start < 3):
            return None
        titles = [line for line in self.lines[box.start : box.end] if is_linked_title(line)]
        # Many that lead to shops or sources are the items of a story that is itself a list.
        is_pick = self.count[box.path] >= 3 and titles and titles[0].box.is_heading
        if titles and not (is_pick and leaves_site(self.url, first_link(titles[0]))):
            return "teaser"
        if box in self.pictured and self.is_caption(box, size):
            return "caption"
        return "widget" if box.element.select_one("input, button, iframe, video, audio") else None


def heads_text(line: Line, layout: Layout, place: Place) -> bool:
    """Whatever its name or its words, a heading over the story's text is a subheading."""
    below = line.index + 1
    if not line.box.is_heading or below >= place.root.end or line.index == layout.headline:
        return False
    text = takewhile(place.native.__getitem__, range(below, min(below + 2, place.root.end)))
    return sum(place.prose[index] for index in text) > 2 * PARAGRAPH and not is_advert(line.text)


def _with_ancestors(boxes: list[Box]) -> set[Box]:
    found: set[Box] = set()
    for box in boxes:
        for outer in box.lineage():
            if outer in found:
                break
            found.add(outer)
    return found
