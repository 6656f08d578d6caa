"""Everything that happens for one seed in a run: one visit, or visits without end."""

import asyncio
import time
from dataclasses import dataclass
from datetime import date
from random import Random

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed
from newscrawler.frontier import revisits
from newscrawler.frontier.queue import LinkQueue
from newscrawler.frontier.services import Services
from newscrawler.frontier.sources import first_visit, read_seed
from newscrawler.frontier.visit import Visit
from newscrawler.storage import links, memories
from newscrawler.storage.memories import Backfill, SeedMemory

_random = Random()


@dataclass(frozen=True)
class Plan:
    """What the user asked of the run."""

    max_pages: int | None
    since: date | None
    watch: bool
    bounds: revisits.Bounds
    # How many of a seed's links may be under way at once.
    window: int


class Follower:
    def __init__(self, seed: Seed, services: Services, plan: Plan) -> None:
        self._seed = seed
        self._services = services
        self._plan = plan
        self._queue = LinkQueue(seed, services, plan.window, plan.bounds, plan.watch)
        self._memory = SeedMemory()
        self._due_at = 0.0

    async def run(self) -> None:
        self._memory = await self._services.store.run(memories.load_seed, self._seed.id)
        self._adopt_backfill()
        if self._plan.watch and not self._memory.backfill:
            self._schedule()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._queue.drain())
            pictures: asyncio.Task[None] | None = None
            while True:
                await asyncio.sleep(self._due_at - time.time())
                if not pictures or pictures.done():
                    pictures = tasks.create_task(self._services.web.retry_pictures(self._seed))
                await self._round()
                if not self._plan.watch:
                    break
            self._queue.close()
        await self._services.web.retry_pictures(self._seed, only_late=True)

    def _adopt_backfill(self) -> None:
        """A backfill that the user asks for replaces an unfinished one, unless it is the same."""
        plan, memory = self._plan, self._memory
        if plan.max_pages is not None or plan.since:
            since = str(plan.since) if plan.since else None
            asked = Backfill(plan.max_pages or 0, since, time.time())
            unfinished = memory.backfill
            if not unfinished or (unfinished.pages, unfinished.since) != (asked.pages, asked.since):
                memory.backfill = asked
        elif memory.floor is None:
            memory.backfill = memory.backfill or first_visit()

    async def _round(self) -> None:
        memory = self._memory
        if await self._services.store.run(links.requeue_due, self._seed.id):
            self._queue.wake()
        # A backfill that starts at the top of the list sees the news there by itself.
        begun = memory.floor and memory.backfill and memory.backfill.begun
        if (begun or not memory.backfill) and not await self._visit(None):
            return
        if memory.backfill:
            await self._visit(memory.backfill)

    async def _visit(self, goal: Backfill | None) -> bool:
        services, memory = self._services, self._memory
        sources = await services.store.run(memories.load_sources, self._seed.id)
        between_pages = self._look_for_news if goal else _nothing
        visit = Visit(self._seed, services, memory, sources, goal, self._queue.wake, between_pages)
        failure, begun = None, goal is not None and goal.begun and memory.floor is not None
        if goal:
            goal.begun = True
            self._due_at = max(self._due_at, time.time() + self._plan.bounds.shortest)
        try:
            await read_seed(visit)
        except Failed as error:
            failure = error
        # Trouble deep in a list is recorded, but the seed itself could be read.
        readable = failure is None or visit.saw_links or begun
        if not begun:
            if readable:
                revisits.note_visit(
                    memory.history, time.time(), 0 if visit.goal else visit.new_links
                )
            else:
                revisits.note_failure(memory.history, time.time())
            self._schedule(failure.wait if failure else 0)
            due_at = self._due_at if self._plan.watch else None
            services.reporter.visited(
                self._seed, None if readable else failure, visit.new_links, due_at
            )
        await visit.commit()
        return readable

    async def _look_for_news(self) -> None:
        if self._plan.watch and self._memory.floor and time.time() >= self._due_at:
            await self._visit(None)

    def _schedule(self, host_pause: float = 0) -> None:
        now = time.time()
        due_at = revisits.next_visit(self._memory.history, self._plan.bounds, now, _random)
        self._due_at = max(due_at, now + host_pause)


async def _nothing() -> None:
    pass
