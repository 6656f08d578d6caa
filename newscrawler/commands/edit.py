"""Scrapy's `edit`, which by itself runs no add-on and so would miss the user's settings."""

import scrapy.commands.edit

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.edit.Command):
    pass
