"""Take from a server what a browser takes, where Twisted would drop the connection."""

import re
from contextlib import suppress
from typing import Any

from twisted.web.http_headers import InvalidHeaderName

from newscrawler.downloads import compat

# Chromium's limit for a response's head. Twisted's for a line is 16 kB.
LONGEST_HEADER = 256 * 1024
_WHOLE_RANGE = re.compile(rb"bytes[ =]\s*0-(\d{1,18})/(\d{1,18})\s*", re.IGNORECASE)

_parser = compat.response_parser()
_take_header, _end_head = _parser.headerReceived, _parser.allHeadersReceived


def read_responses_leniently() -> None:
    _parser.MAX_LENGTH = LONGEST_HEADER
    _parser.headerReceived = _header_received
    _parser.allHeadersReceived = _all_headers_received


def _header_received(parser: Any, name: bytes, value: bytes) -> None:
    # One with a space inside its name can mean nothing to us.
    with suppress(InvalidHeaderName):
        _take_header(parser, name.rstrip(), value)


def _all_headers_received(parser: Any) -> None:
    """Some caches answer a plain request with 206 and the whole page."""
    if parser.response.code == 206 and not parser.request.headers.hasHeader(b"Range"):
        ranges = parser.headers.getRawHeaders(b"Content-Range")
        found = _WHOLE_RANGE.fullmatch(ranges[0]) if ranges else None
        if not ranges or (found and int(found[1]) + 1 >= int(found[2])):
            parser.response.code = 200
    _end_head(parser)
