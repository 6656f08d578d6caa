"""Where a story that is split over pages has its pager, and which addresses are its pages."""

import re
from collections.abc import Iterator
from itertools import islice

from newscrawler.core.page_addresses import Address, UrlType, address_of
from newscrawler.core.paging.fields import is_plain_page_field
from newscrawler.core.paging.labels import Role, continues_story, number_in
from newscrawler.core.paging.numbering import is_first_page_of, numbering_of, step
from newscrawler.core.paging.pager import PageLink, next_page, read_links, read_script
from newscrawler.core.urls import absolute_url
from newscrawler.extraction.body import Body
from newscrawler.extraction.body.blocks import Layout
from newscrawler.extraction.page import Page

# How many lines after the story's text its pager may stand.
_REACH = 30
_MOST_LINKS = 200
# A page's number ends the path, or is a field's value.
_NUMBERED = re.compile(r"\d(?<!\d\d)\d{0,2}(?:\.[a-z]{3,5}|/)?\s*(?:[?&#;]|$)")
_WRITTEN_LINK = re.compile(
    r"""href=\\?["']([^"'\\\s<>]{1,300})\\?["'][^<>]{0,100}>([^<>]{1,20})<"""
)
# One that writes a pager stands where the pager is to be.
_SCRIPTS = "body script:not([src], [type*=json])"
_PROGRAM = re.compile(r"\.(?!s?html?$)\w+$")
_STATIC_FILE = re.compile(r"\.s?html?(?:[?#]|$)")


def next_story_page(page: Page, layout: Layout, body: Body, *, continued: bool) -> str | None:
    """Its address is always this one's, with a page number added or raised by one."""
    scripts = [it.text[:20_000] for it in page.document.select(_SCRIPTS)]
    labelled = list(islice(_labelled_links(layout, body, scripts), _MOST_LINKS))
    declared, counting = _declared(page, layout), _counting(page, scripts)
    if not (labelled or declared or counting):
        return None
    here = address_of(page.url)
    links = [_own_link(page, here, *it, continued) for it in dict.fromkeys(labelled)]
    verdicts = [read_links(here, [it for it in links if it])]
    for script in counting:
        verdict = read_script(here, page.url, script)
        # One that leads to a query, or to other files, turns the pages of comments or of a list.
        if verdict and verdict.next_page and _is_next_file(here, address_of(verdict.next_page)):
            verdicts.append(verdict)
    heads = (_own_link(page, here, href, "", continued) for href in declared)
    url = next_page(here, verdicts, (it.target.url for it in heads if it and it.target))
    return url if url and _pages_ahead(here, address_of(url)) == 1 else None


def _pages_ahead(here: Address, there: Address) -> int | None:
    """None unless the two differ in a page number, and in nothing that names another story."""
    numbering = numbering_of(there)
    if not numbering or numbering.number > 999 or there.host != here.host:
        return None
    if field := numbering.field:
        is_plain = is_plain_page_field(field) or field.lower() == "start"
        changed = {*here.query.split("&")} ^ {*there.query.split("&")}
        passing = here.field_names if _is_named_by_path(here) else ()
        is_alike = all(it.partition("=")[0] in (field, "", *passing) for it in changed)
        if not (is_plain and is_alike and here.path.rstrip("/") == there.path.rstrip("/")):
            return None
        is_first = f"&{field}=" not in f"&{here.query}"
    elif here.query == there.query or _is_named_by_path(here):
        is_first = is_first_page_of(there, here)
    else:
        return None
    if not is_first:
        return step(here, there)
    # Sites count from 0 or from 1, so the second page is 1 or 2.
    return 1 if numbering.number == 1 else numbering.number - 1


def _is_named_by_path(address: Address) -> bool:
    """Then its query may be a session's token, or tell where the reader came from."""
    bare = address_of(address.url.partition("?")[0])
    return bare.url_type is UrlType.STORY and not _PROGRAM.search(bare.path)


def _is_next_file(here: Address, there: Address) -> bool:
    return there.path != here.path and _pages_ahead(here, there) == 1


def _own_link(page: Page, here: Address, href: str, label: str, continued: bool) -> PageLink | None:
    url = absolute_url(page.base_url, href)
    if not url or "comment" in href.partition("#")[2].lower():
        return None
    there, shown = address_of(url), number_in(label)
    if not (numbering := numbering_of(there)) or _pages_ahead(here, there) is None:
        return None
    # Where both addresses have a number, a bare one may be the id of another story.
    if step(here, there) is not None:
        is_named = continued or (numbering.named and numbering.field != "p")
        if not (is_named if shown is None else shown - numbering.number in (0, 1)):
            return None
    return PageLink(there, shown, Role.NEXT if shown is None else None)


def _labelled_links(layout: Layout, body: Body, scripts: list[str]) -> Iterator[tuple[str, str]]:
    """The links, with their text, that might be a pager's: near the story, or in a script."""
    near = _lines_near(layout, body)
    for picture in layout.pictures:
        if (href := picture.style.href) and near.start <= picture.index <= near.stop:
            label = (picture.element.attr("alt") or "").lower()
            if _NUMBERED.search(href) and _is_pager_label(label):
                yield href, label
    for line in layout.lines[near.start : near.stop]:
        for text, style in line.runs if line.link_share else ():
            href = style.href
            if href and _NUMBERED.search(href) and _is_pager_label(label := text.strip().lower()):
                yield href, label
    for script in scripts:
        if "document.write" in (code := script[:5000]):
            written = [(href, label.lower()) for href, label in _WRITTEN_LINK.findall(code)]
            yield from ((href, label) for href, label in written if _is_pager_label(label))


def _declared(page: Page, layout: Layout) -> list[str]:
    """A link with a title is to another story, and one on a page with comments may be theirs."""
    links = page.document.select('link[rel="next"][href]:not([title])')[:5]
    if links and any(box.role == "comments" for box in layout.boxes):
        return []
    return [link.attr("href") or "" for link in links]


def _counting(page: Page, scripts: list[str]) -> list[str]:
    """Chinese content systems write the pager of a story's files from a page count."""
    if not _STATIC_FILE.search(page.url):
        return []
    return [it for it in scripts if "createPage" in it or "currentPage" in it]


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
