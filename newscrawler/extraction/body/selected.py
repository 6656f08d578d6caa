"""The body as a rule gives it: all that its selector takes, less what the rule removes."""

from turbohtml import Element

from newscrawler.extraction.body import Body
from newscrawler.extraction.body.embedded import paragraphs
from newscrawler.extraction.body.layout import lay_out_parts
from newscrawler.extraction.limits import check_text_length, parse_within_limits
from newscrawler.extraction.page import Page
from newscrawler.rules import Selector
from newscrawler.rules.selecting import Match, outermost, select


def unwanted(page: Page, selectors: tuple[Selector, ...]) -> list[Element]:
    matches = (match for selector in selectors for match in select(page.document, selector))
    return outermost(it.element for it in matches if it.element is not None and it.written is None)


def remove(elements: list[Element]) -> None:
    """An emptied block still ends the line before it."""
    for element in elements:
        if len(element):
            element.clear()
        elif element.tag not in ("html", "body"):
            element.extract()


def read_body(
    matches: list[Match], page: Page, removed: list[Element], *, needs_text: bool = False
) -> Body | None:
    """Also takes `removed` out of the page: only now, since a selector may count on them."""
    gone = set(removed)
    matches = [
        match
        for match in matches
        if not gone or match.element is None or gone.isdisjoint(_lineage(match.element))
    ]
    remove(removed)
    if texts := [match.written for match in matches if match.written is not None]:
        document = parse_within_limits(paragraphs("\n".join(texts)), page.url)
        elements = document.select("body")
    else:
        elements = outermost(match.element for match in matches if match.element is not None)
    layout = lay_out_parts(elements)
    lines = [line for line in layout.lines if line.box.element.closest("noscript") is None]
    check_text_length(sum(len(line.text) for line in lines))
    pictures = (page.picture_url(picture.element) for picture in layout.pictures)
    return Body(lines, layout.pictures) if lines or (not needs_text and any(pictures)) else None


def _lineage(element: Element) -> list[object]:
    return [element, *element.ancestors]
