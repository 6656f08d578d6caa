"""`scrapy replay HOST`: read a site's kept pages again, and correct its articles."""

import argparse
import asyncio
import signal
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.querying import CATCH_UP_SECONDS, printing
from newscrawler.errors import Fatal
from newscrawler.extensions.config import data_dir, database_place

if TYPE_CHECKING:
    from newscrawler.explaining.replay.report import Totals
    from newscrawler.explaining.replay.run import Replay


class Command(PlainCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "<host>[/path] [--dry-run [--rule FILE]]"

    def short_desc(self) -> str:
        return "Read a site's kept pages again with today's rules, and correct the archive"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--dry-run", action="store_true", help="show the differences, and change nothing")
        add("--rule", metavar="FILE", type=Path, help="with --dry-run: try a rule before adding it")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        # Here, since Scrapy imports every command's module whichever command is run.
        from newscrawler.core.seeds import local_news_seeds
        from newscrawler.explaining.replay.report import Totals
        from newscrawler.explaining.replay.run import Replay
        from newscrawler.loaders import load_article
        from newscrawler.rules import Rule
        from newscrawler.rules.parsing import read_rule, rule_name
        from newscrawler.search import index
        from newscrawler.storage.reading import open_archive
        from newscrawler.workers.pool import WorkerPool

        assert self.settings
        if len(args) != 1 or args[0].startswith("-"):
            raise Fatal("Name one host to replay, such as news.example.org.")
        if opts.rule and not opts.dry_run:
            raise Fatal("--rule goes with --dry-run. To use the rule, run `rules add` first.")
        host, _, path = rule_name(args[0]).partition("/")
        trial, totals = opts.rule and read_rule(opts.rule), Totals()
        if trial and trial.host != host:
            raise Fatal(f"The rule is for {trial.name}, so it would not apply to {host}.")
        size = self.settings.getint("WORKERS")
        pool = WorkerPool(size, self.settings.getfloat("WORKER_TIMEOUT"))
        with open_archive(database_place(self.settings)) as connection, printing():
            replay = Replay(
                connection,
                Rule(host, f"/{path}"),
                local_news_seeds(),
                pool,
                load_article,
                data_dir(self.settings),
                opts.dry_run,
                trial,
            )
            is_whole = asyncio.run(_go_through(replay, totals))
            too_old = replay.too_old() if is_whole else 0
            if is_whole and not (totals.verdicts or too_old):
                hint = ": the path is that of the stories, so try the host alone" if path else ""
                raise Fatal(f"Nothing is stored from {replay.scope.name}{hint}.")
            if not opts.dry_run:
                index.catch_up(connection, CATCH_UP_SECONDS, only_reprints=True)
            print(*totals.lines(), sep="\n")
            if is_whole:
                print(f"{too_old:>7,} too old to replay: their pages are not kept")
            if opts.dry_run:
                print("This was a dry run, and nothing was changed.")
        if not is_whole:
            raise Fatal(
                "The replay was interrupted. What it did is kept: run it again for the rest."
            )


async def _go_through(replay: "Replay", totals: "Totals") -> bool:
    """False if a signal cut it short."""
    from newscrawler.explaining.replay.mending import Verdict
    from newscrawler.explaining.replay.report import describe

    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    try:
        async for outcome in replay.outcomes():
            totals.add(outcome)
            if replay.dry_run or outcome.verdict is Verdict.UNREADABLE:
                for line in describe(outcome):
                    print(line)
            if signals:
                return False
    finally:
        await replay.pool.close()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return True
