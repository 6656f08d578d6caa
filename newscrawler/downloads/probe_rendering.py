"""Put a page that `explain` has fetched through the browser, where a crawl would."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from newscrawler.core.entries import ListPage
from newscrawler.core.models import Link
from newscrawler.core.seeds import Seed
from newscrawler.errors import NotAnArticle, Refused
from newscrawler.frontier.rendering import Rendering, has_route
from newscrawler.rules import Rule
from newscrawler.storage.sites import SiteMemory
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Fetched, Reading

T = TypeVar("T")


class NoWorkers:
    """There is no crawl for a job to hold up."""

    async def run_for(self, job: Callable[[], T], url: str) -> T:
        return job()


async def as_a_crawl_sees_it(
    rendering: Rendering, seed: Seed, page: Fetched, hint: Link | None, rule: Rule | None
) -> Fetched:
    """Raises `Failed`. Whether it is a story or a list may show only once it is drawn."""
    snapshots = [page]

    async def read_story(each: Fetched) -> Reading:
        read = partial(jobs.read_story, hint=hint, rule=rule)
        return jobs.read_and_pack(read, each, hint, False)

    async def read_list(each: Fetched) -> ListPage:
        snapshots.append(each)
        return jobs.read_list(each, rule)

    async def given() -> Fetched:
        return page

    try:
        is_asked_for = rendering.mode_for(seed, page) == "always" or has_route(page.url)
        plain = jobs.read_list(page, rule)
        if not (is_asked_for or hint) and (plain.entries or plain.list_url):
            return page
        drawn, reading = await rendering.story(seed, page, SiteMemory(), read_story)
        if drawn is page or not isinstance(reading.result, NotAnArticle):
            return drawn
        await rendering.browser.render_list(page.url, page.url, 1, given, read_list)
    except Refused:
        return page  # its explanation says why it cannot be read
    return snapshots[-1]
