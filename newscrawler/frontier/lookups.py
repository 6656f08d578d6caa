"""Let many callbacks share one question to the database, which costs as much as a request."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T")

_GATHERING_SECONDS = 0.01


class Lookups(Generic[T]):
    def __init__(self, find: Callable[[list[str]], Awaitable[T]]) -> None:
        self._find = find
        self._keys: set[str] = set()
        self._next: asyncio.Task[T] | None = None

    async def find(self, keys: Iterable[str]) -> T:
        """The answer for these keys and others, to a question that is asked after this call."""
        self._keys.update(keys)
        self._next = self._next or asyncio.create_task(self._ask())
        return await asyncio.shield(self._next)

    async def _ask(self) -> T:
        await asyncio.sleep(_GATHERING_SECONDS)
        keys, self._keys, self._next = self._keys, set(), None
        return await self._find(list(keys))
