"""Writes a body as plain, safe HTML."""

import re
from html import escape
from itertools import takewhile

from turbohtml import Element
from turbohtml.clean import Policy, Sanitizer

from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import absolute_url
from newscrawler.core.wordlists import words
from newscrawler.extraction.body import Body
from newscrawler.extraction.body.blocks import PLAIN, Box, Line, Picture, Style
from newscrawler.extraction.body.typography import mark_of
from newscrawler.extraction.limits import LONGEST_BODY
from newscrawler.extraction.page import Page

_FRAMES = words("ul ol li dl dt dd blockquote table tr td th pre")
# The frame that each of these needs around it; a page's own layout table is no part of the story.
_NEEDS = {
    "li": ("ul", "ol"),
    "dt": ("dl",),
    "dd": ("dl",),
    "tr": ("table",),
    "td": ("tr",),
    "th": ("tr",),
}
_DEEPEST_FRAMES = 12
_SHOWN_CELL = ":is(td, th, ol > li:empty):not([hidden], [style*=none])"
# Without these, figures stand under the wrong headings and items get the wrong numbers.
_COUNTS = {
    "td": ("colspan", "rowspan"),
    "th": ("colspan", "rowspan"),
    "ol": ("start", "type", "reversed"),
    "li": ("value",),
}
_COUNT = re.compile(r"-?[0-9]{1,6}|[aAiI]|reversed|")
_SANITIZER = Sanitizer(
    Policy(
        tags=_FRAMES | words("p h2 h3 h4 h5 h6 a br img strong em code sub sup s del tbody"),
        attributes={"a": words("href"), "img": words("src alt")}
        | {tag: frozenset(names) for tag, names in _COUNTS.items()},
        url_schemes=words("http https"),
        allow_relative_urls=False,
        add_link_rel=words("nofollow noopener noreferrer"),
    )
)


def render(body: Body, page: Page) -> str:
    """Each top-level block starts a line, as each paragraph does in the plain text."""
    items: list[Line | Picture] = [*body.pictures, *body.lines]
    items.sort(key=lambda item: item.index)
    frames_of: dict[Box | None, tuple[Box, ...]] = {None: ()}
    if body.place:
        frames_of |= dict.fromkeys([body.place.root, *body.place.core.lineage()], ())
    writer = _Writer(page)
    out: list[str] = []
    opened: tuple[Box, ...] = ()
    for item in items:
        html = writer.line(item) if isinstance(item, Line) else writer.picture(item)
        if html:
            frames = _frames(item.box, frames_of)
            out.append(_move(opened, frames, first=not out) + html)
            opened = frames
    out.append(_move(opened, (), first=True))
    for url in map(escape, body.media):
        out.append(("\n" if any(out) else "") + f'<p><a href="{url}">{url}</a></p>')
    return _SANITIZER.sanitize("".join(out))


def _frames(box: Box, known: dict[Box | None, tuple[Box, ...]]) -> tuple[Box, ...]:
    """The lists, quotes and tables that are open around a box."""
    unknown = []
    outer: Box | None = box
    while outer and outer not in known:
        unknown.append(outer)
        outer = outer.parent
    frames = known[outer]
    for inner in reversed(unknown):
        fits = inner.tag not in _NEEDS or (frames and frames[-1].tag in _NEEDS[inner.tag])
        if inner.tag in _FRAMES and fits and len(frames) < _DEEPEST_FRAMES:
            frames = (*frames, inner)
        known[inner] = frames
    return frames


def _move(opened: tuple[Box, ...], wanted: tuple[Box, ...], *, first: bool) -> str:
    if not (opened or wanted):
        return "" if first else "\n"
    shared = 0
    while shared < min(len(opened), len(wanted)) and opened[shared] is wanted[shared]:
        shared += 1
    closing = ""
    for at in range(len(opened) - 1, shared - 1, -1):
        # The next cell of the same row fills the gap before it itself.
        goes_on = at == shared and at < len(wanted)
        gap = "" if goes_on else _empty_cells(opened[at], None)
        closing += f"</{opened[at].tag}>{gap}"
    before = opened[shared] if shared < len(opened) else None
    opening = ""
    for box in wanted[shared:]:
        opening += _empty_cells(before, box) + _start_tag(box.tag, box.element)
        before = None
    return closing + ("" if shared or first else "\n") + opening


def _start_tag(tag: str, element: Element) -> str:
    if tag not in _COUNTS:
        return f"<{tag}>"
    values = ((name, element.attr(name)) for name in _COUNTS[tag])
    stated = ((name, value.strip()) for name, value in values if value is not None)
    kept = "".join(f' {name}="{value}"' for name, value in stated if _COUNT.fullmatch(value))
    return f"<{tag}{kept}>"


def _empty_cells(after: Box | None, before: Box | None) -> str:
    """Those without text keep the others in their columns, as empty items do their numbers."""
    cell = before or after
    if cell is None or not (cell.tag in ("td", "th") or (cell.tag == "li" and before)):
        return ""
    stop = after.element if after and before else None
    siblings = cell.element.previous_siblings if before else cell.element.next_siblings
    between = takewhile(lambda node: node != stop, siblings)
    cells = [x for x in between if isinstance(x, Element) and x.matches(_SHOWN_CELL)]
    return "".join(f"{_start_tag(x.tag, x)}</{x.tag}>" for x in (cells[::-1] if before else cells))


class _Writer:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.shown: set[str] = set()
        # Characters left for addresses: one long base or link, repeated, must not fill the memory.
        self.allowance = LONGEST_BODY

    def line(self, line: Line) -> str:
        box = line.box
        if box.tag == "pre":
            return escape(line.runs[0][0], quote=False).replace("\n", "<br>")
        if len(line.runs) == 1 and line.runs[0][1] is PLAIN:
            html = escape(line.text, quote=False)
        else:
            html = tidy("".join([self.run(text, style) for text, style in line.runs]))
        if box.tag in ("p", "li", "td") and mark_of(box.element, box.classes) == "s":
            html = f"<s>{html}</s>"
        tag = "p" if not box.is_heading else "h2" if box.tag == "h1" else box.tag
        return f"<{tag}>{html}</{tag}>"

    def run(self, text: str, style: Style) -> str:
        html = escape(text, quote=False)
        if style is PLAIN or text.isspace():
            return html
        for mark in style.marks:
            html = f"<{mark}>{html}</{mark}>"
        url = style.href if self.allowance > 0 else None
        if url and not url.startswith(("http://", "https://")):
            url = absolute_url(self.page.base_url, url)
        self.allowance -= len(url or "")
        return f'<a href="{escape(url)}">{html}</a>' if url else html

    def picture(self, picture: Picture) -> str:
        url = self.page.picture_url(picture.element) if self.allowance > 0 else None
        self.allowance -= len(url or self.page.base_url)
        if not url or url in self.shown:
            return ""
        self.shown.add(url)
        alt = tidy((picture.element.attr("alt") or "")[:1000])
        return f'<p><img src="{escape(url)}" alt="{escape(alt)}"></p>'
