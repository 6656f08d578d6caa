"""Whether two texts that are much alike are one form with other names filled in.

An editor changes words of every kind, here and there. A form has names changed and little else,
or the same name changed each time, or its headline changed to match.
"""

from typing import NamedTuple

from newscrawler.core.plain_text import width
from newscrawler.search import names
from newscrawler.search.alignment import Place, Text, is_the_sites, swaps

# In words. The subject of a form comes up within these.
_OPENING = 80
_LEAD = _OPENING / 4
# In words, or Chinese characters.
_NOTICE = 300
# The width of a byline or a kicker.
_LABEL = 40
# In a wider text, a wrong letter is a slip, and one name after the lead is a correction.
_SHORT_FORM = 1000


class _Filling(NamedTuple):
    """What one text has in a place."""

    # With a space on each side. Empty if the other text has it too.
    own: str
    is_name: bool
    is_in_headline: bool


def _filling(place: Place, across: Place) -> _Filling:
    words, other = place.words, across.text
    if capitalised := names.capitalised(place):
        spellings = [
            name
            for name in capitalised
            if not any(names.is_respelt([name], [word]) for word in across.words)
        ]
        is_name = bool(spellings)
    elif len(words[0]) > 1 or words[0].isascii():
        is_name, spellings = False, [" ".join(words)]
    else:
        is_name = names.is_chinese_name(place)
        # One character is half a word.
        whole = [words] if words[1:] else [place.before(1) + words, words + place.after(1)]
        spellings = list(map(" ".join, whole))
    own = [f" {each} " for each in spellings if f" {each} " not in other.spaced]
    in_headline = (it in place.text.spaced_title and it not in other.spaced_title for it in own)
    return _Filling(own[-1] if own else "", is_name, any(in_headline))


def _is_the_sites(place: Place) -> bool:
    lines, number = place.text.lines, place.line
    line = lines[number].strip()
    if number == 0 and width(line) < _LABEL and not line.endswith((":", "：")):
        return True
    is_at_edge = number < 2 or number >= len(lines) - 3
    return is_at_edge and width(line) < width(place.text.body) / 3 and is_the_sites(line)


def _is_converted(one: Text, other: Text) -> bool:
    """From simplified to traditional characters, which brings each region's own words."""
    fewer, more = sorted(
        sum(not word.isupper() and word.lower() != plain for word, plain in pairs)
        for pairs in (zip(it.written, it.words, strict=True) for it in (one, other))
    )
    return more > 5 * fewer + 5


def _open_a_notice(here: Place, there: Place) -> bool:
    """A notice begins with whom it is about."""
    return max(len(here.words), len(there.words)) > 1 and all(
        len(it.text.words) < _NOTICE and it.line < 2 and "\n" in it.before(2) and it.start < _LEAD
        for it in (here, there)
    )


def _may_be_names(here: Place, there: Place) -> bool:
    """As any words may be where there are no capitals."""
    letters = "".join(here.words + there.words)
    if letters.upper() != letters:
        return False
    fewer, more = sorted((len(here.words), len(there.words)))
    is_whole = fewer > 1 or names.is_chinese_name(here) or names.is_chinese_name(there)
    is_plain = more > 3 or (is_whole and _open_a_notice(here, there))
    return is_plain or not _is_converted(here.text, there.text)


def have_other_names(one: Text, other: Text) -> bool:
    named, shuffled, edits = [], [], 0
    first_places: dict[tuple[str, str], int] = {}
    # What is further down may be about the site or the writer.
    foot = 0.7 * min(len(one.words), len(other.words))
    is_long = min(width(one.body), width(other.body)) > _SHORT_FORM
    places = list(swaps(one, other))
    slips = {(a, b): (*a.words, *b.words) for a, b in places if names.may_be_slip(a.words, b.words)}
    is_sloppy = is_long or len(set(slips.values())) > 1
    for here, there in places:
        if "".join(here.words + there.words).isdigit() or names.is_respelt(here.words, there.words):
            continue
        ours, theirs = _filling(here, there), _filling(there, here)
        are_names, are_new = ours.is_name and theirs.is_name, bool(ours.own and theirs.own)
        if not (are_names or are_new) or names.is_house_style(here) or names.is_house_style(there):
            edits += 1
            continue
        if _is_the_sites(here) or _is_the_sites(there):
            continue
        start = min(here.start, there.start)
        if not are_new:
            shuffled.append(start)
            continue
        first = first_places.setdefault((ours.own, theirs.own), start)
        is_repeated = first < min(start, foot if are_names else _OPENING)
        are_in_headlines = ours.is_in_headline and theirs.is_in_headline
        if is_repeated and are_in_headlines:
            return True
        if is_sloppy and (here, there) in slips and not (is_repeated or are_in_headlines):
            continue
        is_telling = is_repeated or are_in_headlines or _open_a_notice(here, there)
        if is_telling and (are_names or _may_be_names(here, there)):
            return True
        if are_names:
            named.append(start)
        else:
            edits += 1
    if not edits and len(shuffled) > 1:  # as where one person succeeds another
        named += shuffled
    # German gives every noun a capital.
    fewest = 1 + one.language.startswith("de") + (is_long and min(named, default=0) >= _LEAD)
    return len(named) >= fewest and min(named) < foot and 4 * len(named) > edits
