"""This run's place among the living nodes."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

from newscrawler.core.utils import md5
from newscrawler.frontier.services import Store
from newscrawler.storage import leases
from newscrawler.storage.leases import Peer

logger = logging.getLogger(__name__)

# A node stops using its leases a little before the database would give them away.
_TRUSTED_SECONDS = leases.LEASE_SECONDS - 5
# For so long after another node was about, it may have stored what this one has in hand.
_WARY_SECONDS = 600


def digest(*parts: object) -> str:
    return md5(repr(parts))


async def nap(wake: asyncio.Event, seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await wake.wait()
    wake.clear()


class Node:
    def __init__(self, store: Store, name: str) -> None:
        """`name` is the same after a restart. The `id` is new each time that the node joins."""
        self.store = store
        self.id = ""
        self.started_at = math.inf
        # Called as soon as the node's leases may have gone to others.
        self.on_lapse: list[Callable[[], None]] = []
        self._name = name
        self._is_member = False
        self._trusted_until = self._wary_until = -math.inf
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_member(self) -> bool:
        # Asked before each use of a lease: a frozen process wakes with its timers still to run.
        if self._is_member and time.monotonic() >= self._trusted_until:
            self._lapse()
        return self._is_member

    @property
    def has_company(self) -> bool:
        return not self.is_member or time.monotonic() < self._wary_until

    async def renew(self, job: str, holding: int) -> list[Peer]:
        """Join or stay. Returns the nodes that run the same job, this one included."""
        while True:
            if not (was_member := self.is_member):
                await self._join(job)
            asked_at = time.monotonic()
            started_at = min(self.started_at, 1e18)
            peers = await self.store.run(leases.renew, self.id, job, holding, started_at)
            if peers and self.is_member == was_member:
                break
            self._lapse()
        self._trust(asked_at + _TRUSTED_SECONDS)
        if len(peers) > 1:
            self._wary_until = asked_at + _WARY_SECONDS
        mates = [peer for peer in peers if peer.job == job]
        self.started_at = min(mate.started_at for mate in mates)
        return mates

    async def leave(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self.id:
            await self.store.run(leases.leave, self.id)

    async def _join(self, job: str) -> None:
        if self.id:
            await self.store.run(leases.leave, self.id)
        else:
            await self.store.run(leases.evict, self._name)
        self.id = uuid4().hex
        await self.store.run(leases.join, self.id, self._name, job)

    def _trust(self, until: float) -> None:
        self._is_member, self._trusted_until = True, until
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(until - time.monotonic(), self._lapse)

    def _lapse(self) -> None:
        if self._is_member:
            logger.warning(
                "This node's leases have run out. It lets go of its hosts and joins anew."
            )
            self._is_member, self._wary_until = False, time.monotonic() + _WARY_SECONDS
            for callback in self.on_lapse:
                callback()
