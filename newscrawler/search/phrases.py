"""Read a query. It is words and "phrases", all of which must be there; nothing is an operator."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from newscrawler.errors import Fatal
from newscrawler.search.folding import UNSPACED, fold
from newscrawler.search.terms import is_unspaced, terms, words

MAX_CHARACTERS = 1000
MAX_PHRASES = 64

_QUOTES = re.compile('["＂“”„«»「」『』]')
# Other punctuation holds a phrase together, as in covid-19 or 卡尔·马克思.
_GAPS = re.compile(r"[\s，、。；！？：（）《》【】;|&()]+|(?<!\d),|,(?!\d)")
_LETTER = re.compile(f"[^ {UNSPACED}]")


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]

    @property
    def ends_in_prefix(self) -> bool:
        """A lone unspaced character is indexed together with whichever one follows it."""
        return len(self.words[-1]) == 1 and is_unspaced(self.words[-1])

    @cached_property
    def terms(self) -> list[str]:
        found = terms(" ".join(self.words))
        # The text may go on where the query's last run ends.
        return found[:-1] if is_unspaced(self.words[-1]) and not self.ends_in_prefix else found

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pattern = re.escape(self.words[0])
        for before, word in pairwise(self.words):
            pattern += " +" if is_unspaced(before) == is_unspaced(word) else " *"
            pattern += re.escape(word)
        return re.compile(pattern)

    def places(self, folded: str) -> Iterator[tuple[int, int]]:
        """Where it stands in a folded text. This finds just what the index finds."""
        opens_word, closes_word = not is_unspaced(self.words[0]), not is_unspaced(self.words[-1])
        position = 0
        # Not a look-behind, with which `re` would lose its quick search for the first word.
        while found := self._pattern.search(folded, position):
            start, end = found.span()
            if (opens_word and start and _LETTER.match(folded, start - 1)) or (
                closes_word and _LETTER.match(folded, end)
            ):
                position = start + 1
            else:
                position = end
                yield start, end


def read_query(query: str) -> list[Phrase]:
    """Empty for a query with no words. A quote that is left open runs to the end."""
    if len(query) > MAX_CHARACTERS:
        raise Fatal(f"A search can have at most {MAX_CHARACTERS:,} characters.")
    stretches = [
        stretch
        for place, part in enumerate(_QUOTES.split(query))
        for stretch in ([part] if place % 2 else _GAPS.split(part))
    ]
    distinct = dict.fromkeys(tuple(words(fold(stretch))) for stretch in stretches)
    phrases = [Phrase(each) for each in distinct if each]
    if len(phrases) > MAX_PHRASES:
        raise Fatal(f"A search can have at most {MAX_PHRASES} words: quote a long passage.")
    return phrases
