"""The possible values of a field, each with where it was found."""

import re
from dataclasses import dataclass
from functools import lru_cache
from html import unescape
from typing import Generic, TypeVar

from newscrawler.core.plain_text import tidy

Value = TypeVar("Value")

_LONGEST_VALUE = 1000
_INLINE_TAG = re.compile(r"</?(?:a|b|br|em|font|i|p|span|strong|su[bp])\b[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,10};")
_NOT_WORD = re.compile(r"[\W_]+")


@dataclass(slots=True)
class Candidate(Generic[Value]):
    value: Value
    # For people: "JSON-LD datePublished", "meta og:title", "list page".
    origin: str
    # How far this origin is trusted, beside the field's other candidates.
    weight: float


def best(candidates: list[Candidate[Value]]) -> Value | None:
    """The value with the most weight; of equals, the first."""
    return max(candidates, key=lambda candidate: candidate.weight).value if candidates else None


def declared_text(value: object) -> str:
    """A meta tag's or JSON-LD's value as plain text. Publishers leave markup and entities in."""
    if not isinstance(value, str):
        return ""
    text = value[:_LONGEST_VALUE]
    for _ in range(2 if "&" in text else 0):
        text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    return tidy(_INLINE_TAG.sub("", text) if "<" in text else text)


# A page's title is compared many times over. The size is for one page.
@lru_cache(maxsize=64)
def letters(text: str) -> str:
    """What is left to compare once case, spacing and punctuation are set aside."""
    joined = text.casefold().replace(" ", "")
    return joined if joined.isalnum() else _NOT_WORD.sub("", joined)
