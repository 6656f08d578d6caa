"""Match one article against many queries in memory, with the results that a search gives."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from functools import cached_property, lru_cache
from itertools import chain, filterfalse, groupby
from operator import add
from typing import Generic, TypeVar

from newscrawler.search.conditions import (
    Forms,
    Leaf,
    Mark,
    Phrase,
    clauses,
    condition,
    is_among,
    is_met,
    leaves,
)
from newscrawler.search.folding import fold
from newscrawler.search.grammar import Query, parse
from newscrawler.search.stems import ascii_stems, stem_language
from newscrawler.search.terms import Terms, Text
from newscrawler.search.words import cached_chunk, closed_up, is_unspaced, runs_apart

Key = TypeVar("Key", bound=Hashable)

_PREFIX, _FORMS = "*", "~"
# About 10 MB.
_MOST_MET = 100_000
_NONE: frozenset[str] = frozenset()
_IS_ASCII_WORD = re.compile("[a-z]+").fullmatch
# A word or a number that is one term, and has no other spelling.
_IS_PLAIN = re.compile("(?:[a-z]+|[0-9]+)[.,]?").fullmatch


class Matcher(Generic[Key]):
    """`Matcher({"rivals": queries.parse("a OR b")}).matches(Text(title, body))`. It pickles.

    A *clue* is a term, a prefix or a word's forms that some query asks about. Only the queries
    whose clues an article has are tried, so many cost little more than one.
    """

    def __init__(self, queries: Mapping[Key, Query]) -> None:
        self._keys = list(queries)
        self._conditions = [condition(query, None) for query in queries.values()]
        self._clues = {leaf: _clues_of(leaf) for each in self._conditions for leaf in leaves(each)}
        # For each query, the sets of clues of which an article must have one each.
        self._needs = [
            [frozenset(chain(*map(_clues_of, clause))) for clause in clauses(each)]
            for each in self._conditions
        ]
        self._always = [number for number, needs in enumerate(self._needs) if not needs]
        self._needing: dict[str, list[int]] = defaultdict(list)
        for number, needs in enumerate(self._needs):
            for clue in needs[0] if needs else ():
                self._needing[clue].append(number)
        self._asked = _Asked(self._clues)
        self._finders: dict[str, _Finder] = {}

    def matches(self, text: Text) -> list[Key]:
        """In the order in which the queries were given."""
        if not self._keys:
            return []
        article = _Article(text, self._finder(stem_language(text.language)), self._clues)
        clues = article.clues
        likely = set(self._always).union(*filter(None, map(self._needing.get, clues)))
        return [
            self._keys[number]
            for number in sorted(likely)
            if not any(map(clues.isdisjoint, self._needs[number]))
            and is_met(self._conditions[number], article.has)
        ]

    def leaves_in(self, text: Text) -> set[Leaf]:
        """For an article that comes in parts: those of all its parts go to `matches_by`."""
        article = _Article(text, self._finder(stem_language(text.language)), self._clues)
        return set(filter(article.has, self._clues))

    def matches_by(self, found: Set[Leaf]) -> list[Key]:
        pairs = zip(self._keys, self._conditions, strict=True)
        return [key for key, each in pairs if is_met(each, found.__contains__)]

    def _finder(self, language: str) -> "_Finder":
        if sum(map(len, self._finders.values())) > _MOST_MET:
            self._finders.clear()
        if language not in self._finders:
            self._finders[language] = _Finder(self._asked, language)
        return self._finders[language]


def _clues_of(leaf: Phrase | Mark) -> frozenset[str]:
    if isinstance(leaf, Mark):
        return frozenset([_FORMS + leaf.name])
    *others, last = leaf.terms
    return frozenset([*others, last + _PREFIX * (leaf.is_prefix and not is_unspaced(last))])


def _chunks(*texts: str | None) -> list[str]:
    return closed_up(fold("\n".join(filter(None, texts)))).split()


class _Asked:
    """The clues, arranged as far as that is the same for all languages."""

    def __init__(self, clues: Mapping[Phrase | Mark, frozenset[str]]) -> None:
        self.all = set().union(*clues.values())
        self.lone_characters = [each for each in self.all if len(each) == 1 and is_unspaced(each)]
        prefixes = [each[:-1] for each in self.all if each.endswith(_PREFIX)]
        self.prefix_lengths = set(map(len, prefixes))
        self.shortest = min(self.prefix_lengths, default=0)
        self.starts = {each[: self.shortest] for each in prefixes}
        forms = [leaf for leaf in clues if isinstance(leaf, Forms)]
        self._plain = [f.name for f in forms if not f.only_in and _IS_ASCII_WORD(f.name)]
        self._others = [f for f in forms if f.only_in or not _IS_ASCII_WORD(f.name)]

    def by_stem(self, language: str) -> dict[str, list[str]]:
        plain = zip(ascii_stems(self._plain, language), self._plain, strict=True)
        others = ((stem, leaf.name) for leaf in self._others for stem in leaf.stems(language))
        found = defaultdict(list)
        for stem, name in chain(plain, others):
            found[stem].append(_FORMS + name)
        return found


class _Finder:
    """Finds the clues in the texts of one language. It reads each chunk only when it is new."""

    def __init__(self, asked: _Asked, language: str) -> None:
        self._asked, self._language, self._by_stem = asked, language, asked.by_stem(language)
        # The chunks met: plain words with no clue, as most are, and the clues of the others.
        self._idle: set[str] = set()
        self._by_chunk: dict[str, Set[str]] = {}

    def __len__(self) -> int:
        return len(self._idle) + len(self._by_chunk)

    def clues_in(self, all_chunks: Iterable[str]) -> set[str]:
        chunks = set(filterfalse(self._idle.__contains__, all_chunks))
        found: set[str] = set()
        if unmet := chunks.difference(self._by_chunk):
            runs, rest = runs_apart(" ".join(unmet))
            chars = list(runs)
            found = self._asked.all.intersection(map(add, chars, chars[1:]))
            found.update(filter(runs.__contains__, self._asked.lone_characters))
            chunks.update(rest)
            self._meet_all(set(rest).difference(self._by_chunk) - self._idle)
        return found.union(*filter(None, map(self._by_chunk.get, chunks)))

    def outline(self, chunks: Sequence[str]) -> str:
        """It has the same phrases of clues, and is quick to read: one idle word stands for many."""
        runs = groupby(chunks, self._idle.__contains__)
        return "\n".join([next(run) if is_idle else "\n".join(run) for is_idle, run in runs])

    def _meet_all(self, chunks: set[str]) -> None:
        plain = list(filter(_IS_PLAIN, chunks))
        words = [each.rstrip(".,") for each in plain]
        by_stem, asked = self._by_stem, self._asked
        self._idle.update(
            chunk
            for chunk, word, stem in zip(
                plain, words, ascii_stems(words, self._language), strict=True
            )
            if not (stem in by_stem or word in asked.all or word[: asked.shortest] in asked.starts)
        )
        for chunk in chunks - self._idle:
            self._meet(chunk)

    def _meet(self, text: str) -> None:
        written, spelt_out, joined, stems, _ = cached_chunk(text, self._language)
        asked, terms = self._asked, f"{written} {spelt_out} {joined}".split()
        starting = [term for term in terms if term[: asked.shortest] in asked.starts]
        terms += [term[:length] + _PREFIX for term in starting for length in asked.prefix_lengths]
        found = asked.all.intersection(terms).union(*filter(None, map(self._by_stem.get, stems)))
        self._by_chunk[text] = found or _NONE


class _Article:
    """Most of the work of `Terms` is on the body, and is needed only for the order of its words."""

    def __init__(
        self, text: Text, finder: _Finder, clues_of: Mapping[Phrase | Mark, frozenset[str]]
    ) -> None:
        self._text, self._finder, self._clues_of = text, finder, clues_of
        self._bodies = list(map(_chunks, (text.body, *text.attachments)))
        self._in_body = finder.clues_in(chain(*self._bodies))
        self.clues = finder.clues_in(_chunks(text.title, text.source, *text.authors, *text.tags))
        self.clues |= self._in_body

    def has(self, leaf: Phrase | Mark) -> bool:
        if not (clues := self._clues_of[leaf]) <= self.clues:
            return False
        if getattr(leaf, "field", "") or not clues <= self._in_body:
            return is_among(self._without_body, leaf)
        return isinstance(leaf, Mark) or len(leaf.terms) == 1 or is_among(self._whole, leaf)

    @cached_property
    def _without_body(self) -> Terms:
        return Terms(self._text._replace(body="", attachments=()))

    @cached_property
    def _whole(self) -> Terms:
        body, *files = map(self._finder.outline, self._bodies)
        return Terms(self._text._replace(body=body, attachments=files))


def match_each(queries: tuple[str, ...], texts: Sequence[Text | set[Leaf]]) -> list[list[int]]:
    """For each text, the numbers of the queries that it matches. An empty query matches all.

    For a worker process, which reads the queries once for all the calls that bring the same.
    """
    matcher, always = _matcher_of(queries), [n for n, query in enumerate(queries) if not query]
    return [
        (matcher.matches(text) if isinstance(text, Text) else matcher.matches_by(text)) + always
        for text in texts
    ]


def leaves_in(queries: tuple[str, ...], text: Text) -> set[Leaf]:
    return _matcher_of(queries).leaves_in(text)


@lru_cache(maxsize=1)
def _matcher_of(queries: tuple[str, ...]) -> Matcher[int]:
    return Matcher({number: parse(query) for number, query in enumerate(queries) if query})
