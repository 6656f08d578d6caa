"""CSV that Excel opens as it is, in which no cell is a formula and none is cut short."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from sqlalchemy import Integer, func, or_

from newscrawler.errors import Fatal
from newscrawler.storage.exports.selection import Selection

# Excel's 32,767 UTF-16 units, less one for an apostrophe.
CELL_UNITS = 32_766

# Some spreadsheets trim a cell first, and the East Asian editions take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff\u200b]*[=+\-@＝＋－＠]")


def write(selection: Selection, file: BinaryIO) -> None:
    widths = _widths(selection)
    rows = _begin(file)
    rows.writerow(
        name if part == 1 else f"{name}_{part}"
        for name, width in widths.items()
        for part in range(1, width + 1)
    )
    for record in selection.records():
        row: list[object] = []
        for name, width in widths.items():
            parts = cells(record[name])
            if len(parts) > width:
                raise Fatal("A record grew while it was being exported: export again.")
            row += parts if width == 1 else parts + [""] * (width - len(parts))
        rows.writerow(row)


def write_rows(head: Sequence[str], rows: Iterable[Sequence[object]], file: BinaryIO) -> None:
    """For a table of figures and short names."""
    _begin(file).writerows([head, *([cells(value)[0] for value in row] for row in rows)])


def _begin(file: BinaryIO) -> Any:
    # Without the byte order mark, Excel reads the file in the system's old code page.
    file.write(codecs.BOM_UTF8)
    return csv.writer(codecs.getwriter("utf-8")(file), quoting=csv.QUOTE_NONNUMERIC)


def _widths(selection: Selection) -> dict[str, int]:
    """How many columns each field needs. The database picks out the few long records."""
    widths = dict.fromkeys(selection.fields, 1)
    texts = (column for column in selection.columns if not isinstance(column.type, Integer))
    # SQLite counts characters, each of which may be two units.
    for record in selection.records(or_(*(func.length(text) > CELL_UNITS // 2 for text in texts))):
        widths = {name: max(width, len(cells(record[name]))) for name, width in widths.items()}
    return widths


def cells(value: object) -> list[object]:
    """A value's cell, and those that it runs on into, which always start with an apostrophe."""
    if value is None:
        return [""]
    if not isinstance(value, str):
        return [value] if isinstance(value, int | float) else cells(_as_text(value))
    first, *rest = _cut(value) if len(value) > CELL_UNITS // 2 else (value,)
    head = f"'{first}" if _FORMULA.match(first) else first
    return [head, *(f"'{part}" for part in rest)] if rest else [head]


def _as_text(value: object) -> str:
    if not value:
        return ""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "; ".join(value)
    return json.dumps(value, ensure_ascii=False)


def _cut(text: str) -> list[str]:
    parts, start = [], 0
    while start < len(text):
        units = text[start : start + CELL_UNITS].encode("utf-16-le")[: 2 * CELL_UNITS]
        # Half of a pair that is left out here starts the next part.
        parts.append(units.decode("utf-16-le", "ignore"))
        start += len(parts[-1])
    return parts
