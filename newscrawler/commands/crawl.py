"""Scrapy's `crawl`, with an exit status that says whether the run worked."""

import argparse
import signal
import sys

from scrapy.commands import BaseRunSpiderCommand
from scrapy.crawler import AsyncCrawlerProcess

from newscrawler.command import PlainCommand
from newscrawler.errors import Fatal
from newscrawler.lifecycle import Lifecycle, extension


class Command(PlainCommand, BaseRunSpiderCommand):
    def syntax(self) -> str:
        return "[options] <spider>"

    def short_desc(self) -> str:
        return "Run a spider: news, maven_jars or images"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise Fatal("newscrawler needs Scrapy's default asyncio reactor.")
        spiders = process.spider_loader.list()
        if len(args) != 1 or args[0] not in spiders:
            raise Fatal(
                f"Name one spider ({', '.join(spiders)}), then any -a NAME=VALUE arguments."
            )
        # Until Scrapy has set its own handlers, nothing has been collected that needs flushing.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: sys.exit(0))
        _allow_many_sockets()
        crawler = self._create_crawler(args[0])
        crawl = process.crawl(crawler, **opts.spargs)
        process.start()
        if not crawl.done():
            return  # a second signal forced the stop
        crawl.result()
        if error := extension(crawler, Lifecycle).error:
            raise error


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10240 if hard == resource.RLIM_INFINITY else min(hard, 65536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
