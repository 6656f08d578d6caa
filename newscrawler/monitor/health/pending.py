"""Gather a run's observations in memory, until they are taken to be written."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed, printable
from newscrawler.monitor.health.observations import (
    Call,
    Observation,
    Problem,
    Reporter,
    Shape,
    Story,
)

MOST_STORIES_HELD = 100


class PendingObservations:
    def __init__(self) -> None:
        self.reporter = Reporter("", "", None, False)
        self.on_entry: Callable[[], object] = lambda: None
        self._open: dict[str, Observation] = {}
        # By seed URL: articles that are stored, while their links are still being closed.
        self._shapes: dict[str, deque[Shape]] = defaultdict(deque)
        self._stories: dict[Seed, list[Story]] = defaultdict(list)

    def page(self, seed: Seed) -> Observation:
        if seed.id not in self._open:
            self._open[seed.id] = Observation(seed, self.reporter)
            self.on_entry()
        return self._open[seed.id]

    def visited(
        self, seed: Seed, failure: Failed | None, new_links: int, due_at: float | None
    ) -> None:
        problem = Problem.of(failure) if failure else None
        self.page(seed).calls.append(Call(time.time(), problem, new_links, due_at))

    def article_stored(self, seed_url: str, shape: Shape) -> None:
        self._shapes[seed_url].append(shape)

    def followed(
        self, seed: Seed, url_id: str, failure: Failed | None, counts_for_health: bool
    ) -> None:
        shapes = self._shapes.get(seed.url)
        shape = shapes.popleft() if shapes and not failure else None
        if not shapes:
            self._shapes.pop(seed.url, None)
        if counts_for_health:
            stories = self._stories[seed]
            stories.append(Story(url_id, shape, Problem.of(failure) if failure else None))
            if len(stories) >= MOST_STORIES_HELD:
                self.caught_up(seed)

    def caught_up(self, seed: Seed) -> None:
        """A visit's stories are judged together, so that its few bad ones do not stand alone."""
        if stories := self._stories.pop(seed, None):
            self.page(seed).stories += stories

    def rule_applied(self, seed: Seed, part: str, missed: Sequence[str]) -> None:
        self.page(seed).missed.append((part, [printable(key) for key in missed]))

    def take(self) -> list[Observation]:
        taken, self._open, now = list(self._open.values()), {}, time.time()
        for observation in taken:
            observation.at = now
        return sorted(taken, key=lambda observation: observation.seed.id)
