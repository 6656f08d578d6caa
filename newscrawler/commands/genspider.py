"""Scrapy's `genspider`, which by itself runs no add-on and so would miss the user's settings."""

import scrapy.commands.genspider

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.genspider.Command):
    pass
