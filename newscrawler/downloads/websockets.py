"""A WebSocket whose handshake and messages are Scrapy requests, so that every guard sees them."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred
from twisted.internet.protocol import Factory, Protocol, connectionDone
from twisted.python.failure import Failure
from twisted.web import client
from twisted.web.http_headers import Headers
from wsproto import ConnectionType, WSConnection, events
from wsproto.connection import ConnectionState
from wsproto.utilities import ProtocolError

from newscrawler.core.calls import Message
from newscrawler.downloads.compat import HttpHandler, as_scrapy_errors
from newscrawler.errors import Failed

# What a frame counts as at the least, which bounds a flood of small ones.
_FRAME_BYTES = 1024
# For the server to answer a close. TLS would wait for that without end.
_PARTING_SECONDS = 2


class Socket:
    """`open` and `send` go in a request's meta as "sent_by".

    What arrives after each of them counts as its response, and may have `max_size` bytes.
    """

    def __init__(
        self,
        protocols: Sequence[str],
        max_size: int,
        on_message: Callable[[Message], None],
        on_end: Callable[[Failed | None], None],
    ) -> None:
        self.protocols, self.max_size = list(protocols), max_size
        self.on_message, self.on_end = on_message, on_end
        self._connection: _Connection | None = None
        self.is_closed = False

    async def open(self, handler: HttpHandler, request: Request) -> Response:
        """Its status is 101 if the server agrees."""
        self._connection = _Connection(self)
        with as_scrapy_errors():
            opening = handler.download_over(_OneConnection(self._connection), request)
            response = await maybe_deferred_to_future(opening)
        if self.is_closed:  # while it waited for its turn
            self.close()
        return response

    async def send(self, message: Message, _: HttpHandler, request: Request) -> Response:
        if self._connection:
            self._connection.send(message)
        return Response(request.url, status=204)

    def close(self) -> None:
        self.is_closed = True
        if self._connection:
            self._connection.end()


class _OneConnection:
    """In place of Twisted's pool. The agent has chosen the endpoint, with its proxy and TLS."""

    persistent = True

    def __init__(self, connection: Protocol) -> None:
        self._factory = Factory.forProtocol(lambda: connection)

    def getConnection(self, key: object, endpoint: Any) -> Any:
        return endpoint.connect(self._factory)


class _Connection(Protocol):
    """In place of Twisted's HTTP client, which would ignore a 101."""

    transport: Any

    def __init__(self, socket: Socket) -> None:
        self._socket, self._wire = socket, WSConnection(ConnectionType.CLIENT)
        self._head: Deferred[client.Response] = Deferred(lambda _: self.transport.abortConnection())
        self._parts: list[Any] = []
        self._size = 0
        self._is_open = self._has_ended = False

    def request(self, request: Any) -> Deferred[client.Response]:
        headers = [
            (name, it) for name, values in request.headers.getAllRawHeaders() for it in values
        ]
        host, others = dict(headers)[b"Host"].decode(), [it for it in headers if it[0] != b"Host"]
        protocols = self._socket.protocols
        self._write(events.Request(host, request.uri.decode(), [], others, protocols))
        return self._head

    def send(self, message: Message) -> None:
        if not self._parts:  # or one message could grow with each that is sent
            self._size = 0
        if self._is_open and isinstance(message, str):
            self._write(events.TextMessage(message))
        elif self._is_open and isinstance(message, bytes):
            self._write(events.BytesMessage(message))

    def dataReceived(self, data: bytes) -> None:
        if self._has_ended:
            return
        try:
            self._wire.receive_data(data)
            for event in self._wire.events():
                self._take(event)
        except (ProtocolError, UnicodeError) as error:
            self.end(Failed(f"the server does not speak WebSocket: {error}"))
        except Failed as failure:
            self.end(failure)

    def _take(self, event: events.Event) -> None:
        self._size += max(_FRAME_BYTES, len(getattr(event, "data", b"")))
        if self._size > (most := self._socket.max_size) > 0:
            raise Failed(f"larger than {most / 2**20:.3g} MB")
        if isinstance(event, events.AcceptConnection):
            self._is_open = True
            self._answer(101, [])
        elif isinstance(event, events.RejectConnection):
            self._answer(event.status_code, [it for it in event.headers if it[0] == b"retry-after"])
            self.end()
        elif isinstance(event, events.CloseConnection):
            self.end()
        elif isinstance(event, events.Ping) and self._is_open:
            self._write(event.response())
        elif isinstance(event, events.Message) and self._is_open:
            self._parts.append(event.data)
            if event.message_finished:
                parts, self._parts = self._parts, []
                joiner = "" if isinstance(event, events.TextMessage) else b""
                self._socket.on_message(joiner.join(parts))

    def _answer(self, status: int, headers: list[tuple[bytes, bytes]]) -> None:
        fields = Headers({name: [value] for name, value in headers})
        response: Any = client.Response((b"HTTP", 1, 1), status, b"", fields, self.transport)
        response.length = 0
        if not self._head.called:
            self._head.callback(response)

    def _write(self, event: events.Event) -> None:
        self.transport.write(self._wire.send(event))

    def end(self, failure: Failed | None = None) -> None:
        if self._is_open and self._wire.state is ConnectionState.OPEN:
            self._write(events.CloseConnection(1001))
        if self.transport and not self._has_ended:
            self._has_ended = True
            self.transport.loseConnection()
            asyncio.get_running_loop().call_later(_PARTING_SECONDS, self._cut_off)
        if self._is_open:
            self._is_open, self._socket.is_closed = False, True
            self._socket.on_end(failure)
        elif failure and not self._head.called:
            self._head.errback(failure)

    def _cut_off(self) -> None:
        if self.connected:
            self.transport.abortConnection()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self.connected, self._has_ended = False, True
        if not self._head.called and self._wire.state is ConnectionState.CONNECTING:
            self._head.errback(client.ResponseNeverReceived([reason]))
        self.end()
