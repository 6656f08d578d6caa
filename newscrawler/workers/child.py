"""A worker process: runs one pickled call after another, until its input ends."""

import ctypes
import gc
import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from math import ceil
from typing import Any

from newscrawler.errors import Refused
from newscrawler.workers import wills
from newscrawler.workers.memory import TRIMMING_SECONDS, give_back_free_memory, reuse_freed_memory

# The call's result or its error, and whether the worker is fit for another.
Reply = tuple[Any, Exception | None, bool]

MAX_BYTES = 360 * 2**20
# Python seldom gives memory back, so a worker that has grown to this is replaced.
_RETIRING_BYTES = 150 * 2**20
_PR_SET_PDEATHSIG = 1
_WILLS_SECONDS = 40


def serve(parent_id: int, outliving_seconds: float) -> None:
    # Ctrl-C and a service manager signal the whole group. The crawl decides when its workers end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        if not outliving_seconds:
            # The end of the input is only noticed between calls; this also ends a call that hangs.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            if os.getppid() != parent_id:
                return
        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    # Reading a page makes tens of thousands of objects, which die together at its end.
    gc.set_threshold(50_000, 5, 5)
    reuse_freed_memory()
    # A library that prints must not write into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    trim_at = time.monotonic() + TRIMMING_SECONDS
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), replies:
        while True:
            call = pickle.load(sys.stdin.buffer)
            _end_in(outliving_seconds)
            replies.write(_answer(call))
            replies.flush()
            _end_in(0)
            del call
            if time.monotonic() > trim_at:
                give_back_free_memory()
                trim_at = time.monotonic() + TRIMMING_SECONDS
    _end_in(_WILLS_SECONDS)
    while wills.left:
        wills.left.pop()()


def _end_in(seconds: float) -> None:
    """With no crawl left to end a call that hangs, the worker does. 0 is never."""
    if sys.platform != "win32":
        signal.alarm(ceil(seconds))


def _answer(call: Callable[[], object]) -> bytes:
    error: Exception
    try:
        return pickle.dumps((call(), None, _is_lean()))
    except Refused as refusal:
        error = refusal
    except MemoryError:
        error = Refused(f"reading it took more than {MAX_BYTES // 2**20} MB of memory")
    except Exception:
        error = RuntimeError(traceback.format_exc())
    return pickle.dumps((None, error, _is_lean()))


def load(module: str) -> None:
    import_module(module)


def _is_lean() -> bool:
    if sys.platform != "linux":
        return True
    pages = int(os.pread(_memory_file(), 100, 0).split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") < _RETIRING_BYTES


@cache
def _memory_file() -> int:
    return os.open("/proc/self/statm", os.O_RDONLY)


if __name__ == "__main__":
    serve(int(sys.argv[1]), float(sys.argv[2]))
