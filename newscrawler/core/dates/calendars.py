"""Days in the Iranian and Islamic calendars, as Gregorian days."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from functools import cache
from typing import Literal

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
    # A month starts when the moon is seen, so a country may be a day or two off the table.
    near = [first + timedelta(days=day - 1 + shift) for shift in (0, 1, -1, 2, -2)]
    fitting = [it for it in near if it.weekday() == weekday]
    return (fitting or [it for it in near if it in known_days] or near)[0]


@cache
def _months() -> dict[str, tuple[Calendar, int]]:
    return {
        name.translate(_FOLDED): (calendar, number)
        for calendar, months in _MONTHS.items()
        for number, spellings in enumerate(months.split(), 1)
        for name in spellings.split("/")
    }
