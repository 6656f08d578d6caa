"""Read a sitemap, or an index and the sitemaps below it."""

import asyncio
import heapq
import re
import time
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from operator import attrgetter
from urllib.parse import urlsplit

from newscrawler.core.dates import date_in_url
from newscrawler.core.entries import DAY, Entry, ListPage, epoch, since_epoch
from newscrawler.errors import Failed
from newscrawler.frontier import children, gaps, stand_ins, tokens
from newscrawler.frontier.visit import Visit, mark_read
from newscrawler.frontier.walks import NO_LINKS
from newscrawler.storage.memories import Floor, ListEnd, Source

# So that the default of five list pages means a sitemap's newest 100 entries.
ENTRIES_PER_PAGE = 20
MAX_INDEX_DEPTH = 3
# In search of the newest entries, once there are enough of them.
MAX_FILES_COMPARED = 10
# Visits on which a backfill asks for a file that keeps failing.
MAX_TRIES = 20
# Of a file's new entries that are dated below the floor. More are an old archive, added.
MAX_BACKDATED = 100


@dataclass
class _Reading:
    visit: Visit
    # Where the sitemaps are the whole site's: the seed's own path.
    section: str | None
    is_first: bool
    polled: set[str] = field(default_factory=set)
    answered: bool = False
    failure: Failed | None = None
    # For a backfill of so many entries: the newest so far, each with the sitemap that listed it.
    newest: list[tuple[Entry, str]] = field(default_factory=list)
    compared: int = 0
    left_behind: bool = False
    # Looking only whether any entry lies in the section.
    is_probe: bool = False

    @property
    def quota(self) -> int:
        return self.visit.goal.pages * ENTRIES_PER_PAGE if self.visit.goal else 0


async def read_sitemap(visit: Visit, source: Source, page: ListPage | None) -> None:
    """`page` is the seed's own sitemap or index, or None if it has not changed."""
    reading = _Reading(visit, None, visit.memory.floor is None, {source.url_id})
    if page:
        stand_ins.learn_shapes(visit.memory, page)
    await _read(reading, source, page, 0)
    await _finish(reading)


async def read_site_sitemaps(
    visit: Visit, root: Source, listed: Sequence[Entry], *, may_take_all: bool
) -> None:
    """Let the sitemaps of robots.txt stand in for a page that has no links."""
    folder = urlsplit(root.url).path.removesuffix("/")
    section = re.sub(r"/index\.\w+$|\.\w+$", "", folder)
    reading = _Reading(visit, f"{section}/" if section else None, visit.memory.floor is None)
    await _list_children(reading, root, listed)
    if section and visit.goal and not visit.memory.has_section:
        await _read_children(replace(reading, is_probe=True, polled=set()), root, 0)
        if not (visit.memory.has_section or may_take_all):
            raise await visit.record(root.url, Failed(NO_LINKS, transient=True), None)
    await _read_children(reading, root, 0)
    await _finish(reading)


async def _read(reading: _Reading, source: Source, page: ListPage | None, depth: int) -> None:
    visit = reading.visit
    if not reading.is_probe:
        await _note_gap(visit, source, is_open=bool(page and page.is_cut_off))
    if page and page.sitemaps:
        await _list_children(reading, source, page.sitemaps, is_whole=not page.is_cut_off)
    if page and not page.sitemaps:
        await _take(reading, source, page)
    else:
        await visit.commit(sources=[mark_read(source, page)])
    if page.sitemaps if page else _children_of(visit, source):
        await _read_children(reading, source, depth)
    else:
        reading.answered = True


async def _note_gap(visit: Visit, source: Source, *, is_open: bool) -> None:
    if is_open == bool(source.unread_since):
        return
    if not is_open and (end := visit.memory.end):
        end.due_at = 0
        if _was_missed_at_first(visit, source):  # so nothing yet tells its old entries from news
            source.from_the_start, source.read_at = True, None
    source.unread_since = time.time() if is_open else None
    gaps.note_sitemaps(visit.memory, visit.sources.values())
    await visit.commit(sources=[source])


def _was_missed_at_first(visit: Visit, source: Source) -> bool:
    ended_at = visit.memory.end and visit.memory.end.backfill.ended_at
    return bool(ended_at and source.unread_since and source.unread_since <= ended_at)


async def _list_children(
    reading: _Reading, parent: Source, listed: Sequence[Entry], *, is_whole: bool = True
) -> None:
    visit, changed = reading.visit, []
    current = {entry.url_id: entry for entry in children.of_stories(listed)}
    gone = [s.url_id for s in _children_of(visit, parent) if is_whole and s.url_id not in current]
    from_the_start = reading.is_first or (parent.from_the_start and parent.read_at is None)
    for position, entry in enumerate(current.values()):
        new = Source(entry.link.url, entry.url_id, parent.url_id, from_the_start=from_the_start)
        child = visit.sources.setdefault(entry.url_id, new)
        moved = (child.position, child.listed_at) != (position, entry.time)
        if child.parent_id == parent.url_id and (child is new or moved):
            child.position, child.listed_at = position, entry.time
            changed.append(child)
    for url_id in gone:
        del visit.sources[url_id]
    if changed or gone:
        gaps.note_sitemaps(visit.memory, visit.sources.values())
        await visit.commit(sources=changed, forget=gone)


async def forget_sitemaps(visit: Visit, parent: Source) -> None:
    """All below it. They would make its next unchanged answer pass for a sitemap index's."""
    if below := _children_of(visit, parent):
        for child in below:
            del visit.sources[child.url_id]
            await forget_sitemaps(visit, child)
        await visit.commit(forget=[child.url_id for child in below])


def _children_of(visit: Visit, parent: Source) -> list[Source]:
    return [source for source in visit.sources.values() if source.parent_id == parent.url_id]


async def _read_children(reading: _Reading, parent: Source, depth: int) -> None:
    visit = reading.visit
    if depth >= MAX_INDEX_DEPTH:
        failure = Failed(f"indexes nested more than {MAX_INDEX_DEPTH} deep")
        reading.failure = await visit.record(parent.url, failure, None)
        return
    below = _children_of(visit, parent)
    if visit.goal or not visit.memory.floor:
        chosen = children.likeliest_first(below)
    else:
        chosen = children.to_poll(below, visit.memory.floor, visit.memory.backfill is not None)
    indexes = {source.parent_id for source in visit.sources.values()}
    for child in chosen:
        if child.url_id in reading.polled or not _is_needed(reading, child, indexes):
            continue
        reading.polled.add(child.url_id)
        try:
            page = await visit.poll(child, parent.url)
            if page and page.kind == "page":
                misplaced = Failed("a web page in place of a sitemap", transient=True)
                raise await visit.record(child.url, misplaced, parent.url)
        except Failed as failure:
            reading.left_behind |= bool(reading.quota)
            reading.compared += reading.is_probe
            if not (reading.failure and reading.failure.transient):
                reading.failure = failure
            # Many an index has always named a file that is not there, or not for crawlers.
            may_pass = failure.transient or failure.status in (401, 403)
            if may_pass or child.read_at or not child.from_the_start:
                await _note_gap(visit, child, is_open=True)
            continue
        await _read(reading, child, page, depth + 1)
        await visit.between_pages()


def _is_needed(reading: _Reading, child: Source, indexes: set[str | None]) -> bool:
    goal = reading.visit.goal
    if not goal:
        return True
    if reading.is_probe:
        return not reading.visit.memory.has_section and reading.compared < MAX_FILES_COMPARED
    newest, since = children.newest_possible(child), since_epoch(reading.visit.since)
    if newest and since and newest < since:
        reading.answered = True
        return False
    if not reading.quota:
        done = (
            not goal.until
            and (child.read_at or 0) >= goal.started_at
            and child.url_id not in indexes
        )
        reading.answered |= done
        return not done
    if len(reading.newest) < reading.quota:
        needed = reading.compared < reading.quota
    else:
        oldest_kept = reading.newest[-1][0].time
        outdone = newest and oldest_kept and newest < oldest_kept
        needed = not outdone and reading.compared < MAX_FILES_COMPARED
    reading.left_behind |= not needed
    return needed


async def _take(reading: _Reading, source: Source, page: ListPage) -> None:
    visit, since = reading.visit, since_epoch(reading.visit.since)
    if reading.is_probe:
        visit.memory.has_section |= bool(_in_section(reading, page.entries))
        reading.compared += 1
        return
    await tokens.see_through(visit, page)
    tokens.keep_samples(visit.memory, page)
    reading.left_behind |= page.is_cut_off and bool(reading.quota)
    # Many sites keep no section in their stories' URLs. The whole site is the best match then.
    entries = _in_section(reading, page.entries) if visit.memory.has_section else page.entries
    unread = source.read_at is None and source.from_the_start
    if visit.until:
        entries = [entry for entry in entries if _may_be_until(entry, since_epoch(visit.until))]
    if reading.quota:
        baseline = (reading.is_first or unread) and not visit.until
        await _compare(reading, source, page, entries, baseline=baseline)
        return
    seen = await visit.sightings(entries, page.url)
    if visit.goal:
        recent = [entry for entry in entries if not entry.is_before(since)]
        if visit.until:  # it passes over the news, so it leaves no mark for later visits
            queued = visit.queued_links(visit.wanted(recent, seen), page.url)
            await visit.commit(queued_links=queued, settled=False)
            return
        _lower_floor(reading, since)
    else:
        floor = visit.memory.floor.at if visit.memory.floor else None
        unread |= _was_missed_at_first(visit, source) and len(entries) - len(seen) > MAX_BACKDATED
        recent = [entry for entry in entries if _is_above(entry, floor, unread)]
        # What a file did not hold the last time is new, whatever its date.
        backdated = [e for e in entries if e.is_before(floor) and e.url_id not in seen]
        if 0 < len(backdated) <= MAX_BACKDATED and (source.read_at or _is_added(visit, source)):
            recent += backdated
        elif unread and _has_moved_up(visit, source):
            recent += _undated_news(entries, seen)
        if _may_have_overflowed(source, page) and len(entries) >= gaps.FULL_PAGE and not seen:
            gaps.note(visit.memory, "overflow", page.url)
    wanted = await asyncio.to_thread(
        sorted, visit.wanted(recent, seen), key=attrgetter("age"), reverse=True
    )
    if wanted and not visit.goal:
        source.fruitful_at = time.time()
    dealt_with = seen.keys() | {entry.url_id for entry in wanted}
    await visit.commit(
        queued_links=visit.queued_links(wanted, page.url),
        skip=[entry for entry in entries if entry.url_id not in dealt_with],
        sources=[mark_read(source, page)],
    )


def _may_have_overflowed(source: Source, page: ListPage) -> bool:
    if source.parent_id or not source.read_at or page.is_cut_off:
        return False
    # One that runs empty drops its entries by age, as a news sitemap does after two days.
    return not source.was_empty or time.time() - source.read_at > 2 * DAY


def _is_added(visit: Visit, source: Source) -> bool:
    """As the next file of an index. Many at once are the old ones under new names."""
    added = [each for each in visit.sources.values() if not (each.read_at or each.from_the_start)]
    return source in added and sum(each.parent_id == source.parent_id for each in added) <= 2


def _has_moved_up(visit: Visit, source: Source) -> bool:
    """Of an unread file. A first visit reads the likeliest, so a purge has put it among them."""
    siblings = [each for each in visit.sources.values() if each.parent_id == source.parent_id]
    likeliest = children.likeliest_first(siblings)[:MAX_FILES_COMPARED]
    return source in likeliest and not visit.memory.end


def _undated_news(entries: list[Entry], seen: Container[str]) -> list[Entry]:
    """The few that follow the last known entry. More are part of the archive."""
    last = takewhile(lambda entry: entry.url_id not in seen, reversed(entries))
    undated = [entry for entry in last if not entry.time]
    return undated if len(undated) <= MAX_BACKDATED else []


def _may_be_until(entry: Entry, until: float | None) -> bool:
    """An edit moves a story's lastmod, but not the day in its URL."""
    if (
        entry.is_after(until)
        and not entry.link.published_at
        and (day := date_in_url(entry.link.url))
    ):
        entry = entry._replace(time=epoch(day))
    return not entry.is_after(until)


def _is_above(entry: Entry, floor: float | None, unread: bool) -> bool:
    if unread and floor is not None:
        return entry.time is not None and entry.time >= floor
    return not entry.is_before(floor)


def _in_section(reading: _Reading, entries: list[Entry]) -> list[Entry]:
    if not reading.section:
        return entries
    inside = re.compile(rf"[^/]*//[^/]*{re.escape(reading.section)}[^?]")
    return [entry for entry in entries if inside.match(entry.link.url)]


async def _compare(
    reading: _Reading, source: Source, page: ListPage, entries: list[Entry], *, baseline: bool
) -> None:
    """Keep the newest entries so far. They are queued once every likely file has been read."""
    since = since_epoch(reading.visit.since)
    offered = {e.url_id: (e, page.url) for e in entries if not e.is_before(since)}
    offered |= {entry.url_id: (entry, url) for entry, url in reading.newest}
    reading.newest = await asyncio.to_thread(
        heapq.nlargest, reading.quota, offered.values(), key=lambda pair: pair[0].age
    )
    reading.left_behind |= len(offered) > reading.quota
    reading.compared += 1
    # A file that ordinary visits follow is left as it is, so that they still find its news.
    if baseline:
        await reading.visit.commit(skip=entries, sources=[mark_read(source, page)])


def _lower_floor(reading: _Reading, to: float | None) -> None:
    memory = reading.visit.memory
    floor = memory.floor = memory.floor or Floor(to)
    if floor.at is not None:
        floor.at = None if to is None else min(floor.at, to)


async def _finish(reading: _Reading) -> None:
    visit, failure = reading.visit, reading.failure
    if failure and not reading.answered:
        raise failure
    if not visit.goal:
        return
    floor = since_epoch(visit.since)
    if reading.left_behind:
        floor = min((e.time for e, _ in reading.newest if e.time), default=time.time() - DAY)
        floor = min(floor, time.time())  # a site's dates may be ahead
    if reading.quota and not visit.until and (reading.is_first or visit.goal.is_at_end):
        # What could be read may be far from the newest. It compares again when the rest can.
        visit.memory.end = None
        if gaps.in_backfill(visit.memory):
            floor = visit.goal.ended_at = visit.goal.ended_at or time.time()
            visit.memory.end = ListEnd(visit.goal, None)
    kept = [entry for entry, _ in reading.newest]
    wanted = {
        entry.url_id for entry in visit.wanted(kept, await visit.sightings(kept, visit.seed.url))
    }
    by_sitemap = defaultdict(list)
    for entry, url in reading.newest:
        if entry.url_id in wanted:
            by_sitemap[url].append(entry)
    if not visit.until:
        _lower_floor(reading, floor)
    visit.goal.tries += 1
    if reading.quota or not (failure and failure.transient) or visit.goal.tries >= MAX_TRIES:
        visit.memory.backfill = None
    await visit.commit(
        queued_links=[x for url, some in by_sitemap.items() for x in visit.queued_links(some, url)],
        settled=not visit.until,
    )
