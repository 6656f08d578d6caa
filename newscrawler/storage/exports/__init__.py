"""Write a selection of the archive's records to a file, in flat memory."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import PurePath
from typing import BinaryIO

from newscrawler.errors import Fatal, printable
from newscrawler.storage.exports.selection import Selection

Writer = Callable[[Selection, BinaryIO], None]

# Each format's module has a `write` function. It is loaded only when asked for.
FORMATS = {
    "jsonl": "jsonlines",
    "csv": "spreadsheet",
    "parquet": "parquet",
    "warc": "warc",
    "markdown": "markdown",
}

_SUFFIXES = {f".{name}": name for name in FORMATS} | {
    ".md": "markdown",
    ".ndjson": "jsonl",
    "": "jsonl",
}


def choose_format(named: str | None, output: str | None) -> str:
    """The format that the user named, else the one that the file's name asks for."""
    known = ", ".join(FORMATS)
    if named is not None:
        if named.lower() not in FORMATS:
            raise Fatal(f'The format must be one of {known}, not "{printable(named)}".')
        return named.lower()
    suffix = PurePath((output or "").lower().replace(".warc.gz", ".warc")).suffix
    if suffix not in _SUFFIXES:
        raise Fatal(f'No format goes by "{printable(suffix)}": name one with --format ({known}).')
    return _SUFFIXES[suffix]


def writer(name: str, output: str | None = None) -> Writer:
    write: Callable[..., None] = import_module(f"{__name__}.{FORMATS[name]}").write
    if name == "warc" and (output or "").lower().endswith(".gz"):
        return partial(write, gzip=True)
    return write
