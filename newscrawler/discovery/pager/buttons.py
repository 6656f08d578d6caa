"""A "load more" button that names the address of the next rows."""

import re

from turbohtml import Document, Element

from newscrawler.core.page_addresses import Address, address_of
from newscrawler.core.paging.labels import LOAD_WORDS, Role, role_of_words
from newscrawler.core.paging.numbering import is_first_page_of, is_paged, numbering_of, step
from newscrawler.core.paging.pager import Verdict
from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import absolute_url
from newscrawler.discovery.outline import Outline
from newscrawler.discovery.pager.places import Pager

_URL_ATTRIBUTE = re.compile(
    r"(?:data-)?(?:hx|ic)-get(?:-from)?"
    r"|data-(?:(?:ajax|load|more|next|page|fetch|remote)[-_]?){0,3}"
    r"(?:url|href|link|path|endpoint|next|more|page)"
)
_CANDIDATES = """button, [hx-get], [data-hx-get], [data-url], [data-href], [data-next],
    [data-next-url], [data-next-page], [class*=more i], [id*=more i], turbo-frame[loading=lazy]"""
_LOADER_NAME = re.compile(r"(?i)(?:load|show|ajax)[-_]?more|infinite|next[-_]?page")
# A plain link that only says "more" leads to a section or a story.
_LOADS = re.compile(rf"load(?<!\wload)|{LOAD_WORDS}")
_ON_SCROLL = re.compile(r"revealed|intersect")
_MOST_CANDIDATES = 300


def button_pagers(document: Document, outline: Outline) -> list[Pager]:
    elements = document.select(_CANDIDATES)[-_MOST_CANDIDATES:]
    short = (it for it in outline.anchors if it.address and 3 < len(it.text) < 24)
    elements += [it.box.element for it in short if _LOADS.search(it.text.lower())][
        -_MOST_CANDIDATES:
    ]
    targets = {it: target for it in elements if (target := _target(it, outline))}
    if not targets:
        return []
    pagers = [
        Pager(
            box,
            outline.anchors[box.first_anchor : box.end_anchor],
            Verdict(targets[box.element].url),
        )
        for box in outline.boxes
        if box.element in targets and box.links < 2
    ]
    # Where every row has one, it unfolds that row.
    headlines = outline.headlines(outline.boxes[0])
    is_in_rows = len({it.verdict.next_page for it in pagers}) > max(1, headlines / 2)
    return [] if is_in_rows else pagers


def _target(element: Element, outline: Outline) -> Address | None:
    named = [element.attr(name) for name in element.attrs if _URL_ATTRIBUTE.fullmatch(name)]
    is_frame = element.tag == "turbo-frame"
    written = [element.attr("src" if is_frame else "href"), *named]
    # A bare page number is no address, and neither is a template for one.
    paths = [it for it in written if it and ("/" in it or "?" in it) and "{" not in it]
    if not paths or "disabled" in element.attrs:
        return None
    label = tidy(element.text[:200]) or tidy(element.attr("value") or element.attr("aria-label"))
    role = role_of_words(label)
    names = f"{element.attr('class')} {element.attr('id')}"
    is_sure = role in (Role.MORE, Role.OLDER, Role.NEXT, None) and bool(
        _LOADER_NAME.search(names)
        or _ON_SCROLL.search(element.attr("hx-trigger") or element.attr("data-hx-trigger") or "")
        or (role and _LOADS.search(label.lower()))
    )
    if not is_sure and not is_frame and not (named and role in (Role.MORE, Role.OLDER, Role.NEXT)):
        return None
    here = outline.address
    for url in filter(None, (absolute_url(outline.base, it) for it in paths)):
        there = address_of(url)
        ahead = step(here, there)
        if there.site != here.site or there.key == here.key or is_first_page_of(here, there):
            continue
        if is_paged(there):
            # An offset that counts down, such as the last id shown, is not a named page.
            if ahead is None or ahead >= 0:
                return there
        elif not is_frame and _has_position(there, is_sure=is_sure):
            return there
    return None


def _has_position(there: Address, *, is_sure: bool) -> bool:
    """An endpoint that lacks one is given it by a script, so only a browser can ask it."""
    if is_sure:
        return bool(re.search(r"\d|[?&]\w+=[^&]{12}", f"{there.path}?{there.query}"))
    numbering = numbering_of(there)
    return bool(numbering and numbering.number < 1000 and not there.path.endswith("html"))
