"""Read on past the daily depth of a list that may not be newest first: its news may be anywhere."""

import time
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime

from newscrawler.core.entries import DAY, Entry, ListPage
from newscrawler.errors import Failed
from newscrawler.frontier import gaps, tokens
from newscrawler.frontier.visit import Visit
from newscrawler.frontier.walks import Walk
from newscrawler.storage.memories import Floor, SeedMemory

# The next day goes on from there.
PAGES_A_DAY = 50


async def sweep(walk: Walk, last: ListPage) -> None:
    """`last` is the page on which the daily reading has stopped."""
    visit, memory = walk.visit, walk.visit.memory
    order, referrer, limit = memory.order, last.url, walk.pages + PAGES_A_DAY
    order.sweep_at = tokens.renewed(memory, order.sweep_at) if order.sweep_at else last.next_page
    is_full = len(last.entries) >= len(memory.top)
    while order.sweep_at and walk.pages < limit:
        try:
            page = await walk.read(order.sweep_at, referrer)
        except Failed as failure:
            visit.is_unfinished |= failure.transient
            may_be_the_end = failure.is_missing or not (is_full or failure.status)
            if failure.transient or not may_be_the_end:
                gaps.note(memory, "unread", order.sweep_at)
            if not failure.transient:  # many pagers offer a page past the last
                order.sweep_at = None
                order.has_seen_all |= failure.is_missing
            return
        if page and ((entries := await walk.enter(page)) or walk.is_in_overlap):
            await _take(visit, page, entries)
            if walk.is_cut_short(page):
                visit.is_unfinished = True
                gaps.note(memory, "unread", page.url)
                return
            if (gap := gaps.in_backfill(memory)) and visit.known_as(gap.url) == visit.known_as(
                page.url
            ):
                gaps.close(memory, "unread")
            is_full = len(page.entries) >= len(memory.top)
            order.sweep_at, referrer = page.next_page, page.url
        else:
            order.sweep_at = None
    # A first page that leads nowhere may only have expired.
    order.has_seen_all |= not order.sweep_at and referrer != last.url


async def _take(visit: Visit, page: ListPage, entries: list[Entry]) -> None:
    seen = await visit.sightings(entries, page.url)
    by_age = defaultdict(list)
    for entry in entries:
        if entry.url_id not in seen:
            by_age[_is_new(visit.memory, entry)].append(entry)
    # The day before, since the site's zone is not known.
    since = datetime.fromtimestamp((visit.memory.started_at or time.time()) - DAY, UTC).date()
    untold = visit.queued_links(by_age[None], page.url)
    queued = [replace(each, since=since, fresh=False, is_recent=False) for each in untold]
    queued += visit.queued_links(by_age[True], page.url)
    await visit.commit(queued_links=queued, skip=by_age[False])


def _is_new(memory: SeedMemory, entry: Entry) -> bool | None:
    """None if only the date on its own page can tell."""
    floor, order = memory.floor or Floor(), memory.order
    if order.has_seen_all or floor == Floor():
        return not entry.is_before(floor.at)
    if entry.time:
        return entry.is_since(memory.started_at)
    if not order.hides_news:
        return False  # no page has a date either, so the first round only learns what is there
    return order.highest_number < entry.age[1] if order.highest_number else None
