"""The commands that the project adds to Scrapy's, and `newscrawler`, which runs them anywhere."""

import os

from newscrawler.commands.collector import put_off_collection


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "newscrawler.settings"
    put_off_collection()
    from scrapy.cmdline import execute

    execute()
