"""Walk a tree of pages with a bounded number of visits under way."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from typing import TypeVar

T = TypeVar("T")


async def walk_tree(
    root: T,
    visit: Callable[[T], Coroutine[None, None, Sequence[T]]],
    *,
    width: int,
    depth_first: bool,
) -> None:
    """`visit` returns a node's children. Depth first keeps the fewest nodes waiting."""
    waiting, under_way, changed = deque([root]), 0, asyncio.Event()

    async def take(node: T) -> None:
        nonlocal under_way
        children = await visit(node)
        waiting.extend(reversed(children) if depth_first else children)
        under_way -= 1
        changed.set()

    async with asyncio.TaskGroup() as tasks:
        while waiting or under_way:
            while waiting and under_way < width:
                under_way += 1
                tasks.create_task(take(waiting.pop() if depth_first else waiting.popleft()))
            await changed.wait()
            changed.clear()
