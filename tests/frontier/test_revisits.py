from random import Random

from newscrawler.errors import Failed
from newscrawler.frontier import doubts, revisits
from newscrawler.storage.memories import VisitHistory

BOUNDS = revisits.Bounds(60, 3600)


def pauses(seconds_between_stories, visits=200, state=None):
    state, random, now, found = state or VisitHistory(), Random(1), 0.0, []
    for _ in range(visits):
        due = revisits.next_visit(state, BOUNDS, now, random)
        stories = int(due // seconds_between_stories - now // seconds_between_stories)
        revisits.note_visit(state, due, stories)
        found.append(due - now)
        now = due
    return found[1:]


def test_a_busier_seed_is_visited_more_often_within_the_bounds():
    flood, busy, slow, silent = (pauses(gap) for gap in (1, 600, 20_000, 10**9))
    assert max(flood[-50:]) < min(busy[-50:]) < max(busy[-50:]) < min(slow[-50:])
    assert max(slow[-50:]) < min(silent[-50:])
    assert all(60 <= pause <= 3600.001 for pause in flood + silent)
    assert len({round(pause) for pause in silent[-50:]}) > 25


def test_a_silent_seed_that_wakes_up_is_soon_visited_often():
    state = VisitHistory()
    pauses(10**9, state=state)
    state.visited_at = 0
    assert pauses(120, visits=6, state=state)[-1] < 600


def test_failures_back_off_and_leave_the_learnt_pace_alone():
    state, random, waits = VisitHistory(visited_at=0, stories=10, seconds=6000), Random(1), []
    learnt = revisits.interval(state, BOUNDS)
    for _ in range(8):
        revisits.note_failure(state, 0)
        waits.append(revisits.next_visit(state, BOUNDS, 0, random))
    assert waits[:7] == sorted(waits[:7])
    assert waits[0] < 80 and 2900 < waits[-1] <= 3600
    assert revisits.interval(state, BOUNDS) == learnt


def test_the_pause_before_a_link_is_tried_again():
    def ladder(failure):
        return [revisits.retry_pause(failure, attempts, BOUNDS) for attempts in range(1, 21)]

    transient = ladder(Failed("HTTP 503", transient=True))
    assert (transient[:4], transient[-2:]) == ([0, 60, 180, 420], [22 * 3600, None])
    assert ladder(Failed("HTTP 404"))[:3] == [3600, 22 * 3600, None]
    assert max(ladder(doubts.Doubted(doubts.UNLIKE_ITS_ROW, settles_in=5000))[:-1]) == 5000
