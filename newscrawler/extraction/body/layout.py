"""Reads a page's elements, in one walk, into lines and boxes."""

import re
from itertools import islice

from turbohtml import Document, Element, Text

from newscrawler.core.plain_text import INVISIBLE, tidy, width
from newscrawler.core.wordlists import words
from newscrawler.extraction.body.blocks import PLAIN, Box, Layout, Line, Picture, Style
from newscrawler.extraction.body.folds import heads_answer, is_fold, is_question
from newscrawler.extraction.body.phrases import ends_sentence
from newscrawler.extraction.body.roles import LONGEST_NAMES, MARKED, Role, by_attributes, by_names
from newscrawler.extraction.body.sheets import Sheets
from newscrawler.extraction.body.skipping import Skipper, story_section
from newscrawler.extraction.body.typography import (
    as_typed,
    counts_lines,
    formula,
    is_initial,
    is_typed_block,
    letter_of,
    mark_of,
    mark_of_classes,
    source_of_formula,
    with_initial,
    with_scripts,
)
from newscrawler.extraction.body.unseen import is_gloss, is_watermark
from newscrawler.extraction.limits import check_text_length

_UNREAD = words(
    """head title script style template svg canvas map select datalist textarea input rt rp rtc
    noframes noembed"""
)
_INLINE = words(
    """a abbr acronym b bdi bdo big button cite code data del dfn em font i ins kbd label mark nobr
    o:p picture q rb ruby s samp small source span strike strong sub sup time tt u var wbr"""
)
_MARKS = {"b": "strong", "i": "em", "strike": "s"} | {
    tag: tag for tag in ("strong", "em", "code", "sub", "sup", "s", "del")
}
_STYLING = frozenset({"a", *_MARKS})
_SKIPPABLE = frozenset({"extra", "vague", "hidden", "overlay"})
_PICTURES = frozenset({"img", "amp-img"})
_SHOWN = _PICTURES | words("video audio iframe embed object math")
_NEVER_SKIPPED = words("noscript h2 h3 h4")
_SPANS = words("span font")
_PARTS_OF_TEXT = words("td th tfoot footer figcaption")
_TAG_OF_ROLE: dict[str | None, str] = {
    "table": "table",
    "row": "tr",
    "cell": "td",
    "columnheader": "th",
    "rowheader": "th",
}
_PERMALINK = re.compile(r"\s*(?:[^\w\s]{1,6}|(?:[Pp]erma)?link)\s*")
_BESIDE_HEADING = ":is(h2, h3, h4, h5, h6)[id]:first-child + a:last-child"
_AROUND_SUBHEADING = "p + :has(> :is(h2, h3, h4):only-child):has(+ p)"
_TOGGLE = "label, [role=button], [aria-expanded], [data-toggle], [data-bs-toggle]"
_MID_SENTENCE = re.compile(r"\s*[a-zß-ÿа-я,.;)，。、\u3040-\u9fff]")
_LONGEST_LINK = 4000
# The walk recurses, so what is nested deeper is read as plain text. The parser stops near 512.
_DEEPEST = 520
# After this many letters under the headline, a box that is named as comments holds no story.
_STORY_SEEN = 1500
# A longer paragraph that a style sheet hides is one that a script shows.
_LONGEST_UNSEEN_BLOCK = 100
_COMMENT_LINES = 3


def lay_out(
    document: Document,
    headline: Element | None = None,
    *,
    story_only: bool = False,
    sheets: Sheets | None = None,
) -> Layout:
    """Read the page once, in document order.

    `story_only` passes over the rest of a page that gives its story a section of its own.
    """
    section = story_section(document, headline) if headline and story_only else None
    reader = _Reader(headline, Skipper(headline, section), sheets, story_only)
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
    reader = _Reader(None, Skipper(None, None), None, False)
    for element in elements:
        box = Box(element, element.tag, "", None, None, 0, len(reader.layout.lines))
        reader.layout.boxes.append(box)
        if element.tag in _PICTURES:
            reader.layout.pictures.append(Picture(element, box, PLAIN, box.start))
        elif element.tag == "pre":
            reader.read_typed(element, box, PLAIN)
        elif element.tag not in ("script", "style"):
            reader.read(element, box, PLAIN, 0)
        reader.end_box(box)
    return reader.layout


class _Reader:
    def __init__(
        self, headline: Element | None, skipper: Skipper, sheets: Sheets | None, story_only: bool
    ) -> None:
        self.layout = Layout()
        self.headline, self.skipper, self.story_only = headline, skipper, story_only
        self.sheets = sheets
        self.runs: list[tuple[str, Style]] = []
        # A drop cap that waits for the rest of its word.
        self.initial = ""
        self.letters_seen = 0

    def read(self, parent: Element, box: Box, style: Style, depth: int) -> None:
        """Add what an element holds, as text of this box and style."""
        runs = self.runs
        if depth > _DEEPEST:
            runs.append((parent.text, style))
            return
        on_path = self.story_only and parent in self.skipper.around_headline
        for node in parent:
            if type(node) is Text:
                data = node.data
                if runs or not data.isspace():
                    runs.append((data, style))
            elif type(node) is not Element or (tag := node.tag) in _UNREAD:
                continue
            elif tag in _SHOWN:
                self.place(node, tag, box, style)
            elif not len(node) or (on_path and self.is_beside_story(node, parent)):
                if runs and tag not in _INLINE and "-" not in tag:
                    self.end_line(box)
            elif type(opened := self.open(node, tag, box, style)) is Box:
                self.read(node, opened, style, depth + 1)
                self.end_box(opened)
            elif type(opened) is Style:
                self.read(node, box, opened, depth + 1)

    def place(self, element: Element, tag: str, box: Box, style: Style) -> None:
        layout = self.layout
        if tag == "img" and not self.runs and box.tag == "p" and is_initial(element):
            self.initial = letter_of(element)
        elif tag == "math":
            self.runs.append((formula(element), style))
        else:
            shown = layout.pictures if tag in _PICTURES else layout.players
            shown.append(Picture(element, box, style, len(layout.lines)))

    def open(self, element: Element, tag: str, box: Box, style: Style) -> Box | Style | None:
        """The box or the style that an element gives its text; None if that needs no reading."""
        runs = self.runs
        classes = element.attr("class") or ""
        role, kind = by_names(tag, classes[:LONGEST_NAMES])
        if marked := element.matches(MARKED):
            role = by_attributes(element, role)
            tag = _TAG_OF_ROLE.get(element.attr("role"), tag)
        if tag == "td" and classes and counts_lines(element):
            return None
        is_part = tag in _PARTS_OF_TEXT or (tag == "tr" and "foot" in classes)
        if role and is_part and role != "hidden" and _belongs_to(box, tag):
            role = None
        may_be_unseen = runs or (classes and tag in ("p", "div") and role not in _SKIPPABLE)
        may_be_unseen = may_be_unseen or (classes and box.tag == "p" and tag in _SPANS)
        if may_be_unseen and tag != "a" and self.is_unseen(element, classes, box):
            role = "hidden"
        # A site's own element is inline when it stands in the middle of a line.
        inline = (tag in _INLINE or (runs and "-" in tag)) and element != self.headline
        if role == "hidden" and not inline:
            if runs and _goes_on(element):  # a tooltip in the middle of a sentence
                return None
            role = None if is_fold(element) else role
        elif tag == "button" or (role == "extra" and element.matches(_TOGGLE)):
            if is_question(element):
                role, inline = None, inline and box.is_heading
            elif tag == "button" and not (runs and _is_word(element)):
                return None
        is_typed = marked and (tag == "code" or not inline) and is_typed_block(element)
        if is_typed or not inline:
            tag = "pre" if is_typed else tag
            return self.open_box(element, tag, classes, role, kind, box, style)
        if role or tag in _STYLING:
            return _restyle(style, element, tag, role, box)
        return self.open_span(element, classes, style, marked)

    def open_span(self, element: Element, classes: str, style: Style, marked: bool) -> Style | None:
        if classes == "katex" and (source := source_of_formula(element)):
            self.runs.append((source, style))
            return None
        is_named = "cap" in classes or "nitial" in classes
        if not self.runs and (is_named or marked) and is_initial(element):
            self.initial = letter_of(element)
            return None
        mark = mark_of(element, classes) if marked else mark_of_classes(classes[:LONGEST_NAMES])
        return _with_mark(style, mark) if mark else style

    def open_box(
        self,
        element: Element,
        tag: str,
        classes: str,
        role: Role | None,
        kind: int,
        outer: Box,
        style: Style,
    ) -> Box | None:
        if self.runs:
            self.end_line_before(element, outer)
        layout = self.layout
        may_skip = role in _SKIPPABLE and tag not in _NEVER_SKIPPED
        may_skip = may_skip and not (role == "vague" and element.matches(_AROUND_SUBHEADING))
        if may_skip and self.skipper.is_furniture(element, may_page=layout.headline is not None):
            return None
        box = Box(element, tag, classes, role, outer, hash((outer.path, kind)), len(layout.lines))
        layout.boxes.append(box)
        if element == self.headline:
            layout.headline, self.letters_seen = box.start, 0
        if tag == "pre":
            self.read_typed(element, box, style)
        elif role == "comments" and self.is_past_story(element):
            self.read_opening(element, box)
        else:
            return box
        self.end_box(box)
        return None

    def read_typed(self, element: Element, box: Box, style: Style) -> None:
        """Preformatted text is one block, which keeps its lines and their indents."""
        whole = as_typed(element)
        check_text_length(len(whole))
        if text := INVISIBLE.sub("", whole):
            shown = "\n".join(filter(None, text.split("\n")))
            lines = self.layout.lines
            lines.append(Line(len(lines), box, [(text, style)], shown, width(shown), 0.0, None))

    def read_opening(self, element: Element, box: Box) -> None:
        """Enough of the readers' comments to show that they are there."""
        for _, text in zip(range(_COMMENT_LINES), element.stripped_strings, strict=False):
            self.runs.append((text[:100], PLAIN))
            self.end_line(box)

    def is_past_story(self, element: Element) -> bool:
        return (
            self.story_only
            and self.layout.headline is not None
            and self.letters_seen > _STORY_SEEN
            and element.select_one("a, time") is not None
        )

    def is_beside_story(self, element: Element, parent: Element) -> bool:
        if element in self.skipper.around_headline:
            return False
        outside_section = parent in self.skipper.around_section
        if self.layout.headline is None:
            return outside_section or self.skipper.is_menu(element)
        return outside_section and not self.skipper.matters_after_section(element)

    def is_unseen(self, element: Element, classes: str, box: Box) -> bool:
        """Asked only of what stands among running text, which is little of a page."""
        runs, lines = self.runs, self.layout.lines
        # At a paragraph's start, it is what follows that makes the running text.
        opens = (
            box.tag == "p" and type(after := element.next_sibling) is Text and len(after.data) > 10
        )
        if runs or opens:
            if box.role in _SKIPPABLE or not (opens or len(runs[0][0]) + 10 * len(runs) > 20):
                return False
            if is_gloss(element, classes) or (element.tag == "font" and is_watermark(element)):
                return True
        elif not (
            lines
            and lines[-1].box.parent is box
            and lines[-1].size > 80
            and lines[-1].box.classes != classes
            and len(element.text) < _LONGEST_UNSEEN_BLOCK
        ):
            return False
        return self.sheets is not None and self.sheets.hide(
            element, classes, box if runs or opens else lines[-1].box
        )

    def end_box(self, box: Box) -> None:
        runs, lines = self.runs, self.layout.lines
        if runs:
            if len(runs[0][0]) < 3 and box.start == len(lines) and is_initial(box.element):
                self.initial = letter_of(box.element)
                runs.clear()
            else:
                self.end_line(box)
        box.end = len(lines)
        if box.role == "vague":
            box.role = None if self.is_running_text(box) else "extra"

    def is_running_text(self, box: Box) -> bool:
        """Whether a box with a name that furniture often has holds a part of a story after all."""
        lines = self.layout.lines[box.start : min(box.end, box.start + 20)]
        if not lines or self.layout.headline is None or box.start <= self.layout.headline:
            return False
        # An entry of a live blog has its time there too.
        is_heading = box.tag == "header" or len(lines) == 1
        titles = [line for line in lines if line.role != "extra"] if is_heading else []
        if titles and all(line.box.is_heading for line in titles):
            return not any(line.link_share for line in titles)
        if any(x.box.tag == "th" for x in lines[:3]) or box.element.select_one("blockquote"):
            lines = []
        told = sum(x.size for x in lines if x.link_share < 0.5 and ends_sentence(x.text))
        if lines and (
            told < max(60, 0.6 * sum(x.size for x in lines)) or lines[0].link_share > 0.8
        ):
            return False
        within = any(x.tag in ("article", "main") or x.role == "story" for x in box.lineage())
        near = (outer for outer in islice(box.lineage(), 3) if outer.tag not in ("body", "html"))
        within = within or any(outer.element in self.skipper.around_headline for outer in near)
        return within and box.element.select_one("input, button, textarea") is None

    def end_line_before(self, block: Element, box: Box) -> None:
        letter = "".join([text for text, _ in self.runs[:3]]).strip()
        is_set_apart = len(letter) == 1 and letter.isupper() and block.matches("[class] + *")
        if is_set_apart and block.text[:200].lstrip()[:1].islower():
            self.initial = letter
            self.runs.clear()
        else:
            self.end_line(box)

    def end_line(self, box: Box) -> None:
        runs = self.runs[:]
        self.runs.clear()
        if self.initial:
            runs, self.initial = with_initial(self.initial, runs), ""
        if len(runs) == 1:
            whole, style = runs[0]
            styled = style is not PLAIN
        elif styled := not {PLAIN}.issuperset([style for _, style in runs]):
            runs = [run for run in runs if run[1].role != "hidden"] or runs
            whole = with_scripts(runs)
        else:
            whole = "".join([text for text, _ in runs])
            runs = [(whole, PLAIN)]
        check_text_length(len(whole))
        if not (text := tidy(whole)):
            return
        linked, role = 0, None
        for run, style in runs if styled else ():
            if style.href is not None or style.role:
                length = len(text if run is whole else tidy(run))
                linked += length if style.href is not None else 0
                role = style.role if style.role and length > 0.7 * len(text) else role
        link_share = min(linked / len(text), 1.0) if linked else 0.0
        if box.tag == "p":
            self.letters_seen += len(text) - linked
        lines = self.layout.lines
        lines.append(Line(len(lines), box, runs, text, width(text), link_share, role))


def _belongs_to(outer: Box, tag: str) -> bool:
    """A row or cell of data is named for its place, and a quotation's foot says who speaks."""
    if tag in ("td", "th", "tr", "tfoot"):
        table = outer.element.closest("table")
        heads = table.select_one("tr") if table is not None else None
        return heads is not None and heads.select_one("th + th") is not None
    if outer.tag == "figure":
        return outer.element.matches(":has(> blockquote):not(:has(img))")
    return outer.tag == "blockquote"


def _goes_on(element: Element) -> bool:
    """Whether a sentence goes on right after an element."""
    after = element.next_sibling
    return type(after) is Text and bool(_MID_SENTENCE.match(after.data))


def _is_word(button: Element) -> bool:
    """Whether it is a word of the sentence, which explains itself when it is pressed."""
    return _goes_on(button) or button.matches("[popovertarget]:has(+ [popover])")


def _restyle(style: Style, element: Element, tag: str, role: Role | None, box: Box) -> Style | None:
    href, marks = style.href, style.marks
    if tag == "a":
        href = element.attr("href")
        href = "" if href and len(href) > _LONGEST_LINK else href
        if href and "#" in href and (box.is_heading or box.tag == "dt"):
            if _PERMALINK.fullmatch(element.text):
                return None
            # A subheading's link to itself leads nowhere.
            href = None if href.startswith("#") and (len(href) > 1 or box.tag == "dt") else href
        elif href and href[0] == "#" and _is_sign(element):
            return None
        if href and href.startswith(("#", "javascript:")) and heads_answer(element):
            href = None
    elif (mark := _MARKS.get(tag)) and mark not in marks:
        marks = (*marks, mark)
    return Style(href, marks, "extra" if role == "vague" else role or style.role)


def _is_sign(link: Element) -> bool:
    """For a link within the page: to a subheading beside it, or back from a footnote."""
    return link.matches(_BESIDE_HEADING) or link.text.lstrip().startswith("↩")


def _with_mark(style: Style, mark: str) -> Style:
    return style if mark in style.marks else Style(style.href, (*style.marks, mark), style.role)
