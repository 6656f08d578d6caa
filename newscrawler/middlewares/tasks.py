"""Follow a task through callbacks and errbacks, so that its spider learns when it has ended."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from newscrawler.downloads.causes import failure_of
from newscrawler.errors import Failed, Stopped
from newscrawler.frontier.tasks import Task


def join_task(request: Request, task: Task) -> Request:
    """The request, as one more step that the task waits for."""
    meta = request.meta
    if request.errback is not _errback:
        meta["task_errback"], request.errback = request.errback, _errback
    meta |= {"task": task, "task_step": task.begin_step(), "task_answered": False}
    return request


def why(failure: Failure) -> Failed:
    """For an errback: the failure in the form that is recorded."""
    assert failure.value
    return failure_of(failure.value, failure.request).detached()  # type: ignore[attr-defined]


class TaskMiddleware:
    """Stands next to the engine, where it sees what the other spider middlewares let through."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawler.signals.connect(_end_step, signals.request_dropped)
        return cls()

    def process_spider_input(self, response: Response) -> None:
        if "task" in response.meta:
            response.meta["task_answered"] = True

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        # Scrapy 2.20 also sends what the errback of a failed download yields, with no response.
        if response and response.request and "task" in response.meta:
            result = _followed(response.request, result)
        async for each in result:
            yield each

    def process_spider_exception(
        self, response: Response | None, exception: Exception
    ) -> AsyncIterator[Any] | None:
        if not (response and response.request and (task := response.meta.get("task"))):
            return None
        if isinstance(exception, CloseSpider):
            task.cancel()
            return None
        return _report(response.request, exception, task.begin_step())


def _end_step(request: Request) -> None:
    if task := request.meta.get("task"):
        task.end_step(request.meta["task_step"])


async def _followed(request: Request, output: AsyncIterator[Any]) -> AsyncIterator[Any]:
    task: Task = request.meta["task"]
    # Read now, since a callback may send its request again.
    step = request.meta["task_step"]
    try:
        async for each in output:
            if each is None or task.is_cancelled:
                continue
            if not isinstance(each, Request):
                task.begin_item()
            elif enqueue := each.meta.pop("task_queue", None):
                # It waits in a queue of its spider's, and then begins a task of its own.
                enqueue(each)
                continue
            else:
                join_task(each, task)
            yield each
    finally:
        task.end_step(step)


async def _report(request: Request, error: BaseException, step: object) -> AsyncIterator[Any]:
    try:
        await _fail(request, error)
    finally:
        request.meta["task"].end_step(step)
        _end_step(request)
    return
    yield


async def _fail(request: Request, error: BaseException) -> None:
    """A stop is no failure: the URL stays queued."""
    task: Task = request.meta["task"]
    try:
        if isinstance(error, Stopped):
            task.cancel()
        elif not task.is_cancelled:
            await task.on_failure(request, failure_of(error, request).detached())
    except Stopped:
        task.cancel()


def _errback(failure: Failure) -> AsyncIterator[Any]:
    request: Request = failure.request  # type: ignore[attr-defined]
    output = _own_errback(request, failure)
    # Only what an errback makes of a response, such as a 404, passes the spider middlewares.
    return output if request.meta["task_answered"] else _followed(request, output)


async def _own_errback(request: Request, failure: Failure) -> AsyncIterator[Any]:
    assert failure.value
    errback = request.meta["task_errback"]
    if not errback or failure.check(Stopped) or request.meta["task"].is_cancelled:
        await _fail(request, failure.value)
        return
    try:
        output = await ensure_awaitable(iterate_spider_output(errback(failure)))
        async for each in as_async_generator(output):
            yield each
    except Exception as error:
        await _fail(request, error)
