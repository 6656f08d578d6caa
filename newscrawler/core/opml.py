"""A feed reader's subscriptions, as it exports them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# After any declaration, comments and doctype.
_START = re.compile(r"(?>(?:[\s\ufeff]++|<!--.*?-->|<[?!][^>]*>)*)<opml\b", re.I | re.S)
_FEED_SCHEME = re.compile(r"^feed:(?:(?=https?://)|(//))", re.I)


class Subscription(NamedTuple):
    line: int
    url: str
    title: str | None
    # It names another OPML file.
    is_inclusion: bool


def is_opml(text: str) -> bool:
    return bool(_START.match(text, 0, 2**13))


def subscriptions(text: str) -> Iterator[Subscription]:
    """In every folder. Raises ValueError for a file that lacks its end."""
    # Not an XML parser: exports often have a bare & in an address, and `xmlurl` for `xmlUrl`.
    from turbohtml import TokenType, tokenize

    for token in tokenize(re.sub(r"(?i)<title\s*/>", "", text)):
        if token.type == TokenType.END_TAG and token.tag == "opml":
            return
        if token.type != TokenType.START_TAG or token.tag != "outline":
            continue
        given = {name: (value or "").strip() for name, value in token.attrs or ()}
        url = given.get("xmlurl") or given.get("url") or given.get("htmlurl")
        if url and given.get("iscomment") != "true":
            url = _FEED_SCHEME.sub(lambda found: "http://" if found[1] else "", url)
            title = given.get("text") or given.get("title")
            yield Subscription(token.line, url, title, given.get("type") == "include")
    raise ValueError("it is cut off before </opml>")
