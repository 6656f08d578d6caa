"""Listen, and serve until told to stop."""

import errno
import ipaddress
import logging
import signal
import socket
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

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


def serve(
    archive: Archive,
    host: str = HOST,
    port: int = PORT,
    password: str | None = None,
    allowed_hosts: Sequence[str] = (),
) -> None:
    """Returns after SIGTERM or Ctrl-C. Port 0 takes any free one."""
    family, address = _resolve(host, port)
    is_public = not ipaddress.ip_address(address[0]).is_loopback
    if is_public and not password:
        raise Fatal(
            f"Other machines could read the archive at {printable(host)}: "
            "set MONITOR_PASSWORD first."
        )
    names = {*map(_allowed_name, allowed_hosts), host.lower()}
    if is_public:
        names.add(socket.gethostname().lower())
    app = create_app(archive, Guard(password, frozenset(names), is_public))
    note = _look_at(archive)
    # Requests that wait their turn are no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Only the scheme is taken from a proxy, for the links in the feed.
    proxy: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-proto"}
    with _listen(family, address) as listener, suppress(KeyboardInterrupt):
        server = create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            ident="newscrawler",
            max_request_body_size=4096,
            **(proxy if allowed_hosts else {}),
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
