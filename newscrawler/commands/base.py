"""The base of the project's commands."""

import argparse
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from newscrawler import defaults
from newscrawler.errors import Fatal
from newscrawler.extensions.config import check_settings

# A mixin, since Scrapy would offer any subclass of its own in this folder as a command.
if TYPE_CHECKING:
    _Base = ScrapyCommand
else:
    _Base = object


class PlainCommand(_Base):
    """Ends with one sentence, and no traceback, when the user has to mend something."""

    requires_project = True

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        try:
            self.check_options(opts)
        except Fatal as error:
            raise SystemExit(str(error)) from None

    def check_options(self, opts: argparse.Namespace) -> None:
        assert self.settings
        check_settings(self.settings, vars(defaults))

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self.perform(args, opts)
        except Fatal as error:
            raise SystemExit(str(error)) from None

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError
