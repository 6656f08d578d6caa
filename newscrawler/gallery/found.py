"""What a page or a style sheet turned out to hold."""

from dataclasses import dataclass
from typing import NamedTuple


class Address(NamedTuple):
    url: str
    url_id: str


@dataclass(slots=True)
class Candidate:
    """A picture to fetch."""

    url: str
    url_id: str
    alt: str | None = None
    # Only a link names it, so it may yet be a page about a picture, as on a wiki.
    linked: bool = False
    # A smaller version, for when this one cannot be had.
    fallback: "Candidate | None" = None


@dataclass(frozen=True)
class Findings:
    pictures: list[Candidate]
    style_sheets: list[Address]
    # The pages within the seed's scope.
    links: list[Address]
    # How many of the pictures only the data of its scripts names.
    held: int = 0
