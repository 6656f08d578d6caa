"""What a page's HTML shows of pictures that only running its scripts would bring."""

import re
from itertools import accumulate, islice
from typing import NamedTuple

from turbohtml import Document, Element

from newscrawler.core.decoration import is_decoration
from newscrawler.core.paging.controls import Control
from newscrawler.core.picture_sources import lazy_sources
from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import absolute_url
from newscrawler.gallery.furniture import is_furniture
from newscrawler.gallery.script_data import builds_addresses

# Fewer may be the page's cover and its author.
_A_GALLERY = 3
# In bytes. A page with more text is there to be read, whatever is empty in it.
_SHORT, _A_CAPTION = 1000, 60
_SLOT = re.compile(
    r"(?i)(?:\w+[-_])?(?:galler(?:y|ie)|album|photos?|pictures|pics|images|slideshow|portfolio)"
    r"(?:[-_]?(?:list|grid|wall|box|wrap(?:per)?|container|root|app|items))?"
)
_LOADS = re.compile(r"(?i)load[-_ ]?more|infinite[-_]?(?:scroll|load)|scroll[-_]?sentinel")
_BUTTONS = 'button, [role=button], a[href="#"], a[href^="javascript:"], a:not([href])'
_AROUND = "header, nav, aside, footer"


class Signs(NamedTuple):
    """A page with no scripts has none."""

    # One of its scripts is in a file, where an app's code would be.
    has_app: bool = False
    # It has little text, and no picture of its own.
    is_short: bool = False
    # It has an empty place for them, or a script that puts their addresses together.
    awaits_pictures: bool = False
    # It is mostly pictures, with a button or an endless scroll for more.
    loads_more: bool = False


def signs_of(document: Document, url: str) -> Signs:
    if not (scripts := document.select('script:not([type*="json" i])')):
        return Signs()
    has_app = any(script.attr("src") for script in scripts)
    pictures = (image for image in document.select("img") if _is_content(image, url))
    shown = len(list(islice(pictures, _A_GALLERY)))
    # Only as far as it matters, since this runs for every page.
    most = _SHORT + _A_CAPTION * len(document.select("img")) * (shown >= _A_GALLERY)
    texts = (each.text for each in document.select("p, li, td, pre") if not each.closest(_AROUND))
    is_short = all(size < most for size in accumulate(len(tidy(it).encode()) for it in texts))
    if shown >= _A_GALLERY:
        loads_more = is_short and _loads_more(document)
        return Signs(has_app, loads_more=loads_more)
    awaits = any(map(_is_empty_slot, document.select("div, ul, section"))) or (
        is_short and any(builds_addresses(script.text) for script in scripts)
    )
    return Signs(has_app, is_short=is_short and not shown, awaits_pictures=awaits)


def _is_content(image: Element, url: str) -> bool:
    source = absolute_url(url, next(iter(lazy_sources(image)), image.attr("src") or None))
    is_its_own = source and not (is_decoration(source) or image.closest(f"{_AROUND}, noscript"))
    return bool(is_its_own) and not is_furniture(image)


def _names(element: Element) -> str:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"[:200]


def _is_empty_slot(element: Element) -> bool:
    if not any(map(_SLOT.fullmatch, _names(element).split())) or element.closest(_AROUND):
        return False
    has_picture = element.select_one("img[src], [data-src], a[href], video, iframe, [style*=url]")
    return (
        not (has_picture or "url" in (element.attr("style") or "")) and len(tidy(element.text)) < 30
    )


def _loads_more(document: Document) -> bool:
    for button in document.select(_BUTTONS):
        if Control((tidy(button.text[:100]),), _names(button)).loads_more and not button.closest(
            _AROUND
        ):
            return True
    return any(_LOADS.search(_names(each)) for each in document.select("div"))
