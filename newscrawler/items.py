"""What passes through the pipelines. docs/data.md describes the fields."""

from scrapy import Field, Item


class ArticleItem(Item):
    url = Field()
    url_id = Field()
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
    seed_title = Field()
    seed_url = Field()
    stored_at = Field()
    extra = Field()
    # The candidates for the front image. The image pipeline takes them out.
    image_urls = Field()
