"""The time of day, and its zone, written beside a day."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from newscrawler.core.dates.labels import UPDATED

_HOURS_EAST = {
    name: hours
    for hours, names in {
        -10: "HST",
        -9: "AKST",
        -8: "PST AKDT",
        -7: "MST PDT",
        -6: "CST MDT",
        -5: "EST CDT",
        -4: "EDT",
        -3: "BRT ART ADT",
        0: "Z UT UTC GMT WET",
        1: "CET MEZ BST WEST WAT",
        2: "CEST MESZ EET SAST CAT",
        3: "EEST MSK МСК мск EAT TSİ",
        5: "PKT",
        5.5: "IST",
        7: "WIB ICT",
        8: "HKT SGT MYT PHT AWST WITA",
        9: "JST KST WIT",
        9.5: "ACST",
        10: "AEST",
        10.5: "ACDT",
        11: "AEDT",
        12: "NZST",
        13: "NZDT",
    }.items()
    for name in names.split()
}
_LOCAL_HOURS_EAST = {("CST", "zh"): 8, ("IST", "he"): 2, ("BST", "bn"): 6}
_US_ZONES = {"ET": "New_York", "CT": "Chicago", "MT": "Denver", "PT": "Los_Angeles"}
_SPELT_OUT = r"(?:Eastern|Central|Mountain|Pacific)\ (?:Daylight\ |Standard\ )?Time"

_MORNING = "上午|早上|凌晨|清晨|午前|오전"
_AFTERNOON = "下午|中午|晚上|傍晚|晚間|午後|오후"
_CLOCK = rf"""
    (?:(?:(?P<morning>{_MORNING})|(?P<afternoon>{_AFTERNOON}))\ ?)?
    (?P<hour>\d\d?)
    (?: (?P<mark>:\ ?|\.|\ ?[hu时時点點시]\ ?|\ :\ )(?P<minute>\d\d)(?!\d)
        (?:(?:[:.]|[分분]\ ?(?=\d\d[秒초]))(?P<second>\d\d)(?:[.,]\d{{1,9}})?(?!\d))?[分분秒초]?
      | (?=\ ?[ap]\.?m\b) )
    (?:\ ?(?:(?P<am>[aA]\.?\ ?[mM]\b\.?|ص\b|صباح\w*|π\.?μ\.?|SA\b)
           |(?P<pm>[pP]\.?\ ?[mM]\b\.?|م\b|مساء\w*|μ\.?μ\.?|CH\b))|\ Uhr)?
    (?:,?\ ?\(?(?P<zone>{"|".join([*_HOURS_EAST, *_US_ZONES, _SPELT_OUT])})(?![^\W\d]))?
    (?:(?P<space>\ )?(?P<sign>[-+−])(?(zone)\ ?)(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d:]))?
    (?(zone)\)?)
"""
_MARKS = r"[ ,،|·•/@.()（）\[\]–—-]"
# These two are slow to compile and often not needed, so they are left to the cache of `re`.
_AFTER_DAY = (
    rf"(?x)(?P<gap>{_MARKS}{{0,4}}(?:(?:[^\W\d]{{1,10}}?|ที่|में){_MARKS}{{0,4}})??"
    rf"(?:[^\W\d]{{1,6}}:?{_MARKS}{{1,3}})??){_CLOCK}"
)
_BEFORE_DAY = (
    rf"(?x)(?<![\d:.+-]){_CLOCK}"
    rf"(?P<gap>{_MARKS}{{1,4}}(?:[^\W\d]{{2,9}}{_MARKS}{{1,3}}){{0,2}})$"
)
_LONGEST_CLOCK = 50


@dataclass(frozen=True, slots=True)
class Clock:
    value: time
    zone_name: str | None
    offset: timedelta | None
    start: int
    end: int

    def on(self, day: date, zone: tzinfo | None, language: str) -> datetime:
        """This time on a day, in the zone written with it, else in the site's."""
        wall = datetime.combine(day, self.value)
        name = self.zone_name
        if self.offset is not None:
            zone = timezone(self.offset)
        elif name in _US_ZONES:
            zone = ZoneInfo(f"America/{_US_ZONES[name]}")
        # Abbreviations are shared between countries, so the site's own zone has first claim.
        elif name and not (zone and zone.tzname(wall) == name):
            hours = _LOCAL_HOURS_EAST.get((name, language), _HOURS_EAST[name])
            zone = timezone(timedelta(hours=hours))
        return in_zone(wall, zone)


def in_zone(moment: datetime, zone: tzinfo | None) -> datetime:
    """The moment on a zone's clock, with a fixed offset. A naive one is taken to be there."""
    if zone is None:
        return moment
    local = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta()))


def clock_beside(text: str, start: int, end: int, floor: int) -> Clock | None:
    """The clock that follows the day at start:end, else the one before it but past floor."""
    if (found := re.compile(_AFTER_DAY).match(text, end)) and (clock := _read(found)):
        return clock
    found = re.compile(_BEFORE_DAY).search(text, max(floor, start - _LONGEST_CLOCK), start)
    return found and _read(found)


def _read(found: re.Match[str]) -> Clock | None:
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    morning, afternoon = found["am"] or found["morning"], found["pm"] or found["afternoon"]
    if hour > 23 or minute > 59 or second > 59 or UPDATED.search(found["gap"]):
        return None
    # 1.25 is a number, unless a word such as "kl." or "pm" makes it a time.
    marked = morning or afternoon or any(map(str.isalpha, found["gap"]))
    if found["mark"] == "." and len(found["hour"]) == 1 and not marked:
        return None
    # In "Part 2: 10 ways", the word and the first number belong together.
    if found["mark"] == ": " and found["gap"].strip()[-1:].islower() and not (morning or afternoon):
        return None
    if hour <= 12 and (morning or afternoon):
        hour = hour % 12 + (12 if afternoon else 0)
    offset = _offset(found)
    end = found.end() if offset is not None or not found["sign"] else found.start("sign")
    zone = found["zone"]
    if zone and " " in zone:
        zone = "".join(word[0] for word in zone.split())
    return Clock(time(hour, minute, second), zone, offset, found.start(), end)


def _offset(found: re.Match[str]) -> timedelta | None:
    if not found["sign"]:
        return None
    hours, minutes = int(found["hours"]), int(found["minutes"] or 0)
    # 10:00-11:00 is a span of time, and 10:00 +3 a count of votes.
    by_machine = found["second"] or found["gap"] == "T"
    with_minutes = found["minutes"] and (
        by_machine or found["sign"] == "+" or found.end("hours") == found.start("minutes")
    )
    if not (found["zone"] or with_minutes or (by_machine and not found["space"])):
        return None
    if hours > 14 or minutes not in (0, 30, 45):
        return None
    return timedelta(hours=hours, minutes=minutes) * (1 if found["sign"] == "+" else -1)
