"""A page as a reader sees it: lines of text and pictures, in nested boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from newscrawler.extraction.body.roles import Role, role_of, words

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
_HEADINGS = words("h1 h2 h3 h4 h5 h6")
_PICTURES = frozenset({"img", "amp-img"})
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff\ue000-\uf8ff]")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


class Style(NamedTuple):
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


def text_size(text: str) -> int:
    if text.isascii() or not _DENSE.search(text):
        return len(text)
    return len(text.encode("utf-8", "replace"))


def lay_out(document: Document, headline: Element | None = None) -> Layout:
    """Read the page once, in document order."""
    reader = _Reader(headline)
    if document.root:
        reader.read(document.root)
    return reader.layout


class _Reader:
    def __init__(self, headline: Element | None) -> None:
        self.layout = Layout()
        self.headline = headline
        self.runs: list[tuple[str, Style]] = []

    def read(self, root: Element) -> None:
        top = Box(root, root.tag, "", None, None, 0, 0)
        self.layout.boxes.append(top)
        stack: list[tuple[Iterator[Node], Box, Style, bool]] = [(iter(root), top, PLAIN, True)]
        runs = self.runs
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
                    box.end = len(self.layout.lines)

    def enter(
        self, element: Element, box: Box, style: Style
    ) -> tuple[Iterator[Node], Box, Style, bool] | None:
        tag = element.tag
        if tag in _UNREAD:
            return None
        if tag in _PICTURES:
            self.layout.pictures.append(Picture(element, box, style, len(self.layout.lines)))
            return None
        if tag == "br" or tag == "hr":
            self.end_line(box)
            return None
        if not len(element):
            return None
        classes = element.attr("class") or ""
        role = role_of(element, tag, classes)
        if tag in _INLINE and element != self.headline:
            return iter(element), box, _restyle(style, element, tag, role), False
        if self.runs:
            self.end_line(box)
        path = hash((box.path, tag, "" if tag == "p" else _kind(classes)))
        inner = Box(element, tag, classes, role, box, path, len(self.layout.lines))
        self.layout.boxes.append(inner)
        if element == self.headline:
            self.layout.headline = inner.start
        return iter(element), inner, style, True

    def end_line(self, box: Box) -> None:
        runs = self.runs[:]
        self.runs.clear()
        whole = "".join([text for text, _ in runs])
        text = " ".join((whole if whole.isascii() else _INVISIBLE.sub("", whole)).split())
        if not text:
            return
        linked, role = 0, None
        for run, style in runs:
            if style is not PLAIN:
                length = len(" ".join(run.split()))
                linked += length if style.href is not None else 0
                role = style.role if style.role and length > 0.7 * len(text) else role
        lines = self.layout.lines
        share = min(linked / len(text), 1.0)
        lines.append(Line(len(lines), box, runs, text, text_size(text), share, role))


def _kind(classes: str) -> str:
    """The first class without its number: later ones tend to mark the first, last or nth."""
    return classes.lstrip().partition(" ")[0].rstrip("0123456789")


def _restyle(style: Style, element: Element, tag: str, role: Role | None) -> Style:
    href, marks = style.href, style.marks
    if tag == "a":
        href = element.attr("href")
    elif (mark := _MARKS.get(tag)) and mark not in marks:
        marks = (*marks, mark)
    elif not role:
        return style
    return Style(href, marks, role or style.role)
