"""The stem that the forms of a word share, by Snowball's rules for the article's language."""

import unicodedata
from collections.abc import Callable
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


def stems(word: str, language: str) -> list[str]:
    """Of a folded word, each as `:language:stem`. None for a number or a script with no rules."""
    script = unicodedata.name(word[0], "").partition(" ")[0]
    codes = _LANGUAGES.get(script, [""])
    code = language if language in codes else codes[0]
    if not code or any(char <= "9" for char in word):
        return []
    # The rules read accents, but people type without them.
    spellings = (word, unaccented(word)) if script == "LATIN" else (word,)
    found = (unaccented(_stemmer(code)(each) or each) for each in dict.fromkeys(spellings))
    return [f":{code}:{stem}" for stem in dict.fromkeys(found)]
