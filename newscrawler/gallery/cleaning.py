"""A copy of a page that runs nothing and asks the network for nothing."""

import re
from html import escape
from uuid import uuid4

from turbohtml import Document, Element
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from newscrawler.gallery.copies import Copy, Gap

# A second lock: nothing that the sanitiser lets through needs it.
CONTENT_POLICY = (
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "img-src 'self' file: data:; base-uri 'none'; form-action 'none'\">"
)

_TAGS = """a abbr address article aside b bdi bdo big blockquote br caption center cite code col
    colgroup dd del details dfn div dl dt em figcaption figure footer h1 h2 h3 h4 h5 h6 header
    hgroup hr i img ins kbd li main mark nav ol p pre q rp rt ruby s samp section small span strike
    strong sub summary sup table tbody td tfoot th thead time tr tt u ul var wbr"""
_ATTRIBUTES = {
    "*": "id class title lang dir align",
    "a": "href name",
    "img": "src alt width height",
    "ol": "start reversed type",
    "td": "colspan rowspan",
    "th": "colspan rowspan scope",
    "time": "datetime",
}
_WITH_CONTENT = """script style template svg iframe noembed noframes title select textarea datalist
    audio canvas"""
_SANITIZER = Sanitizer(
    Policy(
        tags=frozenset(_TAGS.split()),
        attributes={tag: frozenset(names.split()) for tag, names in _ATTRIBUTES.items()},
        url_schemes=frozenset(("http", "https", "mailto")),
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=frozenset(_WITH_CONTENT.split()),
        add_link_rel=frozenset(("noopener", "noreferrer")),
    )
)


class Cleaner:
    def __init__(self) -> None:
        # No page can guess it, so none can pass its own text off as a gap.
        self._mark = uuid4().hex
        self._gaps: list[Gap] = []

    def leave_gap(self, element: Element, gap: Gap) -> None:
        element.attrs[gap.attribute] = f"{self._mark}-{len(self._gaps)}"
        self._gaps.append(gap)

    def copy(self, document: Document, url: str) -> Copy:
        """An image keeps no `src` but a gap."""
        body = document.select_one("body")
        for image in document.select(f'img[src]:not([src^="{self._mark}"])'):
            del image.attrs["src"]
        html = _SANITIZER.sanitize(body) if body else ""
        pieces = re.split(rf' (?:src|href)="{self._mark}-(\d+)"', html)
        parts = [self._gaps[int(piece)] if odd % 2 else piece for odd, piece in enumerate(pieces)]
        return Copy([_opening(document, url), *parts, "</body></html>\n"])


def _opening(document: Document, url: str) -> str:
    root, title = document.root, document.select_one("title:not(svg *)")
    kept = {name: root.attr(name) for name in ("lang", "dir")} if root else {}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in kept.items() if value)
    return (
        f'<!DOCTYPE html>\n<html{attributes}><head><meta charset="utf-8">{CONTENT_POLICY}'
        '<meta http-equiv="x-dns-prefetch-control" content="off">'
        f'<meta name="source" content="{escape(url)}">'
        f"<title>{escape(title.text if title else url)}</title></head><body>"
    )
