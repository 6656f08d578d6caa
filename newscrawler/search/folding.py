"""Reduce text to what a search compares: its words, without case, accents or width."""

import re
import unicodedata
from itertools import accumulate

# Scripts that put no spaces between words, or, like Korean, none before a word's endings.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u1100-\u11ff\uac00-\ud7ff"  # Hangul
    "\u3005-\u3007\u3040-\u312f\u31a0-\u31ff"  # 々 and 〇, kana, bopomofo
    "\u3400-\u9fff\ua000-\ua48f\uf900-\ufaff\U00020000-\U0003ffff"  # Han and Yi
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
_PLAIN |= {"ʼ": " ", "ʻ": " ", "ي": "ی", "ى": "ی", "ك": "ک"}
_HALF_WIDTH_KANA = re.compile("[\uff66-\uff9f]+")


def _is_part_of_word(char: str) -> bool:
    # An ideograph newer than this Python has no category yet.
    return unicodedata.category(char)[0] in "LMN" or "\U00020000" <= char <= "\U0003ffff"


def _plain(char: str) -> str:
    if char.isdecimal():
        return str(int(char))
    return _PLAIN.get(char, char) if _is_part_of_word(char) else " "


class _Folds(dict[int, str]):
    """What each character becomes, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if unicodedata.category(char) == "Cf":  # soft hyphens, joiners, direction marks
            folded = ""
        elif _is_part_of_word(char) or "\u2e80" <= char <= "\u2fd5":  # radicals pass for Han
            parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
            folded = unicodedata.normalize("NFC", "".join(map(_plain, _IGNORED.sub("", parts))))
        else:
            folded = " "
        self[code] = folded
        return folded


_FOLDS = _Folds()


def composed(text: str) -> str:
    """The same text with marks joined to their letters, so each character folds by itself."""
    if text.isascii():
        return text
    wide = _HALF_WIDTH_KANA.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return unicodedata.normalize("NFC", wide)


def fold(text: str) -> str:
    """Only words and spaces are left."""
    return composed(text).translate(_FOLDS)


def fold_with_places(text: str) -> tuple[str, list[int]]:
    """The fold of a `composed` text, and where in it each of the text's characters ends."""
    folds = list(map(_FOLDS.__getitem__, map(ord, text)))
    return "".join(folds), list(accumulate(map(len, folds)))
