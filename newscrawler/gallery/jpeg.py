"""Spare the decoder the part of a JPEG file in which it can find no fault."""

import re

_START, _END, _SCAN = b"\xff\xd8", b"\xff\xd9", b"\xff\xda"
# Frames, tables, scans, applications' data and comments. Each is followed by its length.
_SEGMENT = re.compile(rb"\xff[\xc0-\xc2\xc4\xda\xdb\xdd\xe0-\xef\xfe](?!\0[\0\1])")
# Within a scan, these pairs are an escaped 0xFF and the restart markers.
_AFTER_SCAN = re.compile(rb"\xff[^\0\xd0-\xd7]")


def without_scan_data(content: bytes) -> bytes:
    """A well-formed JPEG without its coded pixels, and anything else as it is.

    libjpeg takes any bits for pixels, and spends most of its time on them. It refuses a file only
    for its markers and tables, or for ending early.
    """
    if not content.startswith(_START):
        return content
    kept, at = bytearray(_START), len(_START)
    while _SEGMENT.match(content, at):
        start, at = at, at + 2 + int.from_bytes(content[at + 2 : at + 4])
        kept += content[start:at]
        if content.startswith(_SCAN, start):
            if not (marker := _AFTER_SCAN.search(content, at)):
                return content
            at = marker.start()
    return bytes(kept + _END) if len(kept) < at and content.startswith(_END, at) else content
