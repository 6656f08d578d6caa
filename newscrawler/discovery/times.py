"""The time that a list shows beside a link."""

import re
from collections.abc import Sequence
from functools import lru_cache

from turbohtml import Element

from newscrawler.core.dates import FoundTime, date_in_url
from newscrawler.core.dates.labels import PUBLISHED, UPDATED
from newscrawler.core.plain_text import tidy
from newscrawler.discovery.names import CACHED_NAMES
from newscrawler.discovery.outline import Box, Outline
from newscrawler.discovery.rows import MOST_TEXTS, Row
from newscrawler.discovery.values import Clock
from newscrawler.discovery.wording import (
    ATTACHED_DAY,
    has_time,
    is_time,
)

_TIME_NAME = re.compile(r"(?<!up)date|time|publish|posted|(?<![a-z])(?:day|rq|sj|data)(?![a-z])")
_LABELLED = re.compile(r"(?i)[|·•：]|: |^(?:by|posted|published|written|submitted) ")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# A day set like a calendar leaf, in two or three boxes.
_LEAVES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<d>\d\d?)日? /? ?(?P<y>20\d\d) ?[-/.年] ?(?P<m>\d\d?)月?",
        r"(?P<y>20\d\d)[-/.年](?P<m>\d\d?)月? (?P<d>\d\d?)日?",
        r"(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)日? (?P<y>20\d\d)年?",
        r"(?P<y>20\d\d)年? (?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)日?",
    )
]


def times_of(outline: Outline, rows: list[Row], clock: Clock) -> list[FoundTime | None]:
    """Each row's time. In a list without row boxes, all times lie on one side of their links."""
    times = [_time_in(outline, row, clock) for row in rows]
    if 2 * sum(map(bool, times)) <= len(rows) and any(row.before or row.after for row in rows):
        before = [_time_among(outline, row.before, clock) for row in rows]
        after = [_time_among(outline, row.after, clock) for row in rows]
        # Only the first row can tell: a time before it belongs to no earlier row.
        side = before if before[0] and sum(map(bool, before)) > sum(map(bool, after)) else after
        if 2 * sum(map(bool, side)) >= len(rows):
            times = [own or beside for own, beside in zip(times, side, strict=True)]
    return [found and _with_year(found, row) for found, row in zip(times, rows, strict=True)]


def _time_in(outline: Outline, row: Row, clock: Clock) -> FoundTime | None:
    box = row.box
    for element in box.element.select("time, abbr")[:4]:
        if not _is_update(element) and (
            found := clock.read(element.attr("datetime") or element.attr("title"))
        ):
            return found._replace(text=tidy(element.text) or found.text)
    # A whole post has its time at the top or at the foot.
    top = range(box.first_text, min(box.end_text, box.first_text + MOST_TEXTS))
    indexes = top if top.stop == box.end_text else [*top, *range(top.stop, box.end_text)[-12:]]
    if found := _time_among(outline, indexes, clock, row.title):
        return found
    attached = ATTACHED_DAY.search(row.anchor.text)
    return clock.read(attached[1] or attached[2]) if attached else None


def _is_update(element: Element) -> bool:
    names = f"{element.attr('class')} {element.attr('itemprop')}".lower()
    # Many WordPress themes mark their one date as both.
    return ("updated" in names or "modified" in names) and not re.search(
        "publish|entry-date", names
    )


def _says_update(text: str) -> bool:
    """Chinese publishing systems put "更新" on the only time that they show."""
    if text[0].isdigit() or not (label := UPDATED.search(text)) or label[0] == "更新":
        return False
    return not any(map(str.isdigit, text[: label.start()])) and not PUBLISHED.search(text)


def _time_among(
    outline: Outline, indexes: Sequence[int], clock: Clock, title: str = ""
) -> FoundTime | None:
    """The time in these texts. A date that a headline or summary mentions is not the story's."""
    candidates: list[tuple[bool, str]] = []
    for index in indexes:
        text, owner = outline.texts[index], outline.owners[index]
        may_be_leaf = len(text) <= 8 and text[0].isdigit() and index != indexes[-1]
        if may_be_leaf and (
            found := _leaf(outline.texts[index : min(index + 3, max(indexes) + 1)], clock)
        ):
            return found
        if len(text) > 90 or text in title:
            continue
        named = _time_box(outline, owner) or (owner.parent and _time_box(outline, owner.parent))
        if not (named or has_time(text)) or _is_update(owner.element) or _says_update(text):
            continue
        if named:
            candidates.append((False, outline.text(named)))
        elif is_time(text):
            following = outline.texts[index + 1] if index + 1 in indexes else ""
            clock_time = following if re.fullmatch(r"\d\d?:\d\d(?::\d\d)?", following) else ""
            candidates.append((True, f"{text} {clock_time}".strip()))
        elif _is_byline(text):
            candidates.append((True, text))
    if len(candidates) < 2:
        return clock.read(candidates[0][1]) if candidates else None
    ordered = dict.fromkeys(text for _, text in sorted(candidates, key=lambda pair: pair[0]))
    return next(filter(None, map(clock.read, ordered)), None)


def _time_box(outline: Outline, box: Box) -> Box | None:
    is_named = box.tag == "time" or (bool(box.names) and _names_time(box.names))
    return box if is_named and outline.characters(box) < 60 else None


@lru_cache(CACHED_NAMES)
def _names_time(names: str) -> bool:
    return bool(_TIME_NAME.search(names))


def _is_byline(text: str) -> bool:
    """Such as "By Ann Lee | 3 May 2024" or "来源：本站 时间：2024-05-03"."""
    return has_time(text) and bool(_LABELLED.search(text)) and not re.search("[，。…]", text)


def _leaf(texts: list[str], clock: Clock) -> FoundTime | None:
    for count in range(2, len(texts) + 1):
        written = " ".join(texts[:count])
        for pattern in _LEAVES:
            if (day := pattern.fullmatch(written)) and (
                found := clock.read(f"{day['y']}-{day['m']:0>2}-{day['d']:0>2}")
            ):
                return found._replace(text=written)
    return None


def _with_year(found: FoundTime, row: Row) -> FoundTime:
    """Deep in an archive, "03-21" is not of this year: the URL may know which."""
    if _YEAR.search(found.text) or not row.anchor.address:
        return found
    day, moment = date_in_url(row.anchor.address.url), found.moment
    if day and (day.month, day.day) == (moment.month, moment.day):
        return FoundTime(moment.replace(year=day.year), found.text)
    return found
