"""Scrapy's `list`, which by itself runs no add-on and so would miss the user's settings."""

import scrapy.commands.list

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.list.Command):
    pass
