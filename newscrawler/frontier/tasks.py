"""A request, with every request and item that follows from it."""

import asyncio
from collections.abc import Awaitable, Callable
from enum import Enum
from typing import Any

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed, Stopped


class Ending(Enum):
    """What became of an item that did not fail."""

    STORED = "stored"
    KNOWN = "known"
    DROPPED = "dropped"
    # It is no record of the archive, and went to the feed exports alone.
    PASSED_ON = "passed on"


OnItem = Callable[[Any, Ending | Failed], Awaitable[None]]
# Takes the request.
OnFailure = Callable[[Any, Failed], Awaitable[None]]


class Task:
    """`on_failure` gets what a callback raises, and the failures of requests with no errback."""

    def __init__(self, seed: Seed, on_item: OnItem, on_failure: OnFailure) -> None:
        self.seed = seed
        self.on_item = on_item
        self.on_failure = on_failure
        # Its requests are no longer sent, and what its callbacks yield is thrown away.
        self.is_cancelled = False
        self._steps: set[object] = set()
        self._items = 0
        self._ended = asyncio.Event()

    def begin_step(self) -> object:
        self._steps.add(step := object())
        return step

    def end_step(self, step: object) -> None:
        self._steps.discard(step)
        self._check()

    def begin_item(self) -> None:
        self._items += 1

    def end_item(self) -> None:
        self._items -= 1
        self._check()

    def cancel(self) -> None:
        self.is_cancelled = True
        self._check()

    def _check(self) -> None:
        if self._items <= 0 and (self.is_cancelled or not self._steps):
            self._ended.set()

    async def finish(self) -> None:
        """Wait for its end. Raises `Stopped` if the crawl has cut it short.

        Cancelling waits for the pipelines, so whoever follows the seed next finds the items stored.
        """
        try:
            await self._ended.wait()
        except asyncio.CancelledError:
            self.cancel()
            await self._ended.wait()
            raise
        if self.is_cancelled:
            raise Stopped
