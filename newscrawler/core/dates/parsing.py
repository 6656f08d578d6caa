"""From a short text to the moments in it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, tzinfo
from typing import NamedTuple

from newscrawler.core.dates.calendars import (
    CALENDAR_OF_LANGUAGE,
    HijriDay,
    are_near,
    has_other_year,
)
from newscrawler.core.dates.clocks import clock_beside, in_zone
from newscrawler.core.dates.days import Context, Day, OrderSource, find_days, valid_day
from newscrawler.core.dates.relative import find_day_words, find_spans
from newscrawler.core.models import Moment

# Each character is replaced by exactly one, so that positions hold for the text as written.
_PLAIN = str.maketrans("：／－．，＋‐‑\u200b\u200e\u200f\ufeff", ":/-.,+--    ")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:[\d.:Z+-]+)?|\d{8}T[\d.:Z+-]{2,}")
_DIGIT = re.compile(r"\d")
# C's and Java's way, with the year after the clock: Tue Aug 25 10:20:30 CST 2020.
_YEAR_LAST = re.compile(r"\b([A-Z][a-z]{2} \d\d?)( \d\d:\d\d:\d\d(?: [A-Z\d:+-]{3,9})?)( \d{4})\b")
_EPOCH = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_PACKED = re.compile(r"(\d{4})(\d\d)(\d\d)(?: ?(\d\d):?(\d\d):?(\d\d)?)?")
_ENCLOSING = " ,|·•/-–—:()（）[]【】"


class FoundTime(NamedTuple):
    moment: Moment
    # As written, and where it starts once the text's white space is collapsed.
    text: str
    start: int = 0
    # False where the year or the day was worked out from the present.
    absolute: bool = True
    # Whether the text itself names a zone.
    zoned: bool = False
    # False for a Hijri day that nothing has settled. It marks a dateline, but is never stored.
    is_sure: bool = True
    # For a Hijri day that is unsure, or that its own text settles: when its month began.
    month_start: date | None = None


def day_of(moment: Moment) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def find_moment(
    text: str,
    *,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    language: str | None = None,
    order: OrderSource | None = None,
) -> FoundTime | None:
    """The first time in a short text; one with a year comes before one without.

    A clock with no zone of its own takes `zone`. `now` is what "yesterday" counts from, and
    `language` tells 01/02/2024 from 02/01/2024: without it, such a day is not read. `order`
    is for publication times, and gives the order that the page or its site uses elsewhere.
    """
    if iso := _read_iso(text, zone):
        return iso
    found = find_moments(text, zone=zone, now=now, language=language, order=order)
    return min(found, key=lambda time: not time.absolute, default=None)


def find_moments(
    text: str,
    *,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    language: str | None = None,
    known_days: Collection[date] = (),
    order: OrderSource | None = None,
) -> list[FoundTime]:
    """Every time in a short text, in order. `known_days` settle a missing year or unclear order."""
    text = " ".join(text.split())
    if iso := _read_iso(text, zone):
        return [iso]
    now = in_zone(now or datetime.now(UTC), zone).replace(microsecond=0)
    context = Context(now.date(), (language or "").lower().replace("_", "-"), known_days, order)
    plain = text if text.isascii() else text.translate(_PLAIN)
    if plain.count(":") > 1:
        plain = _YEAR_LAST.sub(r"\1\3\2", plain)
    days = list(find_days(plain, context)) if _DIGIT.search(plain) or "年" in plain else []
    if len(days) == 2 and (context.language in CALENDAR_OF_LANGUAGE or has_other_year(plain)):
        days = _as_one_day(plain, days)
    if not days:
        days = list(_days_in_words(plain, context))
    found = list(_with_clocks(text, plain, days, zone, context))
    for span, ago in find_spans(plain):
        moment = in_zone(now - ago, zone)
        in_days = span.groupdict().get("days")
        written = text[span.start() : span.end()]
        found.append(FoundTime(moment.date() if in_days else moment, written, span.start(), False))
    return sorted(found, key=lambda time: time.start)


def read_stamp(
    value: str,
    *,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    language: str | None = None,
    order: OrderSource | None = None,
) -> FoundTime | None:
    """Read a field that is known to hold a time, where bare digits can be one too."""
    value = value.strip()
    if epoch := _EPOCH.fullmatch(value):
        moment = datetime.fromtimestamp(int(epoch[1]), zone or UTC)
        return FoundTime(in_zone(moment, zone), value, zoned=True)
    if packed := _PACKED.fullmatch(value):
        year, month, day, *clock = packed.groups()
        found = find_moment(f"{year}-{month}-{day} {':'.join(filter(None, clock))}", zone=zone)
        return found and found._replace(text=value)
    return find_moment(value, zone=zone, now=now, language=language, order=order)


def _read_iso(text: str, zone: tzinfo | None) -> FoundTime | None:
    if not _ISO.fullmatch(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if moment.microsecond:
        moment = moment.replace(microsecond=0)
    if not valid_day(moment.year, moment.month, moment.day):
        return None
    if len(text) == len("2024-03-05"):
        return FoundTime(moment.date(), text)
    zoned = moment.tzinfo is not None
    return FoundTime(moment if zoned else in_zone(moment, zone), text, zoned=zoned)


def _as_one_day(plain: str, days: list[Day]) -> list[Day]:
    """Of a day given in two calendars, the Gregorian one is exact."""
    exact = [day for day in days if not has_other_year(plain[day.start : day.end])]
    if len(exact) != 1 or not are_near(days[0].value, days[1].value):
        return days
    value = exact[0].value
    for other in (day.value for day in days if isinstance(day.value, HijriDay)):
        value = HijriDay.of(value, other.month_start + (value - other), is_sure=True)
    return [replace(day, value=value) for day in days]


def _days_in_words(plain: str, context: Context) -> Iterator[Day]:
    """A word such as "today" is a time only when it stands alone or has a clock."""
    alone = plain.strip(_ENCLOSING)
    for word, back in find_day_words(plain):
        # French for yesterday, but German and Dutch for here.
        if word[0].lower() == "hier" and context.language in ("de", "nl"):
            continue
        if word[0] == alone or clock_beside(plain, *word.span(), 0):
            yield Day(context.today - back, *word.span(), has_year=False)


def _with_clocks(
    text: str, plain: str, days: list[Day], zone: tzinfo | None, context: Context
) -> Iterator[FoundTime]:
    days.sort(key=lambda day: day.start)
    floor = 0
    for day, following in zip(days, [*days[1:], None], strict=False):
        clock = clock_beside(plain, day.start, day.end, floor)
        if clock and not (following and clock.end > following.start):
            start, floor = min(day.start, clock.start), max(day.end, clock.end)
            moment: Moment = clock.on(day.value, zone, context.language)
            zoned = bool(clock.zone_name) or clock.offset is not None
        else:
            start, floor, moment, zoned = day.start, day.end, day.value, False
        found = FoundTime(moment, text[start:floor].rstrip(), start, day.has_year, zoned)
        yield _as_hijri(found, day.value, zone) if isinstance(day.value, HijriDay) else found


def _as_hijri(found: FoundTime, day: HijriDay, zone: tzinfo | None) -> FoundTime:
    """A site that keeps Saudi Arabia's clock keeps its calendar, of which there is a table."""
    moment = found.moment if isinstance(found.moment, datetime) else date(*day.timetuple()[:3])
    found = found._replace(moment=moment)
    if not day.is_sure and str(zone) == "Asia/Riyadh":
        return found
    return found._replace(is_sure=day.is_sure, month_start=day.month_start)
