"""Where a list page has its pagers, and which of them is the main list's."""

from collections.abc import Iterator
from itertools import islice

from turbohtml import Document

from newscrawler.core.paging.pager import next_page, read_script
from newscrawler.core.urls import absolute_url
from newscrawler.discovery.outline import Box, Outline, common_box
from newscrawler.discovery.pager.buttons import button_pagers
from newscrawler.discovery.pager.calls import PageCalls
from newscrawler.discovery.pager.links import controls_of, link_pagers
from newscrawler.discovery.pager.places import Pager

__all__ = ["Pager", "controls_of", "next_list_page", "pagers_of"]

# Longer scripts are libraries, which know nothing of this page.
_LONGEST_SCRIPT = 30_000
_MOST_PAGERS = 12
_NEXT_ATTRIBUTES = ("data-next-page", "data-next-url", "data-next")


def pagers_of(document: Document, outline: Outline) -> list[Pager]:
    pagers = link_pagers(outline, PageCalls(document, outline))
    # Plain pages are better than bare rows, where a list offers both.
    if not any(it.verdict.is_own and it.verdict.next_page for it in pagers):
        pagers = button_pagers(document, outline) + pagers
    for box in outline.scripts:
        if (
            "json" in (box.element.attr("type") or "")
            or len(code := box.element.text) > _LONGEST_SCRIPT
        ):
            continue
        if verdict := read_script(outline.address, outline.base, code):
            pagers.append(Pager(box, [], verdict))
    pagers = [it for it in pagers if not _is_in_sidebar(outline, it)]
    return sorted(pagers, key=lambda pager: not pager.verdict.is_own)[:_MOST_PAGERS]


def _is_in_sidebar(outline: Outline, pager: Pager) -> bool:
    """Only a plain name counts: a pager is otherwise the best sign of the main list."""
    for box in islice(pager.box.upwards(), 6):
        if box.depth > 1 and (box.tag == "aside" or "sidebar" in box.names.split()):
            return outline.characters(box) < 0.7 * outline.characters(outline.boxes[0])
    return False


def next_list_page(
    document: Document, outline: Outline, pagers: list[Pager], main: Box | None
) -> str | None:
    def nearness(pager: Pager) -> tuple[int, ...]:
        verdict, depth = pager.verdict, common_box(pager.box, main).depth if main else 0
        # Links are believed before a script, which may be left over from an older design.
        return (
            verdict.is_own,
            bool(pager.anchors),
            depth,
            verdict.is_numbered,
            bool(verdict.next_page),
        )

    verdicts = (it.verdict for it in sorted(pagers, key=nearness, reverse=True))
    declared = (absolute_url(outline.base, it) for it in _declared(document, outline))
    return next_page(outline.address, verdicts, declared)


def _declared(document: Document, outline: Outline) -> Iterator[str | None]:
    """In the head, where the page leaves it for a "load more" script, or in a lone link."""
    yield from (it.attr("href") for it in document.select("[rel~=next i][href]")[:_MOST_PAGERS])
    for element in document.select(", ".join(f"[{it}]" for it in _NEXT_ATTRIBUTES))[:_MOST_PAGERS]:
        values = filter(None, map(element.attr, _NEXT_ATTRIBUTES))
        # A bare page number is no address.
        yield from (value for value in values if "/" in value or "?" in value)
    # An electronic paper's next sheet. It is no pager, since it stands by the index of sheets.
    yield from (it.address.url for it in outline.anchors if it.address and it.text[:3] == "下一版")
