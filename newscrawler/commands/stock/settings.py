import scrapy.commands.settings

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.settings.Command):
    pass
