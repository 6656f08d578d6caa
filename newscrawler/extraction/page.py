"""A parsed page, with what it declares about itself read once."""

import json
from functools import cached_property
from typing import Any

from turbohtml import Document

from newscrawler.urls import absolute_url

JsonObject = dict[str, Any]


class Page:
    def __init__(self, document: Document, url: str) -> None:
        self.document = document
        self.url = url

    @cached_property
    def base_url(self) -> str:
        """What relative links are resolved against."""
        base = self.document.select_one("base[href]")
        return (base and absolute_url(self.url, base.attr("href"))) or self.url

    @cached_property
    def metas(self) -> dict[str, list[str]]:
        """The contents of the meta tags, by name, property, itemprop or http-equiv in lower case."""
        found: dict[str, list[str]] = {}
        for tag in self.document.iter_elements("meta"):
            if content := (tag.attr("content") or tag.attr("value") or "").strip():
                for attribute in ("name", "property", "itemprop", "http-equiv"):
                    if key := tag.attr(attribute):
                        found.setdefault(key.strip().lower(), []).append(content)
        return found

    def meta(self, *names: str) -> str | None:
        """The content of the first of these meta tags that the page has."""
        return next((self.metas[name][0] for name in names if name in self.metas), None)

    @cached_property
    def json_ld(self) -> list[JsonObject]:
        """The page's top-level JSON-LD objects, with lists and graphs opened."""
        found: list[JsonObject] = []
        for script in self.document.select('script[type*="ld+json" i]'):
            try:
                pending = [json.loads(script.text, strict=False)]
            except (ValueError, RecursionError):
                continue
            while pending:
                value = pending.pop()
                if isinstance(value, list):
                    pending += reversed(value)
                elif isinstance(value, dict):
                    found.append(value)
                    pending += (value.get("mainEntity"), value.get("@graph"))
        return found

    @cached_property
    def article_node(self) -> JsonObject:
        """The JSON-LD object that describes this page's own story; empty if there is none."""
        return next((node for node in self.json_ld if "headline" in node), {})
