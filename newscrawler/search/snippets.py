"""Show where a text matches, as plain pieces that the caller escapes and styles."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from typing import NamedTuple

from newscrawler.search.conditions import Mark, Phrase, condition
from newscrawler.search.folding import composed, fold_with_places
from newscrawler.search.grammar import Query, wanted
from newscrawler.search.places import places
from newscrawler.search.stems import stem_language
from newscrawler.search.terms import ANYWHERE
from newscrawler.search.words import is_unspaced

# In characters of spaced text. Unspaced text says as much in half of that.
SNIPPET_LENGTH = 200

_LONGEST_WORD = 20
_SPACES = re.compile(r"\s+")


class Piece(NamedTuple):
    text: str
    is_match: bool


class _Match(NamedTuple):
    start: int
    end: int
    phrase: Phrase | Mark


class Marker:
    """Marks a query's matches in the texts of one language."""

    def __init__(self, query: Query, language: str | None = None) -> None:
        self._language = stem_language(language)
        self.leaves = list(dict.fromkeys(wanted(condition(query, [self._language]))))

    def title(self, text: str) -> list[Piece]:
        """The whole text."""
        text = composed(text)
        return _pieces(text, self._matches(text, (ANYWHERE, "title")), 0, len(text))

    def snippet(self, text: str) -> list[Piece]:
        """On one line, the passage with the most of the words, or else the opening."""
        text = composed(_SPACES.sub(" ", text).strip())
        return _passage(text, self._matches(text, (ANYWHERE,)))

    def _matches(self, text: str, fields: tuple[str, ...]) -> list[_Match]:
        if not self.leaves:
            return []
        folded, ends = fold_with_places(text)
        return sorted(
            (
                # The end takes in a character that matches in part, and the accents after it.
                _Match(bisect_right(ends, a), bisect_right(ends, ends[bisect_left(ends, b)]), leaf)
                for a, b, leaf in places(folded, self._language, self.leaves, fields)
            ),
            key=lambda match: match.start,
        )


def _passage(text: str, matches: list[_Match]) -> list[Piece]:
    length = SNIPPET_LENGTH // 2 if _is_dense(text[:SNIPPET_LENGTH]) else SNIPPET_LENGTH
    start, end = 0, length
    if matches:
        first = _richest(matches, length * 2 // 3)
        start = max(0, min(first.start - length // 4, len(text) - length))
        if start and (gap := text.find(" ", start, min(start + _LONGEST_WORD, first.start))) >= 0:
            start = gap + 1
        end = max(start + length, min(first.end, start + 5 * length))
    if (gap := text.find(" ", end, end + _LONGEST_WORD)) >= 0:
        end = gap
    elif end + _LONGEST_WORD >= len(text):
        end = len(text)
    more = [Piece("…", False)]
    return more * (start > 0) + _pieces(text, matches, start, end) + more * (end < len(text))


def _is_dense(text: str) -> bool:
    return sum(map(is_unspaced, text)) * 2 > len(text)


def _richest(matches: list[_Match], reach: int) -> _Match:
    """The earliest match that has the most different phrases within reach."""
    within: Counter[Phrase | Mark] = Counter()
    best, most, ahead = matches[0], 0, 0
    for match in matches:
        while ahead < len(matches) and matches[ahead].start <= match.start + reach:
            within[matches[ahead].phrase] += 1
            ahead += 1
        if len(+within) > most:
            best, most = match, len(+within)
        within[match.phrase] -= 1
    return best


def _pieces(text: str, matches: list[_Match], start: int, end: int) -> list[Piece]:
    spans: list[list[int]] = []
    for match in matches:
        first, last = max(match.start, start), min(match.end, end)
        if first >= last:
            continue
        if spans and first <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], last)
        else:
            spans.append([first, last])
    pieces = []
    for first, last in spans:
        pieces += [Piece(text[start:first], False), Piece(text[first:last], True)]
        start = last
    return [piece for piece in (*pieces, Piece(text[start:end], False)) if piece.text]
