"""Everything that happens for one seed in a run: one visit, or visits without end."""

import asyncio
import time
from dataclasses import dataclass
from datetime import date
from itertools import count
from random import Random

from newscrawler.core.entries import DAILY
from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed
from newscrawler.frontier import gaps, revisits
from newscrawler.frontier.backfills import due_at_end, first_visit
from newscrawler.frontier.queue import LinkQueue
from newscrawler.frontier.services import Services
from newscrawler.frontier.sources import read_seed
from newscrawler.frontier.visit import Visit
from newscrawler.storage import links, memories, seed_counts
from newscrawler.storage.memories import Backfill, ListEnd, SeedMemory

_random = Random()
# A daily reading that met trouble is repeated after this long.
_DEEP_RETRY_SECONDS = 3 * 3600
_SHORTEST_REST = 10


@dataclass(frozen=True)
class Plan:
    """What the user asked of the run."""

    max_pages: int | None
    since: date | None
    watch: bool
    bounds: revisits.Bounds
    # How many of a seed's links may be under way at once.
    window: int
    until: date | None = None
    # With `recheck=all`.
    is_audit: bool = False

    @property
    def is_backfill(self) -> bool:
        return self.max_pages is not None or bool(self.since or self.until)


class Follower:
    def __init__(self, seed: Seed, services: Services, plan: Plan) -> None:
        self._seed = seed
        self._services = services
        self._plan = plan
        self._due_at = 0.0
        # It outlasts the queue, which is made anew after each rest.
        self._backfill_places = count(1)

    async def run(self) -> None:
        await self._recall()
        self._adopt_backfill()
        if self._plan.watch and not self._memory.backfill:
            self._schedule()
        await self._work()
        while self._plan.watch:
            # Of thousands of seeds, nearly all are at rest, and then hold little memory.
            del self._memory, self._queue
            await asyncio.sleep(self._due_at - time.time())
            await self._services.web.wait_for_room()
            self._due_at = min(self._due_at, time.time())  # the clock may have been set back
            await self._recall()
            await self._work()
        if await self._services.web.look_again(self._seed):
            self._queue.wake()
            await self._queue.drain()
        await self._services.web.retry_owed(self._seed, only_late=True)

    async def _work(self) -> None:
        """One round and its links, or in a watch, rounds until there is time for a rest."""
        plan = self._plan
        self._queue = LinkQueue(
            self._seed, self._services, plan.window, plan.bounds, plan.watch, self._backfill_places
        )
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._queue.drain())
            owed: asyncio.Task[None] | None = None
            looking: asyncio.Task[None] | None = None
            while not await self._falls_quiet(owed, looking):
                if not owed or owed.done():
                    owed = tasks.create_task(self._services.web.retry_owed(self._seed))
                await self._round()
                if not plan.watch:
                    break
                if not looking or looking.done():
                    looking = tasks.create_task(self._look_again())
            self._queue.close()

    async def _recall(self) -> None:
        self._memory: SeedMemory = await self._services.store.run(memories.load_seed, self._seed.id)
        self._memory.started_at = self._memory.started_at or time.time()

    async def _falls_quiet(self, *chores: asyncio.Task[None] | None) -> bool:
        """Waits until the next visit is due, unless all work ends well before that."""
        while (left := self._due_at - time.time()) > _SHORTEST_REST:
            if self._queue.idle.is_set() and all(chore.done() for chore in chores if chore):
                return True
            await asyncio.sleep(1)
        await asyncio.sleep(left)
        return False

    async def _look_again(self) -> None:
        if self._plan.is_audit:  # it judges old records by the stories that its links bring
            await self._queue.idle.wait()
        if await self._services.web.look_again(self._seed):
            self._queue.wake()

    def _adopt_backfill(self) -> None:
        """A backfill that the user asks for replaces an unfinished one, unless it is the same."""
        plan, memory = self._plan, self._memory
        if plan.is_backfill:
            since, until = (str(day) if day else None for day in (plan.since, plan.until))
            pages, old = plan.max_pages or 0, memory.backfill
            if (
                not old
                or old.is_at_end
                or (old.pages, old.since, old.until) != (pages, since, until)
            ):
                if old and old.is_at_end:
                    memory.end = ListEnd(old, 0)
                memory.backfill = Backfill(pages, since, time.time(), until=until)

    async def _round(self) -> None:
        memory = self._memory
        await self._requeue_due()
        gaps.forget_lasting(memory)
        if memory.floor is None:
            memory.backfill = memory.backfill or first_visit(await self._left_off_at())
            memory.read_deep_at = time.time()
        # A backfill that starts at the top of the list sees the news there by itself.
        begun = memory.floor and memory.backfill and memory.backfill.begun
        if (begun or not memory.backfill) and not await self._visit(None):
            return
        # One that counts its pages has to know first how far the news have pushed them down.
        gap = gaps.in_news(memory)
        if (
            begun
            and gap
            and memory.backfill
            and memory.backfill.pages
            and not gaps.is_stubborn(gap)
        ):
            return
        if goal := memory.backfill:
            await self._visit(goal)
        # Not twice in one round.
        is_fresh = memory.end and memory.end.backfill is goal
        may_go_on = self._plan.watch or not self._plan.is_backfill
        if may_go_on and not (memory.backfill or is_fresh or gaps.in_news(memory)):
            memory.backfill = due_at_end(memory)
            if memory.backfill:
                await self._visit(memory.backfill)

    async def _left_off_at(self) -> float | None:
        """A rebuilt database has the seed's stories, but no memory of its list."""
        at = await self._services.store.run(seed_counts.last_stored_at, self._seed.id)
        is_lost = at and not self._memory.history.visited_at
        return max(at, time.time() - gaps.KEPT_SECONDS) if at and is_lost else None

    async def _requeue_due(self) -> None:
        if await self._services.store.run(links.requeue_due, self._seed.id):
            self._queue.wake()

    async def _visit(self, goal: Backfill | None) -> bool:
        services, memory = self._services, self._memory
        sources = await services.store.run(memories.load_sources, self._seed.id)
        between_pages = self._look_for_news if goal else _nothing
        visit = Visit(self._seed, services, memory, sources, goal, self._queue.wake, between_pages)
        failure, begun = None, goal is not None and goal.begun and memory.floor is not None
        visit.is_deep = not goal and not 0 <= time.time() - memory.read_deep_at < DAILY
        if goal:
            goal.begun = True
            self._due_at = max(self._due_at, time.time() + self._plan.bounds.shortest)
        try:
            await read_seed(visit)
        except Failed as error:
            failure = error
        # Trouble deep in a list is recorded, but the seed itself could be read.
        readable = failure is None or visit.saw_links or begun
        if visit.is_deep and readable:
            sooner = DAILY - _DEEP_RETRY_SECONDS if visit.is_unfinished else 0
            memory.read_deep_at = time.time() - sooner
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
        if visit.relisted:
            await self._requeue_due()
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
