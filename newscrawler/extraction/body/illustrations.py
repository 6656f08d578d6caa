"""Which of a page's pictures stand in its story."""

from newscrawler.extraction.body.blocks import Box, Layout, Picture
from newscrawler.extraction.body.insets import CITED
from newscrawler.extraction.body.locating import Place
from newscrawler.extraction.body.measures import leaves_site

# How many lines from the headline or the text a picture outside the text may stand.
_REACH = 12
_MOST_OUTSIDE = 20
_BESIDE = ("extra", "comments", "overlay")
_FILE_TYPES = (".jp", ".png", ".webp", ".gif", ".avif")


def pictures_in_text(
    layout: Layout, insets: dict[Box | None, str | None], dropped: dict[int, str], url: str
) -> list[Picture]:
    def illustrates(picture: Picture) -> bool:
        if picture.style.role in _BESIDE or dropped.get(picture.index - 1) == "pointer":
            return False
        # A thumbnail stands by a link to its story; an advert leads to another site.
        linked = _links_to_page(picture)
        if linked and (
            dropped.get(picture.index) == "link" or leaves_site(url, picture.style.href)
        ):
            return False
        # A lazy picture has a plain copy for browsers without scripts.
        box = picture.box.parent if picture.box.tag == "noscript" else picture.box
        return insets.get(box) in (None, CITED, "caption")

    return [
        picture for picture in layout.pictures if picture.box in insets and illustrates(picture)
    ]


def pictures_above_text(layout: Layout, place: Place) -> list[Picture]:
    """Those in the box that the text shares with the headline, and in no side box."""
    headline, root = layout.headline, place.root
    shared = next((box for box in root.lineage() if box.holds(headline)), None)
    if shared is None or headline is None:
        return []
    # A picture above the headline is the story's only where the two open a box of their own.
    opens = shared.tag not in ("body", "html") and headline - shared.start <= 3
    top = shared.start if opens else headline + 1
    near = [picture for picture in layout.pictures if top <= picture.index <= root.start]
    return [
        picture
        for picture in near[:_MOST_OUTSIDE]
        if min(root.start - picture.index, picture.index - headline) < _REACH
        and not _links_to_page(picture)
        and _stands_in(picture, shared, headline, place.cards | {root})
    ]


def pictures_without_text(layout: Layout) -> list[Picture]:
    """Those right under the headline, on a page that has nothing else."""
    headline = layout.headline
    if headline is None:
        return []
    near = [picture for picture in layout.pictures if 0 < picture.index - headline <= 3]
    top = layout.boxes[0]
    return [x for x in near[:_MOST_OUTSIDE] if _stands_in(x, top, headline, set())]


def _stands_in(picture: Picture, outer: Box, headline: int, barred: set[Box]) -> bool:
    for box in picture.box.lineage():
        if box is outer:
            return box not in barred
        beside = box.role in _BESIDE and box.tag != "header" and not box.holds(headline)
        if beside or box in barred:
            break
    return False


def _links_to_page(picture: Picture) -> bool:
    """A story's own picture links at most to a larger copy."""
    href = (picture.style.href or "#").lower()
    return not href.startswith(("#", "javascript:")) and not any(x in href for x in _FILE_TYPES)
