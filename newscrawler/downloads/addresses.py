"""Keep links on other people's pages from reaching the user's own network."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

from twisted.internet.interfaces import IHostnameResolver, IResolutionReceiver
from zope.interface import implementer

from newscrawler.core.addresses import is_public
from newscrawler.core.urls import ascii_host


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

    async def is_private(self, host: str) -> bool:
        """For a host that is not guarded, and may have a connection open already."""
        guard, ended = Guard(), asyncio.Event()
        self._inner.resolveHostName(_PublicOnlyReceiver(_Completion(ended), guard), host)
        await ended.wait()
        return guard.refused

    def resolveHostName(
        self, resolutionReceiver: Any, hostName: str, portNumber: int = 0, *args: Any, **kwargs: Any
    ) -> Any:
        if guard := self._guards.get(_key(hostName, portNumber)):
            resolutionReceiver = _PublicOnlyReceiver(resolutionReceiver, guard)
        return self._inner.resolveHostName(
            resolutionReceiver, hostName, portNumber, *args, **kwargs
        )


def _key(host: str, port: int) -> tuple[str, int]:
    return ascii_host(host), port


@implementer(IResolutionReceiver)
class _PublicOnlyReceiver:
    def __init__(self, inner: Any, guard: Guard) -> None:
        self._inner = inner
        self._guard = guard

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        self._inner.resolutionBegan(resolutionInProgress)

    def addressResolved(self, address: Any) -> None:
        if is_public(ip_address(address.host)):
            self._inner.addressResolved(address)
        else:
            self._guard.refused = True

    def resolutionComplete(self) -> None:
        self._inner.resolutionComplete()


@dataclass
class _Completion:
    ended: asyncio.Event

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        pass

    def resolutionComplete(self) -> None:
        self.ended.set()
