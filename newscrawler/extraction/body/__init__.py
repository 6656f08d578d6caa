"""Finds the story's text among everything else on a page."""

from dataclasses import dataclass, field

from newscrawler.extraction.body.embedded import declared_markup, paragraphs, scripted_markup
from newscrawler.extraction.body.insets import find_insets
from newscrawler.extraction.body.layout import Box, Layout, Line, Picture, lay_out
from newscrawler.extraction.body.locating import Place, locate
from newscrawler.extraction.body.trimming import Trimmer
from newscrawler.extraction.limits import parse_within_limits
from newscrawler.extraction.page import Page

# Below this size, what the page shows may be only the stub of a story that a script fills in.
_STUB = 600
# How many lines above the story's box its lead picture may stand.
_PICTURE_REACH = 12


@dataclass(slots=True)
class Body:
    lines: list[Line] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # The pictures between the headline and the text.
    lead_pictures: list[Picture] = field(default_factory=list)
    # Where on the page the text stands; None when it came from the page's data.
    place: Place | None = None
    # Why each other line in that place was left out.
    dropped: dict[int, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def size(self) -> int:
        return sum(line.size for line in self.lines)


def find_body(page: Page, layout: Layout, title: str | None) -> Body:
    """What the page shows, unless that is a stub and its data hold much more."""
    summary = " ".join((page.meta("og:description", "description") or "").split())
    body = _read(layout, page.url, title, summary[:30] if len(summary) > 30 else "")
    if body.size >= _STUB and body.place and body.place.trust > 0.5:
        return body
    for markup in (declared_markup, scripted_markup):
        carried = _read_markup(markup(page), page.url, title)
        if carried.size > 1.5 * body.size and (markup is declared_markup or _agree(body, carried)):
            return carried
    if not body.lines and page.article_node and page.document.select_one("video, audio, iframe"):
        return _read_markup(paragraphs(summary), page.url, title)
    return body


def _agree(shown: Body, carried: Body) -> bool:
    """Scripts also carry terms of use and other stories, which must not replace a short one."""
    if not shown.lines or (shown.place and shown.place.trust < 0.5) or shown.size < 60:
        return True
    return any(line.text[:40] in carried.text for line in shown.lines[:5] if line.size > 40)


def _read_markup(markup: str, url: str, title: str | None) -> Body:
    if not markup:
        return Body()
    document = parse_within_limits(f'<div itemprop="articleBody">{markup}', url)
    body = _read(lay_out(document), url, title, "")
    return Body(body.lines, body.pictures)


def _read(layout: Layout, url: str, title: str | None, opening: str) -> Body:
    place = locate(layout, opening)
    if place is None or _is_furniture(place, layout):
        return Body()
    insets = find_insets(layout, place)
    trimmer = Trimmer(layout, place, url, title)
    lines = trimmer.run(insets)
    pictures = [
        picture
        for picture in layout.pictures
        if picture.box in insets and _illustrates(picture, place, insets, trimmer.dropped)
    ]
    return Body(lines, pictures, _lead_pictures(layout, place), place, trimmer.dropped)


def _is_furniture(place: Place, layout: Layout) -> bool:
    """Whether the best text on the page is still only its footer, comments or a dialog."""
    size = sum(place.prose[place.root.start : place.root.end])
    for box in place.core.lineage():
        if box.tag == "body" or box.holds(layout.headline):
            break
        names = f"{box.tag} {box.classes} {box.element.attr('id')}".lower()
        if box.role in ("comments", "overlay") or (box.role == "extra" and "foot" in names):
            return layout.headline is not None or size < 3 * _STUB
    return False


def _illustrates(
    picture: Picture, place: Place, insets: dict[Box | None, str | None], dropped: dict[int, str]
) -> bool:
    if picture.style.role in ("extra", "comments") or dropped.get(picture.index - 1) == "pointer":
        return False
    return insets[picture.box] in (None, "caption") or _is_fallback(picture, insets)


def _is_fallback(picture: Picture, insets: dict[Box | None, str | None]) -> bool:
    """The copy of a lazy picture that is kept for browsers without scripts."""
    return picture.box.tag == "noscript" and insets.get(picture.box.parent) in (None, "caption")


def _lead_pictures(layout: Layout, place: Place) -> list[Picture]:
    """Those above the text, in the box that it shares with the headline, and in no side box."""
    headline, root = layout.headline, place.root
    shared = next((box for box in root.lineage() if box.holds(headline)), None)
    if shared is None or headline is None:
        return []
    top = (
        headline + 1
        if shared.tag in ("body", "html") or headline - shared.start > 3
        else shared.start
    )
    spine = set(root.lineage())

    def is_lead(picture: Picture) -> bool:
        for box in picture.box.lineage():
            if box in spine:
                return box.start >= shared.start and box.end <= shared.end and box is not root
            beside = box.role in ("extra", "comments", "overlay") and box.tag != "header"
            if (beside or box in place.cards) and not box.holds(headline):
                break
        return False

    near = [picture for picture in layout.pictures if top <= picture.index <= root.start]
    return [
        picture
        for picture in near[:20]
        if min(root.start - picture.index, picture.index - headline) < _PICTURE_REACH
        and not _links_to_page(picture)
        and is_lead(picture)
    ]


def _links_to_page(picture: Picture) -> bool:
    """A thumbnail or an advert leads to another page; a story's picture at most to a larger copy."""
    href = (picture.style.href or "#").lower()
    return not href.startswith(("#", "javascript:")) and not any(
        extension in href for extension in (".jp", ".png", ".webp", ".gif", ".avif")
    )
