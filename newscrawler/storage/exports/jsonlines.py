"""One JSON object a line, as in the crawl's own files."""

from typing import BinaryIO

from newscrawler.storage.exports.selection import Selection
from newscrawler.storage.journal import json_line


def write(selection: Selection, file: BinaryIO) -> None:
    file.writelines(map(json_line, selection.records()))
