"""Thousands of news sites behind one socket, each on its own loopback address."""

import asyncio
import socket
import threading
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from ipaddress import IPv4Address

from benchmarks import generated
from tests.support.server import NOT_FOUND, Reply, png

_FIRST_HOST = IPv4Address("127.1.0.1")
_SECTION = "/city/"
# As nginx keeps an idle connection.
_KEEP_ALIVE = 75
_OLD = datetime(2024, 3, 20, tzinfo=UTC)
# Of 2 kB, with groups for other crawlers and patterns for all.
_ROBOTS = b"".join(
    [b"User-agent: bot%d\nDisallow: /\n\n" % number for number in range(30)]
    + [b"User-agent: *\n"]
    + [b"Disallow: /private-%d/*/print?\n" % number for number in range(40)]
)


class ManySites:
    """They give no ETag, and each page differs from the last, so every visit has to read one."""

    def __init__(self, count: int) -> None:
        self.count, self.visits, self.bytes_of_lists = count, 0, 0
        self._news: dict[int, list[tuple[int, datetime]]] = defaultdict(list)
        self._live: dict[str, int] = {}
        self._next_story = count * generated.ROWS
        listener = socket.socket()
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        listener.bind(("", 0))
        listener.listen(4096)
        self._port = listener.getsockname()[1]
        threading.Thread(target=asyncio.run, args=(self._serve(listener),), daemon=True).start()

    def seeds(self) -> list[str]:
        return [self._origin(site) + _SECTION for site in range(self.count)]

    def publish(self, site: int, *, is_dead: bool) -> str:
        """The new story's URL."""
        self._next_story += 1
        path = generated.path_of(self._next_story)
        if not is_dead:
            self._live[path] = self._next_story
        self._news[site].insert(0, (self._next_story, datetime.now(UTC)))
        return self._origin(site) + path

    def _origin(self, site: int) -> str:
        return f"http://{_FIRST_HOST + site}:{self._port}"

    def _reply(self, site: int, path: str) -> Reply:
        if path == "/robots.txt":
            return Reply(_ROBOTS + b"Disallow: /desk-%d/\n" % site, "text/plain")
        if path.startswith("/media/"):
            return png(path)
        if path.startswith(_SECTION):
            old = [(site * generated.ROWS + row, _OLD) for row in range(generated.ROWS)]
            news = self._news[site] if path == _SECTION else []
            page = generated.section(site, news + old) + b"<!-- %f -->" % time.time()
            self.visits += 1
            self.bytes_of_lists += len(page)
        elif path in self._live:
            page = generated.page(self._live[path])
        else:
            return NOT_FOUND
        return Reply(page.replace(generated.ORIGIN.encode(), self._origin(site).encode()))

    async def _serve(self, listener: socket.socket) -> None:
        server = await asyncio.start_server(self._answer, sock=listener, backlog=4096)
        await server.serve_forever()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        site = int(IPv4Address(writer.get_extra_info("sockname")[0])) - int(_FIRST_HOST)
        with suppress(TimeoutError, ConnectionError, asyncio.IncompleteReadError):
            while True:
                request = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), _KEEP_ALIVE)
                writer.write(_response(self._reply(site, request.split()[1].decode())))
        writer.close()


def _response(reply: Reply) -> bytes:
    head = f"Content-Type: {reply.kind}\r\nContent-Length: {len(reply.body)}"
    return f"HTTP/1.1 {reply.status} -\r\n{head}\r\n\r\n".encode() + reply.body
