"""Lists that grow, shrink and fail at random lose no story that they still show.

`FIRST_LIST=1000 LISTS=500` tries others.
"""

import os
from dataclasses import replace
from random import Random

import pytest

from newscrawler.core.entries import ListPage
from newscrawler.errors import Failed
from tests.support import clock
from tests.support.model import ORIGIN, Paged, entry

FIRST = int(os.environ.get("FIRST_LIST", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("LISTS", "12")))
TOO_SHORT_TO_SHOW_ITS_ORDER = 9213


class RandomList(Paged):
    dates_by_clock = True

    def __init__(self, random):
        size = random.choice([random.randint(3, 30), random.randint(30, 130)])
        super().__init__(size, dated=random.random() < 0.5)
        self.random, self.gone, self.scores = random, set(), {}
        self.order = random.choice(["newest", "oldest", "oldest", "popular"])
        # What its pager leads to after the last page, if it goes on there.
        self.past_the_end = random.choice([None, 404, 200, "no more", "last", "top", "home"])
        self.loses = random.choice([None, "a few", "the oldest", "half"])
        self.above = [random.randrange(size)] * (random.random() < 0.25)

    def shown(self):
        return [story for story in self.stories if story not in self.gone]

    def listed(self):
        if self.order != "popular":
            return self.shown()[:: 1 if self.order == "oldest" else -1]
        return sorted(self.shown(), key=lambda it: self.scores.setdefault(it, self.random.random()))

    def page(self, path):
        number, last = int(path.rpartition("/")[2]), max(1, -(-len(self.shown()) // 10))
        end = self.past_the_end
        if number <= last or end == "last":
            onward = f"{ORIGIN}/list/{number + 1}" if end or number < last else None
            return replace(
                super().page(f"/list/{min(number, last)}"), url=ORIGIN + path, next_page=onward
            )
        if end == "top":
            return self.page("/list/1")
        if end == "home":
            others = self.entries(range(9100, 9130))
            return ListPage(f"{ORIGIN}/", "page", others, None, [], [], is_detour=True)
        if end in (404, None):
            raise Failed("HTTP 404", 404)
        return ListPage(ORIGIN + path, "page", [], None, [], [], is_past_end=end != 200)

    def live_through_a_while(self):
        random, shown = self.random, self.shown()
        clock.jump(hours=random.choice([1, 1, 1, 6, 30]))
        self.publish(random.choice([0, 0, 1, 2, 5, 14]))
        if self.loses == "a few" and len(shown) > 5:
            self.gone.update(random.sample(shown, random.choice([0, 0, 1, 3])))
        elif self.loses == "the oldest":
            self.gone.update(shown[:-60])
        elif self.loses == "half" and random.random() < 0.1:
            self.gone.update(shown[: len(shown) // 2])
        self.broken.clear()
        if random.random() < 0.15:
            number = random.choice([1, 2, len(shown) // 10, len(shown) // 10 + 1])
            self.broken[f"/list/{number}"] = random.choice([404, 200, 503, notice, cut_off])


def notice(site, path):
    return ListPage(ORIGIN + path, "page", [entry("/help/pages/9001")], None, [], [])


def cut_off(site, path):
    page = site.page(path)
    return replace(page, entries=page.entries[:6], next_page=None, is_cut_off=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*SEEDS, TOO_SHORT_TO_SHOW_ITS_ORDER])
def test_every_story_since_the_first_visit_is_collected(seed):
    random = Random(seed)
    site = RandomList(random)
    first_new = len(site.stories)
    site.visit()
    for _ in range(20):
        site.live_through_a_while()
        site.visit(killed_after=random.randint(1, 12) if random.random() < 0.08 else None)
    site.broken.clear()
    for hours in (1, 1, 25, 25, 25):
        clock.jump(hours=hours)
        site.visit()
    assert [it for it in site.shown() if it >= first_new and it not in site.collected] == []
