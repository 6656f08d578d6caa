"""Publication times that a page shows to its readers."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import chain, islice, takewhile

from turbohtml import Element

from newscrawler.core.dates import FoundTime, day_of, find_moment
from newscrawler.core.dates.labels import PUBLISHED, UPDATED
from newscrawler.core.plain_text import tidy, width
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.cards import author_cards, labelled_cards
from newscrawler.extraction.metadata.lines import (
    STORY_MARK,
    Line,
    Surroundings,
    class_and_id,
    is_elsewhere,
    is_masthead,
    lines_in,
    short_text,
)
from newscrawler.extraction.metadata.places import Places
from newscrawler.extraction.page import Page

Reader = Callable[[str], list[FoundTime]]

_DIGIT = re.compile(r"\d")
_MAY_HOLD_TIME = re.compile(r"\d[\d\W]{0,3}\w|[年刚剛昨]|ago|day")
_PLAIN_LABEL = re.compile(r"(?:时间|時間|日期|\bdat[eau]m?|fecha|дата)\W*$", re.IGNORECASE)
_OTHER_TIME = re.compile(
    r"(?:今天是|今日是|现在是|当前|截止|截至|成文|生效|实施|施行|废止|有效|报名|活动|会议|讲座|报告|开始|结束|举办|注册"
    r"|today is|deadline|expires|until|\b(?:bis|hasta|jusqu.au)\b|since|joined|born"
    r"|birth\w*|photo|©).{0,8}$",
    re.IGNORECASE,
)
# Chinese publishing systems put this label on the only time that they show.
_SOLE_TIME_LABEL = re.compile(r"(?<!最[后後])更新(?:时间|時間|日期)\W*$")
_UPDATE_MARK = re.compile(r"updat|modif")
_PUBLICATION_MARK = re.compile(r"publish|entry-date|post-date|pubdate")
_CLOCK_MARK = re.compile(
    r"today|current-?_?(?:date|time)|time-now|(?<![\w-])(?:header|top)[-_]?date"
)
_TIME_ATTRIBUTES = ("datetime", "data-timestamp", "data-time", "data-date", "title")
_ONLY_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?", re.IGNORECASE)
_CLOCK_AFTER_LABEL = re.compile(r"\D{0,24}(\d\d?[:h]\d\d.{0,12})")
_DATE_PART = len("September")
# The standing of a time: with no word beside it, and with one that says "published".
_UNLABELLED = 1.05
_LABELLED = 1.4
_RUNNING_WORDS = re.compile(
    r"^(?!(?i:(?:written|posted|published) by) |By |Von |Par |Por )(?:[\w'’,]+ ){6}"
    r"|[\u4e00-\u9fff]，|[于於至自从在]$"
)
_SUFFIX_LABEL = re.compile(r"\s?(?:更新|公開|配信)(?!\w|\s?[:：])")
_MARKED = "time, [class*=date i], [class*=time i], [class*=publish i], [id*=date i], [id*=time i]"
_PLACE = re.compile(r"\(?(?:(?>(?:[^\W\d]+\.?[ /-]?){1,3})[,(] ?){0,2}(?:den |le )?")
_DATELINE_END = re.compile(r"\)?(?: [/(][\w ]+[/)])? ?(?:[–—]|--|- )|\)[.:]")
_CLAUSE = re.compile(r"^[^\W\d]{0,6}[，、。]|^[\u4e00-\u9fff]{7}|^,?(?: [a-z]+){3}")


def times_by_headline(
    around: Surroundings, read: Reader, full_weight: float
) -> Iterator[Candidate[FoundTime]]:
    """The first publication time under the headline, and the first one over it."""
    for lines, weight in ((around.below, full_weight), (around.above, full_weight * 0.63)):
        over = lines is around.above
        for index, line, found in _lines_with_times(lines, read):
            if around.in_teaser(lines, index) and found[0][1] < _LABELLED and (index > 1 or over):
                continue
            distance = sum(line.is_prose for line in lines[:index]) / 3 + index / 30
            for time, standing in found:
                if over and standing <= _UNLABELLED and _may_be_todays_date(line, time, read):
                    continue
                if time.absolute or index < 12:
                    trust = weight * standing / (1 + distance) / (1 if time.absolute else 2)
                    yield Candidate(time, f"text {'over' if over else 'under'} the headline", trust)
            if any(standing >= 1 for _, standing in found):
                break


def shown_updates(lines: list[Line], around: Surroundings, read: Reader) -> Iterator[FoundTime]:
    """The times that follow a word such as "updated"."""
    for index, line in enumerate(lines):
        if (
            line.is_prose
            or not (label := UPDATED.search(line.text, 0, 100))
            or around.in_teaser(lines, index)
        ):
            continue
        after = line.pieces[line.pieces.index(line.piece_at(label.start())) :]
        rest = line.text[label.end() : 200]
        # A label may have a line to itself.
        if len(rest) < 12 and not _DIGIT.search(rest) and index + 1 < len(lines):
            after, rest = lines[index + 1].pieces, lines[index + 1].text[:200]
        stamps = (piece.element.attr("datetime") for piece in after[:3])
        times = read(next(filter(None, stamps), rest))
        before = tidy(line.text[: label.start()])
        if not times:
            times = _update_without_day(before, line.text[label.start() :], read)
        elif times[0].start >= 16 or PUBLISHED.search(rest[: times[0].start]):
            continue
        if times:
            yield times[0] if times[0].absolute else _in_year_after(times[0], read(before))


def _update_without_day(before: str, rest: str, read: Reader) -> list[FoundTime]:
    """A clock alone is of the day before it, and Japanese puts the label after the time."""
    if not (times := read(before)):
        return []
    if _SUFFIX_LABEL.match(rest) and before.endswith(times[-1].text):
        return times[-1:]
    clock = _CLOCK_AFTER_LABEL.match(rest)
    return read(f"{day_of(times[-1].moment)} {clock[1]}") if clock and times[-1].absolute else []


def _in_year_after(update: FoundTime, earlier: list[FoundTime]) -> FoundTime:
    """A day with no year counts from a full date beside it, and not from the present."""
    if not (earlier and earlier[0].absolute):
        return update
    year_on = datetime.combine(day_of(earlier[0].moment), datetime.min.time()) + timedelta(days=363)
    moment = update.moment
    again = find_moment(update.text, now=year_on)
    if again is None or (again.moment.month, again.moment.day) != (moment.month, moment.day):
        return update
    return update._replace(moment=moment.replace(year=again.moment.year))


def _may_be_todays_date(line: Line, time: FoundTime, read: Reader) -> bool:
    """A site's header shows the day on which the page was served, often with its weekday."""
    if line.pieces[0].element.closest("article, main"):
        return False
    is_today = day_of(time.moment) >= day_of(read("today")[0].moment)
    return is_today or ("星期" in line.text and not isinstance(time.moment, datetime))


def times_further_down(around: Surroundings, read: Reader) -> Iterator[Candidate[FoundTime]]:
    """A time at the story's foot: one that says what it is, or the only one that is there."""
    lines = around.further
    unlabelled = []
    for index, line, found in _lines_with_times(lines, read):
        if around.in_teaser(lines, index) or _in_footer(line):
            continue
        time, standing = found[0]
        if standing > _UNLABELLED:
            yield Candidate(time, "labelled text", 2.0)
            return
        before = lines[max(index - 12, 0) : index] + (around.below if index < 12 else [])
        if time.absolute and standing >= 1 and any(earlier.is_prose for earlier in before):
            unlabelled.append((time, line))
    # The dates of the teasers under a later heading are no rivals of one at the story's own foot.
    foot = list(takewhile(lambda it: not it.pieces[0].element.closest("h2, h3, h4"), around.foot))
    unlabelled = [it for it in unlabelled if it[1] in foot] or unlabelled
    if len({day_of(time.moment) for time, _ in unlabelled}) == 1:
        yield Candidate(unlabelled[0][0], "text after the story", 0.8)


def time_opening_story(around: Surroundings, read: Reader) -> Iterator[Candidate[FoundTime]]:
    """A press release's dateline: `Berlin, 14 May 2024 – The ferry`."""
    for line in [line for line in around.below if line.is_prose][:2]:
        text = tidy(line.text[:90])
        for time in read(text)[:1] if _DIGIT.search(text[:50]) else ():
            before, after = text[: time.start], text[time.start + len(time.text) :]
            if time.absolute and _PLACE.fullmatch(before) and _DATELINE_END.match(after):
                yield Candidate(time, "dateline in the first paragraph", 0.9)


def only_marked_time(
    page: Page, around: Surroundings, read: Reader
) -> Iterator[Candidate[FoundTime]]:
    """A time marked up as such anywhere, if no other stands outside the lists and menus."""
    times = []
    for element in page.document.select(_MARKED)[:40]:
        if short_text(element, 15) is None or _belongs_elsewhere(element, around):
            continue
        lines = lines_in(element)
        for _, line, found in _lines_with_times(lines, read):
            time, standing = found[0]
            if time.absolute and standing >= 1 and not _may_be_todays_date(line, time, read):
                times.append(time)
    if len({day_of(time.moment) for time in times}) == 1:
        yield Candidate(times[0], "date element", 1.2)


def time_on_card(page: Page, places: Places, read: Reader) -> list[Candidate[FoundTime]]:
    """The time in the box that names the story's author, wherever that stands."""
    # Any other box with a name and a day in it may be a picture's or a quotation's.
    labelled = (it for it in labelled_cards(page, places) if it[0].select_one("dl"))
    for card, _ in chain(author_cards(page, places), labelled):
        box = places.dated_box(card)
        for _, _, found in _lines_with_times(_card_lines(box) if box else [], read):
            if found[0][0].absolute and found[0][1] >= 1:
                return [Candidate(found[0][0], "date on the author's card", 1.2)]
    return []


def _card_lines(box: Element) -> list[Line]:
    """A card may itself be a sidebar, and set its facts as a menu: neither is otherwise read."""
    in_menu = (line for it in box.select("nav time")[:1] for line in lines_in(it))
    return [*lines_in(box, even_aside=True), *in_menu]


def _belongs_elsewhere(element: Element, around: Surroundings) -> bool:
    if element.closest("a[href], nav, figcaption, blockquote, footer:not(article footer)"):
        return True
    boxes = [box for box in islice(element.ancestors, 12) if isinstance(box, Element)]
    boxes = [
        box for box in boxes if box not in around.enclosing and box.tag not in ("body", "html")
    ]
    if any(is_elsewhere(box) or is_masthead(box) or box.tag == "aside" for box in boxes):
        return True
    return any(line.is_teaser for box in boxes[:3][-1:] for line in lines_in(box))


def _in_footer(line: Line) -> bool:
    footer = line.pieces[0].element.closest("footer, div[class*=foot], div[id*=foot]")
    return bool(
        footer and not footer.closest("article") and not STORY_MARK.search(class_and_id(footer))
    )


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
        following = lines[index + 1].text if index + 1 < len(lines) else ""
        # So may the clock.
        text = f"{line.text} {following}" if _ONLY_CLOCK.fullmatch(following) else line.text
        text = _date_block(lines[index : index + 3]) or text
        found = [*_in_attributes(line, label, read), *_in_text(line, text[:400], label, read)]
        if found := [(time, standing) for time, standing in found if standing]:
            yield index, line, found


def _date_block(lines: list[Line]) -> str:
    """A leaf of a calendar: the parts of one date, each on a line, alone in their box."""
    if len(lines) < 2 or max(len(lines[0].text), len(lines[1].text)) > _DATE_PART:
        return ""
    box = lines[0].pieces[0].element.parent
    parts = list(islice(box.stripped_strings, 4)) if box is not None else []
    is_block = len(parts) > 1 and parts == [line.text for line in lines[: len(parts)]]
    return " ".join(parts) if is_block and len(parts[-1]) <= _DATE_PART else ""


def _in_text(line: Line, text: str, label: str, read: Reader) -> Iterator[tuple[FoundTime, float]]:
    end = 0
    for time in read(text) if _MAY_HOLD_TIME.search(text) else ():
        before = text[end : time.start] if time.start else label
        end = time.start + len(time.text)
        piece = line.piece_at(time.start)
        standing = _standing(before[-30:], text[end:], piece.element)
        spare = width(piece.text) - width(time.text)
        in_sentence = line.is_prose or spare > 70 or _CLAUSE.match(text[end:].partition("\t")[0])
        words = before.rpartition("\t")[2] if time.start else ""
        # A link with words of its own is the title of another page.
        is_title = spare > 5 and piece.element.matches("a[href]:not([rel~=bookmark])")
        in_sentence = in_sentence or is_title or _RUNNING_WORDS.search(words)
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
        if not value and element.tag == "time" and isinstance(element.parent, Element):
            value = element.parent.attr("title") or ""
        if 8 <= len(value) <= 70 and (times := read(value)) and times[0].start < 12:
            inside = " ".join(p.text for p in line.pieces[index:] if p.element == element)
            before = " ".join(p.text for p in line.pieces[max(index - 2, 0) : index]) or label
            words = re.split(r"\d", before)[-1] + " " + re.split(r"\d", inside)[0]
            words += value[: times[0].start]
            yield times[0], _standing(words[-30:], "", element) * 1.01


def _is_datum(element: Element) -> bool:
    """Whether it is in a table with column headings, none of which says "published"."""
    table = element.closest("table") if element.tag == "td" else None
    heads = table.select_one("tr") if table is not None else None
    if heads is None or not heads.select_one("th + th"):
        return False
    return not PUBLISHED.search(" ".join(islice(heads.stripped_strings, 20)))


def _standing(before: str, after: str, element: Element) -> float:
    """What the words and markup around a time make of it: 0 for another kind, over 1 if sure."""
    named = f"{class_and_id(element)} {(element.attr('itemprop') or '').lower()}"
    if _SOLE_TIME_LABEL.search(before):
        return 0.3
    # Japanese puts the label after the time.
    if suffix := _SUFFIX_LABEL.match(after):
        before = suffix[0]
    updated, published = UPDATED.search(before), PUBLISHED.search(before)
    if published and not (updated and updated.start() > published.start()):
        return _LABELLED
    if updated or _OTHER_TIME.search(before) or _CLOCK_MARK.search(named) or _is_datum(element):
        return 0.0
    if _PUBLICATION_MARK.search(named) or (UPDATED.search(after[:20]) and _DIGIT.search(after)):
        return 1.2
    parent = element.parent
    outer = class_and_id(parent) if isinstance(parent, Element) else ""
    # The hAtom class `updated` is put on the only time, too.
    if _UPDATE_MARK.search(f"{named} {outer}"):
        return 0.3 if element.closest(".updated:not([class*=hidden])") else 0.0
    return 1.1 if _PLAIN_LABEL.search(before) else 1.0
