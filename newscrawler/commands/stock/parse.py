import argparse
import warnings

import scrapy.commands.parse

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.parse.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy warns of this command's own wrapper, under the name of the user's callback.
        warnings.filterwarnings("ignore", ".* returned a Deferred")
        super().run(args, opts)
