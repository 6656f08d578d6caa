"""A bounded pool of worker processes in which a death or a hang costs one call.

concurrent.futures would fail every waiting call when one worker dies, cannot end a hung one,
and leaves its workers behind after SIGKILL.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from newscrawler.errors import Refused
from newscrawler.workers.child import Reply

T = TypeVar("T")

# Or glibc hands each page's memory back to the system, only to ask for it again for the next.
_MALLOC = {"MALLOC_TRIM_THRESHOLD_": str(2**25), "MALLOC_MMAP_THRESHOLD_": str(2**22)}


def default_size() -> int:
    """One more than the cores, so that a heavy page leaves every core something to do."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min((cores or 1) + 1, 16)


class _Worker:
    def __init__(self) -> None:
        # The path is handed down whole, since the project may be running from a zipped egg.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "newscrawler.workers.child", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_MALLOC | os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        if sys.platform == "linux":
            import fcntl

            # A page then goes in at one write. A user's pipes may be over their allowance already.
            with suppress(PermissionError):
                assert self.process.stdin
                fcntl.fcntl(self.process.stdin, fcntl.F_SETPIPE_SZ, 2**20)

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


class WorkerPool:
    def __init__(self, size: int, timeout: float) -> None:
        self._size = size
        self._timeout = timeout
        self._free = asyncio.Semaphore(size)
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._idle: list[_Worker] = []
        self._all: set[_Worker] = set()
        # These threads do the blocking pipe work, and start the workers: Linux ties a worker's
        # life to the thread that started it.
        self._threads = ThreadPoolExecutor(size * 2, "worker")

    async def run(self, job: Callable[[], T], *, host: str) -> T:
        """Call `job` in a worker. No host gets all the workers, so none can stall the others."""
        share = self._shares.setdefault(host, asyncio.Semaphore(max(1, self._size - 1)))
        async with share, self._free:
            worker, reusable = await self._take(), False
            try:
                async with asyncio.timeout(self._timeout):
                    result, error, reusable = await self._in_thread(worker.call, job)
            except TimeoutError:
                raise Refused(f"reading it took more than {self._timeout:g} s") from None
            except (EOFError, OSError, pickle.UnpicklingError):
                raise Refused("the worker process died while reading it") from None
            finally:
                if reusable:
                    self._idle.append(worker)
                else:
                    self._retire(worker)
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    async def _take(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.poll() is None:
                return worker
            self._retire(worker)
        worker = await self._in_thread(_Worker)
        self._all.add(worker)
        return worker

    def _retire(self, worker: _Worker) -> None:
        if worker in self._all:
            self._all.remove(worker)
            self._threads.submit(worker.end)

    def _in_thread(self, function: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, function, *args)

    async def close(self) -> None:
        for worker in list(self._all):
            self._retire(worker)
        await asyncio.to_thread(self._threads.shutdown)
