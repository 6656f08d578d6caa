import random
from collections import Counter

import pytest

from newscrawler.workers.turns import Turns


def test_hosts_take_turns():
    turns = Turns(1, 1)
    assert turns.add("a", "a0")
    assert not any(turns.add(call[0], call) for call in ("a1", "a2", "b0", "b1"))
    taken, host = [], "a"
    while turn := turns.after(host):
        host, call = turn
        taken.append(call)
    assert taken == ["a1", "b0", "a2", "b1"]


@pytest.mark.parametrize("takers", [2, 3, 5])
def test_no_host_has_every_taker_and_none_idles_while_a_call_could_run(takers):
    chance, turns = random.Random(takers), Turns(takers, takers)
    running, waiting = [], set()
    for number in range(3000):
        if running and chance.random() < 0.52:
            host, _ = running.pop(chance.randrange(len(running)))
            if turn := turns.after(host):
                waiting.remove(turn)
                running.append(turn)
        else:
            host = chance.choice("aaaabc")
            (running.append if turns.add(host, number) else waiting.add)((host, number))
        held = Counter(host for host, _ in running)
        assert len(running) <= takers and takers not in held.values()
        assert len(running) == takers or all(held[host] == takers - 1 for host, _ in waiting)


def test_a_spare_taker_works_only_while_another_is_held_up():
    turns = Turns(3, 2)
    assert [turns.add(host, 0) for host in "abcde"] == [True, True, False, False, False]
    assert turns.stand_in(0) == []
    assert turns.stand_in(2) == [("c", 0)]
    assert turns.stand_in(0) == []
    assert turns.after("a") is None
    assert turns.after("b") == ("d", 0)
