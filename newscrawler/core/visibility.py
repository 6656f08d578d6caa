"""Whether an element is hidden, as far as its own markup tells. No style sheet is read."""

import re

from turbohtml import Element

from newscrawler.core.wordlists import words

# Asked of hundreds of elements on each page, which is too many for a CSS parser.
_HIDING_STYLE = re.compile(r"display\s*:\s*none|(?<!-)visibility\s*:\s*hidden", re.IGNORECASE)
# What makes an element's own text unreadable, though not always that of the elements in it.
_SPOILING_STYLE = re.compile(
    r"(?<![\w-])(?:font-size\s*:\s*(?:0*\.?0+[a-z%]*|0?\.\d+px|1px)|opacity\s*:\s*0(?:\.0+)?"
    r"|color\s*:\s*(?:transparent|rgba\([\d, ]+,\s*0\)))\s*(?:[;!]|$)"
    r"|(?<![\w-])clip\s*:\s*rect\(\s*[01]"
    r"|clip-path\s*:\s*inset\((?:50|100)%\)|transform\s*:\s*scale\(0\)"
    r"|(?<![\w-])color\s*:\s*(#\w+|white)\s*;\s*background(?:-color)?\s*:\s*\1\b"
    r"|(?:left|right|top|text-indent)\s*:\s*-(?:\d{4}|999|\d{3}(?:v[wh]|em))|font\s*:\s*0/0"
    r"|^(?=.*overflow\s*:\s*hidden).*(?<![\w-])(?:height|width)\s*:\s*[01](?:px)?\s*(?:[;!]|$)"
)
# Each of those has one of these, which are much quicker to look for.
_SPOILING_VALUE = re.compile(
    r":(?:(?<=font-size:)\s*(?:[.0]|1px)|(?<=opacity:)|(?<=\s:)|\s*(?:-|transparent|rect|hidden)"
    r"|\s*(?:inset|scale|rgba)\(|\s*0/0|\s*(?:#\w+|white)\s*;\s*background)"
)
_HIDING_CLASSES = words("hidden hide d-none is-hidden undis w-condition-invisible")
_SHOWN_ON_HOVER = re.compile(r"hover:(?:visible|opacity-100)")
_SHOWN_AGAIN = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_FOR_SCREEN_READERS = re.compile(
    r"(?<!\S)(?:(?!not-|has-)[\w-]{1,40}[-_])?"
    r"(?:sr-?only|visually[-_]?hidden|screen[-_]?reader(?:[-_]?(?:text|only))?)(?![a-z]|-(?!-))"
    r"|(?<!\S)(?:(?:u-)?hidden-visually|show-for-sr|element-invisible|off-?screen|assistive-text)"
    r"(?!\S)"
)
# Every name above holds one of these. Most classes hold none, which is quick to see.
_HINT = re.compile("hid|none|undis|sr-?only|-sr|screen|invisible|assistive|hover:")


def is_hidden(element: Element) -> bool:
    return is_hidden_by_attribute(element) or is_hidden_by_class(element.attr("class") or "")


def is_hidden_by_attribute(element: Element) -> bool:
    style = element.attr("style")
    return element.attr("hidden") is not None or bool(style and _HIDING_STYLE.search(style))


def spoils_text(style: str) -> bool:
    """Whether a style attribute makes text too small, too faint or too far off to be read."""
    start = style[:500].lower()
    return bool(_SPOILING_VALUE.search(start) and _SPOILING_STYLE.search(start)) and (
        "background-clip" not in style
    )


def is_hidden_by_class(classes: str) -> bool:
    """By the names that CSS frameworks use. What a wide screen shows again is not hidden."""
    if not _HINT.search(classes.lower()):
        return False
    names = classes.split()
    if not _HIDING_CLASSES.isdisjoint(names) and not _SHOWN_AGAIN.search(classes):
        return True
    if ("invisible" in names or "opacity-0" in names) and _SHOWN_ON_HOVER.search(classes):
        return True
    return is_for_screen_readers(classes)


def is_for_screen_readers(classes: str) -> bool:
    return bool(_FOR_SCREEN_READERS.search(classes.lower()))
