"""The time as tests, their sites and their crawls see it: it runs, and a test can move it ahead.

Call `install` before importing any module that might keep `time.monotonic`.
`time.perf_counter` and `time.sleep` stay real.
"""

import multiprocessing
import time
from datetime import timedelta

import time_machine
from sqlalchemy import Engine, event

_CALENDAR, _MONOTONIC = range(2)
_real_monotonic = time.monotonic
# Seconds ahead of the real clocks, in memory that forked crawls share.
offsets = multiprocessing.RawArray("d", 2)


def jump(seconds=0, **span):
    """Let time pass at once: `jump(hours=3)`, `jump(days=7)`."""
    seconds = timedelta(seconds=seconds, **span).total_seconds()
    assert seconds >= 0, "time only passes: use misset() for a clock that is wrong"
    offsets[_CALENDAR] += seconds
    offsets[_MONOTONIC] += seconds


def misset(**span):
    """Move the calendar alone, ahead or back, as someone who sets the date does."""
    offsets[_CALENDAR] += timedelta(**span).total_seconds()


def reset():
    offsets[_CALENDAR] = 0


def _time_ns():
    return time_machine.escape_hatch.time.time_ns() + round(offsets[_CALENDAR] * 1e9)


def _tell_mysql(connection, cursor, statement, *_):
    if connection.dialect.name == "mysql" and "utc_timestamp" in statement.lower():
        cursor.execute(f"SET timestamp = {time.time():.6f}")


def install():
    time.monotonic = lambda: _real_monotonic() + offsets[_MONOTONIC]
    # time-machine reaches `datetime.now` and the like, which are written in C.
    time_machine.travel(time.time()).start().time_ns = _time_ns
    event.listen(Engine, "before_cursor_execute", _tell_mysql)
