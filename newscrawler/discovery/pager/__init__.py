"""From a list page to the page after it."""

from turbohtml import Document

from newscrawler.discovery.addresses import address_of
from newscrawler.discovery.outline import Box, Outline, common_box
from newscrawler.discovery.pager.calls import PageCalls
from newscrawler.discovery.pager.links import Pager, link_pagers
from newscrawler.discovery.pager.numbering import is_first_page_of, is_paged, is_same_list, step
from newscrawler.discovery.pager.written import written_pager
from newscrawler.discovery.scripts import without_comments
from newscrawler.urls import absolute_url

__all__ = ["Pager", "next_page", "pagers_of"]

# Longer scripts are libraries, which know nothing of this page.
_LONGEST_SCRIPT = 30_000
_MOST_PAGERS = 12


def pagers_of(document: Document, outline: Outline) -> list[Pager]:
    scripts = {
        element: without_comments(text)
        for element in document.iter_elements("script")
        if len(text := element.text) < _LONGEST_SCRIPT and "pag" in text.lower()
        if "json" not in (element.attr("type") or "")
    }
    pagers = link_pagers(outline, PageCalls(document, outline, list(scripts.values())))
    for element, script in scripts.items():
        if len(pagers) < _MOST_PAGERS and (written := written_pager(script, outline.address)):
            box = next((it for it in outline.boxes if it.element == element), outline.boxes[0])
            url = absolute_url(outline.base, written.next_page)
            pagers.append(Pager(box, [], url, has_ended=url is None))
    return sorted(pagers, key=lambda pager: not pager.is_own)[:_MOST_PAGERS]


def next_page(
    document: Document, outline: Outline, pagers: list[Pager], main: Box | None
) -> str | None:
    """The main list's pager decides. A `<link rel=next>` counts only where it is silent."""

    def nearness(pager: Pager) -> tuple[bool, bool, int, bool]:
        depth = common_box(pager.box, main).depth if main else 0
        # Links are believed before a script, which may be left over from an older design.
        return pager.is_own, bool(pager.anchors), depth, bool(pager.next_page)

    telling = [it for it in pagers if it.next_page or it.has_ended]
    if not telling:
        return _declared_next(document, outline)
    best = max(telling, key=nearness)
    if best.next_page:
        return best.next_page
    # "Newer" and "Older" may stand in separate boxes.
    if other := next((it.next_page for it in telling if it.next_page and it.is_own), None):
        return other
    return None if best.is_own else _declared_next(document, outline)


def _declared_next(document: Document, outline: Outline) -> str | None:
    link = document.select_one("link[rel~=next i][href]")
    if not link or not (url := absolute_url(outline.base, link.attr("href"))):
        return None
    here, there = outline.address, address_of(url)
    ahead = step(here, there)
    if there.key == here.key or is_first_page_of(here, there) or (ahead is not None and ahead < 1):
        return None
    return url if is_same_list(here, there) or is_paged(there) else None
