"""Run benchmarks and print each figure beside its target. A missed target is a failure."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

NAMES = (
    "extraction",
    "discovery",
    "race",
    "startup",
    "disk",
    "ingest",
    "memory",
    "hostile",
    "archive",
    "polling",
    "healing",
    "watch",
    "browser",
    "maven",
    "images",
    "search",
    "reprints",
    "alerts",
    "monitor",
    "interfaces",
    "nodes",
    "sizing",
)


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; by default all")
    add(
        "--corpus",
        type=Path,
        help="extraction, discovery, race, disk, ingest, reprints: a folder with cases.jsonl",
    )
    add("--set", help="extraction, race: only the corpus's cases with this `set`")
    add(
        "--pages",
        type=count,
        help="extraction, browser, ingest: pages; race, nodes: a host's; memory: the lesser run",
    )
    add("--app", choices=["vue", "react", "posting"], help="browser: only this app")
    add("--megabytes", type=count, default=400, help="hostile: the bomb's size, unpacked")
    add("--tags", type=count, default=500_000, help="hostile: nested tags")
    add("--articles", type=count, help="the large archive: a million, or 100,000 for interfaces")
    add("--only", default="", metavar="TEXT", help="interfaces: the uses with this in their name")
    add("--mysql", action="store_true", help="a throwaway MariaDB in place of SQLite")
    add(
        "--repeats",
        type=count,
        default=3,
        help="extraction, discovery, archive, interfaces: timings of each kind",
    )
    add("--seeds", type=count, default=1000, help="polling, watch, sizing: sources")
    add("--minutes", type=float, default=10, help="watch: for how long stories appear")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]}: choose from {', '.join(NAMES)}")
    if options.corpus and not (options.corpus / "cases.jsonl").is_file():
        parser.error(f"there is no cases.jsonl in {options.corpus}")
    if not options.minutes >= 0.25:
        parser.error("--minutes must be 0.25 or more")
    return options


def main() -> None:
    options, missed = parse_options(), []
    for name in options.names or NAMES:
        benchmark = import_module(f"benchmarks.{name}")
        print(f"{name}: {benchmark.__doc__}", flush=True)
        for figure in benchmark.run(options):
            print(f"  {figure}", flush=True)
            if not figure.met:
                missed.append(f"{name}: {figure.name.strip()}")
        print()
    if missed:
        sys.exit("Missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
