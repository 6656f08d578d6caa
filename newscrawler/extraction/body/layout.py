"""A page as a reader sees it: lines of text and pictures, in nested boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from turbohtml import Document, Element, Node, Text

from newscrawler.extraction.body.roles import (
    LONGEST_NAMES,
    Role,
    by_attributes,
    by_names,
    marked_elements,
)
from newscrawler.extraction.limits import check_text_length
from newscrawler.extraction.wordlists import words

_UNREAD = words(
    """head title script style template svg math iframe object embed canvas audio video map
    select datalist textarea input button rt rp noframes noembed"""
)
_INLINE = words(
    """a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr o:p
    picture q rb ruby s samp small source span strike strong sub sup time tt u var wbr"""
)
_MARKS = {"b": "strong", "strong": "strong", "i": "em", "em": "em"} | {
    tag: tag for tag in ("code", "sub", "sup")
}
_STYLING = frozenset({"a", *_MARKS})
_SKIPPABLE = frozenset({"extra", "hidden", "overlay"})
_PAGER = '[class*="pag"], [id*="pag"]'
_PAGE_NUMBERS = re.compile(r"12|23|[页頁]|[Nn]ext")
_CONTENT = "p + p, figure, blockquote"
# Letters: no paragraph is shorter than a scrap, and a list of teasers has no more for each link.
_SCRAP = 40
_TEASER = 80
_LONGEST_LINK = 4000
_HEADINGS = words("h1 h2 h3 h4 h5 h6")
_PICTURES = frozenset({"img", "amp-img"})
INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff\ue000-\uf8ff]")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


@dataclass(slots=True, eq=False)
class Style:
    """What inline markup does to a run of text."""

    href: str | None = None
    marks: tuple[str, ...] = ()
    role: Role | None = None


PLAIN = Style()


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. It holds the lines from `start` up to `end`."""

    element: Element
    tag: str
    classes: str
    role: Role | None
    parent: "Box | None"
    # Equal for boxes that are reached from the top through the same kinds of box.
    path: int
    start: int
    end: int = 0

    @property
    def is_heading(self) -> bool:
        return self.tag in _HEADINGS

    def holds(self, index: int | None) -> bool:
        return index is not None and self.start <= index < self.end

    def lineage(self) -> Iterator["Box"]:
        """This box, then those around it."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Line:
    """A paragraph, heading, list item or other text that stands by itself."""

    index: int
    box: Box
    runs: list[tuple[str, Style]]
    text: str
    # Length in Latin letters: a Chinese character says about as much as three.
    size: int
    link_share: float
    # Set when inline markup gives the whole line a role.
    role: Role | None


@dataclass(slots=True, eq=False)
class Picture:
    element: Element
    box: Box
    style: Style
    # The index of the line that follows it.
    index: int


@dataclass(slots=True)
class Layout:
    boxes: list[Box] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # The line where the headline starts, if the page shows one.
    headline: int | None = None


def lay_out(document: Document, headline: Element | None = None) -> Layout:
    """Read the page once, in document order."""
    reader = _Reader(document, headline)
    if document.root:
        reader.read(document.root)
    if reader.layout.headline == len(reader.layout.lines):  # nothing in it or after it is text
        reader.layout.headline = None
    return reader.layout


# An open element: its unread children, the box and style of its text, and whether it is that box.
_Frame = tuple[Iterator[Node], Box, Style, bool]


class _Reader:
    def __init__(self, document: Document, headline: Element | None) -> None:
        self.layout = Layout()
        self.headline = headline
        self.around_headline = {headline, *headline.ancestors} if headline else set()
        # Letters that may be looked at ahead of the walk, so that nested boxes cost no square.
        # Without a headline any box may be the story's.
        self.allowance = 500_000 if headline else -1
        self.marked = marked_elements(document)
        self.runs: list[tuple[str, Style]] = []

    def read(self, root: Element) -> None:
        top = Box(root, root.tag, "", None, None, 0, 0)
        self.layout.boxes.append(top)
        stack: list[_Frame] = [(iter(root), top, PLAIN, True)]
        runs, lines = self.runs, self.layout.lines
        while stack:
            children, box, style, closes = stack[-1]
            for node in children:
                if type(node) is Text:
                    data = node.data
                    if runs or not data.isspace():
                        runs.append((data, style))
                elif type(node) is Element and (frame := self.enter(node, box, style)):
                    stack.append(frame)
                    break
            else:
                stack.pop()
                if closes:
                    if runs:
                        self.end_line(box)
                    box.end = len(lines)

    def enter(self, element: Element, box: Box, style: Style) -> _Frame | None:
        tag = element.tag
        if tag in _UNREAD:
            return None
        layout = self.layout
        if tag in _PICTURES:
            layout.pictures.append(Picture(element, box, style, len(layout.lines)))
            return None
        # A site's own element is inline when it stands in the middle of a line.
        inline = (tag in _INLINE or (self.runs and "-" in tag)) and element != self.headline
        if self.runs and not inline:
            self.end_line(box)
        if not len(element):
            return None
        classes = element.attr("class") or ""
        role, kind = by_names(tag, classes[:LONGEST_NAMES])
        if element in self.marked:
            role = by_attributes(element, role)
        if inline:
            if role or tag in _STYLING:
                style = _restyle(style, element, tag, role)
            return iter(element), box, style, False
        if role in _SKIPPABLE and tag != "noscript" and self.can_skip(element):
            return None
        inner = Box(element, tag, classes, role, box, hash((box.path, kind)), len(layout.lines))
        layout.boxes.append(inner)
        if element == self.headline:
            layout.headline = inner.start
        return iter(element), inner, style, True

    def can_skip(self, element: Element) -> bool:
        """Menus, footers and share bars are most of a page, and need no walk to be told."""
        if self.allowance < 0 or element in self.around_headline:
            return False
        whole = element.text
        self.allowance -= len(whole) + _SCRAP
        if self.allowance < 0 or element.matches(_PAGER) or element.select_one(_PAGER):
            return False
        text = "".join(whole.split())
        links = len(element.find_all("a", limit=500))
        if _size(text) < _SCRAP:
            return not (links and _PAGE_NUMBERS.search(text)) and not element.select_one(_CONTENT)
        if links >= 3:
            return len(text) < _TEASER * links and not element.select_one("p + p, blockquote")
        return len(text) < _SCRAP * links and not element.select_one(_CONTENT)

    def end_line(self, box: Box) -> None:
        runs = [run for run in self.runs if run[1].role != "hidden"] or self.runs[:]
        self.runs.clear()
        whole = runs[0][0] if len(runs) == 1 else "".join([text for text, _ in runs])
        check_text_length(len(whole))
        text = " ".join((whole if whole.isascii() else INVISIBLE.sub("", whole)).split())
        if not text:
            return
        linked, role = 0, None
        for run, style in runs:
            if style is not PLAIN:
                length = len(text if run is whole else " ".join(run.split()))
                linked += length if style.href is not None else 0
                role = style.role if style.role and length > 0.7 * len(text) else role
        size = _size(text)
        lines = self.layout.lines
        lines.append(Line(len(lines), box, runs, text, size, min(linked / len(text), 1.0), role))


def _size(text: str) -> int:
    dense = not text.isascii() and _DENSE.search(text)
    return len(text.encode("utf-8", "replace") if dense else text)


def _restyle(style: Style, element: Element, tag: str, role: Role | None) -> Style:
    href, marks = style.href, style.marks
    if tag == "a":
        href = element.attr("href")
        href = "" if href and len(href) > _LONGEST_LINK else href
    elif (mark := _MARKS.get(tag)) and mark not in marks:
        marks = (*marks, mark)
    return Style(href, marks, role or style.role)
