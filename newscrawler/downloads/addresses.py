"""Keep links on other people's pages from reaching the user's own network."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

from cachetools import TTLCache
from twisted.internet.interfaces import IHostnameResolver, IResolutionReceiver
from zope.interface import implementer

from newscrawler.core.addresses import is_public, is_stand_in
from newscrawler.core.urls import ascii_host

# Where only a proxy leads outside, a look-up may never be answered.
_LOOKUP_SECONDS, _ANSWERS_KEPT_SECONDS = 10, 300
# Reserved, and known to have ordinary addresses.
_SURELY_PUBLIC = "example.com"


@dataclass
class Guard:
    downloads: int = 0
    refused: bool = False


@implementer(IHostnameResolver)
class PublicOnlyResolver:
    """Hides the private addresses of guarded hosts.

    Twisted connects only to what this returns, so a name cannot change between check and use.
    """

    def __init__(self, inner: Any) -> None:
        self._inner = inner
        self._guards: dict[tuple[str, int], Guard] = {}
        self._answers: TTLCache[str, _Answer] = TTLCache(10_000, _ANSWERS_KEPT_SECONDS)

    @classmethod
    def installed(cls) -> "PublicOnlyResolver":
        """The reactor's resolver, wrapped on first use: Scrapy installs its own rather late."""
        from twisted.internet import reactor as untyped

        reactor: Any = untyped
        if not isinstance(reactor.nameResolver, cls):
            reactor.installNameResolver(cls(reactor.nameResolver))
        resolver: PublicOnlyResolver = reactor.nameResolver
        return resolver

    @contextmanager
    def guarding(self, host: str, port: int) -> Iterator[Guard]:
        key = _key(host, port)
        guard = self._guards.setdefault(key, Guard())
        guard.downloads += 1
        try:
            yield guard
        finally:
            guard.downloads -= 1
            if not guard.downloads:
                del self._guards[key]

    async def is_private(self, host: str) -> bool | None:
        """For a host that `guarding` cannot cover. None if this machine does not know the name."""
        answer = await self._look_up(host)
        return (answer.has_stand_in and not await self._gives_stand_ins()) or answer.is_private

    async def _gives_stand_ins(self) -> bool:
        return (await self._look_up(_SURELY_PUBLIC)).has_stand_in

    async def _look_up(self, host: str) -> "_Answer":
        if not (answer := self._answers.get(host)):
            answer = self._answers[host] = _Answer()
            asyncio.get_running_loop().call_later(_LOOKUP_SECONDS, answer.ended.set)
            self._inner.resolveHostName(answer, host)
        await answer.ended.wait()
        return answer

    def resolveHostName(
        self, resolutionReceiver: Any, hostName: str, portNumber: int = 0, *args: Any, **kwargs: Any
    ) -> Any:
        if guard := self._guards.get(_key(hostName, portNumber)):
            resolutionReceiver = _PublicOnlyReceiver(
                resolutionReceiver, guard, self._gives_stand_ins
            )
        return self._inner.resolveHostName(
            resolutionReceiver, hostName, portNumber, *args, **kwargs
        )


def _key(host: str, port: int) -> tuple[str, int]:
    return ascii_host(host), port


@implementer(IResolutionReceiver)
class _PublicOnlyReceiver:
    def __init__(
        self, inner: Any, guard: Guard, gives_stand_ins: Callable[[], Awaitable[bool]]
    ) -> None:
        self._inner = inner
        self._guard = guard
        self._gives_stand_ins = gives_stand_ins
        self._held: list[Any] = []

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        self._inner.resolutionBegan(resolutionInProgress)

    def addressResolved(self, address: Any) -> None:
        if is_stand_in(ip_address(address.host)):
            self._held.append(address)
        elif is_public(ip_address(address.host)):
            self._inner.addressResolved(address)
        else:
            self._guard.refused = True

    def resolutionComplete(self) -> None:
        if self._held:
            self._judging = asyncio.ensure_future(self._judge_those_held())
        else:
            self._inner.resolutionComplete()

    async def _judge_those_held(self) -> None:
        if await self._gives_stand_ins():
            for address in self._held:
                self._inner.addressResolved(address)
        else:
            self._guard.refused = True
        self._inner.resolutionComplete()


@implementer(IResolutionReceiver)
class _Answer:
    def __init__(self) -> None:
        self.ended = asyncio.Event()
        self.is_private: bool | None = None
        self.has_stand_in = False

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.is_private = self.is_private or not is_public(ip_address(address.host))
        self.has_stand_in |= is_stand_in(ip_address(address.host))

    def resolutionComplete(self) -> None:
        self.ended.set()
