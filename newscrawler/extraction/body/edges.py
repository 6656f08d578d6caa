"""The story's first and last paragraphs, where they stand apart from the box that has the rest."""

from itertools import groupby, islice, takewhile

from newscrawler.extraction.body import phrases
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.locating import Place
from newscrawler.extraction.body.measures import PARAGRAPH, echo, is_italic, is_quote
from newscrawler.extraction.body.roles import FOREIGN
from newscrawler.extraction.body.scoring import HEADER_LINES, TRUST

_MOST_AFTER = 60
_PROMPT = ":has(input, button, > p + a:not([href^='#']))"


def opening(layout: Layout, place: Place, first: Line, title: str, summary: str) -> list[Line]:
    """The subtitle and the lead, between the headline and the first line of the story's box.

    `summary` is the description in the page's metadata, which is often one of the two.
    """
    headline = layout.headline
    if headline is None or not 0 < first.index - headline < 2 * HEADER_LINES:
        return []
    # Not what only follows a figure, with no box of their own around the two.
    captions = {
        it.index
        for it in layout.pictures
        if not (it.box.tag == "figure" and it.box.parent and it.box.parent.holds(headline))
        or it.box.holds(it.index)
    }
    top = layout.lines[headline].box

    def is_lead(line: Line) -> bool:
        if line.size < PARAGRAPH / 2 or line.link_share > 0.5 or line.box.tag == "li":
            return False
        if any(x.tag == "form" and not x.holds(headline) for x in islice(line.box.lineage(), 4)):
            return False
        trust = place.trusts[line.box]
        is_marked = any(
            box.role == "lead" or ("teaser" in box.classes.lower() and not box.holds(headline))
            for box in islice(line.box.lineage(), 3)
        )
        named = is_marked or (line.box.tag == "p" and line.index == headline + 1)
        # A subtitle may be short and no sentence, as a byline is, so the page must vouch for it.
        if summary.startswith(line.text[:60]):
            is_vouched = _is_in_view(line.box, headline)
        else:
            is_vouched = _is_subheading(line, top, is_marked) and trust >= TRUST["lead"]
        if is_vouched and _adds_to(title, line):
            return True
        is_own = named and _is_teaser(line.box, headline)
        if trust < TRUST["lead"] and not (is_own or _sums_up(line, headline, title)):
            return False
        if not phrases.is_whole_sentence(line.text):
            least = 2.5 if named or line.box.is_heading else 5 if line.box.tag == "p" else 100
            if line.size < least * PARAGRAPH:
                return False
        elif line.size < 2 * PARAGRAPH and not (named or _is_beside(line, place.root, first)):
            return False
        return line.index not in captions or named or line.box.tag in ("p", "h2")

    found = filter(is_lead, layout.lines[headline + 1 : first.index])
    return [x for x in found if not (phrases.is_photo_note(x.text) or _is_the_sites(x))]


def key_points(layout: Layout, place: Place, kept: list[Line]) -> list[Line]:
    """A list over the first paragraph that sums the story up, whatever its box is named.

    It is told from a list of controls or of a subscription's benefits by the story's words in it.
    """
    headline = layout.headline
    start = next((x.index for x in kept if place.native[x.index]), kept[0].index)
    if headline is None or not 0 < start - headline < 2 * HEADER_LINES:
        return []
    text = [line for line in kept if line.index >= start]
    found: list[Line] = []
    for listed, lines in groupby(layout.lines[headline + 1 : start], key=_list_of):
        points = list(lines)
        # A page's facts come in lists too, but each is marked as what it is.
        if listed is None or len(points) < 2 or len({point.box.path for point in points}) > 1:
            continue
        if not _is_in_view(points[0].box, headline):
            continue
        # Links to other stories are often on the same subject.
        if any(x.link_share > 0.5 or not 25 < x.size < 400 or _is_the_sites(x) for x in points):
            continue
        told = " ".join([line.text for line in text[:_MOST_AFTER]])
        if sum(echo(point.text, told) for point in points) > len(points) / 2:
            found += [point for point in points if point not in kept]
    return found


def _list_of(line: Line) -> Box | None:
    return next((box.parent for box in islice(line.box.lineage(), 2) if box.tag == "li"), None)


def _is_in_view(box: Box, headline: int) -> bool:
    """Not hidden, in a dialog, among comments or under a picture."""
    own = takewhile(lambda outer: not outer.holds(headline), box.lineage())
    return all(outer.role == "extra" or outer.role not in FOREIGN for outer in own)


def _sums_up(line: Line, headline: int, title: str) -> bool:
    """A paragraph on the headline's subject, though its box is named for the story's facts."""
    if line.box.tag != "p" or line.link_share or line.index > headline + 3:
        return False
    is_told = line.size > 2 * PARAGRAPH and phrases.is_whole_sentence(line.text)
    named = [box.classes for box in islice(line.box.lineage(), 2) if box.role == "extra"]
    is_among_facts = bool(named) and all("meta" in it for it in named)
    return is_told and is_among_facts and echo(title, line.text) > 0.15


def _is_subheading(line: Line, top: Box, is_marked: bool) -> bool:
    """Right under the headline, in its box. A heading over a player or a share bar has another."""
    if line.index != top.end or not (is_marked or line.box.is_heading):
        return False
    return any(box.holds(top.start) for box in islice(line.box.lineage(), 4 if is_marked else 2))


def _adds_to(title: str, line: Line) -> bool:
    """Not a link, a writer's or a section's name, or the headline once more with its kicker."""
    text = line.text
    is_name = line.size < PARAGRAPH and (text.istitle() or text.isupper())
    is_name = is_name or "：" in text[:6]  # after a label, such as the issuing office's
    return not (line.link_share or line.role in FOREIGN or is_name) and echo(text, title) < 0.6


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
    for line in layout.lines[root.end : min(article.end, place.limit, root.end + _MOST_AFTER)]:
        box, trust = line.box, place.trusts[line.box]
        is_pulled = is_quote(box) and not phrases.is_whole_sentence(line.text)
        if is_pulled or phrases.is_advert(line.text) or trust == TRUST["caption"]:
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
            and (box.parent is article or not box.parent.element.matches(_PROMPT))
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
