"""The weekday written beside a day, which tells two readings of that day apart."""

import re

_NAMES = (
    r"mon(?:day)?|ال[اإأ]ثنين",
    r"tue(?:s(?:day)?)?|الثلاثاء",
    r"wed(?:nesday)?|ال[اأ]ربعاء",
    r"thu(?:rs?(?:day)?)?|الخميس",
    r"fri(?:day)?|الجمع[ةه]",
    r"sat(?:urday)?|السبت",
    r"sun(?:day)?|ال[اأ]حد",
)
_WEEKDAY = rf"(?i)\b(?:{'|'.join(f'({name})' for name in _NAMES)})\b"


def weekday_beside(found: re.Match[str]) -> int | None:
    """As `date.weekday` counts it: the one just before the match, or after it."""
    before, after = found.string[: found.start()][-16:], found.string[found.end() :][:16]
    name = re.search(rf"{_WEEKDAY}\W{{0,4}}$", before) or re.match(
        rf"{_WEEKDAY}(?:\)|$)", after[2:]
    )
    return name.lastindex - 1 if name and name.lastindex else None
