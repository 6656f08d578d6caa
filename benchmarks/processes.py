"""Run the real crawler in a scratch folder, and measure its processes through Linux's /proc."""

import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.runner import Runner, child_ids

# "Flat" memory leaves this much room for the allocator.
FLAT = 1.15


@dataclass(frozen=True)
class Peaks:
    """The most that the main process and the largest worker ever held, in megabytes."""

    main: float
    worker: float


@contextmanager
def scratch_crawler() -> Iterator[Runner]:
    with tempfile.TemporaryDirectory(prefix="newscrawler-bench-") as folder:
        yield Runner(folder)


def family(process_id: int) -> list[int]:
    """A process and its descendants."""
    found = [process_id]
    for parent in found:
        with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
            found += child_ids(parent)
    return found


def _proc(process_id: int, name: str) -> str:
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{process_id}/{name}").read_text()
    return ""


def megabytes(process_id: int, field: str) -> float:
    """VmRSS (resident now) or VmHWM (at its peak); 0 for a process that has ended."""
    found = re.search(rf"{field}:\s+(\d+) kB", _proc(process_id, "status"))
    return int(found[1]) / 1024 if found else 0


def processor_seconds(process_id: int) -> float:
    """User and system time of a process and its descendants, the ended ones too."""
    times = (_proc(each, "stat").rpartition(")")[2].split()[11:15] for each in family(process_id))
    return sum(int(ticks) for four in times for ticks in four) / os.sysconf("SC_CLK_TCK")


def own_seconds(process_id: int) -> float:
    """The processor time of one process, to the nanosecond. /proc counts only hundredths."""
    return time.clock_gettime(~process_id << 3 | 2)  # as clock_getcpuclockid(3) names its clock


def check_finish(process: Any) -> None:
    """Wait for a process of `Runner.running`. The figures of a failed crawl mean nothing."""
    if status := process.wait():
        sys.exit(f"The crawl ended with status {status}:\n{process.log.read_text()}")


def timed_crawl(crawler: Runner, *arguments: str) -> float:
    """Seconds, with start-up."""
    started = time.monotonic()
    with crawler.running(*arguments) as process:
        check_finish(process)
        return time.monotonic() - started


def weighed_crawl(crawler: Runner, *arguments: str) -> Peaks:
    with crawler.running(*arguments) as process:
        return weighed(process)


def weighed(process: Any) -> Peaks:
    """Waits for its end."""
    # The kernel keeps each peak, so only a process's last 20 ms can escape.
    peaks: dict[int, float] = {}
    while process.poll() is None:
        for each in family(process.pid):
            # The latest, not the greatest: until its exec, a child shows its parent's memory.
            if peak := megabytes(each, "VmHWM"):
                peaks[each] = peak
        time.sleep(0.02)
    check_finish(process)
    return Peaks(peaks.pop(process.pid), max(peaks.values(), default=0))


def stored_count(file: Path) -> int:
    with file.open("rb") as lines:
        return sum(1 for _ in lines)
