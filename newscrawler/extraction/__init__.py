"""Reads the story on a page."""

from datetime import datetime, tzinfo
from html import escape

from newscrawler.errors import NotAnArticle
from newscrawler.extraction.body import find_body
from newscrawler.extraction.body.layout import lay_out
from newscrawler.extraction.metadata import read_metadata
from newscrawler.extraction.page import Page
from newscrawler.markup import parse
from newscrawler.models import Article, Link
from newscrawler.urls import absolute_url


def read_article(
    html: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
) -> Article:
    page = Page(parse(html, url, content_type), url)
    facts = read_metadata(page, zone=zone, now=now, hint=hint)
    layout = lay_out(page.document, facts.headline)
    lines = find_body(layout)
    if not lines:
        raise NotAnArticle("no article text")
    sources = [page.meta("og:image")] + [
        picture.element.attr("data-src") or picture.element.attr("src")
        for picture in layout.pictures
        if lines[0].index <= picture.position <= lines[-1].index and picture.position > 1
    ]
    onward = [a.attr("href") for a in page.document.select("a[href*='_']") if a.text == "下一页"]
    return Article(
        url=url,
        title=facts.title,
        published_at=facts.published_at,
        published_text=facts.published_text,
        authors=facts.authors,
        body="\n".join(line.text for line in lines),
        body_html="\n".join(f"<p>{escape(line.text)}</p>" for line in lines),
        language=facts.language,
        source=facts.source,
        tags=facts.tags,
        image_urls=[found for src in sources if (found := absolute_url(page.base_url, src))][:3],
        canonical_url=facts.canonical_url,
        next_page=absolute_url(page.base_url, onward[0]) if onward else None,
    )


def extract_article(
    html: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
) -> Article | None:
    try:
        return read_article(html, url, content_type=content_type, zone=zone, now=now, hint=hint)
    except NotAnArticle:
        return None


def read_continuation(html: bytes | str, url: str, *, content_type: str | None = None) -> Article:
    return read_article(html, url, content_type=content_type)
