"""Months of a seed's life, played through the judgement with no database."""

from itertools import count
from random import Random

import pytest

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier.doubts import UNLIKE_ITS_ROW, Doubted
from newscrawler.frontier.sources import NOTHING_FOUND
from newscrawler.frontier.walks import NO_LINKS
from newscrawler.monitor.health import wording
from newscrawler.monitor.health.evidence import Evidence
from newscrawler.monitor.health.habit import DAY, HOUR
from newscrawler.monitor.health.observations import (
    Call,
    Observation,
    Problem,
    Reporter,
    Shape,
    Story,
)
from newscrawler.monitor.translations import LANGUAGES

MONDAY = 19_723 * DAY
_numbers = count()


def good(**flaws):
    number = next(_numbers)
    shape = Shape(number, True, None, 1500 + number % 7 * 300)._replace(**flaws)
    return Story(url_id(f"http://a.example/{number}"), shape)


def lost(*failure, **options):
    return good()._replace(shape=None, problem=Problem.of(Failed(*failure, **options)))


def arrived(story):
    return good()._replace(url_id=story.url_id)


class Life:
    def __init__(self, *stories):
        self.kept, self.now = None, MONDAY
        self.visit(*stories)

    def visit(self, *stories, failure=None, watch=True):
        call = Call(self.now, failure and Problem.of(failure), len(stories), 1 if watch else None)
        seen = Observation(Seed("http://a.example/"), Reporter("", "", None, False), self.now)
        seen.calls, seen.stories = [call], list(stories)
        evidence = Evidence.load(self.kept)
        evidence.note(seen)
        self.kept, self.verdict = evidence.dump(), evidence.verdict()
        assert all(wording.reason(self.verdict, language) for language in LANGUAGES)
        return self.verdict.state

    def live(self, days, publishes, visited=lambda day, hour: hour % 2 == 0):
        """Returns the states met. Day 0 is a Monday."""
        states, waiting = set(), 0
        for _ in range(round(days * 24)):
            self.now += HOUR
            moment = divmod((self.now - MONDAY) // HOUR, 24)
            waiting |= bool(publishes(*moment))
            if visited(*moment):
                states.add(self.visit(*[good()] * waiting))
                waiting = 0
        return states


def never(day, hour):
    return False


def office_hours(day, hour):
    return day % 7 < 5 and 8 <= hour < 18


@pytest.mark.parametrize(
    ("publishes", "days", "patience", "alarm"),
    [
        (lambda day, hour: True, 20, 0.9, 1.2),
        (lambda day, hour: hour == 6, 30, 2, 3.2),
        (office_hours, 32, 8, 9.5),
        (lambda day, hour: (day % 7, hour) == (3, 9), 60, 20, 22),
    ],
    ids=["wire", "daily", "office", "weekly"],
)
def test_quiet_is_measured_by_the_seeds_own_habit(publishes, days, patience, alarm):
    life = Life(good())
    assert life.live(days, publishes) == {"healthy"}
    assert life.live(patience, never) == {"healthy"}
    life.live(alarm - patience, never)
    assert life.verdict.state == "quiet"
    assert life.visit(good()) == "healthy"


def test_no_quiet_alarm_for_a_rare_cron_job_a_crawler_that_was_off_or_a_new_seed():
    monthly = Life(good()).live(300, lambda d, h: d % 45 == 0, lambda d, h: (d % 30, h) == (1, 0))
    assert monthly == {"healthy"}
    off = Life(good()).live(90, office_hours, lambda day, hour: hour % 3 == 0 and not 20 < day < 75)
    assert off == {"healthy"}
    stale = Life(*(good(day=MONDAY // DAY - 400 - n) for n in range(20)))
    assert stale.live(4, never) == {"healthy"}
    assert "quiet" in stale.live(2, never)


@pytest.mark.parametrize(
    ("bad", "state", "code"),
    [
        (lambda: good(title_hash=None), "changed", "titles_missing"),
        (lambda: good(title_hash=-1), "changed", "same_title"),
        (lambda: good(is_dated=False), "changed", "times_missing"),
        (lambda: good(length=120), "changed", "bodies_collapsed"),
        (lambda: lost("no article text"), "changed", "stories_refused"),
        (lambda: lost("HTTP 403", 403), "failing", "stories_failing"),
    ],
)
def test_a_redesign_is_noticed_and_never_becomes_the_habit(bad, state, code):
    life = Life(*(good() for _ in range(40)))
    assert [life.visit(bad()) for _ in range(2)] == ["healthy"] * 2
    assert life.visit(*(bad() for _ in range(4))) == state
    flawed = [[bad() for _ in range(50)] for _ in range(20)]
    assert {life.visit(*stories) for stories in flawed} == {state}
    assert (life.visit(good()), life.verdict.code) == (state, code)
    life.visit(good(), good())
    if bad().problem:
        assert life.verdict.code == "stories_missing"
        assert life.visit(*map(arrived, flawed[-1])) == "incomplete"
        life.visit(*map(arrived, flawed[-2]))
    assert life.verdict.state == "healthy"


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3, 1])
def test_flaws_that_a_seed_has_always_had_raise_no_alarm(share):
    random = Random(7)

    def story():
        if share < 1 and random.random() < share / 2:
            return lost("HTTP 404", 404)
        return good(is_dated=random.random() >= share, length=random.choice([300, 900, 2500]))

    life = Life(*(story() for _ in range(100)))
    assert {life.visit(story(), story()) for _ in range(1000)} == {"healthy"}


def test_stories_that_never_worked_are_a_failure():
    stories = [lost("forbidden by robots.txt") for _ in range(4)]
    life = Life(*stories)
    assert (life.verdict.state, life.verdict.code) == ("failing", "nothing_collected")
    assert life.visit(arrived(stories[0])) == "healthy"


@pytest.mark.parametrize(("dead", "of"), [(58, 70), (4, 6), (36, 70), (400, 600)])
def test_a_seed_most_of_whose_stories_are_missing_fails_until_they_arrive(dead, of):
    missing = [lost("HTTP 404", 404) for _ in range(dead)]
    life = Life(*missing, *(good() for _ in range(of - dead)))
    assert life.verdict.state == "failing"
    assert life.visit() == "failing"
    assert life.visit(*map(arrived, missing)) == "healthy"


def test_a_few_dead_links_are_no_failure_and_old_ones_give_way_to_news():
    assert Life(good(), *(lost("HTTP 404", 404) for _ in range(3))).verdict.state == "healthy"
    life = Life(*(good() for _ in range(5)))
    life.visit(*(lost("HTTP 404", 404) for _ in range(40)))
    assert life.live(13, lambda day, hour: hour == 6) == {"failing"}
    life.live(3, lambda day, hour: hour == 6)
    assert life.verdict.state == "healthy"


@pytest.mark.parametrize(("dead", "state"), [(30, "incomplete"), (5, "healthy")])
def test_health_says_how_many_stories_are_missing(dead, state):
    life = Life(*(lost("HTTP 404", 404) for _ in range(dead)), *(good() for _ in range(70 - dead)))
    assert life.verdict.state == state
    assert wording.reason(life.verdict).startswith(f"{dead} of the last 70 stories")


def test_doubted_stories_are_said_to_be_waiting():
    doubt = Problem.of(Doubted(UNLIKE_ITS_ROW))
    for life in (Life(), Life(*(good() for _ in range(40)))):
        doubted = [good()._replace(shape=None, problem=doubt) for _ in range(8)]
        assert life.visit(*doubted) == "incomplete"
        assert "8 stories are waiting for another look" in wording.reason(life.verdict)
        assert life.visit(*map(arrived, doubted)) == "healthy"


@pytest.mark.parametrize(
    ("failure", "state", "code"),
    [
        (Failed("could not be reached: host name not found", transient=True), "failing", "dns"),
        (Failed("its certificate is not trusted", transient=True), "failing", "certificate"),
        (Failed("forbidden by robots.txt"), "failing", "robots"),
        (Failed("robots.txt answered HTTP 503", 503, transient=True), "failing", "http"),
        (Failed("HTTP 403", 403), "failing", "blocked"),
        (Failed("HTTP 503", 503, transient=True), "failing", "http"),
        (Failed(NO_LINKS), "changed", "links_gone"),
        (Failed(NOTHING_FOUND), "changed", "links_gone"),
    ],
)
def test_a_watch_forgives_a_hiccup_and_a_single_run_does_not(failure, state, code):
    life = Life(good())
    assert [life.visit(failure=failure) for _ in range(3)] == ["healthy", "healthy", state]
    assert life.verdict.code == code
    assert life.visit() == "healthy"
    assert life.visit(failure=failure, watch=False) == state
