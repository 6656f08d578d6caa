"""Lay two texts side by side, and find where one has other words in the place of the other's."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from newscrawler.core.reporting import is_reported
from newscrawler.core.wordlists import wording
from newscrawler.search.folding import UNSPACED, composed, fold, unaccented

# Texts are compared by their beginning, which bounds the cost: a form names its subject early.
MOST_CHARACTERS = 3500
_MOST_WORDS = 500
# A longer stretch is a passage that was written anew.
_LONGEST_SWAP = 16

_WORD = re.compile(f"[{UNSPACED}\n]|(?:[^\\W_{UNSPACED}]|[\u0900-\u0dff])+")
# Datelines and brackets, where each site credits itself or its reporter.
_CREDITS = re.compile(
    r"^.{0,40}?(?:日[电電]|[报報网網社][讯訊]|[A-Z)](?:, [\w. ]{2,15})? ?(?:[–—]|--?\s))"
    r"|[(（【][^)）】\n]{0,60}[)）】]",
    re.MULTILINE,
)
# What is left of a site's own lines in a body. Extraction knows more, but only workers load it.
_ABOUT_THE_SITE = wording(
    r"""^by |\b(?:th(?:is|e above) (?:\w+ )?(?:story|article|piece|post|content|copy|report)
    |our (?:\w+ )?(?:\w*site|journalis\w+|staff|app|coverage|reporters)|(?:we|our|us)\b.*\byour?
    |your?\b.*\b(?:we|our|us)|(?:follow|support|contact) us|sign up|click here|newsletters?
    |subscri\w+|copyright|all rights|(?:re|first |originally )(?:publish|print|appear)\w+
    |(?:with|without) (?:\w+ )?permission|edit(?:ed|ing|ors?)|(?:reporting|written) by|newsroom
    |contributed to|(?:views|opinions) expressed|disclaimer|(?:read|see) (?:more|also)|photos?:
    |dieser (?:artikel|text|beitrag)|redaktion|cet article|rédaction|est[ea] (?:artículo|nota)
    |redacción)\b|[@©]|www\.|https?:|本文|本[网網站]|[转轉][载載自]|[编編][辑輯]|[责責][编編]
    |版[权權]|原[标標][题題]|客[户戶]端|公[众眾][号號]|二[维維][码碼]|免[责責]|[仅僅]供[参參]考
    |(?:[来來]源|作者|[摄攝]影|[审審]核|校[对對])[:：]"""
)


@lru_cache(20_000)
def _plain(word: str) -> str:
    return unaccented(fold(word))


def words_of(text: str) -> list[str]:
    return list(map(_plain, _WORD.findall(composed(text))))


def is_the_sites(line: str) -> bool:
    """Whether a line may be one that a site puts around any story."""
    return bool(_ABOUT_THE_SITE.search(line.lower())) and not is_reported(line)


class Text:
    """The beginning of a story. Each line break, and each unspaced character, counts as a word."""

    def __init__(self, url: str, title: str | None, language: str | None, body: str) -> None:
        self.url, self.title, self.language = url, title or "", language or ""
        self.body = _CREDITS.sub(" ", composed(body))
        self.lines = self.body.split("\n")
        self.written: list[str] = _WORD.findall(f"\n{self.body}\n")[:_MOST_WORDS]
        self.words = list(map(_plain, self.written))
        self.pairs = list(pairwise(self.words))

    @cached_property
    def spaced(self) -> str:
        return f" {' '.join(self.words)} "

    @cached_property
    def spaced_title(self) -> str:
        return f" {' '.join(words_of(self.title))} "


class Place(NamedTuple):
    """Some words within one line."""

    text: Text
    start: int
    end: int

    @property
    def words(self) -> list[str]:
        return self.text.words[self.start : self.end]

    @property
    def line(self) -> int:
        return self.text.written[: self.start].count("\n") - 1

    def before(self, count: int) -> list[str]:
        return self.text.words[max(0, self.start - count) : self.start]

    def after(self, count: int) -> list[str]:
        return self.text.words[self.end : self.end + count]

    def first_line(self) -> "Place":
        return self._replace(end=self.start + [*self.words, "\n"].index("\n"))

    def last_line(self) -> "Place":
        return self._replace(start=self.end - [*reversed(self.words), "\n"].index("\n"))


def swaps(one: Text, other: Text) -> Iterator[tuple[Place, Place]]:
    """In order. Each stands beside words of its line that both texts have."""
    # By pairs of words, which are rare enough for this to take about linear time.
    steps = SequenceMatcher(None, one.pairs, other.pairs).get_opcodes()
    for kind, start, end, other_start, other_end in steps:
        if kind != "replace":
            continue
        own, theirs = Place(one, start + 1, end), Place(other, other_start + 1, other_end)
        found = []
        if own.before(1) != ["\n"]:
            found.append((own.first_line(), theirs.first_line()))
        if own.after(1) != ["\n"] and end < len(one.pairs):
            found.append((own.last_line(), theirs.last_line()))
        for swap in dict.fromkeys(found):
            if all(0 < place.end - place.start <= _LONGEST_SWAP for place in swap):
                yield swap
