"""The time, as far as the machine's clock and the servers' Date headers agree on it."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from pathlib import Path

# Clocks that are this close agree.
TOLERANCE = 300
_MOST_WITNESSES = 25
_HEARD_FOR = 3600
_JUMP = 60
_FIRST_RELEASE = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
_NEVER = datetime(2200, 1, 1, tzinfo=UTC).timestamp()


@lru_cache(maxsize=64)
def http_date(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def retry_after(header: bytes | None, server_date: bytes | None) -> float | None:
    """Seconds to wait. A date counts from the server's own clock, which may differ from ours."""
    text = (header or b"").decode("latin-1").strip()
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    until, now = http_date(text), http_date((server_date or b"").decode("latin-1"))
    return None if until is None else max(0, until - (now or time.time()))


def machines_jump(before: Sequence[float], now: Sequence[float]) -> float:
    """How far the machine's clock has been moved between two readings of the clocks.

    Each has the machine's time, the servers' and the monotonic one. Of the first two, one that has
    gone back is wrong. Otherwise the one that has run less is believed, unless it is stale.
    """
    own, theirs, steady = (later - earlier for earlier, later in zip(before, now, strict=True))
    # It can only vouch for the machine, since it stops in sleep and starts anew at a boot.
    if abs(own - steady) < TOLERANCE:
        return 0
    # A cache's Date stands still, or falls short of the time that the machine has been up.
    is_running = theirs > max(_JUMP / 2, (now[2] if steady < 0 else steady) - TOLERANCE)
    was_stale = before[0] - before[1] > TOLERANCE and abs(theirs - steady) > TOLERANCE
    if own > -TOLERANCE and (was_stale or not is_running):
        return 0
    return own - min((each for each in (own, theirs) if each > -TOLERANCE), default=0)


def _installed_at() -> float:
    """No working clock says less than this."""
    times = [_FIRST_RELEASE]
    for file in (__file__, sys.prefix):
        with suppress(OSError):  # a file in an egg has no time
            times.append(Path(file).stat().st_mtime)
    return max(times)


class CheckedClock:
    """Each site has one vote, and so has the machine, which also wins a tie."""

    def __init__(self) -> None:
        # By site, the seconds that its clock is ahead of the machine's, and when it said so.
        self._votes: dict[str, tuple[float, float]] = {}
        self._setting = time.time() - time.monotonic()
        self._not_before = _installed_at() - 86400
        self._correction = 0.0

    def note(self, site: str, date: float, age: float) -> None:
        self._notice_a_jump()
        now = time.time()
        if date > _NEVER:
            return
        # Some caches repeat the first Date and some write a new one, and both give an Age.
        ahead = min(max(now, date), date + age) - now
        before, said_at = self._votes.get(site, (0, None))
        # A lower figure is likelier to come from a cache that gives no Age.
        if said_at is not None and now - said_at < _HEARD_FOR and ahead < before + _JUMP:
            return
        self._votes.pop(site, None)
        self._votes[site] = ahead, now
        if len(self._votes) > _MOST_WITNESSES:
            del self._votes[next(iter(self._votes))]
        self._correction = self._count_votes(now)

    def now(self) -> float:
        self._notice_a_jump()
        return time.time() + self._correction

    def of_servers(self) -> float | None:
        """The time by the servers alone. None until one has answered."""
        self._notice_a_jump()
        votes = sorted(ahead for ahead, _ in self._votes.values())
        return time.time() + votes[len(votes) // 2] if votes else None

    def surely_reached(self) -> float | None:
        """A time that two clocks vouch for, to delete by. None until a server has answered."""
        now = self.now()
        if not self._votes:
            return None
        return min(now, time.time() + max(ahead for ahead, _ in self._votes.values()))

    def _count_votes(self, now: float) -> float:
        said = (0, *(ahead for ahead, _ in self._votes.values()))
        votes = [ahead for ahead in said if now + ahead > self._not_before]
        parties = ([it for it in votes if abs(it - one) <= TOLERANCE] for one in votes)
        largest = max(parties, key=len, default=[0])
        return 0 if 0 in largest else sorted(largest)[len(largest) // 2]

    def _notice_a_jump(self) -> None:
        """The clock was set, or the machine has slept: what the servers said no longer fits."""
        setting = time.time() - time.monotonic()
        if abs(setting - self._setting) > _JUMP:
            self._votes.clear()
            self._setting, self._correction = setting, 0
