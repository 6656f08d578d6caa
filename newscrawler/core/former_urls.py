"""The addresses that release 0.1.0 made of a link, where it did not resolve it as browsers do."""

import re
from contextlib import suppress
from urllib.parse import quote, unquote_to_bytes, urlsplit, urlunsplit

from newscrawler.core.urls import url_id

_ESCAPED_TEXT = re.compile(r"%[89a-f][\da-f](?:%[\da-f]{2}|[@-~\d])*", re.IGNORECASE)
_LEGACY_ENCODINGS = (
    "gb18030",
    "big5hkscs",
    "cp932",
    "euc_jp",
    "cp949",
    "cp1250",
    "cp1251",
    "cp1252",
)


def former_ids(url: str) -> list[str]:
    """Under which this story may be stored. Its text has to say whether it is."""
    parts = urlsplit(url)
    # It wrote a path with no empty segment, and a query in UTF-8 whatever the page's encoding.
    paths, queries = {parts.path, re.sub("//+", "/", parts.path)}, {parts.query}
    if _ESCAPED_TEXT.search(parts.query):
        for encoding in _LEGACY_ENCODINGS:
            with suppress(UnicodeError):
                queries.add(_in_utf8(parts.query, encoding))
    spellings = (parts._replace(path=path, query=query) for path in paths for query in queries)
    return [url_id(urlunsplit(each)) for each in spellings if each != parts]


def _in_utf8(query: str, encoding: str) -> str:
    return _ESCAPED_TEXT.sub(lambda run: quote(unquote_to_bytes(run[0]).decode(encoding)), query)
