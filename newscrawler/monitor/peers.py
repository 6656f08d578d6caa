"""Whose program is at the other end of a connection from this machine."""

import os
import socket
import struct
import sys
from contextlib import suppress

# Those that packages make for their servers, such as www-data, nginx, haproxy and caddy; those
# that systemd lends to a service; and nobody.
SERVICE_ACCOUNTS = {*range(1, 1000), *range(61184, 65520), 65534}
# From linux/netlink.h and linux/sock_diag.h.
_NETLINK_SOCK_DIAG, _BY_FAMILY, _REQUEST, _UID_AT = 4, 20, 1, 80

Address = tuple[str, int]


def owner(peer: Address, listener: Address) -> int | None:
    """The user id of the peer's socket, as `ss -e` finds it. None where the system does not say."""
    if sys.platform != "linux":
        return None
    family = socket.AF_INET6 if ":" in listener[0] else socket.AF_INET
    with (
        suppress(OSError),
        socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel,
    ):
        hosts = (socket.inet_pton(family, host) for host, _ in (peer, listener))
        query = struct.pack("=BBxxi", family, socket.IPPROTO_TCP, -1)
        query += struct.pack("!HH16s16s4xq", peer[1], listener[1], *hosts, -1)
        kernel.send(struct.pack("=IHH8x", 16 + len(query), _BY_FAMILY, _REQUEST) + query)
        answer = kernel.recv(4096)
        if struct.unpack_from("=H", answer, 4)[0] == _BY_FAMILY:
            return int(struct.unpack_from("=I", answer, _UID_AT)[0])
    return None


def is_a_service(peer: Address, listener: Address) -> bool:
    """Other than the one that runs the monitor."""
    user = owner(peer, listener)
    return user is not None and user in SERVICE_ACCOUNTS and user != os.geteuid()
