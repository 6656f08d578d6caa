"""Whether two stories have the same text, by their sketches. Lengths are in words."""

from collections import Counter
from typing import NamedTuple

from newscrawler.search.sketches import SHINGLE, VALUE_BITS, Sketch

# A stretch this short between shared ones is an edit, and counts as shared.
_EDIT = 9
# What a site may put around a story: a credit, a copyright, a plea to subscribe.
_SITE_LINES = 50
# More than the one paragraph that a quotation takes.
_SHORTEST_CUT = 70
# Two paragraphs that a paper puts in front of an agency's story, to give it a local angle.
_LOCAL_LEAD = 250
# More than a brief, with which a round-up may end.
SHORTEST_STORY = 120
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

    words: float
    # The share of its shingles that the other has.
    verbatim: float
    shared: float
    # Its own words before the first shared ones, and its longest own stretch between shared ones.
    opening: float
    inner_gap: float

    @property
    def gap(self) -> float:
        return max(self.opening, self.inner_gap)

    @property
    def share(self) -> float:
        return self.shared / self.words

    @property
    def edited(self) -> float:
        return self.shared - self.verbatim * self.words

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
    verbatim = len(stretches) / len(marks)
    return _Overlap(own.words, verbatim, shared, stretches[0], max(stretches[1:]))


def _without_local_lead(own: _Overlap, other: _Overlap) -> _Overlap:
    """If that is followed by the other from its beginning: a story, and no brief or quotation."""
    shared = min(own.shared, other.shared)
    is_a_story = shared >= SHORTEST_STORY and other.share >= 0.4
    if is_a_story and other.opening <= _SITE_LINES / 2 and own.opening <= min(_LOCAL_LEAD, shared):
        return own._replace(words=own.words - own.opening, opening=0)
    return own


def is_reprint(one: Story, other: Story) -> bool:
    """Whether either seems a reprint of the other. `verifying` has the last word."""
    shorter, longer = sorted((one, other))
    short, long = _overlap(shorter.sketch, longer.sketch), _overlap(longer.sketch, shorter.sketch)
    long = long._replace(shared=min(long.shared, short.shared))
    # A site's stories share its standing paragraphs, and its forms with other names filled in.
    on_one_site = 0.97 if short.gap and long.gap else 0.85
    if short.verbatim < (on_one_site if one.site == other.site else 0.35):
        return False
    if one.site != other.site:
        short, long = _without_local_lead(short, long), _without_local_lead(long, short)
    if not short.is_mostly_shared(0.62) or _are_filled_in_differently(one, other, short):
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


def _are_filled_in_differently(one: Story, other: Story, overlap: _Overlap) -> bool:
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
    # A copy that has slips among its words has them among its digits too.
    slips = max(0, overlap.edited - SHINGLE * changed) / overlap.shared
    return share >= (0.15 if changed == 2 else 0.05) + min(0.15, 3 * slips)
