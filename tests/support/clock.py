"""The time as tests, their sites and their crawls see it: it runs, and a test can move it ahead.

Call `install` before importing any module that might keep `time.monotonic`.
`time.perf_counter`, `time.sleep` and the times of files stay real.
"""

import multiprocessing
import time
from datetime import UTC, datetime, timedelta

import time_machine
from sqlalchemy import Engine, event

_CALENDAR, _MONOTONIC, _ERROR = range(3)
_real_monotonic = time.monotonic
# Seconds ahead of the real clocks, in memory that forked crawls share.
offsets = multiprocessing.RawArray("d", 3)


def jump(seconds=0, **span):
    """Let time pass at once: `jump(hours=3)`, `jump(days=7)`."""
    seconds = timedelta(seconds=seconds, **span).total_seconds()
    assert seconds >= 0, "time only passes: use misset() for a clock that is wrong"
    offsets[_CALENDAR] += seconds
    offsets[_MONOTONIC] += seconds


def misset(**span):
    """Make the crawler's machine so far ahead, or behind. With no span it is right again."""
    offsets[_ERROR] = timedelta(**span).total_seconds()


def now(zone=UTC):
    """The true time, which the sites and MySQL keep however the crawler's machine is set."""
    return datetime.fromtimestamp(time.time() - offsets[_ERROR], zone)


def sleep(seconds):
    """Ends early if the clock is moved on meanwhile."""
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        time.sleep(min(left, 0.02))


def reset():
    offsets[_CALENDAR] = offsets[_ERROR] = 0


def _time_ns():
    ahead = offsets[_CALENDAR] + offsets[_ERROR]
    return time_machine.escape_hatch.time.time_ns() + round(ahead * 1e9)


def _tell_mysql(connection, cursor, statement, *_):
    if connection.dialect.name == "mysql" and "utc_timestamp" in statement.lower():
        cursor.execute(f"SET timestamp = {now().timestamp():.6f}")


def install():
    time.monotonic = lambda: _real_monotonic() + offsets[_MONOTONIC]
    # time-machine reaches `datetime.now` and the like, which are written in C.
    time_machine.travel(time.time()).start().time_ns = _time_ns
    event.listen(Engine, "before_cursor_execute", _tell_mysql)
