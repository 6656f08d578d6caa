"""Send a response's body to the disk as it arrives, where Scrapy would keep it in memory."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, Protocol

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import _ScrapyAgent
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from scrapy.utils._download_handlers import wrap_twisted_exceptions
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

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
    """Stands in for the buffer of Scrapy's response reader."""

    def __init__(self, stream: Stream, reader: Any, timer: Any, silence: float) -> None:
        self._stream, self._reader, self._timer, self._silence = stream, reader, timer, silence
        self._deadline = time.monotonic() + stream.seconds
        self._block = bytearray()
        self._backlog = 0
        self._extend_time()

    def _extend_time(self) -> None:
        if (left := self._deadline - time.monotonic()) > 0:
            self._timer.reset(min(left, self._silence))

    def write(self, data: bytes) -> None:
        self._extend_time()
        self._block += data
        if len(self._block) >= _BLOCK:
            self._flush()
            if self._backlog >= _BACKLOG:
                self._reader.transport.pauseProducing()

    def _flush(self) -> None:
        self._backlog += 1
        self._stream.write(bytes(self._block)).add_done_callback(self._written)
        self._block.clear()

    def _written(self, _: object) -> None:
        self._backlog -= 1
        if self._reader._finished.called:
            return
        if self._stream.error:
            self._reader._finished.cancel()
        elif self._backlog == _BACKLOG - 1:
            self._reader.transport.resumeProducing()

    def getvalue(self) -> bytes:
        if not self._stream.error:
            self._flush()
        return b""

    def truncate(self, _: int) -> None:
        self._block.clear()


class StreamingAgent(_ScrapyAgent):
    _is_streaming = False

    async def download(self, request: Request) -> Response:
        stream: Stream = request.meta["stream"]
        if stream.error:
            return Response(request.url)
        try:
            with wrap_twisted_exceptions():
                stream.transfer = self.download_request(request)
                return await maybe_deferred_to_future(stream.transfer)
        except DownloadCancelledError:
            if not self._is_streaming:
                raise
            # No retry would help. The caller learns the cause from `finish`.
            stream.error = stream.error or TooLarge()
            return Response(request.url)

    def _cb_bodyready(self, txresponse: Any, request: Request) -> Any:
        if txresponse.code != 200:
            return super()._cb_bodyready(txresponse, request)
        self._is_streaming = True
        stream: Stream = request.meta["stream"]
        encodings = txresponse.headers.getRawHeaders(b"Content-Encoding", [])
        txresponse.headers.removeHeader(b"Content-Encoding")
        stream.begin(gzipped=any(b"gzip" in name.lower() for name in encodings))
        deliver, silence = txresponse.deliverBody, request.meta["download_timeout"]

        def deliver_to_disk(reader: Any) -> None:
            reader._bodybuf = _Body(stream, reader, self._timeout_cl, silence)
            deliver(reader)

        txresponse.deliverBody = deliver_to_disk
        limits = {"download_maxsize": stream.max_size, "download_warnsize": 0}
        return super()._cb_bodyready(txresponse, request.replace(meta=request.meta | limits))
