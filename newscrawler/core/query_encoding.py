"""A browser sends a link's query in the encoding of its page, such as GBK, and not in UTF-8."""

import html
import re
from functools import partial
from urllib.parse import quote

_FOREIGN = re.compile(r"[^\0-\x7f]+|&(?:#\d{3,7}|#[xX][\da-fA-F]{2,6}|[a-zA-Z]{2,8});")
# From the "=" of href, src or action, in markup or in a script. Starting at a fixed character
# keeps the search quick.
_LINK_WITH_QUERY = re.compile(
    r"""(=(?i:(?<=href=)|(?<=src=)|(?<=action=)|(?<=href[ ]=)|(?<=src[ ]=))[ ]*+
        (?: (["'])[^"'<>?\#]*+ | [^\s"'<>?\#=]*+ ) \?)
    ((?>(?: [^\s"'<>\#&]++ | &\#? | (?(2) (?!\2)[^<>\#\n] | (?!)) )+))""",
    re.VERBOSE,
)


def with_encoded_queries(markup: str, encoding: str) -> str:
    """The page with its links' queries in percent escapes, while the encoding is still known."""
    if encoding.startswith("utf"):
        return markup
    return _LINK_WITH_QUERY.sub(lambda link: link[1] + _encoded(link[3], encoding), markup)


def with_encoded_query(link: str, encoding: str) -> str:
    start, mark, query = link.partition("?")
    return link if encoding.startswith("utf") else start + mark + _encoded(query, encoding)


def _encoded(query: str, encoding: str) -> str:
    # White space at the end is no part of a link.
    kept = query.rstrip()
    return _FOREIGN.sub(partial(_escaped, encoding), kept) + query[len(kept) :]


def _escaped(encoding: str, found: re.Match[str]) -> str:
    text = html.unescape(found[0])
    if text.isascii() or text.endswith(";"):  # &amp;, or what only begins like a reference
        return found[0]
    return quote(text, safe="", encoding=encoding, errors="xmlcharrefreplace")
