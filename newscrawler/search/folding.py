"""Reduce characters to what a search compares: no case, width, accents or traditional forms."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property
from itertools import accumulate

HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Scripts that put no spaces between words, or, like Korean, none before a word's endings.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u1100-\u11ff\uac00-\ud7ff"  # Hangul
    "\u3040-\u312f\u31a0-\u31ff\ua000-\ua48f"  # kana, bopomofo, Yi
    f"{HAN}"
)

# Accents, the optional vowels of Hebrew and Arabic, and variation selectors. The marks of Indic
# scripts, Thai and kana are left, since they make another word.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a"
    "\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff"
    "\ufe00-\ufe0f\ufe20-\ufe2f\U000e0100-\U000e01ef]"
)
# Letters that Unicode does not take apart, but that people type without their stroke.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
_PLAIN |= {"ي": "ی", "ى": "ی", "ك": "ک"}
# The punctuation that can be part of a word, a number or a name. All other becomes a line break.
_KEPT = {
    char: alike[0]
    for alike in (
        "&＆",
        "+＋",
        "#＃♯",
        ".．٫",
        ",٬",
        "'’ʼʻ",
        "-‐‑－",
        "·・･•‧゠＝",
        " \xa0\u2009\u202f\u3000",
    )
    for char in alike
}
# OpenCC converts these only as part of a word, such as 瞭解.
_HAN_IN_WORDS = {"瞭": "了", "藉": "借"}
_HALF_WIDTH_KANA = re.compile("[\uff66-\uff9f]+")
_ASCII = bytes(range(128))
# So many different characters are replaced sooner one by one.
_FEW = 60


@cache
def pattern(source: str, is_for_spaced: bool) -> re.Pattern[str]:
    """Each set of the unspaced scripts takes a millisecond to compile, which a command notices."""
    if is_for_spaced:
        source = source.replace(UNSPACED, "一").replace(HAN, "一")
    return re.compile(source, re.VERBOSE)


class Translation(dict[int, str]):
    """A table for `str.translate` that works each character out when it is first met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]

    @cached_property
    def _ascii(self) -> bytes:
        return "".join(map(self.__getitem__, range(128))).encode() + bytes(range(128, 256))

    def of_composed(self, text: str) -> str:
        """As `composed(text).translate(self)`, which is slow once one character is not ASCII.

        Only for a rule that leaves its own results alone, and gives one ASCII character for one.
        """
        if text.isascii():
            return text.encode().translate(self._ascii).decode()
        text = composed(text)
        encoded = text.encode(errors="surrogatepass")
        if len(encoded) > 1.3 * len(text) or len(others := set(_not_ascii(encoded))) > _FEW:
            return text.translate(self)
        text = encoded.translate(self._ascii).decode(errors="surrogatepass")
        for char in others:
            text = text.replace(char, self[ord(char)])
        return text


def _not_ascii(encoded: bytes) -> str:
    return encoded.translate(None, _ASCII).decode(errors="surrogatepass")


@cache
def _converters() -> list[Callable[[str], str]]:
    from opencc import OpenCC

    return [OpenCC(standard).convert for standard in ("t2s", "hk2s", "tw2s")]


def _simplified(char: str) -> str:
    """One character at a time, so that a query folds as it does within any sentence."""
    met = []
    while char not in met:
        met.append(char)
        for convert in _converters():
            char = convert(char)
        char = _HAN_IN_WORDS.get(char, char)
    return min(met[met.index(char) :])


def _is_part_of_word(char: str) -> bool:
    # An ideograph newer than this Python has no category yet.
    return unicodedata.category(char)[0] in "LMN" or "\U00020000" <= char <= "\U0003ffff"


def _fold_part(char: str) -> str:
    if char.isdecimal():
        return str(int(char))
    if pattern(f"[{HAN}]", char.isascii()).match(char):
        return _simplified(char)
    return _KEPT.get(char) or (char if _is_part_of_word(char) else "\n")


def _fold(char: str) -> str:
    if unicodedata.category(char) == "Cf":  # soft hyphens, joiners, direction marks
        return ""
    if _is_part_of_word(char) or "\u2e80" <= char <= "\u2fd5":  # radicals pass for Han
        lower = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", char).casefold())
        return "".join(map(_fold_part, _IGNORED.sub("", lower)))
    return _KEPT.get(char, "\n")


def _unaccented(char: str) -> str:
    parts = _IGNORED.sub("", unicodedata.normalize("NFD", char))
    return unicodedata.normalize("NFC", "".join(_PLAIN.get(part, part) for part in parts))


_FOLDS, _UNACCENTED = Translation(_fold), Translation(_unaccented)


def composed(text: str) -> str:
    """The same text with marks joined to their letters, so each character folds by itself."""
    if text.isascii():
        return text
    if b"\xef" in text.encode(errors="surrogatepass"):  # with which each of them begins
        text = _HALF_WIDTH_KANA.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """Accents stay for now, since stemmers read them."""
    return _FOLDS.of_composed(text)


def unaccented(folded: str) -> str:
    return folded if folded.isascii() else folded.translate(_UNACCENTED)


def fold_with_places(text: str) -> tuple[str, list[int]]:
    """The fold of a `composed` text, and where in it each of the text's characters ends."""
    folds = list(map(_FOLDS.__getitem__, map(ord, text)))
    return "".join(folds), list(accumulate(map(len, folds)))
