"""The base of the project's commands."""

import argparse
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from newscrawler.commands.collector import put_off_collection
from newscrawler.errors import Fatal
from newscrawler.extensions.addon import apply_user_settings
from newscrawler.extensions.setting_checks import check_settings, check_table_flags

# A mixin, since Scrapy would offer any subclass of its own in this folder as a command.
if TYPE_CHECKING:
    _Base = ScrapyCommand
else:
    _Base = object


class ConfiguredCommand(_Base):
    """Has the user's settings, checked, whether or not it crawls."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        put_off_collection()
        try:
            # Scrapy runs add-ons only for a crawl, and only after it has read `-o`.
            apply_user_settings(self.settings)
            check_table_flags(opts.set)
            super().process_options(args, opts)
            self.check_options(opts)
        except Fatal as error:
            raise SystemExit(str(error)) from None

    def check_options(self, opts: argparse.Namespace) -> None:
        assert self.settings
        check_settings(self.settings)


class PlainCommand(ConfiguredCommand):
    """Ends with one sentence, and no traceback, when the user has to mend something."""

    requires_project = True

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self.perform(args, opts)
        except Fatal as error:
            raise SystemExit(str(error)) from None

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError
