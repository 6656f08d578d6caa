"""Have each picture fetched once, however many pages and seeds show it."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed, Stopped
from newscrawler.frontier.batching import Batcher
from newscrawler.frontier.services import Reporter, Store
from newscrawler.gallery.found import Candidate
from newscrawler.storage import images, records

_REMEMBERED = 20_000

# For each picture that a page is fetching, what is set once the database has its outcome.
Claims = dict[str, asyncio.Event]


@dataclass
class Shown:
    """The pictures of one page."""

    page_url: str | None
    # By `url_id`. None where there is nothing to show.
    paths: dict[str, str | None] = field(default_factory=dict)
    claimed: list[str] = field(default_factory=list)
    failed_before: set[str] = field(default_factory=set)
    # Those that another page was fetching.
    awaited: list[tuple[Candidate, asyncio.Event]] = field(default_factory=list)
    is_closed: bool = False


class Pictures:
    """One for each walk of a seed. With no `store`, as under `scrapy parse`, all are new."""

    def __init__(self, seed: Seed, store: Store | None, reporter: Reporter, claims: Claims) -> None:
        self._seed, self._store, self._reporter, self._claims = seed, store, reporter, claims
        self._history = Batcher(self._look_up)
        # So that a logo is asked for once, also if it fails.
        self._recent: OrderedDict[str, str | None] = OrderedDict()

    async def _look_up(self, keys: list[str]) -> tuple[dict[str, str | None], set[str]]:
        store = self._store
        return await store.run(images.history, self._seed.id, keys) if store else ({}, set())

    async def known_among(self, keys: Sequence[str]) -> tuple[dict[str, str | None], set[str]]:
        """The paths of the known ones, which are counted here, and those that have failed."""
        if not keys:
            return {}, set()
        paths, failed = await self._history.ask(keys)
        known = {key: paths[key] for key in keys if key in paths}
        self._reporter.known(self._seed, sum(map(bool, known.values())))
        return known, failed.intersection(keys)

    async def claim(self, shown: Shown, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Those that this page is to fetch."""
        wanted = []
        while candidates:
            if shown.is_closed:
                raise Stopped
            mine = {each.url_id: each for each in candidates if self._take(shown, each)}
            known, failed = await self.known_among(list(mine))
            shown.failed_before |= failed
            for key, path in known.items():
                self._settle(shown, key, path)
            wanted += [each for key, each in mine.items() if key not in known]
            candidates = [
                each.fallback
                for each in candidates
                if each.fallback and shown.paths.get(each.url_id, "on its way") is None
            ]
        return wanted

    def _take(self, shown: Shown, candidate: Candidate) -> bool:
        key = candidate.url_id
        if key in shown.paths:
            return False
        if key in self._recent:
            self._settle(shown, key, self._recent[key])
        elif key in self._claims:
            shown.awaited.append((candidate, self._claims[key]))
        else:
            self._claims[key] = asyncio.Event()
            shown.claimed.append(key)
            return True
        return False

    def _settle(self, shown: Shown, key: str, path: str | None) -> None:
        shown.paths[key] = self._recent[key] = path
        self._recent.move_to_end(key)
        if len(self._recent) > _REMEMBERED:
            self._recent.popitem(last=False)

    async def fetched(self, shown: Shown, candidate: Candidate, path: str | None) -> None:
        """`path` is None for a spacer."""
        self._settle(shown, key := candidate.url_id, path)
        if self._store and not path:
            await self._store.write(images.add_spacers, (self._seed.id, key))
        if self._store and key in shown.failed_before:
            await self._store.write(records.clear_failures, key)

    async def failed(self, shown: Shown, candidate: Candidate, failure: Failed) -> None:
        self._settle(shown, candidate.url_id, None)
        await self._reporter.failed(self._seed, candidate.url, failure, shown.page_url)

    def release(self, shown: Shown) -> None:
        """Once its requests and items have ended. A middleware may have dropped some."""
        while shown.claimed:
            if (key := shown.claimed.pop()) not in shown.paths:
                self._settle(shown, key, None)
            self._claims.pop(key).set()

    async def left_over(self, shown: Shown) -> list[Candidate]:
        """Wait for the pictures that other pages were fetching. Returns what is still to fetch."""
        while True:
            # First, so that no two pages wait for each other.
            self.release(shown)
            awaited, shown.awaited = shown.awaited, []
            if not awaited:
                return []
            for _, released in awaited:
                await released.wait()
            if wanted := await self.claim(shown, [candidate for candidate, _ in awaited]):
                return wanted
