"""What a page's HTML shows of the work that it leaves to scripts."""

import re
from typing import NamedTuple

from turbohtml import Document, Element

from newscrawler.core.markup import APP_MOUNTS
from newscrawler.core.paging.controls import Control
from newscrawler.core.paging.labels import Role
from newscrawler.core.plain_text import tidy
from newscrawler.core.sites import is_same_site
from newscrawler.core.urls import absolute_url

# Less than a site's menu and footer alone come to.
_BARE = 200
_MOUNTS = f"{APP_MOUNTS}, main, article"
_SLOTS = "div, ul, ol, table, tbody, section"
_SLOT_NAME = re.compile(
    r"(?i)(?:news|article|post|story|stories|notice|data|info)s?[-_]?(?:list|body|content|detail)?"
    r"|(?:main[-_]?)?(?:content|list|detail|feed)s?(?:[-_]?(?:box|wrap|container))?|zoom|\w*app|\w*root"
)
_TEMPLATES = (
    "[v-for], [v-html], [v-cloak], [ng-repeat], [ng-bind-html], [x-for], [x-html],"
    " [hx-trigger*=load], [data-hx-trigger*=load], turbo-frame[src], [data-ng-repeat], [ms-for],"
    " [ms-repeat], [data-bind*=foreach], [data-bind*='html:']"
)
_ASKS_FOR_DATA = re.compile(r"(?i)ajax|axios|fetch\(|XMLHttp|\$\.(?:get|post)|getJSON|\.load\(")
_NAME = re.compile(r"""["'][#.]?([\w-]+)["' ]""")
_SPACER = re.compile(r"(?i)clear|clr|blank|space|line|mask|overlay|\bads?\b")
_SPLASH = re.compile(r"(?i)^(?:app|page|pre)?[-_]?(?:splash|loading|loader|spinner|skeleton)")
_SCAN = re.compile(r"(?i)(?!.*(?:loading|loader|spin|logo|splash)).*\.(?:jpe?g|png)\b.*")
_ENDLESS = re.compile(r"(?i)infinite[-_]?(?:scroll|load)|scroll[-_]?sentinel|endless")


class Scripted(NamedTuple):
    # Next to nothing but scripts.
    is_bare: bool = False
    # An empty place for them to draw in, or a template for them to fill.
    has_hole: bool = False
    # An empty element whose class speaks of content, or that a script with a request names.
    # Plain pages have those too.
    has_gap: bool = False
    # Any empty element that has a name. That counts only where a seed gives no link at all.
    has_room: bool = False
    # A button or an endless scroll that only they can work.
    has_more: bool = False


def scripted(document: Document) -> Scripted:
    """Takes the document apart."""
    if not (scripts := [script.text for script in document.select("script") if _is_code(script)]):
        return Scripted()
    words = {
        word for code in filter(_ASKS_FOR_DATA.search, scripts) for word in _NAME.findall(code)
    }
    for unseen in document.select("script, style, noscript, title, nav, aside, footer"):
        unseen.extract()
    text = tidy(document.root.text if document.root else "")
    slots = document.select(_SLOTS)
    named = (slot for slot in slots if _is_named(slot, "id"))
    has_hole = any(map(_is_empty, (*document.select(_MOUNTS), *named)))
    has_hole = has_hole or document.select_one(_TEMPLATES) is not None
    is_bare = len(text.encode()) < _BARE and not document.select_one("h1, h2, video, p, img")
    rooms = [slot for slot in slots if _is_room(slot)]
    if len(text.encode()) < _BARE:  # a splash screen, or a custom element with nothing in it yet
        has_hole = has_hole or any(map(_is_waiting, document.select("body *")))
    has_gap = any(_is_named(room, "class") or words.intersection(_names(room)) for room in rooms)
    has_gap = has_gap or any(map(_is_blank, document.select("h1[id], h2[id]")))
    return Scripted(is_bare, has_hole, has_gap, bool(rooms), _has_more(document))


def _is_code(script: Element) -> bool:
    kind = (script.attr("type") or "script").lower()
    has_code = script.attr("src") or script.text.strip()
    return bool(has_code) and ("script" in kind or kind == "module")


def _is_named(element: Element, attribute: str) -> bool:
    return any(map(_SLOT_NAME.fullmatch, (element.attr(attribute) or "")[:100].split()))


def _names(element: Element) -> list[str]:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"[:200].split()


def _is_room(element: Element) -> bool:
    return any(not _SPACER.search(name) for name in _names(element)) and _is_empty(element)


def _is_waiting(element: Element) -> bool:
    is_custom = "-" in element.tag and _is_blank(element)
    return is_custom or any(map(_SPLASH.search, _names(element)))


def _is_blank(element: Element) -> bool:
    return not (element.text.strip() or element.select_one("img, a"))


def _is_empty(element: Element) -> bool:
    """But for a spinner or a "Loading…"."""
    if len(tidy(element.text)) >= 30 or element.select_one("a[href], video, iframe, h1"):
        return False
    # A notice may be no more than a scan.
    return not any(_SCAN.fullmatch(image.attr("src") or "") for image in element.select("img"))


def _has_more(document: Document) -> bool:
    for element in document.select("button, a, [role=button], [onclick], div[class], div[id]"):
        names = f"{element.attr('class') or ''} {element.attr('id') or ''}"
        if _ENDLESS.search(names):
            return True
        href = (element.attr("href") or "#").strip()
        is_inert = element.attr("disabled") is not None or "disabled" in names
        if is_inert or not (href == "#" or href.startswith("javascript:")):
            continue
        if element.tag == "div" and element.select_one("div, a, button"):
            continue
        control = Control((tidy(element.text[:100]),), names)
        # A pager keeps its "next" on the last page, with nothing behind it.
        acts = element.tag == "button" or element.attr("onclick") or re.search(r"\([^0)]", href)
        if control.loads_more or (acts and control.role in (Role.NEXT, Role.OLDER)):
            return True
    return False


def frames(document: Document, url: str) -> list[str]:
    """The pages of its own site that it shows in frames."""
    found = (absolute_url(url, it.attr("src") or "") for it in document.select("iframe, frame"))
    return list(dict.fromkeys(it for it in found if it and it != url and is_same_site(it, url)))
