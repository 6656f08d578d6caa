"""Fill items from the plain values that a worker returns."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from itemloaders import ItemLoader
from itemloaders.processors import Compose, Identity, Join, MapCompose, TakeFirst

from newscrawler.core.models import Article, Moment, RawValue
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.items import ArticleItem, ImageItem, JarItem
from newscrawler.rules.values import convert
from newscrawler.storage.records import now_text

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


def extra_fields(found: Mapping[str, RawValue]) -> list[tuple[str, object]]:
    """A site rule's own fields, each as the type that the rule gives it."""
    return [
        (name, convert(raw._replace(texts=tuple(map(writable, raw.texts)))))
        for name, raw in found.items()
    ]


class RecordLoader(ItemLoader):
    default_input_processor = MapCompose(writable, one_line)
    default_output_processor = TakeFirst()

    url_in = url_id_in = seed_url_in = stored_at_in = Identity()

    @classmethod
    def load(cls, url: str, seed: Seed, **values: object) -> Any:
        """An item with every field: those with no value are None, or empty lists."""
        loader = cls()
        shared = {"url": url, "url_id": url_id(url), "stored_at": now_text()}
        for name, value in (
            shared | {"seed_title": seed.title, "seed_url": seed.url} | values
        ).items():
            loader.add_value(name, value)
        item = loader.load_item()
        for name in item.fields.keys() - item.keys():
            item[name] = loader.get_output_value(name)
        return item


class ArticleLoader(RecordLoader):
    default_item_class = ArticleItem

    published_at_in = MapCompose(iso_text)
    body_in = body_html_in = MapCompose(writable)
    body_out = Join("")
    authors_out = tags_out = image_urls_out = staticmethod(distinct)
    extra_in = MapCompose(extra_fields)
    extra_out = Compose(dict)


class JarLoader(RecordLoader):
    default_item_class = JarItem

    size_in = Identity()
    modified_at_in = MapCompose(iso_text)


class ImageLoader(RecordLoader):
    default_item_class = ImageItem

    width_in = height_in = size_in = Identity()


def load_article(article: Article, url: str, seed: Seed) -> ArticleItem:
    names = (
        *("title", "published_at", "published_text", "authors", "source", "tags", "language"),
        *("body", "body_html", "front_image_url", "image_urls", "extra"),
    )
    item: ArticleItem = ArticleLoader.load(url, seed, **{n: getattr(article, n) for n in names})
    return item
