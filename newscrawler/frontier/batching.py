"""Let many callbacks share a trip to the database or the disk, which costs as much as a request."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, TypeVar

Each = TypeVar("Each")
Answer = TypeVar("Answer")


class Batcher(Generic[Each, Answer]):
    """Whoever asks while one trip is under way shares the next."""

    def __init__(self, work: Callable[[list[Each]], Awaitable[Answer]], wait: float = 0.01) -> None:
        self._work, self._wait = work, wait
        self._gathered: list[Each] = []
        self._next: asyncio.Task[Answer] | None = None
        self._turn = asyncio.Lock()

    async def ask(self, own: Iterable[Each]) -> Answer:
        """The answer for these and others, from work that begins after this call."""
        self._gathered += own
        self._next = self._next or asyncio.create_task(self._run())
        return await asyncio.shield(self._next)

    async def _run(self) -> Answer:
        await asyncio.sleep(self._wait)
        async with self._turn:
            gathered, self._gathered, self._next = self._gathered, [], None
            return await self._work(gathered)
