"""From a response's bytes to its one parse."""

import turbohtml
from w3lib.encoding import html_to_unicode

from newscrawler.core.urls import absolute_url


def decode(body: bytes | str, url: str, content_type: str | None = None) -> str:
    """Decode as a browser does: the header's charset beats the page's, and gb2312 means GBK."""
    return body if isinstance(body, str) else html_to_unicode(content_type, body, url=url)[1]


def parse(body: bytes | str, url: str, content_type: str | None = None) -> turbohtml.Document:
    return turbohtml.parse(decode(body, url, content_type), positions=False)


def base_url(document: turbohtml.Document, url: str) -> str:
    """What the page's relative links are resolved against."""
    base = document.select_one("base[href]")
    return absolute_url(url, base.attr("href") if base else None) or url
