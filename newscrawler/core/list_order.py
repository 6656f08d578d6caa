"""Tell how a list is sorted, from its rows."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise, product

from newscrawler.core.entries import Entry

_ENOUGH_ROWS = 10


def is_oldest_first(entries: Sequence[Entry]) -> bool:
    dated = [entry for entry in entries if entry.time]
    ages: Sequence[float] = [entry.age[0] for entry in dated] or serial_numbers(entries)
    rises = [later > earlier for earlier, later in pairwise(ages) if later != earlier]
    return len(rises) >= (4 if dated else 7) and sum(rises) >= 0.85 * len(rises)


def is_newest_first(entries: Sequence[Entry]) -> bool | None:
    """By their dates, else by the numbers in their URLs. None if these do not tell."""
    ages: Sequence[float] = [entry.time for entry in entries if entry.time]
    if 2 * len(ages) < len(entries):
        ages = serial_numbers(entries)
    if len(ages) < _ENOUGH_ROWS:
        return None
    # The first allows for suggestions among the rows, the second for disorder within a day.
    if _share_in_order([-age for age in ages]) >= 0.55:
        return True
    pairs = list(product(ages[: len(ages) // 2], ages[len(ages) // 2 :]))
    return sum(upper < lower for upper, lower in pairs) < 0.15 * len(pairs)


def has_no_ages(entries: Sequence[Entry]) -> bool:
    is_dated = 2 * sum(bool(entry.time) for entry in entries) >= len(entries)
    return not (is_dated or serial_numbers(entries))


def has_been_reordered(before: Sequence[str], now: Sequence[str]) -> bool:
    """Of two readings' ids."""
    places = {each: place for place, each in enumerate(before)}
    shared = [places[each] for each in now if each in places]
    if len(shared) < _ENOUGH_ROWS:
        return False
    # A row that has moved far is not in both, but leaves a hole. So do some suggestions.
    stayed = len(shared) / (max(shared) - min(shared) + 1)
    in_order = _share_in_order(shared)
    return in_order < 0.8 or in_order * stayed < 0.6


def serial_numbers(entries: Sequence[Entry]) -> list[int]:
    """Empty where they are years, or the digits in a hash or a headline."""
    numbers = [entry.age[1] for entry in entries]
    distinct = sorted(set(numbers) - {0})
    if not distinct or len(distinct) < 0.8 * len(numbers):
        return []
    low, high = distinct[len(distinct) // 4], distinct[len(distinct) * 3 // 4]
    return numbers if high < 10 * low else []


def _share_in_order(values: Sequence[float]) -> float:
    """That of the longest subsequence that never falls."""
    ends: list[float] = []
    for value in values:
        place = bisect_right(ends, value)
        ends[place : place + 1] = [value]
    return len(ends) / len(values)
