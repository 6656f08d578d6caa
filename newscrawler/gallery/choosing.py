"""Which of the addresses that an element offers is its picture."""

import re
from collections.abc import Iterator

from turbohtml import Element

from newscrawler.core.css import pictures_in_style, pictures_in_value
from newscrawler.core.picture_sources import (
    LAZY_SRCSETS,
    largest_candidate,
    lazy_sources,
    stated_size,
)
from newscrawler.core.visibility import is_hidden
from newscrawler.gallery.addresses import Resolver, is_worth_fetching, names_a_picture

_TRACKER_SIDE = 2
_FULL_SIZE = re.compile(
    r"data-(?:(?:full|large|big|zoom|hi-?res|high-?res)(?:[_-]?(?:size|src|url|image|img))*"
    r"|orig-file)|zoomfile"
)
_LAZY_BACKGROUND = re.compile(r"(?:data-(?:lazy-)?)?(?:bg|background)(?:-?(?:image|img|src|url))?")
_MIN_WIDTH = re.compile(r"(?:min-width\s*:|width\s*>=?)\s*(\d{1,5})")
_UNKEPT_TYPES = ("image/jxl", "image/heic", "image/heif", "image/jp2", "image/vnd.ms-photo")
_MOST_SOURCES = 50
_NO_SOURCES = ("src", "alt", "title", "id", "class", "name", "style", "onerror", "onload")


def image_choices(image: Element, resolve: Resolver) -> list[str]:
    """The largest version's URL, then up to two to fall back on. Empty for a tracker."""
    offered = [*_alternatives(image), image]
    lazy_set = _largest(offered, LAZY_SRCSETS, resolve)
    plain_set = _largest(offered, ("srcset",), resolve)
    source = resolve(image.attr("src"))
    lazy = [url for url in map(resolve, lazy_sources(image)) if url]
    # Such an attribute may also hold the address of a page.
    lazy.sort(key=lambda url: not names_a_picture(url))
    if not (lazy or lazy_set or plain_set):
        if not (source and is_worth_fetching(source)):
            lazy = _any_picture_named(image, resolve)
        elif _is_tracker(image, source):
            return []
    # Beside a lazy source, a srcset with no sizes holds the stand-in.
    sized = not lazy or any(" " in (each.attr("srcset") or "").strip() for each in offered)
    ranked = [lazy_set, plain_set if sized else None, *lazy[:1], source]
    return list(dict.fromkeys(url for url in ranked if url and is_worth_fetching(url)))[:3]


def _alternatives(image: Element) -> list[Element]:
    parent = image.parent
    if not isinstance(parent, Element) or len(parent) > 4 * _MOST_SOURCES:
        return []
    # Pages for Internet Explorer wrap the sources in a <video>, and some wrap the image.
    picture = parent if parent.tag == "picture" else parent.parent
    if not isinstance(picture, Element) or picture.tag != "picture":
        return []
    sources = picture.find_all("source", limit=_MOST_SOURCES)
    return [source for source in sources if source.attr("type") not in _UNKEPT_TYPES]


def _largest(offered: list[Element], names: tuple[str, ...], resolve: Resolver) -> str | None:
    """By stated width, then by the screen that a source is for, then by density."""
    ranks: dict[str, tuple[float, int, float]] = {}
    for element in offered:
        media = element.attr("media") or ""
        screen = int(found[1]) if (found := _MIN_WIDTH.search(media)) else -bool(media)
        for name in names:
            best = largest_candidate(element.attr(name))
            if best and (url := resolve(best.url)):
                ranks.setdefault(url, (best.width, screen, best.density))
    if ranks and names == ("srcset",) and (source := resolve(offered[-1].attr("src"))):
        ranks.setdefault(source, (0, 0, 1))
    return max(ranks, key=ranks.__getitem__, default=None)


def _any_picture_named(image: Element, resolve: Resolver) -> list[str]:
    """For an image with nothing to show: many a site has a lazy loader of its own."""
    values = (image.attr(name) for name in image.attrs if name not in _NO_SOURCES)
    urls = (resolve(best.url) for best in map(largest_candidate, values) if best)
    return [url for url in urls if url and names_a_picture(url) and is_worth_fetching(url)]


def _is_tracker(image: Element, source: str) -> bool:
    if sides := [side for side in stated_size(image) if side is not None]:
        return min(sides) <= _TRACKER_SIDE
    if not image.closest("noscript"):
        return False
    # It is there to count the visitors without scripts, if it is hidden or is of nothing.
    described = image.attr("alt") or image.attr("class") or names_a_picture(source)
    return is_hidden(image) or ("?" in source and not described)


def full_sizes(element: Element, resolve: Resolver) -> list[str]:
    """What a zoom or a lightbox would open."""
    names = (name for name in element.attrs if _FULL_SIZE.fullmatch(name))
    urls = (resolve(element.attr(name)) for name in names)
    return [url for url in urls if url and names_a_picture(url) and is_worth_fetching(url)]


def backgrounds(element: Element, resolve: Resolver) -> list[str]:
    """The pictures that an element other than an image shows, or would once a script has run."""
    urls = [resolve(written) for written in _backgrounds(element)]
    if element.tag not in ("img", "amp-img", "source", "script", "meta"):
        guesses = map(resolve, lazy_sources(element))
        urls += [url for url in guesses if url and names_a_picture(url)][:1]
    return list(dict.fromkeys(url for url in urls if url and is_worth_fetching(url)))


def _backgrounds(element: Element) -> Iterator[str]:
    for name in element.attrs:
        if name == "style":
            yield from pictures_in_style(element.attr(name))
        elif name == "data-bgset" and (best := largest_candidate(element.attr(name))):
            yield best.url
        elif name in ("poster", "data-poster") or _LAZY_BACKGROUND.fullmatch(name):
            value = element.attr(name) or ""
            if "url(" in value:
                yield from pictures_in_value(value)
            elif "(" not in value[:20] and ("/" in value or "." in value):  # not a colour
                yield value
