"""The pictures and the imports that CSS names, with their addresses as they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from newscrawler.errors import Refused

# The parser holds an object for each token. This many, some 3 MB of CSS, fit a worker's memory.
MOST_DECLARATIONS = 150_000

# Most CSS names no file, and need not be parsed.
_NAMES_A_FILE = re.compile(r"url\(|image-set\(|@import", re.IGNORECASE)
# Not fonts, cursors, masks or filters.
_SHOWING = ("background", "content", "border-image", "list-style", "--")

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


def _read(text: str, *, is_sheet: bool) -> Styles:
    styles = Styles()
    for node in _statements(text, is_sheet) if _NAMES_A_FILE.search(text) else ():
        if node.type == "declaration" and node.lower_name.startswith(_SHOWING):
            styles.pictures += _pictures(node.value)
        elif node.type == "at-rule" and node.lower_at_keyword == "import":
            styles.imports += [url for url in map(_address, node.prelude) if url][:1]
    return styles


def _statements(text: str, is_sheet: bool) -> Iterator[Node]:
    """The rules and declarations at any depth, in the order that they are written."""
    from tinycss2 import parse_blocks_contents, parse_stylesheet

    if text.count(":") > MOST_DECLARATIONS:
        raise Refused(f"more than {MOST_DECLARATIONS:,} CSS declarations")
    try:
        pending = (parse_stylesheet if is_sheet else parse_blocks_contents)(text, True, True)[::-1]
    except ValueError as error:  # such as a number of thousands of digits
        raise Refused("CSS that cannot be read") from error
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
