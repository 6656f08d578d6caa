"""Publication times that a page shows to its readers."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime

from turbohtml import Element

from newscrawler.dates import FoundTime, day_of
from newscrawler.dates.labels import PUBLISHED, UPDATED
from newscrawler.extraction.metadata.candidates import Candidate, width
from newscrawler.extraction.metadata.lines import Line, Surroundings, marks

Reader = Callable[[str], list[FoundTime]]

_MAY_HOLD_TIME = re.compile(r"\d|年|[刚剛昨]|ago|day")
_PLAIN_LABEL = re.compile(r"(?:时间|時間|日期|\bdat[eau]m?|fecha|дата)\W*$", re.IGNORECASE)
_OTHER_TIME = re.compile(
    r"(?:今天是|今日是|现在是|当前|截止|截至|成文|生效|实施|施行|废止|有效|报名|活动|会议|讲座|报告|开始|结束|举办|注册"
    r"|today is|deadline|expires|until|since|joined|born|photo|©).{0,8}$",
    re.IGNORECASE,
)
# Chinese publishing systems put this label on the only time that they show.
_SOLE_TIME_LABEL = re.compile(r"(?<!最[后後])更新(?:时间|時間|日期)\W*$")
_UPDATE_MARK = re.compile(r"updat|modif")
_PUBLICATION_MARK = re.compile(r"publish|entry-date|post-date|pubdate")
_CLOCK_MARK = re.compile(r"today|current-?_?(?:date|time)|clock|(?:header|top)[-_]?(?:date|time)")
_TIME_ATTRIBUTES = ("datetime", "data-timestamp", "data-time", "data-date", "title")
_UNLABELLED = 1.05
_CLAUSE = re.compile(r"^[^\W\d]{0,6}[，、。]|^[\u4e00-\u9fff]{7}")


def times_by_headline(around: Surroundings, read: Reader) -> Iterator[Candidate[FoundTime]]:
    """The first publication time under the headline, and the first one over it."""
    for lines, origin, weight in (
        (around.below, "text under the headline", 3.5),
        (around.above, "text over the headline", 2.2),
    ):
        for index, line, found in _lines_with_times(lines, read):
            paragraphs = sum(line.is_prose for line in lines[:index])
            if any(near.is_teaser for near in lines[max(index - 1, 0) : index + 1]) and index > 1:
                continue
            for time, standing in found:
                trust = weight * standing / (1 + paragraphs / 3 + index / 30)
                yield Candidate(time, origin, trust if time.absolute else trust / 2)
            if not line.is_teaser and any(standing >= 1 for _, standing in found):
                break


def times_further_down(around: Surroundings, read: Reader) -> Iterator[Candidate[FoundTime]]:
    """A time at the story's foot: one that says what it is, or the only one that is there."""
    lines = around.further
    unlabelled = []
    for index, line, found in _lines_with_times(lines, read):
        if any(near.is_teaser for near in lines[max(index - 1, 0) : index + 2]):
            continue
        time, standing = found[0]
        if standing > _UNLABELLED:
            yield Candidate(time, "labelled text", 2.0)
            return
        if time.absolute and _closes_story(line, lines[max(index - 8, 0) : index] or around.below):
            unlabelled.append(time)
    if len({day_of(time.moment) for time in unlabelled}) == 1:
        yield Candidate(unlabelled[0], "text after the story", 0.8)


def _closes_story(line: Line, before: list[Line]) -> bool:
    in_footer = line.pieces[0].element.closest("footer:not(article footer), [class*=foot]")
    return not in_footer and any(earlier.is_prose for earlier in before)


def _lines_with_times(
    lines: list[Line], read: Reader
) -> Iterator[tuple[int, Line, list[tuple[FoundTime, float]]]]:
    for index, line in enumerate(lines):
        if line.is_prose and len(line.pieces) == 1:
            continue
        previous = lines[index - 1].text if index else ""
        # A label may have a line to itself.
        label = (
            previous if width(previous[:30]) <= 20 and not any(map(str.isdigit, previous)) else ""
        )
        found = [*_in_attributes(line, label, read), *_in_text(line, label, read)]
        if found := [(time, standing) for time, standing in found if standing]:
            yield index, line, found


def _in_text(line: Line, label: str, read: Reader) -> Iterator[tuple[FoundTime, float]]:
    text = line.text[:400]
    end = 0
    for time in read(text) if _MAY_HOLD_TIME.search(text) else ():
        before = text[end : time.start] if time.start else label
        end = time.start + len(time.text)
        piece = line.piece_at(time.start)
        standing = _standing(before[-30:], text[end:], piece.element)
        spare = width(piece.text) - width(time.text)
        in_sentence = line.is_prose or spare > 70 or _CLAUSE.match(text[end:].partition("\t")[0])
        has_clock = isinstance(time.moment, datetime) and time.absolute
        if standing > _UNLABELLED or not in_sentence or (has_clock and not line.is_prose):
            yield time, standing if time.absolute or spare < 40 else 0.0


def _in_attributes(line: Line, label: str, read: Reader) -> Iterator[tuple[FoundTime, float]]:
    seen = set()
    for index, piece in enumerate(line.pieces):
        element = piece.element
        if element in seen or (line.is_prose and element.tag != "time"):
            continue
        seen.add(element)
        names = _TIME_ATTRIBUTES[: -1 if element.tag == "a" else None]
        value = next(filter(None, map(element.attr, names)), "")
        if 8 <= len(value) <= 70 and (times := read(value)) and times[0].start < 12:
            inside = " ".join(p.text for p in line.pieces[index:] if p.element == element)
            before = " ".join(p.text for p in line.pieces[max(index - 2, 0) : index]) or label
            words = re.split(r"\d", before)[-1] + " " + re.split(r"\d", inside)[0]
            yield times[0], _standing(words[-30:], "", element) * 1.01


def _standing(before: str, after: str, element: Element) -> float:
    """What the words and markup around a time make of it: 0 for another kind, over 1 if sure."""
    named = f"{marks(element)} {(element.attr('itemprop') or '').lower()}"
    if _SOLE_TIME_LABEL.search(before):
        return 0.3
    updated, published = UPDATED.search(before), PUBLISHED.search(before)
    if published and not (updated and updated.start() > published.start()):
        return 1.4
    # Japanese puts the label after the time.
    suffix = after.lstrip()[:3].rstrip()
    if updated or suffix == "更新" or _OTHER_TIME.search(before) or _CLOCK_MARK.search(named):
        return 0.0
    if _PUBLICATION_MARK.search(named):
        return 1.2
    parent = element.parent
    outer = marks(parent) if isinstance(parent, Element) else ""
    # The hAtom class `updated` is put on the only time, too.
    if _UPDATE_MARK.search(f"{named} {outer}"):
        return 0.3 if element.has_class("updated") else 0.0
    return 1.1 if _PLAIN_LABEL.search(before) else 1.0
