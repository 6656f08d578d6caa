"""Reads the story on a page."""

from datetime import datetime, tzinfo

from newscrawler.errors import NotAnArticle
from newscrawler.extraction.body import Body, find_body
from newscrawler.extraction.body.layout import lay_out
from newscrawler.extraction.body.rendering import render
from newscrawler.extraction.continuation import next_page
from newscrawler.extraction.front_image import front_images
from newscrawler.extraction.limits import parse_within_limits
from newscrawler.extraction.metadata import Metadata, read_metadata
from newscrawler.extraction.page import Page
from newscrawler.extraction.refusals import NO_TEXT, read_claims, refusal
from newscrawler.extraction.walls import wall
from newscrawler.models import Article, Link

__all__ = ["extract_article", "read_article", "read_continuation"]


def read_article(
    html: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
) -> Article:
    """Read the story on a page.

    `content_type` is the response's header. `zone` is for times written without one, `now` for
    times such as "3 hours ago", and `hint` is what the list or feed showed of this story.
    Raises NotAnArticle for a page without a story, and Refused for one past the limits.
    """
    page = Page(parse_within_limits(html, url, content_type), url)
    facts = read_metadata(page, zone=zone, now=now, hint=hint)
    claims = read_claims(page)
    # It takes all of a page to tell that it is a list.
    layout = lay_out(page.document, facts.headline, story_only=claims.surely_no_list)
    body = find_body(page, layout, facts.title)
    if reason := refusal(page, claims, layout, body, facts):
        raise NotAnArticle(reason)
    return _article(page, facts, body, hint, next_page(page, layout, body))


def extract_article(
    html: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
) -> Article | None:
    """As `read_article`, but None for a page without a story."""
    try:
        return read_article(html, url, content_type=content_type, zone=zone, now=now, hint=hint)
    except NotAnArticle:
        return None


def read_continuation(html: bytes | str, url: str, *, content_type: str | None = None) -> Article:
    """Read a story's second or later page, which may be one line or one picture."""
    page = Page(parse_within_limits(html, url, content_type), url)
    facts = read_metadata(page)
    layout = lay_out(page.document, facts.headline)
    body = find_body(page, layout, facts.title)
    reason = wall(page, layout, body, dated=facts.published_at is not None)
    if reason or not (body.lines or body.pictures):
        raise NotAnArticle(reason or NO_TEXT)
    return _article(page, facts, body, None, next_page(page, layout, body, continued=True))


def _article(
    page: Page, facts: Metadata, body: Body, hint: Link | None, onward: str | None
) -> Article:
    return Article(
        url=page.url,
        title=facts.title,
        published_at=facts.published_at,
        published_text=facts.published_text,
        authors=facts.authors,
        body=body.text,
        body_html=render(body, page),
        language=facts.language,
        source=facts.source,
        tags=facts.tags,
        image_urls=front_images(page, body, hint),
        canonical_url=facts.canonical_url,
        next_page=onward,
    )
