"""The dictionaries of the sites that the files have many pages of."""

import time
from collections import Counter
from collections.abc import Iterable
from uuid import uuid4

from sqlalchemy import Connection

from newscrawler.core.kept import DICTIONARY_BYTES, Dictionary, KeptPage
from newscrawler.core.sites import site_key
from newscrawler.core.utils import md5
from newscrawler.storage import pages

# In one batch. Common Crawl has a page or two of each site, which are not worth a look-up.
_MANY = 3


def dictionaries_for(connection: Connection, urls: list[str]) -> list[Dictionary | None]:
    keys = [_key(url) for url in urls]
    found = {key: pages.current_dictionary(connection, key) for key in _frequent(keys)}
    return [found.get(key) for key in keys]


def make_dictionaries(connection: Connection, believed: Iterable[KeptPage]) -> None:
    fit = [it for it in believed if not it.dictionary and len(it.packed) in DICTIONARY_BYTES]
    keys = [_key(page.url) for page in fit]
    for key in _frequent(keys):
        if not pages.current_dictionary(connection, key):
            made = Dictionary(uuid4().hex, time.time(), fit[keys.index(key)].packed)
            pages.add_dictionary(connection, key, made)


def _frequent(keys: list[str]) -> list[str]:
    return [key for key, count in Counter(keys).items() if count >= _MANY]


def _key(url: str) -> str:
    """Not the one that a crawl uses: the site may look quite different today."""
    return md5(f"captured {site_key(url)}")
