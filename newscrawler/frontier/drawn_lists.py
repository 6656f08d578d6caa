"""Lists that scripts draw, or whose later pages only a press or a scroll brings."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from newscrawler.core.calls import Answer, Call, Drawing
from newscrawler.core.entries import DAILY, ListPage
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier.list_rendering import turned_url
from newscrawler.frontier.rendering import is_worth_a_try, note_try
from newscrawler.frontier.services import Tools
from newscrawler.workers import browser_jobs
from newscrawler.workers.jobs import Fetched


@dataclass
class DrawnList:
    """One reading of the list at `url`."""

    url: str
    first_url: str
    tools: Tools
    read: Callable[[Fetched], Awaitable[ListPage]]

    async def is_unchanged(self, kept: dict[str, Any]) -> bool:
        """Asks what the list's scripts asked. Once a day it is drawn all the same."""
        browser, drawing, now = self.tools.rendering.browser, Drawing.from_json(kept), time.time()
        if drawing.probes and 0 <= now - drawing.at < DAILY:
            for probe in drawing.probes:
                call = probe.call.moved(drawing.at, now)
                headers = call.headers | ({"If-None-Match": probe.etag} if probe.etag else {})
                answer = await browser.ask(replace(call, headers=headers), self.url)
                if isinstance(answer, Failed) and answer.transient:
                    raise answer
                if isinstance(answer, Failed) or await self._differs(answer, probe.key, probe.gist):
                    break
            else:
                return True
        browser.forget([probe.call for probe in drawing.probes], self.url)
        return False

    async def _differs(self, answer: Answer, key: str, gist: str) -> bool:
        job = partial(browser_jobs.gist, answer, key)
        return answer.status != 304 and gist != await self.tools.workers.run_for(job, self.url)

    async def if_it_helps(self, shell: Fetched, plain: ListPage) -> ListPage:
        """For a list that has other links: sitemaps, or its own, which may be only a sidebar's."""
        purpose = f"list {url_id(self.url)}"
        async with self.tools.sites.using(self.url) as site:
            if not is_worth_a_try(site.memory, purpose):
                return plain
            drawn = await self._draw(shell)
            known = {entry.url_id for entry in plain.entries}
            has_helped = sum(entry.url_id not in known for entry in drawn.entries) > 1
            note_try(site.memory, purpose, has_helped)
            site.memory.needs_browser |= has_helped
        return drawn if has_helped else plain

    async def site_needs_browser(self) -> bool:
        async with self.tools.sites.using(self.url) as site:
            return site.memory.needs_browser

    async def first_page(self, shell: Fetched) -> ListPage:
        page = await self._draw(shell)
        async with self.tools.sites.using(self.url) as site:
            # Its stories are likely to be drawn too, whatever their shells look like.
            site.memory.needs_browser |= bool(page.entries)
        return page

    async def _draw(self, shell: Fetched) -> ListPage:
        async def given() -> Fetched:
            return shell

        began = time.time()
        page, asked = await self.tools.rendering.browser.render_list(
            self.url, self.first_url, 1, given, self.read
        )
        own = Call(shell.url), Answer(200, list(shell.headers.items()), shell.body)
        titles = [entry.link.title for entry in page.entries if entry.link.title]
        job = partial(browser_jobs.probes, [own, *asked], titles)
        page.drawing = asdict(Drawing(began, await self.tools.workers.run_for(job, self.url)))
        page.fingerprint = None
        if page.entries and not page.next_page:
            page.next_page = turned_url(self.url, 2)
        return page

    async def with_later_pages(self, plain: ListPage) -> ListPage:
        """For a plain page with a button. The browser starts only if a visit needs to go on."""
        async with self.tools.sites.using(self.url) as site:
            if is_worth_a_try(site.memory, f"more {url_id(self.url)}"):
                plain.next_page = turned_url(self.url, 2)
        return plain

    async def later_page(self, number: int, shell: Callable[[], Awaitable[Fetched]]) -> ListPage:
        page, _ = await self.tools.rendering.browser.render_list(
            self.url, self.first_url, number, shell, self.read
        )
        if number == 2:
            async with self.tools.sites.using(self.url) as site:
                note_try(site.memory, f"more {url_id(self.url)}", bool(page.entries))
        onward = turned_url(self.url, number + 1) if page.entries else None
        url = turned_url(self.url, number)
        return replace(page, url=url, next_page=onward, is_past_end=not page.entries)
