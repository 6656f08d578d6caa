"""Hand one event to its receiver: a web address gets a POST, and any other goes to Apprise."""

import asyncio
import pickle
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from newscrawler.errors import Refused
from newscrawler.monitor.alerts import couriers, messages
from newscrawler.monitor.alerts.destinations import APPRISE, Blame, Destination, Failure
from newscrawler.storage.connection import Row
from newscrawler.workers.child import load
from newscrawler.workers.pool import WorkerPool

TIMEOUT_SECONDS = 10
# For a courier to start and send.
_POST_SECONDS, _APPRISE_SECONDS = TIMEOUT_SECONDS + 5, 45
_MOST_POSTS, _MOST_BY_APPRISE = 16, 3
# Receivers are slow if, so many times, a send has lasted from one look to the next.
_SLOW_LOOKS, _LOOK_SECONDS = 8, 0.25


def longest(to: Destination) -> float:
    return _APPRISE_SECONDS if to.format == APPRISE else _POST_SECONDS


class Couriers:
    """For one kind of destination. One process serves all, until slow ones keep others waiting."""

    def __init__(self, to: Destination) -> None:
        size = _MOST_BY_APPRISE if to.format == APPRISE else _MOST_POSTS
        self._pool = WorkerPool(size, longest(to), outlives=True)
        self._free, self._spare = asyncio.Semaphore(1), size - 1
        self._sending: set[object] = set()
        self._starting = asyncio.Lock()
        self._unloaded: str | None = "services" if to.format == APPRISE else "posting"
        self.close = self._pool.close

    @asynccontextmanager
    async def reserved(self) -> AsyncIterator[None]:
        # Or its slow start on a busy machine would pass for a slow receiver, and start the others.
        async with self._starting:
            if self._unloaded:
                with suppress(Refused):  # then the send fails too, and says so
                    await self._pool.run(partial(load, f"{__package__}.{self._unloaded}"), host="")
                self._unloaded = None
        adding = asyncio.create_task(self._add_one_if_sends_are_slow())
        try:
            async with self._free:
                adding.cancel()
                yield
        finally:
            adding.cancel()

    async def _add_one_if_sends_are_slow(self) -> None:
        """Where the wait is for the database or the processor, more processes only add to it."""
        slow_looks = 0
        while slow_looks < _SLOW_LOOKS:
            before = set(self._sending)
            await asyncio.sleep(_LOOK_SECONDS)
            slow_looks += bool(before & self._sending)
        if self._spare:
            self._spare -= 1
            self._free.release()

    async def deliver(
        self, event: Row, to: Destination, note: Callable[[Failure | None], object] = bool
    ) -> Failure | None:
        """None once the receiver has taken it. The courier calls `note` if this process dies."""
        if to.format == APPRISE:
            send = partial(couriers.notify, to, event["id"], *messages.text_of(event, to))
        else:
            body = messages.payload(event, to)
            send = partial(couriers.post, to, event["id"], body, TIMEOUT_SECONDS)
        self._sending.add(send)
        try:
            job = partial(couriers.carry, send, pickle.dumps(note))
            return await self._pool.run(job, host=to.url)
        except Refused:
            return Failure("it gave no answer", Blame.RECEIVER, may_have_arrived=True)
        finally:
            self._sending.remove(send)


async def deliver_alone(event: Row, to: Destination) -> Failure | None:
    own = Couriers(to)
    try:
        return await own.deliver(event, to)
    finally:
        await own.close()
