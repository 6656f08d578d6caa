"""The gettext catalogues in locale/. The source is in English, which needs none."""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

LANGUAGES = ("en", "zh")


@cache
def catalogue(language: str) -> NullTranslations:
    """Compiled in memory, so that there is no .mo file to build or to go out of date."""
    if language == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    source = (files(__package__) / "locale" / f"{language}.po").read_bytes()
    compiled = BytesIO()
    write_mo(compiled, read_po(BytesIO(source), abort_invalid=True))
    return GNUTranslations(BytesIO(compiled.getvalue()))
