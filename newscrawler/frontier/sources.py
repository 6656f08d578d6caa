"""From a seed to whatever lists its stories: its own page, a feed or sitemaps."""

import re
from urllib.parse import urlsplit

from newscrawler.core.entries import Entry, ListPage
from newscrawler.core.models import Link
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier import backfills, stand_ins
from newscrawler.frontier.backfills import came_meanwhile
from newscrawler.frontier.gaps import FULL_PAGE
from newscrawler.frontier.pages import walk_news
from newscrawler.frontier.sitemaps import forget_sitemaps, read_site_sitemaps, read_sitemap
from newscrawler.frontier.visit import Visit, mark_read
from newscrawler.frontier.walks import NO_LINKS
from newscrawler.storage.memories import Backfill, Floor, Order, Source

MAX_FEEDS_TRIED = 3

NOTHING_FOUND = "no article links, feed or sitemap found"


async def read_seed(visit: Visit) -> None:
    """Raises `Failed` unless the seed's list could be read as far as the visit wanted."""
    memory = visit.memory
    if goal := visit.goal:
        if await backfills.resume(visit, goal):
            return
        goal.resume_at, goal.pages_read = None, 0
    root = visit.source(visit.seed.url)
    page = await visit.poll(root, None)
    if page is None:
        memory.blank_at = []
        await _read_remembered(visit, root)
    elif page.kind == "page" and not page.entries:
        await _fall_back(visit, root, page)
    elif stand_ins.is_for_top(memory, root, page) and not stand_ins.has_lasted(memory):
        raise await visit.record(root.url, Failed(stand_ins.REASON, transient=True), None)
    else:
        if page.kind != "sitemap" and _is_another_list(visit, root, page):
            _start_anew(visit)
        root.feed = root.sitemaps_of = None
        memory.blank_at = []
        if page.kind == "sitemap":
            await read_sitemap(visit, root, page)
        else:
            await forget_sitemaps(visit, root)
            await _walk(visit, page, root)


async def _walk(visit: Visit, page: ListPage, source: Source) -> None:
    goal, memory = visit.goal, visit.memory
    is_short_feed = page.kind == "feed" and not page.next_page and len(page.entries) >= FULL_PAGE
    if goal and is_short_feed and not memory.floor and came_meanwhile(goal, page.entries[-1:]):
        # It has overflowed while its first visit was due.
        memory.floor, memory.backfill, visit.goal = Floor(goal.started_at), None, None
    if visit.goal:
        await backfills.walk_back(visit, visit.goal, page, source)
    else:
        await walk_news(visit, page, source)


def _is_another_list(visit: Visit, root: Source, page: ListPage) -> bool:
    """Whether what was read before was not this list: a notice, the home page, or a fallback."""
    memory = visit.memory
    if visit.goal:
        return False
    was_home = root.landing and stand_ins.is_home(root.landing) and root.landing != page.url
    was_notice = not memory.has_pager and stand_ins.is_unlike(memory, page)
    stood_in = root.feed or root.sitemaps_of
    return bool(was_home or was_notice or stood_in) or _has_lost_its_floor(visit, root, page)


def _has_lost_its_floor(visit: Visit, root: Source, page: ListPage) -> bool:
    """An undated list's floor is a few of its links, which another rule may no longer take."""
    floor = visit.memory.floor
    is_dated = floor and floor.at and any(entry.time for entry in page.entries)
    is_reruled = root.read_at and root.rule_id != page.rule_id
    return bool(floor and floor.last_ids and is_reruled and not is_dated)


def _start_anew(visit: Visit) -> None:
    """Nothing read before says which entries are old, so go on as a first visit does."""
    memory = visit.memory
    asked = memory.backfill or _asked_of_one_page(visit) or backfills.first_visit()
    goal = Backfill(asked.pages, asked.since, asked.started_at, begun=True)
    visit.goal = memory.backfill = backfills.first_visit() if asked.until else goal
    memory.floor, memory.end, memory.has_pager = None, None, False
    memory.top, memory.gaps, memory.order = [], [], Order()


def _asked_of_one_page(visit: Visit) -> Backfill | None:
    """The backfill that ended on the top page, and so may never have seen the list."""
    end = visit.memory.end
    return end.backfill if end and not end.backfill.resume_at else None


async def _read_remembered(visit: Visit, root: Source) -> None:
    if root.feed:
        await _read_feed(visit, root, root.feed)
    elif root.sitemaps_of:
        await _read_site_sitemaps(visit, root, root.sitemaps_of, may_take_all=True)
    elif any(source.parent_id == root.url_id for source in visit.sources.values()):
        await read_sitemap(visit, root, None)


async def _fall_back(visit: Visit, root: Source, page: ListPage) -> None:
    # One empty answer from a section must not turn its seed into the whole site.
    memory = visit.memory
    has_lasted = stand_ins.has_lasted(memory)
    if isinstance(page.failure, stand_ins.Wall):  # it is not the section, however long it stays
        has_lasted, page.failure = False, None
    had_links = memory.floor and not (root.feed or root.sitemaps_of or "feed" in memory.shapes)
    if had_links and not (has_lasted or (page.is_shell and page.feeds)):
        raise await visit.record(root.url, page.failure or Failed(NO_LINKS, transient=True), None)
    # The whole site is no stand-in for a section that has had rows of its own.
    is_section = not (page.is_shell or stand_ins.is_home(root.url))
    is_emptied = is_section and stand_ins.has_had_rows(memory)
    feeds = [url for url in page.feeds if not is_emptied or _is_feed_of(root.url, url)]
    for url in feeds[:MAX_FEEDS_TRIED]:
        try:
            if await _read_feed(visit, root, url):
                root.feed, root.sitemaps_of = url, None
                break
        except Failed as failure:
            if failure.transient:
                raise
    else:
        if memory.floor and not (root.sitemaps_of or has_lasted):
            raise await visit.record(
                root.url, page.failure or Failed(NO_LINKS, transient=True), None
            )
        if page.failure and not await visit.services.web.site_sitemaps(visit.seed, page.url):
            raise await visit.record(root.url, page.failure, None)
        may_take_all = (has_lasted or page.is_shell or bool(memory.floor)) and not is_emptied
        await _read_site_sitemaps(visit, root, page.url, may_take_all=may_take_all)
    if root.feed:
        memory.blank_at = []
    await visit.commit(sources=[root if visit.until else mark_read(root, page)])


def _is_feed_of(section: str, feed: str) -> bool:
    """By the section's name or a category's number. The whole site's feed has neither."""
    path = re.sub(r"/(?:index|default)\.\w+$", "", urlsplit(section).path).rstrip("/")
    name = path.rpartition("/")[2].partition(".")[0]
    own = f"{urlsplit(feed).path}?{urlsplit(feed).query}"
    return bool((name and name in own) or re.search(r"[/=]\d+(?:[/&.?]|$)", own))


async def _read_feed(visit: Visit, root: Source, url: str) -> bool:
    """False if there is no feed with entries at this URL."""
    source = visit.source(url)
    page = await visit.poll(source, root.url)
    if page and (page.kind != "feed" or not page.entries):
        return False
    if page:
        await _walk(visit, page, source)
    return True


async def _read_site_sitemaps(visit: Visit, root: Source, site: str, *, may_take_all: bool) -> None:
    urls = await visit.services.web.site_sitemaps(visit.seed, site)
    if not urls:
        raise await visit.record(root.url, Failed(NOTHING_FOUND), None)
    if not root.sitemaps_of and not visit.goal:
        _start_anew(visit)
    if root.sitemaps_of != site:
        root.feed, root.sitemaps_of = None, site
        await visit.commit(sources=[root])
    listed = [Entry(url_id(url), Link(url), None) for url in urls]
    await read_site_sitemaps(visit, root, listed, may_take_all=may_take_all)
