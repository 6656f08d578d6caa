"""`scrapy monitor`: the archive and its health in a browser."""

import argparse

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.errors import Fatal, printable
from newscrawler.extensions.config import data_dir, database_place, images_store


class Command(PlainCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "[options]"

    def short_desc(self) -> str:
        return "Serve the monitor: web pages, a JSON API, an Atom feed and metrics"

    def long_desc(self) -> str:
        return "Serve the monitor. On any address but loopback, it needs MONITOR_PASSWORD."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--host", metavar="ADDRESS", help="to listen on; default: 127.0.0.1")
        parser.add_argument("--port", metavar="N", help="default: 8787; 0 takes any free port")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        # Here, since Scrapy imports every command's module whichever command is run.
        from newscrawler.monitor import server
        from newscrawler.monitor.archive import Archive

        assert self.settings
        settings = self.settings
        if args:
            # Not its value, which may be a password.
            option = printable(args[0].partition("=")[0])
            raise Fatal(f"There is no option {option}: see `monitor --help`.")
        given = {"MONITOR_HOST": opts.host, "MONITOR_PORT": opts.port}
        options = server.Options.of(dict(settings) | {n: v for n, v in given.items() if v})
        places = database_place(settings), images_store(settings), data_dir(settings)
        server.serve(Archive(*places), options)
