"""Show where a text matches, as plain pieces that the caller escapes and styles."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from newscrawler.search.folding import composed, fold_with_places
from newscrawler.search.phrases import Phrase
from newscrawler.search.terms import is_unspaced

# In characters of spaced text. Unspaced text says as much in half of that.
SNIPPET_LENGTH = 200

_MOST_PLACES = 1000
_LONGEST_WORD = 20
_SPACES = re.compile(r"\s+")


class Piece(NamedTuple):
    text: str
    is_match: bool


class _Match(NamedTuple):
    start: int
    end: int
    phrase: Phrase


def highlight(text: str, phrases: Sequence[Phrase]) -> list[Piece]:
    """The whole text."""
    text = composed(text)
    return _pieces(text, _matches(text, phrases), 0, len(text))


def snippet(text: str, phrases: Sequence[Phrase]) -> list[Piece]:
    """On one line, the passage with the most of the phrases, or else the opening."""
    text = composed(_SPACES.sub(" ", text).strip())
    length = SNIPPET_LENGTH // 2 if _is_dense(text[:SNIPPET_LENGTH]) else SNIPPET_LENGTH
    matches = _matches(text, phrases)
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


def _matches(text: str, phrases: Sequence[Phrase]) -> list[_Match]:
    if not phrases:
        return []
    folded, ends = fold_with_places(text)
    return sorted(
        (
            # The end takes in a character that matches in part, and the accents after it.
            _Match(
                bisect_right(ends, start), bisect_right(ends, ends[bisect_left(ends, end)]), phrase
            )
            for phrase in phrases
            for start, end in islice(phrase.places(folded), _MOST_PLACES)
        ),
        key=lambda match: match.start,
    )


def _richest(matches: list[_Match], reach: int) -> _Match:
    """The earliest match that has the most different phrases within reach."""
    within: Counter[Phrase] = Counter()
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
