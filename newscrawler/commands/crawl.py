"""Scrapy's `crawl`, with an exit status that says whether the run worked."""

import argparse

from scrapy.commands import BaseRunSpiderCommand

from newscrawler.commands.running import RunningCommand
from newscrawler.errors import Fatal


class Command(RunningCommand, BaseRunSpiderCommand):
    def syntax(self) -> str:
        return "[options] <spider>"

    def short_desc(self) -> str:
        return "Run a spider: news, maven_jars, images or one of your own"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process
        spiders = self.crawler_process.spider_loader.list()
        if len(args) != 1 or args[0] not in spiders:
            raise Fatal(
                f"Name one spider ({', '.join(spiders)}), then any -a NAME=VALUE arguments."
            )
        self.run_spider(args[0], opts.spargs)
