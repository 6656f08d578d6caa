"""Work through a seed's queued links, a few at a time, so that memory holds only those."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier.revisits import Bounds, retry_pause
from newscrawler.frontier.services import Services
from newscrawler.monitor.health.evidence import HEALTH_ATTEMPT
from newscrawler.storage import links, rechecks, records
from newscrawler.storage.links import QueuedLink, State

# Deeper in a backfill, dead links and old layouts say nothing about the seed's health.
HEALTH_BACKFILL_LINKS = 100


class LinkQueue:
    def __init__(
        self,
        seed: Seed,
        services: Services,
        window: int,
        bounds: Bounds,
        watch: bool,
        backfill_places: Iterator[int],
    ) -> None:
        self._seed = seed
        self._services = services
        self._window = window
        self._bounds = bounds
        self._watch = watch
        self._backfill_places = backfill_places
        self._under_way: set[str] = set()
        self._changed = asyncio.Event()
        self._may_hold_more = True
        self._has_news = False
        self._closed = False
        # Set while `drain` would return at once, if the queue were closed.
        self.idle = asyncio.Event()

    def wake(self) -> None:
        """Links were added."""
        self._may_hold_more = self._has_news = True
        self.idle.clear()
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
                    for queued, stored in await self._next():
                        self._under_way.add(queued.url_id)
                        tasks.create_task(self._follow(queued, stored))
                else:
                    if not self._under_way:
                        self.idle.set()
                    await self._changed.wait()

    async def _next(self) -> list[tuple[QueuedLink, bool]]:
        self._may_hold_more = self._has_news = False
        taken = frozenset(self._under_way)
        room = self._window - len(taken)
        # Fresh stories do not wait for a backfill to make room; they have a window of their own.
        count = room + self._window
        queued_links, stored = await self._services.store.run(
            links.next_queued, self._seed.id, count, taken
        )
        admitted = [
            queued for place, queued in enumerate(queued_links) if queued.fresh or place < room
        ]
        self._may_hold_more |= len(queued_links) == count or len(admitted) < len(queued_links)
        return [(queued, queued.url_id in stored) for queued in admitted]

    async def _follow(self, queued: QueuedLink, stored: bool) -> None:
        services = self._services
        is_backfill = not (queued.fresh or queued.attempts)
        is_recent = not is_backfill or next(self._backfill_places) <= HEALTH_BACKFILL_LINKS
        try:
            if stored:
                services.reporter.known(self._seed, 1)
            state = State.DONE if stored else await services.web.collect(self._seed, queued)
        except Failed as failure:
            counts_for_health = is_recent and self._is_time_to_count(queued, failure)
            services.reporter.followed(self._seed, queued.url_id, failure, counts_for_health)
            await asyncio.gather(
                services.reporter.failed(
                    self._seed, queued.link.url, failure, queued.referrer, key=queued.url_id
                ),
                self._set_aside(queued, failure),
            )
            # A visit may have queued it again already, while it still counted as under way.
            self._may_hold_more = True
        else:
            services.reporter.followed(self._seed, queued.url_id, None, is_recent)
            await services.store.write(_close_stored if stored else links.close, (queued, state))
        # A try that was under way when its token was learnt has failed under its former id.
        if (former := url_id(queued.link.url)) != queued.url_id:
            await services.store.write(records.clear_failures, former)
        self._under_way.discard(queued.url_id)
        if not self._under_way:
            services.reporter.caught_up(self._seed)
        self._changed.set()

    def _is_time_to_count(self, queued: QueuedLink, failure: Failed) -> bool:
        """Each link counts against its seed once, however often it is tried."""
        if self._watch and failure.transient:
            return queued.attempts + 1 == HEALTH_ATTEMPT and not failure.wait
        return queued.attempts == 0

    async def _set_aside(self, queued: QueuedLink, failure: Failed) -> None:
        if not failure.wait:
            queued = replace(queued, attempts=queued.attempts + 1)
        pause = retry_pause(failure, queued.attempts, self._bounds)
        if pause is None:
            await self._services.store.write(links.close, (queued, State.FAILED))
        else:
            await self._services.store.write(links.postpone, (queued, time.time() + pause))


def _close_stored(connection: Connection, endings: Sequence[tuple[QueuedLink, State]]) -> None:
    """A kill may have come between a story's line in the file and all that follows it."""
    ids = [queued.url_id for queued, _ in endings]
    links.close(connection, endings)
    records.clear_failures(connection, ids)
    rechecks.watch_recent(connection, ids)
