"""One walk over a page: its boxes, texts and links, numbered so that any box is a range of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from turbohtml import Document, Element, Node, Text

from newscrawler.core.markup import base_url
from newscrawler.core.plain_text import tidy
from newscrawler.discovery.addresses import Address, address_of, is_route, link_address
from newscrawler.discovery.fragments import keep_rows_apart
from newscrawler.discovery.scripts import url_in_script
from newscrawler.discovery.wording import HEADLINE_WIDTH, TIME_HINT, label_width
from newscrawler.errors import Refused

# The parser, like a browser, stops nesting at 512. Unclosed tags take a real page that far now
# and then, but not with thousands of elements.
MAX_DEPTH = 500
_MAX_TOO_DEEP = 2_000
MAX_ELEMENTS = 400_000
MAX_LINKS = 100_000

_UNSEEN = {"head", "style", "svg", "template", "textarea", "iframe", "object"}
# WordPress writes a post's tags and categories into its class, and these may be any word.
# A hash may spell one too.
_NO_NAME = re.compile(
    r"(?<!\S)(?:tag|category|author)-\S+|(?<![a-z])(?=[a-f]*\d)[\da-f][\da-f-]{7,}"
)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TRAIL = re.compile(r"crumbs?(?![a-z])|(?<!\S)(?:position|location|weizhi|dqwz|place)(?!\S)")
_LONGEST_TIME = 90
_TARGET_ATTRIBUTES = ("data-href", "data-url", "hx-get")


@dataclass(slots=True, eq=False)
class Box:
    """An element. Each `first_*` and `end_*` pair is a range in one of the outline's lists."""

    element: Element
    tag: str
    parent: "Box | None"
    depth: int
    # Its classes, then its id, in lower case.
    names: str
    first_text: int
    first_anchor: int
    end_text: int = 0
    end_anchor: int = 0
    pictures: int = 0

    def upwards(self) -> Iterator["Box"]:
        """This box, then its ancestors."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def holds(self, anchor: "Anchor") -> bool:
        return self.first_anchor <= anchor.index < self.end_anchor

    @property
    def links(self) -> int:
        return self.end_anchor - self.first_anchor


@dataclass(slots=True, eq=False)
class Anchor:
    """Something to click. Without an address it runs a script or leads nowhere."""

    index: int
    box: Box
    address: Address | None
    text: str = ""


@dataclass(slots=True)
class Outline:
    address: Address
    base: str
    title: str
    # The heading, or else the breadcrumb trail, that names the section.
    title_box: Box | None = None
    boxes: list[Box] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    # The box that each text is directly in.
    owners: list[Box] = field(default_factory=list)
    # Running totals, so that a sum over any box takes one subtraction.
    _characters: list[int] = field(default_factory=lambda: [0])
    _times: list[int] = field(default_factory=lambda: [0])
    _headlines: list[int] = field(default_factory=lambda: [0])

    def text(self, box: Box, most: int = 40) -> str:
        """The box's first `most` texts, with a space between them."""
        return " ".join(self.texts[box.first_text : min(box.end_text, box.first_text + most)])

    def characters(self, box: Box) -> int:
        return self._characters[box.end_text] - self._characters[box.first_text]

    def times(self, first_text: int, end_text: int) -> int:
        """How many of these texts look like a time."""
        return self._times[end_text] - self._times[first_text]

    def headlines(self, box: Box) -> int:
        """How many links in the box have a text as long as a headline."""
        return self._headlines[box.end_anchor] - self._headlines[box.first_anchor]

    def add_text(self, text: str, owner: Box) -> None:
        self.texts.append(text)
        self.owners.append(owner)
        self._characters.append(self._characters[-1] + len(text))
        is_time = len(text) <= _LONGEST_TIME and (owner.tag == "time" or TIME_HINT.match(text))
        self._times.append(self._times[-1] + bool(is_time))

    def finish(self) -> None:
        for anchor in self.anchors:
            anchor.text = self.text(anchor.box)[:1000]
        keep_rows_apart(self.anchors, self.address.url)
        last_key = None
        for anchor in self.anchors:
            counts = False
            if anchor.address and label_width(anchor.text) >= HEADLINE_WIDTH:
                counts, last_key = anchor.address.key != last_key, anchor.address.key
            self._headlines.append(self._headlines[-1] + counts)
        self.title_box = self._find_title_box()

    def _find_title_box(self) -> Box | None:
        # A linked <h1> is a logo or a story; many of them are the headings of widgets.
        headings = [
            it for it in self.boxes if it.tag == "h1" and self.characters(it) and not it.links
        ]
        if len(headings) == 1 and not headings[0].element.closest("a, aside"):
            return headings[0]
        return next((it for it in self.boxes if _TRAIL.search(it.names) and it.links), None)


def common_box(one: Box, other: Box) -> Box:
    """The innermost box around both."""
    while one is not other:
        if one.depth < other.depth:
            one, other = other, one
        assert one.parent
        one = one.parent
    return one


def outline_of(document: Document, url: str, base: str | None = None) -> Outline:
    base = base or base_url(document, url)
    title = document.select_one("title")
    here = link_address(url, url) or address_of(url)
    outline = Outline(here, base, tidy(title.text[:500]) if title else "")
    assert document.root  # the HTML parser always makes one
    root = Box(document.root, "html", None, 0, "", 0, 0)
    outline.boxes.append(root)
    stack: list[tuple[Box, Iterator[Node]]] = [(root, iter(document.root))]
    too_deep = 0
    while stack:
        box, children = stack[-1]
        for node in children:
            if isinstance(node, Text):
                if text := tidy(node.data):
                    outline.add_text(text, box)
            elif isinstance(node, Element) and node.tag not in _UNSEEN:
                too_deep += box.depth >= MAX_DEPTH
                if too_deep > _MAX_TOO_DEEP:
                    raise Refused(f"a page with tags nested more than {MAX_DEPTH} deep")
                # A script has a place on the page, since it may write the pager, but no text.
                content = iter(() if node.tag == "script" else node)
                stack.append((_open(outline, node, box), content))
                break
        else:
            stack.pop()
            box.end_text, box.end_anchor = len(outline.texts), len(outline.anchors)
            if box.parent:
                box.parent.pictures += box.pictures
    outline.finish()
    return outline


def _open(outline: Outline, element: Element, parent: Box) -> Box:
    if len(outline.boxes) > MAX_ELEMENTS:
        raise Refused(f"a page with more than {MAX_ELEMENTS:,} elements")
    if len(outline.anchors) > MAX_LINKS:
        raise Refused(f"a page with more than {MAX_LINKS:,} links")
    tag, attr = element.tag, element.attr
    names = f"{attr('class') or ''} {attr('id') or ''}"[:400].strip()
    if names:
        names = _NO_NAME.sub("", _CAMEL.sub("-", names).lower()).strip()
    texts, anchors = len(outline.texts), len(outline.anchors)
    box = Box(element, tag, parent, parent.depth + 1, names, texts, anchors, pictures=tag == "img")
    outline.boxes.append(box)
    if tag in ("a", "button", "option") or attr("onclick") or attr("data-href"):
        target = link_address(outline.base, _written_target(element))
        outline.anchors.append(Anchor(anchors, box, target))
    return box


def _written_target(element: Element) -> str | None:
    if element.tag == "option":
        value = element.attr("value") or ""
        return value if re.search(r"[/?]|\.[a-z]", value) else None
    href = (element.attr("href") or "").strip()
    if is_route(href[1:]) if href[:1] == "#" else href and href[:11].lower() != "javascript:":
        # What a template engine has yet to fill in is no address.
        return None if "{{" in href or "${" in href else href
    script = f"{href} {element.attr('onclick') or ''}"
    return next(filter(None, map(element.attr, _TARGET_ATTRIBUTES)), None) or url_in_script(script)
