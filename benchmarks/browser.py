"""Stories of apps a second, with start-up, beside scrapy-playwright on the same Chromium."""

import json
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import Figure, at_least, at_most
from benchmarks.processes import check_finish, family, scratch_crawler, stored_count
from benchmarks.race import STOCK_SETTINGS
from newscrawler import settings
from newscrawler.downloads.browser import installed
from tests.support.apps import App, BuiltApp, PostingApp
from tests.support.runner import story_urls

PEER = Path(__file__).resolve().with_name("browser_peer.py")
PEER_SETTINGS = {
    "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
    "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": settings.BROWSER_PAGES,
    "PLAYWRIGHT_LAUNCH_OPTIONS": {
        "executable_path": installed.system_chromium(),
        "args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*"],
    },
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float
    megabytes: float


def _usage(process_id: int) -> tuple[float, float]:
    """Its processor seconds, and its proportional set size: Chromium's processes share much."""
    folder = Path(f"/proc/{process_id}")
    ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    kilobytes = (folder / "smaps_rollup").read_text().partition("\nPss:")[2].split()[0]
    return sum(map(int, ticks)) / 100, int(kilobytes) / 1024


def cost_of(process: subprocess.Popen) -> Cost:
    """Sampled, so a process loses its last moments. That favours the peer, which has many."""
    started, peak, times = time.monotonic(), 0.0, {}
    while process.poll() is None:
        memory = 0.0
        for each in family(process.pid):
            with suppress(OSError, IndexError):  # it has just ended
                times[each], megabytes = _usage(each)
                memory += megabytes
        peak = max(peak, memory)
        time.sleep(0.2)
    check_finish(process)
    return Cost(time.monotonic() - started, sum(times.values()), peak)


def peers_cost(site: App) -> Cost:
    with scratch_crawler() as crawler:
        command = [sys.executable, "-m", "scrapy", "runspider", str(PEER), "-oout.jsonl"]
        command += [f"-aurls={' '.join(story_urls(site))}"]
        for name, value in (crawler.settings | STOCK_SETTINGS | PEER_SETTINGS).items():
            command.append(f"-s{name}={json.dumps(value) if isinstance(value, dict) else value}")
        log = crawler.folder / "peer.log"
        options = {"cwd": crawler.folder, "env": crawler.environment}
        with log.open("wb") as file, subprocess.Popen(command, stderr=file, **options) as process:
            process.log = log
            cost = cost_of(process)
        assert stored_count(crawler.folder / "out.jsonl") == len(site.stories)
        return cost


def run(options: Namespace) -> Iterator[Figure]:
    count = options.pages or 300
    for name in [options.app] if options.app else ["vue", "react", "posting"]:
        site = PostingApp(count) if name == "posting" else BuiltApp(count, name)
        yield Figure("the app", name)
        yield from compare(site)


def compare(site: App) -> Iterator[Figure]:
    count, site.per_page = len(site.stories), 100
    with scratch_crawler() as crawler:
        with crawler.seeds(site).running("max_pages=0") as process:
            own = cost_of(process)
        stored, requests = stored_count(crawler.data / "articles.jsonl"), len(site.hits)
        site.hits.clear()
        with crawler.running("recheck=false") as process:
            again = cost_of(process)
    yield at_least(f"stored, of {count}", stored / count, 1, "{:.0%}")
    polls = sum(path != "/robots.txt" for path in site.paths())
    site.hits.clear()
    peer = peers_cost(site)
    for name, cost, sent in ("newscrawler", own, requests), ("the peer", peer, len(site.hits)):
        yield Figure(name, f"{count / cost.seconds:.1f}/s")
        yield Figure("  processor time a page", f"{cost.processor_seconds / count * 1000:.0f} ms")
        yield Figure("  requests a page", f"{sent / count:.1f}")
        yield Figure("  peak memory of all processes", f"{cost.megabytes:.0f} MB")
    yield at_least("times the peer's rate", peer.seconds / own.seconds, 2, "{:.2f}")
    ratio = peer.processor_seconds / own.processor_seconds
    yield Figure("times the peer's pages a processor second", f"{ratio:.2f}")
    yield at_most("an unchanged visit: requests", polls, 1, "{}")
    yield Figure("  processor time, with start-up", f"{again.processor_seconds:.1f} s")
    yield Figure("  peak memory", f"{again.megabytes:.0f} MB")
