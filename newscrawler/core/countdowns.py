"""Countdowns and ages in a sentence, which change with the clock and with no editor."""

import re
from dataclasses import dataclass
from datetime import timedelta

from newscrawler.core.dates.relative import UNITS, find_spans

# With "Tage", a form that no age has.
_PART = re.compile(
    r"(?<![\d.])(?P<count>\d{1,4}) ?(?:more )?"
    rf"(?:{'|'.join(f'(?P<{unit}>{words})' for unit, words in UNITS.items())}|Tage)"
    r"(?![a-zà-ÿа-я])",
    re.IGNORECASE,
)
_JOINER = re.compile(r"[ ,零]*(?:(?:and|und|et|y|e|и) )?")
# Without such a word beside it, a span may be the length of a ban that an editor has corrected.
# A bare "in" or "后" is none: a bridge is built in three days, too.
_BEFORE_A_WAIT = re.compile(
    r"(?:\b(?:(?:(?:open|close|start|begin|end|expire)s?|due|off|beginnt|startet|endet) in"
    r"|noch|dans|restent?|faltan?|faltam|quedan?|mancano|tra|nog|осталось"
    r"|left|remaining|countdown)|[还還]有|剩[下余餘]?|倒[计計][时時]|あと|残り)[ :：]*$",
    re.IGNORECASE,
)
_AFTER_A_WAIT = re.compile(
    r" ?(?:(?:left|remain\w*|to go|until|away|restant\w*|kaldı|lagi)\b|남"
    r"|[后後](?:截止|到期|[结結]束|[开開][始幕]))",
    re.IGNORECASE,
)
_NEAR = 16
_LONGEST_LINE = 3000
# A page may be a cache's, and so a little older than the look at it.
_SLACK = 600


@dataclass
class _Span:
    start: int
    end: int
    seconds: float
    # Of its smallest unit.
    step: float


def timeless(line: str) -> str:
    """The line without its spans of time."""
    for span in reversed(_spans(line)):
        line = f"{line[: span.start]}\0{line[span.end :]}"
    return line


def time_between(old: str, new: str) -> tuple[float, float] | None:
    """The least and most seconds that make one line of the other, if time alone can.

    The two are the same when `timeless`.
    """
    bounds = []
    for before, after in zip(_spans(old), _spans(new), strict=False):
        if before.seconds == after.seconds:
            continue
        passed = (after.seconds - before.seconds) * _direction(new, after)
        if passed <= 0:
            return None
        margin = max(before.step, after.step) + _SLACK
        # A countdown stops at nought.
        bounds.append((passed - margin, passed + margin if after.seconds else float("inf")))
    return (max(low for low, _ in bounds), min(high for _, high in bounds)) if bounds else None


def _spans(line: str) -> list[_Span]:
    """Several units in a row, as in "2 days and 5 hours", are one."""
    spans: list[_Span] = []
    for part in _PART.finditer(line[:_LONGEST_LINE]):
        unit = next((unit for unit in UNITS if part[unit]), "days")
        step = timedelta(**{unit: 1}).total_seconds()
        span = _Span(*part.span(), int(part["count"]) * step, step)
        if spans and step < spans[-1].step and _JOINER.fullmatch(line, spans[-1].end, span.start):
            larger = spans.pop()
            span.start, span.seconds = larger.start, larger.seconds + span.seconds
        spans.append(span)
    return spans


def _direction(line: str, span: _Span) -> int:
    """1 for an age, -1 for a wait, and 0 for any other span."""
    before = line[max(0, span.start - _NEAR) : span.start]
    ages = find_spans(line[: span.end + _NEAR])
    if any(age.start() < span.end and span.start < age.end() for age, _ in ages):
        return 1
    return -bool(_BEFORE_A_WAIT.search(before) or _AFTER_A_WAIT.match(line, span.end))
