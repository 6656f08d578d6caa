"""From a response's bytes to its one parse."""

import turbohtml
from w3lib.encoding import html_to_unicode


def decode(body: bytes | str, url: str, content_type: str | None = None) -> str:
    """Decode as a browser does: the header's charset beats the page's, and gb2312 means GBK."""
    return body if isinstance(body, str) else html_to_unicode(content_type, body, url=url)[1]


def parse(body: bytes | str, url: str, content_type: str | None = None) -> turbohtml.Document:
    return turbohtml.parse(decode(body, url, content_type), positions=False)
