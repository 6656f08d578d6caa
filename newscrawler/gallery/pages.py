"""One pass over a page, which notes its pictures and links and readies it for saving."""

from collections.abc import Sequence

from turbohtml import Document, Element

from newscrawler.core.css import read_css
from newscrawler.core.markup import base_url
from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import clean_url, story_fragment, url_id
from newscrawler.gallery.addresses import (
    Resolver,
    is_worth_fetching,
    names_a_picture,
    names_another_file,
)
from newscrawler.gallery.choosing import backgrounds, full_sizes, image_choices
from newscrawler.gallery.cleaning import Cleaner
from newscrawler.gallery.copies import Copy, Gap
from newscrawler.gallery.found import Address, Candidate, Findings
from newscrawler.gallery.furniture import is_furniture, names_furniture
from newscrawler.gallery.scope import Scope
from newscrawler.gallery.script_data import pictures_in

_LONGEST_ALT = 2000
_DECLARING = frozenset(
    """og:image og:image:url og:image:secure_url twitter:image twitter:image:src image
    thumbnailurl""".split()
)
# A picture goes beside these, since their content is not kept or has no room for one.
_CLOSED = frozenset("img input br hr embed iframe audio canvas select textarea svg table".split())
_PLAIN_ATTRIBUTES = frozenset("class id href src alt title rel target width height".split())


def read_page(
    document: Document, url: str, scope: Scope, is_drawn: bool = False
) -> tuple[Findings, Copy]:
    """Uses the document up. Of a drawn page, it leaves out what scripts add to any page."""
    reader = _Reader(Resolver(base_url(document, url)), is_drawn)
    for element in list(document.iter_elements()):
        reader.read(element)
    reader.read_data(document)
    return reader.findings(scope), reader.cleaner.copy(document, url)


def read_style_sheet(text: str, url: str) -> Findings:
    reader = _Reader(Resolver(url))
    reader.read_css(text)
    return reader.findings(Scope(()))


class _Reader:
    def __init__(self, resolve: Resolver, is_drawn: bool = False) -> None:
        self.cleaner = Cleaner()
        self._resolve, self._is_drawn = resolve, is_drawn
        self._data: list[str] = []
        # For search engines, which get other crops of what the page shows.
        self._described: list[str] = []
        self._held = 0
        self._furniture: set[str] = set()
        self._is_at_furniture = False
        self._pictures: dict[str, Candidate] = {}
        self._links: dict[str, None] = {}
        self._style_sheets: dict[str, None] = {}
        self._shown: set[str] = set()
        self._declared: Candidate | None = None

    def findings(self, scope: Scope) -> Findings:
        links = (clean_url(url) for url in self._links if url in scope)
        return Findings(
            [each for each in self._pictures.values() if self._is_wanted(each)],
            [Address(url, url_id(url)) for url in self._style_sheets],
            [Address(url, url_id(url)) for url in links if not names_another_file(url)],
            self._held,
        )

    def _is_wanted(self, picture: Candidate) -> bool:
        return not (
            self._is_drawn and (picture.url_id in self._furniture or names_furniture(picture.url))
        )

    def read(self, element: Element) -> None:
        self._is_at_furniture = self._is_drawn and is_furniture(element)
        if not _PLAIN_ATTRIBUTES.issuperset(element.attrs):
            values = (element.attr(name) or "" for name in element.attrs if name[:5] == "data-")
            self._data += (
                it for it in values if it[:1] in ("[", "{") and not is_furniture(element)
            )
            for url in backgrounds(element, self._resolve):
                self._show_at(element, url)
            for url in full_sizes(element, self._resolve):
                self._note([url], element.attr("alt"))
        match element.tag:
            case "img" | "amp-img":
                self._image(element)
            case "a" | "area":
                self._link(element)
            case "meta":
                self._meta(element)
            case "link":
                self._head_link(element)
            case "script" if "ld+json" in (element.attr("type") or "").lower():
                is_gallery = "Gallery" in element.text
                (self._data if is_gallery else self._described).append(element.text)
            case "script" if not element.attr("src"):
                self._data.append(element.text)
            case "style":
                self.read_css(element.text)
            case "object" | "embed" | "iframe" | "frame" | "input" | "image":
                self._embedded(element)

    def read_data(self, document: Document) -> None:
        """Last, so that the saved page gains only the pictures that it would lack."""
        known = {
            it.url_id for each in self._pictures.values() for it in (each, each.fallback) if it
        }
        self._is_at_furniture, body = False, document.select_one("body")
        for script in self._data + ([] if known else self._described):
            for addresses, caption in pictures_in(script):
                urls = [url for url in map(self._resolve, addresses) if url]
                if not urls or (key := url_id(urls[0])) in known:
                    continue
                if is_worth_fetching(urls[0]) and not names_furniture(urls[0]):
                    known.add(key)
                    self._held += 1
                    self._note(urls, caption)
                    if body:
                        body.append(image := Element("img", {"alt": caption or ""}))
                        self.cleaner.leave_gap(image, Gap("src", tuple(map(url_id, urls))))

    def read_css(self, text: str) -> None:
        styles = read_css(text)
        self._style_sheets |= dict.fromkeys(filter(None, map(self._resolve, styles.imports)))
        for written in styles.pictures:
            self._note_written(written)

    def _note(self, urls: Sequence[str], alt: str | None, *, linked: bool = False) -> Candidate:
        alt = tidy((alt or "")[:_LONGEST_ALT]) or None
        fallback = None
        for url in reversed(urls[1:]):
            fallback = Candidate(url, url_id(url), alt, fallback=fallback)
        key = url_id(urls[0])
        if self._is_at_furniture:
            self._furniture.add(key)
        candidate = self._pictures.setdefault(key, Candidate(urls[0], key, linked=linked))
        candidate.alt, candidate.fallback = candidate.alt or alt, candidate.fallback or fallback
        candidate.linked &= linked
        return candidate

    def _note_written(self, written: str | None) -> Candidate | None:
        url = self._resolve(written)
        return self._note([url], None) if url and is_worth_fetching(url) else None

    def _image(self, image: Element) -> None:
        choices, source = image_choices(image, self._resolve), (image.attr("src") or "").strip()
        image.tag = "img"
        if not choices:
            if source[:11].lower() == "data:image/":
                self.cleaner.leave_gap(image, Gap("src", (), source))
            else:
                image.extract()
            return
        candidate: Candidate | None = self._note(choices, image.attr("alt"))
        # The copy that a lazy loader keeps for visitors without scripts.
        if not self._shown.isdisjoint(choices) and image.closest("noscript"):
            image.extract()
            return
        self._shown.update(choices)
        versions = []
        while candidate:
            versions.append(candidate.url_id)
            candidate = candidate.fallback
        # A stand-in's size would hide the picture.
        if {image.attr("width"), image.attr("height")} & {"0", "1"}:
            for side in ("width", "height"):
                image.attrs.pop(side, None)
        self.cleaner.leave_gap(image, Gap("src", tuple(versions)))

    def _show_at(self, element: Element, url: str) -> None:
        """Without its styles the page would lose this picture, so it becomes an image."""
        label = element.attr("alt") or element.attr("aria-label")
        image = Element("img", {"alt": ""})
        self.cleaner.leave_gap(image, Gap("src", (self._note([url], label).url_id,)))
        if element.tag in _CLOSED:
            element.insert_before(image)
        else:
            element.insert(0, image)

    def _link(self, link: Element) -> None:
        written = (link.attr("href") or "").strip()
        if self._is_drawn and (route := story_fragment(written)):
            url = (self._resolve(written) or self._resolve.base.partition("#")[0]) + route
            self._links[url], link.attrs["href"] = None, url
        elif not (url := self._resolve(written) or ""):
            if not written.lower().startswith(("#", "mailto:")):
                link.attrs.pop("href", None)
        elif names_a_picture(url) and is_worth_fetching(url):
            thumbnail = link.select_one("img")
            candidate = self._note([url], thumbnail.attr("alt") if thumbnail else None, linked=True)
            self.cleaner.leave_gap(link, Gap("href", (candidate.url_id,), url))
        else:
            self._links[url] = None
            link.attrs["href"] = url + "".join(written.partition("#")[1:])

    def _meta(self, meta: Element) -> None:
        name = (meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or "").lower()
        content = (meta.attr("content") or "").strip()
        if name in _DECLARING and ("/" in content or "." in content):
            self._declared = self._note_written(content)
        elif name in ("og:image:alt", "twitter:image:alt") and self._declared:
            self._note([self._declared.url], content)

    def _head_link(self, link: Element) -> None:
        relations = (link.attr("rel") or "").lower().split()
        if "image_src" in relations:
            self._note_written(link.attr("href"))
        elif url := self._resolve(link.attr("href")):
            if "stylesheet" in relations or link.attr("as") == "style":
                self._style_sheets[url] = None
            elif "next" in relations:
                self._links[url] = None

    def _embedded(self, element: Element) -> None:
        written = (element.attr(name) for name in ("src", "data", "href", "xlink:href"))
        if not (url := self._resolve(next(filter(None, written), None))):
            return
        if element.tag in ("input", "image") or names_a_picture(url):
            if is_worth_fetching(url):
                self._show_at(element.closest("svg") or element, url)
        elif element.tag in ("iframe", "frame"):
            self._links[url] = None
