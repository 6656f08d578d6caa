"""Scrapy's `runspider`, with an exit status that says whether the run worked."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from scrapy.commands import runspider
from scrapy.utils.spider import iter_spider_classes

from newscrawler.commands.running import RunningCommand
from newscrawler.errors import Fatal


class Command(RunningCommand, runspider.Command):
    default_settings = runspider.Command.default_settings | RunningCommand.default_settings

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        file = Path(args[0]).resolve() if len(args) == 1 else None
        if not (file and file.is_file() and file.suffix in (".py", ".pyw")):
            raise Fatal("Name one Python file that holds a spider.")
        sys.path.insert(0, str(file.parent))
        if not (spiders := list(iter_spider_classes(import_module(file.stem)))):
            raise Fatal(f"{args[0]} holds no spider with a name.")
        self.run_spider(spiders[-1], opts.spargs)
