"""What any walk along a pager keeps track of, whether it is after the news or a backfill."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from newscrawler.core import list_order
from newscrawler.core.entries import DAY, Entry, ListPage
from newscrawler.core.models import Link
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier import gaps, stand_ins, tokens
from newscrawler.frontier.visit import Visit, mark_read
from newscrawler.storage import stories
from newscrawler.storage.links import Sighting
from newscrawler.storage.memories import Source

NO_LINKS = "no article links found"
_MARKED_LINKS = 50
_JUDGED_ROWS = 100
# So many pages in a row may bring only rows that have passed, as featured stories on the top page.
_MOST_OVERLAPS = 3


@dataclass
class Walk:
    visit: Visit
    first: ListPage
    # What `first` is the top of. None where a backfill resumes.
    source: Source | None
    # Whether nothing unread lies between here and what earlier visits read.
    joined: bool = False
    pages: int = 0
    passed: set[str] = field(default_factory=set)
    urls: set[str] = field(default_factory=set)
    unsettled: list[str] = field(default_factory=list)
    known_passed: int = 0
    # The first rows below the top page, which often has an order of its own.
    lower_rows: list[Entry] = field(default_factory=list)
    # Whether the page last entered has no row of its own, and yet the list may go on behind it.
    is_in_overlap: bool = False
    # Whether the page last asked for was redirected to the top one.
    is_sent_to_top: bool = False
    _overlaps: int = 0
    _last_rows: set[str] = field(default_factory=set)

    async def enter(self, page: ListPage) -> list[Entry]:
        """Its entries, but for those that come a second time, as a pinned story does."""
        is_top = bool(self.source) and not self.pages
        if (new := await tokens.see_through(self.visit, page, is_top=is_top)) and self.pages:
            self.passed = {new.get(each, each) for each in self.passed}
            self.unsettled = [new.get(each, each) for each in self.unsettled]
            top = self.first.entries
            top[:] = [e._replace(url_id=new.get(e.url_id, e.url_id)) for e in top]
        if is_top and page.next_page:  # its later pages change with it, as in a redesign
            stand_ins.learn_shapes(self.visit.memory, page)
        self.pages += 1
        self.urls.add(url_id(page.url))
        self._note_end(page)
        if self.source and self.pages <= 2:
            self._note_cut_top(page)
        if self.pages > 1 and _is_same_feed(page, self.first):
            self.is_in_overlap = False
            return []
        entries = [entry for entry in page.entries if entry.url_id not in self.passed]
        self._note_overlap(page, has_own_rows=bool(entries))
        self.passed.update(entry.url_id for entry in entries)
        if self.pages > 1:
            self.lower_rows += entries[: _JUDGED_ROWS - len(self.lower_rows)]
        return entries

    def _note_overlap(self, page: ListPage, has_own_rows: bool) -> None:
        """Past its end, a pager gives the last page again, or the first."""
        rows = {entry.url_id for entry in page.entries}
        is_repeat = rows in (self._last_rows, {entry.url_id for entry in self.first.entries})
        self._last_rows, self._overlaps = rows, 0 if has_own_rows else self._overlaps + 1
        may_go_on = bool(page.next_page) and not is_repeat
        self.is_in_overlap = may_go_on and 0 < self._overlaps <= _MOST_OVERLAPS

    async def read(self, url: str, referrer: str) -> ListPage | None:
        """A later page. None if the pager leads back, or says that there is no more."""
        if url_id(url) in self.urls:
            return None
        self.urls.add(url_id(url))
        page = await self.visit.read(url, referrer)
        self.is_sent_to_top = bool(page and stand_ins.leads_to_top(self.visit.seed, url, page))
        return await _as_later_page(self.visit, url, referrer, page)

    @property
    def rows(self) -> list[Entry]:
        """Those by which the list's order is judged."""
        return [*self.first.entries, *self.lower_rows]

    @property
    def has_met_top(self) -> bool:
        """Whether it has passed most of what the top page showed the last time."""
        top = self.visit.memory.top
        return not top or 2 * len(self.passed.intersection(top)) > len(top)

    def _note_end(self, page: ListPage) -> None:
        memory = self.visit.memory
        if not page.is_cut_off:
            memory.writes_end, memory.left_open_since = True, None
        elif memory.writes_end:
            memory.left_open_since = memory.left_open_since or time.time()
            # A full page with any pager that it had, days on, shows a new template and no trouble.
            is_full = (page.next_page or not memory.has_pager) and not self.is_short(page)
            if is_full and time.time() > memory.left_open_since + 2 * DAY:
                memory.writes_end = memory.closes_html = False

    def _note_cut_top(self, page: ListPage) -> None:
        """A first visit has no earlier top page to tell it how this one ends, or how long it is."""
        memory, first = self.visit.memory, self.first
        may_be_habit = first.kind == "page" and not memory.writes_end
        lasted = gaps.age(memory, "cut_off")
        if not first.is_cut_off or (may_be_habit and lasted > stand_ins.SECONDS):
            gaps.close(memory, "cut_off")
        elif not memory.top:
            lacks_pager = not (first.next_page or memory.writes_end)
            lacks_rows = not page.is_cut_off and len(first.entries) < len(page.entries)
            if lacks_pager or lacks_rows:
                gaps.note(memory, "cut_off", first.url)

    def is_cut_short(self, page: ListPage) -> bool:
        """Whether the transfer seems to have cost it rows or its pager."""
        is_full = page.next_page and not self.is_short(page)
        return page.is_cut_off and self.visit.memory.writes_end and not is_full

    def is_short(self, page: ListPage) -> bool:
        return len(page.entries) < len(self.visit.memory.top or self.first.entries)

    def floor_position(self, entries: list[Entry], seen: dict[str, Sighting]) -> int | None:
        """How many of the entries lie above the floor, if this page crosses it."""
        floor = self.visit.memory.floor
        self.known_passed += len(seen)
        # Most of what was read lies above the true floor. A floor link met sooner is a pinned one.
        if not floor or self.known_passed * 2 < floor.depth:
            return None
        places = [place for place, entry in enumerate(entries, 1) if entry.url_id in floor.last_ids]
        return max(places, default=None)

    async def _note_order(self) -> None:
        order, rows = self.visit.memory.order, self.lower_rows or self.first.entries[:_JUDGED_ROWS]
        ids = [entry.url_id for entry in self.lower_rows[:_MARKED_LINKS]]
        is_newest_first = list_order.is_newest_first(rows)
        if is_newest_first is None and self.visit.is_deep and self.first.next_page:
            dated = await self._with_ages(rows)
            is_newest_first = list_order.is_newest_first(dated)
            order.is_unknown = list_order.has_no_ages(dated)
        if is_newest_first is not None:
            order.is_unknown = False
            order.hides_news = not is_newest_first
        else:
            # Rows change places on no list that goes by date.
            order.hides_news |= list_order.has_been_reordered(order.ids, ids)
            order.ids = ids
        if order.hides_news and not (order.highest_number or self.visit.is_deep):
            numbers = list_order.serial_numbers([*self.first.entries, *rows])
            order.highest_number = max(numbers, default=0)

    async def _with_ages(self, rows: Sequence[Entry]) -> list[Entry]:
        """With their stored stories' dates, and without the tokens whose digits hide a number."""
        visit = self.visit
        times = await visit.services.store.run(stories.publication_times, [r.url_id for r in rows])
        return [
            Entry(r.url_id, Link(visit.known_as(r.link.url)), r.time or times.get(r.url_id))
            for r in rows
        ]

    async def finish(self) -> None:
        if self.source and (self.visit.goal or self.visit.is_deep):
            await self._note_order()
        # Across a gap the top page has to be sent again, changed or not, to lead a visit to it.
        read = []
        if self.source and self.joined and not self.is_cut_short(self.first):
            stand_ins.remember_top(self.visit.memory, self.first)
            tokens.keep_samples(self.visit.memory, self.first)
            read = [mark_read(self.source, self.first)]
        await self.visit.commit(settle=self.unsettled if self.joined else (), sources=read)


def _is_same_feed(page: ListPage, first: ListPage) -> bool:
    """A feed may ignore the page that is asked for, and give its links a new token each time."""
    rows, firsts = ([(e.link.title, e.time) for e in it.entries] for it in (page, first))
    return page.kind == "feed" and rows == firsts and len(set(rows)) > 1


async def read_later_page(visit: Visit, url: str, referrer: str) -> ListPage | None:
    """None if the site says that the list ends before it. Raises `Failed` if it is no list page."""
    return await _as_later_page(visit, url, referrer, await visit.read(url, referrer))


async def _as_later_page(
    visit: Visit, url: str, referrer: str, page: ListPage | None
) -> ListPage | None:
    if page and (page.is_past_end or stand_ins.leads_to_top(visit.seed, url, page)):
        return None
    if not page or not page.entries:
        raise await visit.record(url, Failed(NO_LINKS), referrer)
    if stand_ins.is_for_later_page(visit.memory, url, page):
        raise await visit.record(url, Failed(stand_ins.REASON), referrer)
    return page


def all_settled(entries: Sequence[Entry], seen: dict[str, Sighting]) -> bool:
    return all(entry.url_id in seen and seen[entry.url_id].settled for entry in entries)


def last_ids(entries: Sequence[Entry]) -> list[str]:
    """Many, since a story may be withdrawn, and the last rows may be suggestions that change."""
    return [entry.url_id for entry in entries[len(entries) // 2 :][-_MARKED_LINKS:]]
