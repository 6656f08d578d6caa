"""Whether 08/04/2024 is in April or in August."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from typing import TYPE_CHECKING

from newscrawler.core.dates.weekdays import weekday_beside
from newscrawler.core.models import Order

if TYPE_CHECKING:
    from turbohtml import Node

_NUMERIC_DAY = re.compile(
    r"(?<![\w./-])(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d|(?<!\.)\d\d)(?![\w/]|[.-]\d)"
)
# A dateline or a list's row. These count first: a paragraph may quote someone else's order.
_LONGEST_RUN = 100


def settled_order(
    found: re.Match[str], readings: dict[Order, date], known_days: Collection[date]
) -> Order | None:
    """The one reading that is possible, falls on the weekday beside it, or is a day known."""
    if len(set(readings.values())) < 2:
        return next(iter(readings)) if len(readings) == 1 else None
    weekday = weekday_beside(found)
    fitting = [order for order, day in readings.items() if day.weekday() == weekday]
    if len(fitting) == 1:
        return fitting[0]
    near = (o for known in known_days for o, day in readings.items() if abs(day - known).days <= 1)
    return next(near, None)


def order_in(texts: Iterable[str], known_days: Collection[date] = ()) -> Order | None:
    """The order of these texts' numeric dates, if some settle it and none contradicts them."""
    orders = {
        settled_order(found, _readings(found), known_days)
        for text in texts
        for found in _NUMERIC_DAY.finditer(text)
    } - {None}
    return orders.pop() if len(orders) == 1 else None


def order_on_page(page: "Node") -> Order | None:
    short = (run for run in page.stripped_strings if len(run) <= _LONGEST_RUN)
    return order_in(short) or order_in(paragraph.text for paragraph in page.select("p:not(p p)"))


def _readings(found: re.Match[str]) -> dict[Order, date]:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    ways: dict[Order, tuple[int, int]] = {"dmy": (second, first), "mdy": (first, second)}
    readings = {}
    for order, (month, day) in ways.items():
        try:
            readings[order] = date(year if year > 99 else 2000 + year, month, day)
        except ValueError:
            continue
    return readings
