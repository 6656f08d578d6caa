"""Send a response's body to the disk as it arrives, where Scrapy would keep it in memory."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Protocol

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from newscrawler.downloads.compat import HttpHandler, Transfer, as_scrapy_errors
from newscrawler.errors import Refused

_BLOCK = 2**19
# The socket is not read while the disk is this many blocks behind.
_BACKLOG = 4


class Target(Protocol):
    def begin(self, gzipped: bool) -> None: ...
    def write(self, data: bytes) -> None: ...
    def end(self) -> None: ...
    def discard(self) -> None: ...


class Stream:
    """Goes in a request's meta as "stream", and takes the body of a 200, which arrives empty.

    `writer` must have one thread. The request's own time limit applies to each silence, and its
    own size limit to redirects and error pages. Once the response is in, call `finish`; in the
    end, whatever happened, call `close`.
    """

    def __init__(self, target: Target, writer: Executor, max_size: int, seconds: float) -> None:
        self.max_size = max_size
        self.seconds = seconds or float("inf")
        self.error: Exception | None = None
        self.transfer: Deferred[Response] | None = None
        self._target = target
        self._writer = writer

    async def finish(self) -> None:
        """Wait until all is on the disk. Raises what the target raised."""
        await self.submit(self._target.end)
        if self.error:
            raise self.error

    def close(self) -> None:
        """Break off the transfer, and any that is still to come, and discard what is left."""
        self.error = self.error or Refused("no longer wanted")
        if self.transfer:
            self.transfer.cancel()
        self._writer.submit(self._target.discard)

    def begin(self, gzipped: bool) -> None:
        self.submit(self._target.begin, gzipped)

    def write(self, data: bytes) -> asyncio.Future[None]:
        return self.submit(self._target.write, data)

    def submit(self, step: Callable[..., None], *args: object) -> asyncio.Future[None]:
        def attempt() -> None:
            try:
                if not self.error:
                    step(*args)
            except Exception as error:
                self.error = error

        return asyncio.get_running_loop().run_in_executor(self._writer, attempt)


class TooLarge(Exception):
    """The stream's error, for a body past its size limit."""


class _Body:
    """Hands a body to its stream in blocks, no faster than the disk takes them."""

    def __init__(self, stream: Stream, silence: float) -> None:
        self.max_size = stream.max_size
        self.has_begun = False
        self._stream, self._silence = stream, silence
        self._block = bytearray()
        self._backlog = 0

    def begin(self, content_encoding: bytes) -> None:
        self.has_begun = True
        self._stream.begin(gzipped=b"gzip" in content_encoding.lower())

    def attach(self, transfer: Transfer) -> None:
        self._transfer = transfer
        self._deadline = time.monotonic() + self._stream.seconds
        self._extend_time()

    def _extend_time(self) -> None:
        if (left := self._deadline - time.monotonic()) > 0:
            self._transfer.time_out_in(min(left, self._silence))

    def write(self, data: bytes) -> None:
        self._extend_time()
        self._block += data
        if len(self._block) >= _BLOCK:
            self._flush()
            if self._backlog >= _BACKLOG:
                self._transfer.pause()

    def _flush(self) -> None:
        self._backlog += 1
        self._stream.write(bytes(self._block)).add_done_callback(self._written)
        self._block.clear()

    def _written(self, _: object) -> None:
        self._backlog -= 1
        if self._transfer.is_over:
            return
        if self._stream.error:
            self._transfer.abort()
        elif self._backlog == _BACKLOG - 1:
            self._transfer.resume()

    def getvalue(self) -> bytes:
        return b""

    def end(self) -> None:
        if self._block and not self._stream.error:
            self._flush()

    def truncate(self, size: int) -> None:
        self._block.clear()


async def download_to_stream(handler: HttpHandler, request: Request) -> Response:
    stream: Stream = request.meta["stream"]
    if stream.error:
        return Response(request.url)
    body = _Body(stream, request.meta["download_timeout"])
    try:
        with as_scrapy_errors():
            stream.transfer = handler.download_into(body, request)
            response = await maybe_deferred_to_future(stream.transfer)
    except DownloadCancelledError:
        if not body.has_begun:
            raise
        # No retry would help. The caller learns the cause from `finish`.
        stream.error = stream.error or TooLarge()
        return Response(request.url)
    body.end()
    return response
