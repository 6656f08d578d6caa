"""A page in a tab, and the snapshots that are taken of it."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from newscrawler.core.sites import is_same_site
from newscrawler.core.urls import url_id, with_story_fragment
from newscrawler.downloads.browser.traffic import Traffic
from newscrawler.errors import LED_AWAY, Failed
from newscrawler.workers.jobs import Fetched

if TYPE_CHECKING:
    from newscrawler.downloads.browser.tab import Tab

# Seconds without a change. The longer wait is for a page that has not yet given what is wanted.
GLANCE, LOOK, STARE = 0.02, 0.15, 1.5


@dataclass
class Rows:
    """What is known of rows that are no links. page.js reads it."""

    # By a row's text: None if it leads nowhere.
    addresses: dict[str, str | None] = field(default_factory=dict)
    kinds: list[str] = field(default_factory=list)
    # Whether those are clicked too that give no sign of reacting.
    clicks_inert: bool = False
    # Where rows of these kinds open their stories in the page: what their names are appended to.
    opened_from: str | None = None


@dataclass
class Sitting:
    tab: "Tab"
    traffic: Traffic

    async def load(self, quiet: float) -> None:
        await self.tab.load(self.traffic)
        await self.tab.settle(quiet)

    async def snapshot(self, rows: Rows | None = None) -> Fetched:
        """Rows whose addresses are known become links."""
        url, markup = await self.tab.ask(tuple[str, str], "snapshot", vars(rows or Rows()))
        page, kind = self.traffic.page, "text/html; charset=utf-8"
        if not (url.startswith(("http://", "https://")) and is_same_site(url, page.url)):
            raise Failed(LED_AWAY)
        has_moved = url_id(page.url) not in (url_id(url), url_id(with_story_fragment(url)))
        # The shell's own dates and ETag say nothing of what was drawn in it.
        headers = {k: v for k, v in page.headers.items() if k in ("Content-Language", "Date")}
        return replace(
            page,
            body=markup.encode(),
            url=url if has_moved else page.url,
            content_type=kind,
            headers=headers | {"Content-Type": kind},
            redirects=(*page.redirects, *["script"] * has_moved),
            has_length=True,
        )
