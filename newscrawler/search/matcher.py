"""Match one article against many queries in memory, with the results that a search gives."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

from newscrawler.search.conditions import ALWAYS, Mark, clauses, condition, holds
from newscrawler.search.grammar import Query, parse
from newscrawler.search.terms import Terms, Text

Key = TypeVar("Key", bound=Hashable)

# A prefix is looked up by so many characters at most.
_PREFIX_LENGTH = 4


class Matcher(Generic[Key]):
    """`Matcher({"rivals": queries.parse("a OR b")}).matches(Text(title, body))`. It pickles.

    Only the queries that need a term of the article are tried, so many cost little more than one.
    """

    def __init__(self, queries: Mapping[Key, Query]) -> None:
        self._keys, self._queries = list(queries), list(queries.values())
        self._by_language: dict[str, _Lookup] = {}

    def matches(self, text: Text) -> list[Key]:
        """In the order in which the queries were given."""
        if not self._queries:
            return []
        terms = Terms(text)
        if terms.language not in self._by_language:
            self._by_language[terms.language] = _Lookup(self._queries, terms.language)
        return [self._keys[number] for number in self._by_language[terms.language].matches(terms)]


class _Lookup:
    def __init__(self, queries: list[Query], language: str) -> None:
        self._conditions = [condition(query, [language]) for query in queries]
        self._needing: dict[str, list[int]] = defaultdict(list)
        self._prefix_lengths = set()
        for number, each in enumerate(self._conditions):
            for leaf in next(iter(clauses(each)), frozenset([ALWAYS])):
                term = leaf.name if isinstance(leaf, Mark) else leaf.terms[0]
                if not isinstance(leaf, Mark) and leaf.is_prefix:
                    term = term[:_PREFIX_LENGTH]
                    self._prefix_lengths.add(len(term))
                self._needing[term].append(number)

    def matches(self, terms: Terms) -> list[int]:
        own = set("".join(terms.fields.values()).split())
        prefixes = ({term[:length] for term in own} for length in self._prefix_lengths)
        needed = self._needing.keys()
        candidates = {
            number
            for present in (own, terms.stems, *prefixes)
            for term in needed & present
            for number in self._needing[term]
        }
        return [number for number in sorted(candidates) if holds(self._conditions[number], terms)]


def match_each(queries: tuple[str, ...], texts: Sequence[Text]) -> list[list[int]]:
    """For each text, the numbers of the queries that it matches. An empty query matches all.

    For a worker process, which reads the queries once for all the calls that bring the same.
    """
    matcher, always = _matcher_of(queries), [n for n, query in enumerate(queries) if not query]
    return [matcher.matches(text) + always for text in texts]


@lru_cache(maxsize=1)
def _matcher_of(queries: tuple[str, ...]) -> Matcher[int]:
    return Matcher({number: parse(query) for number, query in enumerate(queries) if query})
