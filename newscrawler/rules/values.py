"""From the texts that an extra field's selector found to a value of the field's type."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal

from newscrawler.core.models import RawValue
from newscrawler.core.plain_text import tidy

Value = str | int | float | bool | list[str] | None

# What databases and Parquet hold.
_LARGEST = 2**63 - 1
_UNITS = {
    unit: 10**power
    for power, units in {
        3: "k thousand tsd mil тыс 千 천",
        4: "w 万 萬 만",
        5: "lakh 十万 十萬",
        6: "m mn million millions millionen millones mio mln млн 百万 百萬",
        7: "crore 千万 千萬",
        8: "亿 億 억",
        9: "b bn billion mrd млрд 十亿",
        12: "trillion 万亿 萬億",
    }.items()
    for unit in units.split()
}
_WORD_UNITS = "|".join(unit for unit in _UNITS if unit < "\u2e80")
_SIGN_UNITS = "|".join(sorted((unit for unit in _UNITS if unit >= "\u2e80"), key=len, reverse=True))
_NUMBER = re.compile(
    rf"""(?P<minus>(?<![^\s(:])[-−])?
    (?P<digits>\d{{1,3}}(?>(?:[ '’]\d{{3}}(?!\d))+)(?:[.,]\d+)? | \d++(?>(?:[.,]\d++)*)
        | (?<![\w.])\.\d+)
    (?:[ ]?(?P<unit>{_SIGN_UNITS} | (?:{_WORD_UNITS})(?![a-zà-ÿа-я])))?""",
    re.VERBOSE | re.IGNORECASE,
)
# 1,234,567 and 1.234.567, and India's 12,34,567.
_GROUPED = re.compile(r"(?!0)\d{1,3}(?:([.,])(?:\d{2,3}\1)*\d{3})")


def first_number(text: str, *, whole: bool = False) -> Decimal | None:
    """Understands 1,234, 1 234,5, 1.2k and 3.5万. Only a `whole` number reads 1.234 as 1234."""
    plain = unicodedata.normalize("NFKC", text).replace("٬", ",").replace("٫", ".")
    found = _NUMBER.search(plain)
    if not found or len(found["digits"]) > 40:
        return None
    digits, unit = re.sub("[ '’]", "", found["digits"]), (found["unit"] or "").lower()
    is_fraction = digits.count(".") == 1 and (bool(unit) or not whole)
    if _GROUPED.fullmatch(digits) and not is_fraction:
        digits = re.sub("[.,]", "", digits)
    elif parts := re.fullmatch(r"(.*)([.,])(\d+)", digits):
        before, point, fraction = parts.groups()
        # A date or a version, such as 03.05.2024.
        if point in before or not (before.isdecimal() or not before or _GROUPED.fullmatch(before)):
            return None
        digits = f"{re.sub('[.,]', '', before)}.{fraction}"
    number = Decimal(digits) * _UNITS.get(unit, 1)
    return None if number > _LARGEST else -number if found["minus"] else number


def to_int(texts: Sequence[str]) -> int | None:
    number = _first_among(texts, whole=True)
    return None if number is None else int(number.to_integral_value(ROUND_HALF_UP))


def to_float(texts: Sequence[str]) -> float | None:
    number = _first_among(texts, whole=False)
    return None if number is None else float(number)


def to_list(texts: Sequence[str]) -> list[str] | None:
    lines = map(tidy, texts)
    return list(dict.fromkeys(filter(None, lines))) or None


def to_text(texts: Sequence[str]) -> str | None:
    return lines[0] if (lines := to_list(texts)) else None


def to_bool(texts: Sequence[str]) -> bool:
    """Whether the selector found anything, unless what it found says no."""
    return any(text.strip().lower() not in ("false", "no", "0") for text in texts)


def _first_among(texts: Sequence[str], *, whole: bool) -> Decimal | None:
    numbers = (first_number(text, whole=whole) for text in texts)
    return next((number for number in numbers if number is not None), None)


# A URL and a time need their page to be read, so they arrive absolute and in ISO 8601.
CONVERSIONS: dict[str, Callable[[Sequence[str]], Value]] = {
    "text": to_text,
    "int": to_int,
    "float": to_float,
    "list": to_list,
    "bool": to_bool,
    "url": to_text,
    "time": to_text,
}


def convert(raw: RawValue) -> Value:
    return CONVERSIONS[raw.type](raw.texts)


def convert_all(extra: Mapping[str, RawValue]) -> dict[str, Value]:
    """An article's `extra` object."""
    return {name: convert(raw) for name, raw in extra.items()}
