"""What became of each capture, and how far the files have been read."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from enum import Enum

from newscrawler.errors import printable

_SECONDS_IN_A_LOG, _SECONDS_ON_A_TERMINAL = 10, 0.2


class Outcome(Enum):
    STORED = "stories stored"
    REVISED = "other versions of stories, stored as revisions"
    COMPLETED = "stories completed"
    KNOWN = "already in the archive"
    JOINED = "later pages of stories"


class Report:
    def __init__(self, total_bytes: int) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.left_out: Counter[str] = Counter()
        self.faults = self.pages = self.bytes_read = 0
        self._total_bytes = max(1, total_bytes)
        self._began = self._shown_at = time.monotonic()
        self._is_terminal = sys.stderr.isatty()

    def count(self, outcome: Outcome) -> None:
        self.outcomes[outcome] += 1

    def leave_out(self, reason: str) -> None:
        self.left_out[reason] += 1

    def damaged(self, where: str, reason: str) -> None:
        self.faults += 1
        self.clear_progress()
        print(printable(f"{where}: {reason}."), file=sys.stderr)

    def show_progress(self) -> None:
        now = time.monotonic()
        pause = _SECONDS_ON_A_TERMINAL if self._is_terminal else _SECONDS_IN_A_LOG
        if now - self._shown_at >= pause:
            self._shown_at = now
            self.clear_progress()
            print(
                self._progress(), end="" if self._is_terminal else "\n", file=sys.stderr, flush=True
            )

    def _progress(self) -> str:
        rate = self.pages / max(0.001, time.monotonic() - self._began)
        return (
            f"{self.bytes_read / self._total_bytes:.0%} of {self._total_bytes / 1e6:,.1f} MB: "
            f"{self.pages:,} pages, {self.outcomes[Outcome.STORED]:,} stored, "
            f"{rate:,.0f} pages a second"
        )

    def clear_progress(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def lines(self) -> Iterator[str]:
        yield self._progress()
        for outcome in Outcome:
            if self.outcomes[outcome] or outcome is Outcome.STORED:
                yield f"{self.outcomes[outcome]:>7,} {outcome.value}"
        for reason, number in self.left_out.most_common():
            yield f"{number:>7,} left out: {printable(reason)}"
