"""What passes through the pipelines. docs/data.md describes the fields."""

from scrapy import Field, Item


class RecordItem(Item):
    url = Field()
    url_id = Field()
    seed_title = Field()
    seed_url = Field()
    stored_at = Field()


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
    extra = Field()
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
