"""Cut a folded text into terms, and spell it the other ways in which people type it.

Unspaced text becomes overlapping pairs: 新华社 is 新华, 华社 and 社. Every character starts one
term, so any stretch of it is a phrase or a prefix, and no dictionary can cut a name in two.
"""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import add, iadd, itemgetter
from typing import Any, NamedTuple

from newscrawler.search.folding import UNSPACED, pattern, unaccented
from newscrawler.search.stems import stems

# Stands between terms that no phrase may span.
BREAK = "_"

_LETTER = f"[^\\s&+#.,'·\\-0-9{UNSPACED}]"
_LETTER_OR_DIGIT = f"[^\\s&+#.,'·\\-{UNSPACED}]"
_PLUS = rf"\+(?<={_LETTER}\+)(?!{_LETTER_OR_DIGIT}|\+)"
_DOT = rf"\.(?<!{_LETTER_OR_DIGIT}\.)(?<!\.\.)(?={_LETTER})"
_WORD = rf"""([{UNSPACED}]+)
    | {_LETTER} (?: \.\.? {_LETTER} (?!{_LETTER_OR_DIGIT}) )+                  # u.s
    | {_LETTER} (?: \+\+ | \# ) (?!{_LETTER})                                  # c++
    | {_LETTER}{{1,3}} & {_LETTER}{{1,3}} (?!{_LETTER})                        # at&t
    | (?<!\d[.,]) \d+ [.,] (?: \d+ | (?:\d\d\d?[.,]){{0,6}} \d\d\d (?:[.,]\d+)? ) (?![.,]?\d)
    | {_LETTER}++ {_PLUS} | {_DOT} {_LETTER}++                                 # opec+, .net
    | {_LETTER}{{2}} (?=\d\d)                                                  # mh, of mh370
    | {_LETTER}{{3,}}+ (?=\d)                                                  # covid, of covid19
    | {_LETTER_OR_DIGIT}+"""
_RUN = re.compile(f"([{UNSPACED}]+)")
_IS_RUN = _RUN.fullmatch
_IS_PLAIN = re.compile(f"[^\\s&+#.,'·\\-0-9{UNSPACED}]+").fullmatch
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
# The spaces within ドナルド トランプ, 10 000, J. K. Rowling and H & M.
_SPACE_IN_KATAKANA = re.compile(" (?<=[ァ-ヺー] )(?=[ァ-ヺ])")
_SPACE_IN_NUMBER = re.compile(r" (?<=\d )(?=\d\d\d(?!\d))")
_SPACE_IN_INITIALS = re.compile(r"\. (?<=\b[^\W\d]\. )(?<![.'&][^\W\d]\. )(?=[^\W\d]\.(?!\w))")
_SPACED_AMPERSAND = re.compile(r" & (?<=\b[^\W\d] & )(?<![.'&][^\W\d] & )(?=[^\W\d]\b)")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)

_THOUSANDS = re.compile(
    r"(?<!\d)(?<!\d[.,])([1-9]\d{0,2}(?:,\d\d){0,3}([.,'])\d{3}(?:\2\d{3}){0,6})(?!\d|\2\d)"
)
_DECIMAL_COMMA = re.compile(r"(?<!\d)(?<!\d[.,])(\d+),(?=\d+(?![.,]?\d))")
# Where 1.234 is a fraction. "en" stands for every language that has no stemmer too.
_DECIMAL_POINT = {"en", "ga", "hi", "ne", "ta"}
_VOWELS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_JOINT = rf"""-(?<={_LETTER}-)(?={_LETTER_OR_DIGIT}) | ·(?<=[{UNSPACED}]·)
    | \.(?<={_LETTER}{{2}}\.)(?={_LETTER})                                       # node.js
    | &&(?=&)                                                                  # h & m, closed up
    | '(?<=o')(?<!{_LETTER}o')(?={_LETTER})                                    # o'brien"""
_SIGN = f"{_PLUS}|{_DOT}"
_MAY_BE_RESPELT = re.compile(r"[-+·äöüøå]|\d[,']\d|\.[^.]|o'|&&&").search
_LONGEST_CACHED = 24
# About 20 MB.
_MOST_CACHED = 70_000


class Chunk(NamedTuple):
    """What stands between two spaces. Terms are joined by spaces."""

    terms: str
    # Empty where they are the same: muenchen for München and 10000 for 10,000; wifi for Wi-Fi.
    spelt_out: str
    joined: str
    # Of the words in any of these spellings.
    stems: tuple[str, ...]
    # For each term, what its mentions are counted by: its stem, or else itself.
    mentions: tuple[str, ...]


# A `Chunk` as a bare tuple, which is quicker to make and to copy.
_Row = tuple[str, str, str, tuple[str, ...], tuple[str, ...]]


def is_unspaced(word: str) -> bool:
    return _IS_UNSPACED(word) is not None


def _has_no_run(chunk: str) -> bool:
    return chunk.isascii() or not _RUN.search(chunk)


def closed_up(folded: str) -> str:
    """As long as before, and with no space left inside a number, initials or a name."""
    encoded = folded.encode()
    if b"\xe3" in encoded:  # with which all katakana begin
        folded = _SPACE_IN_KATAKANA.sub("·", folded)
    if "&" in folded:
        folded = _SPACED_AMPERSAND.sub("&&&", folded)
    if b"0 000" in encoded.translate(_ZEROS):
        folded = _SPACE_IN_NUMBER.sub("'", folded)
    return _SPACE_IN_INITIALS.sub("..", folded)


def words(chunk: str) -> Iterator[re.Match[str]]:
    """Words, numbers, and whole runs of unspaced text."""
    # One character stands in for all the unspaced ones, which spares compiling their sets.
    find = pattern(_WORD, True).finditer
    if _has_no_run(chunk):
        return find(chunk)
    masked = _RUN.sub(lambda run: "一" * len(run[0]), chunk)
    return ((word[1] and _RUN.match(chunk, word.start())) or word for word in find(masked))


def word_terms(word: str) -> list[str]:
    if is_unspaced(word):
        return [*map(add, word, word[1:]), word[-1]]
    return [unaccented(word).replace("..", ".")]


def runs_apart(text: str) -> tuple[str, list[str]]:
    """For when order is of no account: the runs, between spaces, and the chunks that are left."""
    parts = _RUN.split(text)
    between = parts[::2]
    parts[::2] = ["" if each == "·" else " " for each in between]
    return "".join(parts), " ".join(between).split()


def without_joints(chunk: str) -> str:
    return pattern(_JOINT, _has_no_run(chunk)).sub("", chunk)


def _spelt_out(chunk: str, language: str) -> str:
    def plain(number: re.Match[str]) -> str:
        digits, mark = number.groups()
        is_fraction = digits.count(".") == 1 and not digits.endswith(".000")
        return digits if is_fraction and language in _DECIMAL_POINT else digits.replace(mark, "")

    return _DECIMAL_COMMA.sub(r"\1.", _THOUSANDS.sub(plain, chunk)).translate(_VOWELS)


def _cut(chunk: str, language: str) -> tuple[str, list[str], list[str]]:
    terms: list[str] = []
    all_stems: list[str] = []
    mentions: list[str] = []
    for word in words(chunk):
        own, own_stems = word_terms(word[0]), () if word[1] else stems(word[0], language)
        terms += own
        all_stems += own_stems
        mentions += own_stems[:1] or own
    return " ".join(terms), all_stems, mentions


def typed_chunk(chunk: str, language: str) -> Chunk:
    """Of a query, which has fewer spellings: `OPEC` finds OPEC+, but `OPEC+` does not find OPEC."""
    return Chunk(*_read(chunk, language, is_typed=True))


def _read(chunk: str, language: str, is_typed: bool = False) -> _Row:
    if _IS_RUN(chunk):  # as most of a Chinese text is
        pairs = (*map(add, chunk, chunk[1:]), chunk[-1])
        return " ".join(pairs), "", "", (), pairs
    if _IS_PLAIN(chunk):  # and most of any other
        term, found = unaccented(chunk), stems(chunk, language)
        mentions = found[:1] or (term,)
        if chunk == term or (spelling := chunk.translate(_VOWELS)) == chunk:
            return term, "", "", found, mentions
        found = tuple(dict.fromkeys(found + stems(spelling, language)))
        return term, unaccented(spelling), "", found, mentions
    terms, all_stems, counted = _cut(chunk, language)
    others = ["", ""]
    if _MAY_BE_RESPELT(chunk):
        sign, joint = (pattern(source, _has_no_run(chunk)) for source in (_SIGN, _JOINT))
        joined = without_joints(chunk if is_typed else sign.sub(" ", chunk))
        for place, spelling in enumerate((_spelt_out(chunk, language), joined)):
            if spelling != chunk:
                other, other_stems, _ = _cut(spelling, language)
                others[place] = other * (other != terms)
                all_stems += other_stems
        if not is_typed and others[1] and len(parts := joint.split(chunk)) > 2 and "-" in chunk:
            # Wi-Fi-enabled has wifi in it.
            twos = (_cut(left + right, language)[0] for left, right in pairwise(parts))
            others[1] = f" {BREAK} ".join([others[1], *filter(None, twos), others[1]])
    return terms, others[0], others[1], tuple(dict.fromkeys(all_stems)), tuple(counted)


class _Known(dict[str, _Row]):
    """The chunks met in one language. Few of a text's words are new."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, text: str) -> _Row:
        if text[-1] in ".," and text[:-1].isalnum():
            chunk = self[text[:-1]]
        else:
            chunk = _read(text, self._language)
        if len(text) <= _LONGEST_CACHED and (text < "\u0e00" or not is_unspaced(text)):
            if len(self) % 1000 == 0 and sum(map(len, list(_KNOWN.values()))) > _MOST_CACHED:
                for known in list(_KNOWN.values()):
                    known.forget_some()
            self[text] = chunk
        return chunk

    def forget_some(self) -> None:
        """The latest quarter, since common words are met first."""
        for text in list(self)[len(self) * 3 // 4 :]:
            self.pop(text, None)  # another thread may be at it too


_KNOWN: dict[str, _Known] = {}


def _known(language: str) -> _Known:
    return _KNOWN.get(language) or _KNOWN.setdefault(language, _Known(language))


def cached_chunk(chunk: str, language: str) -> Chunk:
    return Chunk(*_known(language)[chunk])


class Chunks(NamedTuple):
    """Those of a text that have terms, with each field of `Chunk` as a column."""

    terms: Sequence[str] = ()
    spelt_out: Sequence[str] = ()
    joined: Sequence[str] = ()
    stems: Sequence[tuple[str, ...]] = ()
    mentions: Sequence[tuple[str, ...]] = ()


def read_text(folded: str, language: str) -> Chunks:
    chunks = map(_known(language).__getitem__, closed_up(folded).split())
    cells: list[Any] = reduce(iadd, filter(itemgetter(0), chunks), [])
    width = len(Chunks._fields)
    return Chunks(*(cells[column::width] for column in range(width)))
