"""A bounded pool of worker processes in which a death or a hang costs one call.

concurrent.futures would fail every waiting call when one worker dies, cannot end a hung one,
and leaves its workers behind after SIGKILL.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from newscrawler.errors import Refused
from newscrawler.workers.child import Reply, load
from newscrawler.workers.turns import Turns

T = TypeVar("T")


# Longer than a worker takes to start.
_SLOW_SECONDS = 0.5


def _cores() -> int:
    return (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()) or 1


def default_size() -> int:
    """One more than the cores, so that a heavy page leaves every core something to do."""
    return min(_cores() + 1, 16)


class _Worker:
    def __init__(self, outliving_seconds: float) -> None:
        arguments = map(str, (os.getpid(), outliving_seconds))
        # The path is handed down whole, since the project may be running from a zipped egg.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "newscrawler.workers.child", *arguments],
            # Or a kill of the crawl's process group would be its end too.
            start_new_session=bool(outliving_seconds),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Each read and write waits its turn at the interpreter, so they should be few.
            bufsize=2**18,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        if sys.platform == "linux":
            import fcntl

            # A page then passes at one write. A user's pipes may be over their allowance already.
            with suppress(PermissionError):
                assert self.process.stdin and self.process.stdout
                fcntl.fcntl(self.process.stdin, fcntl.F_SETPIPE_SZ, 2**20)
                fcntl.fcntl(self.process.stdout, fcntl.F_SETPIPE_SZ, 2**18)

    def call(self, job: Callable[[], Any]) -> Reply:
        assert self.process.stdin and self.process.stdout
        pickle.dump(job, self.process.stdin)
        self.process.stdin.flush()
        reply: Reply = pickle.load(self.process.stdout)
        return reply

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(BrokenPipeError):  # it was killed while a call was being sent
                assert pipe
                pipe.close()


class _Call:
    """A job on its way to a worker. The crawl's thread may give it up at any moment."""

    def __init__(self, job: Callable[[], Any]) -> None:
        self.job = job
        self.started_at: float | None = None
        self._worker: _Worker | None = None
        self.is_given_up = False
        self._lock = threading.Lock()

    def pass_to(self, worker: _Worker | None) -> bool:
        """With None, it is over. False if it has been given up."""
        with self._lock:
            self._worker, self.started_at = worker, time.monotonic()
            return not self.is_given_up

    def give_up(self) -> None:
        with self._lock:
            self.is_given_up = True
            if self._worker:
                self._worker.process.kill()

    @property
    def is_running(self) -> bool:
        return self._worker is not None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started_at if self.started_at else 0


_Asked = tuple[_Call, asyncio.Future[Reply | None] | None]


class WorkerPool:
    def __init__(self, size: int, timeout: float, *, outlives: bool = False) -> None:
        """A size of 0 suits the machine.

        With `outlives`, a worker whose crawl is killed ends its call and carries out its wills.
        """
        self._outliving_seconds = timeout if outlives else 0
        self._size = size or default_size()
        self._timeout = timeout
        # More busy workers than cores only cost time and memory, unless they were asked for.
        at_once = _cores() if self._size <= default_size() else self._size
        self._turns: Turns[_Asked] = Turns(self._size, at_once)
        self._relieving: asyncio.Task[None] | None = None
        # These last as long as the pool: Linux ties a worker's life to the thread that started it.
        self._threads = ThreadPoolExecutor(self._size, "worker")
        self._idle: list[_Worker] = []
        self._calls: set[_Call] = set()

    def start(self, module: str) -> None:
        """Have one more worker import this, while the caller is still getting ready itself."""
        self._calls.add(call := _Call(partial(load, module)))
        if self._turns.add(module, (call, None)):
            self._threads.submit(self._take_turns, module, (call, None))

    async def run(self, job: Callable[[], T], *, host: str) -> T:
        """Call `job` in a worker. No host gets all the workers, so none can stall the others."""
        loop = asyncio.get_running_loop()
        call, answer = _Call(job), loop.create_future()
        self._calls.add(call)
        try:
            if self._turns.add(host, (call, answer)):
                loop.run_in_executor(self._threads, self._take_turns, host, (call, answer))
            elif not self._relieving or self._relieving.done():
                self._relieving = loop.create_task(self._relieve())
            while not answer.done():
                if (seconds := self._timeout - call.seconds) <= 0:
                    raise Refused(f"reading it took more than {self._timeout:g} s")
                await asyncio.wait([answer], timeout=seconds)
        finally:
            self._calls.remove(call)
            call.give_up()
        if not (reply := answer.result()):
            raise Refused("the worker process died while reading it")
        result, error, _ = reply
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    async def _relieve(self) -> None:
        """While there are calls, let the spare workers stand in for those that have a slow one."""
        while any(call.is_running or not call.started_at for call in self._calls):
            await asyncio.sleep(_SLOW_SECONDS)
            slow = sum(call.seconds > _SLOW_SECONDS for call in self._calls if call.is_running)
            for turn in self._turns.stand_in(slow):
                asyncio.get_running_loop().run_in_executor(self._threads, self._take_turns, *turn)

    def _take_turns(self, host: str, first: _Asked) -> None:
        turn: tuple[str, _Asked] | None = host, first
        while turn:
            host, (call, answer) = turn
            try:
                reply = None if call.is_given_up else self._perform(call)
            except Exception as error:  # no process could be started, or the job not be pickled
                reply = None, error, True
            if answer:
                answer.get_loop().call_soon_threadsafe(answer.set_result, reply)
            turn = self._turns.after(host)

    def _perform(self, call: _Call) -> Reply | None:
        worker, reply = self._free_worker(), None
        try:
            # It may have died, or been killed.
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                reply = worker.call(call.job) if call.pass_to(worker) else None
        finally:
            if call.pass_to(None) and reply and reply[-1]:
                self._idle.append(worker)
            else:
                worker.end()
        return reply

    def _free_worker(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self._idle.pop()).process.poll() is not None:
                worker.end()
            return worker
        return _Worker(self._outliving_seconds)

    async def close(self) -> None:
        if self._relieving:
            self._relieving.cancel()
        for call in self._calls:
            call.give_up()
        await asyncio.to_thread(self._end_all)

    def _end_all(self) -> None:
        self._threads.shutdown()
        while self._idle:
            self._idle.pop().end()
