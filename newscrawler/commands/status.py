"""`scrapy status`: the running jobs and the health of every seed."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.querying import printing
from newscrawler.errors import Fatal, printable
from newscrawler.extensions.config import database_place
from newscrawler.monitor.health import wording

if TYPE_CHECKING:
    from rich.table import Table

    from newscrawler.monitor.health.reports import SeedReport
    from newscrawler.storage.runs import Run

# Scrapy has 1 for an error and 2 for wrong usage.
NEEDS_ATTENTION = 3
RUNS_SHOWN = 5
WELL_SEEDS_SHOWN = 50
_COLOURS = {"incomplete": "yellow", "quiet": "yellow"}
_INDENT = " " * 11
_EMPTY = "No seed has been visited yet: list your seeds in seeds.txt and run `scrapy crawl news`."


class Command(PlainCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "[options]"

    def short_desc(self) -> str:
        return "Show the running jobs and each seed's health"

    def long_desc(self) -> str:
        return (
            f"Show each seed's health. The exit status is {NEEDS_ATTENTION} if any is in trouble."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print all of it as JSON")
        parser.add_argument("--all", action="store_true", help="list every seed, retired ones too")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        # Here, since Scrapy imports every command's module whichever command is run.
        from newscrawler.monitor.health import reports
        from newscrawler.storage import runs
        from newscrawler.storage.reading import open_archive

        assert self.settings
        if args:
            raise Fatal(f"There is no option {printable(args[0])}: see `status --help`.")
        with open_archive(database_place(self.settings), read_only=True) as connection:
            now, unsent = runs.clock(connection), reports.unsent_alerts(connection)
            seeds = reports.seed_reports(connection)
            jobs = runs.recent(connection, 20 if opts.json else RUNS_SHOWN)
        with printing():
            if opts.json:
                _print_json(seeds, jobs, unsent)
            else:
                _print_report(seeds, jobs, unsent, now, opts.all)
        if any(seed.verdict.needs_attention for seed in seeds):
            self.exitcode = NEEDS_ATTENTION


def _print_json(seeds: Sequence["SeedReport"], jobs: Sequence["Run"], unsent: int) -> None:
    report = {
        "needs_attention": sum(seed.verdict.needs_attention for seed in seeds),
        "unsent_alerts": unsent,
        "seeds": [_seed_record(seed) for seed in seeds],
        "runs": [
            {n: wording.iso_time(v) if n.endswith("_at") else v for n, v in asdict(job).items()}
            for job in jobs
        ],
    }
    text = json.dumps(report, ensure_ascii=False, indent=2)
    # JSON allows some characters raw that a terminal may act on.
    for char in set(text) - {"\n"}:
        if not char.isprintable():
            text = text.replace(char, json.dumps(char)[1:-1])
    sys.stdout.buffer.write(f"{text}\n".encode())


def _seed_record(seed: "SeedReport") -> dict[str, Any]:
    return {
        "spider": seed.spider,
        "url": seed.url,
        "title": seed.title,
        "state": seed.verdict.state,
        "needs_attention": seed.verdict.needs_attention,
        "reason": wording.reason(seed.verdict),
        "code": seed.verdict.code,
        "values": seed.verdict.values,
        "since": wording.iso_time(seed.since),
        "last_visit": wording.iso_time(seed.visited_at),
        "last_story": wording.iso_time(seed.story_at),
        "next_visit": wording.iso_time(seed.due_at),
        "daily": seed.daily,
        **seed.counts.by_outcome(),
        "gaps": [
            {"kind": gap.kind, "url": gap.url, "since": wording.iso_time(gap.since)}
            for gap in seed.gaps
        ],
    }


def _print_report(
    seeds: Sequence["SeedReport"], jobs: Sequence["Run"], unsent: int, now: float, everything: bool
) -> None:
    from rich.console import Console

    width = None if sys.stdout.isatty() else 200
    console = Console(width=width, highlight=False, markup=False, emoji=False)
    well = [seed for seed in seeds if not seed.verdict.needs_attention]
    shown = well if everything else [s for s in well if s.verdict.state != "retired"]
    shown = shown[: None if everything else WELL_SEEDS_SHOWN]
    with console.capture() as captured:
        for seed in seeds[: len(seeds) - len(well)]:
            state, name = seed.verdict.state, " ".join(filter(None, (seed.title, seed.url)))
            colour = _COLOURS.get(state, "red")
            console.print(state.ljust(len(_INDENT)), style=f"bold {colour}", end="")
            console.print(printable(name), soft_wrap=True)
            for verdict in seed.findings:
                console.print(_INDENT + printable(wording.reason(verdict)), soft_wrap=True)
            counts = ", ".join(f"{n:,} {name}" for name, n in seed.counts.by_outcome().items())
            times = f"Since {_when(seed.since, now)}; last stored {_when(seed.story_at, now)}."
            console.print(f"{_INDENT}{counts}. {times}\n", style="dim", soft_wrap=True)
        if shown:
            console.print(_seed_table(shown, now), "")
        if jobs:
            console.print(_run_table(jobs, now), "")
        console.print(_summary(seeds, jobs, len(well) - len(shown), unsent), soft_wrap=True)
    encoding, lines = sys.stdout.encoding, captured.get().splitlines()
    text = "".join(f"{line.rstrip()}\n" for line in lines)
    sys.stdout.write(text.encode(encoding, "replace").decode(encoding))


def _table(*headers: str) -> "Table":
    from rich.table import Column, Table

    return Table(*(Column(name, overflow="fold") for name in headers), box=None, pad_edge=False)


def _seed_table(seeds: Sequence["SeedReport"], now: float) -> "Table":
    table = _table("State", "Seed", "Listed", "Stored", "Waiting", "Failed", "Latest", "Next visit")
    for seed in seeds:
        why = printable(wording.reason(seed.verdict))
        table.add_row(
            seed.verdict.state,
            printable(seed.title or seed.url) + (f"\n{why}" if seed.verdict.code != "ok" else ""),
            *(f"{count:,}" for count in seed.counts.by_outcome().values()),
            _when(seed.story_at, now),
            _when(seed.due_at, now) if seed.due_at else "-",
        )
    return table


def _run_table(jobs: Sequence["Run"], now: float) -> "Table":
    table = _table("Run", "Job", "Node", "Started", "New", "Known", "Failed")
    for job in jobs:
        asked = (
            f"{n}={str(v).lower() if isinstance(v, bool) else v}" for n, v in job.arguments.items()
        )
        table.add_row(
            job.state,
            printable(" ".join((job.spider, *asked))) + f"\n{printable(job.error or '')}".rstrip(),
            printable(f"{job.host}:{job.process_id}"),
            _when(job.started_at, now),
            *(f"{count:,}" for count in (job.stored, job.known, job.failed)),
        )
    return table


def _summary(seeds: Sequence["SeedReport"], jobs: Sequence["Run"], hidden: int, unsent: int) -> str:
    if not seeds:
        return _EMPTY
    states = Counter(seed.verdict.state for seed in seeds)
    text = f"Seeds: {', '.join(f'{count:,} {state}' for state, count in states.items())}."
    text += f" Running jobs: {sum(job.is_running for job in jobs) or 'none'}."
    if hidden:
        text += f" --all lists {hidden:,} more."
    if unsent:
        text += f" Alerts waiting to be sent: {unsent:,}."
    return text


def _when(at: float | None, now: float) -> str:
    if at is None:
        return "never"
    return f"in {wording.duration(at - now)}" if at > now else f"{wording.duration(now - at)} ago"
