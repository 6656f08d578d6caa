"""Try the candidates for an article's front image in turn, or all its files, for a bounded time."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from newscrawler.core.urls import host_of
from newscrawler.errors import Failed, Stopped


@dataclass
class Outcome:
    """Of one URL, shared by the articles that show it. A spacer has no path and no failure."""

    path: str | None = None
    failure: Failed | None = None
    is_recorded: bool = False
    # What the server calls a file.
    name: str | None = None


@dataclass
class Search:
    """What came of an article's candidates."""

    # By URL.
    saved: dict[str, Outcome] = field(default_factory=dict)
    failures: dict[str, Failed] = field(default_factory=dict)
    # Those failures that no other article has met before.
    to_record: list[str] = field(default_factory=list)
    # The one that was not waited for, and those after it.
    late: list[str] = field(default_factory=list)
    # Whether each is wanted for itself, and none stands in for another.
    wants_all: bool = False

    @property
    def owed(self) -> list[str]:
        if self.wants_all:
            return [*self.failures, *self.late]
        transient = [url for url, why in self.failures.items() if why.transient]
        return [] if self.saved else transient + self.late

    @property
    def front_image(self) -> tuple[str | None, str | None]:
        """Its URL and its path."""
        url = next(iter([*self.saved, *self.failures, *self.late]), None)
        return url, self.saved[url].path if url in self.saved else None

    def note(self, url: str, outcome: Outcome) -> None:
        if outcome.path:
            self.saved[url] = outcome
        elif outcome.failure:
            self.failures[url] = outcome.failure
            if not outcome.is_recorded:
                outcome.is_recorded = True
                self.to_record.append(url)


Download = Callable[[str], Coroutine[Any, Any, Outcome | None]]


async def first_good(urls: Sequence[str], download: Download) -> Search:
    """`download` returns None for a picture that is late."""
    search = Search()
    for place, url in enumerate(urls):
        if not (outcome := await download(url)):
            search.late = list(urls[place:])
            break
        search.note(url, outcome)
        if search.saved:
            break
    return search


async def all_of(urls: Sequence[str], download: Download) -> Search:
    """Side by side, so that they share one wait."""
    search = Search(wants_all=True)
    outcomes = await asyncio.gather(*map(download, urls), return_exceptions=True)
    for url, outcome in zip(urls, outcomes, strict=True):
        if isinstance(outcome, BaseException):
            raise outcome
        if outcome:
            search.note(url, outcome)
        else:
            search.late.append(url)
    return search


class Patience:
    """Bounds the wait for a download. While one is overdue, its host is not asked for another."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._overdue: defaultdict[str, set[asyncio.Task[Outcome | None]]] = defaultdict(set)

    async def unless_late(self, download: Download, url: str) -> Outcome | None:
        """A late download goes on, so that it is at hand when the debt is settled."""
        if host_of(url) in self._overdue:
            return None
        task = asyncio.create_task(download(url))
        try:
            await asyncio.wait([task], timeout=self._seconds)
        finally:
            if not task.done():
                self._note_overdue(host_of(url), task)
        return task.result() if task.done() else None

    def _note_overdue(self, host: str, task: asyncio.Task[Outcome | None]) -> None:
        def forget(_: object) -> None:
            self._overdue[host].remove(task)
            if not self._overdue[host]:
                del self._overdue[host]
            with suppress(asyncio.CancelledError, Stopped):
                task.result()

        self._overdue[host].add(task)
        task.add_done_callback(forget)

    async def close(self) -> None:
        if self._overdue:
            await asyncio.wait(set().union(*self._overdue.values()))
