"""glibc's allocator, set for processes that handle one large page after another."""

import ctypes
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
TRIMMING_SECONDS = 5


def reuse_freed_memory() -> None:
    """Or it hands each page's memory back to the system, only to ask for it again."""
    _call("mallopt", _TRIM_THRESHOLD, 2**26)
    _call("mallopt", _MMAP_THRESHOLD, 2**24)
    # Or each thread would keep as much for itself.
    _call("mallopt", _ARENA_MAX, 1)


def give_back_free_memory() -> None:
    """What a burst of pages has left free in the middle of the heap."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
