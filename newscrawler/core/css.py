"""What CSS says: its pictures and imports, as they are written, and what it hides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from newscrawler.core.style_rules import NAME, Way, is_simple, shows, targets, way_of_hiding
from newscrawler.errors import Refused

# The parser holds an object for each token. This many, some 3 MB of CSS, fit a worker's memory.
MOST_DECLARATIONS = 150_000

# Most CSS names no file, and need not be parsed.
_NAMES_A_FILE = re.compile(r"url\(|image-set\(|@import", re.IGNORECASE)
# Not fonts, cursors, masks or filters.
_SHOWING = ("background", "content", "border-image", "list-style", "--")
# Comments and strings may hold braces. An escaped quote begins no string.
_LITERAL = re.compile(
    r"""\\["']|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""", re.S
)
# CSS reads the escape of one as U+FFFD. tinycss2 keeps it, and then fails to encode it.
_SURROGATE = re.compile(r"\\(?:00d[89a-f][\da-f]{2}|0?d[89a-f][\da-f]{2}(?![\da-f]))", re.I)
# A selector list and its declarations, where no other rule is nested in them.
_RULE = re.compile(r"(?<![^{};])([^{};]*+)\{([^{}]*+)\}")
_MAY_SHOW = re.compile("display|visibility|animation")
_TAG_IN_CAPITALS = re.compile(r"(?<![^\s>+~])[A-Z]+")
# For each way, a declaration that hides and one that shows.
_IN_SHORT: dict[Way, tuple[str, str]] = {
    "display": ("display:none", "display:block"),
    "visibility": ("visibility:hidden", "visibility:visible"),
    "legibility": ("font-size:0", "font-size:1em"),
}
_GROUPS = ("media", "supports", "container", "layer", "scope")
# Letters in the selectors of a nested rule, which multiply with each level.
_LONGEST_NESTED = 50_000

# A node of tinycss2's, which has no type annotations.
Node = Any


@dataclass
class Styles:
    pictures: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)


def read_css(sheet: str) -> Styles:
    return _read(sheet, is_sheet=True)


def pictures_in_style(attribute: str | None) -> list[str]:
    return _read(attribute, is_sheet=False).pictures if attribute else []


def pictures_in_value(value: str) -> list[str]:
    """From what a lazy loader would set as the background, such as `url(a.jpg)`."""
    return pictures_in_style(f"background:{value}")


def visibility_rules(sheet: str) -> str:
    """A short sheet that hides what this one hides on every screen, and shows all that it may show.

    Most of a sheet is about neither, and is taken out before the parser, which is slow, gets it.
    """
    sheet = _LITERAL.sub(_without_braces, sheet)
    spoilt = {
        name
        for selectors, declarations in _RULE.findall(sheet)
        if way_of_hiding(declarations) == "legibility"
        for name in NAME.findall(selectors)
    }

    def if_it_matters(rule: re.Match[str]) -> str:
        matters = _MAY_SHOW.search(rule[2].lower()) or not spoilt.isdisjoint(NAME.findall(rule[1]))
        return rule[0] if matters or rule[1].lstrip().startswith(("&", "@")) else ""

    nodes = _parse(_RULE.sub(if_it_matters, sheet), is_sheet=True)
    try:
        return "\n".join([*_imports(nodes), *dict.fromkeys(_in_short(nodes, spoilt))])
    except RecursionError:
        raise Refused("CSS that cannot be read") from None


def _without_braces(literal: re.Match[str]) -> str:
    return "" if literal[0].startswith("/*") else literal[0].replace("{", "").replace("}", "")


def _imports(nodes: list[Node]) -> Iterator[str]:
    from tinycss2 import serialize

    for node in nodes:
        if node.type == "at-rule" and node.lower_at_keyword == "import":
            yield f"@import {serialize(node.prelude).strip()};"


def _in_short(nodes: list[Node], spoilt: set[str]) -> Iterator[str]:
    shown: dict[Way, dict[str, None]] = {way: {} for way in _IN_SHORT}
    for selectors, declarations, is_for_all in _rules(nodes, [], is_for_all=True):
        if is_for_all and (hiding := way_of_hiding(declarations)):
            yield from (f"{it}{{{_IN_SHORT[hiding][0]}}}" for it in selectors if is_simple(it))
        for way in (way for way in shown if shows(declarations, way)):
            for target in targets(",".join(selectors)):
                if way != "legibility" or not spoilt.isdisjoint(NAME.findall(target.selector)):
                    names = [name + ":hover" * target.is_passing for name in target.names]
                    shown[way] |= dict.fromkeys(names or [target.selector])
    yield from (f"{','.join(each)}{{{_IN_SHORT[way][1]}}}" for way, each in shown.items() if each)


def _rules(
    nodes: list[Node], selectors: list[str], *, is_for_all: bool
) -> Iterator[tuple[list[str], str, bool]]:
    """Each rule's selectors and declarations, and whether it holds on every screen."""
    from tinycss2 import parse_blocks_contents, serialize

    if declarations := [node for node in nodes if node.type == "declaration"]:
        yield selectors, serialize(declarations), is_for_all
    for node in nodes:
        if node.type not in ("qualified-rule", "at-rule") or not node.content:
            continue
        inner = parse_blocks_contents(node.content, True, True)
        if node.type == "qualified-rule":
            yield from _rules(inner, _selectors(node.prelude, selectors), is_for_all=is_for_all)
        elif node.lower_at_keyword in _GROUPS:
            condition = serialize(node.prelude).strip().lower()
            holds = node.lower_at_keyword == "layer" or condition in ("all", "screen")
            yield from _rules(inner, selectors, is_for_all=is_for_all and holds)


def _selectors(prelude: list[Node], outer: list[str]) -> list[str]:
    """Written out in full, if the rule is nested in another."""
    from tinycss2 import serialize

    parts = groupby(prelude, lambda token: token == ",")
    own = [" ".join(serialize(list(part)).split()) for is_comma, part in parts if not is_comma]
    own = [_TAG_IN_CAPITALS.sub(lambda tag: tag[0].lower(), it) for it in own]
    if not outer:
        return own
    if (
        len(own) * sum(map(len, outer)) * max(it.count("&") + 1 for it in ["", *own])
        > _LONGEST_NESTED
    ):
        raise Refused("CSS that cannot be read")
    return [it.replace("&", up) if "&" in it else f"{up} {it}" for up in outer for it in own]


def _read(text: str, *, is_sheet: bool) -> Styles:
    styles = Styles()
    for node in _statements(text, is_sheet) if _NAMES_A_FILE.search(text) else ():
        if node.type == "declaration" and node.lower_name.startswith(_SHOWING):
            styles.pictures += _pictures(node.value)
        elif node.type == "at-rule" and node.lower_at_keyword == "import":
            styles.imports += [url for url in map(_address, node.prelude) if url][:1]
    return styles


def _parse(text: str, *, is_sheet: bool) -> list[Node]:
    from tinycss2 import parse_blocks_contents, parse_stylesheet

    if text.count(":") > MOST_DECLARATIONS:
        raise Refused(f"more than {MOST_DECLARATIONS:,} CSS declarations")
    text = _SURROGATE.sub(r"\\00fffd", text)
    try:
        return list((parse_stylesheet if is_sheet else parse_blocks_contents)(text, True, True))
    except ValueError as error:  # such as a number of thousands of digits
        raise Refused("CSS that cannot be read") from error


def _statements(text: str, is_sheet: bool) -> Iterator[Node]:
    """The rules and declarations at any depth, in the order that they are written."""
    from tinycss2 import parse_blocks_contents

    pending = _parse(text, is_sheet=is_sheet)[::-1]
    while pending:
        yield (node := pending.pop())
        if node.type in ("qualified-rule", "at-rule") and node.content:
            pending += reversed(parse_blocks_contents(node.content, True, True))


def _pictures(value: list[Node]) -> Iterator[str]:
    pending = value[::-1]
    while pending:
        token = pending.pop()
        name = token.lower_name if token.type == "function" else None
        if token.type == "url" or name == "url":
            yield from filter(None, [_address(token)])
        elif name and name.endswith("image-set"):
            yield from _densest(token.arguments)
        elif name:  # such as cross-fade(), or var() with a fallback
            pending += reversed(token.arguments)


def _densest(options: list[Node]) -> list[str]:
    densities: dict[str, float] = {}
    url = None
    for token in options:
        if address := _address(token):
            densities[url := address] = 1
        elif url and token.type == "dimension" and token.lower_unit in ("x", "dppx"):
            densities[url] = token.value
    return [max(densities, key=densities.__getitem__)] if densities else []


def _address(token: Node) -> str | None:
    """Of `url(a)`, `url("a")` or `"a"`."""
    if token.type == "function" and token.lower_name == "url":
        token = next((it for it in token.arguments if it.type == "string"), token)
    return token.value if token.type in ("url", "string") else None
