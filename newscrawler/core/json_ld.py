"""The schema.org objects that a page declares as JSON-LD."""

import json
import re
from html import unescape
from typing import Any

from turbohtml import Document

JsonObject = dict[str, Any]

_MOST_SCRIPTS = 1000
_FIELD = re.compile(r'"(@type|headline|datePublished|dateModified)"\s*:\s*"([^"\n]{1,300})"\s*[,}]')
_AUTHOR = re.compile(r'"author"\s*:[\s\[]*+\{[^{}]{0,200}?"name"\s*:\s*"([^"\n]{1,100})"')


def read_json_ld(document: Document) -> list[JsonObject]:
    """The page's top-level objects, with lists, graphs and main entities opened."""
    found: list[JsonObject] = []
    for script in document.select('script[type*="ld+json" i]')[:_MOST_SCRIPTS]:
        pending = [_load(script.text)]
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending += reversed(value)
            elif isinstance(value, dict):
                found.append(value)
                pending += (value.get("mainEntity"), value.get("@graph"))
    return found


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def has_type(node: JsonObject, pattern: re.Pattern[str]) -> bool:
    return any(
        isinstance(kind, str) and pattern.search(kind) for kind in as_list(node.get("@type"))
    )


def _load(source: str) -> Any:
    """Templates write JSON by hand and often break it. Its plainest fields can still be read."""
    source = source.strip().removesuffix(";")
    if "&quot;" in source[:50]:
        source = unescape(source)
    try:
        return json.loads(source, strict=False)
    except (ValueError, RecursionError):
        fields = [(key, _unquote(value)) for key, value in _FIELD.findall(source)]
    kinds = [value for key, value in fields if key == "@type"]
    if sum(key == "headline" for key, _ in fields) != 1:
        return None
    author = _AUTHOR.search(source)
    return dict(reversed(fields)) | {"@type": kinds, "author": author and _unquote(author[1])}


def _unquote(written: str) -> str:
    try:
        return str(json.loads(f'"{written}"', strict=False))
    except ValueError:
        return written
