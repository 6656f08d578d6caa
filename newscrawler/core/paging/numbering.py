"""The page number in a URL."""

import re
from dataclasses import dataclass
from functools import lru_cache

from newscrawler.core.page_addresses import Address
from newscrawler.core.paging.fields import PAGE_WORD, is_page_field

_OFFSET_FIELD = re.compile(
    r"(?i)(?:\w{0,20}[_:])?(?:start|limitstart|offset|skip|from|begin|first)(?::int|row)?"
)
_CURSOR_FIELD = re.compile(
    r"(?i)(?:^|&)(?:updated-max|cursor|after|before|max_?id|until|next|\w*token)="
)
_NAMED_IN_PATH = re.compile(
    rf"(?i)(.*)[/_,.-](?:{PAGE_WORD}|p)[/_=:;-]?(\d{{1,6}})(?:\.\w{{2,6}}|/)?"
)
_LAST_IN_PATH = re.compile(r"(.*\D)(\d{1,5})(?:/|/index\.\w+|\.\w{2,6})?")
_EARLY_INDEX = re.compile(r"/index\d\d?\.html?$")
_SMALL_NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
_LIST_FILE = re.compile(r"(?i)(?:/(?:index|default|list|main))?(?:\.\w{2,6})?[/_,.-]*$")


@dataclass(frozen=True, slots=True)
class Numbering:
    # What is left of the URL without the number.
    stem: str
    number: int
    # Whether the URL calls it a page or an offset. A bare number may be anything, or count down.
    named: bool
    field: str = ""


@lru_cache(256)
def numbering_of(address: Address) -> Numbering | None:
    path = address.path[:500]
    fields = [pair.partition("=") for pair in address.query.split("&")]
    for fits in (is_page_field, _OFFSET_FIELD.fullmatch):
        # The longest name first: beside "page", "p" is something else.
        for name, _, value in sorted(fields, key=lambda field: -len(field[0])):
            if value.isdecimal() and len(value) < 8 and fits(name):
                # Bitrix can number its pages from the oldest.
                return Numbering(
                    _stem(path), int(value), not name.upper().startswith("PAGEN"), name
                )
    if found := _NAMED_IN_PATH.fullmatch(path):
        return Numbering(_stem(found[1]), int(found[2]), True)
    if found := _LAST_IN_PATH.fullmatch(path):
        return Numbering(_stem(found[1]), int(found[2]), False)
    return None


def list_stem(address: Address) -> str:
    """What the paths of all the pages of this one's list start with."""
    numbering, plain = numbering_of(address), _stem(address.path[:500])
    return numbering.stem if numbering and plain.startswith(numbering.stem) else plain


def _stem(path: str) -> str:
    return _LIST_FILE.sub("", path.rstrip("/_,.-"), count=1)


def step(here: Address, there: Address) -> int | None:
    """How much higher `there` is numbered, where both are numbered pages of one list."""
    start, end = numbering_of(here), numbering_of(there)
    if not start or not end or (start.stem, start.named) != (end.stem, end.named):
        return None
    if start.field and end.field and start.field != end.field:
        return None
    # In "?page=12&start=20", 12 is the section and only the offset moves.
    if start.number == end.number and _offsets(here) != _offsets(there):
        return None
    return end.number - start.number


def _offsets(address: Address) -> list[str]:
    return [it for it in address.query.split("&") if _OFFSET_FIELD.fullmatch(it.partition("=")[0])]


def is_first_page_of(here: Address, there: Address) -> bool:
    """Whether `there` is `here` without its page number."""
    start, end = numbering_of(here), numbering_of(there)
    if not start or start.stem != _stem(there.path[:500]):
        return False
    return not end or end.stem != start.stem


def is_same_list(here: Address, there: Address) -> bool:
    """Whether the URLs alone show `there` to be a page of the list at `here`."""
    if here.host != there.host:
        return False
    start, end = numbering_of(here), numbering_of(there)
    stems = {_stem(here.path[:500]), start.stem if start else None}
    if not end:
        return _stem(there.path[:500]) in stems and bool(_CURSOR_FIELD.search(there.query))
    # A folder's later pages may be files with any name: /news/ goes on at /news/list_3_2.html.
    in_folder = re.fullmatch(r"(.*)/(?:list|index)[_-]\d+", end.stem)
    return end.stem in stems or bool(in_folder and in_folder[1] in stems)


def is_following(here: Address, there: Address) -> bool:
    """Whether the URL calls `there` the page after `here`."""
    end = numbering_of(there)
    if not end or not end.named or not is_same_list(here, there):
        return False
    ahead = step(here, there)
    return end.number == 2 if ahead is None else ahead == 1


def is_early_index(address: Address) -> bool:
    """Whether it is a file such as index2.html. Lists that count down start far higher."""
    return bool(_EARLY_INDEX.search(address.path[-30:]))


def counts_on(here: Address, there: Address) -> bool:
    """Whether the two differ only in small numbers, which have risen: /1-10/all, /11-20/all."""
    if there.is_calendar or _SMALL_NUMBER.split(here.key) != _SMALL_NUMBER.split(there.key):
        return False
    before, after = ([*map(int, _SMALL_NUMBER.findall(it.key))] for it in (here, there))
    return before < after


def is_paged(address: Address) -> bool:
    """Whether the URL says that it is a later page of something."""
    numbering = numbering_of(address)
    return bool((numbering and numbering.named) or _CURSOR_FIELD.search(address.query))


def is_other_month(here: Address, there: Address) -> bool:
    return there.is_calendar and not (is_paged(there) and is_same_list(here, there))
