"""Where a picture really is, and whether it belongs to a story or only decorates the site."""

from turbohtml import Element

from newscrawler.core.css import pictures_in_style
from newscrawler.core.decoration import is_decoration, is_marked_as_decoration
from newscrawler.core.picture_sources import (
    LAZY_SRCSETS,
    largest_candidate,
    lazy_sources,
    stated_size,
)
from newscrawler.core.urls import absolute_url

SMALLEST_SIDE = 100


def picture_url(image: Element, base_url: str) -> str | None:
    """The address that a browser would end up loading; None for logos, icons and the like."""
    sources = _sources(image)
    urls = (absolute_url(base_url, source) for source in sources if source and source.strip())
    url = next((url for url in urls if url and not is_decoration(url)), None)
    if url is None or is_marked_as_decoration(image):
        return None
    return None if _is_small(image, lazy=any(sources[:-3]) or image.tag == "amp-img") else url


def loaded_url(element: Element, base_url: str) -> str | None:
    """The picture of any element: an image, a meta tag, a video's poster or a background."""
    backgrounds = pictures_in_style(element.attr("style"))
    others = (*map(element.attr, ("content", "href")), *backgrounds)
    sources = filter(None, (element.attr("poster"), *_sources(element), *others))
    return next(filter(None, (absolute_url(base_url, it) for it in sources if it.strip())), None)


def _sources(image: Element) -> list[str | None]:
    """Lazy sources first, since `src` then holds a stand-in; the last three load at once."""
    parent = image.parent
    in_picture = isinstance(parent, Element) and parent.tag == "picture"
    source = parent.select_one("source") if parent and in_picture else None
    return [
        *lazy_sources(image),
        _largest(next(filter(None, map(image.attr, LAZY_SRCSETS)), None)),
        _largest(source.attr("data-srcset")) if source else None,
        _largest(image.attr("srcset")),
        image.attr("src"),
        _largest(source.attr("srcset")) if source else None,
    ]


def _largest(srcset: str | None) -> str | None:
    candidate = largest_candidate(srcset) if srcset else None
    return candidate.url if candidate else None


def _is_small(image: Element, *, lazy: bool) -> bool:
    # A lazy picture may give only its stand-in's size, or its proportions.
    sides = [side for side in stated_size(image) if side and not (lazy and side <= 16)]
    if len(sides) == 2 and sides[0] > 5 * sides[1]:
        return True
    return bool(sides) and max(sides) <= SMALLEST_SIDE
