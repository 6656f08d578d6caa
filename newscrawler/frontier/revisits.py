"""When to visit a seed again, and when to try a failed link again."""

import math
from dataclasses import dataclass
from random import Random

from newscrawler.core.entries import DAILY, DAY
from newscrawler.errors import Failed
from newscrawler.storage.links import LISTED_RETRY_SECONDS
from newscrawler.storage.memories import VisitHistory

JITTER = 0.1
# The weight of everything before, after each visit.
FADING = 0.95
MAX_TRANSIENT_ATTEMPTS = 20
# A new story can be a 404 or sit behind a challenge for a while, so it gets two more looks.
# A list that still shows it gets it more: see `links.retry_listed`.
PERMANENT_PAUSES = (3600, DAILY)
_MERGED_FOR_GOOD = 45 * DAY


@dataclass(frozen=True)
class Bounds:
    shortest: float
    longest: float

    def clamp(self, seconds: float) -> float:
        return min(max(seconds, self.shortest), self.longest)


def note_visit(history: VisitHistory, now: float, stories: int) -> None:
    if history.visited_at is not None:
        history.stories = history.stories * FADING + stories
        history.seconds = history.seconds * FADING + max(0, now - history.visited_at)
    history.visited_at, history.failures = now, 0


def note_failure(history: VisitHistory, now: float) -> None:
    history.failures += 1
    history.failed_at = now


def interval(history: VisitHistory, bounds: Bounds) -> float:
    # For a given number of requests, the mean delay is least when each seed's interval grows
    # with the square root of its time between stories.
    gap = history.seconds / max(history.stories, 1e-9)
    return bounds.clamp(math.sqrt(bounds.shortest * gap))


def next_visit(history: VisitHistory, bounds: Bounds, now: float, random: Random) -> float:
    if history.failures:
        last, pause = history.failed_at, bounds.shortest * 2 ** min(history.failures - 1, 30)
    elif history.visited_at is not None:
        last, pause = history.visited_at, interval(history, bounds)
    else:
        return now
    # Kept inside the bounds before the jitter too, or seeds at a bound would fall into step.
    middle = min(max(pause, bounds.shortest / (1 - JITTER)), bounds.longest / (1 + JITTER))
    return min(last, now) + bounds.clamp(middle * random.uniform(1 - JITTER, 1 + JITTER))


def retry_pause(failure: Failed, attempts: int, bounds: Bounds) -> float | None:
    """Seconds until a link that has failed so often is due again; None to give it up."""
    if failure.wait:
        return failure.wait
    if not failure.transient:
        return PERMANENT_PAUSES[attempts - 1] if attempts <= len(PERMANENT_PAUSES) else None
    if attempts >= MAX_TRANSIENT_ATTEMPTS:
        return None
    return float(
        min(bounds.shortest * (2 ** (attempts - 1) - 1), failure.settles_in or DAILY, DAILY)
    )


def merged_pause(age: float, *, is_named: bool) -> float | None:
    """Seconds until a link that has given another's story for so long is followed again.

    `is_named` if its row names that story too, which is then most likely just posted twice.
    """
    if is_named:
        return None if age > 6 * DAY else DAILY if age < DAILY else 6 * DAY
    return None if age > _MERGED_FOR_GOOD else DAILY if age < LISTED_RETRY_SECONDS else age
