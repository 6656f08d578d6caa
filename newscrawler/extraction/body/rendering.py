"""Writes a body as plain, safe HTML."""

from html import escape

import nh3

from newscrawler.extraction.body import Body
from newscrawler.extraction.body.layout import Box, Line, Picture, Style
from newscrawler.extraction.pictures import picture_url
from newscrawler.extraction.wordlists import words
from newscrawler.urls import absolute_url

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
_CLEANER = nh3.Cleaner(
    tags={*_FRAMES, *words("p h2 h3 h4 h5 h6 a img strong em code sub sup tbody")},
    attributes={"a": {"href"}, "img": {"src", "alt"}, "td": {"colspan"}, "th": {"colspan"}},
    url_schemes={"http", "https"},
    link_rel="nofollow noopener noreferrer",
)


def render(body: Body, base_url: str) -> str:
    """Each top-level block stands on a line of its own."""
    items: list[Line | Picture] = [*body.pictures, *body.lines]
    items.sort(key=lambda item: item.index)
    frames_of: dict[Box | None, tuple[Box, ...]] = {None: ()}
    if body.place:
        frames_of |= dict.fromkeys([body.place.root, *body.place.core.lineage()], ())
    shown: set[str] = set()
    out: list[str] = []
    opened: tuple[Box, ...] = ()
    for item in items:
        html = _line(item, base_url) if isinstance(item, Line) else _picture(item, base_url, shown)
        if html:
            frames = _frames(item.box, frames_of)
            out.append(_move(opened, frames, first=not out) + html)
            opened = frames
    out.append(_move(opened, (), first=True))
    return _CLEANER.clean("".join(out))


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
    shared = 0
    while shared < min(len(opened), len(wanted)) and opened[shared] is wanted[shared]:
        shared += 1
    closing = "".join(f"</{box.tag}>" for box in reversed(opened[shared:]))
    opening = "".join(f"<{box.tag}>" for box in wanted[shared:])
    return closing + ("" if shared or first else "\n") + opening


def _line(line: Line, base_url: str) -> str:
    box = line.box
    html = "".join(_run(text, style, base_url) for text, style in line.runs)
    if box.tag == "pre":
        return html.replace("\n", "&#10;")
    html = " ".join(html.split())
    if box.is_heading:
        tag = "h2" if box.tag == "h1" else box.tag
        return f"<{tag}>{html}</{tag}>"
    return f"<p>{html}</p>"


def _run(text: str, style: Style, base_url: str) -> str:
    html = escape(text, quote=False)
    if text.isspace():
        return html
    for mark in style.marks:
        html = f"<{mark}>{html}</{mark}>"
    url = style.href
    if url and not url.startswith(("http://", "https://")):
        url = absolute_url(base_url, url)
    return f'<a href="{escape(url)}">{html}</a>' if url else html


def _picture(picture: Picture, base_url: str, shown: set[str]) -> str:
    url = picture_url(picture.element, base_url)
    if not url or url in shown:
        return ""
    shown.add(url)
    alt = " ".join((picture.element.attr("alt") or "").split())
    return f'<p><img src="{escape(url)}" alt="{escape(alt)}"></p>'
