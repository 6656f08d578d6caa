"""A parsed page, with what it declares about itself read once."""

import json
import re
from functools import cached_property
from html import unescape
from typing import Any

from turbohtml import Document, Element

from newscrawler.core.urls import absolute_url
from newscrawler.extraction.pictures import picture_url

JsonObject = dict[str, Any]

_MOST_TAGS = 1000
_STORY_TYPE = re.compile(r"article|posting|report$|^review$", re.IGNORECASE)
_PAGE_TYPE = re.compile(r"page$|^(?:video|audio)object$|episode$|^recipe$|gallery$", re.IGNORECASE)
_FIELD = re.compile(r'"(@type|headline|datePublished|dateModified)"\s*:\s*"([^"\n]{1,300})"\s*[,}]')
_AUTHOR = re.compile(r'"author"\s*:[\s\[]*+\{[^{}]{0,200}?"name"\s*:\s*"([^"\n]{1,100})"')


class Page:
    def __init__(self, document: Document, url: str) -> None:
        self.document = document
        self.url = url
        self._pictures: dict[Element, str | None] = {}

    @cached_property
    def base_url(self) -> str:
        """What relative links are resolved against."""
        base = self.document.select_one("base[href]")
        return (base and absolute_url(self.url, base.attr("href"))) or self.url

    def picture_url(self, image: Element) -> str | None:
        """A picture's address, worked out once for both the body and the front image."""
        if image not in self._pictures:
            self._pictures[image] = picture_url(image, self.base_url)
        return self._pictures[image]

    @cached_property
    def metas(self) -> dict[str, list[str]]:
        """The meta tags' contents, by lower-case name, property, itemprop or http-equiv."""
        found: dict[str, list[str]] = {}
        for tag in self.document.select("meta")[:_MOST_TAGS]:
            if content := (tag.attr("content") or tag.attr("value") or "").strip():
                for attribute in ("name", "property", "itemprop", "http-equiv"):
                    if key := tag.attr(attribute):
                        found.setdefault(key.strip().lower(), []).append(content)
        return found

    def meta(self, *names: str) -> str | None:
        """The content of the first of these meta tags that the page has."""
        for name in names:
            if contents := self.metas.get(name):
                return contents[0]
        return None

    @cached_property
    def json_ld(self) -> list[JsonObject]:
        """The page's top-level JSON-LD objects, with lists and graphs opened."""
        found: list[JsonObject] = []
        for script in self.document.select('script[type*="ld+json" i]')[:_MOST_TAGS]:
            pending = [_load(script.text)]
            while pending:
                value = pending.pop()
                if isinstance(value, list):
                    pending += reversed(value)
                elif isinstance(value, dict):
                    found.append(value)
                    pending += (value.get("mainEntity"), value.get("@graph"))
        return found

    @cached_property
    def own_nodes(self) -> list[JsonObject]:
        """The JSON-LD objects about this page, its story first, without those of its teasers."""
        stories = [node for node in self.json_ld if has_type(node, _STORY_TYPE)]
        if len(stories) > 1:
            own = {_path(url) for url in (self.url, self.meta("og:url")) if url}
            here = [node for node in stories if own & _paths_of(node)] or stories[:1]
            headline = here[0].get("headline")
            stories = here[:5] + [n for n in stories[:5] if n.get("headline") == headline]
        return stories + [node for node in self.json_ld if has_type(node, _PAGE_TYPE)][:3]

    @cached_property
    def article_node(self) -> JsonObject:
        """The JSON-LD object that describes this page's own story; empty if there is none."""
        return next((node for node in self.own_nodes if has_type(node, _STORY_TYPE)), {})

    def resolve(self, value: Any) -> list[JsonObject]:
        """A JSON-LD property as objects: references are followed and a string becomes a name."""
        return [
            {"name": item}
            if isinstance(item, str)
            else self._by_id.get(str(item.get("@id")), {}) | item
            for item in as_list(value)[:100]
            if isinstance(item, str | dict)
        ]

    @cached_property
    def _by_id(self) -> dict[str, JsonObject]:
        return {node["@id"]: node for node in self.json_ld if isinstance(node.get("@id"), str)}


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


def _paths_of(node: JsonObject) -> set[str]:
    main = node.get("mainEntityOfPage")
    urls = (node.get("url"), node.get("@id"), main.get("@id") if isinstance(main, dict) else main)
    return {_path(url) for url in urls if isinstance(url, str)}


def _path(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].split("/", 3)[-1].rstrip("/")
