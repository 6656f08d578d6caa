"""Which part of the page a box is in, and which boxes one template made."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile, islice

from newscrawler.core.visibility import is_hidden
from newscrawler.core.wordlists import words
from newscrawler.discovery.names import CACHED_NAMES, names_title
from newscrawler.discovery.outline import Box, Outline
from newscrawler.discovery.side_headings import under_side_headings


class Region:
    """Flags. Plain numbers, since an enum's arithmetic would take a tenth of a page's time."""

    NAVIGATION = 1  # header, menus and footer
    ASIDE = 2  # a sidebar, ticker or "most read" box
    DOUBTFUL = 4  # has a name that main lists sometimes have too
    ADVERT = 8
    HIDDEN = 16
    MAIN = 32
    FOOTER = 64  # always with NAVIGATION


OFF_STAGE = Region.NAVIGATION | Region.ASIDE
_FOOT = Region.NAVIGATION | Region.FOOTER


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])", re.VERBOSE)


_NAVIGATION = _words(r"""(?:top|sub|main|site|left|side|mega)?(?:nav|navi|navbar|navigation|menus?)
    | header | masthead | topbar | breadcrumbs? | dropdown | cookies? | modal""")
_FOOTER = _words(r"foot | footer | colophon | copyright | friend-?links? | flink | yqlj | blogroll")
_ASIDE = _words(r"""side-?bars? | aside | (?:right|left)-?rail | (?:news)?ticker | marquee
    | breaking | most-?(?:read|popular|viewed)\w* | popular\w* | trending | related\w* | ranking
    | rank | paihang | phb | widget[-_](?:recent|rss|area)\w* | recent-?comments""")
_DOUBTFUL = _words(r"""side | sider | secondary | rail | widgets? | hot\w{0,4} | recommend\w*
    | tuijian | slider | slides? | carousel | swiper | banner | promo | bottom | comments
    | (?:right|left)-?bar""")
_ADVERT = _words(
    r"(?<!\d)ads?(?!\d+[a-z]) | advert\w* | adsbygoogle | sponsor\w* | guanggao | reklama"
)
_NAMED = {
    Region.ADVERT: _ADVERT,
    Region.ASIDE: _ASIDE,
    _FOOT: _FOOTER,
    Region.NAVIGATION: _NAVIGATION,
    Region.DOUBTFUL: _DOUBTFUL,
    Region.MAIN: _words(r"main | primary | content | archive | listing"),
}
_BY_PRECEDENCE = list(_NAMED)
# Most names are none of these, which one search tells.
_ANY_REGION = re.compile(
    f"[^a-z](?:{'|'.join(it.pattern.removeprefix('(?<![a-z])') for it in _NAMED.values())})",
    re.VERBOSE,
)
# "has-sidebar" and "content-sidebar-wrap" describe the layout of what holds both columns.
_LAYOUT_WORD = _words(r"""has | with | without | no | not | is | layout | enabled | none | elementor
    | empty | hide | free | content[-_]sidebar | sidebar[-_]content[-_]wrap""")
# In "right-rail__main", the layout has a rail and this is its other column.
_BESIDE_RAIL = re.compile(
    r"(?:rail|side-?bar)[\w-]{0,20}?__(?:main|primary|full)(?!.*(?:rail|side))"
)
_ROW_PART = re.compile(
    r"(?<![a-z])(?:entry|post|card|article|item|news|teaser|story|panel|media|blog)[-_]+(?:header|footer)"
)
_ROLES = {
    "nav": Region.NAVIGATION,
    "navigation": Region.NAVIGATION,
    "header": Region.NAVIGATION,
    "banner": Region.NAVIGATION,
    "footer": _FOOT,
    "contentinfo": _FOOT,
    "select": Region.NAVIGATION,
    "aside": Region.ASIDE,
    "complementary": Region.ASIDE,
    "marquee": Region.ASIDE,
    "main": Region.MAIN,
}
_MOST_SIDEBARS = 50

_STYLING_TAGS = {"b", "strong", "i", "em", "u", "font", "nobr", "center", "noindex"}
_ROW_TAGS = {"li", "tr", "article"}
_STATES = words(
    "first last odd even active current cur on sticky clearfix cf clear wow alt new red"
)
_VARIANT = re.compile(r"\d|--")
_GRID_CLASS = re.compile(r"col|span|grid|large|medium|^w\d")


def mark_places(outline: Outline, pagers: Iterable[Box]) -> None:
    """Set the kind and region of every box that holds a link."""
    boxes = [box for box in outline.boxes if box.links]
    _mark_kinds(boxes)
    by_kind: dict[int, list[Box]] = defaultdict(list)
    for box in boxes:
        by_kind[box.kind].append(box)
    root = outline.boxes[0]
    roles = {it: it.attr("role") or "" for it in root.element.select("[role]")}
    mains = set(root.element.select("main, [role=main]"))
    landmarks = [box for box in boxes if box.element in mains] if mains else []
    wrappers = _ancestors(landmarks) | _ancestors(pagers)
    titled = _ancestors([outline.title_box] if outline.title_box else [])
    headed = under_side_headings(outline)
    misnamed = _misnamed(outline, boxes)
    special = wrappers | titled | misnamed | headed.keys()
    before = outline.headlines_before
    for box in boxes:
        if box.depth < 2 or not box.parent:
            continue
        own = (roles and _ROLES.get(roles.get(box.element, ""))) or _ROLES.get(box.tag, 0)
        headlines = before[box.end_anchor] - before[box.first_anchor]
        if box.names:
            own |= _named_region(box.names, headlines < 8)
        # The class "none" means too many things to cost a story its text, but casts doubt here.
        if headlines > 1 and (is_hidden(box.element) or "none" in box.names.split()):
            own |= Region.HIDDEN
        if own & ~Region.MAIN and _is_part_of_row(outline, box, headlines, by_kind[box.kind]):
            own &= Region.ADVERT
        if box in special:
            if box in titled:
                # A header may hold the page's heading too, but not most of its text.
                is_most = outline.characters(box) > 0.6 * outline.characters(root)
                own &= Region.MAIN if is_most else Region.MAIN | Region.NAVIGATION
            if box in misnamed:
                own &= ~(OFF_STAGE | _FOOT)
            if box in headed:
                own |= Region.ADVERT if headed[box] else Region.ASIDE
            if box in wrappers:
                own &= Region.MAIN
        box.region = box.parent.region | own


@lru_cache(CACHED_NAMES)
def is_navigation(tag: str, names: str) -> bool:
    is_likely = "nav" in names or "menu" in names or "head" in names or "foot" in names
    named = _named_region(names, False) if is_likely else 0
    return bool((_ROLES.get(tag, 0) | named) & Region.NAVIGATION)


def _misnamed(outline: Outline, boxes: list[Box]) -> set[Box]:
    """Boxes with most of the page's headlines, which are no menu or sidebar whatever their names.

    One stands right under the section's title, or else is the layout around a real sidebar.
    """
    enough = max(4, outline.headlines(outline.boxes[0]) / 2)
    large = [it for it in boxes if it.links > enough and outline.headlines(it) > enough]
    large = [it for it in large if not _is_surely_beside(it)]
    found = _under_title(outline).intersection(large)
    sidebars = [it for it in boxes if it.tag == "aside" or "sidebar" in it.names]
    sidebars = [it for it in sidebars if it.tag == "aside" or "sidebar" in it.names.split()]
    for box in large:
        inside = [it for it in sidebars[:_MOST_SIDEBARS] if box in islice(it.upwards(), 1, 3)]
        if inside and 2 * sum(map(outline.headlines, inside)) < outline.headlines(box):
            found.add(box)
    return found


def _is_surely_beside(box: Box) -> bool:
    role = _ROLES.get(box.element.attr("role") or "") or _ROLES.get(box.tag, 0)
    return bool(role & OFF_STAGE) or "sidebar" in box.names.split()


def _under_title(outline: Outline) -> set[Box]:
    """The boxes that open just after the title. An empty one waits for a script's list."""
    title = outline.title_box
    if not title or not title.parent:
        return set()
    after = islice(outline.boxes, outline.boxes.index(title) + 1, None)
    found: set[Box] = set()
    for box in islice(dropwhile(lambda it: it.depth > title.depth, after), 12):
        if box.tag == "hr" or "clear" in box.names.split():
            continue
        if not box.links or box.depth < title.depth or box.first_text != title.end_text:
            break
        found.add(box)
    return found


def _ancestors(boxes: Iterable[Box]) -> set[Box]:
    found: set[Box] = set()
    for box in boxes:
        for above in box.upwards():
            if above in found:
                break
            found.add(above)
    return found


def _mark_kinds(boxes: list[Box]) -> None:
    numbers: dict[object, int] = {}
    for box in boxes:
        parent, tag, names = box.parent, box.tag, box.names
        if not parent:
            continue
        # An unclosed row holds the next.
        if tag in _STYLING_TAGS or (names and names == parent.names and tag == parent.tag):
            box.kind = parent.kind
            continue
        # What tells the box from siblings that play another part.
        label: object = ""
        if tag == "td" and box.links > 4:  # the columns of a table layout have no names
            label = box.first_anchor - parent.first_anchor
        elif names and tag not in _ROW_TAGS:
            # Drupal gives all the fields of a row the same first class.
            is_title = box.links == 1 and tag != "a" and names_title(names)
            label = "title" if is_title else _first_name(names)
        box.kind = numbers.setdefault((parent.kind, tag, label), len(numbers))


@lru_cache(CACHED_NAMES)
def _first_name(names: str) -> str:
    for name in names.split():
        if _GRID_CLASS.search(name):
            return name
        if name.replace("_", "-").rpartition("-")[2] not in _STATES:
            return _VARIANT.split(name, maxsplit=1)[0]
    return ""


@lru_cache(CACHED_NAMES)
def _named_region(names: str, may_be_advert: bool) -> int:
    found = set(map(_region_of_name, names.split()))
    for region in _BY_PRECEDENCE[not may_be_advert :] if any(found) else ():
        if region in found:
            return region
    return 0


@lru_cache(CACHED_NAMES)
def _region_of_name(name: str) -> int:
    if not _ANY_REGION.search(f" {name}") or _LAYOUT_WORD.search(name) or _BESIDE_RAIL.search(name):
        return 0
    name = _ROW_PART.sub("", name)
    return next((region for region, named in _NAMED.items() if named.search(name)), 0)


def _is_part_of_row(outline: Outline, box: Box, headlines: int, kin: list[Box]) -> bool:
    """Rows have headers, footers and "hot" badges of their own."""
    repeated = len(kin) > 1
    if box.tag == "header" and box.parent and (repeated or box.element.closest("article, main")):
        return True
    if box.links == 1 and "header" in box.names:
        # A short title stands where the other rows have their headlines.
        is_title = sum([outline.headlines(it) for it in kin[:12]]) > 1
        if is_title or box.element.matches("h2, h3, h4, :has(h2, h3, h4)"):
            return True
    # The newest post, set in full over the list.
    if box.tag == "aside" and box.element.select_one("aside > article:only-of-type:has(> h1) p"):
        return True
    if not headlines or box.tag in ("nav", "aside"):
        return False
    if repeated and headlines == 1:
        return True
    # A section's own header holds its lead stories, and no menu.
    is_header = (box.tag == "header" or "header" in box.names) and (headlines == 1 or box.headings)
    return bool(is_header) and len(box.element.select("a")) < 3 + 3 * headlines
