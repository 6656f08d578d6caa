"""A page as a reader sees it: lines of text and pictures, in nested boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from turbohtml import Document, Element, Node, Text

from newscrawler.core.plain_text import tidy, width
from newscrawler.core.wordlists import words
from newscrawler.extraction.body.roles import LONGEST_NAMES, MARKED, Role, by_attributes, by_names
from newscrawler.extraction.limits import check_text_length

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
_PAGE_LINK = re.compile(
    r"\D{0,8}\d{1,3}\W?$|.{0,20}[页頁>›»→次]"
    r"|(?:\S+ )?(?:next|continu|p[aá]g[ei]|seite|weiter|suivant|siguiente|다음|страниц|далее)",
    re.IGNORECASE,
)
_COMMENTS = '[class*="comment"], [id*="comment"]'
# A story's pager is among the first links after it.
_PAGER_REACH = 40
_CONTENT = "p + p, figure, blockquote"
# Letters: no paragraph is shorter than a scrap, and a list of teasers has no more for each link.
_SCRAP = 40
_TEASER = 80
_LONGEST_LINK = 4000
# Letters in paragraphs, from which a section around the headline is taken to hold the whole story.
_FULL_STORY = 1000
_SECTIONS = "article, main, [role=main]"
# The walk recurses, so what is nested deeper is read as plain text. The parser stops near 512.
_DEEPEST = 520
_HEADINGS = words("h1 h2 h3 h4 h5 h6")
_PICTURES = frozenset({"img", "amp-img"})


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
    size: float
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


def lay_out(
    document: Document, headline: Element | None = None, *, story_only: bool = False
) -> Layout:
    """Read the page once, in document order.

    `story_only` passes over the rest of a page that gives its story a section of its own.
    """
    section = _story_section(document, headline) if headline and story_only else None
    reader = _Reader(headline, section)
    if root := document.root:
        top = Box(root, root.tag, "", None, None, 0, 0)
        reader.layout.boxes.append(top)
        reader.read(root, top, PLAIN, 0)
        reader.end_box(top)
    if reader.layout.headline == len(reader.layout.lines):  # nothing in it or after it is text
        reader.layout.headline = None
    return reader.layout


def lay_out_parts(elements: list[Element]) -> Layout:
    """Read just these elements, one after another, and pass over nothing in them."""
    reader = _Reader(None, None)
    for element in elements:
        box = Box(element, element.tag, "", None, None, 0, len(reader.layout.lines))
        reader.layout.boxes.append(box)
        if element.tag in _PICTURES:
            reader.layout.pictures.append(Picture(element, box, PLAIN, box.start))
        elif element.tag not in ("script", "style"):
            reader.read(element, box, PLAIN, 0)
        reader.end_box(box)
    return reader.layout


def _story_section(document: Document, headline: Element) -> Element | None:
    """The article or main element that holds the headline and most of the page's paragraphs."""
    sections = (x for x in headline.ancestors if type(x) is Element and x.matches(_SECTIONS))
    enough = max(_FULL_STORY, _in_paragraphs(document) / 2)
    return next((x for x in islice(sections, 3) if _in_paragraphs(x) > enough), None)


def _in_paragraphs(node: Node) -> int:
    return sum([len(paragraph.text.strip()) for paragraph in node.select("p:not(p p)")])


class _Reader:
    def __init__(self, headline: Element | None, section: Element | None) -> None:
        self.layout = Layout()
        self.headline = headline
        self.around_headline = {headline, *headline.ancestors} if headline else set()
        self.around_section = set(section.ancestors) if section else set()
        self.links_to_try = _PAGER_REACH
        # Letters that may be looked at ahead of the walk, so that nested boxes cost no square.
        # Without a headline any box may be the story's.
        self.allowance = 500_000 if headline else -1
        self.runs: list[tuple[str, Style]] = []

    def read(self, parent: Element, box: Box, style: Style, depth: int) -> None:
        """Add what an element holds, as text of this box and style."""
        layout, lines, runs = self.layout, self.layout.lines, self.runs
        outside = parent in self.around_section
        for node in parent:
            if type(node) is Text:
                data = node.data
                if runs or not data.isspace():
                    runs.append((data, style))
                continue
            if type(node) is not Element or (tag := node.tag) in _UNREAD:
                continue
            if tag in _PICTURES:
                layout.pictures.append(Picture(node, box, style, len(lines)))
                continue
            # A site's own element is inline when it stands in the middle of a line.
            inline = (tag in _INLINE or (runs and "-" in tag)) and node != self.headline
            if runs and not inline:
                self.end_line(box)
            if not len(node) or (outside and not self.matters_outside(node)):
                continue
            if depth > _DEEPEST:
                runs.append((node.text, style))
                continue
            classes = node.attr("class") or ""
            role, kind = by_names(tag, classes[:LONGEST_NAMES])
            if node.matches(MARKED):
                role = by_attributes(node, role)
            if inline:
                restyled = _restyle(style, node, tag, role) if role or tag in _STYLING else style
                self.read(node, box, restyled, depth + 1)
            elif role not in _SKIPPABLE or tag == "noscript" or not self.can_skip(node):
                inner = Box(node, tag, classes, role, box, hash((box.path, kind)), len(lines))
                layout.boxes.append(inner)
                layout.headline = inner.start if node == self.headline else layout.headline
                self.read(node, inner, style, depth + 1)
                self.end_box(inner)

    def end_box(self, box: Box) -> None:
        if self.runs:
            self.end_line(box)
        box.end = len(self.layout.lines)

    def matters_outside(self, element: Element) -> bool:
        """Beside the story's section, only a pager is of use, and comments that it may be for."""
        if element in self.around_headline:
            return True
        if self.layout.headline is None or not self.links_to_try:
            return False
        if element.matches(_COMMENTS):
            return True
        links = [element] if element.tag == "a" else element.find_all("a", limit=self.links_to_try)
        self.links_to_try -= len(links)
        return any(_PAGE_LINK.match(next(link.stripped_strings, "")) for link in links)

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
        if width(text) < _SCRAP:
            return not (links and _PAGE_NUMBERS.search(text)) and not element.select_one(_CONTENT)
        if links >= 3:
            return len(text) < _TEASER * links and not element.select_one("p + p, blockquote")
        return len(text) < _SCRAP * links and not element.select_one(_CONTENT)

    def end_line(self, box: Box) -> None:
        runs = self.runs[:]
        self.runs.clear()
        if len(runs) == 1:
            whole = runs[0][0]
        else:
            runs = [run for run in runs if run[1].role != "hidden"] or runs
            whole = "".join([text for text, _ in runs])
        check_text_length(len(whole))
        if not (text := tidy(whole)):
            return
        linked, role = 0, None
        for run, style in runs:
            if style.href is not None or style.role:
                length = len(text if run is whole else " ".join(run.split()))
                linked += length if style.href is not None else 0
                role = style.role if style.role and length > 0.7 * len(text) else role
        link_share = min(linked / len(text), 1.0) if linked else 0.0
        lines = self.layout.lines
        lines.append(Line(len(lines), box, runs, text, width(text), link_share, role))


def _restyle(style: Style, element: Element, tag: str, role: Role | None) -> Style:
    href, marks = style.href, style.marks
    if tag == "a":
        href = element.attr("href")
        href = "" if href and len(href) > _LONGEST_LINK else href
    elif (mark := _MARKS.get(tag)) and mark not in marks:
        marks = (*marks, mark)
    return Style(href, marks, role or style.role)
