"""What the charts show. The templates draw it as SVG."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import count, pairwise

from newscrawler.monitor import formats
from newscrawler.monitor.preferences import translate as _

_HOUR, _DAY = 3600, 86400
# Each class of delay, and the seconds at which it starts.
DELAYS = {
    "Under 1 min": 0,
    "1–5 min": 60,
    "5–15 min": 300,
    "15–60 min": 900,
    "1–6 hours": _HOUR,
    "6–24 hours": 6 * _HOUR,
    "Over a day": _DAY,
}


@dataclass(frozen=True)
class Period:
    name: str
    unit: str
    bars: int
    # One bar in so many has a label on the axis.
    labelled: int

    def edges(self, now: float) -> list[int]:
        """On this machine's clock. The last bar is the one that `now` is in."""
        local, steps = datetime.fromtimestamp(now), range(1 - self.bars, 2)
        if self.unit == "hour":
            start = int(local.replace(minute=0, second=0, microsecond=0).timestamp())
            return [start + step * _HOUR for step in steps]
        if self.unit == "day":
            days = [local.date() + timedelta(step) for step in steps]
        else:
            months = (divmod(local.year * 12 + local.month - 1 + step, 12) for step in steps)
            days = [date(year, month + 1, 1) for year, month in months]
        return [int(datetime.combine(day, time.min).timestamp()) for day in days]

    def labels(self, start: datetime) -> tuple[str, str]:
        """A bar's short and full name."""
        if self.unit == "hour":
            day = formats.day(start, False)
            return f"{start:%H:%M}" if start.hour else day, f"{day} {start:%H:%M}"
        if self.unit == "day":
            return formats.day(start, False), formats.day(start)
        month = formats.month(start)
        return month, month


PERIODS = {
    "48h": Period("48 hours", "hour", 48, 6),
    "14d": Period("14 days", "day", 14, 2),
    "90d": Period("90 days", "day", 90, 14),
    "3y": Period("3 years", "month", 36, 6),
}


def fitting_period(latest: int | None, now: float) -> str:
    """Two weeks, unless nothing was published in them."""
    keys = ("14d", "90d", "3y")
    return next((key for key in keys if latest and PERIODS[key].edges(now)[0] <= latest), keys[0])


@dataclass(frozen=True)
class Bar:
    name: str
    count: int
    label: str | None = None
    # The filters that list its articles.
    since: str | None = None
    until: str | None = None


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    # The values at which lines cross it, from 0 to the top.
    ticks: range

    @property
    def total(self) -> int:
        return sum(bar.count for bar in self.bars)


def timeline(period: Period, edges: Sequence[int], counts: Sequence[int]) -> Chart:
    bars, last_labelled = [], period.bars - 1 - period.labelled // 2
    for place, (start, end) in enumerate(pairwise(edges)):
        first, last = (datetime.fromtimestamp(at).astimezone() for at in (start, end - 1))
        short, full = period.labels(first)
        step = first.hour if period.unit == "hour" else last_labelled - place
        label = None if step % period.labelled else short
        bars.append(Bar(full, counts[place], label, first.isoformat(), last.isoformat()))
    return Chart(bars, _ticks(max(counts)))


def by_day(counts: Mapping[date, int]) -> Chart:
    """Up to the last day that has any: two weeks at least, and three months at most."""
    last = max(counts)
    length = min(max((last - min(counts)).days + 1, PERIODS["14d"].bars), PERIODS["90d"].bars)
    labelled, bars = -(-length // 7), []
    for back in reversed(range(length)):
        day = datetime.combine(last - timedelta(back), time.min)
        label = formats.day(day, False) if back % labelled == labelled // 2 else None
        written = day.date().isoformat()
        bars.append(Bar(formats.day(day), counts.get(day.date(), 0), label, written, written))
    return Chart(bars, _ticks(max(bar.count for bar in bars)))


def _ticks(highest: int) -> range:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * 5 >= highest)
    return range(0, max(highest, 3) + step, step)


def delay_bars(rising: Sequence[int]) -> list[Bar]:
    ends = [*(bisect_left(rising, start) for start in DELAYS.values()), len(rising)]
    counts = (end - start for start, end in pairwise(ends))
    return list(map(Bar, map(_, DELAYS), counts))
