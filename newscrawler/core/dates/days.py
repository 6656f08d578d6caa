"""Calendar days in running text."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from newscrawler.core.dates import calendars
from newscrawler.core.dates.months import month_number
from newscrawler.core.dates.order import settled_order
from newscrawler.core.dates.weekdays import weekday_beside
from newscrawler.core.models import Order

# Asked only when a day can be read in both orders, since it may read a whole page.
OrderSource = Callable[[], Order | None]

_YEARS = range(1850, 2100)
_YEAR_FIRST_LANGUAGES = {"zh", "ja", "ko", "hu", "lt", "mn"}
_MONTH_FIRST_LOCALES = {"en-us", "en-ph", "es-us", "fil", "tl"}
_UNDECIDED_LOCALES = {"", "en", "en-ca"}
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}
_ERA_INITIALS = {"R": "令和", "H": "平成"}
_ERA_BEFORE = re.compile(r"(?:令和|平成|(?<![A-Za-z])[RH])$")
_THAI_ERA = 543
_FOUR_DIGITS = re.compile(r"\d{4}")
_MAY_HOLD_DAY = re.compile(r"\d|年")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?")
_UNITS = re.compile("[月火水木金土日월]")
_HAN_DIGITS = str.maketrans("〇○零OΟ一二三四五六七八九元", "000001234567891")


@dataclass(frozen=True, slots=True)
class Context:
    """What settles a day that is written incompletely or ambiguously."""

    today: date
    locale: str
    known_days: Collection[date]
    usual_order: OrderSource | None

    @property
    def language(self) -> str:
        return self.locale.partition("-")[0]


@dataclass(frozen=True, slots=True)
class Day:
    value: date
    start: int
    end: int
    has_year: bool


def find_days(text: str, context: Context) -> Iterator[Day]:
    """Every day in the text, the fullest forms first. No two overlap."""
    taken = bytearray(len(text))
    # A dateline mostly has one day and some counters, which few of the forms could match.
    for form, read in _forms(bool(_FOUR_DIGITS.search(text)), bool(_UNITS.search(text))):
        pattern, position = _compiled(form), 0
        while found := pattern.search(text, position):
            start, end = found.span()
            position = start + 1
            if any(taken[start:end]):
                continue
            value = read(found, context)
            # A shorter form must not read a part of what was refused as a whole.
            if value or "name" not in pattern.groupindex:
                taken[start:end] = b"\1" * (end - start)
            if value:
                yield Day(value, start, end, "year" in pattern.groupindex)
                if not _MAY_HOLD_DAY.search(_CLOCK.sub("", text[:start] + text[end:])):
                    return


def valid_day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in _YEARS else None
    except ValueError:
        return None


def _full_year(written: str, context: Context) -> int:
    year = int(written)
    if len(written) == 2:
        return year + (2000 if year + 2000 <= context.today.year + 1 else 1900)
    if len(written) == 3:
        return year + _ERAS["民國"] if context.language == "zh" else 0
    return year - _THAI_ERA if year > 2500 and context.language in ("th", "lo", "") else year


def _dated(found: re.Match[str], month: int, day: int, context: Context) -> date | None:
    """The day in the year that is written, else known, else the latest that has passed."""
    if "year" in found.re.groupindex:
        year = _full_year(found["year"], context)
        if year in calendars.YEARS and (calendar := _calendar(found, context)):
            weekday = weekday_beside(found)
            return calendars.to_gregorian(calendar, year, month, day, weekday, context.known_days)
        return valid_day(year, month, day)
    for known in context.known_days:
        if (value := valid_day(known.year, month, day)) and abs((value - known).days) <= 1:
            return value
    latest = context.today + timedelta(days=1)
    days = (valid_day(year, month, day) for year in (latest.year, latest.year - 1))
    return next((value for value in days if value and value <= latest), None)


def _calendar(found: re.Match[str], context: Context) -> calendars.Calendar | None:
    """The month's name tells it, else a mark after the year, else the language."""
    if "name" in found.re.groupindex:
        named = calendars.named_month(found["name"])
        return named and named[0]
    if re.match(r" ?(?:هـ(?![ .]*ش)|AH\b)", found.string[found.end() :]):
        return "hijri"
    return calendars.CALENDAR_OF_LANGUAGE.get(context.language)


def _in_order(found: re.Match[str], context: Context) -> date | None:
    return _dated(found, int(found["month"]), int(found["day"]), context)


def _named(found: re.Match[str], context: Context) -> date | None:
    # Without a year, one language's month is too often another's ordinary word.
    any_language = "year" in found.re.groupindex or not found["name"].isascii()
    month = month_number(found["name"], context.language, any_language=any_language)
    if "year" in found.re.groupindex and int(found["year"]) in calendars.YEARS:
        _, month = calendars.named_month(found["name"]) or (None, None)
    return _dated(found, month, int(found["day"]), context) if month else None


def _either_order(found: re.Match[str], context: Context) -> date | None:
    first, second = int(found["first"]), int(found["second"])
    ways: dict[Order, date | None] = {
        "dmy": _dated(found, second, first, context),
        "mdy": _dated(found, first, second, context),
    }
    readings = {order: day for order, day in ways.items() if day}
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), None)
    has_year = "year" in found.re.groupindex
    if order := settled_order(found, readings, context.known_days):
        return readings[order]
    if context.language in _YEAR_FIRST_LANGUAGES:
        # Such a language has no custom for a year that comes last, but the site may have.
        usual = context.usual_order() if has_year and context.usual_order else None
        return readings[usual] if usual else None if has_year else readings["mdy"]
    if order := _customary_order(found["mark"], context):
        return readings[order]
    # Nothing has been published on a day that is still to come.
    past = [day for day in readings.values() if day <= context.today + timedelta(days=1)]
    return past[0] if context.usual_order and has_year and len(past) == 1 else None


def _customary_order(mark: str, context: Context) -> Order | None:
    """What the page or its site does elsewhere beats its locale, which is often a template's."""
    if mark == "." and context.language != "en":
        return "dmy"
    if context.usual_order and (order := context.usual_order()):
        return order
    if context.locale in _MONTH_FIRST_LOCALES and mark != ".":
        return "mdy"
    return None if context.locale in _UNDECIDED_LOCALES and mark != "." else "dmy"


def _short_year(found: re.Match[str], context: Context) -> date | None:
    """Three numbers of two digits: only the language says which of them is the year."""
    if context.language in _YEAR_FIRST_LANGUAGES:
        era = _ERA_BEFORE.search(found.string[: found.start()][-3:])
        year = _full_year(found["first"].zfill(2), context)
        year = _ERAS[_ERA_INITIALS.get(era[0], era[0])] + int(found["first"]) if era else year
        return valid_day(year, int(found["second"]), int(found["year"]))
    looks_like_version = found["mark"] == "." and len(found[0]) < len("1.02.24")
    return None if looks_like_version or not context.locale else _either_order(found, context)


def _han_number(written: str) -> int:
    tens, ten, units = written.translate(_HAN_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(units or 0) if ten else int(tens)


def _han(found: re.Match[str], context: Context) -> date | None:
    year, month, day = (_han_number(found[part]) for part in ("year", "month", "day"))
    return valid_day(year + _ERAS.get(found["era"], 0), month, day)


_HAN = r"(?:\d\d?|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_NAME = (
    r"(?P<name>(?:كانون|تشرين|رب[يی]ع|جماد[ىيی]|ذ[ويی])[ \u200c]\w{3,7}|\w{2,8}[ \u200c]ماه\b"
    r"|[\u0e01-\u0e4e]{1,2}\.[\u0e01-\u0e4e]"
    r"|(?:[^\W\d_]|[\u0900-\u09e3\u0e31-\u0e4e]){2,14}+)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°|-?го)?"
_DAY_NAME = rf"(?<![\d:]){_DAY}\.?[ /-]?(?:de |of |من |d['’])?{_NAME}"
_NAME_DAY = rf"(?<![^\W\d]){_NAME}[ /-]?{_DAY}(?![\d:])"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_MONTH_DAY = r"(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)(?!\d) ?[日일号號]"
_PAIR = r"(?P<first>\d\d?)(?P<mark>[-/.·])(?P<second>\d\d?)"
_Reader = Callable[[re.Match[str], Context], date | None]
_READERS: list[tuple[str, _Reader]] = [
    (
        rf"(?<!\d){_YEAR} ?(?P<mark>[-/.]) ?(?P<month>\d\d?) ?(?P=mark) ?(?P<day>\d\d?)"
        r"(?=\d\d:\d\d|\D|$)",
        _in_order,
    ),
    (
        rf"(?P<era>{'|'.join(_ERAS)})? ?(?P<year>(?(era)(?:\d{{1,3}}|元)"
        rf"|[一二][〇○零OΟ一二三四五六七八九]{{3}})) ?年 ?"
        rf"(?P<month>{_HAN}) ?月 ?(?P<day>{_HAN}) ?日",
        _han,
    ),
    (rf"(?<!\d)(?P<year>\d{{2,4}}) ?[年년] ?{_MONTH_DAY}?", _in_order),
    # Taiwan's public bodies count years from 1912.
    (r"(?<![\d.])(?P<year>1[01]\d)[-/.](?P<month>\d\d)[-/.](?P<day>\d\d)(?![\d.])", _in_order),
    (
        r"(?<![\d:])(?P<first>\d\d?) ?(?P<mark>[-/.]) ?(?P<second>\d\d?) ?(?P=mark) ?" + _YEAR,
        _either_order,
    ),
    (rf"(?<!\d)(?P<day>\d\d?) [Tt]háng (?P<month>\d\d?),? (?:năm )?{_YEAR}", _in_order),
    # Arabic often gives a month both of its names.
    (
        rf"{_DAY_NAME}(?: ?/ ?[\u0621-\u064a ]{{2,13}})? ?[,،]?[ /-]?(?:del? |พ\.ศ\. ?)?{_YEAR}",
        _named,
    ),
    (rf"{_NAME_DAY} ?[,،]?[ /-]?{_YEAR}", _named),
    (rf"(?<!\d){_YEAR}\.?[ -](?:m\. )?{_NAME}[ -]{_DAY}(?![\d:])(?: d\.)?", _named),
    (rf"(?<!\d){_YEAR}\. gada {_DAY_NAME}", _named),
    # A date block, set as a year above or below its month and day.
    (rf"(?<![\d:]){_YEAR} (?P<month>\d\d) ?[-/] ?(?P<day>\d\d)(?![\d/-])", _in_order),
    (rf"^(?P<day>\d\d?) {_YEAR}[-/.](?P<month>\d\d)$", _in_order),
    (rf"^{_YEAR}[-/.](?P<month>\d\d) (?P<day>\d\d)$", _in_order),
    (rf"^(?P<month>\d\d)[-/.](?P<day>\d\d) {_YEAR}$", _in_order),
    (rf"(?<![\d./-]){_PAIR}(?P=mark)(?P<year>\d\d)(?![./-]?\d)", _short_year),
    (rf"{_DAY_NAME}(?:[ -]['’]?|(?<=\.))(?P<year>\d\d)(?=$|,| (?:\S{{1,2}} )?\d\d?:)", _named),
    (rf"(?<!\d){_MONTH_DAY}", _in_order),
    (rf"{_DAY_NAME}(?! ?\d{{3}})", _named),
    (rf"{_NAME_DAY}(?![.,/-]?\w)", _named),
    (r"(?<![\d/])(?P<month>\d\d?)/(?P<day>\d\d?)(?= ?[(（][月火水木金土日][)）])", _in_order),
    # Two bare numbers are a day only in brackets, before a clock, or at an end of the text.
    (
        r"(?:^|(?<=[\[(【（])|(?<![\w./-])(?=.{5}(?:$|\.?,? \d\d?:\d\d)))"
        r"(?P<first>\d\d)(?P<mark>[-/]|\.(?=\d\d(?:\.|,? \d\d?:)))(?P<second>\d\d)\.?(?![\w%:/-])",
        _either_order,
    ),
]


@cache
def _compiled(form: str) -> re.Pattern[str]:
    """On first use, since most pages give an ISO time or one of the first forms."""
    return re.compile(form)


@cache
def _forms(has_year: bool, has_units: bool) -> list[tuple[str, _Reader]]:
    """Those that a text may hold."""
    return [
        (pattern, read)
        for pattern, read in _READERS
        if (has_year or _YEAR not in pattern) and (has_units or not _UNITS.search(pattern))
    ]
