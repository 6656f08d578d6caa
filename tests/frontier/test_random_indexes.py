"""Sitemap indexes that grow, are purged and fail at random lose no story that they still show.

`FIRST_LIST=1000 LISTS=500` tries others.
"""

import time
from collections import defaultdict
from dataclasses import replace
from random import Random

import pytest

from newscrawler.core.entries import DAY, ListPage
from newscrawler.errors import Failed
from tests.frontier.test_random_lists import SEEDS
from tests.support import clock
from tests.support.model import HOUR, ORIGIN, START, Indexed, entry

ALL_DATED_AS_THEY_ARE_WRITTEN = 441


class RandomIndex(Indexed):
    dates_by_clock = True

    def __init__(self, random):
        size = random.choice([random.randint(3, 60), random.randint(60, 500)])
        super().__init__(size, dated=random.random() < 0.5)
        self.random, self.gone, self.born = random, set(), {}
        self.filled = random.choice(["oldest first", "newest first", "by section", "by month"])
        self.lastmods = random.choice(["right", "none", "frozen", "now"])
        self.per_file, self.step = random.choice([15, 40]), random.choice([1, -1])
        self.loses = random.choice([None, "a few", "the oldest", "half", "half"])
        self.backdates = random.random() < 0.3

    def shown(self):
        return [story for story in self.stories if story not in self.gone]

    def files(self):
        files, size = defaultdict(list), self.per_file
        for place, story in enumerate(self.shown()[:: -1 if self.filled == "newest first" else 1]):
            number = {"by section": story % 7, "by month": story // size}
            files[number.get(self.filled, place // size)].append(story)
        return {f"/part-{number + 1}.xml": files[number] for number in sorted(files)}

    def lastmod(self, stories):
        right = max(self.born.get(story, START + story * HOUR) for story in stories)
        return {"right": right, "frozen": START, "now": time.time()}.get(self.lastmods)

    def page(self, path):
        files = self.files()
        if path == self.seed_path:
            listed = [entry(path, self.lastmod(stories)) for path, stories in files.items()]
            return ListPage(ORIGIN + path, "sitemap", [], None, [], listed[:: self.step])
        if path not in files:
            raise Failed("HTTP 404", 404)
        return ListPage(ORIGIN + path, "sitemap", self.entries(files[path]), None, [], [])

    def break_down_perhaps(self):
        self.broken.clear()
        if self.random.random() < 0.15:
            paths = list(self.files())
            path = self.random.choice([self.seed_path, paths[0], *paths[-2:]])
            self.broken[path] = self.random.choice([404, 200, 503, 403, cut_off])

    def live_through_a_while(self):
        random, shown, first = self.random, self.shown(), len(self.stories)
        clock.jump(hours=random.choice([1, 1, 1, 6, 30]))
        self.publish(random.choice([0, 0, 1, 2, 5, 14]))
        for story in self.stories[first:]:
            self.born[story] = time.time()
            self._times[story] -= 40 * DAY * (self.backdates and random.random() < 0.3)
        if self.loses == "a few" and len(shown) > 5:
            self.gone.update(random.sample(shown, random.choice([0, 0, 1, 3])))
        elif self.loses == "the oldest":
            self.gone.update(shown[: -max(25, len(self.stories) - len(self.born))])
        elif self.loses == "half" and random.random() < 0.1:
            self.gone.update(shown[: len(shown) // 2])
        self.break_down_perhaps()


def cut_off(site, path):
    page = site.page(path)
    entries, sitemaps = (each[: len(each) // 2] for each in (page.entries, page.sitemaps))
    return replace(page, entries=entries, sitemaps=sitemaps, is_cut_off=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*SEEDS, ALL_DATED_AS_THEY_ARE_WRITTEN])
def test_every_story_since_the_first_visit_is_collected(seed):
    random = Random(seed)
    site = RandomIndex(random)
    site.break_down_perhaps()
    site.visit()
    site.broken.clear()
    clock.jump(hours=1)
    site.visit()
    for _ in range(16):
        site.live_through_a_while()
        site.visit(killed_after=random.randint(1, 12) if random.random() < 0.08 else None)
    site.broken.clear()
    for hours in (1, 1, *[25] * 8):
        clock.jump(hours=hours)
        site.visit()
    assert [it for it in site.shown() if it in site.born and it not in site.collected] == []
    assert not site.gaps()
