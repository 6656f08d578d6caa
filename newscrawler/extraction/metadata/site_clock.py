"""How a page's times are to be read, and what they teach about its site."""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, date, datetime, tzinfo
from functools import cached_property
from itertools import islice

from newscrawler.core.dates import FoundTime, day_of, find_moments, read_stamp
from newscrawler.core.dates.calendars import are_near, has_other_year
from newscrawler.core.dates.habits import contradict, usual_offset, usual_order
from newscrawler.core.dates.order import order_in, order_on_page
from newscrawler.core.locales import implied_zone, site_country
from newscrawler.core.models import DateHabits, Moment, Order, Unsettled
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.page import Page

# Of a page's other dates: each is a dateline or a list's row.
_LONGEST_RUN, _MOST_RUNS = 100, 50


class SiteClock:
    def __init__(
        self,
        page: Page,
        language: str | None,
        zone: tzinfo | None,
        now: datetime | None,
        habits: DateHabits,
    ) -> None:
        self._page = page
        self._language = (language or "").partition("-")[0]
        if habits.languages and self._language not in habits.languages:
            habits = replace(habits, stamps=(), languages=())
        self._habits = habits
        self._has_asked_page = False
        implied = implied_zone(language, page.url)
        self.zone = zone or (implied if implied and not contradict(habits, implied) else None)
        self.now = (now or datetime.now(UTC)).astimezone(UTC)
        # English orders its dates by country, and a site's domain says more of that than `en-US`.
        country = site_country(language, page.url) if language in ("en", "en-US") else None
        self.locale = f"en-{country}" if country else language

    def order(self) -> Order | None:
        self._has_asked_page = True
        return self._order_on_page or usual_order(self._habits)

    def read(self, text: str, known_days: Collection[date] = ()) -> list[FoundTime]:
        """The times in a line of text or an attribute."""
        if text.isdecimal() and len(text) > 8:
            return [stamp] if (stamp := read_stamp(text, zone=self.zone)) else []
        return find_moments(
            text,
            zone=self.zone,
            now=self.now,
            language=self.locale,
            known_days=known_days,
            order=self.order,
        )

    def sure_moment(self, found: FoundTime | None) -> Moment | None:
        """A Hijri day is as sure as the start of its month, which other dates may show."""
        if not found or found.is_sure or not (table := found.month_start):
            return found.moment if found else None
        for known in (self._month_starts_on_page, self._habits.month_starts):
            if starts := {start for start in known if are_near(start, table)}:
                return found.moment + (starts.pop() - table) if len(starts) == 1 else None
        return found.moment if site_country(None, self._page.url) == "sa" else None

    def with_usual_zone(self, moment: Moment | None) -> Moment | None:
        if isinstance(moment, datetime) and not moment.tzinfo:
            return moment.replace(tzinfo=usual_offset(self._habits, moment))
        return moment

    def unsettled(self, found: FoundTime | None, moment: Moment | None) -> Unsettled:
        if found and not moment:
            return "month"
        if self._has_asked_page and not self._order_on_page:
            return "order"
        return "zone" if isinstance(moment, datetime) and not moment.tzinfo else None

    def habits_shown(
        self, published: FoundTime | None, candidates: list[Candidate[FoundTime]]
    ) -> DateHabits:
        """Only what the page itself settled, so that a habit never confirms itself."""
        if published is None:
            return DateHabits()
        day = day_of(published.moment)
        texts = [it.value.text for it in candidates if day_of(it.value.moment) == day]
        in_iso = any(text.startswith(str(day)) for text in texts)
        order = order_in(texts, [day] if in_iso else [])
        order = order or (self._order_on_page if self._has_asked_page else None)
        stamp = _local_stamp(published, [it.value for it in candidates])
        orders = (order,) if order else ()
        shown = DateHabits(orders, (stamp,), (self._language,)) if stamp else DateHabits(orders)
        if any(it.value.month_start for it in candidates):
            return replace(shown, month_starts=self._month_starts_on_page)
        return shown

    @cached_property
    def _month_starts_on_page(self) -> tuple[date, ...]:
        """By the Hijri days that have their weekday or their Gregorian day beside them."""
        runs = (run for run in self._page.document.stripped_strings if len(run) <= _LONGEST_RUN)
        dated = islice(filter(has_other_year, runs), _MOST_RUNS)
        times = (it for run in dated for it in find_moments(run, language=self.locale))
        return tuple(sorted({it.month_start for it in times if it.is_sure and it.month_start}))

    @cached_property
    def _order_on_page(self) -> Order | None:
        return order_on_page(self._page.document)


def _local_stamp(published: FoundTime, others: list[FoundTime]) -> datetime | None:
    """UTC is the machine's zone, an epoch has none, and a feed may keep another than its pages."""
    stamp = published.moment
    if not (isinstance(stamp, datetime) and published.zoned and stamp.utcoffset()):
        return None
    shown = (it.moment for it in others if not it.zoned and it.absolute)
    hours = {moment.hour for moment in shown if isinstance(moment, datetime)}
    return stamp if not published.text.isdecimal() and (not hours or stamp.hour in hours) else None
