"""Run a follower for every seed, and keep a watch in step with its seed file."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path

from newscrawler.errors import Fatal
from newscrawler.seeds import Seed

logger = logging.getLogger(__name__)

CHECK_SECONDS = 1.0

Follow = Callable[[Seed], Coroutine[None, None, None]]


async def follow_all(seeds: Sequence[Seed], follow: Follow) -> None:
    async with asyncio.TaskGroup() as tasks:
        for seed in seeds:
            tasks.create_task(follow(seed))


async def follow_file(
    file: Path, read: Callable[[], Sequence[Seed]], seeds: Sequence[Seed], follow: Follow
) -> None:
    """Follow `seeds`, and then whatever each good edit of the file lists."""
    async with asyncio.TaskGroup() as tasks:
        running = {seed: tasks.create_task(follow(seed)) for seed in seeds}
        # Unknown at first, since the file may have been edited after `seeds` was read.
        read_as = previous = None
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            stamp = await asyncio.to_thread(_stamp, file)
            # Only a file that has stayed the same for a moment: an editor may be halfway through.
            settled, previous = stamp == previous, stamp
            if not settled or stamp == read_as:
                continue
            read_as = stamp
            try:
                listed = dict.fromkeys(await asyncio.to_thread(read))
            except Fatal as error:
                logger.warning("%s The seeds stay as they were.", error)
                continue
            removed = [running.pop(seed) for seed in running.keys() - listed.keys()]
            added = [seed for seed in listed if seed not in running]
            for task in removed:
                task.cancel()
            await asyncio.gather(*removed, return_exceptions=True)
            running |= {seed: tasks.create_task(follow(seed)) for seed in added}
            if added or removed:
                logger.warning("%s changed: now watching %d seeds.", file, len(running))


def _stamp(file: Path) -> tuple[int, ...]:
    try:
        status = file.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size
