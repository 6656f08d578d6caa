"""A short text that stays the same for as long as a list does, as an ETag should.

That of a page covers every link, and the text of the box around the stories. A clock, a counter
or a token elsewhere is no change. That of anything else covers all of its bytes.
"""

from typing import TYPE_CHECKING

from turbohtml import Element

from newscrawler.core.markup import decode
from newscrawler.core.models import Listing
from newscrawler.core.utils import md5
from newscrawler.discovery.content import MAX_PAGE_BYTES
from newscrawler.discovery.values import distinct

if TYPE_CHECKING:
    from newscrawler.discovery.pages import Reading

# Keeps a fingerprint under 128 characters. A box further out serves as well.
_MOST_STEPS = 12
_LEADING = "[onclick], [data-href], [data-url], [data-next], [hx-get], option, base, link[rel=next]"
_TARGETS = ("href", "onclick", "data-href", "data-url", "data-next", "hx-get", "value")


def fingerprint_of(
    body: bytes, url: str, listing: Listing, readings: "list[Reading]"
) -> str | None:
    """None where there is no list, or it is loaded from elsewhere. Takes the page's scripts out."""
    if listing.list_url or not (listing.articles or listing.sitemaps):
        return None
    is_shown = readings and distinct(readings[0].links) == listing.articles
    # Markup that came inside JSON or gzip would have to be unpacked again.
    if not is_shown or body[:200].lstrip().startswith((b"{", b"\x1f\x8b")):
        return md5(url.encode() + body)
    steps = _steps_to(readings[0].box_of_rows().element)
    return _of_page(readings[0].outline.boxes[0].element, url, steps)


def is_unchanged(body: bytes, url: str, content_type: str | None, fingerprint: str) -> bool:
    """Raises `Refused` for a page past a limit."""
    steps, is_of_page, _ = fingerprint.partition(":")
    if not is_of_page:
        return fingerprint == md5(url.encode() + body)
    if len(body) > MAX_PAGE_BYTES:
        return False
    from newscrawler.discovery.pages import parse_page

    root = parse_page(decode(body, url, content_type), url).root
    return root is not None and fingerprint == _of_page(root, url, steps)


def _steps_to(element: Element) -> str:
    """Its place among its siblings, after that of each ancestor."""
    line = [element, *(it for it in element.ancestors if isinstance(it, Element))][-2::-1]
    places = (sum(isinstance(it, Element) for it in each.previous_siblings) for each in line)
    return ".".join([str(place + 1) for place in places][:_MOST_STEPS])


def _of_page(root: Element, url: str, steps: str) -> str | None:
    selector = "".join(f" > :nth-child({int(step)})" for step in steps.split(".") if step)
    box = root.select_one(f":root{selector}") if selector else root
    if box is None:
        return None
    box.remove("script, style")
    parts = [url, box.text, *(it.attr("href") for it in root.iter_elements("a"))]
    parts += (it.attr(name) for it in root.select(_LEADING) for name in _TARGETS)
    parts += (it.attr("datetime") or it.attr("title") for it in box.select("[datetime], [title]"))
    content = "\0".join(filter(None, parts)).encode(errors="replace")
    return f"{steps}:{md5(content)}"
