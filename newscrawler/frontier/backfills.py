"""Follow a pager past known links, as far as a backfill or a first visit asks."""

import time
from dataclasses import replace

from newscrawler.core.entries import DAILY, DAY, Entry, ListPage, epoch, since_epoch
from newscrawler.core.list_order import is_oldest_first
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier import gaps, stand_ins, tokens, walks
from newscrawler.frontier.visit import FIRST_VISIT_PAGES, Visit
from newscrawler.frontier.walks import Walk, all_settled
from newscrawler.storage.links import Sighting
from newscrawler.storage.memories import Backfill, Floor, ListEnd, SeedMemory, Source

# The daily reading goes as deep as backfills went, up to this.
MAX_DAILY_PAGES = 20
# Many pagers offer a page past the last. But a hiccup or a bot challenge looks just the same.
VISITS_TO_BELIEVE_AN_END = 3
# The least time before the end of a list is looked at again: any list's, and one that grows there.
_END_PAUSE, _GROWING_END_PAUSE = 1800, 300
_LATE = 600


def first_visit(due_since: float | None = None) -> Backfill:
    return Backfill(FIRST_VISIT_PAGES, None, due_since or time.time())


def came_meanwhile(goal: Backfill, entries: list[Entry]) -> int:
    """How many have appeared since the backfill was due, if that was a while ago."""
    is_late = time.time() - goal.started_at > _LATE and not goal.until
    return sum(entry.is_since(goal.started_at) for entry in entries) if is_late else 0


def due_at_end(memory: SeedMemory) -> Backfill | None:
    """The backfill that came to the list's end, if it is time to see whether that was the end."""
    end = memory.end
    if not end or end.due_at is None or 0 < end.due_at - time.time() <= DAY:
        return None
    memory.end = None
    return replace(end.backfill, is_at_end=True, resume_at_was_dead=True)


async def resume(visit: Visit, goal: Backfill) -> bool:
    """False if the backfill has to start from the top, as it does when its page is gone."""
    if not (url := goal.resume_at):
        return False
    is_missing = False
    try:
        page = await walks.read_later_page(visit, tokens.renewed(visit.memory, url), visit.seed.url)
    except Failed as failure:
        if not _is_believed(visit.memory, url, failure):
            raise
        page, is_missing = None, failure.is_missing
    if page:
        await walk_back(visit, goal, page, None)
    elif goal.is_oldest_first and goal.end_ids:
        goal.seek_end()  # its last page has gone
        return False
    elif goal.resume_at_was_dead:
        _suspend(visit.memory, goal, is_missing=is_missing)
        await visit.commit()
    else:
        return False
    return True


async def walk_back(visit: Visit, goal: Backfill, first: ListPage, source: Source | None) -> None:
    """Read on from `first`: the top of `source`, or with no source, where a backfill resumes."""
    memory = visit.memory
    walk = Walk(visit, first, source, joined=memory.floor is None or source is None)
    if goal.until:
        walk.source = None  # it passes over the news, so it leaves no mark for later visits
    page: ListPage | None = first
    last, url = first, goal.resume_at
    while page and ((entries := await walk.enter(page)) or walk.is_in_overlap):
        last = page if entries else last
        if entries and not await _take(walk, goal, page, entries):
            await _finish(walk, goal, url or page.next_page)
            return
        if not page.next_page or walk.is_cut_short(page):
            break
        await visit.between_pages()
        onward = page.next_page
        try:
            page = await walk.read(onward, page.url)
        except Failed as failure:
            await _note_dead_end(walk, goal, last, url, failure)
            raise
        if page and not walk.passed.issuperset(entry.url_id for entry in page.entries):
            url = onward
    await _reach_end(walk, goal, last, url)


async def _note_dead_end(
    walk: Walk, goal: Backfill, before: ListPage, led_there: str | None, failure: Failed
) -> None:
    memory, url = walk.visit.memory, before.next_page or before.url
    goal.resume_at_was_dead = walk.joined and _may_end_the_list(failure)
    is_believed = _is_believed(memory, url, failure)
    is_short = walk.is_short(before)
    memory.pager_overshoots |= failure.is_missing and is_short
    is_past_end = is_short or (failure.is_missing and memory.pager_overshoots)
    if not (_may_end_the_list(failure) and is_past_end):
        gaps.note(memory, "unread", url)
    elif (gap := gaps.in_backfill(memory)) and url_id(gap.url) in walk.urls - {url_id(url)}:
        gaps.close(memory, "unread")  # it has been read on the way here
    # An oldest-first list grows on its last page, which is not the one that its pager ends at.
    is_unsorted = is_short and not is_oldest_first(walk.rows[::-1])
    if grows_before := (goal.is_oldest_first or is_unsorted) and goal.resume_at_was_dead:
        _step_back(walk, goal, before, led_there)
    if is_believed or grows_before:
        _suspend(memory, goal, is_missing=failure.is_missing)
    await walk.finish()


def _is_believed(memory: SeedMemory, url: str, failure: Failed) -> bool:
    """Count a visit on which this page gave nothing. Is it time to take that for the list's end?"""
    if not _may_end_the_list(failure):
        return False
    memory.dead_end_visits = memory.dead_end_visits + 1 if memory.dead_end == url else 1
    memory.dead_end = url
    is_gone = failure.is_missing and _until_believed_gone(memory) < 0
    return memory.dead_end_visits >= (2 if is_gone else VISITS_TO_BELIEVE_AN_END)


def _until_believed_gone(memory: SeedMemory) -> float:
    """In seconds, for a gap's page of which the site says that there is no such page."""
    gap = gaps.in_backfill(memory)
    return gap.since + DAILY - time.time() if gap else DAILY


def _may_end_the_list(failure: Failed) -> bool:
    """A block (401, 403) is not the end: the pages behind it are read on a later visit."""
    return not failure.transient and failure.status not in (401, 403)


async def _finish(walk: Walk, goal: Backfill, url: str | None) -> None:
    """It has gone as far as was asked. `url` is of a page from which it could go on."""
    memory = walk.visit.memory
    memory.backfill = None
    gaps.close(memory, "unread")
    if not goal.until:
        memory.floor = memory.floor or Floor(since_epoch(walk.visit.since))
        if goal.is_oldest_first and not memory.end:
            # Its news are at the far end.
            onward = replace(goal, pages=0, resume_at=url, seeks_end=True)
            memory.end = ListEnd(onward, 0)
    await walk.finish()


async def _reach_end(walk: Walk, goal: Backfill, last: ListPage, url: str | None) -> None:
    """`url` led to the last page with rows of its own. None if that is the top."""
    memory = walk.visit.memory
    is_cut_short = walk.is_cut_short(last)
    # Behind a full page, a redirect to the top says no more than a 404 does.
    is_missing = walk.is_sent_to_top and not (walk.is_short(last) or memory.pager_overshoots)
    if is_cut_short:
        gaps.note(memory, "unread", last.url)
    elif is_missing and last.next_page:
        gaps.note(memory, "unread", last.next_page)
    else:
        gaps.close(memory, "unread")
    if last.has_missed_pager:
        gaps.note(memory, "no_pager", last.url)
    walk.joined |= walk.has_met_top or not memory.has_pager
    if not goal.until:
        memory.floor = memory.floor or Floor(since_epoch(walk.visit.since))
        # Below a single page the floor stays, in case that page has lost its pager.
        if url and walk.joined and not (goal.since or is_cut_short):
            memory.floor = Floor()
    _step_back(walk, goal, last, url)
    _suspend(memory, goal, has_pager=bool(url or last.next_page), is_missing=is_missing)
    await walk.finish()


def _step_back(walk: Walk, goal: Backfill, last: ListPage, url: str | None) -> None:
    """Have it go on with the last page that had rows, to which `url` led."""
    goal.resume_at, goal.pages_read = url, max(0, goal.pages_read - 1)
    if walk.is_cut_short(last) or (last.next_page and not goal.is_oldest_first):
        goal.end_ids = []
        return
    goal.end_ids = walks.last_ids(last.entries)
    # A short page is the last, wherever its pager points.
    goal.seeks_end &= bool(last.next_page) and not walk.is_short(last)


def _suspend(
    memory: SeedMemory, goal: Backfill, *, has_pager: bool = True, is_missing: bool = False
) -> None:
    """The list seems to end here. Look again, at growing intervals up to a day."""
    if is_missing and _until_believed_gone(memory) < 0:
        gaps.close(memory, "unread")
        memory.pager_overshoots = True
    now, gap = time.time(), gaps.in_backfill(memory)
    goal.ended_at = goal.ended_at or now
    longest = _until_believed_gone(memory) if is_missing else DAILY
    pause = min(max(now - goal.ended_at, _END_PAUSE), longest)
    if gap and not is_missing and now - gap.since < DAY:
        pause = 0
    elif goal.is_oldest_first:
        pause = _GROWING_END_PAUSE
    memory.backfill = None
    if gap or not goal.until:
        # The top page is read anyway, and says itself when there is more.
        memory.end = ListEnd(goal, now + pause if has_pager or gap else None)


async def _take(walk: Walk, goal: Backfill, page: ListPage, entries: list[Entry]) -> bool:
    """Queue all that the backfill asks for. False once it has reached its page count or its day."""
    visit, memory = walk.visit, walk.visit.memory
    since, until = since_epoch(visit.since), since_epoch(visit.until)
    seen = await visit.sightings(entries, page.url)
    if walk.pages == 1:
        _look_at_first_page(walk, goal, entries)
    goal.is_oldest_first |= goal.is_at_end and is_oldest_first(entries)
    if 1 < walk.pages <= FIRST_VISIT_PAGES:  # one short page has too few rows to tell
        goal.is_oldest_first |= is_oldest_first(walk.rows)
    stand_ins.learn_shapes(memory, page)
    crosses = walk.floor_position(entries, seen) is not None
    if not (walk.joined or until):
        visit.note_news(entries, seen)
    walk.joined |= bool(until) or crosses or all_settled(entries, seen)
    is_ahead = bool(until and await _is_ahead(visit, entries, until))
    asked = [e for e in entries if not (is_ahead or e.is_before(since) or e.is_after(until))]
    if goal.seeks_end and page.next_page:
        # Once time has passed, any undated one may have come since.
        is_late = time.time() - goal.started_at > _END_PAUSE
        asked = [e for e in asked if e.is_since(memory.started_at) or (is_late and not e.time)]
    wanted = visit.wanted(asked, seen)
    goal.pages_read += not is_ahead
    goal.pushed_down += came_meanwhile(goal, wanted)
    if walk.joined:
        goal.resume_at, goal.resume_at_was_dead = page.next_page or goal.resume_at, False
    if until:
        await visit.commit(queued_links=visit.queued_links(wanted, page.url), settled=False)
    else:
        if wanted and not goal.seeks_end:
            memory.depth = min(
                max(memory.depth, goal.pages_read, FIRST_VISIT_PAGES), MAX_DAILY_PAGES
            )
        await _cover(walk, goal, page, entries, seen, asked, wanted)
    if not page.next_page or walk.is_cut_short(page):
        return True
    # The stories that came since it began have pushed those that it is after further down.
    more = -(-goal.pushed_down // len(page.entries))
    if goal.pages and goal.pages_read >= goal.pages + more:
        return False
    if goal.is_oldest_first:
        return not is_ahead
    return is_ahead or not (since and await _is_past(visit, entries, since))


def _look_at_first_page(walk: Walk, goal: Backfill, entries: list[Entry]) -> None:
    memory = walk.visit.memory
    if not goal.resume_at:
        # One that has shrunk may have too few rows left to show its order.
        is_as_before = goal.is_at_end and not is_oldest_first(entries[::-1])
        goal.is_oldest_first = is_oldest_first(entries) or (goal.is_oldest_first and is_as_before)
    elif goal.resume_at == memory.dead_end:
        memory.dead_end = None
    # What stood at the end is still there, so that page was no notice: all behind it is new.
    if goal.is_at_end and 2 * len(walk.passed.intersection(goal.end_ids)) > len(goal.end_ids):
        grows_there = walk.first.next_page and not is_oldest_first(entries[::-1])
        goal.pages = 0 if grows_there else goal.pages


async def _cover(
    walk: Walk,
    goal: Backfill,
    page: ListPage,
    entries: list[Entry],
    seen: dict[str, Sighting],
    asked: list[Entry],
    wanted: list[Entry],
) -> None:
    """Queue a page's links, and move the floor down to it."""
    walk.unsettled += [
        entry.url_id
        for entry in entries
        if not all_settled([entry], seen) and (entry.url_id in seen or not walk.joined)
    ]
    settle: list[str] = []
    if walk.joined:
        settle, walk.unsettled = walk.unsettled, []
        if not goal.seeks_end:
            _lower_floor(walk, entries)
    dealt_with = seen.keys() | {entry.url_id for entry in asked}
    await walk.visit.commit(
        queued_links=walk.visit.queued_links(wanted, page.url),
        settled=walk.joined,
        skip=[entry for entry in entries if entry.url_id not in dealt_with],
        settle=settle,
    )


def _lower_floor(walk: Walk, entries: list[Entry]) -> None:
    memory, since = walk.visit.memory, since_epoch(walk.visit.since)
    oldest = since or min((entry.time for entry in entries if entry.time), default=None)
    oldest = oldest and min(oldest, time.time())
    floor = memory.floor = memory.floor or Floor(oldest)
    if floor.at and oldest:
        floor.at = min(floor.at, oldest)
    floor.last_ids = walks.last_ids(entries)
    floor.depth = max(floor.depth, len(walk.passed))


async def _is_past(visit: Visit, entries: list[Entry], since: float) -> bool:
    """Whether the page's last and middle stories are too old. One alone may be a pinned one."""
    for entry in _at(entries, -1, len(entries) // 2):
        if not (await _dated(visit, entry)).is_before(since):
            return False
    return True


async def _is_ahead(visit: Visit, entries: list[Entry], until: float) -> bool:
    """Whether the page is too new. Three stories speak for the rows that have no date."""
    if all(entry.time for entry in entries):
        return all(entry.is_after(until) for entry in entries)
    for entry in _at(entries, -1, len(entries) // 2, 0):
        if not (await _dated(visit, entry)).is_after(until):
            return False
    return not any(entry.time and not entry.is_after(until) for entry in entries)


def _at(entries: list[Entry], *places: int) -> list[Entry]:
    return list({entries[place].url_id: entries[place] for place in places}.values())


async def _dated(visit: Visit, entry: Entry) -> Entry:
    if entry.time is not None:
        return entry
    published = await visit.services.web.publication_time(visit.seed, entry.link)
    return entry._replace(time=epoch(published) if published else None)
