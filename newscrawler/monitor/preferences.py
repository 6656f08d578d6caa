"""The reader's language and theme: from a link, else a cookie, else the browser."""

import re

from flask import Response, g, request

from newscrawler.monitor.translations import LANGUAGES, catalogue

CHOICES = {"lang": LANGUAGES, "theme": ("auto", "light", "dark")}
_YEAR = 365 * 86400


def _chosen(name: str) -> str | None:
    offers = request.args.get(name), request.cookies.get(f"newscrawler_{name}")
    return next((offer for offer in offers if offer in CHOICES[name]), None)


def language() -> str:
    if "language" not in g:
        ranked = sorted(request.accept_languages, key=lambda offer: -offer[1])
        wanted = (re.split("[-_]", tag.lower())[0] for tag, quality in ranked if quality)
        g.language = _chosen("lang") or next((tag for tag in wanted if tag in LANGUAGES), "en")
    return str(g.language)


def theme() -> str:
    return _chosen("theme") or "auto"


def remember(response: Response) -> None:
    for name, choices in CHOICES.items():
        if (choice := request.args.get(name)) in choices:
            response.set_cookie(
                f"newscrawler_{name}", choice or "", _YEAR, httponly=True, samesite="Lax"
            )


def translate(english: str, **values: object) -> str:
    return _filled(catalogue(language()).gettext(english), **values)


def translate_plural(one: str, many: str, n: int) -> str:
    return _filled(catalogue(language()).ngettext(one, many, n), n=n)


def _filled(text: str, **values: object) -> str:
    """Plain text, in which whole numbers have separators."""
    return text.format_map({n: f"{v:,}" if isinstance(v, int) else v for n, v in values.items()})
