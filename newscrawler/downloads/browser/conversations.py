"""What a page and a server say over a WebSocket, in a form that can be said again."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from newscrawler.core.calls import Answer, Call, Message
from newscrawler.downloads.handler import SentBy
from newscrawler.errors import Failed

# Has Scrapy send it, and tells whether that was done.
Send = Callable[[Call, SentBy], Awaitable[bool]]

PROTOCOLS = "Sec-WebSocket-Protocol"
# Socket.IO, STOMP and SignalR put signs of their own around it.
_JSON = re.compile(r"[\[{].*[\]}]", re.DOTALL)
_MOST_KEPT = 50
# Messages that wait for the host's pace.
_MOST_WAITING = 100
# For a poll: seconds that a reply may take, and that the last one is given to be followed by more.
_REPLY_SECONDS, _LAST_SECONDS = 3, 0.3


class Conversation:
    def __init__(
        self,
        call: Call,
        send: Send,
        max_size: int,
        on_message: Callable[[Message], None] = lambda _: None,
        on_end: Callable[[Failed | None], None] = lambda _: None,
    ) -> None:
        from newscrawler.downloads.websockets import Socket  # few pages need it

        self._call, self._send = call, send
        protocols = call.headers.get(PROTOCOLS, "").replace(",", " ").split()
        self._socket = Socket(protocols, max_size, self._hear, on_end)
        self._on_message = on_message
        self._said: list[str] = []
        self._heard: list[str] = []
        self._waiting = 0
        # Replies that may be on their way, and since when. A server may speak first.
        self._owed, self._asked_at = 1, 0.0
        self._replied, self._turn = asyncio.Event(), asyncio.Lock()

    async def open(self) -> bool:
        headers = {name: it for name, it in self._call.headers.items() if name != PROTOCOLS}
        async with self._turn:
            is_open = await self._send(Call(self._call.url, headers=headers), self._socket.open)
            self._asked_at = time.monotonic()
            if not is_open:
                self.close()
        return is_open

    async def say(self, message: Message) -> None:
        if self._waiting >= _MOST_WAITING:
            self.close()
        if not self._socket.is_closed:
            self._waiting += 1
            try:
                await self._say_in_turn(message)
            finally:
                self._waiting -= 1

    async def _say_in_turn(self, message: Message) -> None:
        call = Call(self._call.url, body=ascii(message))
        async with self._turn:
            if self._socket.is_closed:
                return
            self._owed = self._owed + 1 if self._said else 1
            self._replied.clear()
            if await self._send(call, partial(self._socket.send, message)):
                self._asked_at = time.monotonic()
                _keep(self._said, message)

    def close(self) -> None:
        self._socket.close()

    async def reply(self, patience: float) -> None:
        """Not every message gets one, so the wait ends `patience` seconds after the last."""
        if not self._socket.is_closed:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._asked_at + patience - time.monotonic()):
                    await self._replied.wait()

    def _hear(self, message: Message) -> None:
        self._owed = max(0, self._owed - 1)
        if not self._owed:
            self._replied.set()
        _keep(self._heard, message)
        self._on_message(message)

    def exchange(self) -> tuple[Call, Answer]:
        """As one call, whose answer is an array of the JSON that was heard."""
        heard = ",".join(found[0] for found in map(_JSON.search, self._heard) if found)
        answer = Answer(200, [("Content-Type", "application/json")], f"[{heard}]".encode())
        return replace(self._call, body=json.dumps(self._said)), answer

    async def repeat(self) -> Answer:
        """Say again what the call of an `exchange` holds."""
        try:
            if await self.open():
                await asyncio.sleep(_LAST_SECONDS)
                for message in json.loads(self._call.body):
                    await self.say(message)
                    await self.reply(_REPLY_SECONDS)
                await self.reply(_REPLY_SECONDS)
                await asyncio.sleep(_LAST_SECONDS)
        finally:
            self.close()
        return self.exchange()[1]


def _keep(messages: list[str], message: Message) -> None:
    if len(messages) < _MOST_KEPT:
        messages.append(message if isinstance(message, str) else message.decode(errors="replace"))
