"""What a site's clear pages say of its unclear ones: its order of days, zone and calendar."""

from datetime import datetime, timedelta, timezone, tzinfo

from newscrawler.core.models import DateHabits, Order

# So many pages in a row undo one that disagreed.
_ORDERS_KEPT = 5
_MONTHS_KEPT = 12
_STARTS_KEPT = 120


def learn(known: DateHabits, shown: DateHabits) -> DateHabits:
    """Add what a page settled. Most pages change nothing, so there is seldom anything to store."""
    kept: dict[tuple[int, int, timedelta | None], datetime] = {}
    for stamp in (*known.stamps, *shown.stamps):
        kept.setdefault((stamp.year, stamp.month, stamp.utcoffset()), stamp)
    stamps = sorted(kept.values())[-_MONTHS_KEPT:]
    languages = tuple(dict.fromkeys((*known.languages, *shown.languages)))[-_MONTHS_KEPT:]
    starts = tuple(dict.fromkeys((*known.month_starts, *shown.month_starts)))[-_STARTS_KEPT:]
    orders = (*known.orders, *shown.orders)[-_ORDERS_KEPT:]
    return DateHabits(orders, tuple(stamps), languages, starts)


def usual_order(habits: DateHabits) -> Order | None:
    return habits.orders[0] if len(set(habits.orders)) == 1 else None


def contradict(habits: DateHabits, zone: tzinfo) -> bool:
    """Whether a site keeps another clock. One stamp is not enough: it may be a reprint's."""
    return len(habits.stamps) > 1 and not any(_fits(zone, stamp) for stamp in habits.stamps)


def usual_offset(habits: DateHabits, wall: datetime) -> tzinfo | None:
    """The offset of a time on the site's clock, if all zones that fit its stamps agree on it.

    One offset is not a zone: -05:00 in July is Chicago or Lima, which differ in January.
    """
    from newscrawler.core.locales import all_zones

    zones = all_zones() if habits.stamps else []
    offsets = {it.utcoffset(wall) for it in zones if all(_fits(it, s) for s in habits.stamps)}
    return timezone(offsets.pop() or timedelta()) if len(offsets) == 1 else None


def _fits(zone: tzinfo, stamp: datetime) -> bool:
    return stamp.astimezone(zone).utcoffset() == stamp.utcoffset()
