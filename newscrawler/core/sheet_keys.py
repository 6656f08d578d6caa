"""Which addresses are one style sheet."""

import re
from functools import lru_cache

_VERSION = re.compile(
    r"(?:v|ver|version|rev|build|hash|t|ts|time|timestamp|cb|cache\w*|nocache|r|rand\w*|_)=.*"
    r"|[\da-f.]+",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def sheet_key(url: str) -> str:
    """Without the scheme, and without what is added to get past caches."""
    path, _, query = url.split("://", 1)[-1].partition("?")
    # A program that serves sheets is told by the query which one is meant.
    parts = [] if path.endswith(".css") else query.split("&")
    kept = "&".join(part for part in parts if not _VERSION.fullmatch(part))
    return f"{path}?{kept}" if kept else path
