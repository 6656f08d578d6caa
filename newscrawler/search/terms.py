"""Turn an article into the terms that are indexed and matched. Workers run this too."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import chain, compress
from operator import iadd
from typing import NamedTuple

from newscrawler.search.folding import Translation, fold
from newscrawler.search.stems import stem_language
from newscrawler.search.words import BREAK, Chunks, is_unspaced, read_text

# In characters. Files that take an article past it are indexed in parts, and a longer body is read
# through by each search.
LONGEST_INDEXED = 500_000

FIELDS = ("title", "body", "author", "source", "tag")
# Where a query that names no field looks.
ANYWHERE = ""
_PLAIN_FIELDS = ("title", "body", "author")
# Names have no word forms.
STEMMED = (ANYWHERE, "title", "tag")
# A word that the body has so many times gets a mark, by which results are ranked.
MENTIONS = (5, 2)
# The mark of every article.
ANY_ARTICLE = ":"

# MySQL reads the whole list of articles for each term. So each block of ids has its own terms.
MYSQL_BLOCK = 32_768
# It also reads the row of each match. So each article has a term for its slice of the block.
MYSQL_SLICE = 2048
# MySQL ignores a term of more than 84 characters.
MYSQL_LONGEST = 70
# Another spelling is indexed with so many words on each side, for phrases.
_CONTEXT = 6


class Text(NamedTuple):
    """What a search reads of an article."""

    title: str | None
    body: str
    authors: Sequence[str] = ()
    source: str | None = None
    tags: Sequence[str] = ()
    language: str | None = None
    # The texts of its attached files.
    attachments: Sequence[str] = ()
    # In their place, where they are too long to hold at once: their ids in `attachment_texts`.
    parts: Sequence[int] = ()

    @property
    def size(self) -> int:
        lists = chain(self.authors, self.tags, self.attachments)
        return sum(map(len, (self.title or "", self.body, self.source or "", *lists)))


def fields_of(field: str) -> Sequence[str]:
    return (field,) if field else _PLAIN_FIELDS


def tagged(field: str, term: str) -> str:
    """No term of a text begins with a colon, so these are never taken for one."""
    return f":{field}:{term}" if field else term


def all_tagged(field: str, terms: Iterable[str]) -> Iterator[str]:
    return map(tagged(field, "").__add__, terms)


class Terms:
    """An article's terms in their order, and its marks, which have none."""

    def __init__(self, text: Text) -> None:
        self.language = stem_language(text.language)
        values: tuple[Sequence[str | None], ...] = (
            [text.title],
            [text.body, *text.attachments],
            text.authors,
            [text.source],
            text.tags,
        )
        self._texts = {
            field: [read_text(fold(each), self.language) for each in texts if each]
            for field, texts in zip(FIELDS, values, strict=True)
        }
        # With a space on both sides of each term.
        self.fields = {
            field: f" {f' {BREAK} '.join(chain.from_iterable(map(_passages, texts)))} "
            for field, texts in self._texts.items()
        }

    def _stems_in(self, field: str) -> set[str]:
        return set(chain.from_iterable(chain.from_iterable(t.stems for t in self._texts[field])))

    @cached_property
    def stems(self) -> set[str]:
        title, body, tags = map(self._stems_in, ("title", "body", "tag"))
        body.update(title, [ANY_ARTICLE], all_tagged("title", title), all_tagged("tag", tags))
        return body

    @cached_property
    def mentions(self) -> set[str]:
        chunks = chain.from_iterable(text.mentions for text in self._texts["body"])
        counts = Counter(reduce(iadd, chunks, list[str]()))
        found: set[str] = set()
        terms: Iterable[str] = counts
        for least in sorted(MENTIONS):
            terms = [term for term in terms if counts[term] >= least]
            found.update(all_tagged(str(least), terms))
        return found


def _passages(text: Chunks) -> Iterator[str]:
    """The text as written, and then once more the parts that have another spelling."""
    if text.terms:
        yield " ".join(text.terms)
    for others in filter(any, (text.spelt_out, text.joined)):
        spans: list[list[int]] = []
        respelt = list(text.terms)
        for place in compress(range(len(others)), others):
            respelt[place] = others[place]
            if spans and place - _CONTEXT <= spans[-1][1]:
                spans[-1][1] = place + _CONTEXT + 1
            else:
                spans.append([max(0, place - _CONTEXT), place + _CONTEXT + 1])
        yield from (" ".join(respelt[start:end]) for start, end in spans)


class Document(NamedTuple):
    """An article as the index takes it."""

    article_id: int
    language: str
    # The terms of each of FIELDS, and then the marks.
    columns: tuple[str, ...]
    # What MySQL's own index reads: each term and mark once.
    lookup: str


def _escaped(char: str) -> str:
    if char == " ":
        return char
    return f"_{ord(char):04x}" if char <= "\uffff" else f"_z{ord(char):06x}"


_ESCAPES = Translation(_escaped)
_TO_ESCAPE = re.compile("[^a-z0-9: ][^a-z0-9:]*")


def for_mysql(terms: str) -> str:
    """A spelling that no stock server splits. With `in_block`, none takes it for a stop word."""
    return _TO_ESCAPE.sub(lambda run: run[0].translate(_ESCAPES), terms).replace(":", "_y")


def in_block(spellings: Iterable[str], block: int) -> str:
    """The block comes first, so that a prefix too is looked for in one block alone."""
    start = f" zz{block}_"
    return start + start.join([each[:MYSQL_LONGEST] for each in spellings])


def slice_term(number: int) -> str:
    """`for_mysql` spells nothing so."""
    return f"_s{number}"


def _lookup(article_id: int, terms: Terms, marks: str) -> str:
    found = set(marks.split())
    for field, text in terms.fields.items():
        own = set(text.split())
        # A lone character as a prefix would bring in the lists of hundreds of pairs.
        own.update([term[0] for term in own if len(term) == 2 and is_unspaced(term)])
        if field in _PLAIN_FIELDS:
            found |= own
        if field != "body":
            found.update(all_tagged(field, own))
    spellings = [*for_mysql(" ".join(found)).split(), slice_term(article_id // MYSQL_SLICE)]
    return in_block(spellings, article_id // MYSQL_BLOCK)


def documents(texts: dict[int, Text], dialect: str) -> list[Document]:
    """Leaves out the texts that are too long."""
    made = []
    for article_id, text in texts.items():
        if text.size <= LONGEST_INDEXED:
            terms = Terms(text)
            marks = f" {' '.join(chain(terms.stems, terms.mentions))} "
            lookup = _lookup(article_id, terms, marks) if dialect == "mysql" else ""
            columns = (*terms.fields.values(), marks)
            made.append(Document(article_id, terms.language, columns, lookup))
    return made
