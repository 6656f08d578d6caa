import scrapy.commands.fetch

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.fetch.Command):
    pass
