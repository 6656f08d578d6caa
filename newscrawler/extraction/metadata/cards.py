"""Authors marked up away from the headline: at the story's foot, or on a card beside it."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from newscrawler.extraction.metadata.bylines import Authors, marked_names
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.lines import Line, lines_in
from newscrawler.extraction.metadata.names import looks_like_name, split_names, unique
from newscrawler.extraction.metadata.places import Places
from newscrawler.extraction.page import Page

_MARKED = (
    "[class*=author i], [class*=byline i], [class*=autor i], [class*=auteur i], [rel~=author], "
    "a[href*='/author/'], a[href*='/authors/']"
)
# A directory of writers gives each one's number of posts.
_COUNTED = re.compile(r"[(（]\d+[)）]$")
_MOST_AUTHORS = 4


def author_cards(page: Page, places: Places) -> Iterator[tuple[Element, int]]:
    """The outermost elements that are marked as this story's author's, each with its distance."""
    taken: set[Element] = set()
    for element in page.document.select(_MARKED)[:60]:
        if element.tag in ("meta", "link", "img", "article") or not taken.isdisjoint(
            islice(element.ancestors, 8)
        ):
            continue
        if len(element) < 30 and (distance := places.distance(element)) is not None:
            taken.add(element)
            yield element, distance


def carded_authors(page: Page, places: Places) -> Iterator[Authors]:
    found: dict[int, list[str]] = {}
    for card, distance in author_cards(page, places):
        # Beside the story, a date tells the post's own card from one that presents a columnist.
        is_declared = card.matches("[rel~=author]") or card.select_one("[rel~=author]")
        if not (places.in_story(distance) or is_declared or places.dated_box(card)):
            continue
        lines = [line for line in lines_in(card)[:8] if not line.is_prose]
        # What follows the name on a card is a role or a place.
        names = _portrayed(card, lines) or next(filter(None, map(marked_names, lines)), [])
        if names and not any(_COUNTED.search(line.text) for line in lines):
            found.setdefault(distance, []).extend(filter(_is_plausible, names))
    for _, names in sorted(found.items()):
        if 0 < len(names := unique(names)) <= _MOST_AUTHORS:
            yield Candidate(names, "author's card", 2.6 if " " in names[0] else 2.2)
            return


def _portrayed(card: Element, lines: list[Line]) -> list[str]:
    """The names that stand beside the portraits which they describe."""
    described = {image.attr("alt") for image in card.select("img[alt]")[:10]}
    return [name for line in lines if line.text in described for name in split_names(line.text)]


def _is_plausible(name: str) -> bool:
    return " " not in name or looks_like_name(name)
