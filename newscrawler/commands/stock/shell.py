import scrapy.commands.shell

from newscrawler.commands.base import ConfiguredCommand


class Command(ConfiguredCommand, scrapy.commands.shell.Command):
    pass
