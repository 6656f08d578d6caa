"""Follow a pager, or a feed's, from its top to the ground that earlier visits covered."""

import time
from dataclasses import dataclass

from newscrawler.core.entries import DAY, Entry, ListPage
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier import gaps, stand_ins, sweeps
from newscrawler.frontier.visit import FIRST_VISIT_PAGES, Visit
from newscrawler.frontier.walks import Walk, all_settled, last_ids
from newscrawler.storage.links import Sighting
from newscrawler.storage.memories import Floor, SeedMemory, Source

# Only a list that makes up its links gets this far.
MAX_PAGES = 1000
_PAGES_IN_CACHES = 3


@dataclass
class _News(Walk):
    mostly_known_pages: int = 0
    settled_passed: int = 0
    # Rows that are dated before the last visit that left no gap.
    older_passed: int = 0
    is_below_floor: bool = False
    # Past the end of a feed that has overflowed.
    is_in_archive: bool = False
    # Whether the page last read is reason to read the next, known ground or not.
    has_news: bool = False
    is_all_known: bool = False
    has_left_some: bool = False
    # Whether the page last read had no covered row but pinned ones, and whether it was an old copy.
    is_on_new_ground: bool = False
    is_stale: bool = False
    new_rows: int = 0
    # The newest date on that page, and whether a page has been newer than all of the one before.
    newest: float | None = None
    has_risen: bool = False


async def walk_news(visit: Visit, first: ListPage, source: Source) -> None:
    walk = _News(visit, first, source)
    page: ListPage | None = first
    url = referrer = first.url
    repeats = 0
    try:
        while page:
            if entries := await walk.enter(page):
                await _take(walk, page, entries)
            # A feed's newest archive may hold nothing but what the feed itself shows.
            elif not walk.is_in_overlap and (repeats := repeats + 1) > walk.is_in_archive:
                break
            if not (onward := _onward(walk, page)):
                break
            url, referrer = onward, page.url
            if walk.pages >= MAX_PAGES:
                failure = Failed(
                    f"more than {MAX_PAGES:,} pages of news: a backfill reads the rest"
                )
                await visit.record(url, failure, referrer)
                walk.joined = True
                break
            page = await walk.read(url, referrer)
    except Failed:
        visit.is_unfinished = visit.known_as(url) != visit.known_as(visit.memory.dead_end or "")
        await _finish(walk, url, None)
        raise
    await _finish(walk, url, page)
    may_hide_news = visit.memory.order.hides_news or visit.memory.order.is_unknown
    if visit.is_deep and may_hide_news and walk.joined and page and page.next_page:
        await sweeps.sweep(walk, page)


def _onward(walk: _News, page: ListPage) -> str | None:
    memory = walk.visit.memory
    if walk.is_cut_short(page) or walk.is_stale:
        return None
    if not walk.joined:
        if walk.is_all_known and not walk.visit.is_deep and gaps.is_stubborn(gaps.in_news(memory)):
            return None
        walk.is_in_archive |= bool(page.older_page and not page.next_page)
        memory.was_in_archive |= walk.is_in_archive
        return page.next_page or page.older_page
    if not walk.visit.is_deep or walk.is_in_archive:
        return None
    # Rows slip between pages while they are read, and a page may be a cache's old copy.
    read_once = min(memory.rows_read_once / len(page.entries) + 1, sweeps.PAGES_A_DAY)
    if memory.was_in_archive and not page.next_page:
        return page.older_page if walk.pages < read_once else None
    is_short = walk.pages < max(memory.depth or FIRST_VISIT_PAGES, read_once)
    is_covered = walk.is_below_floor and memory.floor and len(walk.passed) >= memory.floor.depth
    return page.next_page if walk.has_news or (is_short and not is_covered) else None


async def _finish(walk: _News, url: str, last: ListPage | None) -> None:
    """`url` is the last page asked for, and `last` what it gave."""
    visit, memory, first = walk.visit, walk.visit.memory, walk.first
    gap = gaps.in_news(memory)
    if walk.is_all_known and last and last.next_page and gaps.is_stubborn(gap) and not walk.joined:
        await visit.commit()
        return
    walk.joined |= gaps.is_lasting(gap)
    if walk.is_in_archive and not last and memory.top:
        walk.joined |= _has_lost_its_top(walk, walk.pages + 1)
    if walk.joined:
        gaps.close_in_news(memory)
        memory.top_missed_since = None
        # A list that ends sooner than it did may have been cut short.
        visit.is_unfinished |= bool(last and not last.next_page and walk.is_cut_short(last))
    else:
        gaps.note(memory, "unread", url, walk.pages + (last is None))
    if visit.is_deep and walk.joined and not visit.is_unfinished:
        # What lies behind a feed that has overflowed today is still to be read again.
        memory.rows_read_once = memory.rows_read_once if walk.is_in_archive else walk.new_rows
        memory.was_in_archive = walk.is_in_archive
    if first.next_page:
        if walk.pages > 1 or not first.has_missed_pager:  # else only a press may lead on
            gaps.close(memory, "no_pager")
        _note_new_pager(walk, last)
    elif walk.joined and not (memory.has_pager or (first.is_cut_off and memory.writes_end)):
        _raise_floor(walk)
    await walk.finish()


def _note_new_pager(walk: _News, last: ListPage | None) -> None:
    """The list seemed to end on its top page, and now goes on."""
    end = walk.visit.memory.end
    if end and end.due_at is None:
        end.due_at = 0
        if walk.joined and last and not (last.next_page or walk.has_left_some):
            end.backfill.resume_at, end.backfill.pages_read = last.url, walk.pages - 1
            end.due_at = time.time() + 3600 * (not end.backfill.is_oldest_first)


def _raise_floor(walk: _News) -> None:
    """If older pages ever turn up, what lies below a list of one page was never asked for."""
    floor = walk.visit.memory.floor
    if floor and (walk.visit.memory.top or not floor.last_ids):
        floor.last_ids, floor.depth = last_ids(walk.first.entries), len(walk.first.entries)


async def _take(walk: _News, page: ListPage, entries: list[Entry]) -> None:
    visit, memory = walk.visit, walk.visit.memory
    seen = await visit.sightings(entries, page.url)
    above = _above_floor(walk, entries, seen)
    wanted = visit.wanted(above, seen)
    walk.unsettled += [e.url_id for e in above if not all_settled([e], seen)]
    taken = {entry.url_id for entry in above} | seen.keys()
    # What lies below the floor of a list in another order is left to its sweep.
    below = [] if memory.order.hides_news else [e for e in entries if e.url_id not in taken]
    for goal in (memory.backfill, memory.end and memory.end.backfill):
        if goal:
            goal.pushed_down += len(wanted)
    walk.new_rows += len(wanted)
    memory.rows_read_once += len(wanted)
    read_at = (walk.source and walk.source.read_at) or 0
    walk.older_passed += sum(bool(e.time and e.time < read_at) for e in entries)
    walk.has_left_some |= len(above) < len(entries)
    if wanted or below:
        queued = visit.queued_links(wanted, page.url)
        await visit.commit(queued_links=queued, settled=False, skip=below)
    walk.has_news = any(_is_since_first_visit(visit, entry) for entry in wanted)
    walk.is_all_known = not wanted
    # As much as can be said of a list that mixes other suggestions into every page.
    is_mostly_known = 2 * sum(all_settled([entry], seen) for entry in above) > len(above)
    walk.mostly_known_pages = walk.mostly_known_pages + 1 if is_mostly_known else 0
    was_joined = walk.joined
    if page.next_page and not walk.is_cut_short(page):
        is_known = all_settled(above, seen) or walk.mostly_known_pages > 2
        walk.joined |= walk.is_below_floor or is_known
        _stop_in_unread_past(walk, entries, seen)
    elif walk.pages > 1 or memory.has_pager:
        # No pager: the list's end, or a notice with a few links to stories, or half a page.
        is_whole = not walk.is_cut_short(page) or walk.is_all_known
        has_shrunk = _has_met_its_far_end(walk)
        walk.joined |= (
            walk.has_met_top or has_shrunk or _has_lost_its_top(walk, walk.pages)
        ) and is_whole
        if walk.is_in_archive or not memory.top:
            walk.joined = walk.is_below_floor or any(each.settled for each in seen.values())
    elif not page.is_cut_off or walk.has_met_top or _never_ends_its_pages(memory):
        _join_single_page(walk, page, seen)
    times = [entry.time for entry in entries if entry.time]
    walk.has_risen |= bool(times and walk.pages > 2 and walk.newest and min(times) > walk.newest)
    walk.newest = max(times, default=None)
    may_go_on = page.next_page or walk.is_in_archive
    if walk.joined and not was_joined and may_go_on and _has_jumped_the_top(walk):
        walk.joined, walk.is_stale = False, True
    pinned = _pinned(memory.top, walk.first)
    walk.is_on_new_ground = not any(seen[key].settled for key in seen.keys() - pinned)


def _has_jumped_the_top(walk: _News) -> bool:
    """From new rows straight to older ones than last headed the list, as to a cached page 2.

    If that lasts for a day, the rows between were withdrawn.
    """
    memory = walk.visit.memory
    met = walk.passed.intersection(memory.top) - _pinned(memory.top, walk.first)
    has_jumped = walk.has_risen or (memory.top and walk.is_on_new_ground and not met)
    if not has_jumped or memory.order.hides_news:
        return False
    memory.top_missed_since = memory.top_missed_since or time.time()
    return time.time() - memory.top_missed_since < DAY


def _has_lost_its_top(walk: _News, page: int) -> bool:
    """Whether the rows last seen on top are gone for good, as those of a parked domain are.

    For a day the list has ended at this page, after it went through other covered ground.
    """
    memory = walk.visit.memory
    gap = gaps.in_news(memory)
    has_lasted = gap is not None and gap.page == page and time.time() - gap.since > DAY
    return has_lasted and 2 * max(walk.settled_passed, walk.older_passed) > len(memory.top)


def _has_met_its_far_end(walk: _News) -> bool:
    """An oldest-first list's last known row. If that has moved up, its end is sought anew."""
    memory = walk.visit.memory
    goal = memory.end.backfill if memory.end else memory.backfill
    if not (goal and goal.is_oldest_first and walk.passed.intersection(goal.end_ids[-1:])):
        return False
    if goal.resume_at and url_id(goal.resume_at) not in walk.urls:
        goal.seek_end()
    return True


def _stop_in_unread_past(walk: _News, entries: list[Entry], seen: dict[str, Sighting]) -> None:
    """A list with no floor was thought to end sooner: its pager may only now have been found."""
    memory = walk.visit.memory
    walk.settled_passed += sum(each.settled for each in seen.values())
    is_past = 2 * walk.settled_passed >= len(entries) and not (seen or walk.has_news)
    if is_past and memory.floor == Floor() and not memory.top and walk.pages >= FIRST_VISIT_PAGES:
        memory.floor = Floor(None, last_ids(entries), len(walk.passed))
        walk.joined = True


def _never_ends_its_pages(memory: SeedMemory) -> bool:
    gap = gaps.in_news(memory)
    return not memory.writes_end and gap is not None and time.time() - gap.since > stand_ins.SECONDS


def _join_single_page(walk: _News, page: ListPage, seen: dict[str, Sighting]) -> None:
    memory, source = walk.visit.memory, walk.source
    known = walk.passed.intersection(memory.top)
    if page.kind != "feed" or not memory.top:  # in a feed, an old story may have been moved up
        known |= {key for key, each in seen.items() if each.settled}
    elif all_settled(last := page.entries[-1:], seen) and source:
        # It reaches back to a story that has not moved: a cache has sent an old copy.
        known |= {entry.url_id for entry in last if not entry.is_since(source.read_at)}
    known -= _pinned(memory.top, page)
    is_full = page.kind == "feed" or len(page.entries) >= max(gaps.FULL_PAGE, 0.8 * len(memory.top))
    has_overflowed = not known and is_full and source and source.rule_id == page.rule_id
    walk.joined = not (has_overflowed and page.older_page)
    if has_overflowed and walk.joined:
        gaps.note(memory, "overflow" if page.kind == "feed" else "no_pager", page.url)


def _pinned(top: list[str], page: ListPage) -> set[str]:
    """The few rows that have kept their places, which say nothing of what passed beneath them."""
    kept = {key for key, entry in zip(top, page.entries, strict=False) if key == entry.url_id}
    return kept if 2 * len(kept) < min(len(top), len(page.entries)) else set()


def _above_floor(walk: _News, entries: list[Entry], seen: dict[str, Sighting]) -> list[Entry]:
    floor = walk.visit.memory.floor
    crossing = walk.floor_position(entries, seen)
    if walk.is_in_archive:
        places = (place for place, entry in enumerate(entries, 1) if all_settled([entry], seen))
        crossing = max(places, default=None)
        # Where known links should have come, an early page below the floor may be an old copy.
        may_stop = not walk.visit.memory.top or walk.pages > _PAGES_IN_CACHES
        row = entries[0 if walk.visit.memory.top else -1]
        if may_stop and floor and floor.at and row.time and not row.is_since(floor.at):
            crossing = crossing or len(entries)  # no known link lies further down
    cut = 0 if walk.is_below_floor else crossing
    walk.is_below_floor |= crossing is not None
    # Whatever appears on the top page is news, however old it says it is.
    if walk.pages == 1 or not floor:
        return entries
    if walk.visit.is_deep and cut is not None:
        # However the list has been sorted since, it was asked for as far down as this.
        cut = max(cut, floor.depth - len(walk.passed) + len(entries))
    # So is a backdated story that stands among newer ones.
    recent = (place for place, e in enumerate(entries[:cut], 1) if not e.is_before(floor.at))
    cut = max(recent, default=0)
    return entries[:cut] + [e for e in entries[cut:] if _is_since_first_visit(walk.visit, e)]


def _is_since_first_visit(visit: Visit, entry: Entry) -> bool:
    return entry.is_since(visit.memory.started_at)
