"""The commands that the project adds to Scrapy's, and `newscrawler`, which runs them anywhere."""

import os

from scrapy.cmdline import execute


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "newscrawler.settings"
    execute()
