"""Authors marked up away from the headline: at the story's foot, or on a card beside it."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from turbohtml import Element

from newscrawler.extraction.metadata.bylines import (
    SAYS_AUTHOR,
    Authors,
    is_personal_name,
    marked_names,
    signed_names,
)
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.credits import has_label
from newscrawler.extraction.metadata.given_names import has_given_name, has_surname
from newscrawler.extraction.metadata.lines import AUTHOR_PAGE, Line, Piece, Surroundings, lines_in
from newscrawler.extraction.metadata.names import (
    AUTHOR_LABEL,
    BY,
    looks_like_name,
    split_names,
    unique,
    without_roles,
)
from newscrawler.extraction.metadata.places import Places
from newscrawler.extraction.metadata.reporters import labelled_authors
from newscrawler.extraction.metadata.signs import is_person_icon, picture_before, tooltip
from newscrawler.extraction.page import Page

_MARKED = (
    "[class*=aut i]:is([class*=author i], [class*=autor i], [class*=auteur i]), [class*=byline i], "
    "[rel~=author], a[href*='/author']:is([href*='/author/'], [href*='/authors/'])"
)
# A directory of writers gives each one's number of posts.
_COUNTED = re.compile(r"[(（]\d+[)）]$")
_LEADS_NAME = re.compile(rf"(?i:{BY}|{AUTHOR_LABEL})\b|作者")
_WRITTEN_BY = re.compile(r"(?i:written|posted|published) by")
_ARCHIVE_OF = re.compile(
    r"(?i)(?:posts|articles|stories|beiträge|artikel|entradas) (?:by|from|von|de|par) (.{2,60})"
)
_ABOUT = re.compile(r"(?:About|Über|Sobre|Acerca de|À propos de|Over|Om)[ \t](.{4,60})")
_ONE_WORD = re.compile(r"[^\W\d_][\w.-]{1,19}")
_MAY_BE_NAME = re.compile(r"[^\W\d_]\S{1,19}|[^\W\da-z_][^\d:]{2,37}(?<= )[^\W\da-z_]\S{0,19}")
_ACCOUNT_LINK = "a:is([href*=log], [href*=sign], [href*=account], [href*=regist]):not([href*=blog])"
_LARGEST_CARD = 200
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
        is_own = places.owns(card, distance)
        if not (is_own or is_declared or places.dated_box(card)):
            continue
        lines = [line for line in lines_in(card)[:8] if not line.is_prose]
        # What follows the name on a card is a role or a place.
        names = _portrayed(card, lines) or next(filter(None, map(marked_names, lines)), [])
        names = names or _presented(lines[:2])
        if names and not any(_COUNTED.search(line.text) for line in lines):
            found.setdefault(distance, []).extend(filter(_is_plausible, names))
    for _, names in sorted(found.items()):
        if 0 < len(names := unique(names)) <= _MOST_AUTHORS:
            weight = 2.9 if has_given_name(names[0]) else 2.6 if " " in names[0] else 2.2
            yield Candidate(names, "author's card", weight)
            return
    for _, names in islice(labelled_cards(page, places), 1):
        yield Candidate(names, "author's card", 2.2)


def byline_at_foot(around: Surroundings, places: Places) -> Iterator[Authors]:
    """A "Posted by" in the few lines after the story's last paragraph, or opening a biography."""
    lines = around.onward
    last = max((index for index, line in enumerate(lines) if line.is_prose), default=len(lines))
    for line in dict.fromkeys((*around.foot, *lines[last : last + 9])):
        # A bare "by" opens sentences too, and leads to much else than a writer.
        is_sure = _WRITTEN_BY.search(line.text, 0, 80)
        if line.is_prose and not (is_sure and line.pieces[0].text == is_sure[0]):
            continue
        names = signed_names(line)
        is_byline = names and (is_sure or " " in names[0]) and not has_label(line)
        if is_byline and places.is_own(line.pieces[0].element):
            yield Candidate(names, "byline after the story", 2.6 if " " in names[0] else 2.2)
            return


def name_by_sign(around: Surroundings, places: Places) -> Iterator[Authors]:
    """Among a story's facts, a tooltip, a person's icon or a portrait stands for the word "by"."""
    head = [*takewhile(lambda it: not it.is_prose, around.below[:8]), *around.above[:4]]
    for line in chain(head, around.foot):
        for piece in () if line.is_prose else line.pieces[:8]:
            text = piece.text.strip(" ·•|,")
            if not (_MAY_BE_NAME.fullmatch(text) and _is_signed(piece, text)):
                continue
            names = without_roles(split_names(text, one_person=True))
            if names != [text] or has_label(line):
                continue
            is_head = line in head and places.distance(piece.element) is not None
            if not (is_head or places.is_own(piece.element)):
                continue
            if is_personal_name(text) or _is_known_name(text):
                yield Candidate(names, "name by a sign", 2.4)
                return
            # A site's count of its visitors has the same icon, and no date.
            if _ONE_WORD.fullmatch(text) and (is_head or places.dated_box(piece.element)):
                yield Candidate(names, "name by a sign", 1.9)
                return


def _is_signed(piece: Piece, text: str) -> bool:
    around = (piece.element, piece.element.parent)
    if any(isinstance(it, Element) and SAYS_AUTHOR.fullmatch(tooltip(it)) for it in around):
        return not SAYS_AUTHOR.fullmatch(text)
    link = piece.element.closest("a[href]")
    if link and (archive := _ARCHIVE_OF.search(tooltip(link))) and archive[1] == text:
        return True
    if piece.element.tag == "a" and AUTHOR_PAGE.search(piece.element.attr("href") or ""):
        return True
    picture = picture_before(piece.element, piece.text)
    if picture is None:
        return False
    if is_person_icon(picture):
        return not piece.element.closest(_ACCOUNT_LINK)
    portrait = picture if picture.tag == "img" else picture.select_one("img")
    # A logo or a photograph is described by the name beside it too.
    is_described = portrait is not None and portrait.attr("alt") == text
    return is_described and _is_known_name(text) and not piece.element.closest("figure")


def _is_known_name(text: str) -> bool:
    return has_given_name(text) or has_surname(text)


def labelled_cards(page: Page, places: Places) -> Iterator[tuple[Element, list[str]]]:
    """A sidebar's small box may say in words who wrote the story."""
    sides = page.document.select("aside, div[class*=side]")[:8]
    parts = (it for side in sides for it in (side, *side.children[:8]) if isinstance(it, Element))
    for box in parts:
        runs = list(islice(box.stripped_strings, 20))
        if not 0 < sum(map(len, runs)) <= _LARGEST_CARD or not any(map(_LEADS_NAME.match, runs)):
            continue
        lines = lines_in(box, even_aside=True)
        following = [it.text for it in lines[1:]] + [""]
        names = labelled_authors(lines) or [
            name for it in zip(lines, following, strict=False) for name in signed_names(*it)
        ]
        is_own = not box.select_one("li a, h2 a, h3 a, h4 a") or box.select_one("dl, time")
        if names and is_own and places.distance(box) is not None:
            yield box, names


def _presented(lines: list[Line]) -> list[str]:
    about = (_ABOUT.fullmatch(line.text) for line in lines)
    return [it[1] for it in about if it and has_given_name(it[1])]


def _portrayed(card: Element, lines: list[Line]) -> list[str]:
    """The names that stand beside the portraits which they describe."""
    described = {image.attr("alt") for image in card.select("img[alt]")[:10]}
    return [name for line in lines if line.text in described for name in split_names(line.text)]


def _is_plausible(name: str) -> bool:
    return " " not in name or looks_like_name(name)
