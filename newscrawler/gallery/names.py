"""A saved page's file name, which is safe on Linux, macOS and Windows whatever its URL."""

import re
import unicodedata
from urllib.parse import unquote, urlsplit

from newscrawler.core.urls import host_of, url_id

# Windows keeps these for devices, whatever follows the dot.
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")
# Windows also ends a whole path at 260 characters.
_LONGEST_PART = 60


def page_file(url: str) -> str:
    """`host/words-id.html`. The words are for people; the id tells pages apart."""
    parts = urlsplit(url)
    host = _plain(host_of(url), r"[^\w.]+") or "host"
    path = re.sub(r"\.html?$", "", parts.path)
    words = _plain(unquote(f"{path} {parts.query}"), r"\W+") or "index"
    return f"{'_' if _DEVICE.match(host) else ''}{host}/{words}-{url_id(url)[:16]}.html"


def _plain(text: str, unwanted: str) -> str:
    text = re.sub(unwanted, "-", unicodedata.normalize("NFKC", text).lower()).strip(".-")
    return text.encode()[:_LONGEST_PART].decode(errors="ignore").rstrip(".-")
