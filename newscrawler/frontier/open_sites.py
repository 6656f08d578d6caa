"""The sites that have stories under way: each is loaded once, and saved as they end."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from sqlalchemy import Connection

from newscrawler.core.kept import Dictionary
from newscrawler.core.sites import site_key
from newscrawler.frontier.services import Store
from newscrawler.frontier.sites import Held, Site
from newscrawler.storage import pages, sites
from newscrawler.storage.sites import SiteMemory

_STORIES_A_SAVE = 200


def _stored(connection: Connection, key: str) -> tuple[SiteMemory, Dictionary | None]:
    return sites.load(connection, key), pages.current_dictionary(connection, key)


@dataclass
class _Use:
    site: Site
    loading: asyncio.Task[None]
    users: int = 0
    ended: int = 0


class Sites:
    """A site is in memory only while it has stories under way."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._held = Held()
        self._in_use: dict[str, _Use] = {}

    @asynccontextmanager
    async def using(
        self, url: str, link_id: str | None = None, seed_id: str = ""
    ) -> AsyncIterator[Site]:
        """With `link_id`, the site's other pages may wait for this one. Saves what was changed."""
        key = site_key(url)
        if not (use := self._in_use.get(key)):
            site = Site(url, self._held)
            use = self._in_use[key] = _Use(site, asyncio.create_task(self._load(site)))
        use.users += 1
        if link_id:
            use.site.expect(link_id, seed_id)
        try:
            await asyncio.shield(use.loading)
            yield use.site
            use.ended += 1
        finally:
            if link_id:
                use.site.end_comparison(link_id)
            try:
                await self._leave(use)
            finally:
                if not use.users and self._in_use.get(key) is use:
                    del self._in_use[key]

    async def _load(self, site: Site) -> None:
        site.memory, site.last_dictionary = await self._store.run(_stored, site.key)
        site.has_a_past = site.is_known

    async def _leave(self, use: _Use) -> None:
        use.users -= 1
        task = asyncio.current_task()
        if not use.loading.done() or use.loading.cancelled() or use.loading.exception():
            return
        if (not use.users or use.ended >= _STORIES_A_SAVE) and not (task and task.cancelling()):
            use.ended = 0
            await self._store.run(sites.save, [(use.site.key, sites.as_text(use.site.memory))])
