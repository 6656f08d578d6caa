"""Keep links on other people's pages from reaching the user's own network."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from twisted.internet.interfaces import IHostnameResolver, IResolutionReceiver
from zope.interface import implementer

from newscrawler.core.urls import ascii_host

_NAT64 = ip_network("64:ff9b::/96")
# Reserved for benchmarks. Clash, Surge and their like give every public name an address in it.
_PROXIED = ip_network("198.18.0.0/15")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if embedded := embedded or address.ipv4_mapped or address.sixtofour:
            return is_public(embedded)
        if address.is_site_local or address.is_reserved:
            return False
    return address in _PROXIED or (address.is_global and not address.is_multicast)


def is_plainly_private(host: str) -> bool:
    """What can be told with no look-up, which is all there is when a proxy does the look-up."""
    host = host.rstrip(".")
    try:
        # inet_aton also reads the forms 2130706433, 0x7f.1 and 0177.0.0.1, as resolvers do.
        return not is_public(ip_address(host if ":" in host else socket.inet_aton(host)))
    except (OSError, ValueError):
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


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
