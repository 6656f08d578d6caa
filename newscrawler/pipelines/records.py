"""From an item to its record, and the pipeline that completes what no loader has filled."""

import json
from typing import Any
from uuid import uuid4

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem
from scrapy.utils.serialize import ScrapyJSONEncoder
from sqlalchemy import Table

from newscrawler.core.urls import absolute_url
from newscrawler.core.utils import md5
from newscrawler.errors import Refused
from newscrawler.items import ArticleItem, ImageItem, JarItem, RecordItem
from newscrawler.loaders import ArticleLoader, ImageLoader, JarLoader, RecordLoader
from newscrawler.storage import changes, records
from newscrawler.storage.connection import Row

_LOADERS: dict[type[RecordItem], type[RecordLoader]] = {
    ArticleItem: ArticleLoader,
    JarItem: JarLoader,
    ImageItem: ImageLoader,
}
_FROM_THE_FIRST_VERSION = (
    *("url", "url_id", "seed_title", "seed_url", "stored_at"),
    *("revision", "removed_at", "original_url"),
)
_PASSING = ("image_urls", "change")
_ENCODER = ScrapyJSONEncoder()


def record_of(item: Any, table: Table) -> Row:
    """The table's fields, with any others under `extra`, all as JSON can hold them."""
    values = dict(item)
    record = {name: values.pop(name, None) for name in records.all_fields(table)}
    others = {name: value for name, value in values.items() if name not in _PASSING}
    record["extra"] = {**(record["extra"] or {}), **others}
    for name, value in record.items():
        if value and type(value) is not str and not _is_plain(value):
            record[name] = json.loads(_ENCODER.encode(value))
    return records.with_derived(table, record)


def _is_plain(value: object) -> bool:
    if type(value) is list:
        return all(type(each) is str for each in value)
    return isinstance(value, (str, int))


def change_of(item: Any, record: Row) -> Row | None:
    """For a later version of a stored article. Each pipeline gets the same id for it."""
    if not (kind := item.get("change")):
        return None
    values = {name: value for name, value in record.items() if name not in _FROM_THE_FIRST_VERSION}
    # A site may go back to a version that it had, and that is another change.
    own = vars(item).setdefault("_change_id", uuid4().hex) if isinstance(item, ArticleItem) else ""
    key = md5(json.dumps([kind, record, own], sort_keys=True))
    return changes.change(kind, record["url"], record["url_id"], values, key)


class CompletingPipeline:
    """Comes first, so that every later pipeline finds all of a record's fields."""

    def process_item(self, item: Any) -> Any:
        for kind, loader_class in _LOADERS.items():
            if isinstance(item, kind):
                return item if item.get("url_id") else _loaded(item, kind, loader_class())
        return item


def _loaded(item: RecordItem, kind: type[RecordItem], loader: RecordLoader) -> RecordItem:
    url = item.get("url")
    if not (isinstance(url, str) and absolute_url("", url)):
        raise DropItem("it has no http or https url") from Refused()
    for name in kind.fields.keys() & item.keys():
        loader.add_value(name, item[name])
    ItemAdapter(item).update(loader.load_item())
    return item
