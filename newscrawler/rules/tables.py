"""Reads TOML tables key by key, so that each complaint names its key."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

Reader = Callable[[Any], Any]

# What other tools call the keys.
_SYNONYMS = {
    "published_at": "date time published pubdate",
    "time": "date published_at published",
    "body": "content text",
    "front_image": "image picture front_image_url",
    "remove": "exclude drop strip",
    "articles": "links",
    "host": "domain site url",
    "page_url": "url template pages",
    "link": "href",
    "next": "next_page",
    "authors": "byline",
    "tags": "keywords",
    "attribute": "attr",
    "ca_certificate": "ca cert ca_file",
    "css": "selector",
}


class BadKey(Exception):
    def __init__(self, problem: str, *keys: str) -> None:
        super().__init__(problem)
        self.problem = problem
        self.keys = keys

    def __str__(self) -> str:
        # A line that was pasted as a key may be a secret.
        shown = (key if re.fullmatch(r"[\w -]{1,64}", key) else '"…"' for key in self.keys)
        return f"{'.'.join(shown)} {self.problem}"


@contextmanager
def at(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise BadKey(str(error), key) from None
    except BadKey as error:
        raise BadKey(error.problem, key, *error.keys) from None


def read_table(
    value: Any, readers: Mapping[str, Reader], homes: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """`homes` says where the keys of other tables belong."""
    values = {}
    for key, written in table(value).items():
        with at(key):
            if key not in readers:
                raise ValueError(f"is not a known key; {_advice(key, readers, homes or {})}")
            values[key] = readers[key](written)
    return values


def _advice(key: str, known: Collection[str], homes: Mapping[str, str]) -> str:
    key = key.lower()
    near = [name for name in known if key in _SYNONYMS.get(name, "").split()]
    near += [name for name in known if key in (name, f"{name}s")]
    if key in homes and not near:
        return f"it belongs {homes[key]}"
    near += get_close_matches(key[:64], known, 1, 0.7)
    return f"did you mean {near[0]}?" if near else f"the keys here are {', '.join(known)}"


def table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("must be a table")
    return value


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text in quotes")
    if "\ufffd" in value:
        raise ValueError("has damaged characters: save the file as UTF-8")
    return value


def number(least: int, most: int, *, whole: bool = True) -> Reader:
    def read(value: Any) -> float:
        if type(value) not in (int, int if whole else float) or not least <= value <= most:
            kind = "a whole number" if whole else "a number"
            raise ValueError(f"must be {kind} from {least:,} to {most:,}, without quotes")
        return int(value) if whole else float(value)

    return read
