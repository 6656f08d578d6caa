"""The canonical URL, where it is credible. A wrong one would fold many stories into one."""

import re
from urllib.parse import unquote, urlsplit

from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.page import Page
from newscrawler.urls import absolute_url, clean_url

_INDEX = re.compile(r"/(?:(?:index|default|home)(?:\.\w+)?)?$")
_VARIANT = re.compile(r"(?:/(?:amp|print|all|(?:page/)?\d\d?)|_\d\d?|\.amp)?(?:\.[a-z]{3,5})?$")
_SECTION = re.compile(
    r"[/?&](?:categor(?:y|ies)|cat|tags?|topics?|sections?|authors?|channel|column|list|search"
    r"|login|subscribe|404|error)(?:[/=_.]|$)"
)
_DATE = re.compile(r"/(?:19|20)\d\d(?:[/-]?[01]\d(?:[/-]?[0-3]\d)?)?(?=/|$)")
_ID = re.compile(r"(?<![a-z\d])(?=[a-z]{0,30}\d)[a-z\d]{8,}|\d{3,}|(?<=id=)\w+|(?<=[?&]p=)\d+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_DIGITS = re.compile(r"\d+")


def canonical_candidates(page: Page, title: str | None) -> list[Candidate[str]]:
    link = page.document.select_one("link[rel~=canonical i][href]")
    written = [
        (link and link.attr("href"), "canonical link", 2.0),
        (page.meta("og:url"), "meta og:url", 1.0),
    ]
    return [
        Candidate(clean_url(url), origin, weight)
        for href, origin, weight in written
        if href and len(href) <= 4000 and (url := absolute_url(page.base_url, href))
        if _is_this_story(_address(url), _address(page.url), title or "")
    ]


def _address(url: str) -> tuple[str, str]:
    parts = urlsplit(clean_url(url))
    return _INDEX.sub("", unquote(parts.path).lower()), unquote(parts.query).lower()


def _is_this_story(claimed: tuple[str, str], own: tuple[str, str], title: str) -> bool:
    if claimed == own:
        return any(claimed)
    (path, query), (own_path, own_query) = claimed, own
    whole, own_whole = f"{path}?{query}", f"{own_path}?{own_query}"
    slug = set(_WORD.findall(path.rpartition("/")[2]))
    if len(slug) >= 3 and len(slug & set(_WORD.findall(title.lower()))) > len(slug) * 0.6:
        return not _is_sibling(whole, own_whole)
    if _SECTION.search(whole) and not _SECTION.search(own_whole):
        return False
    ids, own_ids = (set(_ID.findall(_DATE.sub("", text))) for text in (whole, own_whole))
    if not ids and len(slug) < 3:
        # Too plain to name a story, unless the page's own address says no more.
        return (
            bool(path)
            and not query
            and not own_query
            and _stem(own_path) == _stem(path)
            and "/" in path[1:]
            and not own_path[-1].isdigit()
        )
    if _stem(own_path) == _stem(path):
        # A query may be dropped, but not the id in it.
        dropped = set(own_query.split("&")) - set(query.split("&"))
        return not any(
            re.match(r"(?:\w*id|p)=", pair) and "fb" not in pair for pair in dropped
        ) or (len(slug) >= 3 and not query)
    if own_path.startswith(f"{path}/"):
        return bool(ids) and own_ids <= ids
    return not _is_sibling(whole, own_whole) and not _same_folder_other_slug(
        path, own_path, ids & own_ids
    )


def _stem(path: str) -> str:
    """The path without its extension and the ending of a print, AMP or later page."""
    return _VARIANT.sub("", path, count=1)


def _is_sibling(address: str, own: str) -> bool:
    """Whether two addresses have one pattern and different numbers, as two stories' do."""
    return _DIGITS.sub("0", address) == _DIGITS.sub("0", own)


def _same_folder_other_slug(path: str, own_path: str, shared_ids: set[str]) -> bool:
    folders = (_DIGITS.sub("0", each.rpartition("/")[0]) for each in (path, own_path))
    return len(set(folders)) == 1 and not shared_ids
