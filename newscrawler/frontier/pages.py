"""Follow a pager, or a feed's, as far as the visit needs."""

from dataclasses import dataclass, field

from newscrawler.core.entries import Entry, ListPage, epoch, since_epoch
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier.visit import Visit, mark_read
from newscrawler.storage.links import Sighting
from newscrawler.storage.memories import Backfill, Floor, Source

# Many pagers offer a page past the last. But a hiccup or a bot challenge looks just the same.
VISITS_TO_BELIEVE_AN_END = 3
# Of a visit that is after the news. Only a list that makes up its links gets this far.
MAX_PAGES = 1000
_FLOOR_LINKS = 50

NO_LINKS = "no article links found"


@dataclass
class _Walk:
    visit: Visit
    # Whether nothing unread lies between here and what earlier visits read.
    joined: bool
    passed: set[str] = field(default_factory=set)
    urls: set[str] = field(default_factory=set)
    unsettled: list[str] = field(default_factory=list)
    known_passed: int = 0
    mostly_known_pages: int = 0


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
        try:
            page = await _next_page(walk, page)
        except Failed as failure:
            if visit.goal:
                visit.goal.resume_at_was_dead = walk.joined and _may_end_the_list(failure)
            if source and walk.joined:
                await visit.commit(sources=[mark_read(source, first)])
            raise
    walk.joined = True
    if visit.goal and not visit.goal.since:
        visit.memory.floor = Floor()
    await _finish(walk, first, source)


async def end_backfill(visit: Visit) -> None:
    """The page at which it was to go on lies past the end of the list."""
    if not visit.since:
        visit.memory.floor = Floor()
    visit.memory.backfill = None
    await visit.commit()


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
    if not walk.visit.goal and len(walk.urls) > MAX_PAGES:
        failure = Failed(f"more than {MAX_PAGES:,} pages of news: a backfill reads the rest")
        await walk.visit.record(page.next_page, failure, page.url)
        return None
    return await read_later_page(walk.visit, page.next_page, page.url)


async def read_later_page(visit: Visit, url: str, referrer: str) -> ListPage | None:
    """None where the list ends before this page. Raises `Failed` while that is not yet sure."""
    memory, key = visit.memory, url_id(url)
    try:
        page = await visit.read(url, referrer)
        if page and page.is_past_end:
            return None
        if not page or not page.entries:
            raise await visit.record(url, Failed(NO_LINKS), referrer)
    except Failed as failure:
        if not _may_end_the_list(failure):
            raise
        memory.dead_end_visits = memory.dead_end_visits + 1 if memory.dead_end == key else 1
        memory.dead_end = key
        if memory.dead_end_visits < VISITS_TO_BELIEVE_AN_END:
            raise
        return None
    if memory.dead_end == key:
        memory.dead_end = None
    return page


def _may_end_the_list(failure: Failed) -> bool:
    """A block (401, 403) is not the end: the pages behind it are read on a later visit."""
    return not failure.transient and failure.status not in (401, 403)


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


def _mostly_settled(entries: list[Entry], seen: dict[str, Sighting]) -> bool:
    """As much as can be said of a list that mixes other suggestions into every page."""
    return 2 * sum(_all_settled([entry], seen) for entry in entries) > len(entries)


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
        await visit.commit(
            queued_links=visit.queued_links(wanted, page.url), settled=False, skip=sorted(below)
        )
    walk.mostly_known_pages = walk.mostly_known_pages + 1 if _mostly_settled(above, seen) else 0
    walk.joined = crossing is not None or _all_settled(above, seen) or walk.mostly_known_pages > 2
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
        goal.resume_at, goal.resume_at_was_dead = page.next_page, False
        _lower_floor(walk, entries, since)
    await visit.commit(
        queued_links=visit.queued_links(wanted, page.url),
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
    # Many, since a story may be withdrawn, and the last rows may be suggestions that change.
    floor.last_ids = [entry.url_id for entry in entries[len(entries) // 2 :][-_FLOOR_LINKS:]]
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
