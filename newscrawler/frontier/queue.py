"""Work through a seed's queued links, a few at a time, so that memory holds only those."""

import asyncio
import time
from dataclasses import replace

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed
from newscrawler.frontier.revisits import Bounds, retry_pause
from newscrawler.frontier.visit import Services
from newscrawler.storage import links
from newscrawler.storage.links import Lead, State

# Deeper in a backfill, dead links and old layouts say nothing about the seed's health.
TELLING_BACKFILL_LINKS = 100
# In a watch, a link that may only have met a hiccup counts against its seed at this attempt.
TELLING_ATTEMPT = 3


class LeadQueue:
    def __init__(
        self, seed: Seed, services: Services, window: int, bounds: Bounds, watch: bool
    ) -> None:
        self._seed = seed
        self._services = services
        self._window = window
        self._bounds = bounds
        self._watch = watch
        self._backfilled = 0
        self._under_way: set[str] = set()
        self._changed = asyncio.Event()
        self._may_hold_more = True
        self._has_news = False
        self._closed = False

    def wake(self) -> None:
        """Links were added."""
        self._may_hold_more = self._has_news = True
        self._changed.set()

    def close(self) -> None:
        """No more will be added: `drain` returns once the queue is empty."""
        self._closed = True
        self._changed.set()

    async def drain(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while self._may_hold_more or not self._closed:
                self._changed.clear()
                has_room = len(self._under_way) <= self._window // 2
                if self._may_hold_more and (has_room or self._has_news):
                    for lead, stored in await self._next():
                        self._under_way.add(lead.url_id)
                        tasks.create_task(self._follow(lead, stored))
                else:
                    await self._changed.wait()

    async def _next(self) -> list[tuple[Lead, bool]]:
        self._may_hold_more = self._has_news = False
        taken = frozenset(self._under_way)
        room = self._window - len(taken)
        # Fresh stories do not wait for a backfill to make room; they have a window of their own.
        count = room + self._window
        leads, stored = await self._services.store.run(
            links.next_leads, self._seed.id, count, taken
        )
        admitted = [lead for place, lead in enumerate(leads) if lead.fresh or place < room]
        self._may_hold_more |= len(leads) == count or len(admitted) < len(leads)
        return [(lead, lead.url_id in stored) for lead in admitted]

    async def _follow(self, lead: Lead, stored: bool) -> None:
        services = self._services
        self._backfilled += not (lead.fresh or lead.attempts)
        is_recent = lead.fresh or lead.attempts > 0 or self._backfilled <= TELLING_BACKFILL_LINKS
        try:
            if stored:
                services.reporter.known(self._seed, 1)
            state = State.DONE if stored else await services.web.collect(self._seed, lead)
        except Failed as failure:
            is_telling = is_recent and self._is_time_to_count(lead, failure)
            services.reporter.followed(self._seed, lead.url_id, failure, is_telling)
            await asyncio.gather(
                services.reporter.failed(self._seed, lead.link.url, failure, lead.referrer),
                self._set_aside(lead, failure),
            )
        else:
            services.reporter.followed(self._seed, lead.url_id, None, is_recent)
            await services.store.write(links.close, (lead, state))
        self._under_way.discard(lead.url_id)
        if not self._under_way:
            services.reporter.caught_up(self._seed)
        self._changed.set()

    def _is_time_to_count(self, lead: Lead, failure: Failed) -> bool:
        """Each link counts against its seed once, however often it is tried."""
        if self._watch and failure.passing:
            return lead.attempts + 1 == TELLING_ATTEMPT and not failure.wait
        return lead.attempts == 0

    async def _set_aside(self, lead: Lead, failure: Failed) -> None:
        if not failure.wait:
            lead = replace(lead, attempts=lead.attempts + 1)
        pause = retry_pause(failure, lead.attempts, self._bounds)
        if pause is None:
            await self._services.store.write(links.close, (lead, State.FAILED))
        else:
            await self._services.store.write(links.postpone, (lead, time.time() + pause))
