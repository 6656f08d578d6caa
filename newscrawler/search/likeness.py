"""Whether two stories have the same text, by their sketches. Lengths are in words."""

from collections import Counter
from typing import NamedTuple

from newscrawler.search.sketches import VALUE_BITS, Sketch

# A stretch this short between shared ones is an edit, and counts as shared.
_EDIT = 9
# What a site may put around a story: a credit, a copyright, a plea to subscribe.
_SITE_LINES = 50
# More than the one paragraph that a quotation takes.
_SHORTEST_CUT = 70
# In a text up to this long, one number may be all the news.
_SHORT_FORM = 150
_DAY = 86400


class Story(NamedTuple):
    sketch: Sketch
    site: int
    # When it was published, or else stored, and whether that is known to the minute.
    time: int
    is_timed: bool


class _Overlap(NamedTuple):
    """How one text lies against another."""

    words: int
    # The share of its shingles that the other has.
    verbatim: float
    shared: float
    # Its own words before the first shared ones, and its longest own stretch before the last.
    opening: float
    gap: float

    @property
    def share(self) -> float:
        return self.shared / self.words

    def is_mostly_shared(self, share: float) -> bool:
        return self.share >= share or (self.share >= 0.42 and self.own <= _SITE_LINES)

    @property
    def own(self) -> float:
        return self.words - self.shared


def _overlap(own: Sketch, other: Sketch) -> _Overlap:
    theirs, ceiling = set(other.sample), other.ceiling
    marks = bytes([each in theirs for each in own.sample if each <= ceiling])
    step = own.words / max(len(marks), 1)
    *stretches, _ = (len(run) * step for run in marks.split(b"\1"))
    if len(stretches) < 4:
        return _Overlap(own.words, 0, 0, own.words, own.words)
    edited = sum(each for each in stretches[1:] if each <= max(_EDIT, step))
    shared = len(stretches) * step + edited
    return _Overlap(own.words, len(stretches) / len(marks), shared, stretches[0], max(stretches))


def is_reprint(one: Story, other: Story) -> bool:
    """Whether either is a reprint of the other."""
    if one.sketch == other.sketch:
        return True
    shorter, longer = sorted((one, other))
    short, long = _overlap(shorter.sketch, longer.sketch), _overlap(longer.sketch, shorter.sketch)
    long = long._replace(shared=min(long.shared, short.shared))
    # A site's stories share its standing paragraphs, and its forms with other names filled in.
    on_one_site = 0.97 if short.gap and long.gap else 0.85
    if short.verbatim < (on_one_site if one.site == other.site else 0.35):
        return False
    if not short.is_mostly_shared(0.62) or _are_filled_in_differently(one, other):
        return False
    # Two stories above the same small print.
    if min(short.gap, long.gap) > max(20, 0.3 * short.shared):
        return False
    slack = 0 if one.is_timed and other.is_timed else _DAY
    if longer.time > shorter.time + slack:
        # It may be a round-up or a comment that takes in the whole of the shorter one.
        return long.is_mostly_shared(0.6) and long.gap <= max(30, 0.4 * long.shared)
    is_cut = short.shared >= _SHORTEST_CUT and long.share >= 0.15 and long.opening <= _SITE_LINES
    return is_cut or long.is_mostly_shared(0.4)


def _are_filled_in_differently(one: Story, other: Story) -> bool:
    """Whether they have other numbers in the same places, as a forecast has from day to day."""
    ones, others = set(one.sketch.numbers), set(other.sketch.numbers)
    places = (Counter(each >> VALUE_BITS for each in own) for own in (ones - others, others - ones))
    changed = (next(places) & next(places)).total()
    if not changed or one.site == other.site:
        return bool(changed)
    share = changed / (changed + len(ones & others))
    # A reprint may have a slip, or a newer toll.
    if abs(one.time - other.time) < 0.75 * _DAY:
        return changed > 1 and share >= 0.25
    if changed == 1:
        return share >= 0.15 and min(one.sketch.words, other.sketch.words) <= _SHORT_FORM
    return share >= (0.15 if changed == 2 else 0.05)
