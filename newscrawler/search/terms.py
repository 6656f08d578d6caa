"""Turn text into the terms that the database indexes. This runs in a crawl's workers too.

Unspaced text becomes overlapping pairs: 新华社 is 新华, 华社 and 社. Every character starts one
term, so any stretch of it is a phrase or a prefix, and no dictionary can cut a name in two.
"""

import re
from collections.abc import Sequence
from operator import add
from typing import NamedTuple

from newscrawler.core.utils import md5
from newscrawler.search.folding import UNSPACED, fold

# In characters. A longer article is read through by each search, in place of being indexed.
LONGEST_INDEXED = 500_000

# MySQL ignores a term of more than 84 characters.
_LONGEST_TERM = 80
_RUN = re.compile(f"([{UNSPACED}]+)")


class Text(NamedTuple):
    article_id: int
    title: str | None
    body: str


class Document(NamedTuple):
    """An article's terms, with a space on both sides of each."""

    article_id: int
    title: str
    body: str


def is_unspaced(word: str) -> bool:
    return _RUN.match(word) is not None


def words(folded: str) -> list[str]:
    """Words, and whole runs of unspaced text."""
    return " ".join(_RUN.split(folded)).split()


def terms(folded: str) -> list[str]:
    if folded.isascii():
        return folded.split()
    found: list[str] = []
    for place, part in enumerate(_RUN.split(folded)):
        found += [*map(add, part, part[1:]), part[-1]] if place % 2 else part.split()
    return found


def for_mysql(term: str) -> str:
    """A spelling that no stock server drops as too short, too long or a stop word, or splits."""
    spelling = f"zz{term}" if term.isascii() else f"u{term.encode('utf-16-be').hex()}"
    if len(spelling) > _LONGEST_TERM:
        return f"h{md5(spelling)}"
    return spelling


def documents(texts: Sequence[Text], dialect: str) -> list[Document]:
    """Leaves out the texts that are too long."""

    def spelt(text: str) -> str:
        found = terms(fold(text))
        return f" {' '.join(map(for_mysql, found) if dialect == 'mysql' else found)} "

    return [
        Document(article_id, spelt(title or ""), spelt(body))
        for article_id, title, body in texts
        if len(title or "") + len(body) <= LONGEST_INDEXED
    ]
