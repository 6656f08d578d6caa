"""Read a request's parameters, and write links that keep them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import quote, urlencode

from flask import request
from werkzeug.exceptions import BadRequest

from newscrawler.errors import Fatal
from newscrawler.monitor.preferences import CHOICES
from newscrawler.storage.filters import Filters

T = TypeVar("T")

FILTERS = ("q", "seed", "since", "until")


def filters() -> Filters:
    try:
        return Filters.parse(*map(request.args.get, FILTERS))
    except Fatal as error:
        raise BadRequest(str(error)) from None


def written_filters() -> dict[str, str]:
    return {name: text for name in FILTERS if (text := request.args.get(name, "").strip())}


def number(name: str, most: int = 2**62) -> int | None:
    if not (text := request.args.get(name)):
        return None
    if not re.fullmatch("[0-9]{1,18}", text) or not 0 < int(text) <= most:
        raise BadRequest(f"The parameter {name} must be a whole number from 1 to {most}.")
    return int(text)


def allow_only(*names: str) -> None:
    """A program that misspells a filter should not be given everything."""
    for name in request.args:
        if name not in names and not name.startswith("_"):
            raise BadRequest(f'There is no parameter "{name[:40]}": use {", ".join(names)}.')


def here(**changes: object) -> str:
    """This page's address with some parameters changed. None removes one."""
    kept = {name: text for name, text in request.args.items() if name not in CHOICES}
    query = urlencode({name: value for name, value in (kept | changes).items() if value})
    return quote(request.path) + (f"?{query}" if query else "")


@dataclass(frozen=True)
class Sheet(Generic[T]):
    """One numbered page of a list."""

    rows: Sequence[T]
    number: int
    last: int


def sheet(rows: Sequence[T], size: int, parameter: str = "page") -> Sheet[T]:
    last = max(1, -(-len(rows) // size))
    shown = min(number(parameter) or 1, last)
    return Sheet(rows[(shown - 1) * size : shown * size], shown, last)
