"""Read a list's pages in the browser, and learn where its rows lead."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from newscrawler.core.entries import ListPage
from newscrawler.core.urls import row_url_start
from newscrawler.downloads.browser import overlays
from newscrawler.downloads.browser.pager import Pager
from newscrawler.downloads.browser.sitting import LOOK, STARE, Rows, Sitting
from newscrawler.errors import Failed
from newscrawler.workers.jobs import Fetched

Read = Callable[[Fetched], Awaitable[ListPage]]

# Rounds of clicking on one page of a list. Some lists have to be loaded again for each row.
_MOST_ROUNDS = 100
_CLICK_MILLISECONDS = 400


class Turning:
    """A list as far as it has been read. `first_url` is that of its first page."""

    def __init__(self, sitting: Sitting, read: Read, first_url: str, rows: Rows) -> None:
        self.sitting, self.read, self._first_url = sitting, read, first_url
        self.pager = Pager(sitting)
        self._seen: set[str] = set()
        self.rows = rows
        self._clicks_need_network = self._has_waited_for_a_script = False

    async def first_page(self) -> ListPage:
        """Once it is loaded."""
        page = await self._look()
        if not page.entries:
            page = await self._with_overlays(page)
        if not page.entries:
            self.pager.quiet = STARE
            await self.sitting.tab.settle(STARE)
            page = await self._look()
        if not page.entries:  # so try also the rows that give no sign of reacting
            self.rows.clicks_inert = True
            page = await self._look()
        if not any(entry.time for entry in page.entries):  # they may be only a sidebar's
            page = await self._with_overlays(page)
        if not page.entries and (trouble := self.sitting.traffic.trouble):
            raise trouble
        self._seen.update(entry.url_id for entry in page.entries)
        return page

    async def next_page(self) -> ListPage:
        """With only the entries that no page before had."""
        looks = []

        async def has_new_rows() -> bool:
            looks.append(await self._look())
            return bool(looks[-1].entries)

        if not await self.pager.turn(has_new_rows):
            url = self.sitting.traffic.page.url
            return ListPage(url, "page", [], None, [], [], is_past_end=True)
        self._seen.update(entry.url_id for entry in looks[-1].entries)
        return looks[-1]

    async def _with_overlays(self, page: ListPage) -> ListPage:
        """Rows that lead to no address may show their stories where they are."""
        rows = self.rows
        if rows.kinds or not rows.addresses:
            return page
        if not (kind := await overlays.kind_that_opens(self.pager, rows)):
            return page
        rows.kinds, rows.opened_from = [kind], row_url_start(self._first_url)
        return await self._look()

    async def _look(self) -> ListPage:
        if not self.rows.opened_from:
            await self._click_rows()
        page = await self.read(await self.sitting.snapshot(self.rows))
        return replace(page, entries=[e for e in page.entries if e.url_id not in self._seen])

    async def _click_rows(self) -> None:
        tab, traffic, rows = self.sitting.tab, self.sitting.traffic, self.rows
        for _ in range(_MOST_ROUNDS):
            if not await tab.ask(bool, "hasNewRows", vars(rows)):
                return
            traffic.is_offline, traffic.missed = not self._clicks_need_network, []
            scripts = len(traffic.scripts)
            try:
                found, kinds, is_intact = await tab.ask(
                    tuple[dict[str, str | None], list[str], bool],
                    "clickRows",
                    vars(rows),
                    _CLICK_MILLISECONDS,
                )
                is_too_soon = None in found.values() and await self._script_came_late(scripts)
            finally:
                traffic.is_offline = False
            if is_too_soon:
                is_intact = False
            # As when a click is counted before it is followed.
            elif traffic.missed and not (kinds or rows.kinds):
                self._clicks_need_network, is_intact = True, False
            else:
                rows.addresses |= found
                rows.kinds = list({*rows.kinds, *kinds})
            if not is_intact or traffic.has_missed_its_own():
                await self.pager.find_place()
        raise Failed(f"its rows took more than {_MOST_ROUNDS} rounds of clicking")

    async def _script_came_late(self, scripts_before: int) -> bool:
        """A router loads the script for stories at the first click, and tells the address after.

        Only once, since some pages ask for a new script at every click.
        """
        traffic = self.sitting.traffic
        is_quiet = traffic.is_idle and len(traffic.scripts) == scripts_before
        if is_quiet or self._has_waited_for_a_script:
            return False
        await self.sitting.tab.settle(LOOK)
        self._has_waited_for_a_script = len(traffic.scripts) > scripts_before
        return self._has_waited_for_a_script
