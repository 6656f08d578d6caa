"""Which hosts are one site, for telling its own links from those that lead away."""

import re
from urllib.parse import urlsplit

from newscrawler.core.urls import ascii_host, host_of
from newscrawler.core.utils import md5

_SECOND_LEVELS = {"ac", "co", "com", "edu", "go", "gob", "gov", "lg", "ne", "net", "or", "org"}
_EDITION = re.compile(r"^(?:m|mobile|wap|amp|3g)\.")


def site_of(host: str) -> str:
    """The name that sibling subdomains share."""
    labels = host.split(".")
    if labels[-1].isdigit():
        return host
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
    return ".".join(labels[-3 if under_country else -2 :])


def site_of_url(url: str) -> str:
    return site_of(ascii_host(host_of(url)))


def is_same_site(url: str, other: str) -> bool:
    return site_of_url(url) == site_of_url(other)


def main_host(url: str) -> str:
    """The same for a site's mobile and AMP hosts."""
    return _EDITION.sub("", host_of(url))


def site_key(url: str) -> str:
    """What is learnt of a site is kept under this."""
    return md5(f"{main_host(url)}:{urlsplit(url).port or ''}")
