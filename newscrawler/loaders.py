"""Item loaders: they tidy what a spider found, and fill in what follows from it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import date
from functools import cache
from typing import Any

from itemloaders.processors import Compose, Identity, Join, MapCompose, TakeFirst
from itemloaders.utils import arg_to_iter
from scrapy.loader import ItemLoader

import newscrawler
from newscrawler.core.dates import read_stamp
from newscrawler.core.documents import file_name, name_in_url
from newscrawler.core.models import Article, Attachment, RawValue
from newscrawler.core.seeds import Seed
from newscrawler.core.text import iso_text, one_line, writable
from newscrawler.core.urls import absolute_url, clean_url, url_id
from newscrawler.gallery.found import Candidate
from newscrawler.gallery.pictures import Picture
from newscrawler.items import ArticleItem, ImageItem, JarItem
from newscrawler.maven.jars import Jar
from newscrawler.rules.values import convert
from newscrawler.storage.records import derived, now_text

_NOTHING: tuple[object, ...] = (None, [], {})


def plain_line(value: object) -> object:
    """Text on one line. Numbers and the like stay as they are."""
    return one_line(value) if isinstance(value, str) else value


def plain_lines(values: Iterable[object]) -> list[object]:
    """`MapCompose(plain_line)`, at a third of its cost."""
    return [line for value in values for line in arg_to_iter(plain_line(value))]


def paragraph(text: str) -> str | None:
    text = writable(text)
    return text if text.strip() else None


def distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))


def web_address(link: str, loader_context: Mapping[str, Any]) -> str | None:
    response = loader_context.get("response")
    return absolute_url(response.url if response else "", link)


def attached_file(given: object, loader_context: Mapping[str, Any]) -> dict[str, Any] | None:
    """From an `Attachment`, a dict with a `url`, or just a link."""
    if isinstance(given, Attachment):
        given = asdict(given)
    file = given if isinstance(given, Mapping) else {"url": given}
    if not (url := web_address(str(file.get("url") or ""), loader_context)):
        return None
    name = file_name(str(file.get("name") or "")) or name_in_url(url, or_plain=True)
    return {"url": url, "name": name, "path": file.get("path")}


def distinct_files(files: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return list({file["url"]: file for file in files}.values())


def extra_fields(found: Mapping[str, object]) -> list[tuple[str, object]]:
    """What a site rule found becomes the type that the rule gives it."""
    return [
        (name, convert(value._replace(texts=tuple(map(writable, value.texts)))))
        if isinstance(value, RawValue)
        else (name, value)
        for name, value in found.items()
    ]


class RecordLoader(ItemLoader):
    default_input_processor = staticmethod(plain_lines)
    default_output_processor = TakeFirst()

    url_in = url_id_in = seed_url_in = stored_at_in = Identity()
    extra_in = MapCompose(extra_fields)
    extra_out = Compose(dict)

    @classmethod
    def load(cls, url: str, seed: Seed, **values: object) -> Any:
        """As `add_value` for each and then `load_item`, which spend most time on look-ups."""
        loader, processors = cls._prepared()
        values = {"url": url, "seed_title": seed.title, "seed_url": seed.url} | values
        item = cls.default_item_class()
        for name in values | dict.fromkeys(processors):
            given, (tidy, choose) = values.get(name), processors[name]
            if given or name != "change":
                item[name] = choose(tidy(arg_to_iter(given)) if given not in _NOTHING else [])
        return loader.completed(item)

    @classmethod
    @cache
    def _prepared(cls) -> tuple["RecordLoader", dict[str, tuple[Any, Any]]]:
        """A loader, and the input and output processor of each field."""
        loader = cls()
        return loader, {
            name: (loader.get_input_processor(name), loader.get_output_processor(name))
            for name in loader.item.fields
        }

    def load_item(self) -> Any:
        """An item with every field: those with no value are None, or empty."""
        item = super().load_item()
        for name in item.fields.keys() - item.keys() - {"change"}:
            item[name] = self.get_output_value(name)
        return self.completed(item)

    def completed(self, item: Any) -> Any:
        """With the fields that follow from the others."""
        item["url_id"] = url_id(item["url"]) if item["url"] else None
        item["stored_at"] = item["stored_at"] or now_text()
        return item


class ExtractedArticleLoader(RecordLoader):
    """For what the extractor found, whose addresses, time and HTML are checked already."""

    default_item_class = ArticleItem

    published_at_in = updated_at_in = MapCompose(iso_text)
    body_in = body_html_in = MapCompose(paragraph)
    body_out = Join("\n")
    authors_out = tags_out = image_urls_out = staticmethod(distinct)
    attachments_in = MapCompose(attached_file)
    attachments_out = staticmethod(distinct_files)
    revision_out = Compose(TakeFirst(), lambda given: given or 1, stop_on_none=False)

    def completed(self, item: Any) -> Any:
        self._tidy(super().completed(item))
        item.update(derived(item), crawler_version=newscrawler.__version__)
        return item

    def _tidy(self, item: Any) -> None:
        """What depends on more than one field."""


class ArticleLoader(ExtractedArticleLoader):
    """For a spider with selectors of its own. Only `url` is needed, and a time may be text.

    `ArticleLoader(timezone=...)` gives the zone of times that name none.
    """

    url_in = MapCompose(web_address, clean_url)  # type: ignore[assignment]
    front_image_url_in = image_urls_in = MapCompose(web_address)
    published_at_in = updated_at_in = MapCompose(plain_line)
    body_in = MapCompose(paragraph, str.strip)
    body_html_out = Join("\n")

    def _tidy(self, item: Any) -> None:
        # Late, since the project's own spiders have no HTML parser in their main process.
        from newscrawler.core.safe_html import sanitised

        if isinstance(item["published_at"], str):
            item["published_text"] = item["published_text"] or item["published_at"]
        for name in ("published_at", "updated_at"):
            item[name] = self._time(item[name], item["language"])
        if item["front_image_url"] and not (item["image_urls"] or item["front_image_path"]):
            item["image_urls"] = [item["front_image_url"]]
        item["body_html"] = sanitised(item["body_html"]) or None

    def _time(self, given: object, language: str | None) -> str | None:
        if given is None or isinstance(given, date):
            return iso_text(given) if given else None
        found = read_stamp(str(given), zone=self.context.get("timezone"), language=language)
        return iso_text(found.moment) if found and found.is_sure else None


class JarLoader(RecordLoader):
    default_item_class = JarItem

    modified_at_in = MapCompose(lambda at: iso_text(at) if isinstance(at, date) else at)


class ImageLoader(RecordLoader):
    default_item_class = ImageItem


def load_article(article: Article, url: str, seed: Seed, **fields: Any) -> ArticleItem:
    """`fields` stand in place of the page's."""
    names = (
        *("title", "published_at", "published_text", "authors", "source", "tags", "language"),
        *("body", "body_html", "front_image_url", "image_urls", "extra", "updated_at", "partial"),
        "attachments",
    )
    values = {name: getattr(article, name) for name in names}
    item: ArticleItem = ExtractedArticleLoader.load(url, seed, **values | fields)
    return item


def load_jar(jar: Jar, seed: Seed, **saved: object) -> JarItem:
    listed = {"size": jar.size, "modified_at": jar.modified_at}
    item: JarItem = JarLoader.load(jar.url, seed, **jar.identity() | listed | saved)
    return item


def load_image(candidate: Candidate, picture: Picture, seed: Seed, **others: object) -> ImageItem:
    values = {name: getattr(picture, name) for name in ("path", "width", "height", "format")}
    values |= {"alt": candidate.alt, "checksum": picture.sha256}
    item: ImageItem = ImageLoader.load(candidate.url, seed, **values | others)
    return item
