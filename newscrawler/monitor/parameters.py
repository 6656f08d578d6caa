"""Read a request's parameters, and write links that keep them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from urllib.parse import quote, urlencode

from flask import request
from werkzeug.exceptions import BadRequest

from newscrawler.errors import Fatal
from newscrawler.monitor.preferences import CHOICES
from newscrawler.storage.filters import MARKS, Filters

T = TypeVar("T")

FILTERS = ("q", "seed", "since", "until", "language", *MARKS, "fold")
# How many earlier pages of a list a link remembers.
_LONGEST_TRAIL = 50


def filters() -> Filters:
    try:
        return Filters.parse(**written_filters())
    except Fatal as error:
        raise BadRequest(str(error)) from None


def written_filters() -> dict[str, list[str]]:
    given = {name: map(str.strip, request.args.getlist(name)) for name in FILTERS}
    written = {name: list(dict.fromkeys(filter(None, texts))) for name, texts in given.items()}
    return {name: texts for name, texts in written.items() if texts}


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
    kept = {name: list(filter(None, texts)) for name, texts in request.args.lists()}
    wanted = {name: texts for name, texts in kept.items() if name not in CHOICES} | changes
    query = urlencode({name: value for name, value in wanted.items() if value}, doseq=True)
    return quote(request.path) + (f"?{query}" if query else "")


def neighbours(parameter: str, following: object) -> tuple[str | None, str | None]:
    """The addresses of the pages before and after this one, in a list that is paged by a key.

    A key leads only onward, so links carry the trail of those that led here.
    """
    current = request.args.get(parameter)
    trail = list(filter(None, request.args.get("trail", "").split(".")))
    back = here(**{parameter: trail[-1] if trail else None}, trail=".".join(trail[:-1]))
    longer = [*trail, current][-_LONGEST_TRAIL:] if current else []
    onward = here(**{parameter: following}, trail=".".join(longer))
    return back if current else None, onward if following else None


@dataclass(frozen=True)
class Sheet(Generic[T]):
    """One numbered page of a list."""

    rows: Sequence[T]
    number: int
    last: int
    # Parameters that the links to its other pages add.
    pinned: dict[str, object] = field(default_factory=dict)


def sheet(rows: Sequence[T], size: int, parameter: str = "page") -> Sheet[T]:
    last = max(1, -(-len(rows) // size))
    shown = min(number(parameter) or 1, last)
    return Sheet(rows[(shown - 1) * size : shown * size], shown, last)
