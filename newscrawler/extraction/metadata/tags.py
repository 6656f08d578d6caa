"""The story's tags or keywords."""

import re
from collections.abc import Iterator

from turbohtml import Node

from newscrawler.core.json_ld import as_list
from newscrawler.core.plain_text import width
from newscrawler.extraction.metadata.candidates import Candidate, declared_text, letters
from newscrawler.extraction.metadata.microdata import property_value
from newscrawler.extraction.metadata.names import unique
from newscrawler.extraction.page import Page

_SEPARATOR = re.compile(r"[,;|，；、،]")
_CHINESE_WORDS = r"[\u4e00-\u9fff] [\u4e00-\u9fff]"
MOST_TAGS = 30


def tag_candidates(
    page: Page, headline: Node | None, title: str | None, site: set[str]
) -> Iterator[Candidate[list[str]]]:
    """Those of each origin that has any, the most trusted first."""
    story = headline.closest("article") if headline else None
    links = story.select("a[rel~=tag]:not([rel~=category])")[:MOST_TAGS] if story else []
    written = {
        "meta article:tag": page.metas.get("article:tag", []),
        "JSON-LD keywords": as_list(page.article_node.get("keywords")),
        "meta news_keywords": page.metas.get("news_keywords", []),
        "tag links": [property_value(link) for link in links],
        "meta keywords": page.metas.get("keywords", [])[:1],
    }
    # Keywords are often padded with the title and the site's name.
    padding = site | {letters(title or ""), ""}
    for rank, (origin, values) in enumerate(written.items()):
        tags = [tag for tag in split_tags(values, padding) if letters(tag) not in padding]
        if tags:
            yield Candidate(unique(tags)[:MOST_TAGS], origin, len(written) - rank)


def split_tags(values: list[object] | list[str], padding: set[str]) -> Iterator[str]:
    for text in map(declared_text, values[:MOST_TAGS]):
        if letters(text) in padding:
            continue
        parts = _SEPARATOR.split(text)
        if len(parts) == 1 and not text.isascii() and re.search(_CHINESE_WORDS, text):
            parts = text.split()
        yield from (tag for part in parts if width(tag := part.strip(" #")) <= 60)
