"""Versions in Maven's own order, as its Version Order Specification has it."""

import re
from collections.abc import Iterable
from functools import cmp_to_key
from itertools import zip_longest
from typing import Any

# A number, a qualifier, or all that follows a hyphen.
Item = int | str | list["Item"]

_TOKEN = re.compile(r"[.-]|[0-9]+|[^0-9.-]+")
_RANGE = re.compile(r"([\[(])([^][()]*)([])])")
_QUALIFIERS = ("alpha", "beta", "milestone", "rc", "snapshot", "", "sp")
_ALIASES = {"ga": "", "final": "", "release": "", "cr": "rc"}
# Only with a number right behind them.
_INITIALS = {"a": "alpha", "b": "beta", "m": "milestone"}
# A version is part of a file's name.
_LONGEST = 255


def _parse(version: str) -> list[Item]:
    levels: list[list[Item]] = [[]]
    tokens = _TOKEN.findall(version.lower()[:_LONGEST])
    for before, token, after in zip([".", *tokens], tokens, [*tokens[1:], ""], strict=False):
        follows_separator = before in ".-"
        if token in ".-":
            levels[-1] += [0] * follows_separator
            levels += [[]] * (token == "-")
            continue
        is_number, is_numbered = token[0] in "0123456789", after not in ("", ".", "-")
        # A change between letters and digits is as good as a hyphen; so is a dot before a last
        # or numbered qualifier.
        if not follows_separator or (not is_number and levels[-1] and (is_numbered or not after)):
            levels.append([])
        word = _INITIALS.get(token, token) if is_numbered else token
        levels[-1].append(int(token) if is_number else _ALIASES.get(word, word))
    rest: list[Item] = []
    for level in reversed(levels):
        while level and not level[-1]:
            level.pop()
        rest = [*level, rest] if rest else level
    return rest


def _rank(item: Item | None) -> tuple[int, int, str]:
    """Qualifiers come before what follows a hyphen, and that before numbers."""
    if isinstance(item, str):
        known = item in _QUALIFIERS
        return (0, _QUALIFIERS.index(item), "") if known else (0, len(_QUALIFIERS), item)
    return (2, item, "") if isinstance(item, int) else (1, 0, "")


def _compare(one: Item | None, other: Item | None) -> int:
    """What is missing counts as the empty value of the other's kind."""
    one = type(other)() if one is None else one
    other = type(one)() if other is None else other
    if isinstance(one, list) and isinstance(other, list):
        return next(filter(None, (_compare(*pair) for pair in zip_longest(one, other))), 0)
    first, second = _rank(one), _rank(other)
    return (first > second) - (first < second)


_ORDER = cmp_to_key(_compare)


def version_key(version: str) -> Any:
    return _ORDER(_parse(version))


def highest_in(ranges: str, versions: Iterable[str]) -> str | None:
    """`ranges` is such as `[1.0,2.0)` or `(,1.0],[1.2]`."""

    def is_within(version: str, opening: str, bounds: str, closing: str) -> bool:
        key, low, high = version_key(version), bounds.partition(",")[0], bounds.rpartition(",")[2]
        is_above = not low or key > version_key(low) or (opening == "[" and key == version_key(low))
        is_below = (
            not high or key < version_key(high) or (closing == "]" and key == version_key(high))
        )
        return is_above and is_below

    found = _RANGE.findall(ranges.replace(" ", ""))
    fitting = (each for each in versions if any(is_within(each, *it) for it in found))
    return max(fitting, key=version_key, default=None)
