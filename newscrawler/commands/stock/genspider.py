import scrapy.commands.genspider

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.genspider.Command):
    pass
