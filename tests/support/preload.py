"""What the parent of forked commands does once, so that none of them has to."""

import gc
import importlib
import pkgutil
import tempfile
from contextlib import closing, suppress

import scrapy

import newscrawler

from .sites import Blog
from .warm import WarmRunner

gc.disable()  # imports make no garbage
_SCRAPY_PARTS = ("commands", "core", "downloadermiddlewares", "extensions", "spidermiddlewares")
_names = [each.name for each in pkgutil.walk_packages(newscrawler.__path__, "newscrawler.")]
for _part in _SCRAPY_PARTS:
    _found = pkgutil.iter_modules([f"{scrapy.__path__[0]}/{_part}"], f"scrapy.{_part}.")
    _names += [each.name for each in _found]
# pytest, since multiprocessing runs the main script's imports again in each child.
for _name in [*_names, "sqlalchemy.dialects.mysql.mysqldb", "MySQLdb", "pytest"]:
    with suppress(ImportError):  # of an extra that is not installed
        importlib.import_module(_name)

# Patterns, word lists and SQL statements are built at their first use.
with tempfile.TemporaryDirectory() as _folder, closing(Blog(2)) as _site:
    WarmRunner(_folder).seeds(_site).attempt()
gc.freeze()
gc.enable()
