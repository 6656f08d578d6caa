"""The gettext catalogues in locale/. The source is in English, which needs none."""

import re
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO
from string import Formatter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog

LANGUAGES = ("en", "zh")
_LONGEST_RECORDED = 600


@cache
def _messages(language: str) -> "Catalog":
    from babel.messages.pofile import read_po

    source = (files(__package__) / "locale" / f"{language}.po").read_bytes()
    return read_po(BytesIO(source), abort_invalid=True)


@cache
def catalogue(language: str) -> NullTranslations:
    """Compiled in memory, so that there is no .mo file to build or to go out of date."""
    if language == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo

    compiled = BytesIO()
    write_mo(compiled, _messages(language))
    return GNUTranslations(BytesIO(compiled.getvalue()))


def recorded(english: str, language: str) -> str:
    """A reason or an error that was put into English elsewhere, with its values filled in."""
    if language == "en" or len(english) > _LONGEST_RECORDED:
        return english
    for form, translation in _forms(language):
        if found := form.fullmatch(english):
            values = {name: recorded(text, language) for name, text in found.groupdict().items()}
            return translation.format_map(values)
    return english


@cache
def _forms(language: str) -> list[tuple[re.Pattern[str], str]]:
    """Those with no values first, and then those with the most words of their own."""
    texts = {str(m.id): str(m.string) for m in _messages(language) if m.context == "cause"}
    ordered = sorted(texts, key=lambda text: ("{" in text, -len(re.sub(r"{\w+}", "", text))))
    return [(_pattern(english), texts[english]) for english in ordered]


def _pattern(english: str) -> re.Pattern[str]:
    """A value named `n` is a number."""
    kinds = {None: "", "n": r"(?P<n>[\d,.]+)"}
    return re.compile(
        "".join(
            re.escape(text) + kinds.get(name, f"(?P<{name}>.+?)")
            for text, name, *_ in Formatter().parse(english)
        )
    )
