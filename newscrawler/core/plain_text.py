"""A page's text, tidied and measured."""

import re

INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\xad\u200b\u2060\ufeff\ud800-\udfff\ue000-\uf8ff]")
# In UTF-8, these bytes start U+3000 to U+DFFF and U+F000 to U+FFFF: Han, kana, Hangul and the
# full-width forms. Counting them is much faster than a regular expression.
_NOT_WIDE = bytes(set(range(256)) - {*range(0xE3, 0xEE), 0xEF})
_RAISED = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_EXPONENT = re.compile(r"[-+−–=()n0-9]+\s*")


def tidy(text: str | None) -> str:
    """On one line, with single spaces, and without the characters that show nothing."""
    text = text.strip() if text else ""
    # The plain space is the only white space that counts as printable.
    if text.isprintable() and "  " not in text:
        return text
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(INVISIBLE.sub("", text).split())


def width(text: str, wide: float = 3) -> float:
    """A length that compares across scripts: an East Asian character counts as `wide` letters."""
    if text.isascii():
        return len(text)
    return len(text) + (wide - 1) * len(text.encode(errors="replace").translate(None, _NOT_WIDE))


def raised(text: str) -> str | None:
    """An exponent in Unicode's signs for it, if it has them."""
    return text.translate(_RAISED) if _EXPONENT.fullmatch(text) else None


def strip_punctuation(text: str) -> str:
    """The text without the arrows, brackets and punctuation around it."""
    return text.strip(" \t.…:：|/\\-–—+*·•<>«»‹›《》〈〉＜＞≪≫←→⟵⟶⇒►▶▸◄◀❮❯⟨⟩⟪⟫[]【】()（）!?")
