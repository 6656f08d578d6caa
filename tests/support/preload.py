"""What the parent of forked commands does once, so that none of them has to."""

import gc
import importlib
import pkgutil
from contextlib import suppress

import scrapy

import newscrawler

from . import inprocess  # noqa: F401
from .sites import story_page

_SCRAPY_PARTS = ("commands", "core", "downloadermiddlewares", "extensions", "spidermiddlewares")
_names = [each.name for each in pkgutil.walk_packages(newscrawler.__path__, "newscrawler.")]
for _part in _SCRAPY_PARTS:
    _found = pkgutil.iter_modules([f"{scrapy.__path__[0]}/{_part}"], f"scrapy.{_part}.")
    _names += [each.name for each in _found]
# pytest, since multiprocessing runs the main script's imports again in each child.
for _name in [*_names, "sqlalchemy.dialects.mysql.mysqldb", "MySQLdb", "pytest"]:
    with suppress(ImportError):  # of an extra that is not installed
        importlib.import_module(_name)

# Patterns and word lists are built at their first use.
_page = story_page("A story to warm up on").body
newscrawler.extract_article(_page, "http://a.test/story")
newscrawler.discover(_page, "http://a.test/")
gc.freeze()
