"""How markup says where a picture is: lazy loaders' attributes, `srcset` and stated sizes."""

import re
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

LAZY_SRCSETS = ("data-srcset", "data-lazy-srcset", "data-original-set")

_LAZY_SOURCE = re.compile(
    r"data-(?:[\w-]*-)?(?:(?:lazy|actual|orig|original|img|real)?src|original|lazy|lazyload|echo"
    r"|url|image|img|orig-file)|(?:(?:nitro-)?lazy|lay|real|orig|o|_)[_-]?src|original|zoomfile|file"
)
# As the HTML standard splits it: a URL may hold commas, and only white space ends it.
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|([^,]*+))")
_DESCRIPTOR = re.compile(r"\s*(\d{0,6}\.\d{1,6}|\d{1,6})([wx])")
_LENGTH = re.compile(r"\s*(\d{1,6})(?:\.\d+)?(?:px)?\s*")
# Asked of every picture on a page, which is too many for a CSS parser.
_STYLED_SIDE = re.compile(r"(?<![\w-])(width|height)\s*:\s*(\d{1,6})(?:\.\d+)?px")


class Candidate(NamedTuple):
    # 0 where none is stated.
    width: float
    density: float
    url: str


@lru_cache(256)
def _is_lazy_source(name: str) -> bool:
    return bool(_LAZY_SOURCE.fullmatch(name))


def lazy_sources(element: Element) -> list[str]:
    """The addresses that a script would move into `src`, without templates for them."""
    values = [element.attr(name) or "" for name in filter(_is_lazy_source, element.attrs)]
    return [value for value in values if ("/" in value or "." in value) and "{" not in value]


def largest_candidate(srcset: str | None) -> Candidate | None:
    candidates = []
    for url, descriptor in _CANDIDATE.findall(srcset or ""):
        size = _DESCRIPTOR.match(descriptor)
        stated = {size[2]: float(size[1])} if size else {}
        candidates.append(Candidate(stated.get("w", 0), stated.get("x", 1), url.rstrip(",")))
    return max(candidates, key=lambda candidate: candidate[:2], default=None)


def pixels(written: object) -> int | None:
    found = None if written is None else _LENGTH.fullmatch(str(written))
    return int(found[1]) if found else None


def stated_size(element: Element) -> tuple[int | None, int | None]:
    width, height = element.attr("width"), element.attr("height")
    if style := element.attr("style"):
        styled = dict(_STYLED_SIDE.findall(style))
        width, height = styled.get("width", width), styled.get("height", height)
    return pixels(width), pixels(height)
