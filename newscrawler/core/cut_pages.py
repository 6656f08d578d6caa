"""Whether a page came whole."""

import re
import zlib
from enum import Enum

from newscrawler.core.edits import SENTENCE_END

_END = re.compile(rb"</(?:\w+:)?(?:html|body|rss|rdf|feed|urlset|sitemapindex)\s*>", re.IGNORECASE)
# Counters and comments often follow a page's end.
_TAIL_BYTES = 16_384
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf|\s)*<")
_XML_LIST = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<[?!][^<>]*>)*<(?:rss|rdf:RDF|feed|urlset|sitemapindex)\b[^<>]*(?<!/)>"
)
_CLOSED = re.compile(rb"(?:</\w+\s*>|-->)\s*$")
_AFTER_A_LINE = re.compile(rb"</(?:p|li|tr|td|h\d|span|strong|b|a)\s*>\s*$", re.IGNORECASE)
_IN_A_TAG = re.compile(rb"<(?:/?[a-zA-Z][^<>]*|/)?$")
_FOOTER = re.compile(rb"</footer>|<div [^<>]{0,200}footer", re.IGNORECASE)
_BLOCK = re.compile(rb"<(/?)(?:div|main|section|article|[uod]l|table|footer)[\s>]", re.IGNORECASE)
_FRAME = re.compile(rb"<(/?body|/html)\b", re.IGNORECASE)
_HEAD = re.compile(rb"<!doctype html.{0,2000}?<title\b", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(rb"<[^<>]*>")
_UNSTEADY = re.compile(rb"[\d\s]+")
_A_FOOTER_LINE = 12


class Cut(Enum):
    """How a story's page ends."""

    NONE = "whole"
    # As on a site that never closes its HTML.
    POSSIBLE = "it lacks its end"
    SURE = "it breaks off"


def lacks_its_end(markup: bytes) -> bool:
    return not _END.search(markup[-_TAIL_BYTES:])


def stops_after_a_line(body: bytes) -> bool:
    """With nothing of its frame closed. A proxy gives such a page a length too."""
    is_open = _AFTER_A_LINE.search(body[-100:]) and not _FOOTER.search(body[-_TAIL_BYTES:])
    return bool(is_open) and {tag.lower() for tag in _FRAME.findall(body)} == {b"body"}


def stops_in_its_body(body: bytes) -> bool:
    """Of a list: it lacks its end, and is not seen to have come to its foot."""
    is_open = lacks_its_end(body) and {tag.lower() for tag in _FRAME.findall(body)} == {b"body"}
    return is_open and not stops_after_its_footer(body)


def stops_after_its_footer(body: bytes) -> bool:
    """With no block left open, as the list's own would be after the footer of a row."""
    if not (_CLOSED.search(body[-100:]) and _FOOTER.search(body[-_TAIL_BYTES:])):
        return False
    slashes = _BLOCK.findall(body)
    return slashes.count(b"/") >= slashes.count(b"")


def _ends_in_another_page(body: bytes) -> bool:
    """A program that dies halfway may add its error page, whose end passes for the story's."""
    tail = body[-_TAIL_BYTES:]
    heads = [head.start() for head in _HEAD.finditer(tail)]
    if not heads or _FOOTER.search(tail):
        return False
    before, last = body[: heads[-1] - len(tail)], tail[heads[-1] :]
    frames = [[tag.lower() for tag in _FRAME.findall(part)] for part in (before, last)]
    return frames == [[b"body"], [b"body", b"/body", b"/html"]]


def breaks_off(body: bytes, text: str) -> bool:
    """In a tag, or in a sentence of the story's text. Even a site that writes no end does not."""
    tail = body[-500:].rstrip()
    return bool(_IN_A_TAG.search(tail)) or not (tail.endswith(b">") or SENTENCE_END.search(text))


def end_key(body: bytes) -> str:
    """Of a page's last line of text and the markup after it. Empty if it ends in no such line."""
    tail = _UNSTEADY.sub(b"", body[-2000:])
    lines = [line for line in _TAG.split(tail)[1:] if len(line) >= _A_FOOTER_LINE]
    return f"{zlib.crc32(tail[tail.rindex(lines[-1]) :]):x}" if lines else ""


def is_cut_off(body: bytes, *, has_length: bool) -> bool:
    """Its markup lacks its end, and it came with no length or breaks off. Some sites write none."""
    if not _MARKUP.match(body):
        return False
    if _ends_in_another_page(body):
        return True
    if not has_length or _XML_LIST.match(body[:4000]):
        return lacks_its_end(body)
    # The transfer was whole, but a script may have died, or a proxy passed on what it had.
    # What is lost after the footer comes after the story.
    if _CLOSED.search(body[-100:]) or _FOOTER.search(body[-_TAIL_BYTES:]):
        return False
    return {tag.lower() for tag in _FRAME.findall(body)} == {b"body"}
