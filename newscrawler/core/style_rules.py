"""What a CSS rule does to whether text can be read, and to which elements."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from newscrawler.core.visibility import spoils_text

# Text is hidden in one of these ways, and shown again only in the same.
Way = Literal["display", "visibility", "legibility"]

NAME = re.compile(r"[.#](?:[\w-]|\\.)++")
_SHOWING: dict[Way, re.Pattern[str]] = {
    "display": re.compile(r"display(?<![\w-]display)\s*+:\s*+(?!none)"),
    "visibility": re.compile(r"visibility(?<![\w-]visibility)\s*+:\s*+(?!hidden)|animation"),
    "legibility": re.compile(
        r"(?<![\w-])(?:font|color|background|clip|position|left|right|top|text-indent|height|width"
        r"|min-|overflow|animation|transition)"
    ),
}
_HIDING = re.compile(
    r"(display)(?<![\w-]display)\s*:\s*none|visibility(?<![\w-]visibility)\s*:\s*hidden"
)
_COMPOUND = r"(?:[a-z][a-z\d]*+|(?:[a-z][a-z\d]*+)?(?:[.#][a-zA-Z_][\w-]*+)++)"
_SIMPLE = re.compile(rf"(?:{_COMPOUND}(?: ?[>+] ?| )){{0,3}}{_COMPOUND}", re.ASCII)
_CONDITION = re.compile(
    r"(?<!\\)(?:\[[^\[\]]*+\]|:(?!is\(|where\()[\w-]++\((?>(?:[^()]++|\([^()]*+\))*)\))"
)
_GROUPING = re.compile(r":(?:is|where)\(|(?<!\\)\)")
_COMBINATOR = re.compile(r"(?<!\\)[\s>+~]+")
_PSEUDO_ELEMENT = re.compile(r"(?<!\\):(?::|before|after|first-l)")
_PASSING = re.compile(r"(?<!\\):(?:hover|focus|active)")
_TAG = re.compile(r"[a-z][\w-]*")


class Target(NamedTuple):
    """What a selector may match, in some state of the page."""

    selector: str
    # The classes and ids of the element itself, each with its sign, and its tag if one is named.
    names: list[str]
    tag: str
    # The tags, classes and ids of those around it. None if it names nothing but the element.
    around: list[str] | None
    # Only while the pointer passes.
    is_passing: bool


def way_of_hiding(declarations: str) -> Way | None:
    if found := _HIDING.search(declarations := declarations.lower()):
        return "display" if found[1] else "visibility"
    if not spoils_text(declarations.strip()):
        return None
    if "opacity" not in declarations:
        return "legibility"
    # What has no opacity is waiting to be faded in, unless it has no place in the line either.
    return "visibility" if "absolute" in declarations else None


def shows(declarations: str, way: Way) -> bool:
    if not _SHOWING[way].search(declarations := declarations.lower()):
        return False
    moves = "animation" in declarations or "transition" in declarations
    return way != "legibility" or moves or not way_of_hiding(declarations)


def is_simple(selector: str) -> bool:
    """Whether it has only tags, classes and ids, and so depends on no state."""
    return bool(_SIMPLE.fullmatch(selector))


def targets(selectors: str) -> Iterator[Target]:
    relaxed = _CONDITION.sub(":any", selectors)
    for selector in _GROUPING.sub("", relaxed).split(","):
        *outer, own = _COMBINATOR.split(selector := selector.strip())
        if own and not _PSEUDO_ELEMENT.search(own):
            around = [name for it in outer for name in (_tag(it), *NAME.findall(it)) if name]
            is_passing = bool(_PASSING.search(selector))
            yield Target(
                selector, NAME.findall(own), _tag(own), around if outer else None, is_passing
            )


def _tag(compound: str) -> str:
    return found[0] if (found := _TAG.match(compound)) else ""
