"""The publication time: the day that most evidence agrees on, at its most exact."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta, timezone
from functools import partial

from turbohtml import Node

from newscrawler.core.dates import (
    FoundTime,
    date_in_url,
    day_of,
    find_moment,
    read_stamp,
)
from newscrawler.core.dates.addresses import possible_days
from newscrawler.core.dates.calendars import are_near
from newscrawler.core.dates.clocks import in_zone
from newscrawler.core.models import Link, Moment
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.declared_times import declared_times, scripted_times
from newscrawler.extraction.metadata.lines import Surroundings
from newscrawler.extraction.metadata.places import Places
from newscrawler.extraction.metadata.shown_times import (
    only_marked_time,
    time_on_card,
    time_opening_story,
    times_by_headline,
    times_further_down,
)
from newscrawler.extraction.metadata.site_clock import SiteClock
from newscrawler.extraction.page import Page

Times = list[Candidate[FoundTime]]

# What software writes for a time that was never set.
_UNSET = {date.min, date(1970, 1, 1), date(1969, 12, 31), date(1900, 1, 1), date(1899, 12, 30)}
_WIDEST_OFFSET = timedelta(hours=14)
_FAR_ZONES = [timezone(timedelta(hours=hours)) for hours in (-10, 13)]
_TRUSTED = 5
_MAY_FILL_IN = {"text", "labelled", "date", "list", "script"}
_IN_HEAD = ("JSON-LD", "meta", "script")
_MINUTE = timedelta(seconds=61)


def time_candidates(
    page: Page,
    headline: Node | None,
    around: Surroundings,
    places: Places,
    clock: SiteClock,
    hint: Link | None,
    *,
    thorough: bool = False,
) -> Times:
    """`thorough` reads the page's text even where its tags leave no doubt."""
    found = read_declared(list(declared_times(page, headline)), clock)
    # Chinese sites keep the dateline right, and leave the tags to whatever the template does.
    chinese = (clock.locale or "").startswith("zh")
    if not (chinese or thorough) and _settled(declared := credible(found, clock)):
        return declared
    if day := date_in_url(page.url):
        found.append(Candidate(FoundTime(day, ""), "URL", 1.5))
    if hint and hint.published_at:
        found.append(_listed(hint.published_at, hint.published_text or "", clock))
    elif hint and hint.published_text and hint.modified_at:  # an unsure Hijri day
        found += [Candidate(it, "list page", 1.0) for it in clock.read(hint.published_text)[:1]]
    sure = sorted((c for c in found if c.value.is_sure), key=lambda c: -c.weight)
    known_days = [day_of(c.value.moment) for c in sure[:3]]
    known_days += possible_days(page.url)[:3]
    read = partial(clock.read, known_days=known_days)
    shown = times_by_headline(around, read, 5.5 if chinese else 3.5)
    found = credible([*found, *shown], clock)
    if not any(has_clock(c.value) and c.value.absolute and c.weight >= 2 for c in found):
        found += credible(read_declared(scripted_times(page), clock), clock)
        if not any(c.origin.startswith("text") and c.weight >= 2 for c in found):
            found += credible(list(times_further_down(around, read)), clock)
        if not any(c.weight >= 2 for c in found):
            marked = list(only_marked_time(page, around, read)) or time_on_card(page, places, read)
            found += credible([*marked, *time_opening_story(around, read)], clock)
    return found


def choose_time(candidates: Times, clock: SiteClock) -> FoundTime | None:
    """An unsure Hijri day gives way to a sure one that it may be."""
    chosen = _best_supported(candidates, clock)
    if not chosen or chosen.is_sure:
        return chosen
    day = day_of(chosen.moment)
    sure = (c for c in candidates if c.value.is_sure and c.value.absolute)
    near = [c for c in sure if are_near(day_of(c.value.moment), day)]
    return _best_supported(near, clock) or chosen


def _best_supported(candidates: Times, clock: SiteClock) -> FoundTime | None:
    candidates = sorted(candidates, key=lambda candidate: -candidate.weight)[:30]
    groups = [
        [leader, *(c for c in candidates if c is not leader and _are_one(leader, c, clock))]
        for leader in candidates
        if leader.weight
    ]
    if not groups:
        return None
    group = [candidate.value for candidate in max(groups, key=_support)]
    # "3 hours ago" is rounded, so it gives a clock only where nothing gives the day.
    exact = [found for found in group if found.absolute or ":" in found.text] or group
    timed = [found for found in exact if has_clock(found)]
    # Midnight is often a placeholder for a day.
    chosen = min(timed, key=lambda found: (not found.absolute, _is_midnight(found)), default=None)
    if chosen is None:
        return exact[0]
    # Generators fill their stamps with midnight in UTC where the writer gave only the day.
    origins = {c.origin.split()[0] for c in candidates if has_clock(c.value)}
    if _is_midnight(chosen) and _offset(chosen) == timedelta() and origins <= _MAY_FILL_IN:
        return chosen._replace(moment=day_of(chosen.moment))
    if not chosen.zoned:
        chosen = _zoned_spelling(chosen, timed)
    if chosen.zoned and not _offset(chosen):
        chosen = _in_publishers_offset(chosen, candidates, clock)
    return chosen


def _settled(declared: Times) -> bool:
    """Whether a trusted stamp gives minute and offset, and none that matters contradicts it."""
    leader = max(declared, key=lambda candidate: candidate.weight, default=None)
    if not leader or leader.weight < _TRUSTED or _is_midnight(stamp := leader.value):
        return False
    agreed = all(_agree(stamp, other.value) for other in declared if other.weight > 3)
    return agreed and stamp.zoned and bool(_offset(stamp))


def _listed(moment: Moment, text: str, clock: SiteClock) -> Candidate[FoundTime]:
    """The list's time. Its text tells a feed's exact stamp from a rounded "3 hours ago"."""
    read = find_moment(text, now=clock.now, language=clock.locale)
    absolute = read.absolute if read else True
    zoned = False
    if isinstance(moment, datetime):
        local = in_zone(moment.replace(tzinfo=None), clock.zone)
        # An offset that is not the site's was written, if not in the text then in an attribute.
        zoned = bool(moment.tzinfo) and (not read or read.zoned or moment != local)
        moment = moment if moment.tzinfo else local
    found = FoundTime(moment, text, absolute=absolute, zoned=zoned)
    return Candidate(found, "list page", 1.9 if absolute else 1.0)


def read_declared(written: list[Candidate[str]], clock: SiteClock) -> Times:
    found = []
    for candidate in written[:40]:
        stamp = read_stamp(
            candidate.value[:200],
            zone=clock.zone,
            now=clock.now,
            language=clock.locale,
            order=clock.order,
        )
        if stamp:
            if _is_midnight(stamp) and not stamp.zoned:
                stamp = stamp._replace(moment=day_of(stamp.moment))
            weight = candidate.weight if stamp.absolute else candidate.weight / 4
            found.append(Candidate(stamp, candidate.origin, weight))
    return found


def credible(candidates: Times, clock: SiteClock) -> Times:
    """Without times to come, and with little weight on those that may be the page's own clock."""
    now = in_zone(clock.now, clock.zone)
    kept = []
    for candidate in candidates:
        moment = candidate.value.moment
        day = day_of(moment)
        if day in _UNSET or day > now.date() + timedelta(days=1):
            continue
        is_now = (
            isinstance(moment, datetime)
            and abs(in_zone(moment, moment.tzinfo or now.tzinfo) - now) <= 2 * _MINUTE
        )
        kept.append(replace(candidate, weight=candidate.weight / 2) if is_now else candidate)
    return kept


def _support(group: Times) -> float:
    """The leader's weight, and half that of each other kind of origin that agrees with it."""
    kinds: dict[str, float] = {}
    for candidate in group:
        kinds.setdefault(candidate.origin.split()[0], candidate.weight)
    return (group[0].weight + sum(kinds.values())) / 2


def has_clock(found: FoundTime) -> bool:
    return isinstance(found.moment, datetime)


def _is_midnight(found: FoundTime) -> bool:
    return isinstance(found.moment, datetime) and found.moment.time() == time()


def _agree(one: FoundTime, other: FoundTime) -> bool:
    """Whether two times are on one day, or are one instant on two zones' clocks."""
    if day_of(one.moment) == day_of(other.moment):
        return True
    return _zone_gap(one, other) is not None


def _are_one(one: Candidate[FoundTime], other: Candidate[FoundTime], clock: SiteClock) -> bool:
    if _agree(one.value, other.value):
        return True
    return _falls_on(one, other.value, clock) or _falls_on(other, one.value, clock)


def _falls_on(utc: Candidate[FoundTime], day: FoundTime, clock: SiteClock) -> bool:
    """Whether a time in UTC is on a bare day in the site's zone. Any may do for a trusted stamp."""
    stamp, moment = utc.value, utc.value.moment
    if has_clock(day) or not (isinstance(moment, datetime) and stamp.zoned and day.absolute):
        return False
    if _offset(stamp) or _is_midnight(stamp):
        return False
    is_trusted = utc.weight >= _TRUSTED or utc.origin == "list page"
    zones = [clock.zone] if clock.zone else _FAR_ZONES if is_trusted else ()
    return any(moment.astimezone(zone).date() == day.moment for zone in zones)


def _zone_gap(one: FoundTime, other: FoundTime) -> timedelta | None:
    """How far the other's clock is ahead, if a difference of zones explains it."""
    if not (isinstance(one.moment, datetime) and isinstance(other.moment, datetime)):
        return None
    gap = other.moment.replace(tzinfo=None, second=0) - one.moment.replace(tzinfo=None, second=0)
    return gap if abs(gap) <= _WIDEST_OFFSET and not gap % timedelta(minutes=30) else None


def _zoned_spelling(chosen: FoundTime, others: list[FoundTime]) -> FoundTime:
    """The same time where the page gives it with a zone, else where it gives the seconds."""
    gaps = [(other, _zone_gap(chosen, other)) for other in others if other.absolute]
    zoned = (other for other, gap in gaps if other.zoned and gap is not None)
    same = (other for other, gap in gaps if gap == timedelta())
    return next(zoned, None) or max(same, key=lambda other: str(other.moment), default=chosen)


def _in_publishers_offset(utc: FoundTime, candidates: Times, clock: SiteClock) -> FoundTime:
    """UTC is the machine's zone. Where the page shows the publisher's own, move to that."""
    if not isinstance(moment := utc.moment, datetime):
        return utc
    others = [candidate.value for candidate in candidates]
    gaps = [(other, gap) for other in others if (gap := _zone_gap(utc, other)) is not None]
    for other, gap in gaps:
        # With no gap, one clock is stamped with two zones, and UTC is the likelier slip.
        if other.zoned and (offset := _offset(other)) and gap in (offset, timedelta()):
            return other
    for other, gap in gaps:
        if not other.zoned and gap and _offset(other) in (gap, None):
            return utc._replace(moment=moment.astimezone(timezone(gap)))
    # East Asian sites show local time, and their templates often add a Z to it for search engines.
    # A blog that keeps UTC stamps its dateline or its list so too.
    shows_same_clock = any(not other.zoned and not gap for other, gap in gaps)
    is_kept = any(c.value.zoned and not c.origin.startswith(_IN_HEAD) for c in candidates)
    if shows_same_clock and not is_kept and (clock.locale or "")[:2] in ("zh", "ja", "ko"):
        return utc._replace(moment=in_zone(moment.replace(tzinfo=None), clock.zone))
    local = in_zone(moment, clock.zone)
    if local.date() != moment.date() and any(other.moment == local.date() for other in others):
        return utc._replace(moment=local)
    return utc


def _offset(found: FoundTime) -> timedelta | None:
    return found.moment.utcoffset() if isinstance(found.moment, datetime) else None
