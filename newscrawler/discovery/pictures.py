"""The thumbnail in a list's row or a feed's summary."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from turbohtml import Element

from newscrawler.core.css import pictures_in_style, pictures_in_value
from newscrawler.core.decoration import is_decoration, is_marked_as_decoration
from newscrawler.core.picture_sources import (
    LAZY_SRCSETS,
    largest_candidate,
    lazy_sources,
    stated_size,
)
from newscrawler.core.urls import absolute_url

_BACKGROUNDS = ("data-bg", "data-background", "data-background-image", "data-src")
_SHOWING = "img, amp-img, source, [style*=url i], " + ", ".join(f"[{it}]" for it in _BACKGROUNDS)
_SMALLEST_SIDE = 40


def pictures_in(row: Element, base: str) -> Iterator[str]:
    inside = row.select(_SHOWING)[:20]
    for element in [row, *inside] if row.matches(_SHOWING) else inside:
        for written in _sources(element):
            if (url := absolute_url(base, written)) and not is_decoration(url):
                if not is_marked_as_decoration(element):
                    yield url
                break


def _sources(element: Element) -> Iterator[str]:
    if element.tag in ("script", "iframe", "video", "audio") or _is_film(element):
        return
    if element.tag in ("img", "amp-img", "source"):
        # A lazy loader's attributes come first: `src` then holds a stand-in.
        lazy = chain(lazy_sources(element), _largest(element, LAZY_SRCSETS))
        yield from _unless_tiny(element, lazy, lazy=True)
        loaded = chain([element.attr("src")], _largest(element, ["srcset"]))
        yield from _unless_tiny(element, loaded, lazy=False)
    else:
        yield from _unless_tiny(element, map(element.attr, _BACKGROUNDS), lazy=True)
    yield from pictures_in_style(element.attr("style"))


def _largest(element: Element, names: Iterable[str]) -> Iterator[str]:
    for srcset in filter(None, map(element.attr, names)):
        if candidate := largest_candidate(srcset):
            yield candidate.url


def _unless_tiny(element: Element, values: Iterable[str | None], *, lazy: bool) -> Iterator[str]:
    for value in filter(None, map(str.strip, filter(None, values))):
        if _is_tiny(element, lazy):
            return
        yield from pictures_in_value(value) if value.startswith("url(") else [value]


def _is_film(element: Element) -> bool:
    return element.tag == "source" and not element.closest("picture")


def _is_tiny(element: Element, lazy: bool) -> bool:
    # A lazy picture may carry the size of its one-pixel stand-in.
    least = 2 if lazy else 0
    return any(it is not None and least <= it < _SMALLEST_SIDE for it in stated_size(element))


def thumbnails_of(rows: list[Element], base: str) -> list[str | None]:
    """Each row's picture. One that many rows share is a badge or a stand-in."""
    pictures = [list(islice(pictures_in(row, base), 3)) for row in rows]
    counts = Counter(url for urls in pictures for url in set(urls))
    most = max(1, min(len(rows) / 3, 4))
    return [next((url for url in urls if counts[url] <= most), None) for urls in pictures]
