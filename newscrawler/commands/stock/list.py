import scrapy.commands.list

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.list.Command):
    pass
