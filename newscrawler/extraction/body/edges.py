"""The story's first and last paragraphs, where they stand apart from the box that has the rest."""

from itertools import islice

from newscrawler.extraction.body import phrases
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.locating import Place
from newscrawler.extraction.body.measures import PARAGRAPH, is_italic
from newscrawler.extraction.body.scoring import HEADER_LINES, TRUST

_MOST_AFTER = 60


def opening(layout: Layout, place: Place, first: Line) -> list[Line]:
    """The lead: running text between the headline and the first line of the story's box."""
    headline = layout.headline
    if headline is None or not 0 < first.index - headline < 2 * HEADER_LINES:
        return []
    captions = {picture.index for picture in layout.pictures}

    def is_lead(line: Line) -> bool:
        if line.size < PARAGRAPH / 2 or line.link_share > 0.5 or line.box.tag == "li":
            return False
        named = (line.box.tag == "p" and line.index == headline + 1) or any(
            box.role == "lead" or ("teaser" in box.classes.lower() and not box.holds(headline))
            for box in islice(line.box.lineage(), 3)
        )
        if place.trusts[line.box] < TRUST["lead"] and not (
            named and _is_teaser(line.box, headline)
        ):
            return False
        if not phrases.is_whole_sentence(line.text):
            least = 2.5 if named or line.box.is_heading else 5 if line.box.tag == "p" else 100
            if line.size < least * PARAGRAPH:
                return False
        elif line.size < 2 * PARAGRAPH and not (named or _is_beside(line, place.root, first)):
            return False
        under_picture = line.index in captions and not named and line.box.tag not in ("p", "h2")
        return not (under_picture or phrases.is_photo_note(line.text) or _is_the_sites(line))

    return [line for line in layout.lines[headline + 1 : first.index] if is_lead(line)]


def ending(layout: Layout, place: Place, last: Line) -> list[Line]:
    """Paragraphs that go on after an advert or a picture, within the story's own article."""
    root = place.root
    shared = [box for box in root.lineage() if box.holds(layout.headline)]
    article = next((box for box in shared if box.tag in ("article", "main")), None)
    article = article or next(iter(shared), None)
    if article is None or article.tag in ("body", "html") or root.end - last.index > 3:
        return []
    pictured = {picture.box for picture in layout.pictures}
    found: list[Line] = []
    waiting: list[Line] = []
    for line in layout.lines[root.end : min(article.end, root.end + _MOST_AFTER)]:
        box, trust = line.box, place.trusts[line.box]
        if phrases.is_advert(line.text) or trust == TRUST["caption"]:
            continue
        if trust < place.trust or line.link_share > 0.4 or _is_the_sites(line) or is_italic(line):
            break
        if phrases.addresses_reader(line.text) or phrases.is_label(line.text):
            break
        if (box.tag in ("h2", "h3") and not waiting) or (box.tag == "li" and waiting):
            waiting.append(line)
        elif _is_code_of(place.core, box) or (
            (box.tag in ("p", "div", "blockquote") or not box.classes)
            and (
                line.size > 1.5 * PARAGRAPH
                or found
                or (box.path == last.box.path and box.tag == "p")
                or _is_beside(line, root, last)
                or box.tag == "blockquote"
            )
            and phrases.is_whole_sentence(line.text)
            and box.parent
            and box.parent not in pictured
            and (box.parent is article or not box.parent.element.select_one("input, button"))
        ):
            found += [*waiting, line]
            waiting = []
        else:
            break
    return found


def _is_code_of(core: Box, box: Box) -> bool:
    """Preformatted text in a box that is set like the story's own."""
    return box.tag == "pre" and box.parent is not None and box.parent.path == core.path


def _is_the_sites(line: Line) -> bool:
    text = line.text
    return (
        phrases.is_notice(text)
        or phrases.is_stamp(text)
        or phrases.is_pointer(text)
        or phrases.is_disclaimer(text)
    )


def _is_beside(line: Line, root: Box, other: Line) -> bool:
    """Whether a short line is a paragraph that stands next to the story's box."""
    is_paragraph = line.box.tag == "p" or abs(line.index - other.index) == 1
    return is_paragraph and not line.link_share and root.parent in (line.box.parent, line.box)


def _is_teaser(box: Box, headline: int) -> bool:
    """The story's own teaser stands with its headline, in no side box."""
    for outer in box.lineage():
        if outer.holds(headline):
            break
        if outer.role not in (None, "lead", "story") and "teaser" not in outer.classes.lower():
            return False
    return True
