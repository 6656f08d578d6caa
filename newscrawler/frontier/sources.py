"""From a seed to whatever lists its stories: its own page, a feed or sitemaps."""

import time

from newscrawler.core.entries import Entry, ListPage
from newscrawler.core.models import Link
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier.pages import NO_LINKS, end_backfill, read_later_page, walk_pages
from newscrawler.frontier.sitemaps import read_site_sitemaps, read_sitemap
from newscrawler.frontier.visit import Visit, mark_read
from newscrawler.storage.memories import Backfill, SeedMemory, Source

FIRST_VISIT_PAGES = 5
MAX_FEEDS_TRIED = 3
BLANK_VISITS, BLANK_SECONDS = 3, 6 * 3600

NOTHING_FOUND = "no article links, feed or sitemap found"


def first_visit() -> Backfill:
    return Backfill(FIRST_VISIT_PAGES, None, time.time())


async def read_seed(visit: Visit) -> None:
    """Raises `Failed` unless the seed's list could be read as far as the visit wanted."""
    if visit.goal and await _resume(visit, visit.goal):
        return
    if visit.goal:
        visit.goal.resume_at, visit.goal.pages_read = None, 0
    root = visit.source(visit.seed.url)
    page = await visit.poll(root, None)
    if page is None:
        await _read_remembered(visit, root)
    elif page.kind == "page" and not page.entries:
        await _fall_back(visit, root, page)
    else:
        root.feed = root.sitemaps_of = None
        visit.memory.blank_at = []
        if page.kind == "sitemap":
            await read_sitemap(visit, root, page)
        else:
            if _has_lost_its_floor(visit, root, page):
                _start_anew(visit)
            await walk_pages(visit, page, root)


def _has_lost_its_floor(visit: Visit, root: Source, page: ListPage) -> bool:
    """An undated list's floor is a few of its links, which another rule may no longer take."""
    floor = visit.memory.floor
    is_dated = floor and floor.at and any(entry.time for entry in page.entries)
    is_reruled = root.read_at and root.rule_id != page.rule_id
    return bool(floor and floor.last_ids and is_reruled and not is_dated and not visit.goal)


def _start_anew(visit: Visit) -> None:
    """Nothing read before says which entries are old, so go on as a first visit does."""
    visit.memory.floor = None
    visit.goal = visit.memory.backfill = visit.memory.backfill or first_visit()


async def _resume(visit: Visit, goal: Backfill) -> bool:
    """False if the backfill has to start from the top, as it does when its page is gone."""
    if not goal.resume_at:
        return False
    if page := await read_later_page(visit, goal.resume_at, visit.seed.url):
        await walk_pages(visit, page, None)
    elif goal.resume_at_was_dead:
        await end_backfill(visit)
    else:
        return False
    return True


async def _read_remembered(visit: Visit, root: Source) -> None:
    if root.feed:
        await _read_feed(visit, root, root.feed)
    elif root.sitemaps_of:
        await _read_site_sitemaps(visit, root, root.sitemaps_of)
    elif any(source.parent_id == root.url_id for source in visit.sources.values()):
        await read_sitemap(visit, root, None)


async def _fall_back(visit: Visit, root: Source, page: ListPage) -> None:
    for url in page.feeds[:MAX_FEEDS_TRIED]:
        try:
            if await _read_feed(visit, root, url):
                root.feed, root.sitemaps_of = url, None
                break
        except Failed as failure:
            if failure.transient:
                raise
    else:
        if visit.memory.floor and not root.sitemaps_of and not _stays_blank(visit.memory):
            raise await visit.record(root.url, Failed(NO_LINKS, transient=True), None)
        await _read_site_sitemaps(visit, root, page.url)
    await visit.commit(sources=[mark_read(root, page)])


def _stays_blank(memory: SeedMemory) -> bool:
    """One empty answer from a section must not turn its seed into the whole site."""
    memory.blank_at = [*memory.blank_at[: BLANK_VISITS - 1], time.time()]
    lasted = memory.blank_at[-1] - memory.blank_at[0]
    return len(memory.blank_at) >= BLANK_VISITS and lasted >= BLANK_SECONDS


async def _read_feed(visit: Visit, root: Source, url: str) -> bool:
    """False if there is no feed with entries at this URL."""
    source = visit.source(url)
    page = await visit.poll(source, root.url)
    if page and (page.kind != "feed" or not page.entries):
        return False
    if page:
        await walk_pages(visit, page, source)
    return True


async def _read_site_sitemaps(visit: Visit, root: Source, site: str) -> None:
    urls = await visit.services.web.site_sitemaps(visit.seed, site)
    if not urls:
        raise await visit.record(root.url, Failed(NOTHING_FOUND), None)
    if not root.sitemaps_of and not visit.goal:
        _start_anew(visit)
    if root.sitemaps_of != site:
        root.feed, root.sitemaps_of = None, site
        await visit.commit(sources=[root])
    await read_site_sitemaps(visit, root, [Entry(url_id(url), Link(url), None) for url in urls])
