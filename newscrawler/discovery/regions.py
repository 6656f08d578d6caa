"""Which part of the page a box is in, and which boxes one template made."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntFlag, auto
from itertools import dropwhile, islice

from newscrawler.core.plain_text import strip_punctuation
from newscrawler.core.visibility import is_hidden
from newscrawler.discovery.outline import Box, Outline
from newscrawler.discovery.rows import TITLE_NAME
from newscrawler.discovery.wording import SIDE_HEADING


class Region(IntFlag):
    NAVIGATION = auto()  # header, menus and footer
    ASIDE = auto()  # a sidebar, ticker or "most read" box
    DOUBTFUL = auto()  # has a name that main lists sometimes have too
    ADVERT = auto()
    HIDDEN = auto()
    MAIN = auto()


OFF_STAGE = Region.NAVIGATION | Region.ASIDE


@dataclass(frozen=True, slots=True)
class Place:
    # Equal for boxes that are reached through the same tags and classes.
    kind: int
    region: Region


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])", re.VERBOSE)


_NAVIGATION = _words(r"""(?:top|sub|main|site|left|side|mega)?(?:nav|navi|navbar|navigation|menus?)
    | header | masthead | topbar | foot | footer | colophon | breadcrumbs? | copyright | dropdown
    | friend-?links? | flink | yqlj | blogroll | cookies? | modal""")
_ASIDE = _words(r"""side-?bars? | aside | (?:right|left)-?rail | (?:news)?ticker | marquee
    | breaking | most-?(?:read|popular|viewed)\w* | popular\w* | trending | related\w* | ranking
    | rank | paihang | phb | widget[-_](?:recent|rss|area)\w* | recent-?comments""")
_DOUBTFUL = _words(r"""side | sider | secondary | rail | widgets? | hot\w{0,4} | recommend\w*
    | tuijian | slider | slides? | carousel | swiper | banner | promo | bottom | comments
    | (?:right|left)-?bar""")
_ADVERT = _words(
    r"(?<!\d)ads?(?!\d+[a-z]) | advert\w* | adsbygoogle | sponsor\w* | guanggao | reklama"
)
_MAIN = _words(r"main | primary | content | archive | listing")
# "has-sidebar" and "content-sidebar-wrap" describe the layout of what holds both columns.
_LAYOUT_WORD = _words(r"""has | with | without | no | not | is | layout | enabled | none | elementor
    | content[-_]sidebar | sidebar[-_]content[-_]wrap""")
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
    "footer": Region.NAVIGATION,
    "contentinfo": Region.NAVIGATION,
    "select": Region.NAVIGATION,
    "aside": Region.ASIDE,
    "complementary": Region.ASIDE,
    "marquee": Region.ASIDE,
    "main": Region.MAIN,
}
_NOWHERE = Region(0)
_MOST_SIDEBARS = 50

_STYLING_TAGS = {"b", "strong", "i", "em", "u", "font", "nobr", "center", "noindex"}
_ROW_TAGS = {"li", "tr", "article"}
_STATE_CLASS = re.compile(
    r"(?:.*[-_])?(?:first|last|odd|even|active|current|cur|on|sticky|clearfix|cf|clear|wow|alt|new|red)"
)
_GRID_CLASS = re.compile(r"col|span|grid|large|medium|^w\d")


def places_of(outline: Outline, pagers: Iterable[Box]) -> dict[Box, Place]:
    """The place of every box that holds a link."""
    boxes = [box for box in outline.boxes if box.links]
    kinds = _kinds(boxes)
    repeats = Counter(kinds.values())
    landmarks = [box for box in boxes if box.tag == "main" or box.element.attr("role") == "main"]
    wrappers = _ancestors(landmarks) | _ancestors(pagers)
    titled = _ancestors([outline.title_box] if outline.title_box else [])
    headed = _under_side_headings(outline)
    misnamed = _misnamed(outline, boxes)
    places: dict[Box, Place] = {}
    for box in boxes:
        region = places[box.parent].region if box.parent else _NOWHERE
        if box.depth > 1:
            own = _own_region(outline, box, repeats[kinds[box]] > 1)
            if box in titled:
                # A header may hold the page's heading too, but not most of its text.
                is_most = outline.characters(box) > 0.6 * outline.characters(boxes[0])
                own &= Region.MAIN if is_most else Region.MAIN | Region.NAVIGATION
            if box in misnamed:
                own &= ~OFF_STAGE
            if box in headed:
                own |= Region.ASIDE
            region |= own & Region.MAIN if box in wrappers else own
        places[box] = Place(kinds[box], region)
    return places


def _misnamed(outline: Outline, boxes: list[Box]) -> set[Box]:
    """Boxes with most of the page's headlines, which are no menu or sidebar whatever their names.

    One stands right under the section's title, or else is the layout around a real sidebar.
    """
    enough = max(4, outline.headlines(outline.boxes[0]) / 2)
    large = [it for it in boxes if outline.headlines(it) > enough and not _is_surely_beside(it)]
    found = _under_title(outline).intersection(large)
    sidebars = [it for it in boxes if it.tag == "aside" or "sidebar" in it.names.split()]
    for box in large:
        inside = [it for it in sidebars[:_MOST_SIDEBARS] if box in islice(it.upwards(), 1, 3)]
        if inside and 2 * sum(map(outline.headlines, inside)) < outline.headlines(box):
            found.add(box)
    return found


def _is_surely_beside(box: Box) -> bool:
    role = _ROLES.get(box.element.attr("role") or "") or _ROLES.get(box.tag, _NOWHERE)
    return bool(role & OFF_STAGE) or "sidebar" in box.names.split()


def _under_title(outline: Outline) -> set[Box]:
    """The boxes that open just after the title. An empty one waits for a script's list."""
    title = outline.title_box
    if not title or not title.parent:
        return set()
    after = islice(outline.boxes, outline.boxes.index(title) + 1, None)
    found: set[Box] = set()
    for box in islice(dropwhile(lambda it: it.depth > title.depth, after), 12):
        if box.tag in ("br", "hr") or "clear" in box.names.split():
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


def _kinds(boxes: list[Box]) -> dict[Box, int]:
    numbers: dict[object, int] = {}
    kinds: dict[Box, int] = {}
    for box in boxes:
        parent = box.parent
        if not parent:
            kinds[box] = -1
        elif box.tag in _STYLING_TAGS or _is_unclosed_row(box, parent):
            kinds[box] = kinds[parent]
        else:
            kinds[box] = numbers.setdefault((kinds[parent], box.tag, _label(box)), len(numbers))
    return kinds


def _is_unclosed_row(box: Box, parent: Box) -> bool:
    return bool(box.names) and (box.tag, box.names) == (parent.tag, parent.names)


def _label(box: Box) -> object:
    """What tells the box from siblings that play another part."""
    if box.tag in _ROW_TAGS:
        return ""
    if box.tag == "td" and box.links > 4 and box.parent:
        # The columns of a table layout have no names.
        return box.first_anchor - box.parent.first_anchor
    # Drupal gives all the fields of a row the same first class.
    if box.links == 1 and box.tag != "a" and TITLE_NAME.search(box.names):
        return "title"
    for name in box.names.split():
        if _GRID_CLASS.search(name):
            return name
        if not _STATE_CLASS.fullmatch(name):
            return re.split(r"\d|--", name, maxsplit=1)[0]
    return ""


def _own_region(outline: Outline, box: Box, repeated: bool) -> Region:
    element = box.element
    region = _ROLES.get(element.attr("role") or "") or _ROLES.get(box.tag, _NOWHERE)
    headlines = outline.headlines(box)
    own_names = (it for it in box.names.split() if not _LAYOUT_WORD.search(it))
    if names := " ".join(it for it in own_names if not _BESIDE_RAIL.search(it)):
        region |= _named_region(names, headlines)
    # The class "none" means too many things to cost a story its text, but a list can be doubted.
    if headlines > 1 and (is_hidden(element) or "none" in box.names.split()):
        region |= Region.HIDDEN
    if region & ~Region.MAIN and _is_part_of_row(box, headlines, repeated):
        region &= Region.ADVERT
    return region


def _named_region(names: str, headlines: int) -> Region:
    if headlines < 8 and _ADVERT.search(names):
        return Region.ADVERT
    if _ASIDE.search(names):
        return Region.ASIDE
    if _NAVIGATION.search(_ROW_PART.sub("", names)):
        return Region.NAVIGATION
    if _DOUBTFUL.search(names):
        return Region.DOUBTFUL
    return Region.MAIN if _MAIN.search(names) else _NOWHERE


def _is_part_of_row(box: Box, headlines: int, repeated: bool) -> bool:
    """Rows have headers, footers and "hot" badges of their own."""
    if box.tag == "header" and box.parent and (repeated or box.element.closest("article, main")):
        return True
    if box.links == 1 and "header" in box.names and box.element.select_one("h2, h3, h4"):
        return True
    is_header = (box.tag == "header" or "header" in box.names) and box.links < 6
    return (repeated or is_header) and headlines == 1 and box.tag not in ("nav", "aside")


def _under_side_headings(outline: Outline) -> set[Box]:
    """The boxes that follow a heading such as "Most read"."""
    following: dict[Box, Box] = {}
    last_child: dict[Box | None, Box] = {}
    for box in outline.boxes:
        if box.parent in last_child:
            following[last_child[box.parent]] = box
        last_child[box.parent] = box
    found: set[Box] = set()
    for text, owner in zip(outline.texts, outline.owners, strict=True):
        label = strip_punctuation(text) if len(text) < 32 else ""
        if SIDE_HEADING.fullmatch(label) and not _names_page(outline, label, owner):
            found.update(_headed_by(outline, owner, following))
    return found


def _names_page(outline: Outline, label: str, owner: Box) -> bool:
    """A section may itself be called "Trending"; a menu entry heads nothing."""
    if owner is outline.title_box or label in re.split(r"\s*[-–—|_:»>]\s*", outline.title):
        return True
    return bool(owner.element.closest("nav, li > a, [class*=crumb], [class*=position]"))


def _headed_by(outline: Outline, heading: Box, following: dict[Box, Box]) -> list[Box]:
    for box in heading.upwards():
        if outline.headlines(box) or outline.characters(box) > 60:
            break
        rows: list[Box] = []
        sibling = following.get(box)
        for _ in range(30):
            if not sibling or (rows and (sibling.tag, sibling.names) == (box.tag, box.names)):
                break
            if outline.headlines(sibling) > 1 and not rows:
                return [sibling]
            if outline.headlines(sibling) == 1:
                rows.append(sibling)
            sibling = following.get(sibling)
        if rows:
            return rows if len(rows) > 2 else []
    return []
