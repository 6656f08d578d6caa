"""Selectors that give the value that one of an article's fields has today."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from turbohtml import Element

from newscrawler.core.plain_text import tidy
from newscrawler.explaining.naming import selectors_for, tag_of
from newscrawler.extraction.articles import Reading, other_page
from newscrawler.extraction.front_image import selected_pictures
from newscrawler.extraction.metadata import selected
from newscrawler.extraction.metadata.candidates import letters
from newscrawler.rules import Selector
from newscrawler.rules.model import OWN_TEXT
from newscrawler.rules.selecting import Match, select

Reader = Callable[[list[Match]], Any]

# An element that is named otherwise may hold the same value by chance, and not on the next page.
_NAMES = {
    "title": r"title|headline|\bh1\b",
    "published_at": "date|time|pub|issued|creat",
    "authors": "author|byl|creator",
    "source": "source|mediaid",
    "tags": "tag|keyword",
    "front_image": "image|thumbnail",
}
_UPDATE = re.compile(r"modif|(?<![a-z])updat|lastmod|dateupdat", re.IGNORECASE)
_MOST_ELEMENTS = 12
_MOST_SCANNED = 10_000
_LONGEST_HOLDER = 400


def field_selectors(key: str, reading: Reading) -> list[Selector]:
    """Those that match nothing else come first, and of them, those that are named for the field."""
    read, wanted, elements = _search(key, reading)
    selectors = (it for each in islice(elements, _MOST_ELEMENTS) for it in _selectors(key, each))
    ranks = {}
    for selector in dict.fromkeys(selectors):
        matches = select(reading.page.document, selector)
        if read(matches) == wanted:
            is_loose = key not in ("authors", "tags") and any(
                read([match]) != wanted for match in matches[1:5]
            )
            is_named = key == "next" or re.search(_NAMES[key], selector.query, re.IGNORECASE)
            if not is_loose or len(matches) <= 3 or key == "front_image":
                ranks[selector] = (is_loose, not is_named)
    return sorted(ranks, key=ranks.__getitem__)


def link_selectors(element: Element) -> Iterator[Selector]:
    """For a link to the next page, which only its words or its neighbour may tell apart."""
    if element.tag == "link":
        yield Selector('link[rel="next"]')
        return
    named = list(selectors_for(element))
    yield from (Selector(query) for query in named if re.search("next|older|more", query, re.I))
    text = tidy(element.text)
    if re.fullmatch(r"[^\d'\"]{1,30}", text):
        yield Selector(f"//{tag_of(element)}[normalize-space()='{text}']")
    for holder, rest in ((element, ""), (element.parent, " a")):
        siblings = holder.previous_siblings if isinstance(holder, Element) else ()
        before = next((it for it in siblings if isinstance(it, Element)), None)
        for name in (before.attr("class") or "").split() if before is not None else ():
            if re.fullmatch(r"[a-z_-]*(?:current|active|selected|this)[a-z]*|cur|on", name):
                yield Selector(f".{name} + {'*' if rest else 'a'}{rest}")
    # A numbered link is the next page only from this one.
    if not text.isdecimal():
        yield from map(Selector, named)


def _selectors(key: str, element: Element) -> Iterator[Selector]:
    if key == "next":
        yield from link_selectors(element)
        return
    queries = list(selectors_for(element))
    yield from map(Selector, queries)
    if key in ("title", "authors", "source") and element.select_one("*") is not None:
        yield from (Selector(query, OWN_TEXT) for query in queries)


def _search(key: str, reading: Reading) -> tuple[Reader, Any, Iterator[Element]]:
    """How the field is read, what it has to come to, and the elements that may hold it."""
    page, article, clock = reading.page, reading.article, reading.facts.clock
    metas = _metas(key, reading)
    if key == "title":
        headline = [] if reading.facts.headline is None else [reading.facts.headline]
        elements = chain(page.document.select("h1")[:2], headline, metas)
        return lambda it: (t := selected.read_title(it)) and t.text, article.title, elements
    if key == "published_at":

        def read(matches: list[Match]) -> str:
            found = selected.read_published(matches, clock, page.url, [])
            return str(found and found.moment)

        stamped = page.document.select("time, [itemprop=datePublished]")[:5]
        shown = chain(stamped, _holders(reading, article.published_text or ""))
        shown_once = (it for it in shown if not _is_update(it))
        return read, str(article.published_at), chain(metas, shown_once)
    if key == "authors":
        holders = _holders(reading, article.authors[0])
        return selected.read_authors, article.authors, chain(holders, metas)
    if key == "source":
        holders = _holders(reading, article.source or "")
        return selected.read_source, article.source, chain(holders, metas)
    if key == "tags":
        return selected.read_tags, article.tags, chain(metas, _holders(reading, article.tags[0]))
    if key == "front_image":
        url = article.front_image_url
        pictures = (*reading.body.lead_pictures, *reading.body.pictures)
        images = (it.element for it in pictures if page.picture_url(it.element) == url)
        return lambda it: selected_pictures(it, page)[:1], [url], chain(metas, images)
    links = page.document.select("a[href], link[rel=next]")
    onward = (it for it in links if Match(it).url(page.base_url) == article.next_page)
    return lambda it: other_page(it, page), article.next_page, onward


def _metas(key: str, reading: Reading) -> list[Element]:
    def name(meta: Element) -> str:
        return " ".join(meta.attr(it) or "" for it in ("name", "property", "itemprop")).lower()

    metas = reading.page.document.select("meta[content]")[:500] if key in _NAMES else []
    named = [it for it in metas if re.search(_NAMES[key], name(it))]
    return [it for it in named if not _is_update(it) and not re.search("image:", name(it))][:7]


def _is_update(element: Element) -> bool:
    names = " ".join(element.attr(it) or "" for it in ("name", "property", "itemprop", "class"))
    return bool(_UPDATE.search(names)) and "publish" not in names.lower()


def _holders(reading: Reading, value: str) -> Iterator[Element]:
    """The small elements that show this text, the innermost first."""
    wanted = letters(value)
    holders = []
    pending: list[Element] = reading.page.document.select("body") if wanted else []
    for _ in range(_MOST_SCANNED):
        if not pending:
            break
        element = pending.pop()
        text = tidy(element.text[: 50 * _LONGEST_HOLDER])
        is_small = len(text) <= _LONGEST_HOLDER and len(element.text) < 50 * _LONGEST_HOLDER
        if is_small and wanted not in letters(text):
            continue
        if is_small and element.closest("nav, aside, script, style, noscript, svg") is None:
            holders.append((len(text), element))
        pending += (it for it in element.children[::-1] if isinstance(it, Element))
    # Of those with the same text, the first on the page and the outermost.
    yield from (element for _, element in sorted(holders, key=lambda pair: pair[0]))
