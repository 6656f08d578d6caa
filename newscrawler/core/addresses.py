"""Tell the user's own network from the public one."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
# Reserved for benchmarks. Clash, Surge and their like give every public name an address in it.
_PROXIED = ip_network("198.18.0.0/15")
# Reserved for private use, or so common there that they are kept out of the public DNS.
_LOCAL_DOMAINS = set(
    "localhost localdomain local internal arpa lan home corp intranet private".split()
)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if embedded := embedded or address.ipv4_mapped or address.sixtofour:
            return is_public(embedded) and not is_stand_in(embedded)
        if address.is_site_local or address.is_reserved:
            return False
    return address in _PROXIED or (address.is_global and not address.is_multicast)


def is_stand_in(address: IPv4Address | IPv6Address) -> bool:
    """It stands for a public site only where the resolver hands such addresses out."""
    return address in _PROXIED


def is_plainly_private(host: str) -> bool:
    """What can be told with no look-up."""
    host = host.rstrip(".")
    try:
        # inet_aton also reads the forms 2130706433, 0x7f.1 and 0177.0.0.1, as resolvers do.
        address = ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return "." not in host or host.rpartition(".")[2] in _LOCAL_DOMAINS
    return is_stand_in(address) or not is_public(address)


def resolves_privately(host: str) -> bool:
    """Whether this machine knows the name, and only by private addresses. It blocks."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return False
    return not any(is_public(ip_address(address[0])) for *_, address in found)
