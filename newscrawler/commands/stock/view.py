import scrapy.commands.view

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.view.Command):
    pass
