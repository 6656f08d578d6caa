"""The publication time: the day that most evidence agrees on, at its most exact."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, timezone, tzinfo

from turbohtml import Node

from newscrawler.dates import FoundTime, date_in_url, day_of, find_moments, read_stamp
from newscrawler.dates.clocks import in_zone
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.declared_times import declared_times, scripted_times
from newscrawler.extraction.metadata.lines import Surroundings
from newscrawler.extraction.metadata.shown_times import times_by_headline, times_further_down
from newscrawler.extraction.page import Page
from newscrawler.models import Link

Times = list[Candidate[FoundTime]]

# What software writes for a time that was never set.
_UNSET = {date(1970, 1, 1), date(1969, 12, 31), date(1900, 1, 1), date(1899, 12, 30)}
_WIDEST_OFFSET = timedelta(hours=14)
_MINUTE = timedelta(seconds=61)


@dataclass(frozen=True, slots=True)
class SiteClock:
    """How the site's times are to be read."""

    zone: tzinfo | None
    now: datetime
    locale: str | None


def time_candidates(
    page: Page, headline: Node | None, around: Surroundings, clock: SiteClock, hint: Link | None
) -> Times:
    found = _read(list(declared_times(page, headline)), clock)
    if day := date_in_url(page.url):
        found.append(Candidate(FoundTime(day, ""), "URL", 1.5))
    if hint and hint.published_at:
        exact = isinstance(hint.published_at, datetime)
        listed = FoundTime(hint.published_at, hint.published_text or "", zoned=exact)
        found.append(Candidate(listed, "list page", 1.9 if exact else 1.0))
    known_days = [day_of(c.value.moment) for c in sorted(found, key=lambda c: -c.weight)[:3]]

    def read(text: str) -> list[FoundTime]:
        if text.isdecimal() and len(text) > 8:
            return [stamp] if (stamp := read_stamp(text, zone=clock.zone)) else []
        return find_moments(
            text, zone=clock.zone, now=clock.now, language=clock.locale, known_days=known_days
        )

    found = _credible([*found, *times_by_headline(around, read)], clock)
    if not any(_has_clock(c.value) and c.value.absolute and c.weight >= 2 for c in found):
        found += _credible(_read(scripted_times(page), clock), clock)
        if not any(c.origin.startswith("text") and c.weight >= 2 for c in found):
            found += _credible(list(times_further_down(around, read)), clock)
    return found


def choose_time(candidates: Times, clock: SiteClock) -> FoundTime | None:
    candidates = sorted(candidates, key=lambda candidate: -candidate.weight)[:30]
    groups = [
        [leader, *(c for c in candidates if c is not leader and _agree(leader.value, c.value))]
        for leader in candidates
        if leader.weight
    ]
    if not groups:
        return None
    group = [candidate.value for candidate in max(groups, key=_support)]
    timed = [found for found in group if _has_clock(found)]
    # Midnight is often a day's placeholder, and "3 hours ago" is rounded.
    chosen = min(timed, key=lambda t: (not t.absolute, _is_midnight(t)), default=group[0])
    return _with_best_zone(chosen, timed, clock) if timed else chosen


def _read(written: list[Candidate[str]], clock: SiteClock) -> Times:
    found = []
    for candidate in written[:40]:
        stamp = read_stamp(
            candidate.value[:200], zone=clock.zone, now=clock.now, language=clock.locale
        )
        if stamp:
            if _is_midnight(stamp) and not stamp.zoned:
                stamp = replace(stamp, moment=day_of(stamp.moment))
            weight = candidate.weight if stamp.absolute else candidate.weight / 4
            found.append(Candidate(stamp, candidate.origin, weight))
    return found


def _credible(candidates: Times, clock: SiteClock) -> Times:
    """Without times to come, and with little weight on those that may be the page's own clock."""
    now = in_zone(clock.now, clock.zone)
    kept = []
    for candidate in candidates:
        moment = candidate.value.moment
        day = day_of(moment)
        if day in _UNSET or day > now.date() + timedelta(days=1):
            continue
        if isinstance(moment, datetime):
            is_now = abs(in_zone(moment, moment.tzinfo or now.tzinfo) - now) <= 2 * _MINUTE
        else:
            is_now = day >= now.date()
            if is_now and candidate.origin == "text over the headline" and candidate.weight < 2.5:
                continue
        kept.append(replace(candidate, weight=candidate.weight / 2) if is_now else candidate)
    return kept


def _support(group: Times) -> float:
    """The leader's weight, and half that of each other kind of origin that agrees with it."""
    kinds: dict[str, float] = {}
    for candidate in group:
        kinds.setdefault(candidate.origin.split()[0], candidate.weight)
    return (group[0].weight + sum(kinds.values())) / 2


def _has_clock(found: FoundTime) -> bool:
    return isinstance(found.moment, datetime)


def _is_midnight(found: FoundTime) -> bool:
    return isinstance(found.moment, datetime) and found.moment.time() == time()


def _agree(one: FoundTime, other: FoundTime) -> bool:
    """Whether two times are on one day, or are one instant on two zones' clocks."""
    if day_of(one.moment) == day_of(other.moment):
        return True
    return _zone_gap(one, other) is not None


def _zone_gap(one: FoundTime, other: FoundTime) -> timedelta | None:
    """How far the other's clock is ahead, if a difference of zones explains it."""
    if not (isinstance(one.moment, datetime) and isinstance(other.moment, datetime)):
        return None
    gap = other.moment.replace(tzinfo=None, second=0) - one.moment.replace(tzinfo=None, second=0)
    return gap if abs(gap) <= _WIDEST_OFFSET and not gap % timedelta(minutes=30) else None


def _with_best_zone(chosen: FoundTime, timed: list[FoundTime], clock: SiteClock) -> FoundTime:
    """The chosen time in the publisher's offset, which another of its spellings may give."""
    spellings = [
        (t, gap) for t in timed if t.absolute and (gap := _zone_gap(chosen, t)) is not None
    ]
    if not chosen.zoned:
        zoned = [found for found, _ in spellings if found.zoned and _offset(found) is not None]
        if not zoned:
            same = (found for found, gap in spellings if not gap)
            return max(same, key=lambda found: str(found.moment), default=chosen)
        chosen = zoned[0]
        spellings = [(t, gap) for t in timed if (gap := _zone_gap(chosen, t)) is not None]
    if _offset(chosen) or not isinstance(chosen.moment, datetime):
        return chosen
    # UTC is the machine's zone, and seldom the publisher's.
    for found, gap in spellings:
        if found.zoned and (offset := _offset(found)) and gap in (offset, timedelta()):
            return found
    for found, gap in spellings:
        if found.zoned:
            continue
        if gap and _offset(found) in (gap, None):
            return replace(chosen, moment=chosen.moment.astimezone(timezone(gap)))
        # East Asian sites show local time, and often stamp that same clock as UTC.
        if not gap and _offset(found) and (clock.locale or "")[:2] in ("zh", "ja", "ko"):
            return replace(chosen, moment=in_zone(chosen.moment.replace(tzinfo=None), clock.zone))
    return chosen


def _offset(found: FoundTime) -> timedelta | None:
    return found.moment.utcoffset() if isinstance(found.moment, datetime) else None
