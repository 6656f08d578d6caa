"""The pictures and the imports that CSS names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_STRING = r""" "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? """
# Nothing here needs its closing mark, so no text is gone over twice.
_TOKEN = re.compile(
    rf"""/\*.*?(?:\*/|\Z)
    | url\(\s*+(?P<url>{_STRING} | (?:[^)\\\s]|\\[0-9a-f]{{1,6}}\s?|\\.)*+)
    | (?P<string>{_STRING})
    | (?P<name>@import | (?<![\w-])[\w-]++(?=\s*+:))
    | (?P<set>image-set\() | type\([^)]*+
    | (?<![\w.])(?P<density>\d{{0,3}}\.?\d{{1,3}})(?:x|dppx)
    | (?P<end>[;{{}}])""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", re.DOTALL)
# Not fonts, cursors, masks or filters.
_SHOWING = ("background", "content", "border-image", "list-style", "--")


@dataclass
class Styles:
    pictures: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)


def read_css(text: str) -> Styles:
    """The addresses as they are written."""
    styles = Styles()
    if "(" in text or "@" in text:
        for name, urls in _declarations(text):
            if name == "@import":
                styles.imports += urls[:1]
            elif name.startswith(_SHOWING):
                styles.pictures += urls
    return styles


def _declarations(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each property's URLs; of an image-set(), the one with the highest density."""
    name, in_set, url = "", False, ""
    densities: dict[str, float] = {}
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "name":
            name = name or token[0].lower()
        elif kind == "url" or (kind == "string" and (in_set or name == "@import")):
            if url := _ESCAPE.sub(_unescaped, token[kind].strip("\"'")):
                densities[url] = 1
        elif kind == "set":
            in_set = True
        elif kind == "density" and url:
            densities[url] = float(token[kind])
        elif kind == "end":
            if densities:
                yield name, _chosen(densities, in_set)
            name, in_set, url, densities = "", False, "", {}
    yield name, _chosen(densities, in_set)


def _chosen(densities: dict[str, float], in_set: bool) -> list[str]:
    return [max(densities, key=densities.__getitem__)] if in_set and densities else list(densities)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(min(int(escape[1], 16), 0x10FFFF)) if escape[1] else escape[2]
