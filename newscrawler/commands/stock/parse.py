import scrapy.commands.parse

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.parse.Command):
    pass
