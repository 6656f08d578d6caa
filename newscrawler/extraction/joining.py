"""Makes one article of a story's pages."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from newscrawler.core.models import Article, RawValue
from newscrawler.core.traits import FOOT_LINES, TOP_LINES
from newscrawler.extraction.front_image import MOST_CANDIDATES
from newscrawler.rules.values import convert


def join_pages(pages: Sequence[Article]) -> Article:
    """The first page's facts with every page's text. What pages repeat at their top or foot,
    such as a lead, a notice or a whole page, stands once."""
    first = pages[0]
    images = dict.fromkeys(url for page in pages for url in page.image_urls)
    # An extra field, such as a count of comments, may stand only on the last page.
    extra = {name: _first_found(pages, name) for name in first.extra}
    found = {f"article.extra.{name}" for name, raw in extra.items() if convert(raw) is not None}
    missed = dict.fromkeys(key for page in pages for key in page.missed)
    lines = (page.body.split("\n") for page in pages)
    return replace(
        first,
        body=_join([page.body for page in pages]),
        body_html=_join([page.body_html for page in pages]),
        # A byline often stands at the end of the last page.
        authors=next((page.authors for page in pages if page.authors), []),
        source=next((page.source for page in pages if page.source), None),
        image_urls=list(images)[:MOST_CANDIDATES],
        attachments=list({f.url: f for page in pages for f in page.attachments}.values()),
        next_page=None,
        partial=next((page.partial for page in pages if page.partial), None),
        extra=extra,
        page_edges=frozenset(line for own in lines for line in own[:TOP_LINES] + own[-FOOT_LINES:]),
        missed=[key for key in missed if key not in found],
    )


def _first_found(pages: Sequence[Article], name: str) -> RawValue:
    values = [page.extra[name] for page in pages if name in page.extra]
    return next((raw for raw in values if raw.texts and convert(raw) is not None), values[0])


def _join(texts: list[str]) -> str:
    """Both forms of a body have one block to a line, so one rule serves both."""
    pages = [text.split("\n") for text in dict.fromkeys(texts) if text]
    feet = zip(*(reversed(lines) for lines in pages), strict=False)
    foot = [row[0] for row in takewhile(lambda row: len(set(row)) == 1, feet)]
    seen: set[str] = set()
    joined: list[str] = []
    for lines in pages:
        own = lines[: len(lines) - len(foot)]
        joined += dropwhile(seen.__contains__, own)
        seen.update(own)
    return "\n".join([*joined, *reversed(foot)])
