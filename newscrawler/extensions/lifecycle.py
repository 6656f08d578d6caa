"""How a crawl ends early: on a signal, or on an error that the user has to mend."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from scrapy.crawler import Crawler

from newscrawler.errors import Fatal, Stopped

T = TypeVar("T")


def extension(crawler: Crawler, kind: type[T]) -> T:
    found = crawler.get_extension(kind)
    if found is None:
        raise Fatal(f"The {kind.__name__} extension is needed, but EXTENSIONS leaves it out.")
    return found


class Lifecycle:
    """Scrapy's own shutdown waits for every download and retry. This cuts the waiting short."""

    def __init__(self) -> None:
        self.stopping = False
        self.error: Fatal | None = None
        self._on_stop: set[Callable[[], object]] = set()

    def on_stop(self, callback: Callable[[], object]) -> None:
        self._on_stop.add(callback)

    def stop(self) -> None:
        self.stopping = True
        while self._on_stop:
            self._on_stop.pop()()

    def abort(self, error: Fatal) -> Stopped:
        """Stop, and have the command end with this error. Returns the exception to raise."""
        self.error = self.error or error
        self.stop()
        return Stopped()

    async def unless_stopped(self, work: Awaitable[T]) -> T:
        """Await `work`, but cancel it and raise `Stopped` if the crawl stops first."""
        task = asyncio.ensure_future(work)
        self._on_stop.add(task.cancel)
        if self.stopping:
            self.stop()
        try:
            return await task
        except asyncio.CancelledError:
            caller = asyncio.current_task()
            if caller and caller.cancelling():
                raise
            raise Stopped from None
        finally:
            self._on_stop.discard(task.cancel)
