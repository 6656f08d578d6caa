"""From a response's bytes to its one parse."""

import turbohtml
from w3lib.encoding import html_to_unicode

from newscrawler.core.query_encoding import with_encoded_queries
from newscrawler.core.urls import absolute_url


def decode(body: bytes | str, url: str, content_type: str | None = None) -> str:
    """Decode as a browser does: the header's charset beats the page's, and gb2312 means GBK."""
    if isinstance(body, str):
        return body
    encoding, text = html_to_unicode(content_type, body, url=url)
    return with_encoded_queries(text, encoding)


def parse(body: bytes | str, url: str, content_type: str | None = None) -> turbohtml.Document:
    return turbohtml.parse(decode(body, url, content_type), positions=False)


def base_url(document: turbohtml.Document, url: str) -> str:
    """What the page's relative links are resolved against."""
    base = document.select_one("base[href]")
    return absolute_url(url, base.attr("href") if base else None) or url
