"""What passes through the pipelines. docs/data.md describes the fields."""

from typing import Any

from scrapy import Field, Item
from sqlalchemy import Table

from newscrawler.storage import schema


class RecordItem(Item):
    url = Field()
    url_id = Field()
    seed_title = Field()
    seed_url = Field()
    stored_at = Field()
    # Also takes the fields that a subclass adds.
    extra = Field()


class ArticleItem(RecordItem):
    title = Field()
    published_at = Field()
    published_text = Field()
    authors = Field()
    source = Field()
    tags = Field()
    language = Field()
    body = Field()
    body_html = Field()
    front_image_url = Field()
    front_image_path = Field()
    revision = Field()
    updated_at = Field()
    removed_at = Field()
    partial = Field()
    attachments = Field()
    original_url = Field()
    crawler_version = Field()
    captured_at = Field()
    # These two follow from `published_at` and `body`, whatever a pipeline sets them to.
    published_utc = Field()
    body_sha256 = Field()
    # Only on a later version of a stored article: "revision", "correction" or "withdrawal".
    change = Field()
    # The candidates for the front image. The image pipeline takes them out.
    image_urls = Field()


class JarItem(RecordItem):
    group_id = Field()
    artifact_id = Field()
    version = Field()
    classifier = Field()
    purl = Field()
    size = Field()
    modified_at = Field()
    checksum = Field()
    path = Field()


class ImageItem(RecordItem):
    path = Field()
    page_url = Field()
    alt = Field()
    width = Field()
    height = Field()
    size = Field()
    format = Field()
    checksum = Field()


_TABLES = {ArticleItem: schema.articles, JarItem: schema.jars, ImageItem: schema.images}


def table_of(item: Any, spider: Any) -> Table | None:
    """None for an item that is no record, and only passes through to the feed exports."""
    for kind, table in _TABLES.items():
        if isinstance(item, kind):
            return table
    # A user's pipeline may return a record as a dict.
    is_record = isinstance(item, dict) and "url_id" in item and "stored_at" in item
    return getattr(spider, "table", None) if is_record else None


def is_change(item: Any) -> bool:
    """Whether it is a later version of a stored article."""
    return isinstance(item, ArticleItem | dict) and bool(item.get("change"))
