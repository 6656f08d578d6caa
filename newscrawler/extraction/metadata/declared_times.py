"""Publication times that a page writes for programs: JSON-LD, meta tags, microdata, scripts."""

import re
from collections.abc import Iterator

from turbohtml import Node

from newscrawler.core.json_ld import as_list
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.microdata import own_properties, property_value
from newscrawler.extraction.page import Page

# Matched against a tag's name without its punctuation, so one rule covers each vendor's spelling.
_TAG_WEIGHTS = [
    (
        re.compile(
            r"mod(?:if|date)|updat|revis|review|expir|last|end(?:date|time)|next|upload|video|image"
            r"|build|make|render|current|today|event|crawl"
        ),
        0.0,
    ),
    (re.compile(r"articlepublishedtime$"), 5.0),
    (
        re.compile(
            r"pub(?:li(?:sh(?:ed|ing)?|cation))?(?:date|time|day|at|on)|published$|issued$"
            r"|(?:release|post(?:ed)?|article|display)(?:date|time)|dateavailable|ptime$"
        ),
        4.0,
    ),
    (re.compile(r"creat(?:ed?|ion)(?:at|date|time)?$|(?:date|^time|ogtime|datetime)$"), 2.5),
]
_PROPERTIES = ("datepublished", "datecreated")
_LIKELY_TAG = re.compile(r"dat|time|pub|creat|issued")
_PUNCTUATION = re.compile(r"[^a-z]+")
_IN_SCRIPT = re.compile(
    r"""(?:ublish(?:ed)?_?(?:[dD]ate|[tT]ime|[aA]t)|ub_?(?:[dD]ate|[tT]ime)|atePublished
        |ublication_?[dD]ate|irst_?[pP]ublished|var\ (?:ct|create_time))
        \\?["']?\s{0,3}[:=]\s{0,3}(?:\\?["'](?P<text>[^"'\\]{8,40})|(?P<epoch>\d{10,13}))""",
    re.VERBOSE,
)


def declared_times(page: Page, headline: Node | None) -> Iterator[Candidate[str]]:
    for node in page.own_nodes:
        own = node is page.article_node
        for key, weight in (("datePublished", 6.0 if own else 3.5), ("dateCreated", 2.0)):
            for value in as_list(node.get(key))[:1]:
                if isinstance(value, str | int):
                    yield Candidate(str(value), f"JSON-LD {key}", weight)
    if not page.article_node and page.own_nodes and (value := page.own_nodes[0].get("uploadDate")):
        yield Candidate(str(value), "JSON-LD uploadDate", 2.0)
    properties = own_properties(page, headline, "datePublished")
    for element in properties[:2]:
        yield Candidate(property_value(element), "microdata datePublished", 4.5)
    yield from _in_meta_tags(page)


def scripted_times(page: Page) -> list[Candidate[str]]:
    """Times in the data that scripts hold. Where there are several, most are other stories'."""
    scripts = page.document.select('script:not([src], [type*="ld+json" i])')[:200]
    values = dict.fromkeys(
        found["text"] or found["epoch"]
        for script in scripts
        for found in _IN_SCRIPT.finditer(script.text[:300_000])
    )
    return [Candidate(value, "script", 2.0 if len(values) <= 2 else 0.0) for value in values][:10]


def _in_meta_tags(page: Page) -> Iterator[Candidate[str]]:
    microdata = page.document.select_one("meta[itemprop^=date i]:not([name], [property])")
    for name, values in page.metas.items():
        if len(values[0]) > 60 or len(name) > 60 or (microdata and name in _PROPERTIES):
            continue
        if not _LIKELY_TAG.search(name):
            continue
        key = _PUNCTUATION.sub("", name)
        if weight := next((weight for tag, weight in _TAG_WEIGHTS if tag.search(key)), 0.0):
            yield Candidate(values[0], f"meta {name}", weight)
            # A theme may write it twice, and only the second time with the clock.
            if len(values) > 1 and ":" not in values[0] and ":" in values[1]:
                yield Candidate(values[1], f"meta {name}", weight * 0.9)
