"""Listen, and serve until told to stop."""

import errno
import ipaddress
import logging
import re
import signal
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from waitress.server import create_server
from werkzeug.exceptions import ServiceUnavailable

from newscrawler.errors import Fatal, printable
from newscrawler.monitor.app import create_app
from newscrawler.monitor.archive import Archive, NoArchive
from newscrawler.monitor.guard import Guard, host_name

HOST, PORT = "127.0.0.1", 8787
# A browser asks for six thumbnails at a time, and those wait for one another.
_THREADS = 16


class PortInUse(Fatal):
    pass


@dataclass(frozen=True)
class Options:
    host: str = HOST
    # 0 takes any free one.
    port: int = PORT
    password: str | None = field(default=None, repr=False)
    allowed_hosts: Sequence[str] = ()

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """From the MONITOR_ settings. Raises `Fatal`."""
        given = settings.get("MONITOR_PORT")
        port = str(PORT if given in (None, "") else given)
        if not re.fullmatch("[0-9]{1,5}", port) or int(port) >= 2**16:
            raise Fatal(f'The port must be a number up to 65535, not "{printable(port)}".')
        names = settings.get("MONITOR_ALLOWED_HOSTS") or []
        if not isinstance(names, list):
            names = str(names).replace(",", " ").split()
        return cls(
            str(settings.get("MONITOR_HOST") or HOST),
            int(port),
            str(settings.get("MONITOR_PASSWORD") or "") or None,
            [_allowed_name(str(name)) for name in names],
        )

    def __post_init__(self) -> None:
        if self.is_public and not self.password:
            raise Fatal(
                f"Other machines could read the archive at {printable(self.host)}: "
                "set MONITOR_PASSWORD first."
            )

    @property
    def is_public(self) -> bool:
        return not ipaddress.ip_address(_resolve(self.host, self.port)[1][0]).is_loopback


def serve(archive: Archive, options: Options) -> None:
    """Returns after SIGTERM or Ctrl-C."""
    family, address = _resolve(options.host, options.port)
    names = {*options.allowed_hosts, options.host.lower()}
    if options.is_public:
        names.add(socket.gethostname().lower())
    proxy_names = frozenset(options.allowed_hosts) - {options.host.lower(), "localhost"}
    note = _look_at(archive)
    # Requests that wait their turn are no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Only the scheme is taken from a proxy, for the links in the feed.
    proxy: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-proto"}
    with _listen(family, address) as listener, suppress(KeyboardInterrupt):
        here = listener.getsockname()[:2]
        guard = Guard(options.password, frozenset(names), options.is_public, proxy_names, here)
        server = create_server(
            create_app(archive, guard),
            sockets=[listener],
            threads=_THREADS,
            ident="newscrawler",
            max_request_body_size=4096,
            clear_untrusted_proxy_headers=False,  # the guard tells a proxy by them
            **(proxy if options.allowed_hosts else {}),
        )
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        print(f"{note}The monitor is at {_url(listener)} (Ctrl-C stops it)", flush=True)
        server.run()


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise Fatal(f'"{printable(host)}" is not an address that can be listened on.') from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    return family, address


def _allowed_name(written: str) -> str:
    if name := host_name(written.strip()):
        return name
    raise Fatal(
        f'MONITOR_ALLOWED_HOSTS takes names such as news.example.org, not "{printable(written)}".'
    )


def _look_at(archive: Archive) -> str:
    try:
        with archive.reading():
            return ""
    except NoArchive:
        return f"There is no archive in {archive.place} yet; it will show once a crawl has run.\n"
    except ServiceUnavailable as error:
        raise Fatal(error.description) from None


def _listen(family: socket.AddressFamily, address: Any) -> socket.socket:
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortInUse(f"Port {address[1]} is in use: choose another with --port.") from None
        cause = str(error.strerror).partition(" (")[0]
        raise Fatal(f"Cannot listen on {address[0]}, port {address[1]}: {cause}.") from None


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if ipaddress.ip_address(host).is_unspecified:
        return f"http://{socket.gethostname()}:{port}/"
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
