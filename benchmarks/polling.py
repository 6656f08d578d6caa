"""Delay a story in a simulated week, beside fixed polling with as many requests."""

import math
from argparse import Namespace
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from random import Random
from statistics import fmean

from benchmarks.figures import Figure, at_least
from newscrawler.core.entries import DAY
from newscrawler.frontier.arguments import NewsArguments
from newscrawler.frontier.revisits import Bounds, next_visit, note_visit
from newscrawler.storage.memories import VisitHistory

WEEK = 7 * DAY
SLOWEST, FASTEST = 1 / WEEK, 300 / DAY
# The busiest hour has 1.8 times the mean rate, and the dead of night 0.2 times.
SWING = 0.8


def publication_times(random: Random) -> list[float]:
    """One source's week: a Poisson process, thinned by the hour in the source's own zone."""
    rate = SLOWEST * (FASTEST / SLOWEST) ** random.random()
    noon, now, times = random.uniform(0, DAY), 0.0, []
    while (now := now + random.expovariate(rate * (1 + SWING))) < WEEK:
        if random.uniform(0, 1 + SWING) < 1 + SWING * math.cos(math.tau * (now - noon) / DAY):
            times.append(now)
    return times


def learnt_visits(stories: list[float], bounds: Bounds, random: Random) -> list[float]:
    """The crawler's visits, from knowing nothing of the source to the first after the week."""
    history, seen, visits = VisitHistory(), 0, [0.0]
    while (now := visits[-1]) < WEEK:
        published = bisect_right(stories, now)
        note_visit(history, now, published - seen)
        seen = published
        visits.append(next_visit(history, bounds, now, random))
    return visits


def run(options: Namespace) -> Iterator[Figure]:
    random, bounds = Random(0), Bounds(*NewsArguments.parse({}).intervals())
    sources = [publication_times(random) for _ in range(options.seeds)]
    requests, delays = 0, []
    for stories in sources:
        visits = learnt_visits(stories, bounds, random)
        requests += len(visits) - 1
        delays += [visits[bisect_left(visits, story)] - story for story in stories]
    period = WEEK * len(sources) / requests
    learnt, fixed = fmean(delays), fmean(-story % period for each in sources for story in each)
    yield Figure(f"stories from {len(sources):,} sources", f"{len(delays):,}")
    yield Figure("requests", f"{requests:,}")
    yield Figure("mean delay, learnt intervals", f"{learnt:.0f} s")
    yield Figure(f"mean delay, every source every {period:.0f} s", f"{fixed:.0f} s")
    yield at_least("lower by", 1 - learnt / fixed, 1 / 3, "{:.1%}")
