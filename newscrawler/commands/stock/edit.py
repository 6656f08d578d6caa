import scrapy.commands.edit

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.edit.Command):
    pass
