"""Scrapy's `settings`, which by itself runs no add-on and so would miss the user's settings."""

import scrapy.commands.settings

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.settings.Command):
    pass
