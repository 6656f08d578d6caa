"""The stem that the forms of a word share, by Snowball's rules for the article's language."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from newscrawler.search.folding import unaccented

# The languages that Snowball has for each script. The first serves where the article's does not,
# as for English words in a Chinese story.
_LANGUAGES = {
    "LATIN": "en ca cs da de eo es et eu fi fr ga hu id it lt nl no pl pt ro sr st sv tr".split(),
    "CYRILLIC": ["ru", "sr"],
    "ARABIC": ["ar", "fa"],
    "DEVANAGARI": ["hi", "ne"],
    "ARMENIAN": ["hy"],
    "GREEK": ["el"],
    "TAMIL": ["ta"],
    # Not for Hebrew itself.
    "HEBREW": ["", "yi"],
}
_KNOWN = {code for codes in _LANGUAGES.values() for code in codes if code}
_ALIKE = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "ms": "id"}


def stem_language(language: str | None) -> str:
    """For an article's `language`, such as pt-BR."""
    code = (language or "").lower().replace("_", "-").partition("-")[0]
    return code if code in _KNOWN else _ALIKE.get(code, "en")


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from Stemmer import Stemmer

    stem: Callable[[str], str] = Stemmer(language, maxCacheSize=0).stemWord
    return stem


@cache
def _rules_for(initial: str, language: str) -> str:
    codes = _LANGUAGES.get(unicodedata.name(initial, "").partition(" ")[0], [""])
    return language if language in codes else codes[0]


def stems(word: str, language: str) -> tuple[str, ...]:
    """Of a folded word, each as `:language:stem`. None for a number or a script with no rules."""
    code = _rules_for(word[0], language)
    if not code or (not word.isalpha() and min(word) <= "9"):
        return ()
    stem = _stemmer(code)
    first = f":{code}:{unaccented(stem(word) or word)}"
    # The rules read accents, but people type without them.
    if word.isascii() or not (plain := unaccented(word)).isascii():
        return (first,)
    other = f":{code}:{unaccented(stem(plain) or plain)}"
    return (first,) if other == first else (first, other)


def ascii_stems(words: Sequence[str], language: str) -> Iterator[str]:
    """For words of the letters a to z, each of which has one stem. It is quicker for many."""
    code = _rules_for("a", language)
    found = list(map(_stemmer(code), words))
    if not (all(found) and all(map(str.isascii, found))):
        found = [unaccented(stem or word) for stem, word in zip(found, words, strict=True)]
    return map(f":{code}:".__add__, found)
