"""What `crawl` and `runspider` share: an exit status that says whether the run worked."""

import argparse
import logging
import pprint
import signal
import sys
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy import Spider, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import BaseSettings, overridden_settings

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.collector import end_imports
from newscrawler.core.redaction import shown_setting
from newscrawler.errors import Fatal
from newscrawler.extensions import scrapyd_job
from newscrawler.workers.memory import reuse_freed_memory

if TYPE_CHECKING:
    from newscrawler.core.seeds import Seed

_LISTENERS = {
    "TELNETCONSOLE_ENABLED": "telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "remote_control.RemoteControl",
}


class RunningCommand(PlainCommand):
    default_settings: ClassVar[dict[str, Any]] = {"COMMAND_REPORTS_ERRORS": True}

    def check_options(self, opts: argparse.Namespace) -> None:
        assert self.settings
        if scrapyd_job.is_job(opts.spargs):
            scrapyd_job.print_into_log(self.settings)
        super().check_options(opts)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        from newscrawler.extensions.workers import start_early

        super().process_options(args, opts)
        assert self.settings
        # Scrapy loads the spiders next, and with them most of the project.
        # A watch has a pool of another size, and is in no hurry to start.
        is_single = args and "watch" not in opts.spargs
        self._pools = start_early(args[0], self.settings) if is_single else {}

    def run_spider(self, spider: str | type[Spider], arguments: dict[str, str]) -> None:
        # Here, since Scrapy imports every command's module whichever command is run.
        from newscrawler.extensions.lifecycle import Lifecycle, extension
        from newscrawler.extensions.outcomes import Outcomes
        from newscrawler.extensions.workers import started_early

        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise Fatal("newscrawler needs Scrapy's default asyncio reactor.")
        # Until Scrapy has set its own handlers, nothing has been collected that needs flushing.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: sys.exit(0))
        _allow_many_sockets()
        _leave_out_listeners(process.settings)
        crawler = process.create_crawler(spider)
        started_early[crawler] = self._pools
        _log_no_secrets(crawler)
        crawler.signals.connect(end_imports, signals.engine_started)
        crawl = process.crawl(crawler, *_read_seeds(crawler, arguments), **arguments)
        _tune_interpreter(crawler.settings["LOG_LEVEL"])
        process.start()
        if not crawl.done():
            return  # a second signal forced the stop
        crawl.result()
        error = extension(crawler, Lifecycle).error
        if error := error or extension(crawler, Outcomes).all_items_failed():
            raise error


def _leave_out_listeners(settings: BaseSettings) -> None:
    """Scrapy would import them, and a whole web server, only to find that they are switched off."""
    for switch, name in _LISTENERS.items():
        if not settings.getbool(switch):
            settings["EXTENSIONS_BASE"].pop(f"scrapy.extensions.{name}", None)


def _tune_interpreter(log_level: str) -> None:
    reuse_freed_memory()
    # The threads that feed the workers and the database need the interpreter often, and briefly.
    sys.setswitchinterval(0.001)
    # Or Scrapy makes a record for every response and item, for the handler to throw away.
    logging.getLogger("scrapy").setLevel(log_level)


def _read_seeds(crawler: Crawler, given: dict[str, str]) -> list["Seed"]:
    """Before the reactor starts, since they may have to be downloaded."""
    from newscrawler.spiders.base import SeedSpider

    if not issubclass(crawler.spidercls, SeedSpider):
        return []
    arguments = crawler.spidercls.Arguments.parse(given)
    if scrapyd_job.is_job(given):
        scrapyd_job.introduce(crawler.settings, arguments.source)
    return arguments.read_seeds(crawler.spidercls.name)


def _log_no_secrets(crawler: Crawler) -> None:
    def mask(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith("Overridden settings"):
            changed = overridden_settings(crawler.settings)
            shown = {name: shown_setting(name, value) for name, value in changed}
            record.args = {"settings": pprint.pformat(shown)}
        return True

    logging.getLogger("scrapy.crawler").addFilter(mask)
    # Below this level it logs each request's headers, with the AWS token.
    logging.getLogger("botocore").setLevel(logging.INFO)


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10240 if hard == resource.RLIM_INFINITY else min(hard, 65536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
