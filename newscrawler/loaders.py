"""Fill items from the plain values that a worker returns."""

import re
from collections.abc import Iterable
from datetime import datetime

from itemloaders import ItemLoader
from itemloaders.processors import Identity, MapCompose, TakeFirst

from newscrawler.items import ArticleItem
from newscrawler.models import Article, Moment
from newscrawler.seeds import Seed
from newscrawler.storage.records import now_text
from newscrawler.urls import url_id

# Control characters, and the halves of surrogate pairs that escapes in JSON can leave behind.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


def writable(text: str) -> str:
    return _UNWRITABLE.sub("", text)


def one_line(text: str) -> str | None:
    return re.sub(r"[ \t\r\n]+", " ", text).strip() or None


def iso_text(moment: Moment) -> str:
    return moment.isoformat(timespec="seconds") if isinstance(moment, datetime) else str(moment)


def distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))


class ArticleLoader(ItemLoader):
    default_item_class = ArticleItem
    default_input_processor = MapCompose(writable, one_line)
    default_output_processor = TakeFirst()

    published_at_in = MapCompose(iso_text)
    body_in = body_html_in = MapCompose(writable)
    url_in = Identity()
    authors_out = tags_out = image_urls_out = staticmethod(distinct)


def load_article(article: Article, url: str, seed: Seed) -> ArticleItem:
    loader = ArticleLoader()
    for name in (
        *("title", "published_at", "published_text", "authors", "source", "tags", "language"),
        *("body", "body_html", "front_image_url", "image_urls"),
    ):
        loader.add_value(name, getattr(article, name))
    loader.add_value("url", url)
    loader.add_value("url_id", url_id(url))
    loader.add_value("seed_title", seed.title)
    loader.add_value("seed_url", seed.url)
    loader.add_value("stored_at", now_text())
    # A loader leaves out what it was given no value for, but every record has every field.
    empty = {"body": "", "authors": [], "tags": [], "image_urls": [], "extra": {}}
    return ArticleItem(dict.fromkeys(ArticleItem.fields) | empty | dict(loader.load_item()))
