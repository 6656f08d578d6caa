"""Let one node at a time send requests to a host, whichever seed, link or picture leads there.

A node keeps a host for as long as nobody else asks for it, so its own seeds' hosts stay with it.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from sqlalchemy import Connection

from newscrawler.frontier.cluster.node import Node, digest, nap
from newscrawler.storage import leases

POLL_SECONDS = 0.5
# When another node asks, a host is given up after so long, or as soon as it is hardly used.
_TURN_SECONDS, _LULL_SECONDS = 5.0, 1.0
_UNUSED_SECONDS = 10.0
_PLAN = digest("requests")


class Pace(Protocol):
    """The pause that a host is owed goes from node to node with its lease."""

    def pause_left(self) -> float: ...

    def inherit_pause(self, seconds: float) -> None: ...


@dataclass
class _Turn:
    pace: Pace
    ours: asyncio.Event = field(default_factory=asyncio.Event)
    held_since: float | None = None
    waiting: int = 0
    using: int = 0
    used_at: float = 0
    ask_after: float = 0

    def is_unused_for(self, seconds: float) -> bool:
        return not (self.using or self.waiting) and time.monotonic() - self.used_at > seconds

    @property
    def is_over(self) -> bool:
        """Held, with nothing being sent, and either asked for or no longer needed."""
        if self.held_since is None or self.using:
            return False
        return not self.ours.is_set() or self.is_unused_for(_UNUSED_SECONDS)


class Turns:
    def __init__(self, node: Node, least_pause: float) -> None:
        self._node = node
        self._least_pause = least_pause
        self._turns: dict[str, _Turn] = {}
        self._wake = asyncio.Event()
        node.on_lapse.append(self._lose_all)

    @asynccontextmanager
    async def taking(self, host: str, pace: Pace) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        """The block has the host. After a wait of its own, it makes sure with what it is given."""
        key = digest("host", host)
        turn = self._turns.get(key) or self._turns.setdefault(key, _Turn(pace))
        await self._wait_for(turn)
        turn.using += 1
        try:
            yield partial(self._make_sure, turn)
        finally:
            turn.using -= 1
            turn.used_at = time.monotonic()

    async def _wait_for(self, turn: _Turn) -> None:
        turn.waiting += 1
        try:
            while not (self._node.is_member and turn.ours.is_set()):
                self._wake.set()
                await turn.ours.wait()
        finally:
            turn.waiting -= 1

    async def _make_sure(self, turn: _Turn) -> None:
        if not self._node.is_member or turn.held_since is None:
            await self._wait_for(turn)

    def _lose_all(self) -> None:
        for turn in self._turns.values():
            turn.held_since = None
            turn.ours.clear()

    async def run(self) -> None:
        while True:
            await nap(self._wake, POLL_SECONDS if self._turns else None)
            if self._node.is_member:
                await self._step()

    async def _step(self) -> None:
        now, node_id = time.monotonic(), self._node.id
        giving, asking = {}, []
        for key, turn in list(self._turns.items()):
            if turn.is_over:
                giving[key] = self._give_up(turn)
            elif turn.held_since is None and turn.waiting and now >= turn.ask_after:
                asking.append(key)
            elif turn.held_since is None and not (turn.waiting or turn.using):
                del self._turns[key]
        granted, wanted = await self._node.store.run(_exchange, node_id, giving, asking)
        if not self._node.is_member or self._node.id != node_id:
            return
        for key in asking:
            turn = self._turns[key]
            turn.ask_after = now + POLL_SECONDS / 2
            if key in granted:
                turn.pace.inherit_pause(granted[key])
                turn.held_since = turn.used_at = time.monotonic()
                turn.ours.set()
        for key in wanted & self._turns.keys():
            turn = self._turns[key]
            if now - (turn.held_since or now) > _TURN_SECONDS or turn.is_unused_for(_LULL_SECONDS):
                turn.ours.clear()
                if turn.is_over:
                    self._wake.set()

    def _give_up(self, turn: _Turn) -> float:
        now = time.monotonic()
        if not turn.ours.is_set():
            turn.ask_after = now + 3 * POLL_SECONDS  # time for whoever asked to take it
        turn.held_since = None
        turn.ours.clear()
        return max(turn.pace.pause_left(), turn.used_at + self._least_pause - now, 0)

    async def give_up_all(self) -> None:
        held = {key: turn for key, turn in self._turns.items() if turn.held_since is not None}
        pauses = {key: self._give_up(turn) for key, turn in held.items()}
        await self._node.store.run(leases.release, self._node.id, pauses)


def _exchange(
    connection: Connection, node_id: str, giving: dict[str, float], asking: list[str]
) -> tuple[dict[str, float], set[str]]:
    """The hosts that the node has got, each with its pause, and its own that others ask for."""
    leases.release(connection, node_id, giving)
    granted = leases.claim(connection, node_id, _PLAN, asking) if asking else {}
    # Locks are let go before more are waited for, or two nodes could each wait for the other.
    connection.commit()
    leases.ask_for(connection, [key for key in asking if key not in granted])
    return granted, leases.asked_of(connection, node_id)
