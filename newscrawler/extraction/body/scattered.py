"""A story in many small boxes, each of which looks like a caption or a teaser by itself."""

from newscrawler.extraction.body import phrases
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.locating import Place
from newscrawler.extraction.body.measures import (
    PARAGRAPH,
    first_link,
    is_linked_title,
    leaves_site,
)

# Letters of running text, which no article element holds besides a story of a few lines.
_PLENTY = 3000


def scattered_lines(layout: Layout, place: Place, url: str) -> list[Line]:
    """All the running text in the headline's article element, if there is plenty."""
    if (headline := layout.headline) is None:
        return []
    around = layout.lines[headline].box.lineage()
    if not (article := next((box for box in around if box.tag == "article"), None)):
        return []
    foreign: set[Box | None] = set()
    for box in layout.boxes:
        if article.holds(box.start) and not box.holds(headline):
            is_teaser = box in place.cards and _leads_on(layout.lines[box.start : box.end], url)
            is_aside = box.tag in ("article", "aside", "footer", "nav")
            is_unseen = box.role in ("comments", "hidden", "overlay")
            if box.parent in foreign or is_teaser or is_aside or is_unseen:
                foreign.add(box)
    lines = [
        line
        for line in layout.lines[headline + 1 : min(article.end, place.limit)]
        if line.box not in foreign and line.link_share < 0.5 and line.size > PARAGRAPH
        if (line.box.is_heading or phrases.ends_sentence(line.text))
        and not phrases.is_notice(line.text)
    ]
    return lines if sum(place.prose[line.index] for line in lines) > _PLENTY else []


def _leads_on(lines: list[Line], url: str) -> bool:
    return any(is_linked_title(x) and not leaves_site(url, first_link(x)) for x in lines[:4])
