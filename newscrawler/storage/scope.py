"""Filters as conditions on the tables."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, func, or_, select

from newscrawler.errors import Fatal
from newscrawler.storage import copies, failed_urls
from newscrawler.storage.connection import exact
from newscrawler.storage.counts import QUARTER, SPIDERS
from newscrawler.storage.filters import MARKS, Filters, end_of, start_of
from newscrawler.storage.known_seeds import seed_ids
from newscrawler.storage.ordering import CLOCK_SLACK, seconds, seed_id
from newscrawler.storage.schema import articles, failures, listings, published_counts

Condition = ColumnElement[bool]

# Up to so many articles are looked up by their ids. More are met soon enough on a walk over all.
FEW = 10_000
_EVER = 2**62
# Made once, since an alias copies every column.
_OTHERS = articles.alias()


def count_up_to(connection: Connection, query: Select[Any], most: int) -> int:
    counted = select(func.count()).select_from(query.limit(most).subquery())
    return connection.execute(counted).scalar_one()


def _kinds(table: Any, filters: Filters) -> list[Condition]:
    """Each can be answered from an index of its own."""
    marks = (
        (filters.edited, table.c.revision > 1, table.c.revision <= 1),
        (filters.removed, table.c.removed_at > "", table.c.removed_at.is_(None)),
        (filters.partial, table.c.partial > "", table.c.partial.is_(None)),
    )
    found = [yes if wanted else no for wanted, yes, no in marks if wanted is not None]
    if filters.languages:
        found.append(is_in_languages(table.c.language, filters.languages))
    return found


def is_in_languages(tag: ColumnElement[str], languages: Iterable[str]) -> Condition:
    return or_(*((tag == t) | tag.between(f"{t}-", f"{t}-zzzzzzzz") for t in languages))


def _is_listed_by(seeds: list[str]) -> Condition:
    """In this form no planner reads through a seed's listings for each article."""
    own = listings.c.article_id == articles.c.id, listings.c.seed_id.concat("").in_(seeds)
    return select(func.count()).where(*own).correlate(articles).scalar_subquery() > 0


class Scope:
    """The articles that some filters allow, apart from their words."""

    def __init__(self, connection: Connection, filters: Filters) -> None:
        self._connection = connection
        self._tests: list[Condition] = []
        # The ids that some filter narrows the articles to, if they are few.
        self._few: Select[Any] | None = None
        self.is_dated = bool(filters.since or filters.until)
        self.earliest, self.latest = -_EVER, _EVER
        self.seed_ids = sorted(seed_ids(connection, filters.seeds)) if filters.seeds else None
        if self.seed_ids is not None:
            theirs = select(listings.c.article_id).where(listings.c.seed_id.in_(self.seed_ids))
            self._narrow(_is_listed_by(self.seed_ids), theirs)
        wanted: dict[str, Any] = {name: getattr(filters, name) or None for name in MARKS}
        self._marks = _kinds(articles, Filters(**wanted))
        for test, same in zip(_kinds(articles, filters), _kinds(_OTHERS, filters), strict=True):
            self._narrow(test, select(_OTHERS.c.id).where(same))
        if filters.since:
            self.earliest = seconds(start := start_of(filters.since))
            if not start.tzinfo:
                self._tests.append(articles.c.local_time >= self.earliest)
                self.earliest -= CLOCK_SLACK
        if filters.until:
            self.latest = seconds(end := end_of(filters.until))
            if not end.tzinfo:
                self._tests.append(articles.c.local_time <= self.latest)
                self.latest += CLOCK_SLACK
        if filters.fold and not filters.q:  # with words, it is among their matches
            self._tests.append(copies.is_first_among(self.as_tests()))

    def _narrow(self, test: Condition, ids: Select[Any]) -> None:
        if self._few is None and count_up_to(self._connection, ids, FEW + 1) <= FEW:
            self._few = ids
        # As a value, so that no planner reads a common kind from its index and then sorts it all.
        self._tests.append(func.coalesce(test, 0) == 1)

    def by_time(self, earliest: int = -_EVER, latest: int = _EVER) -> list[Condition]:
        """For a walk along the index of times. One range, so no planner can pick the wider one."""
        earliest, latest = max(earliest, self.earliest), min(latest, self.latest)
        if self._few is not None:
            return [*self.by_id(), (articles.c.sort_time + 0).between(earliest, latest)]
        if self.seed_ids:
            first, last = self._span_of_seeds()
            earliest, latest = max(earliest, first), min(latest, last)
        column = articles.c.sort_time
        span = column == latest if earliest == latest else column.between(earliest, latest)
        return [*self._tests, span]

    def _span_of_seeds(self) -> tuple[int, int]:
        """So that a walk does not first pass all that came after a seed fell silent."""
        counts = published_counts.c
        first, last = (
            [
                self._connection.scalar(select(end(counts.quarter)).where(counts.seed_id == key))
                for key in self.seed_ids or ()
            ]
            for end in (func.min, func.max)
        )
        return (
            min((q for q in first if q is not None), default=0) * QUARTER,
            max((q for q in last if q is not None), default=0) * QUARTER + QUARTER,
        )

    def by_id(self) -> list[Condition]:
        """For a walk along the ids."""
        few = [] if self._candidates is None else [articles.c.id.in_(self._candidates)]
        return [*few, *self.as_tests()]

    def for_counting(self) -> list[Condition]:
        """For reading all in any order. Even many with a mark are a small share to start from."""
        if self.is_dated:
            return self.by_time()
        return [*self.by_id(), *(self._marks if self._few is None else ())]

    def few_ids(self) -> list[int] | None:
        """Rising, and with all that the filters allow. None unless they allow only a few."""
        if self._candidates is None:
            return None
        # The index of times gives days more than are asked for, whose rows lie together.
        dated = select(articles.c.id).where(*self.by_id())
        return sorted(set(self._connection.scalars(dated if self._few is None else self._few)))

    @cached_property
    def _candidates(self) -> Select[Any] | None:
        if self._few is not None or not self.is_dated:
            return self._few
        dated = select(_OTHERS.c.id).where(_OTHERS.c.sort_time.between(self.earliest, self.latest))
        return dated if count_up_to(self._connection, dated, FEW + 1) <= FEW else None

    def as_tests(self) -> list[Condition]:
        """For articles that are found by other means. No planner can start from these."""
        span = (articles.c.sort_time + 0).between(self.earliest, self.latest)
        return [*self._tests, *([span] if self.is_dated else [])]


def record_conditions(connection: Connection, table: Table, filters: Filters) -> list[Condition]:
    """For jars and images, by when they were stored, and failures, by when they were last seen."""
    if filters.q:
        raise Fatal(f"Only articles can be searched for words, not {table.name}.")
    if _kinds(articles, filters):
        raise Fatal("Only articles have a language or are edited, removed or partial.")
    if filters.fold:
        raise Fatal("Only articles have reprints to fold.")
    conditions: list[Condition] = []
    if filters.seeds and table is failures:
        conditions.append(failed_urls.of_seeds(seed_ids(connection, filters.seeds, table)))
    elif filters.seeds:
        ids = seed_ids(connection, filters.seeds, table)
        seed_url = exact(connection, table.c.seed_url)
        spellings = connection.scalars(select(seed_url).distinct())
        theirs = [url for url in spellings if seed_id(url, SPIDERS[table]) in ids]
        conditions.append(seed_url.in_(theirs))
    when = table.c.last_seen if table is failures else table.c.stored_at
    if filters.since:
        conditions.append(when >= _utc_text(start_of(filters.since)))
    if filters.until:
        conditions.append(when <= _utc_text(end_of(filters.until)))
    return conditions


def _utc_text(moment: datetime) -> str:
    utc = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return utc.isoformat(timespec="seconds")
