"""Reduce a text to a sketch: under a kilobyte, from which its reprints can be found and told."""

import re
import struct
from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple, Self
from zlib import crc32

from newscrawler.search.folding import UNSPACED, Translation, fold, unaccented

# A change to anything here but the choice of keys outdates the stored sketches.
_FEWEST_WORDS = 12
MOST_CHARACTERS = 50_000
SHINGLE = 4
_SAMPLE = 160
_MOST_NUMBERS = 100
# Keys come from the whole text, from its opening, which a cut keeps, and from its numbers, which
# are all that one day's form has of its own.
_KEYS, _OPENING_KEYS, _NUMBER_KEYS = 9, 4, 2
_OPENING = 100
_KEY_BYTES = 24
_ALL = 2**32 - 1
VALUE_BITS = 12

_HEAD = struct.Struct("<IIHHH")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
# The beginning of the first line that is longer than a byline.
_LEAD = re.compile("^(?:.{80,120}|(?=.{30}).{0,40}[，。])", re.MULTILINE)
_NUMBER = re.compile(rb"([0-9][0-9 ]*)")
# Without 一, which is more often part of a word.
_NUMERALS = dict(zip("〇零二三四五六七八九十", [*"0023456789", "10"], strict=True))
_ASCII = bytes(
    code if code > 127 else ord(chr(code).lower() if chr(code).isalnum() else " ")
    for code in range(256)
)


class Sketch(NamedTuple):
    # Its length. A Chinese character counts as 0.6 of a word.
    words: int
    # The sample holds every shingle, or run of four words, whose hash is at most this.
    ceiling: int
    # In the order of the text.
    sample: tuple[int, ...]
    # For each, a hash of the words around it, followed by VALUE_BITS of a hash of its value.
    numbers: tuple[int, ...]
    # Hashes of a few passages. A reprint is all but sure to pick one of the same.
    keys: tuple[int, ...]

    def packed(self) -> bytes:
        sizes = len(self.sample), len(self.numbers), len(self.keys)
        values = struct.pack("<{}I{}I{}q".format(*sizes), *self.sample, *self.numbers, *self.keys)
        return _HEAD.pack(self.words, self.ceiling, *sizes) + values

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        words, ceiling, sampled, numbers, keys = _HEAD.unpack_from(packed)
        values = struct.unpack_from(f"<{sampled + numbers}I{keys}q", packed, _HEAD.size)
        end = sampled + numbers
        return cls(words, ceiling, values[:sampled], values[sampled:end], values[end:])


def _spelling(char: str) -> str:
    plain = unaccented(fold(char))
    return "".join(
        f" {_NUMERALS.get(each, each)} " if _IS_UNSPACED(each) else each for each in plain
    ).replace("·", " ")


_SPELLINGS = Translation(_spelling)


def _words(text: str) -> list[bytes]:
    """Folded as for a search. In a script without spaces, each character is a word."""
    return _SPELLINGS.of_composed(text[:MOST_CHARACTERS]).encode().translate(_ASCII).split()


def _numbers(text: bytes) -> list[bytes]:
    """Each after the words around it, and a colon."""
    parts = _NUMBER.split(text, _MOST_NUMBERS)
    return [
        b"%b %b:%b" % (before[-12:], after[:6], number.replace(b" ", b""))
        for before, number, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False)
    ]


def _number_hash(number: bytes) -> int:
    around, _, value = number.partition(b":")
    return crc32(around) >> VALUE_BITS << VALUE_BITS | crc32(value) >> 32 - VALUE_BITS


def _passage(words: list[bytes], start: int) -> bytes:
    """Longer than a shingle where words are short: any four Chinese characters are common."""
    shingle = b"".join(words[start : start + SHINGLE])
    return b"".join(words[start : start + 2 * SHINGLE])[: max(_KEY_BYTES, len(shingle))]


def _key(passage: bytes) -> int:
    return int.from_bytes(blake2b(passage, digest_size=6).digest()) >> 1


def sketch(text: str) -> Sketch | None:
    """None for a text so short that two writers might well have chosen the same words."""
    words = _words(text)
    joined = b" ".join(words)
    length = min(len(words), (len(joined) - len(words)) // 5)
    if length < _FEWEST_WORDS:
        return None
    shingles = zip(*(words[start:] for start in range(SHINGLE)), strict=False)
    hashes = list(map(crc32, map(b"".join, shingles)))
    ceiling = min(_ALL, _ALL * _SAMPLE // len(set(hashes)))
    # Bounded even for a text that was made to have low hashes.
    sample = tuple(dict.fromkeys([each for each in hashes if each <= ceiling]))[: 2 * _SAMPLE]
    lowest = {*sorted(sample)[:_KEYS], *sorted(hashes[:_OPENING])[:_OPENING_KEYS]}
    numbers = _numbers(joined)
    passages = [_passage(words, hashes.index(each)) for each in lowest]
    # In pairs, since one number by itself comes round again.
    passages += sorted(map(bytes.__add__, numbers, numbers[1:]), key=crc32)[:_NUMBER_KEYS]
    # A sample may miss the one name in which two texts differ. With this, equal sketches mean equal
    # words. The lead finds a filled-in form's copies, though its passages are all stock phrases.
    passages += [joined, *(b"".join(_words(lead)) for lead in _LEAD.findall(text[:500])[:1])]
    keys = tuple(sorted(set(map(_key, passages))))
    return Sketch(length, ceiling, sample, tuple(sorted(set(map(_number_hash, numbers)))), keys)


def sketches(texts: Mapping[int, str]) -> dict[int, bytes]:
    """The work for a worker process. Packed, and without those that have none."""
    made = {text: found.packed() for text in set(texts.values()) if (found := sketch(text))}
    return {key: made[text] for key, text in texts.items() if text in made}
