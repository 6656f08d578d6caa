"""The thumbnail in a list's row or a feed's summary."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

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
_SMALLEST_SIDE = 40


def pictures_in(row: Element, base: str) -> Iterator[str]:
    for element in islice(row.iter_elements(include_self=True), 80):
        urls = (absolute_url(base, written) for written in _sources(element))
        url = next((url for url in urls if url and not is_decoration(url)), None)
        if url and not is_marked_as_decoration(element):
            yield url


def _sources(element: Element) -> Iterator[str]:
    if element.tag in ("script", "iframe", "video", "audio") or _is_film(element):
        return
    if element.tag in ("img", "amp-img", "source"):
        largest = (largest_candidate(element.attr(name)) for name in (*LAZY_SRCSETS, "srcset"))
        *lazy_sets, srcset = (candidate.url if candidate else None for candidate in largest)
        lazy, loaded = [*lazy_sources(element), *lazy_sets], [element.attr("src"), srcset]
    else:
        lazy, loaded = [element.attr(name) for name in _BACKGROUNDS], []
    # A lazy loader's attributes come first: `src` then holds a stand-in.
    for values, is_lazy in ((lazy, True), (loaded, False)):
        written = [value.strip() for value in values if value and not value.isspace()]
        if written and not _is_tiny(element, lazy=is_lazy):
            for value in written:
                yield from pictures_in_value(value) if value.startswith("url(") else [value]
    yield from pictures_in_style(element.attr("style"))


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
