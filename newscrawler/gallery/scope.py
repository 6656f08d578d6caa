"""Which pages belong to a seed."""

import posixpath
import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote, urlsplit

from w3lib.url import safe_url_string

from newscrawler.core.urls import host_of

_PAGE_FILE = re.compile(r"/[^/]*\.(?:[sx]?html?|php\d?|aspx?|jspx?|cfm|cgi|do|action)$", re.I)


@dataclass(frozen=True)
class Scope:
    # Each is a host and a path that ends with a slash.
    roots: tuple[str, ...]

    @classmethod
    def of(cls, seed_url: str, landed_at: str | None = None) -> Self:
        """A seed that redirects takes in its new place too, unless that only leads upwards."""
        own, moved = _root(seed_url), _root(landed_at or seed_url)
        return cls((own,) if own.startswith(moved) else (own, moved))

    def __contains__(self, url: str) -> bool:
        return f"{_place(url)}/".startswith(self.roots)


def _root(url: str) -> str:
    """A seed that names a file, such as index.html, stands for its folder."""
    return _PAGE_FILE.sub("", _place(url)) + "/"


def _place(url: str) -> str:
    parts = urlsplit(url)
    host = host_of(url if parts.netloc.isascii() else safe_url_string(url))
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    path = posixpath.normpath("/" + unquote(parts.path).replace("\\", "/").lstrip("/"))
    return f"{host}{port}{path.rstrip('/')}"
