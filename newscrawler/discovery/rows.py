"""The title, time and thumbnail that a list shows beside a link."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from newscrawler.dates import FoundTime, date_in_url
from newscrawler.discovery.outline import Anchor, Box, Outline
from newscrawler.discovery.pictures import pictures_in
from newscrawler.discovery.values import Clock, tidy
from newscrawler.discovery.wording import HEADLINE_WIDTH, READ_MORE, TIME_HINT, bare, width

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_TITLE_NAME = re.compile(r"(?<![a-z])(?:\w{0,7}title|titl?|headline|heading|bt|subject)(?![a-z])")
_TIME_NAME = re.compile(r"(?<!up)date|time|publish|posted|(?<![a-z])(?:day|rq|sj|data)(?![a-z])")
_UPDATE_NAME = re.compile(r"updated|modified")
_INLINE_TAGS = {"b", "strong", "i", "em", "u", "font", "mark", "sub", "sup", "wbr"}
_CLIPPED = re.compile(r"(?:\.{2,}|…+|⋯+|。{3})$")
_BRACKETED_DAY = re.compile(r"[\[(（【](\d{4}[-/.]\d\d?[-/.]\d\d?)[\])）】]$")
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
_MOST_TEXTS = 30


@dataclass(slots=True, eq=False)
class Row:
    anchor: Anchor
    box: Box
    # The few texts on either side of the box that belong to no other row.
    before: range
    after: range


def is_heading(box: Box) -> bool:
    """Whether a link is, is in, or holds a heading."""
    for above in islice(box.upwards(), 3):
        if above.tag in _HEADINGS or (above.links < 3 and _TITLE_NAME.search(above.names)):
            return True
    return any(inner.tag in _HEADINGS for inner in islice(box.element.iter_elements(), 20))


def title_of(outline: Outline, row: Row) -> str:
    """The row's headline, whole where the page has it whole. Empty if it shows none."""
    box = row.anchor.box
    shown = _headline_in(outline, box)
    if not shown and outline.headlines(row.box) < 3:
        shown = _headline_in(outline, row.box)
    stem = _CLIPPED.sub("", shown[-500:]).rstrip()
    for whole in _title_attributes(row):
        if not shown and not READ_MORE.fullmatch(bare(whole)):
            return whole
        # An attribute may also hold a tooltip or a summary, which does not go on from the text.
        goes_on = len(whole) > len(stem) and whole.startswith(stem[:-1] or stem)
        if shown and goes_on and (stem != shown or len(whole) < 4 * len(shown)):
            return whole
    return shown


def _title_attributes(row: Row) -> Iterator[str]:
    element = row.anchor.box.element
    for holder in (element, *islice(element.iter_elements(), 6), row.box.element):
        if text := tidy(holder.attr("title") or holder.attr("alt") or holder.attr("aria-label")):
            yield text


def _headline_in(outline: Outline, box: Box) -> str:
    """A card holds a label, a time and a summary as well: pick the headline from among them."""
    parts: dict[Box, bool] = {}
    for index in range(box.first_text, min(box.end_text, box.first_text + _MOST_TEXTS)):
        holder, marked = _holder(outline.owners[index], box)
        parts[holder] = marked
    texts = [
        (_part_text(outline, holder, holder is box), marked) for holder, marked in parts.items()
    ]
    texts = [(text, marked) for text, marked in texts if _says_something(text)]
    for pool in ([text for text, marked in texts if marked], [text for text, _ in texts]):
        if pool:
            whole = (text for text in pool if width(text) >= HEADLINE_WIDTH)
            return _BRACKETED_DAY.sub("", next(whole, max(pool, key=width))).strip()
    return ""


def _holder(owner: Box, limit: Box) -> tuple[Box, bool]:
    """The box that makes a text one part of a card, and whether it is marked as the title."""
    holder = None
    for box in islice(owner.upwards(), 6):
        if box is limit:
            break
        if box.tag in _HEADINGS or _TITLE_NAME.search(box.names):
            return box, True
        if not holder and not _is_styling(box):
            holder = box
    return holder or limit, False


def _is_styling(box: Box) -> bool:
    return not box.names and (box.tag in _INLINE_TAGS or "style" in box.element.attrs)


def _part_text(outline: Outline, holder: Box, own_only: bool) -> str:
    """The holder's text, without the times and (with `own_only`) the other parts inside it."""
    indexes = range(holder.first_text, min(holder.end_text, holder.first_text + _MOST_TEXTS))
    if len(indexes) == 1:
        return outline.texts[holder.first_text][:1000]
    kept = [
        outline.texts[index][:1000]
        for index in indexes
        if not (outline.owners[index] is not holder and _is_time(outline.texts[index]))
        and not (own_only and _holder(outline.owners[index], holder)[0] is not holder)
    ]
    if len(kept) == holder.end_text - holder.first_text and outline.characters(holder) < 1000:
        # Only the element knows where there were spaces between its texts.
        return tidy(holder.element.to_text() if holder.element.find("br") else holder.element.text)
    return " ".join(kept)


def _is_time(text: str) -> bool:
    if len(text) > 40 or not TIME_HINT.match(text):
        return False
    return width(re.sub(r"[\d\W年月日]", "", text)) < 16


def _says_something(text: str) -> bool:
    words = bare(text)
    return any(map(str.isalpha, words)) and not READ_MORE.fullmatch(words) and not _is_time(words)


def times_of(outline: Outline, rows: list[Row], clock: Clock) -> list[FoundTime | None]:
    """Each row's time. In a list without row boxes, all times lie on one side of their links."""
    times = [_time_in(outline, row, clock) for row in rows]
    if not any(times):
        before = [_time_among(outline, row.before[::-1], clock) for row in rows]
        after = [_time_among(outline, row.after, clock) for row in rows]
        side = max(after, before, key=lambda found: sum(map(bool, found)))
        if 2 * sum(map(bool, side)) > len(rows):
            times = side
    return [found and _with_year(found, row) for found, row in zip(times, rows, strict=True)]


def _time_in(outline: Outline, row: Row, clock: Clock) -> FoundTime | None:
    box = row.box
    for element in islice(box.element.iter_elements(("time", "abbr")), 4):
        if not _is_update(element) and (
            found := clock.read(element.attr("datetime") or element.attr("title"))
        ):
            return FoundTime(found.moment, tidy(element.text) or found.text)
    indexes = range(box.first_text, min(box.end_text, box.first_text + _MOST_TEXTS))
    if box.end_text > indexes.stop:  # a whole post has its time at the top or at the foot
        last = range(max(indexes.stop, box.end_text - 12), box.end_text)
        return _time_among(outline, indexes, clock) or _time_among(outline, last, clock)
    if found := _time_among(outline, indexes, clock, row.anchor):
        return found
    bracketed = _BRACKETED_DAY.search(row.anchor.text)
    return clock.read(bracketed[1]) if bracketed else None


def _is_update(element: Element) -> bool:
    names = f"{element.attr('class')} {element.attr('itemprop')}".lower()
    # Many WordPress themes mark their one date as both.
    return bool(_UPDATE_NAME.search(names)) and not re.search("publish|entry-date", names)


def _time_among(
    outline: Outline, indexes: range, clock: Clock, link: Anchor | None = None
) -> FoundTime | None:
    """The time in these texts. A date that a headline or summary mentions is not the story's."""
    candidates: list[tuple[bool, str]] = []
    for index in indexes:
        text, owner = outline.texts[index], outline.owners[index]
        if found := _leaf(outline.texts[index : min(index + 3, max(indexes) + 1)], clock):
            return found
        if len(text) > 90 or _is_update(owner.element):
            continue
        named = next(
            (box for box in islice(owner.upwards(), 2) if _is_time_box(outline, box)), None
        )
        if named:
            candidates.append((False, outline.text(named)))
        elif _is_time(text):
            following = outline.texts[index + 1] if index + 1 in indexes else ""
            clock_time = following if re.fullmatch(r"\d\d?:\d\d(?::\d\d)?", following) else ""
            candidates.append((True, f"{text} {clock_time}".strip()))
        elif _is_byline(text) and not (link and text == link.text):
            candidates.append((True, text))
    ordered = dict.fromkeys(text for _, text in sorted(candidates, key=lambda pair: pair[0]))
    return next(filter(None, map(clock.read, ordered)), None)


def _is_time_box(outline: Outline, box: Box) -> bool:
    return outline.characters(box) < 60 and (
        box.tag == "time" or bool(_TIME_NAME.search(box.names))
    )


def _is_byline(text: str) -> bool:
    """Such as "By Ann Lee | 3 May 2024" or "来源：本站 时间：2024-05-03"."""
    labelled = re.search(r"(?i)[|·•：]|: |^(?:by|posted|published|written|submitted) ", text)
    return bool(labelled and TIME_HINT.match(text)) and not re.search("[，。…]", text)


def _leaf(texts: list[str], clock: Clock) -> FoundTime | None:
    if not texts[0][0].isdigit() or len(texts[0]) > 8:
        return None
    for count in range(2, len(texts) + 1):
        written = " ".join(texts[:count])
        for pattern in _LEAVES:
            if (day := pattern.fullmatch(written)) and (
                found := clock.read(f"{day['y']}-{day['m']:0>2}-{day['d']:0>2}")
            ):
                return FoundTime(found.moment, written)
    return None


def _with_year(found: FoundTime, row: Row) -> FoundTime:
    """Deep in an archive, "03-21" is not of this year: the URL may know which."""
    if _YEAR.search(found.text) or not row.anchor.address:
        return found
    day, moment = date_in_url(row.anchor.address.url), found.moment
    if day and (day.month, day.day) == (moment.month, moment.day):
        return FoundTime(moment.replace(year=day.year), found.text)
    return found


def thumbnails_of(outline: Outline, rows: list[Row]) -> list[str | None]:
    """Each row's picture. One that most rows share is a badge or a stand-in."""
    pictures = [list(islice(pictures_in(row.box.element, outline.base), 3)) for row in rows]
    counts = Counter(url for urls in pictures for url in set(urls))
    most = max(1, min(len(rows) / 3, 4))
    return [next((url for url in urls if counts[url] <= most), None) for urls in pictures]
