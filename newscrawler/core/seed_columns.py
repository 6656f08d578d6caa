"""A spreadsheet's rows in a seed file, read by the names of their columns."""

import csv
import re
from collections.abc import Collection
from typing import NamedTuple

URL_NAMES = frozenset({"url", "link", "网址", "链接", "網址"})
TITLE_NAMES = frozenset({"title", "name", "标题", "名称", "標題"})
OPTIONS_NAME = "options"


class Row(NamedTuple):
    title: str
    url: str
    # As they are written after a URL: "priority=5 render=never".
    options: str
    # The names of the columns that have a value which is none of these.
    unread: list[str]


class Columns(NamedTuple):
    names: list[str]
    delimiter: str
    url_at: int

    def row(self, line: str, option_names: Collection[str]) -> Row | None:
        """None for a line that is not laid out in these columns."""
        cells = _cells(line, self.delimiter)
        if len(cells) <= max(1, self.url_at) or any(cells[len(self.names) :]):
            return None
        if not re.fullmatch(r"(?i)https?://\S+", url := cells[self.url_at]):
            return None
        has_title_column = not TITLE_NAMES.isdisjoint(self.names)
        titles, options, unread = [], [], []
        for place, (name, cell) in enumerate(zip(self.names, cells, strict=False)):
            if not cell or place == self.url_at:
                continue
            if name in option_names:
                options.append(cell if "=" in cell else f"{name}={cell}")
            elif name in TITLE_NAMES:
                titles.append(cell)
            elif name == OPTIONS_NAME or (place > self.url_at and re.match(r"\w+ *=|#", cell)):
                options.append(cell)
            elif place < self.url_at and not has_title_column:
                titles.append(cell)
            else:
                unread.append(name or str(place + 1))
        return Row(self.delimiter.join(titles), url, " ".join(options), unread)


def columns_in(line: str) -> Columns | None:
    """Beside a cell that says "URL", the other columns may have any name that is no address."""
    if re.search(r"[./]", line):
        return None
    for delimiter in "\t;,；，":
        names = _cells(line.lower(), delimiter)
        for place, name in enumerate(names):
            if name in URL_NAMES:
                return Columns(names, delimiter, place)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    """No cells where its quotes are not a spreadsheet's."""
    rows = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return [cell.strip() for cell in next(rows)]
    except csv.Error:
        return []
