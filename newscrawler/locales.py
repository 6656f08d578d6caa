"""The language of a page, and the time zone that a site's language or country implies."""

from datetime import timedelta, timezone, tzinfo

from turbohtml import Document


def page_language(document: Document) -> str | None:
    """A BCP 47 tag such as `de` or `pt-BR`."""
    return (document.root and document.root.attr("lang")) or None


def implied_zone(language: str | None, url: str) -> tzinfo | None:
    """The zone of a site's clock, where its language or country leaves only one."""
    return timezone(timedelta(hours=8)) if language and language.startswith("zh") else None
