"""Makes one article of a story's pages."""

from collections.abc import Sequence
from dataclasses import replace

from newscrawler.models import Article


def join_pages(pages: Sequence[Article]) -> Article:
    return replace(
        pages[0],
        body="\n".join(page.body for page in pages),
        body_html="\n".join(page.body_html for page in pages),
        next_page=None,
    )
