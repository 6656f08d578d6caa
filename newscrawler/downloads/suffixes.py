"""The list of public suffixes, loaded at the first cookie: its library imports all of requests."""

from collections.abc import Callable
from functools import cache
from typing import Any


def domain_splitter(**options: Any) -> Callable[[str], Any]:
    """Takes the options of `TLDExtract`, and is called as one is."""

    @cache
    def splitter() -> Callable[[str], Any]:
        from tldextract import TLDExtract

        return TLDExtract(**options)

    return lambda domain: splitter()(domain)
