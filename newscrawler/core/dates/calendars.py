"""Days in the Iranian and Islamic calendars, as Gregorian days."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from functools import cache
from typing import Literal, Self

Calendar = Literal["persian", "hijri"]

# Those of about 1920 to 2120 in the one calendar, and 1880 to 2076 in the other.
YEARS = range(1300, 1500)
CALENDAR_OF_LANGUAGE: dict[str, Calendar] = {
    "fa": "persian",
    "ps": "persian",
    "prs": "persian",
    "ar": "hijri",
    "ur": "hijri",
}
# A slash parts a month's spellings. Afghanistan names the Persian months after the zodiac.
_MONTHS: dict[Calendar, str] = {
    "persian": "فروردین/حمل اردیبهشت/ثور خرداد/جوزا تیر/سرطان مرداد/امرداد/اسد شهریور/سنبله "
    "مهر/میزان آبان/عقرب آذر/قوس دی/جدی بهمن/دلو اسفند/حوت",
    "hijri": "محرم/المحرم صفر ربيع_الأول/ربيع_أول ربيع_الآخر/ربيع_الثاني/ربيع_ثاني "
    "جمادى_الأولى/جمادى_الأول/جمادى_أول جمادى_الآخرة/جمادى_الآخر/جمادى_الثانية/جمادى_الثاني "
    "رجب شعبان رمضان شوال ذو_القعدة/ذي_القعدة ذو_الحجة/ذي_الحجة",
}
# Persian and Arabic keyboards differ in these letters, and pages mix them.
_FOLDED = str.maketrans("يىكأإآة", "ییکاااه", "_ \u200c")
# A Hijri month starts when the moon is seen, so a country may be so many days off Saudi Arabia's.
MOST_DAYS_OFF = 2


class HijriDay(date):
    """A Gregorian day that was written as a Hijri one. It passes through the readers as any day."""

    # The first day of its Hijri month.
    month_start: date
    # False if nothing has settled it, and both are as Saudi Arabia has them.
    is_sure: bool

    @classmethod
    def of(cls, day: date, month_start: date, *, is_sure: bool) -> Self:
        made = cls(day.year, day.month, day.day)
        made.month_start, made.is_sure = month_start, is_sure
        return made


def named_month(name: str) -> tuple[Calendar, int] | None:
    key = name.translate(_FOLDED)
    return _months().get(key) or _months().get(key.removesuffix("ماه"))


def has_other_year(text: str) -> bool:
    return any(int(year) in YEARS for year in re.findall(r"\d{4}", text))


def to_gregorian(
    calendar: Calendar,
    year: int,
    month: int,
    day: int,
    weekday: int | None,
    known_days: Collection[date],
) -> date | None:
    try:
        if calendar == "persian":
            import jdatetime

            converted: date = jdatetime.date(year, month, day).togregorian()
            return converted
        from hijridate import Hijri

        first = date(*Hijri(year, month, 1).to_gregorian().datetuple())
    except (ValueError, OverflowError):
        return None
    if not 1 <= day <= 30:
        return None
    passed = timedelta(days=day - 1)
    shifts = sorted(range(-MOST_DAYS_OFF, MOST_DAYS_OFF + 1), key=abs)
    near = [first + passed + timedelta(days=shift) for shift in shifts]
    if fitting := [it for it in near if it.weekday() == weekday]:
        return HijriDay.of(fitting[0], fitting[0] - passed, is_sure=True)
    # A tag's day may be that of UTC, so it says nothing sure of the month's other days.
    if fitting := [it for it in known_days if it in near]:
        return fitting[0]
    return HijriDay.of(near[0], first, is_sure=False)


def are_near(one: date, other: date) -> bool:
    return abs(one - other).days <= MOST_DAYS_OFF


@cache
def _months() -> dict[str, tuple[Calendar, int]]:
    return {
        name.translate(_FOLDED): (calendar, number)
        for calendar, months in _MONTHS.items()
        for number, spellings in enumerate(months.split(), 1)
        for name in spellings.split("/")
    }
