"""Follow a pager, or a feed's, as far as the visit needs."""

from dataclasses import dataclass, field

from newscrawler.errors import Failed
from newscrawler.storage.links import Sighting
from newscrawler.storage.memories import Backfill, Floor, Source
from newscrawler.urls import url_id
from newscrawler.visits.entries import Entry, ListPage, epoch, since_epoch
from newscrawler.visits.visit import Visit, mark_read

# Several, so that the floor is still found after one of its stories is withdrawn.
_FLOOR_LINKS = 3


@dataclass
class _Walk:
    visit: Visit
    # Whether nothing unread lies between here and what earlier visits read.
    joined: bool
    passed: set[str] = field(default_factory=set)
    urls: set[str] = field(default_factory=set)
    unsettled: list[str] = field(default_factory=list)
    known_passed: int = 0


async def walk_pages(visit: Visit, first: ListPage, source: Source | None) -> None:
    """Read on from `first`: the top of `source`, or with no source, where a backfill resumes."""
    walk = _Walk(visit, joined=visit.memory.floor is None or source is None)
    page: ListPage | None = first
    while page:
        walk.urls.add(url_id(page.url))
        # A pinned story, or a pager that repeats its last page, shows links a second time.
        entries = [entry for entry in page.entries if entry.url_id not in walk.passed]
        walk.passed.update(entry.url_id for entry in entries)
        if not entries:
            break
        seen = await visit.sightings(entries)
        if visit.goal:
            go_on = await _take_older(walk, visit.goal, page, entries, seen)
        else:
            go_on = await _take_news(walk, page, entries, seen)
        if not go_on:
            await _finish(walk, first, source)
            return
        await visit.between_pages()
        page = await _next_page(walk, page)
    walk.joined = True
    if visit.goal and not visit.goal.since:
        visit.memory.floor = Floor()
    await _finish(walk, first, source)


async def _finish(walk: _Walk, first: ListPage, source: Source | None) -> None:
    memory = walk.visit.memory
    if walk.visit.goal:
        memory.backfill = None
        memory.floor = memory.floor or Floor(since_epoch(walk.visit.since))
    # Across a gap the top page has to be sent again, changed or not, to lead a visit to the gap.
    read = [mark_read(source, first)] if source and walk.joined else []
    await walk.visit.commit(settle=walk.unsettled if walk.joined else (), sources=read)


async def _next_page(walk: _Walk, page: ListPage) -> ListPage | None:
    if not page.next_page or url_id(page.next_page) in walk.urls:
        return None
    walk.urls.add(url_id(page.next_page))
    try:
        return await walk.visit.read(page.next_page, page.url)
    except Failed as failure:
        if ends_the_list(failure):
            return None
        raise


def ends_the_list(failure: Failed) -> bool:
    """A block (401, 403) is not the end: the pages behind it are read on a later visit."""
    return not failure.passing and failure.status not in (401, 403)


def _floor_position(walk: _Walk, entries: list[Entry], seen: dict[str, Sighting]) -> int | None:
    """How many of the entries lie above the floor, if this page crosses it."""
    floor = walk.visit.memory.floor
    walk.known_passed += len(seen)
    # Most of what was read lies above the true floor. A floor link met sooner is a pinned one.
    if not floor or walk.known_passed * 2 < floor.depth:
        return None
    places = [place for place, entry in enumerate(entries, 1) if entry.url_id in floor.last_ids]
    return max(places, default=None)


def _all_settled(entries: list[Entry], seen: dict[str, Sighting]) -> bool:
    return all(entry.url_id in seen and seen[entry.url_id].settled for entry in entries)


async def _take_news(
    walk: _Walk, page: ListPage, entries: list[Entry], seen: dict[str, Sighting]
) -> bool:
    """Queue what is new. Go on until a page holds only known links, or the floor is reached."""
    visit = walk.visit
    crossing = _floor_position(walk, entries, seen)
    above = entries
    # Whatever appears on the top page is news, however old it says it is.
    if len(walk.urls) > 1 and visit.memory.floor:
        above = [e for e in entries[:crossing] if not e.is_before(visit.memory.floor.at)]
    wanted = visit.wanted(above, seen)
    walk.unsettled += [e.url_id for e in above if not _all_settled([e], seen)]
    below = {entry.url_id for entry in entries} - {entry.url_id for entry in above}
    if wanted or below:
        await visit.commit(leads=visit.leads(wanted, page.url), settled=False, skip=sorted(below))
    walk.joined = crossing is not None or _all_settled(above, seen)
    return not walk.joined


async def _take_older(
    walk: _Walk, goal: Backfill, page: ListPage, entries: list[Entry], seen: dict[str, Sighting]
) -> bool:
    """Queue all that the backfill asks for. Go on, past known links, to its page count or date."""
    visit, since = walk.visit, since_epoch(walk.visit.since)
    walk.joined |= _floor_position(walk, entries, seen) is not None or _all_settled(entries, seen)
    wanted = visit.wanted((entry for entry in entries if not entry.is_before(since)), seen)
    walk.unsettled += [
        entry.url_id
        for entry in entries
        if not _all_settled([entry], seen) and (entry.url_id in seen or not walk.joined)
    ]
    settle: list[str] = []
    goal.pages_read += 1
    if walk.joined:
        settle, walk.unsettled = walk.unsettled, []
        goal.resume_at = page.next_page
        _lower_floor(walk, entries, since)
    await visit.commit(
        leads=visit.leads(wanted, page.url),
        settled=walk.joined,
        skip=[entry.url_id for entry in entries if entry.is_before(since)],
        settle=settle,
    )
    if not page.next_page:
        return True  # to the end of the list, which leaves no floor
    if 0 < goal.pages <= goal.pages_read:
        return False
    return not (since and await _is_past(visit, entries, since))


def _lower_floor(walk: _Walk, entries: list[Entry], since: float | None) -> None:
    memory = walk.visit.memory
    oldest = since or min((entry.time for entry in entries if entry.time), default=None)
    floor = memory.floor = memory.floor or Floor(oldest)
    if floor.at and oldest:
        floor.at = min(floor.at, oldest)
    floor.last_ids = [entry.url_id for entry in entries[-_FLOOR_LINKS:]]
    floor.depth = max(floor.depth, len(walk.passed))


async def _is_past(visit: Visit, entries: list[Entry], since: float) -> bool:
    """Whether the page's last and middle stories are too old. One alone may be a pinned one."""
    for entry in {e.url_id: e for e in (entries[-1], entries[len(entries) // 2])}.values():
        if entry.time is None:
            published = await visit.services.web.publication_time(visit.seed, entry.link)
            entry = Entry(entry.url_id, entry.link, epoch(published) if published else None)
        if not entry.is_before(since):
            return False
    return True
