"""Hand on signals, and what callbacks yield, with no asyncio task where none is needed.

Scrapy starts one for each handler of a signal, and CONCURRENT_ITEMS more for each response.
Together they cost about as much as the download.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from typing import Any

from pydispatch import dispatcher
from pydispatch.robustapply import robustApply
from scrapy import Request, signals
from scrapy.signalmanager import SignalManager
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable

logger = logging.getLogger(__name__)

_OUTPUTS_A_TURN = 100


async def hand_on(
    outputs: Iterable[Any] | AsyncIterator[Any],
    items_at_once: int,
    take: Callable[..., Coroutine[Any, Any, None]],
    *args: Any,
) -> None:
    """A request is only queued, which never waits. An item gets a task, for the pipelines."""
    running: set[asyncio.Task[None]] = set()
    count = 0
    try:
        async for each in as_async_generator(outputs):
            if each is None or isinstance(each, Request):
                await take(each, *args)
            else:
                if len(running) >= items_at_once:
                    _, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                running.add(asyncio.create_task(take(each, *args)))
            if not (count := count + 1) % _OUTPUTS_A_TURN:
                await asyncio.sleep(0)
    finally:
        for task in running:
            await task


class Signals(SignalManager):
    """Takes a short way for the signals of every request and item. They reach the same handlers."""

    def send_catch_log(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        for sender in (kwargs.get("sender", self.sender), dispatcher.Any):
            heard = dispatcher.connections.get(id(sender), ())
            if signal in heard or dispatcher.Any in heard:
                return super().send_catch_log(signal, **kwargs)
        return []

    async def send_catch_log_async(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        if signal is not signals.item_scraped:
            return await super().send_catch_log_async(signal, **kwargs)
        kwargs = {"signal": signal, "sender": self.sender} | kwargs
        receivers = dispatcher.liveReceivers(dispatcher.getAllReceivers(kwargs["sender"], signal))
        answers = {receiver: _call(receiver, kwargs) for receiver in list(receivers)}
        late = [each for each, answer in answers.items() if isinstance(answer, Awaitable)]
        waits = [_awaited(each, answers[each]) for each in late]
        ended = await asyncio.gather(*waits) if len(waits) > 1 else [await it for it in waits]
        return list((answers | dict(zip(late, ended, strict=True))).items())


def _call(receiver: Any, arguments: dict[str, Any]) -> Any:
    try:
        return robustApply(receiver, **arguments)
    except Exception as error:
        return _logged(receiver, error)


async def _awaited(receiver: Any, answer: Awaitable[Any]) -> Any:
    try:
        return await ensure_awaitable(answer)
    except Exception as error:
        return _logged(receiver, error)


def _logged(receiver: Any, error: Exception) -> Exception:
    logger.error("Error caught on signal handler: %s", receiver, exc_info=error)
    return error
