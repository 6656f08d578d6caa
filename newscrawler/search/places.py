"""Where in a folded text the parts of a condition stand."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, islice

from newscrawler.search.conditions import Mark, Phrase
from newscrawler.search.terms import tagged
from newscrawler.search.words import Chunk, cached_chunk, closed_up, is_unspaced, words

_MOST_PLACES = 1000
_CHUNK = re.compile(r"\S+")

Span = tuple[int, int]
_Placed = list[tuple[re.Match[str], Chunk]]


def places(
    folded: str, language: str, leaves: Sequence[Phrase | Mark], fields: Sequence[str]
) -> Iterator[tuple[int, int, Phrase | Mark]]:
    """The start and end of each match for the leaves that look in these fields."""
    read = ((each, cached_chunk(each[0], language)) for each in _CHUNK.finditer(closed_up(folded)))
    chunks = [(place, chunk) for place, chunk in read if chunk.terms]
    names = [leaf.name for leaf in leaves if isinstance(leaf, Mark)]
    stems = {name.removeprefix(tagged(field, "")) for name in names for field in fields}
    yield from islice(_stem_places(chunks, stems, language), _MOST_PLACES)
    phrases = [leaf for leaf in leaves if isinstance(leaf, Phrase) and leaf.field in fields]
    for spelling in {
        tuple(chunk.terms for _, chunk in chunks),
        tuple(chunk.spelt_out or chunk.terms for _, chunk in chunks),
        tuple(chunk.joined or chunk.terms for _, chunk in chunks),
    }:
        yield from _phrase_places(chunks, spelling, phrases)


def _stem_places(
    chunks: _Placed, stems: set[str], language: str
) -> Iterator[tuple[int, int, Mark]]:
    for place, chunk in chunks:
        for stem in stems.intersection(chunk.stems):
            found = list(words(place[0]))
            own = [word.span() for word in found if stem in cached_chunk(word[0], language).stems]
            for start, end in own or [(found[0].start(), found[-1].end())]:
                yield place.start() + start, place.start() + end, Mark(stem)


def _term_spans(chunk: str) -> list[Span]:
    spans = []
    for word in words(chunk):
        start, end = word.span()
        spans += [(n, min(n + 2, end)) for n in range(start, end)] if word[1] else [(start, end)]
    return spans


def _phrase_places(
    chunks: _Placed, spelling: Sequence[str], phrases: Sequence[Phrase]
) -> Iterator[tuple[int, int, Phrase]]:
    text = f" {' '.join(spelling)} "
    # Where in that text the space before each chunk is.
    starts = list(accumulate((len(terms) + 1 for terms in spelling), initial=0))
    spans_of = cache(_term_spans)

    def term_after(space: int) -> Span:
        number = bisect_right(starts, space) - 1
        place, chunk = chunks[number]
        spans, nth = spans_of(place[0]), text.count(" ", starts[number], space)
        # Another spelling has a term for each of those written, or else stands for them all.
        is_in_step = spelling[number].count(" ") == chunk.terms.count(" ")
        start, end = spans[nth] if is_in_step else (spans[0][0], spans[-1][1])
        return place.start() + start, place.start() + end

    for phrase in phrases:
        needle, space = phrase.needle, -1
        for _ in range(_MOST_PLACES):
            if (space := text.find(needle, space + 1)) < 0:
                break
            last, end = term_after(space + needle.rstrip().rindex(" "))
            is_lone_character = phrase.is_prefix and is_unspaced(phrase.terms[-1])
            yield (
                term_after(space)[0],
                last + 1 if is_lone_character and end - last <= 2 else end,
                phrase,
            )
