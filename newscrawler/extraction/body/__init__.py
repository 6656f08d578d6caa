"""Finds the story's text among everything else on a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from newscrawler.core.plain_text import tidy
from newscrawler.extraction.body.blocks import Layout, Line, Picture
from newscrawler.extraction.body.embedded import declared_markup, paragraphs, scripted_markup
from newscrawler.extraction.body.illustrations import (
    pictures_above_text,
    pictures_in_text,
    pictures_without_text,
)
from newscrawler.extraction.body.insets import find_insets
from newscrawler.extraction.body.layout import lay_out
from newscrawler.extraction.body.locating import Place, locate
from newscrawler.extraction.body.measures import echo
from newscrawler.extraction.body.media import (
    captions,
    document_links,
    has_player,
    media_addresses,
    recording,
    without_player_talk,
)
from newscrawler.extraction.body.phrases import is_credit, is_imprint, is_stamp, is_whole_sentence
from newscrawler.extraction.body.scattered import scattered_lines
from newscrawler.extraction.body.sheets import Sheets
from newscrawler.extraction.body.trimming import Trimmer
from newscrawler.extraction.limits import check_text_length, parse_within_limits
from newscrawler.extraction.page import Page

# Below this size, what the page shows may be only the stub of a story that a script fills in.
STUB = 600
DESCRIBED = "meta description"


@dataclass(slots=True)
class Body:
    lines: list[Line] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # The pictures between the headline and the text.
    lead_pictures: list[Picture] = field(default_factory=list)
    # The addresses of the video, sound or framed document that a story of few words is about.
    media: list[str] = field(default_factory=list)
    # Where on the page the text stands; None when it came from the page's data.
    place: Place | None = None
    origin: str = "the page's text"
    # Why each line that stands among the story's was left out, by its index.
    dropped: dict[int, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join([line.text for line in self.lines])

    @property
    def size(self) -> float:
        return sum([line.size for line in self.lines])


def find_body(page: Page, layout: Layout, title: str | None, authors: Sequence[str]) -> Body:
    """What the page shows, unless that is a stub and its data hold much more."""
    summary = tidy(page.meta("og:description", "description"))
    body = _read(layout, page.url, title, summary, authors)
    if body.place and body.place.trust > 0.5 and not _is_stub(body):
        return body
    for markup in (declared_markup, scripted_markup):
        carried = _read_markup(markup(page), page.url, title)
        if carried.size > 1.5 * body.size and (markup is declared_markup or _agree(body, carried)):
            carried.origin = "JSON-LD articleBody" if markup is declared_markup else "script"
            return carried
    if body.size < STUB and body.place and (lines := scattered_lines(layout, body.place, page.url)):
        shown = range(lines[0].index, lines[-1].index + 1)
        pictures = [picture for picture in layout.pictures if picture.index in shown]
        return Body(lines, pictures, origin="all the text of the article element")
    return _with_media(page, layout, body, title or "", summary) if _is_stub(body) else body


def _is_stub(body: Body) -> bool:
    """A subtitle makes no long story of the few words over a gallery or an empty frame."""
    start = body.place.root.start if body.place else 0
    return sum([line.size for line in body.lines if line.index >= start]) < STUB


def _with_media(page: Page, layout: Layout, body: Body, title: str, summary: str) -> Body:
    """A story of few words may be a video, pictures or a file. Its text is then their caption."""
    media = media_addresses(page, layout)
    plays = bool(media) or has_player(layout, title)
    lines = without_player_talk(body.lines, title) if plays else body.lines
    if all(is_stamp(x.text) or is_credit(x.text) or is_imprint(x.text) for x in lines):
        lines = []
    described = recording(page).get("description") if media else None
    summary = tidy(described) if isinstance(described, str) else summary
    said = captions(layout, title)
    text = " ".join(line.text for line in lines)
    is_menu = bool(said) and all(line.link_share for line in lines)
    if (plays or is_menu) and lines and max(echo(title, text), echo(summary, text)) < 0.15:
        # What stands around a player or a picture has nothing to do with what it shows.
        is_prose = any(is_whole_sentence(line.text) for line in lines)
        if said or echo(title, summary) > 0.15 or not is_prose:
            lines = []
    if lines:
        is_caption = all(line.box.role == "caption" for line in lines)
        pictures = body.pictures or (body.lead_pictures if is_caption else [])
        if body.place and len(said) > 1 and sum(line.size for line in said) > 2 * body.size:
            lines = sorted({*lines, *said}, key=lambda line: line.index)
            shown = range(lines[0].index, lines[-1].index + 1)
            pictures = [picture for picture in layout.pictures if picture.index in shown]
        return replace(body, lines=lines, pictures=pictures, media=media)
    pictures = [x for x in pictures_without_text(layout) if page.picture_url(x.element)]
    if lines := (said if plays or pictures else []) or document_links(layout):
        return Body(lines, pictures, media=media, origin="the caption or links under the headline")
    is_story = page.article_node or page.meta("article:published_time") or recording(page)
    if (is_story or echo(title, summary) > 0.15) and (pictures or media or layout.players):
        lines = _read_markup(paragraphs(summary), page.url, title).lines
    return Body(lines, pictures, media=media, origin=DESCRIBED)


def _agree(shown: Body, carried: Body) -> bool:
    """Scripts also carry terms of use and other stories, which must not replace a short one."""
    if not shown.lines or (shown.place and shown.place.trust < 0.5) or shown.size < 60:
        return True
    return any(line.text[:40] in carried.text for line in shown.lines[:5] if line.size > 40)


def _read_markup(markup: str, url: str, title: str | None) -> Body:
    if not markup:
        return Body()
    document = parse_within_limits(f'<div itemprop="articleBody">{markup}', url)
    body = _read(lay_out(document, sheets=Sheets(Page(document, url))), url, title, "")
    return Body(body.lines, body.pictures)


def _read(
    layout: Layout, url: str, title: str | None, summary: str, authors: Sequence[str] = ()
) -> Body:
    place = locate(layout, url, summary[:30] if len(summary) > 30 else "")
    if place is None:
        return Body()
    check_text_length(sum(len(x.text) for x in layout.lines[place.root.start : place.root.end]))
    insets = find_insets(layout, place, url)
    trimmer = Trimmer(layout, place, url, title, authors)
    lines = trimmer.run(insets, summary)
    pictures = pictures_in_text(layout, insets, trimmer.dropped, url)
    above = pictures_above_text(layout, place)
    return Body(lines, pictures, above, place=place, dropped=trimmer.dropped)
