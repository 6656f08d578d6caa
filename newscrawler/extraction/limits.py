"""The largest page that is read. Real pages stay far below: few have 10,000 tags."""

from turbohtml import Document

from newscrawler.core.markup import decode, parse
from newscrawler.errors import Refused

MOST_TAGS = 100_000
# The parser adds elements of its own, to repair misnested markup.
MOST_ELEMENTS = 100_000
LONGEST_BODY = 2_000_000
# A page of up to this many characters is quickly parsed, whatever it holds.
_UNCOUNTED = 1_500_000


def is_binary(html: bytes | str) -> bool:
    if isinstance(html, str):
        return False
    # UTF-16 is the one kind of text that is full of zero bytes.
    has_zeros = html.count(0, 0, 1024) > 2 and not html.startswith((b"\xff\xfe", b"\xfe\xff"))
    return has_zeros or html.startswith(b"%PDF-")


def parse_within_limits(html: bytes | str, url: str, content_type: str | None = None) -> Document:
    """Depth needs no limit here: like a browser, the parser nests no deeper than 512."""
    text = decode(html, url, content_type)
    if len(text) > _UNCOUNTED and text.count("<") > MOST_TAGS:
        raise Refused(f"more than {MOST_TAGS:,} tags")
    document = parse(text, url)
    if document.xpath(f"count(//*) > {MOST_ELEMENTS}"):
        raise Refused(f"more than {MOST_ELEMENTS:,} elements")
    return document


def check_text_length(length: int) -> None:
    if length > LONGEST_BODY:
        raise Refused(f"more than {LONGEST_BODY:,} characters of text")
