import scrapy.commands.check

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.check.Command):
    pass
