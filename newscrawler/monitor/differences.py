"""What changed between two versions of a text: word by word, and in Chinese by the character."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# Scripts that put no spaces between words: Thai, Lao, kana and Han.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_MARKS = r"!-/:-@\[-`{-~«»،؟।\u2010-\u205e\u3000-\u303f\uff01-\uff0f\uff1a-\uff20"
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)+|[^\s{_UNSPACED}{_MARKS}]+|.", re.DOTALL)
# The time to compare two runs grows with the product of their lengths. Longer ones go as a whole.
_MOST_PAIRS = 4_000_000


class Run(NamedTuple):
    kind: Literal["same", "del", "ins"]
    text: str


class _Block(NamedTuple):
    is_same: bool
    old: Sequence[str]
    new: Sequence[str]


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(old), len(new)))


def _blocks(old: Sequence[str], new: Sequence[str]) -> Iterator[_Block]:
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    ending = old[len(old) - end :]
    if start:
        yield _Block(True, old[:start], old[:start])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > _MOST_PAIRS:
        yield _Block(False, old, new)
    else:
        # A space alone is no common ground: a rewritten sentence would come out in shreds.
        matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            yield _Block(tag == "equal", old[old_start:old_end], new[new_start:new_end])
    if end:
        yield _Block(True, ending, ending)


def runs(old: str, new: str) -> list[Run]:
    found = []
    for block in _blocks(_TOKEN.findall(old), _TOKEN.findall(new)):
        before, after = "".join(block.old), "".join(block.new)
        found += [Run("same", before)] if block.is_same else [Run("del", before), Run("ins", after)]
    return [run for run in found if run.text]


def passages(old: str, new: str) -> list[list[Run]]:
    """The paragraphs that differ. Those that follow one another make one passage."""
    found: list[list[Run]] = []
    for block in _blocks(old.splitlines(), new.splitlines()):
        if block.is_same:
            continue
        if len(block.old) == len(block.new) and sum(map(len, block.old)) ** 2 > _MOST_PAIRS:
            found += map(runs, block.old, block.new)
        else:
            found.append(runs("\n".join(block.old), "\n".join(block.new)))
    return [passage for passage in found if passage]
