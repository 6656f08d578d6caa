"""Parquet, with the same fields and values as the JSON lines."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from sqlalchemy import JSON, Column, Integer

from newscrawler.errors import Fatal
from newscrawler.storage.connection import Row
from newscrawler.storage.exports.selection import Selection

try:
    import pyarrow
    import pyarrow.parquet
except ImportError as error:
    raise Fatal(
        f"Parquet needs pyarrow, which cannot be loaded ({error}): run `pip install pyarrow`, "
        "or install newscrawler with its parquet extra."
    ) from None

_LISTS = ("authors", "tags")
# A row group is built in memory, and ends at whichever comes first.
_GROUP_ROWS = 5000
_GROUP_CHARACTERS = 8_000_000


def write(selection: Selection, file: BinaryIO) -> None:
    columns = selection.columns
    types = {column.name: _type_of(column) for column in columns}
    schema = pyarrow.schema([(n, types.get(n, pyarrow.string())) for n in selection.fields])
    objects = [c.name for c in columns if isinstance(c.type, JSON) and c.name not in _LISTS]
    # Statistics stay in memory until the end, and those of long texts are of no use.
    ranged = [name for name in selection.fields if name.endswith(("_at", "_seen", "_utc"))]
    options = {"compression": "zstd", "write_statistics": ranged}
    with pyarrow.parquet.ParquetWriter(file, schema, **options) as writer:
        for group in _groups(selection.records(), objects):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
            group.clear()


def _type_of(column: Column[Any]) -> Any:
    if column.name in _LISTS:
        return pyarrow.list_(pyarrow.string())
    return pyarrow.int64() if isinstance(column.type, Integer) else pyarrow.string()


def _groups(records: Iterator[Row], objects: list[str]) -> Iterator[list[Row]]:
    group, characters = [], 0
    for record in records:
        for name in objects:
            if record[name] is not None:
                record[name] = json.dumps(record[name], ensure_ascii=False)
        group.append(record)
        characters += sum(len(value) for value in record.values() if isinstance(value, str))
        if len(group) >= _GROUP_ROWS or characters >= _GROUP_CHARACTERS:
            yield group
            group, characters = [], 0
    if group:
        yield group
