"""What a crawl has seen of a seed since it last wrote to the database."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, Self
from uuid import uuid4

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed, printable

_EPOCH = date(1970, 1, 1)
_CAUSES = {
    "no article links": "no_links",
    "forbidden by robots.txt": "robots",
    "host name not found": "dns",
    "certificate": "certificate",
    "TLS": "certificate",
    "could not be reached": "unreachable",
}


class Problem(NamedTuple):
    cause: str
    detail: str

    @classmethod
    def of(cls, failure: Failed) -> Self:
        cause = next((code for words, code in _CAUSES.items() if words in failure.reason), None)
        if failure.is_doubt:
            cause = "doubted"
        elif not cause and failure.status:
            cause = "blocked" if failure.status in (401, 403, 429, 451) else "http"
        elif not cause:
            cause = "unreachable" if failure.transient else "unusable"
        return cls(cause, printable(failure.reason[:300]))


class Shape(NamedTuple):
    """As much of an article as tells whether it was read well."""

    title_hash: int | None
    is_dated: bool
    # Of publication, counted from 1970.
    day: int | None
    length: int

    @classmethod
    def of(cls, article: Mapping[str, Any]) -> Self:
        title, published = article.get("title"), article.get("published_at")
        try:
            day = (date.fromisoformat(str(published)[:10]) - _EPOCH).days
        except ValueError:  # there is none, or a user's pipeline has changed its form
            day = None
        title_hash = zlib.crc32(ascii(title).encode()) if title else None
        return cls(title_hash, bool(published), day, len(article.get("body") or ""))


class Story(NamedTuple):
    """What became of a link. One that was stored already has neither shape nor problem."""

    url_id: str
    shape: Shape | None = None
    problem: Problem | None = None


class Call(NamedTuple):
    """One visit to a seed's list."""

    at: float
    problem: Problem | None = None
    new_links: int = 0
    # Only a watch knows.
    due_at: float | None = None


class RunTotals(NamedTuple):
    """A whole run's result for a seed of jars or pictures, which has no stories to compare."""

    records: int
    failed: int
    commonest_failure: str
    halted_by: str | None


class Reporter(NamedTuple):
    run_id: str
    host: str
    # None for a seed that was given as an argument.
    seed_file: str | None
    has_webhook: bool


@dataclass
class Observation:
    seed: Seed
    reporter: Reporter
    at: float = 0
    # False once the seed has left the run's seed file.
    is_listed: bool = True
    calls: list[Call] = field(default_factory=list)
    stories: list[Story] = field(default_factory=list)
    stored: int = 0
    known: int = 0
    failed: int = 0
    # For each page in turn: the part of a site rule that it is read by, and the keys that missed.
    missed: list[tuple[str, list[str]]] = field(default_factory=list)
    totals: RunTotals | None = None
    # A write is repeated when the answer to its commit is lost.
    token: str = field(default_factory=lambda: uuid4().hex)
