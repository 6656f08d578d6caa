"""Finds where a story that is split over pages goes on."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from newscrawler.core.paging.fields import PAGE_WORD, is_plain_page_field
from newscrawler.core.paging.labels import continues_story, number_in
from newscrawler.core.paging.scripts import numeric_settings, pager_calls
from newscrawler.core.urls import absolute_url, clean_url, host_of
from newscrawler.extraction.body import Body
from newscrawler.extraction.body.blocks import Layout
from newscrawler.extraction.page import Page

# How many lines after the story's text its pager may stand.
_REACH = 30
_MOST_OFFERS = 200
# A page's number ends the path, or is a field's value.
_NUMBERED = re.compile(r"\d(?<!\d\d)\d{0,2}(?:\.[a-z]{3,5}|/)?\s*(?:[?&#;]|$)")
_EXTENSION = re.compile(r"\.[a-z]{3,5}$|/$")
_SUFFIX = re.compile(rf"[-_/,.](?P<word>(?:{PAGE_WORD}|p)[-_/]?)?(?P<number>\d{{1,3}})$")
_WRITTEN_LINK = re.compile(
    r"""href=\\?["']([^"'\\\s<>]{1,300})\\?["'][^<>]{0,100}>([^<>]{1,20})<"""
)


class _Address(NamedTuple):
    """One way to read a URL: as this page of that story."""

    story: tuple[str, str, frozenset[tuple[str, str]]]
    number: int | None = None
    # Whether the URL itself calls the number a page; a bare one may be a story's id.
    explicit: bool = False


def next_page(page: Page, layout: Layout, body: Body, *, continued: bool = False) -> str | None:
    """The next page's address is always this one's, with a page number added or raised."""
    offers = chain(_offers(layout, body), _unseen_offers(page, layout))
    numbered = [offer for offer in islice(offers, _MOST_OFFERS) if _NUMBERED.search(offer[0])]
    here = _readings(page.url) if numbered else []
    for href, label in numbered:
        url = absolute_url(page.base_url, href)
        if url and "comment" not in href.partition("#")[2].lower():
            for there in _readings(url)[1:]:
                if any(_follows(reading, there, label, continued) for reading in here):
                    return url
    return _counted_by_script(page)


def _readings(url: str) -> list[_Address]:
    """The URL as a whole, then with each thing that may be a page number taken out."""
    parts = urlsplit(clean_url(url))
    host, path = host_of(url), _EXTENSION.sub("", parts.path)
    query = frozenset(parse_qsl(parts.query))
    found = [_Address((host, path, query))]
    if suffix := _SUFFIX.search(path):
        story = (host, _EXTENSION.sub("", path[: suffix.start()]), query)
        found.append(_Address(story, int(suffix["number"]), bool(suffix["word"])))
    found += [
        _Address((host, path, query - {(name, value)}), int(value), len(name) > 1)
        for name, value in sorted(query)[:20]
        if (is_plain_page_field(name) or name.lower() == "start")
        and value.isdecimal()
        and len(value) < 4
    ]
    return found


def _follows(here: _Address, there: _Address, label: str, continued: bool) -> bool:
    if here.story != there.story or there.number is None:
        return False
    shown = number_in(label)
    if here.number is None:
        # Sites count from 0 or from 1, so the second page is 1 or 2. A link marked 1 is this page.
        return there.number in (1, 2) and shown in (None, 2)
    if there.number != here.number + 1:
        return False
    if shown is not None:
        return shown - there.number in (0, 1)
    return continued or there.explicit


def _offers(layout: Layout, body: Body) -> Iterator[tuple[str, str]]:
    """The links, with their text, that might be a pager's."""
    near = _lines_near(layout, body)
    for picture in layout.pictures:
        if picture.style.href and near.start <= picture.index <= near.stop:
            label = (picture.element.attr("alt") or "").lower()
            if _is_pager_label(label):
                yield picture.style.href, label
    for line in layout.lines[near.start : near.stop]:
        for text, style in line.runs if line.link_share else ():
            href = style.href
            if href and _NUMBERED.search(href) and _is_pager_label(label := text.strip().lower()):
                yield href, label


def _unseen_offers(page: Page, layout: Layout) -> Iterator[tuple[str, str]]:
    """The same from the page's head and its scripts. A link with a title is to another story."""
    links = page.document.select('link[rel="next"][href]:not([title])')[:5]
    if links and not any(box.role == "comments" for box in layout.boxes):
        yield from ((link.attr("href") or "", "") for link in links)
    for script in page.scripts:
        if "document.write" in (code := script[:5000]):
            written = [(href, label.lower()) for href, label in _WRITTEN_LINK.findall(code)]
            yield from ((href, label) for href, label in written if _is_pager_label(label))


def _is_pager_label(text: str) -> bool:
    return len(text) < 80 and (number_in(text) is not None or continues_story(text))


def _lines_near(layout: Layout, body: Body) -> range:
    """From the story's start to a little past its end; a pager below comments is theirs."""
    first = last = layout.headline or 0
    if body.place and body.lines:
        first, last = body.place.root.start, body.lines[-1].index
    end = last + _REACH
    for box in layout.boxes:
        if box.role == "comments" and box.start > last and box.end - box.start > 2:
            end = min(end, box.start)
    return range(first, end)


def _counted_by_script(page: Page) -> str | None:
    """Chinese content systems write the pager from a page count and an index that starts at 0."""
    path = urlsplit(page.url).path
    if not (extension := re.search(r"\.s?html?$", path)):
        return None
    for code in page.scripts:
        if not (position := _position(code)):
            continue
        current, count = position
        name = path[: extension.start()].rpartition("/")[2]
        stem = name.removesuffix(f"_{current}") if current else name
        if current + 1 < count and stem in code and (stem != name or not current):
            return absolute_url(page.url, f"./{stem}_{current + 1}{extension[0]}")
    return None


def _position(script: str) -> tuple[int, int] | None:
    """This page's index and the page count. Other names than these belong to comments' pagers."""
    for call in pager_calls(script) if "createPage" in script else ():
        if call.function.startswith("createPage") and not call.names_box:
            return call.current, call.pages
    settings = numeric_settings(script) if "currentPage" in script else {}
    count = settings.get("countpage") or settings.get("pagecount")
    return (settings["currentpage"], count) if count and "currentpage" in settings else None
