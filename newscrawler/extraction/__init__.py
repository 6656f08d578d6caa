"""Reads the story on a page."""

from datetime import datetime, tzinfo

from newscrawler.core.models import Article, DateHabits, KnownSheets, Link
from newscrawler.errors import NotAnArticle
from newscrawler.extraction.articles import read_page
from newscrawler.rules import Rule

__all__ = ["extract_article", "read_article", "read_continuation"]


def read_article(
    html: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
    habits: DateHabits | None = None,
    sheets: KnownSheets | None = None,
    rule: Rule | None = None,
) -> Article:
    """Read the story on a page.

    `content_type` is the response's header. `zone` is for times written without one, `now` for
    times such as "3 hours ago", and `hint` is what the list or feed showed of this story.
    `habits` are what the site's other pages settled of its date order and zone.
    `sheets` has the text of linked style sheets by their addresses: see `Article.sheet_urls`.
    `rule` overrides what it names, whatever its host and path.
    Raises NotAnArticle for a page without a story, and Refused for one past the limits.
    """
    return read_page(
        html,
        url,
        content_type=content_type,
        zone=zone,
        now=now,
        hint=hint,
        habits=habits,
        sheets=sheets,
        rule=rule,
    ).article


def extract_article(
    html: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
    habits: DateHabits | None = None,
    sheets: KnownSheets | None = None,
    rule: Rule | None = None,
) -> Article | None:
    """As `read_article`, but None for a page without a story."""
    try:
        return read_article(
            html,
            url,
            content_type=content_type,
            zone=zone,
            now=now,
            hint=hint,
            habits=habits,
            sheets=sheets,
            rule=rule,
        )
    except NotAnArticle:
        return None


def read_continuation(
    html: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    sheets: KnownSheets | None = None,
    rule: Rule | None = None,
) -> Article:
    """Read a story's second or later page, which may be one line or one picture."""
    return read_page(
        html, url, content_type=content_type, sheets=sheets, rule=rule, continued=True
    ).article
