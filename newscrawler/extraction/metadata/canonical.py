"""The canonical URL, where it is credible. A wrong one would fold many stories into one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from newscrawler.core.urls import absolute_url, clean_url
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.page import Page

_INDEX = re.compile(r"/(?:(?:index|default|home)(?:\.\w+)?)?$")
_VARIANT = re.compile(
    r"(?:/(?:amp|print|all|page/\d\d?)|(?<=\d{4})_\d\d?|\.amp)?(?:\.[a-z]{3,5})?$"
)
_SECTION = re.compile(
    r"[/?&](?:categor(?:y|ies)|cat|tags?|topics?|sections?|authors?|channel|column|list|search"
    r"|login|subscribe|404|error)(?:[/=_.]|$)"
)
_DATE = re.compile(r"/(?:19|20)\d\d(?:[/-]?[01]\d(?:[/-]?[0-3]\d)?)?(?=/|$)")
_ID = re.compile(r"(?<![a-z\d])(?=[a-z]{0,30}\d)[a-z\d]{8,}|\d{3,}|(?<=id=)\w+|(?<=[?&]p=)\d+")
_ID_PARAMETER = re.compile(r"(?:\w*id|p|no|idx\w*)=|\w+=\d{3}")
_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|jhtml|cfm|cgi|do|action)$")
_WORD = re.compile(r"[^\W\d_]{3,}")
_DIGITS = re.compile(r"\d+")


def canonical_candidates(page: Page, title: str | None) -> Iterator[Candidate[str]]:
    """The most trusted first. One that is not this story's address has no weight."""
    link = page.document.select_one("link[rel~=canonical i][href]")
    written = [
        (link and link.attr("href"), "canonical link", 2.0),
        (page.meta("og:url"), "meta og:url", 1.0),
    ]
    for href, origin, weight in written:
        url = absolute_url(page.base_url, href) if href and len(href) <= 4000 else None
        if url and _is_this_story(_Address.of(url), _Address.of(page.url), title or ""):
            yield Candidate(clean_url(url), origin, weight)
        elif url:
            yield Candidate(url, f"{origin}, taken for another page's address", 0.0)


@dataclass(frozen=True)
class _Address:
    path: str
    query: str

    @classmethod
    def of(cls, url: str) -> "_Address":
        parts = urlsplit(clean_url(url))
        return cls(_INDEX.sub("", unquote(parts.path).lower()), unquote(parts.query).lower())

    def __str__(self) -> str:
        return f"{self.path}?{self.query}"

    @property
    def stem(self) -> str:
        """The path without its extension and the ending of a print, AMP or later page."""
        return _VARIANT.sub("", self.path, count=1)

    @property
    def slug(self) -> set[str]:
        return set(_WORD.findall(self.stem.rpartition("/")[2]))

    @property
    def ids(self) -> set[str]:
        return set(_ID.findall(_DATE.sub("", str(self))))

    @property
    def pattern(self) -> str:
        return _DIGITS.sub("0", str(self))

    @property
    def folder_pattern(self) -> str:
        return _DIGITS.sub("0", self.path.rpartition("/")[0])


def _is_this_story(claimed: _Address, own: _Address, title: str) -> bool:
    if claimed == own:
        return bool(own.path or own.query)
    has_slug = len(claimed.slug) >= 3
    if claimed.stem == own.stem:
        # A query may be dropped, but not the part of it that tells stories apart.
        dropped = set(own.query.split("&")) - set(claimed.query.split("&")) - {""}
        if not claimed.query and (not claimed.path or _SCRIPT.search(claimed.path)):
            return bool(claimed.path) and not dropped
        in_path = not claimed.query and (has_slug or claimed.ids)
        return bool(in_path) or not any(map(_ID_PARAMETER.match, dropped))
    # A home page, a section or a front page is too plain to name one story.
    is_section = _SECTION.search(str(claimed)) and not _SECTION.search(str(own))
    if is_section or not (claimed.ids or has_slug):
        return False
    # One pattern with other numbers is the site's next story.
    if claimed.pattern == own.pattern:
        return False
    if has_slug and len(claimed.slug & set(_WORD.findall(title.lower()))) > len(claimed.slug) * 0.6:
        return True
    if own.path.startswith(f"{claimed.path}/"):
        return bool(claimed.ids) and own.ids <= claimed.ids
    return claimed.folder_pattern != own.folder_pattern or bool(own.ids and own.ids <= claimed.ids)
