"""Whose call a free worker takes next. Hosts take turns, and none gets all the workers."""

import threading
from collections import Counter, deque
from typing import Generic, TypeVar

T = TypeVar("T")


class Turns(Generic[T]):
    """Shared by the threads that feed the workers, so that none waits for a busy reactor."""

    def __init__(self, takers: int, at_once: int) -> None:
        """Those beyond `at_once` only stand in for takers that are held up."""
        self._takers, self._at_once = takers, at_once
        self._most = min(takers, at_once)
        self._share = max(1, takers - 1)
        self._waiting: dict[str, deque[T]] = {}
        self._running: Counter[str] = Counter()
        self._lock = threading.Lock()

    def add(self, host: str, call: T) -> bool:
        """True if its turn has come at once: then the caller has to set a taker to it."""
        with self._lock:
            if self._running.total() < self._most and self._running[host] < self._share:
                self._running[host] += 1
                return True
            self._waiting.setdefault(host, deque()).append(call)
            return False

    def after(self, ended_host: str) -> tuple[str, T] | None:
        """The next for a taker that has ended a call. With None, it is idle."""
        with self._lock:
            self._running -= Counter([ended_host])
            return self._next()

    def stand_in(self, held_up: int) -> list[tuple[str, T]]:
        """The calls that may start while so many others are slow. Each needs a taker set to it."""
        with self._lock:
            self._most = min(self._takers, self._at_once + held_up)
            return list(iter(self._next, None))

    def _next(self) -> tuple[str, T] | None:
        host = next((it for it in self._waiting if self._running[it] < self._share), None)
        if host is None or self._running.total() >= self._most:
            return None
        calls = self._waiting.pop(host)
        call = calls.popleft()
        if calls:
            self._waiting[host] = calls  # behind the other hosts
        self._running[host] += 1
        return host, call
